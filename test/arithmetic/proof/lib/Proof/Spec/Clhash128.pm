package Proof::Spec::Clhash128;

# The kernels of hash/clhash128.h, in the terms of docs/algorithms.md.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(first reduce);

use Proof::Bits            qw(:all);
use Proof::Claim           qw(expect_equal);
use Proof::Loop::Resumable qw(prove_resumable);
use Proof::Machine         qw(offset_by region);
use Proof::Prover          qw(call);
use Proof::Sizes           qw(in_c fields vector_size);
use Proof::Spec::Polyval   qw(with_table fills_table);

my %C = in_c(
    ['hash/clhash128.h'],
    fields( 'pm_clhash128_sums', qw(parity a b sum) ),
    fields( 'pm_clhash128_key',  qw(run_keys parity_key powers halves) ),
    sums  => 'sizeof(pm_clhash128_sums)',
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

# What the sums stand for, with so many runs of a chunk in them.
sub _state ( $c, $read, $runs ) {
    my %s   = map { $_ => _xor( pieces( $read->( $C{$_}, $c->{vector} ), 128 ) ) } qw(a b sum);
    my $sum = $c->{ring}->value( $s{sum} );
    return between_chunks($sum) if !$runs;
    return { %s, sum => $sum, runs => $runs, parity => $read->( $C{parity}, $RUN ) };
}

sub _absorb ( $layout, $routine ) {
    my $c    = with_table($layout);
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

# For each count of whole runs in the last chunk, and each lowest set bit, or none, of the rest.
sub _finish ( $layout, $routine ) {
    my $c = with_table($layout);
    my ( $sums, $tail, $pad ) = map { region( 'an input', $_ ) } $C{sums}, $RUN, 16;
    my @rests =
        ( zeros(7), map { slice( zeros($_) . constant( 1, 1 ) . unknown(6), 0, 7 ) } 0 .. 6 );
    for my $runs ( 0 .. $RUNS - 1 ) {
        for my $rest (@rests) {
            my $length = $rest . constant( $runs, 5 ) . unknown(49) . zeros(3);
            my $tag    = region( 'tag', 16, writable => 1 );
            my $m      = call( $routine, $c->{core}, $sums, $tail, $length, $pad, $tag );
            my $read   = sub ( $at, $size ) { $m->load( offset_by( $sums, $at ), $size ) };
            my $s      = _state( $c, $read, $runs );
            $s = after_run( $c, $m, $s, $m->load( $tail, $RUN ) ) if $rest ne $rests[0];
            my ( $got, $addend ) = map { $c->{ring}->value( $m->load( $_, 16 ) ) } $tag, $pad;
            expect_equal( 'the tag', $got, digest( $c, $m, $s, $length ) + $addend );
        }
    }
    return;
}

my %PROOFS = ( powers => \&fills_table, absorb => \&_absorb, finish => \&_finish );

sub proofs (@names) {
    my @proofs;
    for my $name (@names) {
        my ( $kind, $suffix ) = $name =~ /^pm_clhash128_(powers|absorb|finish)_(\w+)$/ or next;
        my $layout = { %C, vector => vector_size($suffix) };
        push @proofs,
            { names => [$name], run => sub ($routine) { $PROOFS{$kind}->( $layout, $routine ) } };
    }
    return @proofs;
}

1;
