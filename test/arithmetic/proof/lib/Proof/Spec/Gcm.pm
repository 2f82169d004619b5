package Proof::Spec::Gcm;

# The kernels of cipher/gcm_kernel.h and cipher/siv_kernel.h: AES in counter mode, alone and
# stitched with GHASH.

use v5.26;
use warnings;
use experimental qw(signatures);

use Proof::Bits       qw(:all);
use Proof::Claim      qw(expect_same);
use Proof::Loop::Fold qw(prove_fold);
use Proof::Loop::Stream;
use Proof::Machine       qw(offset_by region);
use Proof::Sizes         qw(in_c fields vector_size);
use Proof::Spec::Aes     qw(encrypted round_keys_at);
use Proof::Spec::Polyval qw(with_table table_layout polyval_fold);

sub _layout ( $name, @members ) {
    return in_c(
        ["cipher/${name}_kernel.h"],
        fields( "pm_${name}_core", qw(counter keystream), @members ),
        room => "sizeof(((pm_${name}_core *)0)->keystream)"
    );
}

# By a routine's prefix: the byte at which a block's counter starts, its byte order, and the core.
my %MODES = (
    gcm => {
        counter_at    => 12,
        is_big_endian => 1,
        table_layout('ghash'), _layout( gcm => qw(hash.powers hash.halves sum key.round_keys) )
    },
    siv => { counter_at => 0, is_big_endian => 0, _layout('siv') },
);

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

# A Proof::Loop::Stream, the kernel's first five arguments, and a function from a block's number to
# its keystream. If the core has the round keys, the fifth argument is the number to start from,
# which the limit on a message keeps below 2^32. Otherwise it points to them.
sub _stream ( $mode, $core, $rounds, %sizes ) {
    my $first = Proof::Machine->new( 0, 0 )->load( offset_by( $core, $mode->{counter} ), 16 );
    my $fifth =
        $mode->{round_keys}
        ? slice( unknown(32), 0, 64 )
        : region( 'round keys', 16 * ( $rounds + 1 ) );
    my @keys =
        round_keys_at( ref $fifth ? $fifth : offset_by( $core, $mode->{round_keys} ), $rounds );
    $first = advanced( $mode, $first, $fifth ) if !ref $fifth;
    my $keystream = sub ($number) { encrypted( advanced( $mode, $first, $number ), @keys ) };
    my $stream    = Proof::Loop::Stream->new(
        %sizes,
        block  => 16,
        output => sub ( $input, $number ) { xor_words( $input, $keystream->($number) ) }
    );
    return $stream, [ $core, @{$stream}{qw(out in size)}, $fifth ], $keystream;
}

# It takes the whole vectors. If bytes are left, the core gets the next vector of keystream.
sub _crypt ( $routine, $mode, $vector, $rounds ) {
    my $kept = $mode->{keystream};
    my $core = region( 'core', $mode->{size}, writable => [ [ $kept, $kept + $mode->{room} ] ] );
    my ( $stream, $arguments, $keystream ) = _stream( $mode, $core, $rounds, unit => 1 );
    $stream->{ends} = sub ( $m, $number, $done ) {
        return if !$m->is_below( [ 0, $done ], $stream->{size} );
        my @blocks =
            map { $keystream->( add_words( $number, constant( $_, 32 ) ) ) } 0 .. $vector / 16 - 1;
        expect_same(
            'the keystream that is kept',
            $m->load( offset_by( $core, $kept ), $vector ),
            join q{}, @blocks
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

# In sealing, C starts a batch ahead.
sub _stitched ( $routine, $mode, $batch, $rounds ) {
    my $c = with_table( $mode, writable => [ [ $mode->{sum}, $mode->{sum} + 16 ] ] );
    my ( $stream, $arguments ) =
        _stream( $mode, $c->{core}, $rounds, unit => $batch, lead => $batch );
    return prove_fold(
        $routine,
        arguments => [ @{$arguments}, $stream->{hashed} ],
        stream    => $stream,
        polyval_fold( $c, offset_by( $c->{core}, $mode->{sum} ), $stream->{hashed} )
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
