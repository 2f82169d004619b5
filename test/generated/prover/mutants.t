#!/usr/bin/env perl

# Weakens one instruction at a time, and tries the routine's proofs again. A mutant is refused, or
# else proved right too, as where a mask had nothing to remove.
#
# $POLYMAC_MUTANTS is "STEP FIRST PATTERN": every STEPth mutant from the FIRSTth on, in the routines
# whose names match.

use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib";

use List::Util qw(first);
use Test::More;

use Proof::Mutants   qw(mutants_of);
use Proof::Catalogue qw(routines proofs objection);

my ( $step, $count, $pattern ) = split q{ }, $ENV{POLYMAC_MUTANTS} // '1 0 .';
my ( $routines, %proofs_of, %counts ) = routines();
for my $proof ( proofs($routines) ) {
    push @{ $proofs_of{$_} }, $proof for @{ $proof->{names} };
}
$count = -$count;
for my $name ( grep { /$pattern/ } sort keys %proofs_of ) {
    my $code = $routines->{$name}{code};
    for my $mutant ( grep { $count++ % $step == 0 } mutants_of( $routines->{$name} ) ) {
        my ( $place, $instruction ) = @{$mutant};
        my $title = "$name, $place: `$code->[$place]{text}` as `$instruction->{text}`";
        local $code->[$place] = $instruction;
        my $objection = q{};
        first { $objection = objection( $_, $routines ) } @{ $proofs_of{$name} };
        my $verdict = $objection ? 'refused' : 'proved';
        $counts{$verdict}++;
        unlike $objection, qr/the prover stopped/, "$verdict: $title";
    }
}
diag join q{, }, map { "$counts{$_} $_" } sort keys %counts;
cmp_ok $counts{refused}, '>', 5 * ( $counts{proved} // 0 ), 'most mutants are refused';
done_testing;
