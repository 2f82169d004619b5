#!/usr/bin/env perl
# pm_wipe_stack() reaches below the frames of the portable kernels, as -fstack-usage gives them.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(max);
use Test::More;

use Polymac::Test qw(build_dir read_file);

# Below a frame are the red zone of x86-64, and the small frames of helpers that were not inlined.
my $MARGIN = 128 + 256;

sub largest_frame (@reports) {
    my @sizes = map { /\t(\d+)\t/g } @reports;
    BAIL_OUT('no frame sizes were found') if !@sizes;
    return max @sizes;
}

sub reports ($pattern) {
    return
        map { read_file($_) }
        glob '"' . build_dir() . "/kernels/CMakeFiles/polymac_core.dir/$pattern\"";
}

sub is_covered (@reports) {
    return largest_frame(@reports) + $MARGIN <= largest_frame( reports('util/secret*.su') );
}

ok !is_covered("planted.c:1:1:body\t8192\tstatic\n"), 'caught: a frame of 8 KiB';
for my $pattern (qw(gen/*.su hash/*_portable*.su cipher/*_portable*.su cipher/aes*.su)) {
    ok is_covered( reports($pattern) ),
        "$pattern: " . largest_frame( reports($pattern) ) . ' bytes';
}

done_testing;
