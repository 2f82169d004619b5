package Gen::Unit::Binary;

# The kernels over GF(2^128) in each vector width: GHASH, and GCM's counter mode.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Field::Binary;
use Gen::Loop::Gcm;
use Gen::Loop::Ghash;

my @DATA = ( 'const struct pm_ghash_key *key', 'uint8_t *sum', 'const uint8_t *data', 'size_t size' );
my @TEXT =
    ( 'struct pm_gcm_core *core', 'uint8_t *out', 'const uint8_t *in', 'size_t size', 'size_t block' );

# For each loop: the routine's name, the method and its arguments, and what C passes.
my %ROUTINES = (
    ghash => [ [ powers => ['powers'], 'struct pm_ghash_key *key' ], [ absorb => ['absorb'], @DATA ] ],
    gcm   => [
        [ crypt => ['crypt_text'], @TEXT, 'size_t rounds' ],
        map { [ "stitched$_" => [ stitched => $_ ], @TEXT, 'const uint8_t *hashed' ] } 10,
        12, 14
    ],
);

sub _loop ( $name, $r, $width ) {
    if ( $name eq 'gcm' ) {
        $r->declare( 'core', Gen::Loop::Gcm::layout() );
        return Gen::Loop::Gcm->new( $r->blocks, $width );
    }
    return Gen::Loop::Ghash->new( Gen::Field::Binary->new( $r->blocks ),
        $r->declare( 'key', Gen::Loop::Ghash::layout() ), $r->at('sum') );
}

sub generate ($target) {
    my @widths = $target->binary_widths;
    my $file   = $target->file;
    my @c      = ( '#include "cipher/gcm_kernel.h"', Gen::Loop::Gcm::layout()->c_assertions('pm_gcm_core') );
    for my $name ( sort keys %ROUTINES ) {
        for my $width (@widths) {
            for my $row ( @{ $ROUTINES{$name} } ) {
                my ( $routine, $call, @arguments ) = @{$row};
                my ( $method, @options ) = @{$call};
                $file->routine(
                    "pm_${name}_${routine}_$width->{suffix}", \@arguments,
                    sub ($r) { _loop( $name, $r, $width )->$method(@options) },
                    vector => $width->{vector}
                );
            }
        }
    }
    push @c, map { "#define PM_GCM_BATCH_$_->{suffix} $_->{batch}" } @widths;
    return $file->files( 'binary', @c );
}

1;
