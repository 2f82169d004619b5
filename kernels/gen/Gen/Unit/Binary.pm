package Gen::Unit::Binary;

# The kernels over GF(2^128) in each vector width: GHASH, GCM's counter mode, and CLHASH-128.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Field::Binary;
use Gen::Loop::Clhash128;
use Gen::Loop::Gcm;
use Gen::Loop::Ghash;

my @DATA = ( 'const uint8_t *data', 'size_t size' );
my @TEXT = ( 'uint8_t *out', 'const uint8_t *in', 'size_t size', 'size_t block' );

# For each loop: the routine's name, the method and its arguments, and what C passes after the core.
my %ROUTINES = (
    ghash => [ [ powers => ['powers'] ], [ absorb => ['absorb'], @DATA ] ],
    gcm   => [
        [ crypt => ['crypt_text'], @TEXT, 'size_t rounds' ],
        map { [ "stitched$_" => [ stitched => $_ ], @TEXT, 'const uint8_t *hashed' ] } 10,
        12, 14
    ],
    clhash128 => [
        [ powers => ['powers'] ],
        [ absorb => ['absorb'], @DATA, 'size_t used' ],
        [   finish => ['finish'],
            'const uint8_t *tail', 'const uint8_t *mask', 'uint64_t length', 'const uint8_t *pad',
            'uint8_t *tag'
        ]
    ],
);

sub _layout ($name) {
    return ( 'Gen::Loop::' . ucfirst $name )->can('layout')->();
}

sub _loop ( $name, $r, $width ) {
    my ( $vector, $core ) = ( $r->blocks, $r->declare( 'core', _layout($name) ) );
    return Gen::Loop::Gcm->new( $vector, $width ) if $name eq 'gcm';
    my $field = Gen::Field::Binary->new($vector);
    return $name eq 'ghash'
        ? Gen::Loop::Ghash->new( $field, $core )
        : Gen::Loop::Clhash128->new($field);
}

sub generate ($target) {
    my @widths = $target->binary_widths;
    my $file   = $target->file;
    my @c      = map { qq{#include "$_.h"} } qw(cipher/gcm_kernel hash/clhash128 hash/ghash);
    for my $name ( sort keys %ROUTINES ) {
        for my $width (@widths) {
            for my $row ( @{ $ROUTINES{$name} } ) {
                my ( $routine, $call, @arguments ) = @{$row};
                my ( $method, @options ) = @{$call};
                $file->routine(
                    "pm_${name}_${routine}_$width->{suffix}",
                    [   ( $routine eq 'finish' ? 'const ' : q{} ) . "struct pm_${name}_core *core",
                        @arguments
                    ],
                    sub ($r) { _loop( $name, $r, $width )->$method(@options) },
                    vector => $width->{vector}
                );
            }
        }
        push @c, _layout($name)->c_assertions("pm_${name}_core");
    }
    push @c, map { "#define PM_GCM_BATCH_$_->{suffix} $_->{batch}" } @widths;
    return $file->files( 'binary', @c );
}

1;
