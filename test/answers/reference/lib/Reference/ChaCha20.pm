package Reference::ChaCha20;

# The block function of RFC 8439, section 2.3.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

our @EXPORT_OK = qw(chacha20_block);

my $WORD = 2**32;

sub quarter_round ($x, @at) {
    for my $step ([0, 1, 3, 16], [2, 3, 1, 12], [0, 1, 3, 8], [2, 3, 1, 7]) {
        my ($sum, $addend, $mixed) = @at[$step->@[0 .. 2]];
        my $turn = $step->[3];
        $x->[$sum] = ($x->[$sum] + $x->[$addend]) % $WORD;
        my $word = $x->[$mixed] ^ $x->[$sum];
        $x->[$mixed] = ($word << $turn | $word >> (32 - $turn)) & ($WORD - 1);
    }
    return;
}

sub chacha20_block ($key, $counter, $nonce) {
    my @start = unpack 'V16', 'expand 32-byte k' . $key . pack('V', $counter) . $nonce;
    my @x     = @start;
    for my $round (0 .. 19) {
        my $slant = $round % 2;    # columns, then diagonals
        for my $column (0 .. 3) {
            quarter_round(\@x, map { 4 * $_ + ($column + $slant * $_) % 4 } 0 .. 3);
        }
    }
    return pack 'V16', map { ($x[$_] + $start[$_]) % $WORD } 0 .. 15;
}

1;
