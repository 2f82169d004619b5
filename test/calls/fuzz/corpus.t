#!/usr/bin/env perl
# The kept inputs pass, and fail when a fault is planted.
use v5.26;
use warnings;

use FindBin ();
use lib "$FindBin::Bin/lib";

use Polymac::Test qw(run);
use Targets       qw(corpus_file planted program targets);
use Test::More;

for my $target ( targets() ) {
    my $result = run( [ program($target), corpus_file($target) ] );
    is $result->{status}, 0, "$target: " . $result->{out} =~ s/\n//r or diag $result->{err};

    my ( $program, $env, $words ) = planted($target);
    $result = run( [ $program, corpus_file($target) ], env => $env );
    isnt $result->{status}, 0, "$target catches $env->{POLYMAC_PLANT}";
    like $result->{out} . $result->{err}, $words, 'and says why';
}

done_testing;
