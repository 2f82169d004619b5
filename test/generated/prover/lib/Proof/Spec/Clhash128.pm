package Proof::Spec::Clhash128;

# The kernels of hash/clhash128.h, in the terms of docs/algorithms.md.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(first reduce);

use Proof::Bits            qw(:all);
use Proof::Claim           qw(expect_equal expect_same);
use Proof::Loop::Resumable qw(prove_resumable);
use Proof::Machine         qw(holding offset_by region);
use Proof::Operations      qw(shift_rows);
use Proof::Prover          qw(call);
use Proof::Sizes           qw(in_c fields vector_size);
use Proof::Spec::Aes       qw(encrypted round_keys_at);
use Proof::Spec::Polyval   qw(with_table fills_table);

my %C = in_c(
    ['hash/clhash128.h'],
    fields( 'pm_clhash128_sums', qw(parity a b sum) ),
    fields( 'pm_clhash128_key',  qw(run_keys parity_key powers halves) ),
    sums  => 'sizeof(pm_clhash128_sums)',
    tail  => 'offsetof(pm_clhash128_message, tail)',
    aes   => 'sizeof(pm_aes_key)',
    count => 'PM_CLHASH128_POWERS',
    run   => 'PM_CLHASH128_RUN',
    runs  => 'PM_CLHASH128_CHUNK / PM_CLHASH128_RUN'
);
my ( $RUN, $RUNS ) = @C{qw(run runs)};

sub layout () {
    return %C;
}

# ---- The hash ----

sub _xor (@values) {
    return reduce { xor_words( $a, $b ) } @values;
}

# Under the key at that offset of the core.
sub _nh ( $c, $m, $run, $key_at ) {
    my @w = pieces( _xor( $run, $m->load( offset_by( $c->{core}, $key_at ), $RUN ) ), 64 );
    return _xor( map { slice( clmul( @w[ $_, $_ + 8 ] ), 0, 128 ) } 0 .. 7 );
}

# The state between chunks. The sum is a value in the field.
sub between_chunks ($sum) {
    return {
        sum    => $sum,
        runs   => 0,
        a      => zeros(128),
        b      => zeros(128),
        parity => zeros( 8 * $RUN )
    };
}

sub _end_chunk ( $c, $m, $s ) {
    my $sum = $s->{sum};
    $sum = ( $sum + $c->{ring}->value($_) ) * $c->{t}
        for $s->{a}, _xor( $s->{b}, _nh( $c, $m, $s->{parity}, $C{parity_key} ) );
    return between_chunks($sum);
}

sub after_run ( $c, $m, $s, $run ) {
    my $j    = $s->{runs} + 1;
    my $z    = first { $j >> $_ & 1 } 0 .. 5;
    my %next = ( sum => $s->{sum}, runs => $j, parity => _xor( $s->{parity}, $run ) );
    $next{a} = _xor( $s->{a}, _nh( $c, $m, $run, $C{run_keys} + $RUN * ( $j - 1 ) ) );
    $next{b} = _xor( $s->{b}, slice( zeros($z) . $next{a}, 0, 128 ) );
    return $j == $RUNS ? _end_chunk( $c, $m, \%next ) : \%next;
}

# `length` is in bytes.
sub digest ( $c, $m, $s, $length ) {
    $s = _end_chunk( $c, $m, $s ) if $s->{runs};
    return ( $s->{sum} + $c->{ring}->value( zeros(3) . $length ) ) * $c->{t};
}

# ---- The kernels ----

sub _core ($suffix) {
    return with_table( { %C, vector => vector_size($suffix) } );
}

# What the sums stand for, with so many runs of a chunk in them.
sub _state ( $c, $read, $runs ) {
    my %s   = map { $_ => _xor( pieces( $read->( $C{$_}, $c->{vector} ), 128 ) ) } qw(a b sum);
    my $sum = $c->{ring}->value( $s{sum} );
    return between_chunks($sum) if !$runs;
    return { %s, sum => $sum, runs => $runs, parity => $read->( $C{parity}, $RUN ) };
}

sub _absorb ( $routine, $suffix ) {
    my $c    = _core($suffix);
    my $sums = region( 'sums', $C{sums}, writable => [ [ 0, $C{sums} ] ] );
    my $size = [ $RUN, 0 ];
    my $data = region( 'data', $size );
    return prove_resumable(
        $routine,
        data      => $data,
        state     => $sums,
        phases    => $RUNS,
        arguments => sub ($runs) { ( $c->{core}, $sums, $data, $size, $runs * $RUN ) },
        check     => sub ( $m, $runs, $count, $before, $after ) {
            my $s = _state( $c, $before, $runs );
            $s = after_run( $c, $m, $s, $m->load( offset_by( $data, $RUN * $_ ), $RUN ) )
                for 0 .. $count - 1;
            my $got = _state( $c, $after, $s->{runs} );
            expect_equal( 'the sum', $got->{sum}, $s->{sum} );
            my ( $x, $y ) = map { [ pieces( join( q{}, @{$_}{qw(a b parity)} ), 128 ) ] } $got, $s;
            expect_equal( "a chunk's state", map { $c->{ring}->value($_) } $x->[$_], $y->[$_] )
                for keys @{$x};
        },
    );
}

# For each count of whole runs in the last chunk, and any rest.
# `check` gets a pm_clhash128_message, its length and its digest.
sub _for_each_ending ( $c, $is_written, $check ) {
    my @rests = any_number(7);
    my ( $m, $bits ) = (
        Proof::Machine->new( 0, 0 ),
        join q{}, map { unknown(64) } 1 .. ( $C{tail} + $RUN ) / 8
    );
    my $read = sub ( $at, $size ) { slice( $bits, 8 * $at, 8 * $size ) };
    for my $runs ( 0 .. $RUNS - 1 ) {
        for my $rest (@rests) {
            my $length  = $rest . constant( $runs, 5 ) . unknown(49) . zeros(3);
            my $message = region(
                'the message', $C{tail} + $RUN,
                holds    => { 0 => $bits },
                writable => [ $is_written ? [ 0, $C{sums} ] : () ]
            );
            my $s = _state( $c, $read, $runs );
            $s = after_run( $c, $m, $s, $read->( $C{tail}, $RUN ) ) if $rest ne $rests[0];
            $check->( $message, $length, digest( $c, $m, $s, $length ) );
        }
    }
    return;
}

sub _finish ( $routine, $suffix ) {
    my ( $c, $pad ) = ( _core($suffix), region( 'pad', 16 ) );
    my $check = sub ( $message, $length, $digest ) {
        my $tag = region( 'tag', 16, writable => 1 );
        my $m   = call( $routine, $c->{core}, $message, offset_by( $message, $C{tail} ),
            $length, $pad, $tag );
        my ( $got, $addend ) = map { $c->{ring}->value( $m->load( $_, 16 ) ) } $tag, $pad;
        expect_equal( 'the tag', $got, $digest + $addend );
    };
    return _for_each_ending( $c, 0, $check );
}

# The tag's block, with its first round key, is guessed from what meets the S-box after the pad's 14
# rounds, and then checked. Three more shifts of the rows undo one.
sub _encrypted ( $routine, $suffix ) {
    my ( $c, $aes, $block ) = ( _core($suffix), region( 'aes', 2 * $C{aes} ), unknown(128) );
    my $iv  = holding( iv => $block );
    my $pad = encrypted( $block, round_keys_at( $aes, 14 ) );
    my ( $first_key, @keys ) = round_keys_at( offset_by( $aes, $C{aes} ), 14 );
    my $check = sub ( $message, $length, $digest ) {
        local $Proof::Operations::SUBSTITUTED = my $seen = [];
        my $tag   = region( 'tag', 16, writable => 1 );
        my $m     = call( $routine, $c->{core}, $message, $iv, $length, $aes, $tag );
        my $keyed = shift_rows( shift_rows( shift_rows( $seen->[14] // die "it has no AES\n" ) ) );
        my ( $got, @addends ) = map { $c->{ring}->value($_) } $keyed, $pad, $first_key;
        expect_equal( 'the sum', $got, $digest + $addends[0] + $addends[1] );
        expect_same( 'the tag', $m->load( $tag, 16 ), encrypted( $keyed, zeros(128), @keys ) );
        expect_same(
            'the sum of a new message',
            $m->load( offset_by( $message, $C{sum} ), $c->{vector} ),
            zeros( 8 * $c->{vector} )
        );
    };
    return _for_each_ending( $c, 1, $check );
}

sub rules () {
    return [ qr/clhash128_powers_\w+/ => sub ($routine) { fills_table( \%C, $routine ) } ],
        [ qr/clhash128_absorb_(\w+)/ => \&_absorb ], [ qr/clhash128_finish_(\w+)/ => \&_finish ],
        [ qr/clhash128_encrypted_(\w+)/ => \&_encrypted ];
}

1;
