package Proof::Residue;

# The last step of a hash, where a congruence is not enough.
#
# For p = 2^bits - c and 0 <= x < 2p, the least residue of x is x - p e, where e is
# (x + c) / 2^bits, rounded down. This looks for such an x and e among the nodes.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Proof::Bits  qw(big two_to ones constant largest node parse slice width);
use Proof::Bound qw(at_most);
use Proof::Ring;

our @EXPORT_OK = qw(is_least_residue);

# If a value is all of a sum's bits from some bit on: the node, and that bit.
sub _as_carry ($x) {
    my ( $id, $from ) = @{ parse($x)->{runs}[0] // return };
    my $node = node($id);
    my $size = width($x) + width( $node->{bits} );
    return
        if $node->{kind} ne 'sum' || slice( $x, 0, $size ) ne slice( $node->{bits}, $from, $size );
    return $node, $from;
}

# The lists of terms y >= c for which the node is y / 2^shift, rounded down. They come from its
# chain of carries, since a + floor(b / 2^k) = floor((a 2^k + b) / 2^k).
sub _wholes ( $node, $shift, $c ) {
    my @operands = @{ $node->{operands} };
    return ( grep { parse($_)->{constant} >= $c } @operands ) ? [ [ $node->{bits}, big(1) ] ] : ()
        if $shift == 0;
    my @wholes;
    for my $i ( keys @operands ) {
        my ( $lower, $k ) = _as_carry( $operands[$i] );
        next if !$k || $k > $shift;
        my @rest = map { [ $operands[$_], two_to($shift) ] } grep { $_ != $i } keys @operands;
        push @wholes, map { [ @rest, @{$_} ] } _wholes( $lower, $shift - $k, $c );
    }
    return @wholes;
}

# Whether `digest` is the low `size` bits of the least residue of `value` in a ring modulo p.
sub is_least_residue ( $ring, $value, $digest, $size ) {
    my $p    = $ring->{modulus};
    my $bits = $p->sizeinbase_gmp(2);
    my $c    = two_to($bits) - $p;
    my $low  = Proof::Ring->new( two_to($size), linear => 1 );
    return 0 if largest($digest) > ones($size);
    return 1 if largest($digest) == 0 && $ring->equal( $value, 0 );

    my @ids = map { $_->[0] } @{ parse($digest)->{runs} };
    my %seen;
    while ( defined( my $id = shift @ids ) ) {
        next if $seen{$id}++;
        my $node = node($id);
        push @ids, map { $_->[0] } map { @{ parse($_)->{runs} } } @{ $node->{operands} };
        next if $node->{kind} ne 'sum';
        for my $k ( 1 .. width( $node->{bits} ) - 1 ) {
            for my $raised ( _wholes( $node, $bits - $k, $c ) ) {
                my $e = slice( $node->{bits}, $k, 64 );
                return 1
                    if $ring->equal( $ring->total( @{$raised} ) - $c, $value )
                    && at_most( 2 * $p - 1 + $c, @{$raised} )
                    && $low->vanishes(
                    @{$raised},
                    [ constant( $c, 64 ), big(-1) ],
                    [ $e,                 0 - $p ],
                    [ $digest,            big(-1) ]
                    );
            }
        }
        last if keys %seen > 100;
    }
    return 0;
}

1;
