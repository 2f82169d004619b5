package Gen::Unit::Clhash;

# CLHASH's kernels.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Loop::Clhash;

my @ABSORB = ( 'struct pm_clhash_core *core', 'const uint8_t *data', 'size_t size', 'size_t used' );
my @FINISH = (
    'const struct pm_clhash_core *core',
    'uint64_t length',
    'const uint8_t *pad',
    'uint8_t *tag'
);

sub generate ($target) {
    my $file   = $target->file;
    my @widths = $target->clhash_widths;
    $file->routine(
        "pm_clhash_absorb_$_->{suffix}", \@ABSORB,
        \&Gen::Loop::Clhash::absorb,     vector => $_->{vector}
    ) for @widths;
    $file->routine(
        "pm_clhash_finish_$_->{suffix}", \@FINISH,
        \&Gen::Loop::Clhash::finish,     vector => $_->{vector}
    ) for $widths[0];
    return $file->files(
        'clhash',
        '#include "hash/clhash.h"',
        Gen::Loop::Clhash::layout()->c_assertions('pm_clhash_core')
    );
}

1;
