package Proof::Spec::Clhash;

# The kernels of hash/clhash.h, in the terms of docs/algorithms.md.

use v5.26;
use warnings;
use experimental qw(signatures);

use Proof::Bits       qw(:all);
use Proof::Claim      qw(expect_equal);
use Proof::Loop::Fold qw(prove_fold);
use Proof::Machine    qw(offset_by region);
use Proof::Prover     qw(apart prove_paths);
use Proof::Ring;
use Proof::Sizes qw(in_c fields);

my %C = in_c(
    ['hash/clhash.h'],
    fields( 'pm_clhash_key', qw(units polynomial fold length) ),
    unit  => 'PM_CLHASH_UNIT',
    chunk => 'PM_CLHASH_CHUNK'
);
my ( $UNIT, $CHUNK ) = @C{qw(unit chunk)};

sub _word ( $ring, $m, $pointer, $offset, $size = 8 ) {
    return $ring->value( $m->load( offset_by( $pointer, $offset ), $size ) );
}

# The product of the halves of x + y, for two [pointer, offset].
sub _fold ( $ring, $m, $x, $y ) {
    my ( $low, $high ) =
        map {
        _word( $ring, $m, $x->[0], $x->[1] + $_ ) + _word( $ring, $m, $y->[0], $y->[1] + $_ )
        } 0, 8;
    return $low * $high;
}

# x^128 + x^2 + x is x times the irreducible x^127 + x + 1, so there is a proof modulo each.
sub ring_of_sum ($at_zero) {
    return Proof::Ring->binary( [ 127, 1, 0 ], $at_zero );
}

sub ring_of_digest () {
    return Proof::Ring->binary( [ 64, 4, 3, 1, 0 ] );
}

# A step of prove_fold, for data that starts `used` bytes into a chunk.
sub step ( $ring, $key, $data, $used ) {
    return sub ( $m, $value, $at ) {
        my $place = ( $used + $at ) % $CHUNK;
        $value = $value * _word( $ring, $m, $key, $C{polynomial}, 16 ) if $place == 0;
        $value + _fold( $ring, $m, [ $data, $at ], [ $key, $C{units} + $place ] );
    };
}

# Of a message of n bytes, from its sum.
sub digest ( $ring, $m, $key, $sum ) {
    my $value =
        $m->is_below( [ 0, $CHUNK ], [ 1, 0 ] )
        ? _fold( $ring, $m, [ $sum, 0 ], [ $key, $C{fold} ] )
        : _word( $ring, $m, $sum, 0, 16 );
    return $value + _word( $ring, $m, $key, $C{length} ) * $ring->value( $m->bits( [ 1, 0 ] ) );
}

sub _absorb ( $routine, $at_zero, $used ) {
    my $ring = ring_of_sum($at_zero);
    my $k    = slice( unknown(126), 0, 128 );
    my $sum  = unknown(128);
    my $data = region( 'data', [ $UNIT, 0 ] );
    my $key  = region( 'key',  $C{size}, holds => { $C{polynomial} => $k } );
    my $home = region( 'sum',  16, writable => 1, holds => { 0 => $sum } );

    # Each chunk starts with a product, which the first of all does without.
    my $start = $ring->value($sum);
    return prove_fold(
        $routine,
        ring      => $ring,
        arguments => [ $key, $home, $data, [ $UNIT, 0 ], $used ],
        data      => $data,
        least     => 1,
        start     => $used ? $start : $start * $ring->value($k)->inverse,
        block     => $UNIT,
        period    => $CHUNK,
        step      => step( $ring, $key, $data, $used ),
        result    => sub ($m) { [ $m->load( $home, 16 ), 1 ] },
    );
}

sub _finish ($routine) {
    my $ring = ring_of_digest();
    my ( $key, $sum, $pad ) =
        ( region( 'key', $C{size} ), region( 'sum', 16 ), region( 'pad', 8 ) );
    my $tag   = region( 'tag', 8, writable => 1 );
    my $check = sub ($m) {
        expect_equal(
            'the tag',
            _word( $ring, $m, $tag, 0 ),
            digest( $ring, $m, $key, $sum ) + _word( $ring, $m, $pad, 0 )
        );
    };
    return prove_paths( $routine, [ $key, $sum, [ 1, 0 ], $pad, $tag ], ( 1 << 60 ) - 1, $check );
}

sub _absorb_from ( $routine, $place ) {
    my $objection = apart( sub { _absorb( $routine, $_, $UNIT * $place ) for 0, 1 } );
    return $objection && die $objection;
}

sub rules () {
    return [ qr/clhash_absorb_\w+/ => \&_absorb_from, 0 .. $CHUNK / $UNIT ],
        [ qr/clhash_finish_\w+/ => \&_finish ];
}

1;
