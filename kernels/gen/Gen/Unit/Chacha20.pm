package Gen::Unit::Chacha20;

# The ChaCha20 kernels. kernels/cipher/chacha20.c chooses among them.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(max reduce);

use Gen::Field::Choose qw(scalar_field);
use Gen::IR::Layout    qw(bytes struct);
use Gen::Loop::Chacha;
use Gen::Prime;

my @INPUT = ( 'const uint8_t *key', 'uint32_t *position' );
my @TEXT  = ( 'uint8_t *out', 'const uint8_t *data', 'size_t size' );

my $POLY1305 = Gen::Prime->named('1305')->clamped;

# What the stitched kernel has no registers for.
my $STITCHED =
    struct( key => $POLY1305->key_layout, h => $POLY1305->element_layout, position => bytes(16) );

sub _keystream ( $r, $blocks, %options ) {
    $r->describe(
        $options{nonces}
        ? 512 / $blocks . " bytes of keystream under each of $blocks nonces."
        : 64 * $blocks . ' bytes of keystream.'
    );
    return Gen::Loop::Chacha->new( $r, $blocks, %options )->pass(0);
}

sub _xor_batches ( $r, $plan ) {
    $r->describe('For each batch: out = data XOR keystream. The counter moves on.');
    my $chacha =
        Gen::Loop::Chacha->new( $r, max( keys %{ $plan->{keystream} } ), %{$plan}{rotates} );
    return $r->for_each_run(
        $chacha->batch_size,
        sub {
            $chacha->pass(1);
            $r->control( 'add', 'out', $chacha->batch_size );
        }
    );
}

# For vectors that have parts.
sub _apply ($r) {
    my $v = $r->blocks;
    $r->describe('out = data XOR keystream, for any size.');
    my $step = sub ( $load, $store ) {
        $v->$store( $r->at('out'), $v->sum( map { $v->$load( $r->at($_) ) } qw(data keystream) ) );
    };
    my $whole = sub {
        $r->block( 'A vector', sub { $step->(qw(load store)) } );
        $r->control( 'add', $_, $v->size ) for qw(out keystream);
    };
    my $part = sub {
        $r->limit_parts('size');
        $r->block( 'A part of a vector', sub { $step->(qw(load_part store_part)) } );
    };
    $r->for_each_run( $v->size, $whole );
    return $r->only_if( [qw(size != 0)], $part );
}

# Encrypts whole batches while the scalar unit runs Poly1305 over as many bytes at `hashed`: some
# blocks before the rounds, and as many with each double round. So a batch has been read before any
# of it is written.
sub _stitched ($r) {
    my $f      = scalar_field( $r, $POLY1305 );
    my $chacha = Gen::Loop::Chacha->new( $r, 8 );
    my $home   = $r->declare( 'powers', $STITCHED )->field('h');
    my $each   = int( ( $chacha->batch_size / 16 - 1 ) / 10 );
    my $before = $chacha->batch_size / 16 - 10 * $each;
    my $x;
    my $block = sub ($i) { $f->block( $r->at( 'hashed', 16 * $i ), 1 ) };
    my $steps = sub ( $sum, @indices ) {
        reduce { $f->times_key( $a, $block->($b) ) } $sum, @indices;
    };
    my %scalar = (
        first => sub {
            $x = $f->hold_sum(
                $steps->( $f->add( $f->load($home), $block->(0) ), 1 .. $before - 1 ) );
        },
        round =>
            sub { $f->assign( $x, $steps->( $f->current($x), $before .. $before + $each - 1 ) ) },
        advance => { hashed => 16 * $each },
        last    => sub { $f->store( $home, $f->times_key( $f->take($x) ) ) },
    );
    $r->alias( 'position', $r->field( 'powers', 'position' ) );
    $r->describe(
        'For each batch: out = data XOR keystream, while Poly1305 takes in as much at `hashed`.');
    $r->for_each_run(
        $chacha->batch_size,
        sub {
            $chacha->pass( 1, %scalar );
            $r->control( 'add', 'out',    $chacha->batch_size );
            $r->control( 'add', 'hashed', 16 * $before );
        }
    );
    return;
}

sub _stitched_struct () {
    return $STITCHED->c_struct(
        'struct pm_stitched',
        key      => 'pm_element %s',
        h        => 'pm_element %s',
        position => 'uint32_t %s[4]'
    );
}

sub generate ($target) {
    my $file  = $target->file;
    my @plans = $target->chacha20;
    for my $plan (@plans) {
        for my $blocks ( sort { $a <=> $b } keys %{ $plan->{keystream} } ) {
            $file->routine(
                "pm_chacha20_$plan->{name}_$blocks",
                [ 'uint8_t *out', @INPUT ],
                sub ($r) { _keystream( $r, $blocks, %{$plan}{rotates} ) },
                vector => $plan->{keystream}{$blocks}
            );
        }
        $file->routine(
            "pm_chacha20_$plan->{name}_nonces",
            [ 'uint8_t *out', $INPUT[0], "const $INPUT[1]" ],
            sub ($r) {
                _keystream(
                    $r, $plan->{halves} ? 16 : 8,
                    nonces => 1,
                    %{$plan}{qw(halves rotates)}
                );
            },
            vector => $plan->{vector}
        );
    }
    for my $plan (@plans) {
        $file->routine(
            "pm_chacha20_$plan->{name}_xor",
            [ @TEXT, @INPUT ],
            sub ($r) { _xor_batches( $r, $plan ); $r->result('size') },
            vector => $plan->{vector}
        );
    }
    for my $plan ( grep { $_->{has_parts} } @plans ) {
        $file->routine(
            "pm_chacha20_$plan->{name}_apply",
            [ @TEXT, 'const uint8_t *keystream' ],
            \&_apply, vector => $plan->{vector}
        );
    }
    for my $plan ( grep { $_->{stitched} } @plans ) {
        $file->routine(
            "pm_chacha20_$plan->{name}_stitched",
            [ @TEXT, $INPUT[0], 'const uint8_t *hashed', 'struct pm_stitched *powers' ],
            \&_stitched, vector => $plan->{vector}
        );
    }
    return $file->files( 'chacha20', '#include "hash/prime.h"', _stitched_struct() );
}

1;
