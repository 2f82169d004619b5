package Gen::Field::Vector52;

# Three limbs of 44 bits, for lanes that multiply 52-bit numbers.
#
# These give a product as its low 52 bits and the rest, each added to a sum of its own. So an
# element that is not reduced has three more entries, whose weights are 2^52 times the limbs'.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::Field::Vector);

use Carp qw(confess);

sub for_routine ( $class, $routine, $prime ) {
    confess "$prime->{name} does not fit three limbs" if $prime->{bits} > 132;
    return $class->new( $routine->lanes, $prime, [ 0, 44, 88 ] );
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

# Variables with the multiples of a factor's upper limbs that wrap round in a product.
sub hold_multiples ( $self, $y ) {
    return [ map { $self->{r}->variable( $self->{lanes}->scaled( $_, $self->_wrap_factor ) ) }
            @{$y}[ 1 .. $#{$y} ] ];
}

sub with_multiples ( $self, $y, $held ) {
    $y->[ $_ + 1 ]{multiples}{ $self->_wrap_factor } = $self->{r}->current( $held->[$_] )
        for 0 .. $#{$held};
    return $y;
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

sub reduce ( $self, $x, $slack = 0 ) {
    return $self->SUPER::reduce( $self->as_limbs($x), $slack );
}

1;
