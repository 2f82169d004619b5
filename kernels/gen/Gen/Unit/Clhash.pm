package Gen::Unit::Clhash;

# The kernels of CLHASH and CLHASH-128.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Loop::Clhash;
use Gen::Loop::Clhash128;

my $KEY    = 'const struct pm_clhash_key *parts';
my @ABSORB = ( $KEY, 'uint8_t *sum', 'const uint8_t *data', 'size_t size', 'size_t used' );
my @FINISH =
    ( $KEY, 'const uint8_t *sum', 'uint64_t length', 'const uint8_t *pad', 'uint8_t *tag' );

my @KEY_AND_SUMS = ( 'const struct pm_clhash128_key *key', 'struct pm_clhash128_sums *sums' );
my %CLHASH128    = (
    powers => ['struct pm_clhash128_key *key'],
    absorb => [ @KEY_AND_SUMS, @ABSORB[ 2 .. 4 ] ],
    finish =>
        [ $KEY_AND_SUMS[0], "const $KEY_AND_SUMS[1]", 'const uint8_t *tail', @FINISH[ 2 .. 4 ] ],
    whole => [
        $KEY_AND_SUMS[0],
        'const struct pm_aes_key *aes',
        'struct pm_clhash128_message *message',
        @ABSORB[ 2, 3 ]
    ],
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
    for my $width ( $target->binary_widths ) {
        for my $name ( sort keys %CLHASH128 ) {
            $file->routine(
                "pm_clhash128_${name}_$width->{suffix}",           $CLHASH128{$name},
                sub ($r) { Gen::Loop::Clhash128->new($r)->$name }, vector => $width->{vector}
            );
        }
    }
    return $file->files(
        'clhash',
        ( map { qq{#include "hash/$_.h"} } qw(clhash clhash128) ),
        Gen::Loop::Clhash::layout()->c_assertions('pm_clhash_key'),
        Gen::Loop::Clhash128::c_assertions()
    );
}

1;
