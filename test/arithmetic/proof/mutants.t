#!/usr/bin/env perl

# Weakens one instruction at a time, and tries the routine's proofs again. A mutant is rejected, or
# else it is proved right too, as where a mask had nothing to remove. Few may be.
#
# $POLYMAC_MUTANTS is "STEP FIRST PATTERN": every STEPth mutant from the FIRSTth on, in the routines
# whose names match.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/lib";

use List::Util qw(any sum0);
use Test::More;

use Proof::Bits      qw(big ones);
use Proof::Catalogue qw(routines proofs objection);

sub wider ($mask) {
    my $bits = big($mask);
    return '0x'
        . $bits->bior( $bits * 2, 0 )->bior( $bits / 2, 0 )->band( ones(64), 0 )->get_str_gmp(16);
}

# [pattern, what replaces it]: carries dropped, masks removed or widened, and terms left out.
my $VECTOR  = qr/[xyz]mm\d+/;
my @CHANGES = (
    [ qr/^adc (?!x)(.*)/                => sub ($rest) { "add $rest" } ],
    [ qr/^btr (.*)/                     => sub ($rest) { "bt $rest" } ],
    [ qr/^shr (\w+),.*/                 => sub ($to) { "mov $to,0" } ],
    [ qr/^and (?!rsp|x)(\w+),.*/        => sub ($to) { "mov $to,$to" } ],
    [ qr/^and (?!rsp)(\w+),(0x\w+)$/    => sub ( $to, $mask ) { "and $to," . wider($mask) } ],
    [ qr/^vpsrlq ($VECTOR),.*/          => sub ($to) { "vpxor $to,$to,$to" } ],
    [ qr/^vpandq? ($VECTOR,$VECTOR),.*/ => sub ($rest) { "vmovdqu $rest" } ],
    [ qr/^(vpmadd52)h(.*)/              => sub ( $name, $rest ) { "${name}l$rest" } ],
    [   qr/^(v?pclmul)([hl])(.*)/ =>
            sub ( $name, $half, $rest ) { $name . $half =~ tr/hl/lh/r . $rest }
    ],
    [ qr/^adc(s? x\d+, .*)/      => sub ($rest) { "add$rest" } ],
    [ qr/^lsr (x\d+),.*/         => sub ($to) { "mov $to, #0" } ],
    [ qr/^and ([xv]\S+ \S+), .*/ => sub ($rest) { "mov $rest" } ],
    [ qr/^usra /                 => sub (@) { 'nop' } ],
    [   qr/^(umlal|pmull)2 (.*)/ => sub ( $name, $rest ) {
            "$name " . $rest =~ s/, v\d+\K\.4s/.2s/gr =~ s/, v\d+\K\.2d/.1d/gr;
        }
    ],
    [ qr/^(.* = )\w+ >> \d+;/ => sub ($to) { "${to}UINT64_C(0x0);" } ],
    [ qr/^(.* = \w+) & .*/    => sub ($rest) { "$rest;" } ],
    [   qr/^(.* = \w+ & UINT64_C)\((\w+)\);/ =>
            sub ( $rest, $mask ) { "$rest(" . wider($mask) . ');' }
    ],
);

# [place, text] for each.
sub mutants_of ($routine) {
    my @mutants;
    for my $place ( keys @{ $routine->{code} } ) {
        for my $change (@CHANGES) {
            my @parts = $routine->{code}[$place]{text} =~ $change->[0] or next;
            push @mutants, [ $place, $change->[1]->(@parts) ];
        }
    }
    return @mutants;
}

my ( $step, $count, $pattern ) = split q{ }, $ENV{POLYMAC_MUTANTS} // '1 0 .';
my ( $routines, %rejected, %proved, @unread ) = routines();
my %proofs_of;
for my $proof ( proofs($routines) ) {
    push @{ $proofs_of{$_} }, $proof for @{ $proof->{names} };
}
$count = -$count;
for my $name ( grep { /$pattern/ } sort keys %proofs_of ) {
    my $kind = $name =~ /_portable_/ ? 'C' : $name =~ /avx512/ ? 'AVX-512' : 'other assembly';
    for my $mutant ( grep { $count++ % $step == 0 } mutants_of( $routines->{$name} ) ) {
        my ( $place, $text ) = @{$mutant};
        my $was = $routines->{$name}{code}[$place]{text};
        local $routines->{$name}{code}[$place] = { text => $text };
        my $why;
        any { $why = objection( $_, $routines ) } @{ $proofs_of{$name} };
        ( $why ? \%rejected : \%proved )->{$kind}++;
        push @unread, "$name: $why" if $why =~ /unknown|stopped| line \d/;
        note "proved too: $name, $place: `$was` as `$text`" if !$why;
    }
}
note "$_: $rejected{$_} rejected, ", $proved{$_} // 0, ' proved' for sort keys %rejected;
is_deeply \@unread, [], 'no mutant fails only because the prover cannot run it';
cmp_ok sum0( values %rejected ), '>', 5 * sum0( values %proved ), 'most mutants are rejected';
done_testing;
