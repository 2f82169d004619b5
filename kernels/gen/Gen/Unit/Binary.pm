package Gen::Unit::Binary;

# The kernels over GF(2^128) in each vector width: GHASH and POLYVAL, and the counter modes of GCM
# and AES-GCM-SIV.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Field::Binary;
use Gen::Lengths qw(length_for);
use Gen::Loop::Gcm;
use Gen::Loop::Ghash;

my @DATA = ( 'uint8_t *sum', 'const uint8_t *data', 'size_t size' );
my @TEXT = ( 'uint8_t *out', 'const uint8_t *in',   'size_t size' );
my @KEY  = ('const struct pm_gcm_tables *tables');
my @GCM  = ( 'struct pm_gcm_core *core',       @TEXT, @KEY );
my @LAST = ( 'const struct pm_gcm_core *core', 'uint8_t *tag', @KEY, 'size_t size' );
my @SIV  = ( 'struct pm_siv_core *core',       @TEXT, 'const void *round_keys' );

sub _hash_routines ($name) {
    my $key = "struct pm_${name}_key *key";
    return $name =>
        [ [ powers => ['powers'], $key ], [ absorb => ['absorb'], "const $key", @DATA ] ];
}

# For each loop: the routine's name, the method and its arguments, and what C passes.
my %ROUTINES = (
    ( map { _hash_routines($_) } qw(ghash polyval) ),
    gcm => [
        [ batch    => ['crypt_batch'], @GCM[ 0 .. 2 ], @KEY, 'size_t rounds' ],
        [ seal     => [ run => 'out' ], @GCM, 'size_t rounds' ],
        [ open     => [ run => 'in' ],  @GCM, 'size_t rounds' ],
        [ end_seal => [ end => 'out' ], @GCM, 'size_t rounds' ],
        [ end_open => [ end => 'in' ],  @GCM, 'size_t rounds' ],
        [ finish   => ['finish'], @LAST, 'size_t rounds' ],
        map { [ "stitched$_" => [ stitched => $_ ], @GCM, 'const uint8_t *hashed' ] } qw(10 12 14)
    ],
    siv => [ [ crypt => ['crypt_text'], @SIV, 'size_t rounds' ] ],
);

sub _loop ( $name, $r, $width ) {
    if ( $name eq 'gcm' ) {
        $r->declare( 'core',   Gen::Loop::Gcm::layout() );
        $r->declare( 'tables', Gen::Loop::Gcm::tables_layout() );
        return Gen::Loop::Gcm->new( $r->blocks, $width );
    }
    if ( $name eq 'siv' ) {
        $r->declare( 'core', Gen::Loop::Gcm::siv_layout() );
        return Gen::Loop::Gcm->new_siv( $r->blocks );
    }
    return Gen::Loop::Ghash->new(
        Gen::Field::Binary->new( $r->blocks ),
        $r->declare( 'key', Gen::Loop::Ghash::layout($name) ),
        $r->at('sum'), $name
    );
}

sub generate ($target) {
    my @widths = $target->binary_widths;
    my $file   = $target->file;
    my @c      = (
        ( map { qq{#include "$_.h"} } qw(cipher/gcm_kernel cipher/siv_kernel hash/polyval) ),
        Gen::Loop::Gcm::layout()->c_assertions('pm_gcm_core'),
        Gen::Loop::Gcm::tables_layout()->c_assertions('pm_gcm_tables'),
        Gen::Loop::Gcm::siv_layout()->c_assertions('pm_siv_core'),
        Gen::Loop::Ghash::layout('polyval')->c_assertions('pm_polyval_key'),
    );
    for my $name ( sort keys %ROUTINES ) {
        for my $width (@widths) {
            for my $row ( @{ $ROUTINES{$name} } ) {
                my ( $routine, $call, @arguments ) = @{$row};
                my ( $method, @options ) = @{$call};
                next if $method eq 'end' && !$width->{has_parts};
                $file->routine(
                    "pm_${name}_${routine}_$width->{suffix}",
                    \@arguments,
                    sub ($r) { _loop( $name, $r, $width )->$method(@options) },
                    vector => $width->{ $routine eq 'finish' ? 'narrow' : 'vector' }
                );
            }
        }
    }
    push @c, '#define PM_GCM_BATCH ' . Gen::Loop::Gcm::batch();
    for my $width (@widths) {
        push @c, "#define PM_GCM_STITCHED_FROM_$width->{suffix} " . join ', ',
            map { length_for( $width->{backend}, "gcm.${_}_from" ) } qw(seal open);
        push @c, "#define PM_GCM_END_$width->{suffix} " . join ', ',
            map { $width->{has_parts} ? "pm_gcm_end_${_}_$width->{suffix}" : 'NULL' } qw(seal open);
    }
    return $file->files( 'binary', @c );
}

1;
