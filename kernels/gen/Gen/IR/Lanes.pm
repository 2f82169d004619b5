package Gen::IR::Lanes;

# Unsigned 64-bit lanes with tracked bounds: one in C, several in a vector register. Nothing here
# may wrap round, and generation stops where it could. A subclass emits the operations, through
# `operation`, `literal` and its loads and stores.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::IR::Bound qw(big ones power_of_two shifted_down smaller bit_length require_bits);

sub new ( $class, $routine ) {
    return bless { r => $routine }, $class;
}

sub routine ($self) {
    return $self->{r};
}

sub _bounded ( $value, $max ) {
    $value->{max} = require_bits( 'a lane', $max, 64 );
    return $value;
}

sub constant ( $self, $number ) {
    return _bounded( $self->literal( big($number) ), big($number) );
}

# Either may be undef, for zero.
sub add ( $self, $x, $y ) {
    return $x // $y if !$x || !$y;
    return _bounded( $self->operation( 'add', $x, $y ), $x->{max} + $y->{max} );
}

sub multiply ( $self, $x, $y ) {
    require_bits( 'a factor', $_->{max}, 32 ) for $x, $y;
    return $self->multiply_word( $x, $y );
}

# The same for the low 32 bits of x, whatever is above them.
sub multiply_word ( $self, $x, $y ) {
    return _bounded( $self->operation( 'multiply', $x, $y ),
        smaller( $x->{max}, ones(32) ) * require_bits( 'a factor', $y->{max}, 32 ) );
}

sub down ( $self, $x, $bits ) {
    return $x if !$bits;
    return _bounded( $self->operation( 'down', $x, $bits ), shifted_down( $x->{max}, $bits ) );
}

sub up ( $self, $x, $bits ) {
    return $x if !$bits;
    return _bounded( $self->operation( 'up', $x, $bits ), $x->{max} * power_of_two($bits) );
}

# x * 2^bits mod 2^64.
sub up_wrapping ( $self, $x, $bits ) {
    return $self->up( $x, $bits ) if $x->{max} <= ones( 64 - $bits );
    return _bounded( $self->operation( 'up', $x, $bits ), ones(64) - ones($bits) );
}

# x mod 2^bits.
sub low ( $self, $x, $bits ) {
    return $x if $x->{max} <= ones($bits);
    return _bounded( $self->operation( 'and', $x, $self->constant( ones($bits) ) ), ones($bits) );
}

sub scaled ( $self, $x, $factor ) {
    my $shift = bit_length($factor) - 1;
    my $rest  = $factor - 2**$shift;
    return $self->up( $x, $shift )                         if !$rest;
    return $self->multiply( $x, $self->constant($factor) ) if $x->{max} <= ones(32);
    return $self->add( $self->up( $x, $shift ), $self->scaled( $x, $rest ) );
}

# Bits `from` up to `to` of the number with these 64-bit words, or undef if it has none there.
sub bits_of ( $self, $words, $from, $to ) {
    my ( $at, $shift ) = ( int( $from / 64 ), $from % 64 );
    return if !$words->[$at] || ( $words->[$at]{max} <= ones($shift) && !$words->[ $at + 1 ] );
    my $bits = $self->down( $words->[$at], $shift );
    $bits = $self->add( $bits, $self->up_wrapping( $words->[ $at + 1 ], 64 - $shift ) )
        if $to > 64 * $at + 64 && $words->[ $at + 1 ];
    return $self->low( $bits, $to - $from );
}

1;
