#!/usr/bin/env perl
# The example that uses libpolymac.
use v5.26;
use warnings;

use Test::More;
use Polymac::Test qw(build_dir run);

my $folder = build_dir() . '/evp_examples';

my $result = run(["$folder/library/without_openssl"]);
is $result->{status}, 0, 'without_openssl runs' or diag $result->{err};
like $result->{out}, qr/^genuine: accepted\naltered: rejected\nopened: hello\n\z/m,
    'it verifies, rejects and decrypts';

done_testing;
