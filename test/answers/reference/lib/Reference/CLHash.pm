package Reference::CLHash;

# CLHASH and CLHASH-128. A polynomial over GF(2) is a string with one byte, 0 or 1, for each
# coefficient from x^0 up. So ^ adds, and a prefix of zeros multiplies by a power of x.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

use Reference::Integer qw(pieces to_le);

our @EXPORT_OK = qw(clhash clhash128 product remainder);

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

# A product in RFC 8452's field.
sub field_product ($f, $g) {
    return remainder(product($f, $g), 128, 127, 126, 121, 0);
}

# POLYVAL is Horner's rule at this point: its key times x^-128.
sub polyval_point ($key) {
    my $inverse = "\0" x 128;
    vec($inverse, $_, 8) = 1 for 127, 124, 121, 114, 0;
    return field_product(polynomial($key), $inverse);
}

sub run_hash ($run, $key) {
    my @words = pieces(polynomial($run ^ $key), 64);    # the key pads a short run
    my $sum   = "\0" x 128;
    $sum ^= product($words[$_], $words[$_ + 8]) for 0 .. 7;
    return $sum;
}

# A chunk's A and B.
sub chunk_blocks ($key, $chunk) {
    my @keys = pieces($key,   128);
    my @runs = pieces($chunk, 128);
    my ($sum, $weighted, $parity) = ("\0" x 128) x 3;
    for my $j (1 .. @runs) {
        my ($zeros) = sprintf('%b', $j) =~ /(0*)\z/x;
        $sum      ^= run_hash($runs[$j - 1], $keys[$j - 1]);
        $weighted ^= substr "\0" x length($zeros) . $sum, 0, 128;
        $parity   ^= $runs[$j - 1];
    }
    return $sum, $weighted ^ run_hash($parity, $keys[32]);
}

sub clhash128 ($key, $message) {
    my $point  = polyval_point(substr $key, -16);
    my @blocks = map { chunk_blocks($key, $_) } pieces($message, 4096);
    my $sum    = q{};
    $sum = field_product($sum ^ $_, $point) for @blocks, polynomial(to_le(8 * length $message, 16));
    return pack 'b128', $sum =~ tr/\0\1/01/r;
}

1;
