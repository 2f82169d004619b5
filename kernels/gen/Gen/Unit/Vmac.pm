package Gen::Unit::Vmac;

# VMAC's hash in 64-bit words, for one lane and for two. hash/vmac_portable.c explains the arithmetic.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::IR::Bound qw(big ones power_of_two require_at_most);

my ( $UNIT, $CHUNK ) = ( 16, 128 );

# The layout of pm_vmac_core, which hash/vmac.c checks against the generated header: where the
# lanes start, their size, and the offsets within one.
my %AT = ( lanes => 144, next_lane => 56, sum => 0, key => 16, doubled_high => 32, last => 40 );

my $SUM_MAX     = power_of_two(127) + ones(64);
my $KEY_MAX     = big('0x1fffffff1fffffff');
my $LAST_OFFSET = 257;

sub _field ( $r, $lane, $name, $word = 0 ) {
    return $r->at( 'core', $AT{lanes} + $AT{next_lane} * $lane + $AT{$name} + 8 * $word );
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
    my $home = _field( $r, $lane, 'sum' );
    my ( $k0, $k1 ) = map { $w->load( _field( $r, $lane, 'key', $_ ), $KEY_MAX )->{words}[0] } 0, 1;
    my $doubled = $w->load( _field( $r, $lane, 'doubled_high' ), 2 * $KEY_MAX )->{words}[0];
    my ( $y0, $y1 ) = @{ $w->load( $home, $SUM_MAX )->{words} };

    my $low    = $w->add_products( $w->low( $nh, 126 ), [ [ $y0, $k0, 0 ] ] );
    my $middle = $w->add_products( undef,               [ [ $y0, $k1, 0 ], [ $y1, $k0, 0 ] ] );
    $low = $w->add_products( $low, [ [ $y1, $doubled, 0 ] ] );

    # Bit 127 has weight 1, and the word above it weight 2. Doubling keeps the carry flag.
    my ( $below, $above ) = $w->detach_top_bit( $w->add( $low, $w->words_up( $middle, 1 ) ), 1 );
    my $folded = $w->number( [ $w->word_times( $w->words_of( $above, 1 ), 2 ) ] );
    return $w->store( $home, $w->add( $below, $folded, carry => 1 ), $SUM_MAX );
}

sub _absorb ( $r, @lanes ) {
    my $w     = $r->words;
    my $chunk = sub {
        my @totals;
        for ( my $at = 0; $at < $CHUNK; $at += $UNIT ) {
            @totals =
                _add_unit( $r, $w, $r->at( 'data', $at ), $r->at( 'core', $at ), @totals[@lanes] );
        }
        _step( $r, $w, $_, $totals[$_] ) for @lanes;
    };
    $r->repeat( 'count', { data => $CHUNK }, sub { $r->block($chunk) } );
    return;
}

sub _absorb_short ( $r, @lanes ) {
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
    $r->counter( 'key', 'core' );
    $r->block( sub { $pairs[$_] = [ $zero->(), $zero->() ] for @lanes } );
    $r->only_if(
        [qw(units != 0)],
        sub {
            $r->repeat( 'units', { data => $UNIT, key => $UNIT }, sub { $r->block($unit) } );
        }
    );
    $r->block(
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

# Brings the second word of x down, modulo 2^64 - 257. `cap` is a proven bound on the result.
sub _fold ( $w, $x, $cap = undef ) {
    my ( undef, $high ) = $w->words_of( $x, 2 );
    my $product = [ $high, $w->constant( big($LAST_OFFSET) )->{words}[0], 0 ];
    return $w->add_products( $w->low( $x, 64 ), [$product], $cap );
}

# The quotient and the remainder of y < 2^127 by 2^64 - 2^32, as words.
sub _divide ( $r, $w, $y ) {
    my ( $low, $high ) = $w->words_of( $y, 2 );
    my $top = $w->word_down( $high, 32 );
    my $digits =
        $w->word_add( $w->word_add( $top, $w->word_low( $high, 32 ) ), $w->word_down( $low, 32 ) );
    my $raised = $w->add( $w->number( [$digits] ), $w->constant( big(1) ) )->{words}[0];
    my $extra  = $w->word_down( $w->word_add( $raised, $w->word_down( $digits, 32 ) ), 32 );
    return $w->word_add( $w->word_add( $high, $top ), $extra ),
        $w->word_or( $w->word_up( $w->word_add( $digits, $extra ), 32 ), $w->word_low( $low, 32 ) );
}

sub _last_layer ( $r, $w, $lane ) {
    my $length = { %{ $r->public_value('tail_bits') }, max => big(1023) };
    my $y      = $w->add( $w->load( _field( $r, $lane, 'sum' ), $SUM_MAX ),
        $w->number( [ undef, $length ] ) );
    my @parts = _divide( $r, $w, _canonical( $w, $y, 127, 1 ) );

    # A sum that carries leaves less than the key, which is below 2^64 - 257, so its fold fits.
    my @factors;
    for my $at ( 0, 1 ) {
        my $key = $w->load( _field( $r, $lane, 'last', $at ), ones(64) - $LAST_OFFSET );
        push @factors, _fold( $w, $w->add( $w->number( [ $parts[$at] ] ), $key ), ones(64) );
    }
    my $product = _fold( $w, _fold( $w, $w->multiply(@factors) ) );
    return _canonical( $w, $product, 64, $LAST_OFFSET )->{words}[0];
}

sub _finish ( $r, @lanes ) {
    $r->block(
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

sub generate ($target) {
    my $file     = $target->file;
    my $core     = 'struct pm_vmac_core *core';
    my %routines = (
        absorb       => [ \&_absorb,       $core, 'const uint8_t *data', 'size_t count' ],
        absorb_short => [ \&_absorb_short, $core, 'const uint8_t *data', 'size_t units' ],
        finish       => [
            \&_finish, "const $core", 'uint64_t tail_bits', 'const uint8_t *pad', 'uint8_t *tag'
        ],
    );
    for my $lanes ( 1, 2 ) {
        for my $name ( sort keys %routines ) {
            my ( $body, @arguments ) = @{ $routines{$name} };
            $file->routine( "pm_vmac_${name}_" . $target->scalar_backend . "_$lanes",
                \@arguments, sub ($r) { $body->( $r, 0 .. $lanes - 1 ) } );
        }
    }
    my %files = $file->files('vmac');
    $files{ 'vmac_' . $file->target . '.h' } .= "#define PM_VMAC_AT_\U$_\E $AT{$_}\n"
        for sort keys %AT;
    return %files;
}

1;
