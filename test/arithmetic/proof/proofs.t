#!/usr/bin/env perl

# Proves the generated routines whose names match $POLYMAC_PROOFS. With `slow:` before the pattern
# it takes only the slow proofs, and else only the others.

use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib";

use Test::More;

use Proof::Catalogue qw(routines proofs is_slow objection);

my ( $slow, $pattern ) = ( $ENV{POLYMAC_PROOFS} // q{.} ) =~ /^(slow:)?(.+)/;
my $routines = routines();
for my $proof ( grep { $_->{names}[0] =~ $pattern && !is_slow($_) == !$slow } proofs($routines) ) {
    is objection( $proof, $routines ), q{}, "@{ $proof->{names} }";
}
done_testing;
