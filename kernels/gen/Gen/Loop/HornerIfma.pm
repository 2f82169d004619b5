package Gen::Loop::HornerIfma;

# Horner's rule on marked 16-byte blocks in AVX-512: eight blocks a step, four steps to a carry.
#
# Lane i runs Horner's rule in r^8 over blocks i, i + 8, ... At the end, with n blocks left over,
# it is multiplied by r^(8 + n - i), and left-over block i by r^(n - i).
#
# The table has a row for each limb: r^32 down to r, then eight zeros. So the weights at the end are
# two unaligned loads, and a lane without a left-over block, which a mask keeps from being read,
# meets a zero.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp qw(confess);

use Gen::Field::Ifma;
use Gen::Field::Words;
use Gen::Prime;

my $STEPS = 4;
my $STEP  = 128;
my $ROW   = 64 * ( $STEPS + 1 );

sub _field ( $r, $prime ) {
    return Gen::Field::Ifma->for_routine( $r, $prime )->with_limb_spacing($ROW);
}

sub _power_at ( $r, $exponent ) {
    return $r->at( 'table', 8 * ( 8 * $STEPS - $exponent ) );
}

sub _seed ($f) {
    my $r = $f->routine;
    $r->block(
        sub {
            my @powers = map { $r->at( 'powers', $_ * Gen::Prime::element_size() ) } reverse 0 .. 3;
            my $factor = $f->add( $f->gather( ( $powers[0] ) x 4, (undef) x 4 ),
                [ $f->lanes->pattern( (0) x 4, (1) x 4 ) ] );
            $f->store_limbs( _power_at( $r, 8 ), $f->reduce( $f->multiply( $f->gather( (@powers) x 2 ), $factor ) ) );
            $f->store_limbs( _power_at( $r, 0 ), [] );
        }
    );
    for my $exponents ( [ 8, 8 ], [ 8, 16 ], [ 16, 16 ] ) {
        my ( $run, $factor ) = @{$exponents};
        $r->block(
            sub {
                my $product = $f->multiply( $f->load_limbs( _power_at( $r, $run ) ),
                    $f->broadcast_limbs( _power_at( $r, $factor ) ) );
                $f->store_limbs( _power_at( $r, $run + $factor ), $f->reduce($product) );
            }
        );
    }
    return;
}

# Eight marked blocks, from their two vectors.
sub _blocks ( $f, @vectors ) {
    my $lanes = $f->lanes;
    my $words = $lanes->deinterleave(@vectors);
    return $f->marked( $f->from_bits( sub ( $from, $to ) { $lanes->bits_of( $words, $from, $to ) } ) );
}

sub _step ( $f, $index ) {
    return _blocks( $f, map { $f->lanes->load( $f->routine->at( 'data', $STEP * $index + $_ ) ) } 0, 64 );
}

# The last step is only added, and the product that waits for the lanes comes last.
sub _strides ( $f, $lanes, $steps ) {
    my $r     = $f->routine;
    my $power = sub ($count) { $f->broadcast_limbs( _power_at( $r, 8 * $count ) ) };
    my $body  = sub {
        my $sum = _step( $f, $steps - 1 );
        $sum = $f->multiply( _step( $f, $_ ), $power->( $steps - 1 - $_ ), $sum ) for 0 .. $steps - 2;
        $f->assign( $lanes, $f->multiply( $f->current($lanes), $power->($steps), $sum ) );
    };
    return $r->for_each_run( $STEP * $steps, sub { $r->block($body) } );
}

sub _ending ( $f, $lanes ) {
    my $r = $f->routine;
    $r->counter( 'words', 'size' );
    $r->counter( 'mask',  0 );
    $r->control( @{$_} ) for [qw(shr words 4)], [qw(add words words)], [qw(bts mask words)], [qw(sub mask 1)];
    $r->set_mask( 'k1', 'mask' );
    $r->control(qw(shr mask 8));
    $r->set_mask( 'k2', 'mask' );
    $r->control( @{$_} ) for [qw(imul words -4)], [qw(and size 15)];

    # The lanes' sum goes through the end of the table, where no weight lies.
    my $sums  = $r->at( 'table', 3 * $ROW );
    my $plain = $f->with_limb_spacing(64);
    $r->block(
        sub {
            my $weights = sub ($exponent) {
                $f->load_limbs( $r->at( 'table', _power_at( $r, $exponent )->{offset}, 'words' ) );
            };
            my $tail = _blocks( $f, map { $f->lanes->load_masked( $r->at( 'data', 64 * $_ ), 'k' . ( $_ + 1 ) ) } 0, 1 );
            my $sum  = $f->multiply( $f->take($lanes), $weights->(8), $f->multiply( $tail, $weights->(0) ) );
            $plain->store_limbs( $sums, $f->reduce($sum) );
        }
    );
    my $scalar = Gen::Field::Words->new( $r, $f->prime );
    return $r->block( sub { $scalar->store( $r->at('h'), $plain->lane_as_words( $scalar, $sums, 0 .. 7 ) ) } );
}

sub _absorb ($f) {
    my ( $r, $lanes ) = ( $f->routine );
    $r->release('stride');
    $r->block( sub { $lanes = $f->hold( $f->add( _step( $f, 0 ), $f->gather( $r->at('h'), (undef) x 7 ) ) ) } );
    $r->advance($STEP);
    _strides( $f, $lanes, $_ ) for $STEPS, 1;
    _ending( $f, $lanes );
    return $r->result('size');
}

# Returns the members of pm_horner_kernels.
sub emit ( $file, $prefix, $prime ) {
    confess 'these loads need 16-byte blocks' if $prime->{block} != 16;
    my @absorb = ( 'pm_element *h', 'const pm_element *powers', 'const uint8_t *data',
        'size_t size', 'uint8_t *table', 'size_t stride' );
    return {
        header_size => 0,
        powers => 4,
        group_size  => 3 * $ROW + 3 * 64,
        max_groups  => 1,
        group_span  => $STEPS * $STEP,
        least_size  => 2 * $STEP,
        repaid_from => 3 * $STEP,
        seed        => $file->routine(
            "${prefix}_seed", [ 'uint8_t *table', 'const pm_element *powers' ],
            sub ($r) { _seed( _field( $r, $prime ) ) }, vector => 'zmm'
        ),
        absorb => $file->routine( "${prefix}_absorb", \@absorb, sub ($r) { _absorb( _field( $r, $prime ) ) }, vector => 'zmm' ),
    };
}

1;
