package Gen::Field::Vector52;

# Three limbs of about 44 bits, for lanes that multiply 52-bit numbers.
#
# These give a product as its low 52 bits and the rest, each added to a sum of its own. So an
# element that is not reduced has three more entries, whose weights are 2^52 times the limbs'.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::Field::Vector);

use Carp       qw(confess);
use List::Util qw(any);

sub for_routine ( $class, $routine, $prime ) {
    return $class->new( $routine->lanes, $prime,
        $prime->three_positions // confess "$prime->{name} does not fit three limbs" );
}

sub add_product ( $self, $sum, $k, $x, $y ) {
    my $high = $k + $self->count;
    $sum->[$k]    = $self->{lanes}->add_low_product( $sum->[$k], $x, $y );
    $sum->[$high] = $self->{lanes}->add_high_product( $sum->[$high], $x, $y );
    return;
}

sub _wrap_factor ($self) {
    return ( $self->home_of( $self->position(1) + $self->position( $self->count - 1 ) ) )[1];
}

# One word for each limb, so that the table has room for AVX2's beside it.
sub shared_row_size ($self) {
    return 8;
}

sub load_shared ( $self, $address ) {
    return $self->broadcast_limbs($address);
}

sub store_shared ( $self, $address, $x ) {
    $self->{r}->store( ( $address->row($_) )[0], $x->[$_], 8 ) for $self->indices;
    return;
}

# A factor that is used often: its limbs, and the multiples of the upper two that wrap round.
sub factor_parts ( $self, $y ) {
    return @{$y}, map { $self->{lanes}->scaled( $_, $self->_wrap_factor ) } @{$y}[ 1, 2 ];
}

sub from_factor_parts ( $self, @parts ) {
    $parts[$_]{multiples}{ $self->_wrap_factor } = $parts[ $_ + 2 ] for 1, 2;
    return [ @parts[ $self->indices ] ];
}

# A product adds itself to a sum for nothing, so the term goes in first.
sub multiply_and_add ( $self, $x, $y, $addend, $term ) {
    return $self->multiply( $x, $y, $self->add( $addend // [], $term->() ) );
}

# In each lane, the element of x's eight and then y's that `indices` names.
sub picked ( $self, $x, $y, $indices ) {
    my $lanes = $self->{lanes};
    return [ map { $lanes->picked( $x->[$_], $y->[$_] // $lanes->zero, $indices ) }
            $self->indices ];
}

# The sum of the lanes, as an element of a Gen::Field::Words.
sub total_as_words ( $self, $scalar, $x ) {
    my @totals = $self->{lanes}->totals( @{ $self->as_limbs($x) } );
    return $scalar->from_limb_words( map { [ $totals[$_], $self->position($_) ] } $self->indices );
}

sub runs ( $self, $starts, $count ) {
    my $reader = $self->{lanes}->runs_reader( $starts, $self->{prime}{block}, $count );
    return sub ($i) { $self->from_bits( $reader->($i) ) };
}

sub as_limbs ( $self, $x ) {
    my $lanes = $self->{lanes};
    my @limbs = @{$x}[ $self->indices ];
    for my $i ( grep { $x->[ $_ + $self->count ] } $self->indices ) {
        my ( $k, $factor ) = $self->home_of( $self->position($i) + 52 );
        $limbs[$k] = $lanes->add_scaled( $limbs[$k], $x->[ $i + $self->count ], $factor );
    }
    return \@limbs;
}

# A carry is far smaller than a limb, so all three can go at once, and none causes another.
sub reduce ( $self, $x, $slack = 0 ) {
    my ( $lanes, $limbs, @bounds ) =
        ( $self->{lanes}, $self->as_limbs($x), $self->part_bounds($slack) );
    return $limbs if !any { $limbs->[$_] && $limbs->[$_]{max} > $bounds[$_] } $self->indices;
    my @carries = map { $lanes->down( $limbs->[$_], $self->width($_) ) } $self->indices;
    my @carried = map {
        $lanes->add_scaled(
            $lanes->low( $limbs->[$_], $self->width($_) ),
            $carries[ $_ - 1 ],
            $_ ? 1 : $self->{prime}{c}
        )
    } $self->indices;
    return $self->SUPER::reduce( \@carried, $slack );
}

1;
