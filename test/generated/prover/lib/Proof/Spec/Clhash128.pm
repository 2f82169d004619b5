package Proof::Spec::Clhash128;

# The kernels of hash/clhash128.h, in the terms of docs/algorithms.md.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(first reduce);

use Proof::Bits            qw(:all);
use Proof::Claim           qw(expect_equal expect_same);
use Proof::Loop::Resumable qw(prove_resumable);
use Proof::Loop::Whole     qw(prove_whole to_the_end);
use Proof::Machine         qw(contents offset_by region);
use Proof::Operations      qw(shift_rows);
use Proof::Prover          qw(call);
use Proof::Sizes           qw(in_c fields vector_size);
use Proof::Spec::Aes       qw(encrypted round_keys_at);
use Proof::Spec::Polyval   qw(with_table fills_table);

my %C = in_c(
    ['hash/clhash128.h'],
    fields( 'pm_clhash128_sums', qw(parity a b sum) ),
    fields( 'pm_clhash128_key',  qw(run_keys parity_key powers halves) ),
    sums => 'sizeof(pm_clhash128_sums)',
    ( map { $_ => "offsetof(pm_clhash128_message, $_)" } qw(tail block) ),
    length => 'offsetof(pm_clhash128_message, stream.length)',
    aes    => 'sizeof(pm_aes_key)',
    count  => 'PM_CLHASH128_POWERS',
    run    => 'PM_CLHASH128_RUN',
    runs   => 'PM_CLHASH128_CHUNK / PM_CLHASH128_RUN'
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

sub _expect_same_chunk ( $c, @states ) {
    my ( $x, $y ) = map { [ pieces( join( q{}, @{$_}{qw(a b parity)} ), 128 ) ] } @states;
    expect_equal( "a chunk's state", map { $c->{ring}->value($_) } $x->[$_], $y->[$_] )
        for keys @{$x};
    return;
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
            _expect_same_chunk( $c, $got, $s );
        },
    );
}

# For each count of whole runs in the last chunk, and any rest.
sub _finish ( $routine, $suffix ) {
    my ( $c, @rests ) = ( _core($suffix), any_number(7) );
    my ( $sums, $tail, $pad ) =
        ( region( 'sums', $C{sums} ), region( 'tail', $RUN ), region( 'pad', 16 ) );
    my $read = sub ( $at, $size ) { contents( offset_by( $sums, $at ), $size ) };
    for my $runs ( 0 .. $RUNS - 1 ) {
        for my $rest (@rests) {
            my $length = $rest . constant( $runs, 5 ) . unknown(49) . zeros(3);
            my $tag    = region( 'tag', 16, writable => 1 );
            my $m      = call( $routine, $c->{core}, $sums, $tail, $length, $pad, $tag );
            my $s      = _state( $c, $read, $runs );
            $s = after_run( $c, $m, $s, contents( $tail, $RUN ) ) if $rest ne $rests[0];
            my ( $got, $addend ) = map { $c->{ring}->value( $m->load( $_, 16 ) ) } $tag, $pad;
            expect_equal( 'the tag', $got, digest( $c, $m, $s, $length ) + $addend );
        }
    }
    return;
}

# Runs a paused path to its end, where `block` must be the AES of `sum` under these round keys. The
# block, with its first round key, is guessed from what meets the S-box in the last 14 rounds, and
# then checked. Three more shifts of the rows undo one.
sub _ends_encrypted ( $c, $paused, $block, $sum, $keys ) {
    local $Proof::Operations::SUBSTITUTED = my $seen = [];
    my ( $end, $first_key, @keys ) = ( to_the_end($paused), @{$keys} );
    my $keyed = shift_rows( shift_rows( shift_rows( $seen->[-14] // die "it has no AES\n" ) ) );
    expect_equal( 'the sum', $c->{ring}->value($keyed), $sum + $c->{ring}->value($first_key) );
    expect_same( 'the tag', $end->load( $block, 16 ), encrypted( $keyed, zeros(128), @keys ) );
    return $end;
}

# The fold's blocks are chunks. The length is whatever the stream has.
sub _whole ( $routine, $suffix ) {
    my ( $c, $iv, $length ) = ( _core($suffix), unknown(128), unknown(61) . zeros(3) );
    my ( $ring, $masks )    = ( $c->{ring}, $c->{vector} == 64 );
    my ( $aes, $data )      = ( region( 'aes', 2 * $C{aes} ), region( 'data', [ 1, 0 ] ) );
    my $message = region(
        'the message', $C{block} + 16,
        writable => [ [ 0, $C{sums} ], [ $C{ $masks ? 'tail' : 'block' }, $C{block} + 16 ] ],
        holds    => { $C{block} => $iv, $C{length} => $length }
    );
    my ( $tail, $block ) = map { offset_by( $message, $C{$_} ) } qw(tail block);
    my $pad  = $ring->value( encrypted( $iv, round_keys_at( $aes, 14 ) ) );
    my @keys = round_keys_at( offset_by( $aes, $C{aes} ), 14 );

    my $stored = sub ( $m, $whole ) {
        my $read = sub ( $at, $size ) { $m->load( offset_by( $message, $at ), $size ) };
        _state( $c, $read, $whole / $RUN % $RUNS );
    };
    my $after_runs = sub ( $m, $sum, $from, $count ) {
        reduce { after_run( $c, $m, $a, $m->load( offset_by( $data, $from + $RUN * $b ), $RUN ) ) }
            between_chunks($sum), 0 .. $count - 1;
    };
    my $result = sub ( $m, $whole ) {
        my $s = $stored->( $m, $whole );
        _expect_same_chunk( $c, $s,
            $after_runs->( $m, $s->{sum}, $whole - $RUN * $s->{runs}, $s->{runs} ) );
        map { [ $_, 1 ] } pieces( $m->load( offset_by( $message, $C{sum} ), $c->{vector} ), 128 );
    };
    my $ends = sub ( $paused, $whole, $short ) {
        my $s = $stored->( $paused, $whole );
        $s = after_run( $c, $paused, $s, $short ) if $short ne q{};
        my $sum = digest( $c, $paused, $s, $length ) + $pad;
        my $end = _ends_encrypted( $c, $paused, $block, $sum, \@keys );
        expect_same( 'what is kept', map { $_->load( $message, $C{block} ) } $end, $paused );
    };
    return prove_whole(
        $routine,
        ring      => $ring,
        arguments => [ $c->{core}, $aes, $message, $data, [ 1, 0 ] ],
        data      => $data,
        least     => 0,
        start     => $ring->element(0),
        block     => $RUN * $RUNS,
        step      => sub ( $m, $sum, $at ) { $after_runs->( $m, $sum, $at, $RUNS )->{sum} },
        result    => $result,
        pause     => $block,
        short_of  => $RUN,
        tail      => $tail,
        copies    => $masks ? 64 : undef,
        ends      => $ends
    );
}

sub rules () {
    return [ qr/clhash128_powers_\w+/ => sub ($routine) { fills_table( \%C, $routine ) } ],
        [ qr/clhash128_absorb_(\w+)/ => \&_absorb ], [ qr/clhash128_finish_(\w+)/ => \&_finish ],
        [ qr/clhash128_whole_(\w+)/ => \&_whole ];
}

1;
