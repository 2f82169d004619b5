package Proof::Spec::Gcm;

# The kernels of cipher/gcm_kernel.h and cipher/siv_kernel.h: AES in counter mode, alone and
# stitched with GHASH, and the hash of a message's last bytes.

use v5.26;
use warnings;
use experimental qw(signatures);

use Proof::Bits       qw(:all);
use Proof::Claim      qw(expect_equal expect_same);
use Proof::Loop::Fold qw(prove_fold);
use Proof::Loop::Stream;
use Proof::Machine       qw(fill offset_by region);
use Proof::Prover        qw(run start);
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
        _layout( gcm => qw(sum lead held block) )
    },
    siv => { counter_at => 0, is_big_endian => 0, _layout('siv') },
);

my %TABLES = (
    table_layout('ghash'),
    in_c(
        ['cipher/gcm_kernel.h'],
        fields( 'pm_gcm_tables', qw(hash.powers hash.halves aes.round_keys) ),
        run => 'PM_GCM_MAX_RUN'
    )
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
# its keystream. GCM's core has the number to start from, which the limit on a message keeps below
# 2^32, and its round keys are in its `tables`.
sub _stream ( $mode, $core, $tables, $rounds, %sizes ) {
    my $first = Proof::Machine->new( 0, 0 )->load( offset_by( $core, $mode->{counter} ), 16 );
    my $fifth = $tables // region( 'round keys', 16 * ( $rounds + 1 ) );
    my @keys  = round_keys_at( offset_by( $fifth, $tables ? $TABLES{round_keys} : 0 ), $rounds );
    if ($tables) {
        my $block = slice( unknown(32), 0, 64 );
        fill( $core, $mode->{block}, $block );
        $first = advanced( $mode, $first, $block );
    }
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
    my $tables = $mode->{block} && region( 'tables', $TABLES{size} );
    my ( $stream, $arguments, $keystream ) = _stream( $mode, $core, $tables, $rounds, unit => 1 );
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

sub _core_writing ( $mode, @blocks ) {
    return region( 'core', $mode->{size}, writable => [ map { [ $_, $_ + 16 ] } @{$mode}{@blocks} ] );
}

# In sealing, C starts a batch ahead.
sub _stitched ( $routine, $mode, $batch, $rounds ) {
    my ( $c, $core ) = ( with_table( \%TABLES ), _core_writing( $mode, 'sum' ) );
    my ( $stream, $arguments ) =
        _stream( $mode, $core, $c->{core}, $rounds, unit => $batch, lead => $batch );
    return prove_fold(
        $routine,
        arguments => [ @{$arguments}, $stream->{hashed} ],
        stream    => $stream,
        polyval_fold( $c, offset_by( $core, $mode->{sum} ), $stream->{hashed} )
    );
}

# `hash`, or `finish` if there are held blocks, for each size that fits a run. The lead goes through
# a step of its own, which is added to the sum.
sub _last_bytes ( $routine, $mode, $vector, $rounds, @held_sizes ) {
    my ( $c, $core ) = ( with_table( \%TABLES ), _core_writing( $mode, qw(sum lead) ) );
    my $field = sub ( $m, $name, $at = 0 ) {
        $m->load( offset_by( $core, $mode->{$name} + $at ), 16 );
    };
    my ( $ring, $before ) = ( $c->{ring}, Proof::Machine->new( 0, 0 ) );
    my $value = sub ($block) { $ring->value( reversed($block) ) };
    my @keys  = $rounds && round_keys_at( offset_by( $c->{core}, $TABLES{round_keys} ), $rounds );
    my $pad   = $rounds && $value->( encrypted( $field->( $before, 'counter' ), @keys ) );
    my $lead  = $value->( $field->( $before, 'lead' ) );
    my $sum   = $ring->value( $field->( $before, 'sum' ) ) + $lead * $c->{t};
    my $text  = q{};
    for my $size ( map { $_ * $vector } 0 .. $TABLES{run} / $vector ) {
        my $data = region( 'data', $size, holds => { 0 => $text } );
        for my $held ( grep { $size + $_ && $size + $_ <= $TABLES{run} } @held_sizes ) {
            my @arguments = ( $core, $data, $size, $c->{core}, $rounds ? ( $rounds, $held ) : () );
            my $m         = run( $routine, start( $routine, \@arguments, 0, 0 ) );
            my ( $got, $wanted ) = ( $field->( $m, 'sum' ), $sum );
            $wanted = ( $wanted + $value->( $field->( $before, held => 16 * $_ ) ) ) * $c->{t}
                for 0 .. $held / 16 - 1;
            expect_equal( "the result for $size and $held bytes",
                $rounds ? ( $value->($got), $wanted + $pad ) : ( $ring->value($got), $wanted ) );
            expect_same( 'the lead', $field->( $m, 'lead' ), zeros(128) );
        }
        for my $block ( map { unknown(128) } 1 .. $vector / 16 ) {
            $sum = ( $sum + $value->($block) ) * $c->{t};
            $text .= $block;
        }
    }
    return;
}

# `header` has the vectors in a batch.
sub proofs ( $header, @names ) {
    my @proofs;
    for my $name (@names) {
        my ( $prefix, $kind, $rounds, $suffix ) =
            $name =~ /^pm_(\w+)_(crypt|stitched|hash|finish)(\d*)_(\w+)$/
            or next;
        my ( $mode, $vector ) = ( mode($prefix) // next, vector_size($suffix) );
        my ($count) = $header =~ /PM_GCM_BATCH_$suffix (\d+)/;
        my @held    = map { 16 * $_ } 1 .. $vector / 16 + 1;
        my %runs    = (
            stitched => sub ($routine) { _stitched( $routine, $mode, $vector * $count, $rounds ) },
            crypt    => sub ($routine) { _crypt( $routine, $mode, $vector, $_ ) for 10, 12, 14 },
            hash     => sub ($routine) { _last_bytes( $routine, $mode, $vector, 0, 0 ) },
            finish   =>
                sub ($routine) { _last_bytes( $routine, $mode, $vector, $_, @held ) for 10, 12, 14 },
        );
        push @proofs, { names => [$name], run => $runs{$kind} };
    }
    return @proofs;
}

1;
