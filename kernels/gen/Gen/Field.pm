package Gen::Field;

# Arithmetic modulo a prime, as code. The loops in Gen::Loop are written once against this:
#
#   load(address)            an element in memory
#   store(address, x)        reduces, and writes an element
#   block(address, marked)   a message block, reading only its own bytes
#   padded_block(address)    a short block that zeros follow, read as whole words
#   add(x, y)                without reducing
#   multiply(x, y, addend)   x * y + addend, without reducing; the addend may be undef
#   reduce(x)                makes a sum or a product fit to be multiplied again
#   store_tag(address, x, pad address)
#
# A subclass says how an element splits into machine values, with `parts`, `from_parts` and
# `part_bounds`, whose `slack` allows for a marked block on top. Carrying an element from block to
# block follows from that.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Prime;

sub routine ($self) {
    return $self->{r};
}

sub prime ($self) {
    return $self->{prime};
}

# Entry `index` of the array of key powers. The first is the key, which is smaller.
sub power_at ( $self, $index ) {
    return $self->{r}->field( 'powers', $index ? ( 'higher', $index - 1 ) : 'key' );
}

sub power ( $self, $index ) {
    return $self->load( $self->power_at($index) );
}

# The key to the power 2^level.
sub square ( $self, $level ) {
    return $self->power( Gen::Prime::index_of_square($level) );
}

sub times_key ( $self, $x, $addend = undef ) {
    return $self->multiply( $x, $self->power(0), $addend );
}

# x * y + addend + term, where a function gives the term when it is wanted.
sub multiply_and_add ( $self, $x, $y, $addend, $term ) {
    return $self->add( $self->multiply( $x, $y, $addend ), $term->() );
}

sub _hold ( $self, $x, $slack ) {
    my @parts     = $self->parts( $x, $slack );
    my @bounds    = $self->part_bounds($slack);
    my @variables = map { $self->{r}->variable( $parts[$_], $bounds[$_] ) } 0 .. $#bounds;
    return { variables => \@variables, slack => $slack };
}

sub hold ( $self, $x ) {
    return $self->_hold( $self->reduce($x), 0 );
}

# Holds an element plus a marked block, as it is.
sub hold_sum ( $self, $x ) {
    return $self->_hold( $x, 1 );
}

sub assign ( $self, $held, $x ) {
    my @parts  = $self->parts( $self->reduce( $x, $held->{slack} ), $held->{slack} );
    my @bounds = $self->part_bounds( $held->{slack} );
    $self->{r}->assign( $held->{variables}[$_], $parts[$_], $bounds[$_] ) for 0 .. $#bounds;
    return;
}

sub current ( $self, $held ) {
    return $self->from_parts( $held->{slack},
        map { $self->{r}->current($_) } @{ $held->{variables} } );
}

sub take ( $self, $held ) {
    return $self->from_parts( $held->{slack},
        map { $self->{r}->take($_) } @{ $held->{variables} } );
}

1;
