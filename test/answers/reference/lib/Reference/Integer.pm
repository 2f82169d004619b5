package Reference::Integer;

# Between byte strings and big integers.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Math::BigInt;

our @EXPORT_OK = qw(two_to from_be from_le to_be to_le pieces);

sub two_to ($exponent) {
    state %power;
    return ($power{$exponent} //= Math::BigInt->new(2)**$exponent)->copy;
}

sub from_be ($bytes) {
    return Math::BigInt->from_hex('0' . unpack 'H*', $bytes);
}

sub from_le ($bytes) {
    return from_be(scalar reverse $bytes);
}

# The number modulo 2^(8 size).
sub to_be ($number, $size) {
    my $hex = substr(($number % two_to(8 * $size))->as_hex, 2);
    return pack 'H*', '0' x (2 * $size - length $hex) . $hex;
}

sub to_le ($number, $size) {
    return scalar reverse to_be($number, $size);
}

# A string cut into pieces of a size. The last may be short, and the empty string has none.
sub pieces ($bytes, $size) {
    return unpack "(a$size)*", $bytes;
}

1;
