#!/usr/bin/env perl

# Prints known_answers.txt, in a minute or two. A released algorithm's tags never change, so run
# this only to add cases.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin qw($RealBin);
use lib "$RealBin/lib";

use Reference               qw(tag);
use Reference::KnownAnswers qw(known_answer_inputs);
use Reference::Vectors      qw(format_case);

die "usage: $0 > known_answers.txt\n" if @ARGV;
say '# Written by write_known_answers.pl. vectors.h describes the format.';
print format_case({ $_->%*, tag => tag($_) }) for known_answer_inputs();
close STDOUT or die "cannot write the answers: $!\n";
