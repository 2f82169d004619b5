#!/usr/bin/env perl

# Each generated routine has a proof, or else a line in unproved.txt that names a test.

use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib";

use Test::More;

use Polymac::Test    qw(build_dir read_file tool_output);
use Proof::Catalogue qw(generated routines proofs);

my $routines = routines();
my %proved   = map { $_ => 1 } map { @{ $_->{names} } } proofs($routines);
my %tests    = map { $_ => 1 }
    tool_output( $ENV{POLYMAC_CTEST}, '-N', '--test-dir', build_dir() ) =~ /Test +#\d+: (\S+)/g;
my %listed;
for ( grep { /^\w/ } split /\n/, read_file("$FindBin::Bin/unproved.txt") ) {
    my ( $test, @names ) = split;
    $listed{$_} = $test for @names;
}

# The symbols and the definitions also show what the prover cannot read.
my $symbols = tool_output( qw(nm -A --defined-only), build_dir() . '/kernels/libpolymac_core.a' );
my %all     = map { $_ => 1 } $symbols =~ /\.S\.o:\w+ T (\w+)$/mg,
    map { /^\w[^(\n]* (\w+?)(?:_body)?\(.*\)\n\{/mg } generated('*.c');

cmp_ok scalar keys %proved, '>', 0, 'there are proofs';
is_deeply [ grep { !$routines->{$_} || !$all{$_} } sort keys %proved ], [],
    'each proof has its routines';
is_deeply [ grep { !$proved{$_} && !$listed{$_} } sort keys %all ], [], 'no routine is left out';
is_deeply [ grep { $proved{$_} } sort keys %listed ], [], 'no proved routine is listed';
is_deeply [ grep { $all{$_} && !$tests{ $listed{$_} } } sort keys %listed ], [],
    'their tests exist';
note scalar( keys %proved ), ' of ', scalar( keys %all ), ' routines have proofs';
done_testing;
