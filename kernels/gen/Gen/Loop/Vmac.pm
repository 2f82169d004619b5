package Gen::Loop::Vmac;

# VMAC's hash under a pm_vmac_core at `core`. hash/vmac_portable.c explains the arithmetic. A lane
# is one 64-bit word of the tag, with a key and a sum of its own: no vector is involved.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::IR::Bound  qw(big ones power_of_two require_at_most);
use Gen::IR::Layout qw(array bytes number struct rows);

my ( $UNIT, $CHUNK ) = ( 16, 128 );

my $SUM_MAX     = power_of_two(127) + ones(64);
my $KEY_MAX     = big('0x1fffffff1fffffff');
my $LAST_OFFSET = 257;

# Of pm_vmac_core.
sub layout () {
    my $lane = struct(
        key          => rows( 1, 16, $KEY_MAX ),
        doubled_high => rows( 1, 8,  2 * $KEY_MAX ),
        last         => rows( 1, 16, ones(64) - $LAST_OFFSET ),
    );
    return struct( nh => bytes( $CHUNK + $UNIT ), lanes => array( $lane, 2 ) );
}

sub sums_layout () {
    return array( number( 16, $SUM_MAX ), 2 );
}

sub _field ( $r, $lane, $name, $word = 0 ) {
    return $r->field( 'core', 'lanes', $lane, $name )->plus( 8 * $word );
}

# ---- NH and the polynomial ----

# Each lane's total, which may be undef, plus its next term of NH, modulo 2^128.
sub _add_unit ( $r, $w, $data, $key, @totals ) {
    my @words = map { $w->load_word( $data->plus( 8 * $_ ) ) } 0, 1;
    for my $total (@totals) {
        my @factors =
            map { $w->word_add_wrapping( $words[$_], $w->load_word( $key->plus( 8 * $_ ) ) ) } 0, 1;
        my $product = $w->number( [ $w->wide_product(@factors) ] );
        $total = $total ? $w->add( $total, $product, wrap => 2 ) : $product;
        $key   = $key->plus($UNIT);
    }
    return @totals;
}

# The lane's sum y becomes y k + (nh mod 2^126), modulo 2^127 - 1. It can stay in memory, since NH
# takes longer than this chain does.
sub _step ( $r, $w, $lane, $nh ) {
    my $home = $r->field( 'sums', $lane );
    my ( $k0, $k1 ) = map { $w->load_word( _field( $r, $lane, 'key', $_ ) ) } 0, 1;
    my $doubled = $w->load_word( _field( $r, $lane, 'doubled_high' ) );
    my ( $y0, $y1 ) = @{ $w->load($home)->{words} };

    my $low    = $w->add_products( $w->low( $nh, 126 ), [ [ $y0, $k0, 0 ] ] );
    my $middle = $w->add_products( undef,               [ [ $y0, $k1, 0 ], [ $y1, $k0, 0 ] ] );
    $low = $w->add_products( $low, [ [ $y1, $doubled, 0 ] ] );

    # Bit 127 has weight 1, and the word above it weight 2. Doubling keeps the carry flag.
    my ( $below, $above ) = $w->detach_top_bit( $w->add( $low, $w->words_up( $middle, 1 ) ), 1 );
    my $folded = $w->number( [ $w->word_times( $w->words_of( $above, 1 ), 2 ) ] );
    return $w->store( $home, $w->add( $below, $folded, carry => 1 ) );
}

sub absorb ( $r, @lanes ) {
    my $w = $r->words;
    $r->describe('For each chunk: sum = sum k + NH, modulo 2^127 - 1.');
    my $chunk = sub {
        my @totals;
        for ( my $at = 0; $at < $CHUNK; $at += $UNIT ) {
            @totals = _add_unit(
                $r, $w,
                $r->at( 'data', $at ),
                $r->field( 'core', 'nh' )->plus($at),
                @totals[@lanes]
            );
        }
        _step( $r, $w, $_, $totals[$_] ) for @lanes;
    };
    $r->repeat(
        'count',
        { data => $CHUNK },
        sub { $r->block( 'NH of a chunk, and a step of the polynomial', $chunk ) }
    );
    return;
}

sub absorb_short ( $r, @lanes ) {
    my $w = $r->words;
    my @pairs;    # of variables, for each lane's NH
    my $zero = sub { $r->variable( $r->word_constant(0), ones(64) ) };
    my $unit = sub {
        my @totals = map {
            $w->number( [ map { $r->current($_) } @{$_} ] )
        } @pairs;
        @totals = _add_unit( $r, $w, $r->at('data'), $r->at('key'), @totals );
        for my $lane (@lanes) {
            $r->assign( $pairs[$lane][$_], $totals[$lane]{words}[$_] ) for 0, 1;
        }
    };
    $r->describe('For a last chunk of `units` units: sum = sum k + NH, modulo 2^127 - 1.');
    $r->counter( 'key', 'core' );
    $r->points_like( 'key', $r->field( 'core', 'nh' ), 'the units are at most a chunk' );
    $r->block( 'NH starts at zero', sub { $pairs[$_] = [ $zero->(), $zero->() ] for @lanes } );
    $r->only_if(
        [qw(units != 0)],
        sub {
            $r->repeat(
                'units',
                { data => $UNIT, key => $UNIT },
                sub { $r->block( 'Adds a unit to NH', $unit ) }
            );
        }
    );
    $r->block(
        'A step of the polynomial',
        sub {
            for my $lane (@lanes) {
                _step( $r, $w, $lane, $w->number( [ map { $r->take($_) } @{ $pairs[$lane] } ] ) );
            }
        }
    );
    return;
}

# ---- The last layer ----

# x mod p, for p = 2^bits - offset and x < 2p. x + offset reaches 2^bits just where p must go.
sub _canonical ( $w, $x, $bits, $offset ) {
    require_at_most( 'a number to reduce', $x->{max}, 2 * ( power_of_two($bits) - $offset ) - 1 );
    my $over       = $w->high( $w->add( $x, $w->constant( big($offset) ) ), $bits );
    my $correction = $w->number( [ $w->word_times( $over->{words}[0], $offset ) ] );
    return $w->low( $w->add( $x, $correction, wrap => $w->word_count( ones($bits) ) ), $bits );
}

# Modulo 2^64 - 257.
sub _fold ( $w, $x ) {
    return $w->fold_second_word( $x, $LAST_OFFSET );
}

# The quotient and the remainder of y < 2^127 by 2^64 - 2^32, as words. The sum of the upper three
# digits is divided by 2^32 - 1 in a fold and a last correction, which the prover can follow.
sub _divide ( $r, $w, $y ) {
    my ( $low, $high ) = $w->words_of( $y, 2 );
    my $top = $w->word_down( $high, 32 );
    my $digits =
        $w->word_add( $w->word_add( $top, $w->word_low( $high, 32 ) ), $w->word_down( $low, 32 ) );
    my $over   = $w->word_down( $digits, 32 );
    my $folded = $w->word_add( $w->word_low( $digits, 32 ), $over );
    my $raised = $w->add( $w->number( [$folded] ), $w->constant( big(1) ) )->{words}[0];
    my $extra  = $w->word_down( $raised, 32 );
    return $w->word_add( $w->word_add( $w->word_add( $high, $top ), $over ), $extra ),
        $w->word_or( $w->word_up( $w->word_add( $folded, $extra ), 32 ), $w->word_low( $low, 32 ) );
}

sub _last_layer ( $r, $w, $lane ) {
    my $length = $r->bounded_public( 'tail_bits', big(1023), '`tail_bits` is below 1024' );
    my $y     = $w->add( $w->load( $r->field( 'sums', $lane ) ), $w->number( [ undef, $length ] ) );
    my @parts = _divide( $r, $w, _canonical( $w, $y, 127, 1 ) );

    # A sum that carries leaves less than the key, which is below 2^64 - 257, so its fold fits.
    my @factors;
    for my $at ( 0, 1 ) {
        my $key = $w->number( [ $w->load_word( _field( $r, $lane, 'last', $at ) ) ] );
        push @factors, _fold( $w, $w->add( $w->number( [ $parts[$at] ] ), $key ) );
    }
    my $product = _fold( $w, _fold( $w, $w->multiply(@factors) ) );
    return _canonical( $w, $product, 64, $LAST_OFFSET )->{words}[0];
}

sub finish ( $r, @lanes ) {
    $r->describe('tag = the last layer of the sum, plus the pad.');
    $r->block(
        'Splits the sum, multiplies the keyed parts modulo 2^64 - 257, and adds the pad',
        sub {
            for my $lane (@lanes) {
                my $w    = $r->words;
                my $hash = _last_layer( $r, $w, $lane );
                my $pad  = $w->word_reversed( $w->load_word( $r->at( 'pad', 8 * $lane ) ) );
                my $tag  = $w->word_reversed( $w->word_add_wrapping( $hash, $pad ) );
                $w->store_word( $r->at( 'tag', 8 * $lane ), $tag );
            }
        }
    );
    return;
}

1;
