#!/usr/bin/env perl

# Rewrites BoringSSL's MAC cases in the line format that the C tests read.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin qw($RealBin);
use lib "$RealBin/lib";

use Reference::Vectors qw(boringssl_files format_case read_boringssl_cases);

die "usage: $0 FOLDER OUTPUT\n" if @ARGV != 2;
my ($folder, $output) = @ARGV;

if (my ($missing) = grep { !-e } boringssl_files($folder)) {
    unlink $output;
    say "skipped: there is no $missing";
    exit 77;
}
my @lines = map { ("# $_->{where}\n", format_case($_)) } read_boringssl_cases($folder);
open my $file, '>', $output or die "cannot write $output: $!\n";
print {$file} @lines;
close $file or die "cannot write $output: $!\n";
