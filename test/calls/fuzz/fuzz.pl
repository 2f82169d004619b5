#!/usr/bin/env perl
# fuzz.pl SECONDS [TARGET...] fuzzes each target for that long, in a build with libFuzzer. The
# corpus grows in that build's folder. First, starting from nothing, each must find a planted fault.
use v5.26;
use warnings;
use feature 'signatures';
no warnings 'experimental::signatures';

use FindBin ();
use lib "$FindBin::Bin/lib", "$FindBin::Bin/../../support";

use File::Path    qw(make_path);
use Polymac::Test qw(build_dir read_file run write_file);
use Targets       qw(corpus_file planted program targets);
use Test::More;

my ( $seconds, @targets ) = @ARGV;
die "usage: fuzz.pl SECONDS [TARGET...]\n" if ( $seconds // q{} ) !~ /\A[1-9]\d*\z/;
my @OPTIONS = qw(-max_len=512 -len_control=0);

sub finds_planted_fault ($target) {
    my ( $program, $env, $words ) = planted($target);
    my $result =
        run( [ $program, @OPTIONS, qw(-seed=1 -runs=200000 -exact_artifact_path=/dev/null) ],
        env => $env );
    return like $result->{out} . $result->{err}, $words, "$target finds $env->{POLYMAC_PLANT}";
}

sub unpack_corpus ($target) {
    my $folder = build_dir() . "/corpus/$target";
    my @inputs = grep { !/\A#/ } split /\n/, read_file( corpus_file($target) );
    make_path($folder);
    write_file( "$folder/kept-$_", pack 'H*', $inputs[$_] ) for keys @inputs;
    return $folder;
}

sub fuzz ($target) {
    my $folder = unpack_corpus($target);
    my $before = (times)[2] + (times)[3];
    my $result = run(
        [   program($target),            @OPTIONS,
            "-max_total_time=$seconds",  "-seed=$seconds",
            "-artifact_prefix=$folder-", $folder
        ]
    );
    my ( $runs, $edges ) = $result->{err} =~ /^#(\d+)\s+DONE\s+cov: (\d+)/m;
    if ( $result->{status} != 0 || !$runs ) {
        diag $result->{err} =~ s/^#\d+\s.*\n//gmr;
        return fail "$target; to keep the input, add it in hexadecimal to " . corpus_file($target);
    }
    return pass sprintf '%s: %d inputs in %.0f s of CPU time reached %d edges', $target, $runs,
        (times)[2] + (times)[3] - $before, $edges;
}

for my $target ( @targets ? @targets : targets() ) {
    finds_planted_fault($target);
    fuzz($target);
}

done_testing;
