package Proof::Spec::Gcm;

# The kernels of cipher/gcm_kernel.h: AES in counter mode, alone and stitched with a hash.

use v5.26;
use warnings;
use experimental qw(signatures);

use Proof::Bits       qw(:all);
use Proof::Claim      qw(expect_same);
use Proof::Loop::Fold qw(prove_fold);
use Proof::Loop::Stream;
use Proof::Machine       qw(offset_by);
use Proof::Sizes         qw(in_c fields vector_size);
use Proof::Spec::Aes     qw(encrypted round_keys_at);
use Proof::Spec::Polyval qw(with_table ghash_layout polyval_fold);

my %C = (
    ghash_layout(),
    in_c(
        ['cipher/gcm_kernel.h'],
        fields(
            'pm_gcm_core', qw(hash.powers hash.halves sum counter keystream key.round_keys)
        ),
        room => 'sizeof(((pm_gcm_core *)0)->keystream)'
    )
);

# By a routine's prefix: the byte at which a block's counter starts, whether that is big-endian, and
# whether the hash reverses its blocks.
my %MODES = ( gcm => { counter_at => 12, is_big_endian => 1, is_reversed => 1 } );

# ---- Counter mode ----

sub mode ($prefix) {
    return $MODES{$prefix};
}

# The counter has 32 bits, and wraps round without touching the rest of the block.
sub advanced ( $mode, $block, $count ) {
    my $order = $mode->{is_big_endian} ? \&reversed : sub ($x) { $x };
    my @words = pieces( $block, 32 );
    $_ = $order->( add_words( $order->($_), $count ) ) for $words[ $mode->{counter_at} / 4 ];
    return join q{}, @words;
}

# ---- The kernels ----

# A Proof::Loop::Stream, the kernel's first arguments, and a function from a block's number in the
# text to its keystream. The argument `block` is below 2^32, as the limit on a message ensures.
sub _stream ( $mode, $core, $rounds, %sizes ) {
    my $first     = Proof::Machine->new( 0, 0 )->load( offset_by( $core, $C{counter} ), 16 );
    my @keys      = round_keys_at( offset_by( $core, $C{round_keys} ), $rounds );
    my $block     = unknown(32);
    my $keystream = sub ($number) {
        encrypted( advanced( $mode, advanced( $mode, $first, $block ), $number ), @keys );
    };
    my $stream = Proof::Loop::Stream->new(
        %sizes,
        block  => 16,
        output => sub ( $input, $number ) { xor_words( $input, $keystream->($number) ) }
    );
    return $stream, [ $core, @{$stream}{qw(out in size)}, slice( $block, 0, 64 ) ], $keystream;
}

# It takes the whole vectors. If bytes are left, the core gets the next vector of keystream.
sub _crypt ( $routine, $mode, $vector, $rounds ) {
    my $core =
        with_table( \%C, writable => [ [ $C{keystream}, $C{keystream} + $C{room} ] ] )->{core};
    my ( $stream, $arguments, $keystream ) = _stream( $mode, $core, $rounds, unit => 1 );
    $stream->{ends} = sub ( $m, $number, $done ) {
        return if !$m->is_below( [ 0, $done ], $stream->{size} );
        expect_same(
            'the keystream that is kept',
            $m->load( offset_by( $core, $C{keystream} ), $vector ),
            join q{},
            map { $keystream->( add_words( $number, constant( $_, 32 ) ) ) } 0 .. $vector / 16 - 1
        );
    };
    my $whole = sub ($size) { $size - $size % $vector };
    return $stream->prove(
        $routine,
        arguments => [ @{$arguments}, $rounds ],
        least     => 1,
        done      => sub ($m) { $m->settle( $stream->{size}, $whole ) }
    );
}

sub _stitched ( $routine, $mode, $batch, $rounds ) {
    my $c = with_table( \%C, writable => [ [ $C{sum}, $C{sum} + 16 ] ] );
    my ( $stream, $arguments ) =
        _stream( $mode, $c->{core}, $rounds, unit => $batch, lead => $batch );
    return prove_fold(
        $routine,
        arguments => [ @{$arguments}, $stream->{hashed} ],
        stream    => $stream,
        polyval_fold( $c, offset_by( $c->{core}, $C{sum} ), $stream->{hashed}, $mode->{is_reversed} )
    );
}

# `header` has the vectors in a batch.
sub proofs ( $header, @names ) {
    my @proofs;
    for my $name (@names) {
        my ( $prefix, $rounds, $suffix ) = $name =~ /^pm_(\w+)_(?:crypt|stitched(\d+))_(\w+)$/
            or next;
        my ( $mode, $vector ) = ( mode($prefix) // next, vector_size($suffix) );
        my ($count) = $header =~ /PM_GCM_BATCH_$suffix (\d+)/;
        my $run =
            $rounds
            ? sub ($routine) { _stitched( $routine, $mode, $vector * $count, $rounds ) }
            : sub ($routine) { _crypt( $routine, $mode, $vector, $_ ) for 10, 12, 14 };
        push @proofs, { names => [$name], run => $run };
    }
    return @proofs;
}

1;
