#!/usr/bin/env perl

# Proves the generated routines whose names match $POLYMAC_PROOFS.

use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib";

use Test::More;

use Proof::Catalogue qw(routines proofs objection);

my $pattern  = $ENV{POLYMAC_PROOFS} // q{.};
my $routines = routines();
for my $proof ( grep { $_->{names}[0] =~ $pattern } proofs($routines) ) {
    is objection( $proof, $routines ), q{}, "@{ $proof->{names} }";
}
done_testing;
