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
    for_any_state counterexample is_refuted);

# Of the search, in operations.
our ( $GLANCE, @EFFORTS ) = ( 300_000, 10_000_000, 200_000_000 );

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
    return Proof::Core::at_point($difference) ? reject( "$what is wrong", zero => $difference ) : ();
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

# An objection's text with a counterexample, or nothing if none is found.
sub counterexample ( $objection, @efforts ) {
    return                                           if !ref $objection;
    return "${objection}It is refuted by any input.\n" if !$objection->{form};
    my $refute = Proof::Core->can("refute_$objection->{form}");
    for my $effort (@efforts) {
        return "${objection}It is refuted by these inputs:\n" . _inputs()
            if $refute->( $effort, @{ $objection->{parts} } );
    }
    return;
}

sub is_refuted ($text) {
    return $text =~ /^It is refuted/m;
}

1;
