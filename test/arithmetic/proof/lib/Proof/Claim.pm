package Proof::Claim;

# What a proof must show. A claim that has no proof is thrown, and may then be *refuted*: shown to
# be false for particular inputs, which core/search.h looks for.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use overload q{""} => sub ( $self, @ ) { $self->{text} }, fallback => 1;

use Proof::Bits qw(at_most pieces runs);

our @EXPORT_OK = qw(expect_equal expect_at_most reject fault in_context name_input
    for_any_state at_a_glance counterexample verdict_on);

# Of the search, in operations.
my $GLANCE = 100_000;
our @EFFORTS = ( 3_000_000, 30_000_000, 300_000_000 );

my ( %state, @inputs );

# `form` and `parts` are those of a claim in core/search.h.
sub reject ( $text, $form = undef, @parts ) {
    die "$text\n" if $state{is_general};
    die bless { text => "$text\n", form => $form, parts => \@parts }, __PACKAGE__;
}

# What goes wrong whatever the secrets are.
sub fault ($text) {
    return reject($text);
}

sub expect_equal ( $what, $x, $y ) {
    my $difference = $x - $y;
    return if Proof::Core::is_zero($difference);
    return reject( "$what is wrong", zero => $difference );
}

sub expect_at_most ( $what, $limit, $x ) {
    return if at_most( $limit, [ $x, 0 ] );
    return reject( "$what may pass its bound", within => $x, $limit );
}

sub in_context ( $context, $objection ) {
    return "$context: $objection" if !ref $objection;
    return bless { %{$objection}, text => "$context: $objection" }, __PACKAGE__;
}

# Runs a part of a proof that starts from states which no input need reach. It cannot be refuted.
sub for_any_state ($part) {
    local $state{is_general} = 1;
    return $part->();
}

# Notes what a region holds at an offset, to show it in a counterexample.
sub name_input ( $region, $offset, $x ) {
    push @inputs, [ $region, $offset, $x ] if !$state{is_general};
    return $x;
}

# A line for each word that has a part in the counterexample.
sub _inputs () {
    my $text = q{};
    for (@inputs) {
        my ( $region, $offset, $x ) = @{$_};
        for my $word ( pieces( $x, 64 ) ) {
            my ( $number, $unset ) = runs($word) ? Proof::Core::evaluate($word) : ( 0, 1 );
            $text .= sprintf "  %s + %d: 0x%x\n", $region, $offset, $number if !$unset;
            $offset += 8;
        }
    }
    return $text;
}

# An objection's text with what so much effort finds, or nothing.
sub _search ( $objection, $effort ) {
    return "${objection}It is refuted by any input.\n" if !$objection->{form};
    my $finding =
        Proof::Core->can("refute_$objection->{form}")->( $effort, @{ $objection->{parts} } );
    return                                                            if !$finding;
    return "${objection}It is refuted by these inputs:\n" . _inputs() if $finding == 2;
    return "${objection}It loses a carry if the key's powers may be any elements.\n";
}

sub verdict_on ($text) {
    return
          $text eq q{}                     ? 'proved'
        : $text =~ /^It is refuted/m       ? 'refuted'
        : $text =~ /^It loses a carry if/m ? 'refuted for free powers'
        :                                    'open';
}

# An objection's text with a counterexample, if one is easily found.
sub at_a_glance ($objection) {
    my $text = _search( $objection, $GLANCE ) // return;
    return verdict_on($text) eq 'refuted' ? $text : ();
}

# The same for any of these, with more effort. The greatest is spent only if nothing else is found.
sub counterexample (@objections) {
    my $best;
    for my $effort (@EFFORTS) {
        last if $best && $effort == $EFFORTS[-1];
        for my $objection (@objections) {
            $best = _search( $objection, $effort ) // next;
            return $best if verdict_on($best) eq 'refuted';
        }
    }
    return $best;
}

1;
