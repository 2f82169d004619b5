package Reference::VMAC;

# VMAC with AES, as in draft-krovetz-vmac-01.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp       qw(croak);
use Exporter   qw(import);
use List::Util qw(all any pairs);

use Reference::AES       qw(aes_encryptor);
use Reference::Integer   qw(two_to from_be from_le to_be pieces);
use Reference::PrimeHash qw(horner);

our @EXPORT_OK = qw(vmac);

my $WORD = two_to(64);
my $P64  = $WORD - 257;
my $P127 = two_to(127) - 1;

sub words ($block) {
    return map { from_be($_) } pieces($block, 8);
}

sub kdf ($aes, $index, $counter) {
    return $aes->(chr($index) . to_be($counter, 15));
}

sub last_layer_key ($aes, $lane) {
    my @usable;
    my $counter = 0;
    while (@usable <= $lane) {
        my @pair = words(kdf($aes, 0xe0, $counter++));
        push @usable, \@pair if all { $_ < $P64 } @pair;
    }
    return $usable[$lane]->@*;
}

sub nh ($key, $chunk) {
    my @words = map { from_le($_) } pieces($chunk . "\0" x (-length($chunk) % 16), 8);
    my $sum   = 0;
    $sum += $_->[0] * $_->[1] for pairs map { ($words[$_] + $key->[$_]) % $WORD } keys @words;
    return $sum % two_to(126);
}

sub vhash ($aes, $lane, $message) {
    my @nh_key   = map { words(kdf($aes, 0x80, $lane + $_)) } 0 .. 7;
    my $poly_key = from_be(kdf($aes, 0xc0, $lane) & "\x1f\xff\xff\xff" x 4);
    my ($k1, $k2) = last_layer_key($aes, $lane);

    my @chunks = length $message ? pieces($message, 128) : (q{});
    my $y      = horner($P127, $poly_key, 1, map { nh(\@nh_key, $_) } @chunks);
    $y = ($y + 8 * length($message) % 1024 * $WORD) % $P127;
    my ($q, $s) = $y->bdiv($WORD - two_to(32));
    return ($q + $k1) * ($s + $k2) % $P64;
}

sub vmac ($lanes, $key, $iv, $message) {
    croak 'bad-key' if !any { length $key == $_ } 16, 24, 32;
    my $nonce = from_be($iv);
    croak 'bad-iv' if !length $iv || length $iv > 16 || $nonce >= two_to(127);

    my $aes   = aes_encryptor($key);
    my $first = $lanes == 1 ? ($nonce % 2)->numify : 0;
    my @pad   = words($aes->(to_be($nonce - $first, 16)));
    return join q{},
        map { to_be(vhash($aes, $_, $message) + $pad[$first + $_], 8) } 0 .. $lanes - 1;
}

1;
