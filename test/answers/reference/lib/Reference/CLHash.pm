package Reference::CLHash;

# CLHASH. A polynomial over GF(2) is a string with one byte, 0 or 1, for each coefficient from x^0
# up. So ^ adds, and a prefix of zeros multiplies by a power of x.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

use Reference::Integer qw(pieces to_le);

our @EXPORT_OK = qw(clhash);

sub polynomial ($bytes) {
    return unpack('b*', $bytes) =~ tr/01/\0\1/r;
}

sub product ($f, $g) {
    my $sum = "\0" x (length($f) + length $g);
    for my $degree (grep { vec $f, $_, 8 } 0 .. length($f) - 1) {
        $sum ^= "\0" x $degree . $g;
    }
    return $sum;
}

# The remainder of f by the sum of x^top and the lower powers.
sub remainder ($f, $top, @lower) {
    while (length $f > $top) {
        my $high = substr $f, $top, length $f, q{};
        $f ^= "\0" x $_ . $high for @lower;
    }
    return $f;
}

sub product_of_halves ($f) {
    return product(unpack 'a64 a64', $f);
}

sub clhash ($key, $message) {
    my ($units, $k, $k_final, $k_length) = map { polynomial($_) } unpack 'a1024 a16 a16 a8', $key;
    $k = substr $k, 0, 126;
    my @key_units = pieces($units, 128);

    my $sum = "\0" x 128;
    for my $chunk (pieces($message, 1024)) {
        $sum = remainder(product($sum, $k), 128, 2, 1);
        my @units = pieces(polynomial($chunk), 128);

        # The key's unit is the longer operand, which pads a short last unit with zeros.
        $sum ^= product_of_halves($units[$_] ^ $key_units[$_]) for keys @units;
    }
    $sum = product_of_halves($sum ^ $k_final) if length $message > 1024;
    $sum ^= product($k_length, polynomial(to_le(length $message, 8)));
    return pack 'b64', remainder($sum, 64, 4, 3, 1, 0) =~ tr/\0\1/01/r;
}

1;
