#!/usr/bin/env perl

# Appends to known_answers.txt the cases that it lacks. Released tags never change.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin qw($RealBin);
use lib "$RealBin/lib";

use Reference               qw(tag);
use Reference::KnownAnswers qw(known_answer_inputs);
use Reference::Vectors      qw(format_case read_cases);

die "usage: $0\n" if @ARGV;
my $path   = "$RealBin/known_answers.txt";
my @frozen = read_cases($path);
my @inputs = known_answer_inputs();
my @lines  = map { format_case({ $_->%*, tag => tag($_) }) } @inputs[@frozen .. $#inputs];
open my $file, '>>', $path or die "cannot write $path: $!\n";
print {$file} @lines;
close $file or die "cannot write $path: $!\n";
