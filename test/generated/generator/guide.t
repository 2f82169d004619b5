#!/usr/bin/env perl

# The program in docs/generator.md prints what the guide says.

use v5.26;
use warnings;
use experimental qw(signatures);

use Test::More;

use Polymac::Test qw(read_file run source_dir);

my $guide = read_file( source_dir() . '/docs/generator.md' );
my ($program) = $guide =~ /^```perl\n(.*?)^```/ms;

sub output_of ($text) {
    return run( [ $^X, '-I' . source_dir() . '/kernels/gen', q{-} ], stdin => $text );
}

my $result = output_of($program);
is $result->{err}, q{}, 'the program runs';
for my $language (qw(asm c)) {
    my ($quoted) = $guide =~ /^```$language\n(.*?)^```/ms;
    like $result->{out} =~ s/^ +//gmr, qr/\Q@{[ $quoted =~ s{^ +}{}gmr ]}\E/,
        "it prints the quoted $language";
}

my ($error) = $guide =~ /^    (possible overflow.*)/m;
like output_of( $program =~ s/^.*->reduce.*\n//mr )->{err}, qr/^\Q$error\E/,
    'it stops without the reduction';

done_testing;
