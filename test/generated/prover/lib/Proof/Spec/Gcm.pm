package Proof::Spec::Gcm;

# The kernels of cipher/gcm_kernel.h and cipher/siv_kernel.h: AES in counter mode, alone and with
# GHASH, and GCM's tag.

use v5.26;
use warnings;
use experimental qw(signatures);

use Proof::Bits       qw(:all);
use Proof::Claim      qw(expect_equal expect_same);
use Proof::Loop::Fold qw(prove_fold);
use Proof::Loop::Stream;
use Proof::Machine       qw(contents fill offset_by region);
use Proof::Prover        qw(call finish start);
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
        _layout( gcm => qw(sum lead held block aad_size text_size) )
    },
    siv => { counter_at => 0, is_big_endian => 0, _layout('siv') },
);
my $GCM = $MODES{gcm};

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
    my $first = contents( offset_by( $core, $mode->{counter} ), 16 );
    my $fifth = $tables // region( 'round keys', 16 * ( $rounds + 1 ) );
    my @keys  = round_keys_at( offset_by( $fifth, $tables ? $TABLES{round_keys} : 0 ), $rounds );
    if ($tables) {
        my $block = slice( unknown(32), 0, 64 );
        fill( $core, $mode->{block}, $block );
        $first = advanced( $mode, $first, $block );
    }
    my %known;
    my $keystream =
        sub ($number) { $known{$number} //= encrypted( advanced( $mode, $first, $number ), @keys ) };
    my $stream = Proof::Loop::Stream->new(
        %sizes,
        block  => 16,
        output => sub ( $input, $number ) { xor_words( $input, $keystream->($number) ) }
    );
    return $stream, [ $core, @{$stream}{qw(out in size)}, $fifth ], $keystream;
}

# If bytes are left after the whole vectors, the core has the next vector of keystream.
sub _expect_kept ( $m, $kept, $size, $vector, $keystream ) {
    my $whole = $m->settle( $size, sub ($bytes) { $bytes - $bytes % $vector } );
    return if !$m->is_below( [ 0, $whole ], $size );
    my $first = add_words( $m->{skipped} // zeros(32), constant( $whole / 16, 32 ) );
    my @blocks =
        map { $keystream->( add_words( $first, constant( $_, 32 ) ) ) } 0 .. $vector / 16 - 1;
    return expect_same( 'the keystream that is kept', $m->load( $kept, $vector ), join q{},
        @blocks );
}

sub _siv_crypt ( $routine, $suffix, $rounds ) {
    my ( $mode, $vector ) = ( mode('siv'), vector_size($suffix) );
    my $core = _core_writing( $mode, keystream => $mode->{room} );
    my ( $stream, $arguments, $keystream ) = _stream( $mode, $core, undef, $rounds, unit => 1 );
    $stream->{ends} = sub ( $m, @ ) {
        _expect_kept( $m, offset_by( $core, $mode->{keystream} ),
            $stream->{size}, $vector, $keystream );
    };
    my $whole = sub ($size) { $size - $size % $vector };
    return $stream->prove(
        $routine,
        arguments => [ @{$arguments}, $rounds ],
        least     => 1,
        done      => sub ($m) { $m->settle( $stream->{size}, $whole ) }
    );
}

sub _core_writing ( $mode, %sizes ) {
    return region( 'core', $mode->{size},
        writable => [ map { [ $mode->{$_}, $mode->{$_} + $sizes{$_} ] } keys %sizes ] );
}

sub _batch ( $routine, $batch, $rounds ) {
    my ( $core, $tables ) = ( _core_writing($GCM), region( 'tables', $TABLES{size} ) );
    my ($stream) = _stream( $GCM, $core, $tables, $rounds, unit => $batch );
    my $arguments = [ $core, @{$stream}{qw(out in)}, $tables, $rounds ];
    return finish(
        $routine,
        [ start( $routine, $arguments, 1, 1 ) ],
        sub ($m) { $stream->check( $m, $batch ) }
    );
}

# In sealing, C starts a batch ahead.
sub _stitched ( $routine, $batch, $rounds ) {
    my ( $c,      $core ) = ( with_table( \%TABLES ), _core_writing( $GCM, sum => 16 ) );
    my ( $stream, $arguments ) =
        _stream( $GCM, $core, $c->{core}, $rounds, unit => $batch, lead => $batch );
    return prove_fold(
        $routine,
        arguments => [ @{$arguments}, $stream->{hashed} ],
        stream    => $stream,
        polyval_fold( $c, offset_by( $core, $GCM->{sum} ), $stream->{hashed} )
    );
}

# Gives the core any lengths below 2^61 bytes. Returns a function from a sum to the tag that it makes.
sub _ending ( $c, $core, $rounds ) {
    my %sizes = map { $_ => unknown(61) } qw(aad_size text_size);
    fill( $core, $GCM->{$_}, slice( $sizes{$_}, 0, 64 ) ) for keys %sizes;
    my $counter = contents( offset_by( $core, $GCM->{counter} ), 16 );
    my @keys    = round_keys_at( offset_by( $c->{core}, $TABLES{round_keys} ), $rounds );
    my $lengths = join q{}, map { reversed( zeros(3) . $sizes{$_} ) } qw(aad_size text_size);
    my $pad     = $c->{ring}->value( reversed( encrypted( $counter, @keys ) ) );
    return sub ($sum) { _hashed( $c, $sum, $lengths ) + $pad };
}

# GHASH's steps from this sum, on a text that has zeros up to a block.
sub _hashed ( $c, $sum, $text ) {
    $sum = ( $sum + $c->{ring}->value( reversed( slice( $_, 0, 128 ) ) ) ) * $c->{t}
        for pieces( $text, 128 );
    return $sum;
}

# `hashed` is the side that has the ciphertext. The lead goes through a step of its own, which is
# added to the sum. A kernel that `has_parts` also does the last bytes, and one that `ends` the tag.
sub _run ( $routine, $rounds, %is ) {
    my ( $c, $vector ) = ( with_table( \%TABLES ), $is{vector} );
    my $core = _core_writing( $GCM, sum => 16, lead => 16, keystream => $vector, held => $vector );
    my ( $stream, $arguments, $keystream ) =
        _stream( $GCM, $core, $c->{core}, $rounds, unit => 1 );
    my %at     = map { $_ => offset_by( $core, $GCM->{$_} ) } qw(sum lead keystream held);
    my $ending = $is{ends} && _ending( $c, $core, $rounds );
    my ( $sum, $lead ) = map { contents( $at{$_}, 16 ) } qw(sum lead);
    $sum = $c->{ring}->value($sum) + $c->{ring}->value( reversed($lead) ) * $c->{t};
    my %is_right;
    my $check = sub ($m) {
        my $whole = $m->settle( $stream->{size}, sub ($size) { $size - $size % $vector } );
        my $done  = $is{has_parts} ? $m->quotient( $stream->{size} ) : $whole;
        $stream->check( $m, $done );
        expect_same( 'the lead', $m->load( $at{lead}, 16 ), zeros(128) );
        my ( $got, $text ) = (
            $m->load( $at{sum}, 16 ),
            $done ? $m->load( $stream->{ $is{hashed} }, $done ) : q{}
        );
        return expect_equal(
            "the tag after $done bytes",
            $c->{ring}->value( reversed($got) ),
            $ending->( _hashed( $c, $sum, $text ) )
        ) if $ending;

        _expect_kept( $m, $at{keystream}, $stream->{size}, $vector, $keystream );
        expect_same(
            'what is held',
            $m->load( $at{held}, $vector ),
            slice( $text, 8 * $whole, 8 * $vector )
        ) if $done != $whole;
        $text = slice( $text, 0, 8 * $whole );
        expect_equal(
            "the sum after $whole bytes",
            $c->{ring}->value($got),
            _hashed( $c, $sum, $text )
        ) if !$is_right{ $got . $text }++;
    };
    my $entry =
        start( $routine, [ @{$arguments}, $rounds ], 1, $TABLES{run} - ( $ending ? 16 : 0 ) );
    return finish( $routine, [$entry], $check );
}

sub _finish ( $routine, $suffix, $rounds ) {
    my $vector = vector_size($suffix);
    my ( $c, $core, $tag ) =
        ( with_table( \%TABLES ), _core_writing($GCM), region( 'tag', 16, writable => 1 ) );
    my $ending = _ending( $c, $core, $rounds );
    my $sum    = $c->{ring}->value( contents( offset_by( $core, $GCM->{sum} ), 16 ) );
    my $held   = contents( offset_by( $core, $GCM->{held} ), $vector );
    for my $size ( map { 16 * $_ } 0 .. $vector / 16 ) {
        my $m      = call( $routine, $core, $tag, $c->{core}, $size, $rounds );
        my $got    = $c->{ring}->value( reversed( $m->load( $tag, 16 ) ) );
        my $hashed = _hashed( $c, $sum, slice( $held, 0, 8 * $size ) );
        expect_equal( "the tag after $size held bytes", $got, $ending->($hashed) );
    }
    return;
}

# `header` has the vectors in a batch. A width that can end a message takes parts of a vector.
sub rules ( $header, $routines ) {
    my ($count) = $header =~ /PM_GCM_BATCH (\d+)/;
    my $stitched = sub ( $routine, $rounds, $suffix ) {
        _stitched( $routine, $count * vector_size($suffix), $rounds );
    };
    my $batch = sub ( $routine, $suffix, $rounds ) {
        _batch( $routine, $count * vector_size($suffix), $rounds );
    };
    my $run = sub ( $routine, $ends, $kind, $suffix, $rounds ) {
        _run(
            $routine, $rounds,
            vector    => vector_size($suffix),
            ends      => $ends,
            hashed    => $kind eq 'seal' ? 'out' : 'in',
            has_parts => exists $routines->{"pm_gcm_end_seal_$suffix"}
        );
    };
    return [ qr/gcm_stitched(\d+)_(\w+)/ => $stitched ],
        [ qr/gcm_batch_(\w+)/              => $batch, 10, 12, 14 ],
        [ qr/siv_crypt_(\w+)/              => \&_siv_crypt, 10, 12, 14 ],
        [ qr/gcm_(end_|)(seal|open)_(\w+)/ => $run, 10, 12, 14 ],
        [ qr/gcm_finish_(\w+)/             => \&_finish, 10, 12, 14 ];
}

1;
