package Gen::IR::Bound;

# Exact arithmetic on bounds. Every value in generated code carries `max`, the largest number that
# it can hold, and generation stops where one does not fit.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp     qw(confess);
use Exporter qw(import);
use Math::BigInt;

our @EXPORT_OK = qw(big power_of_two ones shifted_down smaller larger bit_length hex_of
    require_at_most require_bits);

sub big ($number) {
    return ref $number ? $number : Math::BigInt->new($number);
}

sub power_of_two ($bits) {
    state %known;
    return $known{$bits} //= Math::BigInt->new(2)->bpow($bits);
}

sub ones ($bits) {
    state %known;
    return $known{$bits} //= power_of_two($bits) - 1;
}

sub shifted_down ( $number, $bits ) {
    return $bits ? scalar $number->copy->bdiv( power_of_two($bits) ) : $number;
}

sub smaller ( $x, $y ) {
    return $x < $y ? $x : $y;
}

sub larger ( $x, $y ) {
    return $x > $y ? $x : $y;
}

sub bit_length ($number) {
    return $number == 0 ? 0 : length( big($number)->as_bin ) - 2;
}

sub hex_of ($number) {
    return big($number)->as_hex;
}

sub require_at_most ( $what, $max, $limit ) {
    confess sprintf 'possible overflow: %s can reach %s, above %s', $what, hex_of($max),
        hex_of($limit)
        if $max > $limit;
    return $max;
}

sub require_bits ( $what, $max, $bits ) {
    return require_at_most( $what, $max, ones($bits) );
}

1;
