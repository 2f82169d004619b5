package Proof::Ring::Binary;

# The same for carry-less code: bit i of a value is the coefficient of x^i, `xor` adds and `clmul`
# multiplies, modulo an irreducible polynomial. An XOR has no carries, so all its cuts are known.

use v5.26;
use warnings;
use experimental qw(signatures);
no warnings 'recursion';

use parent qw(Proof::Ring);

use Digest::SHA qw(sha512);

use Proof::Bits qw(big slice width);
use Proof::Polynomial;

# The modulus has these exponents, falling. With `at_zero`, the proof is modulo x alone: x is 0, and
# the field only supplies the random values.
sub new ( $class, $exponents, %options ) {
    return $class->SUPER::new( Proof::Polynomial->field( @{$exponents} ), %options );
}

sub radix ( $self, $bits ) {
    return $self->{radix}[$bits] //=
          $bits == 0
        ? $self->{modulus}->with_bits(1)
        : $self->radix( $bits - 1 ) * $self->{modulus}->with_bits( $self->{at_zero} ? 0 : 10 );
}

sub element ( $self, $number ) {
    my $total = $self->{zero} //= $self->{modulus}->with_bits(0);
    return $total if !$number;
    my @digits = reverse split //, big($number)->get_str_gmp(2);
    $total = $total + $self->radix($_) for grep { $digits[$_] } keys @digits;
    return $total;
}

sub random ($self) {
    return $self->{modulus}->with_bits( unpack 'B*', sha512( $self->{draws}++ ) );
}

sub reduce  ( $self, $x ) { return $x }
sub inverse ( $self, $x ) { return $x->inverse }

sub definition ( $self, $node, $k ) {
    my @operands = @{ $node->{operands} };
    return sum => map { $k ? slice( $_, $k, width($_) ) : $_ } @operands if $node->{kind} eq 'xor';
    return $node->{kind} eq 'clmul' && $k == 0 ? ( product => @operands ) : ();
}

1;
