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

my ( $UNIT, $CHUNK ) = ( 16, 1024 );
my %AT = ( polynomial => 1024, fold => 1040, length => 1056, sum => 1064, size => 1080 );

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
sub _absorb ( $routine, $at_zero, $used ) {
    my $ring = Proof::Ring->binary( [ 127, 1, 0 ], $at_zero );
    my $k    = slice( unknown(126), 0, 128 );
    my $sum  = unknown(128);
    my $data = region( 'data', [ $UNIT, 0 ] );
    my $core = region(
        'core', $AT{size},
        writable => [ [ @AT{qw(sum size)} ] ],
        holds    => { $AT{polynomial} => $k, $AT{sum} => $sum }
    );

    # Each chunk starts with a product, which the first of all does without.
    my $start = $ring->value($sum);
    return prove_fold(
        $routine,
        ring      => $ring,
        arguments => [ $core, $data, [ $UNIT, 0 ], $used ],
        data      => $data,
        least     => 1,
        start     => $used ? $start : $start * $ring->value($k)->inverse,
        block     => $UNIT,
        period    => $CHUNK,
        step      => sub ( $m, $value, $at ) {
            my $place = ( $used + $at ) % $CHUNK;
            $value = $value * $ring->value($k) if $place == 0;
            $value + _fold( $ring, $m, [ $data, $at ], [ $core, $place ] );
        },
        result => sub ($m) { [ $m->load( offset_by( $core, $AT{sum} ), 16 ), 1 ] },
    );
}

sub _finish ($routine) {
    my $ring = Proof::Ring->binary( [ 64, 4, 3, 1, 0 ] );
    my ( $core, $pad ) = ( region( 'core', $AT{size} ), region( 'pad', 8 ) );
    my $tag   = region( 'tag', 8, writable => 1 );
    my $check = sub ($m) {
        my $value =
            $m->is_below( [ 0, $CHUNK ], [ 1, 0 ] )
            ? _fold( $ring, $m, [ $core, $AT{sum} ], [ $core, $AT{fold} ] )
            : _word( $ring, $m, $core, $AT{sum}, 16 );
        $value =
            $value + _word( $ring, $m, $core, $AT{length} ) * $ring->value( $m->bits( [ 1, 0 ] ) );
        expect_equal( 'the tag', _word( $ring, $m, $tag, 0 ),
            $value + _word( $ring, $m, $pad, 0 ) );
    };
    return prove_paths( $routine, [ $core, [ 1, 0 ], $pad, $tag ], ( 1 << 60 ) - 1, $check );
}

sub _absorb_from_anywhere ($routine) {
    for my $place ( 0 .. $CHUNK / $UNIT ) {
        my $objection = apart( sub { _absorb( $routine, $_, $UNIT * $place ) for 0, 1 } );
        die $objection if $objection;
    }
    return;
}

sub proofs (@names) {
    return map { { names => [$_], run => /finish/ ? \&_finish : \&_absorb_from_anywhere } }
        grep { /^pm_clhash_(?:absorb|finish)_/ } @names;
}

1;
