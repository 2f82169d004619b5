package Proof::Polynomial;

# Elements of GF(2)[x] modulo a polynomial of degree up to 128. An integer holds one coefficient
# in each byte, so that an integer product has the carry-less one in the lowest bits of its bytes.

use v5.26;
use warnings;
use experimental qw(signatures);

use Math::GMP;

use overload
    q{+} => \&_add,
    q{-} => \&_add,
    q{*} => \&_multiply,
    bool => sub ( $x, @ ) { !!$x->[0] };

my $LOW_BITS = _spread( '1' x 260 );

sub _spread ($digits) {
    return Math::GMP->new( $digits =~ s/(.)/0$1/gr, 16 );
}

sub _times ( $x, $y ) {
    return ( $x * $y )->band( $LOW_BITS, 0 );
}

# The zero of the field whose modulus has these exponents, falling.
sub field ( $class, @exponents ) {
    my ( $degree, $modulus, $quotient ) = ( $exponents[0], _spread(0), _spread(0) );
    $modulus += _spread( '1' . '0' x $_ ) for @exponents;
    my $rest = _spread( '1' . '00' x $degree );
    for my $at ( reverse 0 .. $degree ) {
        next if !$rest->gmp_tstbit( 8 * ( $degree + $at ) );
        $rest = $rest->bxor( $modulus->mul_2exp_gmp( 8 * $at ), 0 );
        $quotient += _spread( '1' . '0' x $at );
    }
    return bless [ _spread(0), { degree => $degree, modulus => $modulus, quotient => $quotient } ],
        $class;
}

# The element of the same field with these binary digits, of which it takes as many as fit.
sub with_bits ( $x, $digits ) {
    return bless [ _spread( substr $digits, 0, $x->[1]{degree} ), $x->[1] ], ref $x;
}

sub _add ( $x, $y, @ ) {
    return bless [ $x->[0]->bxor( $y->[0], 0 ), $x->[1] ], __PACKAGE__;
}

# Barrett's reduction, which is exact for polynomials.
sub _multiply ( $x, $y, @ ) {
    my ( $field, $product ) = ( $x->[1], _times( $x->[0], $y->[0] ) );
    my $shift = 8 * $field->{degree};
    my $quotient =
        _times( $product->div_2exp_gmp($shift), $field->{quotient} )->div_2exp_gmp($shift);
    return bless [ $product->bxor( _times( $quotient, $field->{modulus} ), 0 ), $field ],
        __PACKAGE__;
}

# x^(2^degree - 2).
sub inverse ($x) {
    my $result = $x->with_bits(1);
    $result = $result * ( $x = $x * $x ) for 2 .. $x->[1]{degree};
    return $result;
}

1;
