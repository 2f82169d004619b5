package Proof::Spec::Vmac;

# The kernels of hash/vmac.h, in the terms of draft-krovetz-vmac-01.

use v5.26;
use warnings;
use experimental qw(signatures);

use Proof::Bits       qw(:all);
use Proof::Claim      qw(expect_at_most expect_equal);
use Proof::Loop::Fold qw(prove_fold);
use Proof::Machine    qw(fill holding offset_by region);
use Proof::Prover     qw(call);
use Proof::Residue    qw(expect_least_residue expect_padded);
use Proof::Ring;
use Proof::Sizes qw(in_c fields);

my %C = in_c(
    ['hash/vmac.h'],
    fields( 'pm_vmac_lane', qw(key doubled_high last) ),
    lanes  => 'offsetof(pm_vmac_core, lanes)',
    unit   => 'PM_VMAC_UNIT',
    chunk  => 'PM_VMAC_CHUNK',
    offset => 'PM_VMAC_LAST_OFFSET'
);
my ( $UNIT, $CHUNK, $LANES_AT, $LANE_SIZE ) = @C{qw(unit chunk lanes size)};
my $SUM_MAX      = two_to(127) + ones(64);
my $LAST_MODULUS = two_to(64) - $C{offset};

sub ring_of_sum () {
    return Proof::Ring->new( ones(127) );
}

# Any keys and sums, as one of the lanes sees them: {ring, core, sums, lane, y, r, last}.
sub _core ( $lanes, $lane ) {
    my @homes = map { $LANES_AT + $LANE_SIZE * $_ } 0 .. $lanes - 1;
    my $core  = region( 'core', $homes[-1] + $LANE_SIZE );
    my $sums  = region( 'sums', 16 * $lanes, writable => 1 );
    my $c     = { ring => ring_of_sum(), core => $core, sums => $sums, lane => $lane };
    for my $i ( keys @homes ) {
        my $y         = unknown_up_to( $SUM_MAX, 128 );
        my $r         = and_of( unknown(128), constant( '0x' . '1fffffff' x 4, 128 ) );
        my @last_keys = map { unknown_up_to( $LAST_MODULUS - 1, 64 ) } 1, 2;
        my %holds     = (
            key          => $r,
            doubled_high => zeros(1) . slice( $r, 64, 63 ),
            last         => join q{},
            @last_keys
        );
        fill( $core, $homes[$i] + $C{$_}, $holds{$_} ) for sort keys %holds;
        fill( $sums, 16 * $i,             $y );
        @{$c}{qw(y r last)} = ( ( map { $c->{ring}->value($_) } $y, $r ), \@last_keys )
            if $i == $lane;
    }
    return $c;
}

# y r + (NH mod 2^126), where NH is summed in two words.
sub step ( $c, $m, $y, $data, $units ) {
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
    my $y = $m->load( offset_by( $c->{sums}, 16 * $c->{lane} ), 16 );
    expect_at_most( 'the sum', $SUM_MAX, $y );
    return [ $y, 1 ];
}

sub _absorb ( $routine, @lane ) {
    my ( $c, $data ) = ( _core(@lane), region( 'data', [ $CHUNK, 0 ] ) );
    return prove_fold(
        $routine,
        ring      => $c->{ring},
        arguments => [ @{$c}{qw(core sums)}, $data, [ 1, 0 ] ],
        data      => $data,
        least     => 1,
        start     => $c->{y},
        block     => $CHUNK,
        step => sub ( $m, $y, $at ) { step( $c, $m, $y, offset_by( $data, $at ), $CHUNK / $UNIT ) },
        result => sub ($m) { _result( $c, $m ) },
    );
}

sub _absorb_short ( $routine, @lane ) {
    for my $units ( 0 .. $CHUNK / $UNIT ) {
        my ( $c, $data ) = ( _core(@lane), region( 'data', $UNIT * $units ) );
        my $m = call( $routine, @{$c}{qw(core sums)}, $data, $units );
        expect_equal(
            'the sum',
            $c->{ring}->total( _result( $c, $m ) ),
            step( $c, $m, $c->{y}, $data, $units )
        );
    }
    return;
}

# The first sum that takes in x, and its other operand.
sub _sum_with ($x) {
    my ($run) = runs($x) or return;
    for my $node ( map { node($_) } $run->[0] .. node_count() - 1 ) {
        my @others = grep { $_ ne $x } map { slice( $_, 0, 64 ) } @{ $node->{operands} };
        return $node->{bits}, $others[0] if $node->{is_sum} && @others < @{ $node->{operands} };
    }
    return;
}

# The last layer divides the least residue of this by 2^64 - 2^32, with quotient q and remainder s.
sub last_sum ( $c, $y, $tail_bits ) {
    return $y + $c->{ring}->value( zeros(64) . $tail_bits );
}

# The digest is the least residue of this. Returns its ring too.
sub last_product ( $c, $q, $s ) {
    my $ring = Proof::Ring->new($LAST_MODULUS);
    my ( $k1, $k2 ) = map { $ring->value($_) } @{ $c->{last} };
    return $ring, ( $ring->value($q) + $k1 ) * ( $ring->value($s) + $k2 );
}

# y, q and s are guessed from the sums that take the last keys, and then checked. A pad of 0 shows
# the digest.
sub _finish ( $routine, $lanes, $lane ) {
    my ( $c, $length, $pads ) =
        ( _core( $lanes, $lane ), unknown_up_to( 8 * $CHUNK - 1, 64 ), unknown( 64 * $lanes ) );
    my $run = sub ($pad) {
        my $out   = region( 'tag', 8 * $lanes, writable => 1 );
        my @parts = ( @{$c}{qw(core sums)}, $length, holding( pad => $pad ) );
        return reversed( call( $routine, @parts, $out )->load( offset_by( $out, 8 * $lane ), 8 ) );
    };
    my ( $digest, $tag ) = map { $run->($_) } zeros( 64 * $lanes ), $pads;
    my ( $q, $s ) = map { ( _sum_with($_) )[1] // die "a last key is not added\n" } @{ $c->{last} };
    my $sum    = last_sum( $c, $c->{y}, $length );
    my $low    = node( ( runs($s) )[0][0] )->{bits};
    my ($high) = _sum_with( slice( $low, 64, 64 ) );
    die "y is not found\n" if !$high;
    my $y = slice( $low, 0, 64 ) . slice( $high, 0, 63 );
    expect_least_residue( 'y', $c->{ring}, $sum, $y, 127 );

    # The divisor is 2^32 (2^32 - 1). As 2^32 - 1 is odd, an equation modulo 2^64 fixes q.
    my ( $digits, $words ) = map { Proof::Ring->new( $_, 'linear' ) } ones(32), two_to(64);
    my $upper = slice( $y, 32, 95 );
    my @rest =
        expect_least_residue( 's', $digits, $digits->value($upper), slice( $s, 32, 32 ), 32 );
    expect_equal( 'the low half of s', map { $words->value( slice( $_, 0, 32 ) ) } $s, $y );
    expect_equal( 'q', $words->total( [ $q, ones(32) ], @rest ), $words->value($upper) );

    expect_least_residue( 'the digest', last_product( $c, $q, $s ), $digest, 64 );
    return expect_padded( $tag, $digest, reversed( slice( $pads, 64 * $lane, 64 ) ) );
}

sub _each_lane ( $routine, $kind, $lanes ) {
    my %proofs = ( absorb => \&_absorb, absorb_short => \&_absorb_short, finish => \&_finish );
    $proofs{$kind}->( $routine, $lanes, $_ ) for 0 .. $lanes - 1;
    return;
}

sub rules () {
    return [ qr/vmac_(\w+)_[a-z]+_([12])/ => \&_each_lane ];
}

1;
