#!/usr/bin/env perl

# Runs the specifications on numbers, and compares them with the reference, with which they share
# no code. A proof uses a specification only as far as the kernel's paths go, so it could miss a
# mistake that these longer inputs show.

use v5.26;
use warnings;
use experimental qw(signatures);

use FindBin;
use lib "$FindBin::Bin/lib", "$FindBin::Bin/../../answers/reference/lib";

use List::Util qw(first reduce);
use Test::More;

use Proof::Bits          qw(:all);
use Proof::Catalogue     qw(generated);
use Proof::Machine       qw(fill offset_by region);
use Proof::Spec::Polyval qw(keyed table_layout polyval_fold);
use Reference            qw(algorithms);
use Reference::AES       qw(aes_encryptor);
use Reference::ChaCha20  qw(chacha20_block);
use Reference::CLHash    qw(clhash clhash128);
use Reference::GMAC      qw(gmac);
use Reference::Integer   qw(from_le to_le);
use Reference::PrimeHash qw(brw_hash two_level_hash decimated_brw_hash);
use Reference::VMAC      ();

my $M = Proof::Machine->new( 0, 0 );

sub random_bytes ($size) {
    return pack 'C*', map { int rand 256 } 1 .. $size;
}

sub bits_of ($bytes) {
    return join q{}, map { constant( $_, 8 ) } unpack 'C*', $bytes;
}

# With zeros up to a multiple of `unit` bytes.
sub padded ( $bytes, $unit ) {
    return bits_of( $bytes . "\0" x ( -length($bytes) % $unit ) );
}

sub holding ($x) {
    return region( 'data', width($x) / 8, holds => { 0 => $x } );
}

sub number_of ($formula) {
    return big( Proof::Ring->at_point($formula) );
}

# The arguments after the size are those of prove_fold.
sub folded ( $size, %fold ) {
    return reduce { $fold{step}->( $M, $a, $b * $fold{block} ) } $fold{start},
        0 .. $size / $fold{block} - 1;
}

sub is_number ( $got, $wanted, $title ) {
    return is "$got", "$wanted", $title;
}

sub check_horner ( $name, $f, $mac, $key ) {
    my $message = random_bytes( 9 * $f->{block} );
    my @steps   = $f->horner( holding( bits_of($message) ), $f->mark );
    my $tag     = sub ($bytes) { from_le( $mac->{seal}->( $key, "\0", $bytes ) ) };
    my $h       = folded( length $message, start => $f->{ring}->element(0), @steps );
    is_number( number_of($h) % two_to( $f->{digest_bits} ),
        $tag->($message), "Horner's rule, $name" );
    is $f->{size}, $mac->{tag_size}, 'and the size of its tag';
    for my $part ( map { substr $message, 0, $_ } 0, 13, 15, 16, 17, 9 * $f->{block} - 1 ) {
        $h = $f->after_blocks( $f->{ring}->element(0), bits_of($part), 1 );
        is_number( number_of($h) % two_to( $f->{digest_bits} ),
            $tag->($part), 'and with any short block, on ' . length($part) . ' bytes' );
    }
    return;
}

sub check_brw ( $name, $f, $field ) {
    my $message = random_bytes( 128 * $f->{block} );
    my $data    = holding( bits_of($message) );
    my $blocks =
        sub ( $from, $count ) { substr $message, $from * $f->{block}, $count * $f->{block} };
    for my $height ( 2 .. 5 ) {
        my $part = $blocks->( 0, 3 * ( 2**$height - 1 ) );
        my $h    = folded(
            length $part,
            start => $f->{ring}->element(0),
            $f->two_level( $data, $height )
        );
        is_number(
            number_of($h),
            ( two_level_hash( $field, $part, $height ) )[0],
            "groups of height $height, $name"
        );
    }
    is_deeply [ map { q{} . number_of($_) } Proof::Spec::Prime::subtrees( $f, $M, $data, 5, 0 ) ],
        [ map { q{} . ( brw_hash( $field, $blocks->( 32 * $_, 31 ), 0 ) )[0] } 0 .. 3 ],
        "subtrees, $name";
    my $h = reduce { $a * $f->power(32) + $b } Proof::Spec::Prime::subtrees( $f, $M, $data, 5, 1 );
    return is_number(
        number_of($h),
        ( decimated_brw_hash( $field, $blocks->( 0, 124 ), 4 ) )[0],
        "decimated subtrees, $name"
    );
}

sub check_four_hash ( $f, $key ) {
    my $mac     = first { $_->{name} eq '4-HASH1271' } algorithms();
    my $message = random_bytes( 450 + 37 );
    my @steps   = $f->two_level( holding( bits_of($message) ), 4 );
    my $h       = $f->after_groups(
        folded( 450, start => $f->{ring}->element(0), @steps ),
        bits_of( substr $message, 450 ),
        constant( length $message, 64 )
    );
    return is_number( number_of($h) % two_to( $f->{digest_bits} ),
        from_le( $mac->{seal}->( $key, "\0", $message ) ), '4-Hash' );
}

sub check_prime ( $name, $members ) {
    my %row = Proof::Spec::Prime::row( $name, $members );
    my $mac = first {
        $_->{name} eq
            ( $row{is_clamped} ? 'POLY1305' : $members->{node} ? "POLYHASH$name" : "POLY$name" )
    } algorithms();
    my $key = random_bytes( $mac->{hash_key_size} );
    my $f   = Proof::Spec::Field->new( %row, raw_key => bits_of($key) );
    my $all = Proof::Spec::Field->new( %row, raw_key => bits_of( "\xff" x length $key ) );
    is_number( number( $all->{key} ), from_le( $mac->{mask} ), "the key's mask, $name" );
    check_horner( $name, $f, $mac, $key );
    check_four_hash( $f, $key ) if $name eq '1271';
    check_brw( $name, $f, { %{$mac}{qw(p block)}, tau => from_le( $key & $mac->{mask} ) } )
        if $members->{node};
    return;
}

# POLYVAL's key is GHASH's, reversed and times x: RFC 8452, appendix A.
sub check_ghash ($size) {
    my ( $key, $iv, $message ) = map { random_bytes($_) } 16, 12, $size;
    my $aes  = aes_encryptor($key);
    my $c    = keyed( { table_layout('ghash') }, reversed( bits_of( $aes->( "\0" x 16 ) ) ) );
    my $text = bits_of( substr $message, 0, $size & ~15 );
    my $tail = padded( substr( $message, $size & ~15 ), 16 );
    $c->{t} *= 2;
    my $sum = folded(
        width($text) / 8,
        polyval_fold( $c, holding( zeros(128) ), holding($text) ),
        start => $c->{ring}->element(0)
    );
    return is_number(
        number_of( Proof::Spec::Polyval::gmac_digest( $c, $sum, $tail, constant( $size, 64 ) ) ),
        from_le( scalar reverse gmac( $key, $iv, $message ) ^ $aes->("$iv\0\0\0\1") ),
        "GHASH, $size bytes"
    );
}

sub check_polyval ($size) {
    my ( $key, $message ) = map { random_bytes($_) } 16, $size;
    my $c   = keyed( { table_layout('polyval') }, bits_of($key) );
    my $sum = folded(
        $size,
        polyval_fold( $c, holding( zeros(128) ), holding( bits_of($message) ) ),
        start => $c->{ring}->element(0)
    );
    my ( $point, $wanted ) = ( Reference::CLHash::polyval_point($key), q{} );
    $wanted =
        Reference::CLHash::field_product( $wanted ^ Reference::CLHash::polynomial($_), $point )
        for unpack '(a16)*', $message;
    return is_number(
        number_of($sum),
        from_le( pack 'b128', $wanted =~ tr/\0\1/01/r ),
        "POLYVAL, $size bytes"
    );
}

sub check_clhash128 ($size) {
    my ( $key, $message ) = map { random_bytes($_) } 4240, $size;
    my $c = keyed( { Proof::Spec::Clhash128::layout() }, bits_of( substr $key, -16 ) );
    fill( $c->{core}, $c->{run_keys},   bits_of( substr $key, 0,    4096 ) );
    fill( $c->{core}, $c->{parity_key}, bits_of( substr $key, 4096, 128 ) );
    my $s = Proof::Spec::Clhash128::between_chunks( $c->{ring}->element(0) );
    $s = Proof::Spec::Clhash128::after_run( $c, $M, $s, $_ )
        for pieces( padded( $message, 128 ), 1024 );
    return is_number(
        number_of( Proof::Spec::Clhash128::digest( $c, $M, $s, constant( $size, 64 ) ) ),
        from_le( clhash128( $key, $message ) ),
        "CLHASH-128, $size bytes"
    );
}

sub check_clhash ($size) {
    my ( $key, $message ) = map { random_bytes($_) } 1064, $size;
    vec( $key, 1039, 8 ) &= 0x3f;
    my $text = padded( $message, 16 );
    my @sums;
    for my $ring ( map { Proof::Spec::Clhash::ring_of_sum($_) } 0, 1 ) {
        my $step = Proof::Spec::Clhash::step( $ring, holding( bits_of($key) ), holding($text), 0 );
        push @sums,
            number_of(
            folded( width($text) / 8, start => $ring->element(0), block => 16, step => $step ) );
    }

    # The one polynomial below x^128 that has both remainders.
    my $sum    = $sums[0] % 2 == $sums[1] ? $sums[0] : $sums[0] ^ two_to(127) + 3;
    my @held   = map { holding($_) } bits_of($key), constant( $sum, 128 );
    my $digest = Proof::Spec::Clhash::digest( Proof::Spec::Clhash::ring_of_digest(),
        Proof::Machine->new( $size, $size ), @held );
    return is_number( number_of($digest), from_le( clhash( $key, $message ) ),
        "CLHASH, $size bytes" );
}

sub check_vmac ( $size, $lane ) {
    my ( $aes, $message ) = ( aes_encryptor( random_bytes(16) ), random_bytes($size) );
    my $words = sub (@numbers) {
        map { constant( "$_", 64 ) } @numbers;
    };
    my $ring = Proof::Spec::Vmac::ring_of_sum();
    my $r    = Reference::VMAC::kdf( $aes, 0xc0, $lane ) & "\x1f\xff\xff\xff" x 4;
    my @nh   = map { Reference::VMAC::words( Reference::VMAC::kdf( $aes, 0x80, $_ ) ) } 0 .. 8;
    my $c    = {
        ring => $ring,
        lane => $lane,
        core => holding( join q{}, $words->(@nh) ),
        r    => $ring->value( reversed( bits_of($r) ) ),
        last => [ $words->( Reference::VMAC::last_layer_key( $aes, $lane ) ) ]
    };
    my $y = $ring->element(1);
    $y = Proof::Spec::Vmac::step( $c, $M, $y, holding($_), width($_) / 128 )
        for $size ? pieces( padded( $message, 16 ), 1024 ) : q{};
    $y = number_of( Proof::Spec::Vmac::last_sum( $c, $y, constant( 8 * $size % 1024, 64 ) ) );
    my $divisor = two_to(64) - two_to(32);
    my ( undef, $digest ) =
        Proof::Spec::Vmac::last_product( $c, $words->( $y / $divisor, $y % $divisor ) );
    return is_number(
        number_of($digest),
        Reference::VMAC::vhash( $aes, $lane, $message ),
        "VMAC, $size bytes, lane $lane"
    );
}

# The counters here are about to wrap round.
sub check_chacha20 ($number) {
    my ( $key, $nonce, $counter ) = ( random_bytes(32), random_bytes(12), 2**32 - 2 );
    my @position = ( bits_of( pack( 'V', $counter ) . $nonce ), constant( $number, 32 ) );
    return ok Proof::Spec::Chacha20::keystream( bits_of($key), @position ) eq
        bits_of( chacha20_block( $key, ( $counter + $number ) % 2**32, $nonce ) ),
        "ChaCha20, block $number";
}

sub check_nonces ($at) {
    my ( $key, $nonce ) = map { random_bytes($_) } 32, 12;
    my $bits     = bits_of( pack 'x4 a12', "\0" x $at . "\7" );
    my $position = Proof::Spec::Chacha20::varied( bits_of( pack( 'V', 9 ) . $nonce ), $bits, 5 );
    return ok Proof::Spec::Chacha20::keystream( bits_of($key), $position, zeros(32) ) eq
        bits_of( chacha20_block( $key, 9, $nonce ^ "\0" x $at . "\5" ) ),
        "ChaCha20, with another byte $at in its nonce";
}

sub check_aes ($size) {
    my ( $key, $iv ) = map { random_bytes($_) } $size, 12;
    my @words = pieces( bits_of($key), 32 );
    push @words, Proof::Spec::Aes::next_word( $size / 4, @words ) while @words < $size + 28;
    my %layouts = (
        gcm => sub ($counter) { $iv . pack 'N', $counter % 2**32 },
        siv => sub ($counter) { pack( 'V', $counter % 2**32 ) . $iv }
    );
    for my $mode ( sort keys %layouts ) {
        for my $number ( 0, 1, 2, 70_000 ) {
            my $block = Proof::Spec::Gcm::advanced(
                Proof::Spec::Gcm::mode($mode),
                bits_of( $layouts{$mode}->( 2**32 - 2 ) ),
                constant( $number, 32 )
            );
            ok Proof::Spec::Aes::encrypted( $block, pieces( join( q{}, @words ), 128 ) ) eq
                bits_of( aes_encryptor($key)->( $layouts{$mode}->( 2**32 - 2 + $number ) ) ),
                "AES with a key of $size bytes, block $number of $mode";
        }
    }
    return;
}

srand 1;
my %fields = map { @{$_} } map { Proof::Spec::Prime::tables($_) } generated('prime*.c');
cmp_ok scalar keys %fields, '>=', 8, 'the prime fields are found';
check_prime( $_, $fields{$_} ) for sort keys %fields;
check_ghash($_)          for 0,  17, 560;
check_polyval($_)        for 16, 272;
check_clhash128($_)      for 0,  1, 128,  3969, 4096, 4097, 8192 + 1100;
check_clhash($_)         for 0,  1, 1024, 1025, 2048, 3100;
check_vmac( $_, $_ % 2 ) for 0,  1, 127,  128,  129,  400;
check_chacha20($_)       for 0,  1, 2,    70_000;
check_nonces($_)         for 0,  11;
check_aes($_)            for 16, 24, 32;
done_testing;
