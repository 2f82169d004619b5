#!/usr/bin/env perl
# Merges a copy of the distribution's openssl.cnf that POLYMAC_STOCK_CONFIG names.
use v5.26;
use warnings;

use FindBin qw($RealBin);
use lib "$RealBin/lib";
use Test::More;

use Polymac::Test qw(read_file);
use Tools::Merge  qw(merges);

my $stock = $ENV{POLYMAC_STOCK_CONFIG} // plan skip_all => 'POLYMAC_STOCK_CONFIG is not set';
merges($stock, read_file($stock), warning => qr/\A(?:.*does not exist.*\n)*\z/);

done_testing;
