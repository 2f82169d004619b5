#!/usr/bin/env perl

use v5.26;
use warnings;

use Polymac::Test qw(source_dir read_file run);
use Test::More;

my $folder = source_dir() . '/test/answers/ciphers';
my $result = run( [ $^X, "$folder/write_known_answers.pl" ] );
is $result->{status}, 0, 'the reference runs' or diag $result->{err};
is $result->{out}, read_file("$folder/known_answers.txt"), 'it gives the frozen answers';

done_testing;
