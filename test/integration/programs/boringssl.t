#!/usr/bin/env perl
# The example that links libpolymac beside BoringSSL.
use v5.26;
use warnings;

use Test::More;
use Polymac::Test qw(build_dir run);

my $program = build_dir() . '/evp_examples/boringssl/beside_boringssl';
plan skip_all => 'BoringSSL is not installed' if !-x $program;

my $result = run([$program]);
is $result->{status}, 0, 'beside_boringssl runs' or diag $result->{err};
like $result->{out}, qr/libpolymac and BoringSSL agree/, 'the peer is BoringSSL, and agrees';

done_testing;
