package Reference::AES;

# Encryption of one block as FIPS 197 defines it.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(reduce);

our @EXPORT_OK = qw(aes_encryptor);

sub double ($byte) {
    return $byte << 1 ^ ($byte & 0x80 ? 0x11b : 0);
}

sub affine ($byte) {
    my $spread = reduce { $a ^ $b } map { $byte << $_ } 0 .. 4;
    return ($spread ^ $spread >> 8 ^ 0x63) & 0xff;
}

# 3 generates the field's units, so the inverse of 3^i is 3^(255 - i).
sub substitution_box () {
    my @power = (1);
    push @power, $power[-1] ^ double($power[-1]) for 1 .. 255;
    my @box = (affine(0));
    $box[$power[$_]] = affine($power[255 - $_]) for 0 .. 254;
    return @box;
}

my @SBOX = substitution_box();

sub add (@pair) {
    return map { $pair[0][$_] ^ $pair[1][$_] } keys $pair[0]->@*;
}

sub round_keys ($key) {
    my @words     = map { [unpack 'C4'] } unpack '(a4)*', $key;
    my $key_words = @words;
    my $constant  = 1;
    for my $i ($key_words .. 4 * ($key_words + 7) - 1) {
        my @word = $words[-1]->@*;
        if ($i % $key_words == 0) {
            @word = @SBOX[@word[1, 2, 3, 0]];
            $word[0] ^= $constant;
            $constant = double($constant);
        }
        elsif ($key_words == 8 && $i % 8 == 4) {
            @word = @SBOX[@word];
        }
        push @words, [add(\@word, $words[-$key_words])];
    }
    return map { [map { $_->@* } splice @words, 0, 4] } 0 .. $key_words + 6;
}

sub mix_column (@column) {
    my $all = reduce { $a ^ $b } @column;
    return map { $column[$_] ^ $all ^ double($column[$_] ^ $column[($_ + 1) % 4]) } 0 .. 3;
}

# A function from block to block under a key of 16, 24 or 32 bytes.
sub aes_encryptor ($key) {
    my @keys = round_keys($key);
    return sub ($block) {
        my @state = add([unpack 'C16', $block], $keys[0]);
        for my $round (1 .. $#keys) {
            @state = map { $SBOX[$state[($_ + 4 * ($_ % 4)) % 16]] } 0 .. 15;
            if ($round < $#keys) {
                @state = map { mix_column(@state[4 * $_ .. 4 * $_ + 3]) } 0 .. 3;
            }
            @state = add(\@state, $keys[$round]);
        }
        return pack 'C16', @state;
    };
}

1;
