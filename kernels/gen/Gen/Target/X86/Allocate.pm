package Gen::Target::X86::Allocate;

# The allocator, with the one operand that x86 wants in a fixed register.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::IR::Allocate);

use List::Util qw(any first);

# Whether all that is left for x is to be one factor of the next products.
sub _lives_in_rdx ( $self, $x, $instructions ) {
    my @uses     = @{ $self->{uses}{$x} };
    my @products = grep { $instructions->[$_]{implicit} } $self->{at} + 1 .. $#{$instructions};
    return !any { $uses[$_] != ( $products[$_] // -1 ) } keys @uses;
}

# mulx takes one factor from rdx, which holds nothing else, and names only the other.
sub arrange ( $self, $instruction, $instructions ) {
    return $self->SUPER::arrange( $instruction, $instructions ) if !$instruction->{implicit};
    my ( $x, $y ) = @{ $instruction->{in} };
    my $held = $self->{rdx} // 0;
    return $y if $held == $x;
    return $x if $held == $y;
    my $later = first { $instructions->[$_]{implicit} } $self->{at} + 1 .. $#{$instructions};
    ( $x, $y ) = ( $y, $x ) if $later && any { $_ == $y } @{ $instructions->[$later]{in} };
    $self->copy_into( 'rdx', $x );
    $self->{rdx} = $x;
    $self->vacate($x) if $x != $y && $self->_lives_in_rdx( $x, $instructions );
    return $y;
}

1;
