package Gen::Field::Binary;

# POLYVAL's field (RFC 8452): polynomials over GF(2) modulo x^128 + x^127 + x^126 + x^121 + 1, where
# the product of a and b is a b x^-128. A vector holds one element in each block.
#
# Products are by Karatsuba's method, since multiplications limit the loops. So a factor is a pair:
# an element, and the XOR of its two words. An unreduced product is the three partial products, of
# the low words, of the XORs and of the high words, and a sum of products is their sums.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::IR::Layout qw(bytes);

sub new ( $class, $vector ) {
    return bless { v => $vector }, $class;
}

sub vector ($self) {
    return $self->{v};
}

sub _halves ( $self, $x ) {
    return $self->{v}->sum( $self->{v}->swap_words($x), $x );
}

# x * factor + addend, without reducing. The addend may be undef.
sub multiply ( $self, $x, $factor, $addend = undef ) {
    my $v = $self->{v};
    my ( $y, $y_halves ) = @{$factor};
    my $x_halves = $self->_halves($x);
    my $low      = $v->sum( $v->product( $x, 'low', $y, 'low' ), $addend->[0] );
    my $high     = $v->sum( $v->product( $x, 'high', $y, 'high' ), $addend->[2] );
    my $middle   = $v->sum( $v->product( $x_halves, 'low', $y_halves, 'low' ), $addend->[1] );
    return [ $low, $middle, $high ];
}

# The same for two terms, each [x, factor]. The XORs of their words share a vector.
sub multiply_two ( $self, $one, $other, $addend = undef ) {
    my $v = $self->{v};
    my ( $x, $y, $z, $w ) = ( @{$one}, @{$other} );
    my $halves = $v->sum( $v->join_words( $x, $z ), $v->join_high_words( $x, $z ) );
    my $add    = sub ( $part, @products ) {
        $v->sum( $addend->[$part], map { $v->product( @{$_}[ 0, 2, 1, 2 ] ) } @products );
    };
    my $low    = $add->( 0, [ $x,      $y->[0], 'low' ],  [ $z,      $w->[0], 'low' ] );
    my $high   = $add->( 2, [ $x,      $y->[0], 'high' ], [ $z,      $w->[0], 'high' ] );
    my $middle = $add->( 1, [ $halves, $y->[1], 'low' ],  [ $halves, $w->[1], 'high' ] );
    return [ $low, $middle, $high ];
}

# x x^-64 + addend, as x^-64 is x^64 + x^63 + x^62 + x^57.
sub _divide_by_word ( $self, $x, $addend ) {
    my $v       = $self->{v};
    my $product = $v->product( $x, 'low', $v->constant( 0, 0xc2000000 ), 'low' );
    return $v->sum( $v->swap_words($x), $addend, $product );
}

# The addend is an element, or undef.
sub reduce ( $self, $product, $addend = undef ) {
    my ( $low, $middle, $high ) = @{$product};
    $middle = $self->_divide_by_word( $low, $self->{v}->sum( $middle, $low, $high ) );
    return $self->_divide_by_word( $middle, $self->{v}->sum( $high, $addend ) );
}

# A table of `count` key powers has them in falling order, and then the XORs of their words.
sub table_fields ($count) {
    return map { $_ => bytes( 16 * $count ) } qw(powers halves);
}

# A factor from such a table. `how` is the vector's way to load.
sub factor ( $self, $address, $count, $how = 'load' ) {
    return [ map { $self->{v}->$how( $address->plus($_) ) } 0, 16 * $count ];
}

# Fills such a table, of which the last power, the key itself, is there. Each step doubles it.
sub fill_table ( $self, $table, $count ) {
    my $v = $self->{v};
    $v->routine->describe("From the key, fills the table of its powers up to the power $count.");
    my $power = sub ($exponent) { $table->plus( 16 * ( $count - $exponent ) ) };
    $v->routine->block(
        'The halves of the key',
        sub {
            $v->store_first( $power->(1)->plus( 16 * $count ),
                $self->_halves( $v->load_first( $power->(1) ) ) );
        }
    );
    for ( my $known = 1; $known < $count; $known *= 2 ) {
        my ( $step, $load, $store ) =
            $known < $v->count ? qw(1 load_first store_first) : ( $v->count, qw(load store) );
        for ( my $exponent = $known; $exponent > 0; $exponent -= $step ) {
            $v->routine->block(
                'From the power ' . ( $known + $exponent ) . ' down',
                sub {
                    my $highest = $self->factor( $power->($known), $count, 'load_all' );
                    my $to      = $power->( $known + $exponent );
                    my $x =
                        $self->reduce(
                        $self->multiply( $v->$load( $power->($exponent) ), $highest ) );
                    $v->$store( $to,                      $x );
                    $v->$store( $to->plus( 16 * $count ), $self->_halves($x) );
                }
            );
        }
    }
    return;
}

1;
