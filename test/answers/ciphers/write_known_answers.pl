#!/usr/bin/env perl

# Prints known_answers.txt, from the standards and big integers. It shares nothing with the kernels.

use v5.26;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Digest::SHA qw(sha256);
use FindBin     qw($RealBin);
use lib "$RealBin/../reference/lib";

use Reference           qw(tag);
use Reference::AES      qw(aes_encryptor);
use Reference::ChaCha20 qw(chacha20_block);
use Reference::CLHash   ();
use Reference::GMAC     ();
use Reference::Vectors  qw(expand_recipe);

sub padded ($bytes) {
    return $bytes . "\0" x ( -length($bytes) % 16 );
}

sub chacha_tag ( $key, $iv, $aad, $text ) {
    my $size       = length $text;
    my $keystream  = join q{}, map { chacha20_block( $key, $_, $iv ) } 1 .. ( $size + 63 ) / 64;
    my $ciphertext = $text ^ substr $keystream, 0, $size;
    my $lengths    = pack 'V4', length $aad, 0, $size, 0;
    my $message    = padded($aad) . padded($ciphertext) . $lengths;
    my $one_time   = substr chacha20_block( $key, 0, $iv ), 0, 32;
    return tag( { name => 'POLY1305', keying => q{-}, key => $one_time, message => $message } );
}

sub xchacha_tag ( $key, $iv, $aad, $text ) {
    my @block  = unpack 'V16', chacha20_block( $key, unpack( 'V', $iv ), substr $iv, 4, 12 );
    my @added  = unpack 'V16', 'expand 32-byte k' . $key . $iv;
    my $subkey = pack 'V8', map { ( $block[$_] - $added[$_] ) % 2**32 } 0 .. 3, 12 .. 15;
    return chacha_tag( $subkey, "\0" x 4 . substr( $iv, 16 ), $aad, $text );
}

sub times_block ( $x, $y ) {
    my $product = Reference::GMAC::multiply( map { Reference::GMAC::element($_) } $x, $y );
    return pack 'B128', $product =~ tr/\0\1/01/r;
}

sub ghash ( $point, $aad, $text ) {
    my $lengths = pack 'N4', 0, 8 * length $aad, 0, 8 * length $text;
    my $sum     = "\0" x 16;
    $sum = times_block( $sum ^ $_, $point )
        for unpack '(a16)*', padded($aad) . padded($text) . $lengths;
    return $sum;
}

sub gcm_tag ( $key, $iv, $aad, $text ) {
    my $aes   = aes_encryptor($key);
    my $point = $aes->( "\0" x 16 );
    my ( $fixed, $first ) = unpack 'a12 N',
        length $iv == 12 ? "$iv\0\0\0\1" : ghash( $point, q{}, $iv );
    my ( $pad, @keystream ) = map { $aes->( $fixed . pack 'N', ( $first + $_ ) % 2**32 ) }
        0 .. ( 15 + length $text ) / 16;
    return $pad ^ ghash( $point, $aad, $text ^ substr join( q{}, @keystream ), 0, length $text );
}

# Solves (iv * H + lengths) * H = a counter that wraps after 21 blocks, with 1/H = H^(2^128 - 2).
sub wrapping_iv ($key) {
    my $square  = aes_encryptor($key)->( "\0" x 16 );
    my $inverse = pack 'a16', "\x80";
    for ( 1 .. 127 ) {
        $square  = times_block( $square,  $square );
        $inverse = times_block( $inverse, $square );
    }
    return times_block(
        times_block( 'twelve bytes' . pack( 'N', 2**32 - 22 ), $inverse ) ^
            pack( 'N4', 0, 0, 0, 128 ),
        $inverse
    );
}

sub polyval ( $key, $blocks ) {
    my $point = Reference::CLHash::polyval_point($key);
    my $sum   = q{};
    $sum = Reference::CLHash::field_product( $sum ^ Reference::CLHash::polynomial($_), $point )
        for unpack '(a16)*', $blocks;
    return pack 'b128', $sum =~ tr/\0\1/01/r;
}

# The tag does not depend on the ciphertext, so the last block of that follows it.
sub siv_end ( $key, $iv, $aad, $text ) {
    my $master  = aes_encryptor($key);
    my $derived = join q{}, map { substr $master->( pack 'V a12', $_, $iv ), 0, 8 } 0 .. 5;
    my $aes     = aes_encryptor( substr $derived, 16, length $key );
    my $lengths = pack 'V4', 8 * length $aad, 0, 8 * length $text, 0;
    my $sum = polyval( substr( $derived, 0, 16 ), padded($aad) . padded($text) . $lengths ) ^ $iv;
    vec( $sum, 127, 1 ) = 0;
    my $tag = $aes->($sum);

    my $block   = $text eq q{} ? 0 : ( length($text) - 1 ) >> 4;
    my $counter = pack( 'V', ( unpack( 'V', $tag ) + $block ) % 2**32 ) . substr $tag, 4;
    vec( $counter, 127, 1 ) = 1;
    my $end = substr $text, 16 * $block;
    return $tag, $end ^ substr $aes->($counter), 0, length $end;
}

sub line ( $tag_of, $key, $iv, $aad_size, $size ) {
    my $aad = substr expand_recipe( 'seq:' . ( $aad_size + 1 ) ), 1;
    my @hex = map { unpack 'H*', $_ } $key, $iv,
        grep { length } $tag_of->( $key, $iv, $aad, expand_recipe("seq:$size") );
    return join q{ }, "seq1:$aad_size", splice( @hex, 0, 2 ), "seq:$size", @hex;
}

# Round the ends of blocks and batches, then the largest TLS records, and more than one piece.
my @sizes = ( ( map { $_ - 1 .. $_ + 1 } 1, 16, 64, 256, 304, 448, 512, 960, 1024 ), 1500, 4096 );
my @cases = (
    ( map { [ 13, $_ ] } @sizes, 16_384 ),
    ( map { ( [ $_, 0 ], [ $_, 100 ] ) } 0, 1, 15, 16, 17, 320, 321, 1000 ),
    [ 5, 16_385 ],
    [ 0, 33_333 ],
);

say '# Written by write_known_answers.pl. ../reference/vectors.h describes the format.';
for my $case (@cases) {
    my @secrets = ( sha256("key $case->@*"), substr sha256("iv $case->@*"), 0, 12 );
    say 'ChaCha20-Poly1305 ', line( \&chacha_tag, @secrets, $case->@* );
}
say 'ChaCha20-Poly1305 ', line( \&chacha_tag, $_ x 32, $_ x 12, 13, 1500 ) for "\0", "\xff";

# A case is the sizes of the iv, the AAD and the plaintext.
sub print_cases ( $name, $tag_of, $key_size, @list ) {
    for my $case (@list) {
        my ( $iv_size, @rest ) = $case->@*;
        my $key = substr sha256("$name key $case->@*"), 0, $key_size;
        my $iv  = substr join( q{}, map { sha256("$name iv $case->@* $_") } 1 .. 4 ), 0, $iv_size;
        say "$name ", line( $tag_of, $key, $iv, @rest );
    }
    return;
}

print_cases(
    'XChaCha20-Poly1305', \&xchacha_tag, 32,
    ( map { [ 24, 13, $_ ] } 0, 1, 64, 65, 1024, 1500, 4096 ),
    [ 24, 0,    100 ],
    [ 24, 1000, 0 ]
);

# Round vectors, batches and reductions. In 4200 bytes the counter's low byte carries.
my @gcm_sizes = ( 0, 1, 15, 16, 17, 33, 64, 65, 127, 128, 255, 256, 257, 512, 600, 1500, 4200 );
for my $bits ( 128, 192, 256 ) {
    print_cases(
        "AES-$bits-GCM",
        \&gcm_tag,
        $bits / 8,
        ( map { [ 12, 13, $_ ] } @gcm_sizes, $bits == 256 ? 16_385 : () ),
        ( map { [ 12, $_, $_ % 3 * 50 ] } 0, 16, 17, 600, 1000 ),
        ( map { [ $_, 13, 100 ] } 1,         8,  13, 16,  17, 128 )
    );
    my $key = substr sha256("wrap $bits"), 0, $bits / 8;
    say "AES-$bits-GCM ", line( \&gcm_tag, $key, wrapping_iv($key), 13, 1000 );
}

# A search found these ends of an iv, with which the tag's first 32 bits are nearly all ones.
my %wrapping = ( 128 => [ 26_325_526, 2000 ], 192 => [ 54_616_217, 2000 ], 256 => [ 736_186, 16_500 ] );
for my $bits ( 128, 192, 256 ) {
    print_cases(
        "AES-$bits-GCM-SIV", \&siv_end, $bits / 8,
        ( map { [ 12, 13, $_ ] } 0, 1, 16, 17, 64, 65, 128, 255, 256, 257, 600, 1500 ),
        ( map { [ 12, $_, $_ % 3 * 50 ] } 0, 16, 17, 600 )
    );
    my ( $end, $size ) = $wrapping{$bits}->@*;
    say "AES-$bits-GCM-SIV ",
        line( \&siv_end, 'w' x ( $bits / 8 ), pack( 'a8 N', 'wrap', $end ), 13, $size );
}
