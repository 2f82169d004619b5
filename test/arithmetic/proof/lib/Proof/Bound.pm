package Proof::Bound;

# Bounds on whole numbers, where those of their words are too coarse.
#
# The sum to be bounded is a set of runs of nodes' bits, each with a density: bit i of the node
# weighs density * 2^i. For any d >= 0, a node's runs add up to at most d * node, plus what the bits
# of a density above d have in excess. The node is then replaced by its operands, newest first. With
# d the density of the top bits, the carries of an addition go back into the words that they left.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter   qw(import);
use List::Util qw(max reduce uniqnum);

use Proof::Bits qw(big two_to ones parse node);

our @EXPORT_OK = qw(at_most);

my $SCALE  = 1024;    # densities are rounded up to this many binary places
my $EFFORT = 300;     # nodes to replace before giving up

# The most that bits `from` up to `to` of a node add to it.
sub _reach ( $node, $from, $to ) {
    my $most = $node->{max}->div_2exp_gmp($from);
    return ( $most < ones( $to - $from ) ? $most : ones( $to - $from ) )->mul_2exp_gmp($from);
}

# These two keep `total` a bound on the sum.
sub _add ( $sum, $x, $weight ) {
    $sum->{total} += $weight * parse($x)->{constant};
    for ( @{ parse($x)->{runs} } ) {
        my ( $id, $from, $to, $at ) = @{$_};
        my $density = ( $weight * two_to($at) + ones($from) )->div_2exp_gmp($from);
        push @{ $sum->{runs}{$id} }, [ $from, $to, $density ];
        $sum->{total} += $density * _reach( node($id), $from, $to );
    }
    return;
}

sub _replace ( $sum, $id ) {
    my ( $node, @runs ) = ( node($id), @{ delete $sum->{runs}{$id} } );
    $sum->{total} -= $_->[2] * _reach( $node, @{$_}[ 0, 1 ] ) for @runs;

    my @edges = sort { $b <=> $a } uniqnum $node->{used}, map { @{$_}[ 0, 1 ] } @runs;
    my $top;
    for my $i ( 1 .. $#edges ) {
        my ( $from, $to, $density ) = ( @edges[ $i, $i - 1 ], big(0) );
        $density += $_->[2] for grep { $_->[0] <= $from && $to <= $_->[1] } @runs;
        $top //= $density;
        $sum->{total} += ( $density - $top ) * _reach( $node, $from, $to ) if $density > $top;
    }
    return if !$top;
    if ( $node->{kind} eq 'sum' ) { _add( $sum, $_, $top ) for @{ $node->{operands} } }
    else                          { $sum->{total} += $top * $node->{max} }
    push @{ $sum->{products} }, [ $top, $node ] if $node->{kind} eq 'product';
    return;
}

# The least bound found, which is `enough` or lower if it can be, and the sum as it then stands.
sub _descend ( $enough, @terms ) {
    my $sum = { total => big(0), runs => {}, products => [] };
    _add( $sum, @{$_} ) for @terms;
    my $least = $sum->{total};
    for ( 1 .. $EFFORT ) {
        last if $least <= $enough || !%{ $sum->{runs} };
        _replace( $sum, max keys %{ $sum->{runs} } );
        $least = $sum->{total} if $sum->{total} < $least;
    }
    return $least, $sum;
}

# The words that `word` is multiplied by, each with the density of that product.
sub _partners ( $products, $word, $is_square ) {
    my @terms;
    for ( @{$products} ) {
        my ( $density, $x, $y ) = ( $_->[0], @{ $_->[1]{operands} } );
        next if $x ne $word && $y ne $word;
        push @terms, [ $x eq $word ? $y : $x, $is_square && $x ne $y ? $density / 2 : $density ];
    }
    return @terms;
}

# A bound in which the products of two numbers' words count as one product X Y / d. Any X and Y
# would be sound, since each product is taken out only as far as X Y / d contains it.
sub _with_whole_product ($sum) {
    my ( $products, $total ) = @{$sum}{qw(products total)};
    my $top = reduce { $a->[0] >= $b->[0] ? $a : $b } @{$products} or return $total;
    my ( $d, $x, $y ) = ( $top->[0], @{ $top->[1]{operands} } );
    my ( $xs, $ys ) = map { [ _partners( $products, $_, $x eq $y ) ] } $y, $x;
    my %contained;
    for my $u ( @{$xs} ) {
        for my $v ( @{$ys} ) {
            my $pair = join q{*}, sort $u->[0], $v->[0];
            $contained{$pair} = $u->[1] * $v->[1] / $d + ( $contained{$pair} // 0 );
        }
    }
    for ( @{$products} ) {
        my ( $density, $node ) = @{$_};
        my $share = delete $contained{ join q{*}, @{ $node->{operands} } } // next;
        $total -= $node->{max} * ( $share < $density ? $share : $density );
    }
    my ( $most_x, $most_y ) = map { ( _descend( 0, @{$_} ) )[0] } $xs, $ys;
    return $total + $most_x * $most_y / $d + 1;
}

# Whether the sum of the terms [value, weight] is shown never to pass `limit`.
sub at_most ( $limit, @terms ) {
    my $enough = ( $limit + 1 ) * two_to($SCALE) - 1;
    my ( $least, $sum ) = _descend( $enough, map { [ $_->[0], $_->[1] * two_to($SCALE) ] } @terms );
    return $least <= $enough || _with_whole_product($sum) <= $enough;
}

1;
