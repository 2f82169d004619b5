package Proof::Spec::Chacha20;

# The kernels of cipher/chacha20.c, in the terms of RFC 8439.

use v5.26;
use warnings;
use experimental qw(signatures);

use Exporter qw(import);

use Proof::Bits  qw(:all);
use Proof::Claim qw(expect_same);
use Proof::Loop  qw(taken);
use Proof::Loop::Stream;
use Proof::Machine qw(contents holding offset_by region);
use Proof::Prover  qw(call finish start);
use Proof::Sizes   qw(in_c);

our @EXPORT_OK = qw(chacha20_stream);

my $BLOCK = 64;
my %BATCH = in_c( ['cipher/chacha20.h'],
    map { $_ => "PM_CHACHA20_BLOCK_SIZE * pm_chacha20_batch(PM_\U$_)" } qw(avx2 avx512 neon) );

# ---- The cipher ----

sub _quarter_round ( $x, $p, $q, $r, $s ) {
    for ( [ $p, $q, $s, 16 ], [ $r, $s, $q, 12 ], [ $p, $q, $s, 8 ], [ $r, $s, $q, 7 ] ) {
        my ( $sum, $addend, $mixed, $turn ) = @{$_};
        $x->[$sum]   = add_words( $x->[$sum], $x->[$addend] );
        $x->[$mixed] = slice( xor_words( $x->[$mixed], $x->[$sum] ) x 2, 32 - $turn, 32 );
    }
    return;
}

# The block function, on any sixteen values of 32 bits.
sub block (@start) {
    my @x = @start;
    for ( 1 .. 10 ) {
        _quarter_round( \@x, $_, $_ + 4, $_ + 8, $_ + 12 ) for 0 .. 3;
        _quarter_round( \@x, @{$_} )
            for [ 0, 5, 10, 15 ], [ 1, 6, 11, 12 ], [ 2, 7, 8, 13 ], [ 3, 4, 9, 14 ];
    }
    return join q{}, map { add_words( $x[$_], $start[$_] ) } keys @x;
}

# Block `number` after `position`, which is a counter and a nonce. The counter wraps round.
sub keystream ( $key, $position, $number ) {
    my ( $counter, @nonce ) = pieces( $position, 32 );
    my @constants = map { constant( $_, 32 ) } unpack 'V4', 'expand 32-byte k';
    return block( @constants, pieces( $key, 32 ), add_words( $counter, $number ), @nonce );
}

# The position with `number` XORed into each byte of its nonce, as far as `bits` has ones there.
sub varied ( $position, $bits, $number ) {
    my $change = slice( and_of( $bits, zeros(32) . constant( $number, 8 ) x 12 ), 0, 128 );
    return xor_words( $position, $change );
}

# ---- The kernels ----

# The key at this pointer, and the position at that one. Only the counter may be written.
sub _initial ( $key, $position ) {
    push @{ $position->[2]{writable} }, [ $position->[1], $position->[1] + 4 ];
    return contents( $key, 32 ), contents( $position, 16 );
}

# A Proof::Loop::Stream that XORs the keystream, and moves the counter past what it has used.
sub chacha20_stream ( $key, $position, %sizes ) {
    my @initial = _initial( $key, $position );
    return Proof::Loop::Stream->new(
        %sizes,
        block  => $BLOCK,
        output => sub ( $input, $number ) { xor_words( $input, keystream( @initial, $number ) ) },
        ends   => sub ( $m,     $number, @ ) {
            expect_same(
                'the counter',
                add_words( $m->load( $position, 4 ),    zeros(32) ),
                add_words( slice( $initial[1], 0, 32 ), $number )
            );
        }
    );
}

sub _blocks ( $routine, $count ) {
    my @pointers = ( region( 'key', 32 ), region( 'position', 16 ) );
    my @initial  = _initial(@pointers);
    my $out      = region( 'out', $BLOCK * $count, writable => 1 );
    my $m        = call( $routine, $out, @pointers );
    expect_same(
        "block $_",
        $m->load( offset_by( $out, $BLOCK * $_ ), $BLOCK ),
        keystream( @initial, constant( $_, 32 ) )
    ) for 0 .. $count - 1;
    return;
}

# The position is followed by the bits in which the nonces differ. They share room for eight blocks.
sub _nonces ( $routine, $backend ) {
    my $count = $backend eq 'avx512' ? 16 : 8;
    my $size  = 8 * $BLOCK / $count;
    my ( $key, $position, $bits ) = map { unknown($_) } 256, 128, 128;
    my $out = region( 'out', 8 * $BLOCK, writable => 1 );
    my $m =
        call( $routine, $out, holding( key => $key ), holding( position => $position . $bits ) );
    expect_same(
        "block $_",
        $m->load( offset_by( $out, $size * $_ ), $size ),
        slice( keystream( $key, varied( $position, $bits, $_ ), zeros(32) ), 0, 8 * $size )
    ) for 0 .. $count - 1;
    return;
}

# It returns how many bytes it left, which C has room for if they are less than a batch.
sub _xor ( $routine, $backend ) {
    my @pointers = ( region( 'key', 32 ), region( 'position', 16 ) );
    my $stream   = chacha20_stream( @pointers, unit => 1 );
    return $stream->prove(
        $routine,
        arguments => [ @{$stream}{qw(out in size)}, @pointers ],
        least     => 0,
        done      => sub ($m) { taken( $m, $stream->{size}, $BATCH{$backend} ) }
    );
}

# C passes at most a batch.
sub _apply ($routine) {
    my $stream    = Proof::Loop::Stream->new( unit => 1, block => $BLOCK );
    my $keystream = region( 'keystream', $stream->{size} );
    my $check     = sub ($m) {
        my $size = $m->quotient( $stream->{size} ) or return;
        my ( $out, @in ) = map { $m->load( $_, $size ) } @{$stream}{qw(out in)}, $keystream;
        my $wanted = xor_words( map { slice( $_, 0, 8 * $size + -8 * $size % 32 ) } @in );
        expect_same( "the output of $size bytes", $out, slice( $wanted, 0, 8 * $size ) );
    };
    my $arguments = [ @{$stream}{qw(out in size)}, $keystream ];
    return finish( $routine, [ start( $routine, $arguments, 0, $BATCH{avx512} ) ], $check );
}

# Proof::Spec::Prime has the stitched kernels.
sub rules () {
    return [ qr/chacha20_[^_]+_(\d+)/ => \&_blocks ], [ qr/chacha20_([^_]+)_nonces/ => \&_nonces ],
        [ qr/chacha20_([^_]+)_xor/ => \&_xor ], [ qr/chacha20_avx512_apply/ => \&_apply ];
}

1;
