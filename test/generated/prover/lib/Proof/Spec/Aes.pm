package Proof::Spec::Aes;

# The kernels of cipher/aes.c, in the terms of FIPS 197.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Proof::Bits  qw(:all);
use Proof::Claim qw(expect_same);
use Proof::Loop::Stream;
use Proof::Machine    qw(contents holding region);
use Proof::Operations qw(mix_columns shift_rows sub_bytes);
use Proof::Prover     qw(call);
use Proof::Sizes      qw(in_c);

our @EXPORT_OK = qw(encrypted round_keys_at);

my %C = in_c( ['cipher/aes.h'], room => 'sizeof(((pm_aes_key *)0)->round_keys)' );

my @ROUND_CONSTANTS = ( ( map { 2**$_ } 0 .. 7 ), 0x1b, 0x36 );

# ---- The cipher ----

sub encrypted ( $block, $first_key, @keys ) {
    my $state = xor_words( $block, $first_key );
    for my $round ( keys @keys ) {
        $state = sub_bytes( shift_rows($state) );
        $state = xor_words( $round < $#keys ? mix_columns($state) : $state, $keys[$round] );
    }
    return $state;
}

# The word of the key schedule that follows these, for a key of `count` words.
sub next_word ( $count, @words ) {
    my $word = $words[-1];
    if ( @words % $count == 0 ) {
        $word = xor_words( sub_bytes( slice( $word x 2, 8, 32 ) ),
            constant( $ROUND_CONSTANTS[ @words / $count - 1 ], 32 ) );
    }
    $word = sub_bytes($word) if $count == 8 && @words % 8 == 4;
    return xor_words( $words[ -$count ], $word );
}

# ---- The kernels ----

# Whatever is at this pointer.
sub round_keys_at ( $pointer, $rounds ) {
    return pieces( contents( $pointer, 16 * ( $rounds + 1 ) ), 128 );
}

sub _expand ( $routine, $bits ) {
    my ( $key, $count ) = ( unknown($bits), $bits / 32 );
    my $out   = region( 'round keys', $C{room}, writable => 1 );
    my $m     = call( $routine, $out, holding( key => $key ) );
    my @words = pieces( $m->load( $out, 16 * ( $count + 7 ) ), 32 );
    expect_same( 'the start of the schedule', join( q{}, @words[ 0 .. $count - 1 ] ), $key );
    expect_same( "word $_ of the schedule", $words[$_], next_word( $count, @words[ 0 .. $_ - 1 ] ) )
        for $count .. $#words;
    return;
}

sub _encrypt ( $routine, $rounds ) {
    my $pointer = region( 'round keys', $C{room} );
    my @keys    = round_keys_at( $pointer, $rounds );
    my $stream  = Proof::Loop::Stream->new(
        unit   => 16,
        block  => 16,
        output => sub ( $input, $ ) { encrypted( $input, @keys ) }
    );
    my @arguments = ( $pointer, $rounds, @{$stream}{qw(out in)}, [ 1, 0 ] );
    return $stream->prove( $routine, arguments => \@arguments, least => 1 );
}

sub rules () {
    return [ qr/aes(?:ni|_neon)_expand(\d+)/ => \&_expand ],
        [ qr/aes(?:ni|_neon)_encrypt/ => \&_encrypt, 10, 12, 14 ];
}

1;
