#!/usr/bin/env perl

# Prints known_answers.txt, from RFC 8439 and big integers. It shares nothing with the kernels.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Digest::SHA qw(sha256);
use FindBin     qw($RealBin);
use lib "$RealBin/../reference/lib";

use Reference::ChaCha20 qw(chacha20_block);
use Reference::Integer  qw(two_to from_le to_le);
use Reference::Vectors  qw(expand_recipe);

sub padded ($bytes) {
    return $bytes . "\0" x ( -length($bytes) % 16 );
}

sub poly1305_of_blocks ( $key, $message ) {
    my $clamp = pack 'V4', 0x0fff_ffff, (0x0fff_fffc) x 3;
    my $r     = from_le( substr( $key, 0, 16 ) & $clamp );
    my $prime = two_to(130) - 5;
    my $sum   = 0;
    $sum = ( $sum + from_le("$_\1") ) * $r % $prime for unpack '(a16)*', $message;
    return to_le( ( $sum + from_le( substr $key, 16, 16 ) ) % two_to(128), 16 );
}

sub tag ( $key, $iv, $aad, $text ) {
    my $size       = length $text;
    my $keystream  = join q{}, map { chacha20_block( $key, $_, $iv ) } 1 .. ( $size + 63 ) / 64;
    my $ciphertext = $text ^ substr $keystream, 0, $size;
    my $lengths    = pack 'V4', length $aad, 0, $size, 0;
    return poly1305_of_blocks( chacha20_block( $key, 0, $iv ),
        padded($aad) . padded($ciphertext) . $lengths );
}

sub line ( $key, $iv, $aad_size, $size ) {
    my $aad = substr expand_recipe( 'seq:' . ( $aad_size + 1 ) ), 1;
    my $tag = tag( $key, $iv, $aad, expand_recipe("seq:$size") );
    return join q{ }, ( map { unpack 'H*', $_ } $key, $iv ), $aad_size, $size, unpack 'H*', $tag;
}

# Round the ends of blocks and batches, then the largest TLS records, and more than one piece.
my @sizes = ( ( map { $_ - 1 .. $_ + 1 } 1, 16, 64, 256, 304, 448, 512, 960, 1024 ), 1500, 4096 );
my @cases = (
    ( map { [ 13, $_ ] } @sizes, 16_384 ),
    ( map { ( [ $_, 0 ], [ $_, 100 ] ) } 0, 1, 15, 16, 17, 320, 321, 1000 ),
    [ 5, 16_385 ],
    [ 0, 33_333 ],
);

print <<~'END';
    # ChaCha20-Poly1305, as written by write_known_answers.pl. Each line is
    #     key iv aad-size plaintext-size tag
    # With s(i) = (167i + 13 + i/256) mod 256, the plaintext starts at s(0) and the AAD at s(1).
    END
for my $case (@cases) {
    say line( sha256("key $case->@*"), substr( sha256("iv $case->@*"), 0, 12 ), $case->@* );
}
say line( $_ x 32, $_ x 12, 13, 1500 ) for "\0", "\xff";
