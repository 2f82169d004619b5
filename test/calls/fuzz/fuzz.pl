#!/usr/bin/env perl
# fuzz.pl SECONDS [TARGET...] fuzzes each target for that long, in a build with libFuzzer. The
# corpus grows in that build's folder. First, starting from nothing, each must find a planted fault.
# With no argument, in any other build, the kept inputs must pass, and fail on the planted fault.
use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin ();
use lib "$FindBin::Bin/../../support";

use File::Path    qw(make_path);
use Polymac::Test qw(build_dir read_file run write_file);
use Test::More;

# Each target's fault, and the words that show that it was caught.
my %FAULT = (
    backends => [ 'lost_byte',      qr/required: memcmp[(]tag, expected/ ],
    calls    => [ 'unchecked_type', qr/0x1 != 0\b|heap-buffer-overflow/ ],
    drop_ins => [ 'lost_byte',      qr/agree_on_a_tag/ ],
);
my @OPTIONS = qw(-max_len=512 -len_control=0);

my ( $seconds, @targets ) = @ARGV;
die "usage: fuzz.pl [SECONDS [TARGET...]]\n" if @ARGV && $seconds !~ /\A[1-9]\d*\z/;

sub program     ($target) { return build_dir() . "/test/calls/fuzz/fuzz_$target" }
sub corpus_file ($target) { return "$FindBin::Bin/corpus/$target.txt" }

sub finds_planted_fault ( $target, @arguments ) {
    my ( $fault, $words ) = $FAULT{$target}->@*;
    my $planted = build_dir() . '/test/calls/faults/planted';
    my $program = program( $target eq 'backends' ? 'backends_planted' : $target );
    my $result  = run( [ $program, @arguments ],
        env => { POLYMAC_PLANT => $fault, POLYMAC_BUILD_DIR => $planted } );
    isnt $result->{status}, 0, "$target finds $fault";
    return like $result->{out} . $result->{err}, $words, 'and says why';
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

for my $target ( @targets ? @targets : sort keys %FAULT ) {
    if ($seconds) {
        finds_planted_fault( $target, @OPTIONS,
            qw(-seed=1 -runs=200000 -exact_artifact_path=/dev/null) );
        fuzz($target);
        next;
    }
    my $result = run( [ program($target), corpus_file($target) ] );
    is $result->{status}, 0, "$target: " . $result->{out} =~ s/\n//r or diag $result->{err};
    finds_planted_fault( $target, corpus_file($target) );
}

done_testing;
