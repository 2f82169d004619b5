#!/usr/bin/env perl

# Each generated routine has a proof.

use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib";

use Test::More;

use Polymac::Test    qw(build_dir tool_output);
use Proof::Catalogue qw(generated routines proofs);

my $routines = routines();
my %proved   = map { $_ => 1 } map { @{ $_->{names} } } proofs($routines);

# The symbols and the definitions also show what the prover cannot read.
my $symbols = tool_output( qw(nm -A --defined-only), build_dir() . '/kernels/libpolymac_core.a' );
my %all     = map { $_ => 1 } $symbols =~ /\.S\.o:\w+ T (\w+)$/mg,
    map { /^\w[^(\n]* (\w+?)(?:_body)?\(.*\)\n\{/mg } generated('*.c');

cmp_ok scalar keys %proved, '>', 0, 'there are proofs';
is_deeply [ grep { !$routines->{$_} || !$all{$_} } sort keys %proved ], [],
    'each proof has its routines';
is_deeply [ grep { !$proved{$_} } sort keys %all ], [], 'no routine is left out';
done_testing;
