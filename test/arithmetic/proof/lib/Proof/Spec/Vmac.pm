package Proof::Spec::Vmac;

# The kernels of hash/vmac.h that take in chunks, in the terms of docs/algorithms.md.

use v5.26;
use warnings;
use experimental qw(signatures);

use Proof::Bits    qw(:all);
use Proof::Claim   qw(expect_at_most expect_equal);
use Proof::Machine qw(fill offset_by region);
use Proof::Prover  qw(call prove_fold);
use Proof::Ring;

my ( $UNIT, $CHUNK, $LANES_AT, $LANE_SIZE ) = ( 16, 128, 144, 56 );
my $SUM_MAX = two_to(127) + ones(64);

# A core with any keys and sums, as one of its lanes sees it: {ring, core, lane, y, r}.
sub _core ( $lanes, $lane ) {
    my @homes = map { $LANES_AT + $LANE_SIZE * $_ } 0 .. $lanes - 1;
    my $core =
        region( 'core', $homes[-1] + $LANE_SIZE, writable => [ map { [ $_, $_ + 16 ] } @homes ] );
    my $c = { ring => Proof::Ring->new( ones(127) ), core => $core, lane => $lane };
    for my $i ( keys @homes ) {
        my $y = unknown_up_to( $SUM_MAX, 128 );
        my $r = and_of( unknown(128), constant( '0x' . '1fffffff' x 4, 128 ) );
        fill( $core, $homes[$i], $y . $r . zeros(1) . slice( $r, 64, 63 ) );
        @{$c}{qw(y r)} = map { $c->{ring}->value($_) } $y, $r if $i == $lane;
    }
    return $c;
}

# y r + (NH mod 2^126), where NH is summed in two words.
sub _step ( $c, $m, $y, $data, $units ) {
    my ( $low, $high ) = ( zeros(64), zeros(64) );
    for my $at ( map { $UNIT * $_ } 0 .. $units - 1 ) {
        my @places = ( offset_by( $data, $at ), offset_by( $c->{core}, $at + $UNIT * $c->{lane} ) );
        my ( $words, $keys ) = map { [ pieces( $m->load( $_, $UNIT ), 64 ) ] } @places;
        my $product = product( map { slice( sum( $words->[$_], $keys->[$_] ), 0, 64 ) } 0, 1 );
        my $first   = sum( $low, slice( $product, 0, 64 ) );
        $high = slice( sum( $high, slice( $product, 64, 64 ), slice( $first, 64, 1 ) ), 0, 64 );
        $low  = slice( $first,                                                          0, 64 );
    }
    return $y * $c->{r} + $c->{ring}->value( $low . slice( $high, 0, 62 ) );
}

sub _result ( $c, $m ) {
    my $y = $m->load( offset_by( $c->{core}, $LANES_AT + $LANE_SIZE * $c->{lane} ), 16 );
    expect_at_most( 'the sum', $SUM_MAX, $y );
    return [ $y, 1 ];
}

sub _absorb ( $routine, @lane ) {
    my ( $c, $data ) = ( _core(@lane), region( 'data', [ $CHUNK, 0 ] ) );
    return prove_fold(
        $routine,
        ring      => $c->{ring},
        arguments => [ $c->{core}, $data, [ 1, 0 ] ],
        data      => $data,
        least     => 1,
        start     => $c->{y},
        block     => $CHUNK,
        step      =>
            sub ( $m, $y, $at ) { _step( $c, $m, $y, offset_by( $data, $at ), $CHUNK / $UNIT ) },
        result => sub ($m) { _result( $c, $m ) },
    );
}

sub _absorb_short ( $routine, @lane ) {
    for my $units ( 0 .. $CHUNK / $UNIT ) {
        my ( $c, $data ) = ( _core(@lane), region( 'data', $UNIT * $units ) );
        my $m = call( $routine, $c->{core}, $data, $units );
        expect_equal( 'the sum', $c->{ring}->total( _result( $c, $m ) ),
            _step( $c, $m, $c->{y}, $data, $units ) );
    }
    return;
}

sub proofs (@names) {
    my @proofs;
    for my $name (@names) {
        my ( $is_short, $lanes ) = $name =~ /^pm_vmac_absorb(_short)?_[a-z]+_([12])$/ or next;
        my $prove = $is_short ? \&_absorb_short : \&_absorb;
        push @proofs, {
            names => [$name],
            run   => sub ($routine) { $prove->( $routine, $lanes, $_ ) for 0 .. $lanes - 1 }
        };
    }
    return @proofs;
}

1;
