#!/usr/bin/env perl

# Writes all the vectors of the folder POLYMAC_OUTSIDE_VECTORS into one file, in our format.

use v5.26;
use warnings;

use FindBin qw($RealBin);
use lib "$RealBin/lib";

use Reference::Vectors qw(format_case read_boringssl_ciphers read_boringssl_macs to_hex);
use Polymac::Test      qw(read_file write_file);

die "usage: $0 FOLDER OUTPUT\n" if @ARGV != 2;
my ($folder, $output) = @ARGV;

my @lines = map { read_file("$folder/$_.txt") } qw(carries macs authors encrypted);
push @lines, map { format_case($_) } read_boringssl_macs("$folder/boringssl");
for my $case (read_boringssl_ciphers("$folder/boringssl")) {
    push @lines, join(q{ }, shift $case->@*, map { to_hex($_) } $case->@*) . "\n";
}
write_file($output, join q{}, @lines);
