package Reference::GMAC;

# GMAC as NIST SP 800-38D defines it, on the polynomials of Reference::CLHash.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp     qw(croak);
use Exporter qw(import);

use Reference::AES     qw(aes_encryptor);
use Reference::CLHash  qw(product remainder);
use Reference::Integer qw(pieces to_le);

our @EXPORT_OK = qw(gmac);

# A block's first bit, the highest of its first byte, stands for x^0.
sub element ($block) {
    return unpack('B*', pack 'a16', $block) =~ tr/01/\0\1/r;
}

sub multiply ($f, $g) {
    return remainder(product($f, $g), 128, 7, 2, 1, 0);
}

# The tag, from the hash of a message's blocks and the message's size.
sub finish ($aes, $iv, $sum, $size) {
    my $lengths = element(scalar reverse to_le(8 * $size, 8));
    $sum = multiply($sum ^ $lengths, element($aes->("\0" x 16)));
    return $aes->("$iv\0\0\0\1") ^ pack 'B128', $sum =~ tr/\0\1/01/r;
}

sub gmac ($key, $iv, $message) {
    croak 'bad-key' if !grep { length $key == $_ } 16, 24, 32;
    croak 'bad-iv'  if length $iv != 12;
    my $aes = aes_encryptor($key);
    my ($point, $sum) = (element($aes->("\0" x 16)), q{});
    $sum = multiply($sum ^ element($_), $point) for pieces($message, 16);
    return finish($aes, $iv, $sum, length $message);
}

1;
