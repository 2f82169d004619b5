package Proof::Spec::Polyval;

# The kernels of hash/ghash.h and hash/clhash128.h, and the hash in GCM's stitched loop. A block is
# an element of POLYVAL's field (RFC 8452), and a step of POLYVAL is s = (s + block) key x^-128.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(first reduce);

use Proof::Bits            qw(:all);
use Proof::Claim           qw(expect_equal);
use Proof::Loop::Fold      qw(prove_fold);
use Proof::Loop::Resumable qw(prove_resumable);
use Proof::Machine         qw(fill offset_by region);
use Proof::Prover          qw(call);
use Proof::Ring;

my %BLOCKS = ( 128 => 1, 256 => 2, avx512 => 4, neon => 1 );    # in a vector, by a routine's suffix
my ( $RUN, $CHUNK ) = ( 128, 4096 );

# Offsets in pm_ghash_core and pm_clhash128_core, and the count of powers.
my %GHASH  = ( count => 32, powers => 0, sum => 1024, size => 1040 );
my %CLHASH = (
    count      => 4,
    parity_key => 4096,
    powers     => 4224,
    parity     => 4352,
    a          => 4480,
    b          => 4544,
    sum        => 4608,
    size       => 4672
);

# ---- Tables of key powers ----

# A core with any key. `t` is what a step multiplies by.
sub _core ( $layout, %options ) {
    my $ring = Proof::Ring->binary( [ 128, 127, 126, 121, 0 ] );
    my $c    = { %{$layout}, ring => $ring, key => unknown(128) };
    $c->{core} = region( 'core', $options{size} // $c->{size}, writable => $options{writable} );
    $c->{t}    = $ring->value( $c->{key} ) * $ring->element( two_to(128) )->inverse;
    fill( $c->{core}, $c->{powers} + 16 * ( $c->{count} - 1 ), $c->{key} );
    return $c;
}

# [offset, value] of each power, from the key up. The XORs of their words follow the powers.
sub _powers ($c) {
    my @values = $c->{ring}->value( $c->{key} );
    push @values, $values[-1] * $c->{t} while @values < $c->{count};
    return map { [ $c->{powers} + 16 * ( $c->{count} - 1 - $_ ), $values[$_] ] } keys @values;
}

sub _halves ($x) {
    return slice( xor_of( pieces( $x, 64 ) ), 0, 64 ) x 2;
}

sub _with_table (@arguments) {
    my $c      = _core(@arguments);
    my @powers = _powers($c);
    for my $i ( keys @powers ) {
        my ( $at, $value ) = @{ $powers[$i] };
        my $power = $i ? unknown(128) : $c->{key};
        $c->{ring}->assume( $value, [ $power, 0 ] ) if $i;
        fill( $c->{core}, $at,                    $power );
        fill( $c->{core}, $at + 16 * $c->{count}, _halves($power) );
    }
    return $c;
}

sub _load ( $m, $pointer, $offset, $size = 16 ) {
    return $m->load( offset_by( $pointer, $offset ), $size );
}

sub _check ( $c, $what, $x, $value ) {
    return expect_equal( $what, $c->{ring}->value($x), $value );
}

sub _fills_table ( $layout, $routine ) {
    my $c = _core( $layout,
        writable => [ [ $layout->{powers}, $layout->{powers} + 32 * $layout->{count} ] ] );
    my $m = call( $routine, $c->{core} );
    for ( _powers($c) ) {
        my ( $power, $halves ) = map { _load( $m, $c->{core}, $_ ) } $_->[0],
            $_->[0] + 16 * $c->{count};
        _check( $c, 'a power',            $power,  $_->[1] );
        _check( $c, 'the XOR of a power', $halves, $c->{ring}->value( _halves($power) ) );
    }
    return;
}

# ---- GHASH: POLYVAL on reversed bytes ----

sub _ghash ( $routine, $c, $data, @arguments ) {
    my ( $ring, $sum ) = ( $c->{ring}, unknown(128) );
    fill( $c->{core}, $c->{sum}, $sum );
    return prove_fold(
        $routine,
        ring      => $ring,
        arguments => [ $c->{core}, @arguments ],
        data      => $data,
        least     => 1,
        start     => $ring->value($sum),
        block     => 16,
        step      => sub ( $m, $s, $at ) {
            ( $s + $ring->value( join q{}, reverse pieces( _load( $m, $data, $at ), 8 ) ) ) *
                $c->{t};
        },
        result => sub ($m) { [ _load( $m, $c->{core}, $c->{sum} ), 1 ] },
    );
}

sub _ghash_absorb ($routine) {
    my $data = region( 'data', [ 16, 0 ] );
    return _ghash( $routine, _with_table( \%GHASH, writable => [ [ @GHASH{qw(sum size)} ] ] ),
        $data, $data, [ 16, 0 ] );
}

# The core goes on with a counter, keystream and round keys. The cipher's text is left unknown.
sub _gcm_stitched ( $batch, $routine ) {
    my $size   = [ $batch, 0 ];
    my $hashed = region( 'hashed', $size );
    my $c      = _with_table(
        \%GHASH,
        size     => $GHASH{size} + 80 + 240,
        writable => [ [ @GHASH{qw(sum size)} ] ]
    );
    return _ghash(
        $routine, $c, $hashed,
        region( 'out', $size, writable => 1 ),
        region( 'in',  $size ),
        $size, unknown(64), $hashed
    );
}

# ---- CLHASH-128 ----

sub _xor (@values) {
    return reduce {
        join q{}, map { slice( xor_of( slice( $a, $_, 64 ), slice( $b, $_, 64 ) ), 0, 64 ) }
            map { 64 * $_ } 0 .. width($a) / 64 - 1;
    } @values;
}

sub _nh ( $run, $key ) {
    my @w = pieces( _xor( $run, $key ), 64 );
    return _xor( map { slice( clmul( @w[ $_, $_ + 8 ] ), 0, 128 ) } 0 .. 7 );
}

# What the core stands for, with so many runs of a chunk in it. The sum is a value in the field.
sub _chunk_state ( $c, $read, $runs ) {
    my %s = map { $_ => _xor( pieces( $read->( $c->{$_}, 16 * $c->{blocks} ), 128 ) ) } qw(a b sum);
    @s{qw(sum runs parity)} =
        ( $c->{ring}->value( $s{sum} ), $runs, $read->( $c->{parity}, $RUN ) );
    @s{qw(a b parity)} = ( zeros(128), zeros(128), zeros( 8 * $RUN ) ) if !$runs;
    return \%s;
}

sub _add_run ( $c, $m, $s, $run ) {
    my $j = ++$s->{runs};
    my $z = first { $j >> $_ & 1 } 0 .. 5;
    $s->{a}      = _xor( $s->{a}, _nh( $run, _load( $m, $c->{core}, $RUN * ( $j - 1 ), $RUN ) ) );
    $s->{b}      = _xor( $s->{b}, slice( zeros($z) . $s->{a}, 0, 128 ) );
    $s->{parity} = _xor( $s->{parity}, $run );
    return;
}

sub _end_chunk ( $c, $m, $s ) {
    $s->{b} = _xor( $s->{b}, _nh( $s->{parity}, _load( $m, $c->{core}, $c->{parity_key}, $RUN ) ) );
    $s->{sum}  = ( $s->{sum} + $c->{ring}->value( $s->{$_} ) ) * $c->{t} for qw(a b);
    $s->{runs} = 0;
    return;
}

sub _clhash_absorb ( $blocks, $routine ) {
    my $c =
        _with_table( { %CLHASH, blocks => $blocks }, writable => [ [ @CLHASH{qw(parity size)} ] ] );
    my $size = [ $RUN, 0 ];
    my $data = region( 'data', $size );
    return prove_resumable(
        $routine,
        data      => $data,
        state     => $c->{core},
        phases    => $CHUNK / $RUN,
        arguments => sub ($runs) { ( $c->{core}, $data, $size, $runs * $RUN ) },
        check     => sub ( $m, $runs, $count, $before, $after ) {
            my $s = _chunk_state( $c, $before, $runs );
            for my $i ( 0 .. $count - 1 ) {
                _add_run( $c, $m, $s, _load( $m, $data, $RUN * $i, $RUN ) );
                _end_chunk( $c, $m, $s ) if $s->{runs} == $CHUNK / $RUN;
            }
            my $got = _chunk_state( $c, $after, $s->{runs} );
            expect_equal( 'the sum', $got->{sum}, $s->{sum} );
            return if !$s->{runs};
            my ( $x, $y ) = map { [ pieces( join( q{}, @{$_}{qw(a b parity)} ), 128 ) ] } $got, $s;
            _check( $c, "a chunk's state", $x->[$_], $c->{ring}->value( $y->[$_] ) ) for keys @{$x};
        },
    );
}

# For each count of whole runs in the last chunk, and each lowest set bit, or none, of the rest.
sub _clhash_finish ( $blocks, $routine ) {
    my $c = _with_table( { %CLHASH, blocks => $blocks } );
    my ( $tail, $mask, $pad ) = map { region( 'an input', $_ ) } $RUN, $RUN, 16;
    my @rests =
        ( zeros(7), map { slice( zeros($_) . constant( 1, 1 ) . unknown(6), 0, 7 ) } 0 .. 6 );
    for my $runs ( 0 .. $CHUNK / $RUN - 1 ) {
        for my $rest (@rests) {
            my $length = $rest . constant( $runs, 5 ) . unknown(49) . zeros(3);
            my $tag    = region( 'tag', 16, writable => 1 );
            my $m      = call( $routine, $c->{core}, $tail, $mask, $length, $pad, $tag );
            my $s = _chunk_state( $c, sub (@place) { _load( $m, $c->{core}, @place ) }, $runs );
            _add_run( $c, $m, $s, join q{},
                map { and_of( _load( $m, $tail, 8 * $_, 8 ), _load( $m, $mask, 8 * $_, 8 ) ) }
                    0 .. 15 )
                if $rest ne $rests[0];
            _end_chunk( $c, $m, $s ) if $s->{runs};
            my $digest = ( $s->{sum} + $c->{ring}->value( zeros(3) . $length ) ) * $c->{t};
            _check(
                $c, 'the tag',
                _load( $m, $tag, 0 ),
                $digest + $c->{ring}->value( _load( $m, $pad, 0 ) )
            );
        }
    }
    return;
}

# A proof for each name that this knows. `header` has the vectors in a batch of GCM.
sub proofs ( $header, @names ) {
    my @proofs;
    for my $name (@names) {
        my ( $kind,   $suffix ) = $name =~ /^pm_(\w+?)\d*_(128|256|avx512|neon)$/ or next;
        my ( $blocks, $vectors ) =
            ( $BLOCKS{$suffix}, $header =~ /PM_GCM_BATCH_$suffix (\d+)/i );
        my $run = {
            ghash_powers => sub ($routine) { _fills_table( \%GHASH, $routine ) },
            ghash_absorb => \&_ghash_absorb,
            gcm_stitched => sub ($routine) { _gcm_stitched( 16 * $blocks * $vectors, $routine ) },
            clhash128_powers => sub ($routine) { _fills_table( \%CLHASH, $routine ) },
            clhash128_absorb => sub ($routine) { _clhash_absorb( $blocks, $routine ) },
            clhash128_finish => sub ($routine) { _clhash_finish( $blocks, $routine ) },
        }->{$kind};
        push @proofs, { names => [$name], run => $run } if $run;
    }
    return @proofs;
}

1;
