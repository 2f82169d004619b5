package Proof::Residue;

# The last step of a hash, where a congruence is not enough.
#
# For p = 2^bits - c and 0 <= x < 2p, the least residue of x is x - p e, where e is
# (x + c) / 2^bits, rounded down. This looks for such an x and e among the nodes.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(min);

use Proof::Bits  qw(:all);
use Proof::Claim qw(expect_equal);
use Proof::Ring;

our @EXPORT_OK = qw(expect_least_residue expect_padded);

my $REACH = 100;    # nodes, back from the digest

# If a value is all of a sum's bits from some bit on: the node, and that bit.
sub _as_carry ($x) {
    my ( $id, $from ) = @{ ( runs($x) )[0] // return };
    my $node = node($id);
    return if !$node->{is_sum} || slice( $x, 0, 128 ) ne slice( $node->{bits}, $from, 128 );
    return $node, $from;
}

# Each y >= c for which the node is y / 2^shift, rounded down, as terms [value, shift]. They come
# from its chain of carries, since a + floor(b / 2^k) = floor((a 2^k + b) / 2^k).
sub _wholes ( $node, $shift, $c ) {
    my @operands = @{ $node->{operands} };
    return ( grep { smallest($_) >= $c } @operands ) ? [ [ $node->{bits}, 0 ] ] : ()
        if $shift == 0;
    my @wholes;
    for my $i ( keys @operands ) {
        my ( $lower, $k ) = @{ $node->{carries}[$i] //= [ _as_carry( $operands[$i] ) ] };
        next if !$k || $k > $shift;
        my @rest = map { [ $operands[$_], $shift ] } grep { $_ != $i } keys @operands;
        push @wholes, map { [ @rest, @{$_} ] } _wholes( $lower, $shift - $k, $c );
    }
    return @wholes;
}

# The terms of x - p e, if they are the least residue of `value`, and `digest` has its low bits.
sub _find_residue ( $ring, $value, $digest, $size ) {
    my $p    = $ring->modulus;
    my $bits = $p->sizeinbase_gmp(2);
    my $c    = two_to($bits) - $p;
    my $low  = Proof::Ring->new( two_to($size), 'linear' );
    return    if largest($digest) > ones($size);
    return [] if largest($digest) == 0 && $ring->equal( $value, 0 );

    my ( @ids, %seen ) = map { $_->[0] } runs($digest);
    while ( keys %seen <= $REACH && defined( my $id = shift @ids ) ) {
        next if $seen{$id}++;
        my $node = node($id);
        push @ids, map { $_->[0] } map { runs($_) } @{ $node->{operands} };
        next if !$node->{is_sum};
        for my $k ( 0 .. min $bits, width( $node->{bits} ) - 1 ) {
            for my $raised ( _wholes( $node, $bits - $k, $c ) ) {
                my @terms = (
                    ( map { [ $_->[0], two_to( $_->[1] ) ] } @{$raised} ),
                    [ constant( $c, 64 ),              -1 ],
                    [ slice( $node->{bits}, $k, 128 ), 0 - $p ]
                );
                return \@terms
                    if $ring->equal( $ring->total(@terms), $value )
                    && at_most( 2 * $p - 1 + $c, @{$raised} )
                    && $low->equal( $low->total(@terms), $low->value($digest) );
            }
        }
    }
    return;
}

# That `digest` is the low `size` bits of the least residue of `value` in a ring modulo p. Returns
# that residue as terms [value, weight].
sub expect_least_residue ( $what, $ring, $value, $digest, $size ) {
    my $terms = _find_residue( $ring, $value, $digest, $size )
        // die "$what is not the least residue\n";
    return @{$terms};
}

# That `tag` is the digest plus the pad, in as many bits as it has.
sub expect_padded ( $tag, $digest, $pad ) {
    my $ring = Proof::Ring->new( two_to( width($tag) ), 'linear' );
    return expect_equal( 'the sum with the pad',
        $ring->value($tag), $ring->value($digest) + $ring->value($pad) );
}

1;
