package Gen::Field::Limbs;

# A field on limbs well short of 64 bits, in the lanes of Gen::IR::Lanes.
#
# An element is an array of lane values, with undef for zero. Entry i has the weight
# 2^position(i), and may be far wider than the gap to the next: sums and products just grow, until
# `reduce` carries. Factors must fit 32 bits, and the lanes check that.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::Field);

use Carp       qw(confess);
use List::Util qw(any first max);

use Gen::IR::Bound qw(big ones power_of_two shifted_down smaller require_at_most require_bits);
use Gen::Prime;

sub new ( $class, $lanes, $prime, $positions = $prime->{positions} ) {
    return bless {
        r     => $lanes->routine,
        lanes => $lanes,
        prime => $prime,
        edges => [ @{$positions}, $prime->{bits} ],
    }, $class;
}

sub lanes ($self) {
    return $self->{lanes};
}

sub indices ($self) {
    return 0 .. $#{ $self->{edges} } - 1;
}

sub count ($self) {
    return $#{ $self->{edges} };
}

sub position ( $self, $i ) {
    return $self->{edges}[$i];
}

sub width ( $self, $i ) {
    return $self->{edges}[ $i + 1 ] - $self->{edges}[$i];
}

# What `reduce` leaves at most in each limb.
sub part_bounds ( $self, $slack = 0 ) {
    $self->{bounds} //= [ map { Gen::Prime::with_slack( $self->width($_) ) } $self->indices ];
    return map { $slack ? 2 * $_ : $_ } @{ $self->{bounds} };
}

sub parts ( $self, $x, $slack = 0 ) {
    return map { $x->[$_] // $self->{lanes}->constant(0) } $self->indices;
}

sub from_parts ( $self, $slack, @limbs ) {
    return \@limbs;
}

# Cuts a number into limbs. `spans` may give some the bits of two: [first, last], ...
sub from_bits ( $self, $read, $spans = [ map { [ $_, $_ ] } $self->indices ] ) {
    my @limbs;
    for my $span ( @{$spans} ) {
        my ( $from, $through ) = @{$span};
        my $end = $self->position( $through + 1 ) + ( $through + 1 == $self->count ? 1 : 0 );
        $limbs[$from] = $read->( $self->position($from), $end );
    }
    return \@limbs;
}

sub load_words ( $self, $address, $max ) {
    $address->number_max($max);
    return [
        map {
            $self->{lanes}->load_word( $address->plus( 8 * $_ ),
                smaller( ones(64), shifted_down( $max, 64 * $_ ) ) )
            }
            grep { $max > ones( 64 * $_ ) } 0 .. Gen::Prime::element_size() / 8 - 1
    ];
}

# The number with these words, which is at most `max`.
sub from_words ( $self, $words, $max, @spans ) {
    require_at_most( 'an element', $max, ones( $self->{prime}{bits} + 1 ) );
    my $read = sub ( $from, $to ) {
        my $bits = $self->{lanes}->bits_of( $words, $from, $to ) or return;
        $bits->{max} = smaller( $bits->{max}, shifted_down( $max, $from ) );
        return $bits;
    };
    return $self->from_bits( $read, @spans );
}

sub load ( $self, $address ) {
    my $max = $address->number_max;
    return $self->from_words( $self->load_words( $address, $max ), $max );
}

sub add ( $self, $x, $y ) {
    return [ map { $self->{lanes}->add( $x->[$_], $y->[$_] ) } 0 .. max( $#{$x}, $#{$y} ) ];
}

# Moves what limb i holds beyond its width to the next. The last wraps round, since 2^bits = c.
sub _carry ( $self, $x, $i ) {
    my ( $lanes, $width ) = ( $self->{lanes}, $self->width($i) );
    return if !$x->[$i] || $x->[$i]{max} <= ones($width);
    my $next  = ( $i + 1 ) % $self->count;
    my $carry = $lanes->down( $x->[$i], $width );
    $x->[$i] = $lanes->low( $x->[$i], $width );
    $x->[$next] =
        $lanes->add( $x->[$next], $next ? $carry : $lanes->scaled( $carry, $self->{prime}{c} ) );
    return;
}

# Carries round the limbs until the bounds say that all are small.
sub reduce ( $self, $x, $slack = 0 ) {
    my @limbs   = @{$x};
    my @bounds  = $self->part_bounds($slack);
    my $too_big = sub ($i) { $limbs[$i] && $limbs[$i]{max} > $bounds[$i] };
    for ( my $i = 0; any { $too_big->($_) } $self->indices; $i = ( $i + 1 ) % $self->count ) {
        $self->_carry( \@limbs, $i ) if $too_big->($i);
    }
    return \@limbs;
}

# Every limb but the last within its width.
sub _tight ( $self, $x ) {
    my @limbs = @{$x};
    $self->_carry( \@limbs, $_ ) for 0 .. $self->count - 2;
    require_bits( 'a tight limb', $limbs[$_]{max}, $self->width($_) )
        for grep { $limbs[$_] } 0 .. $self->count - 2;
    return \@limbs;
}

# The largest number that the limbs can stand for together.
sub _reach ( $self, $x ) {
    my $max = big(0);
    $max += $x->[$_]{max} * power_of_two( $self->position($_) )
        for grep { $x->[$_] } $self->indices;
    return $max;
}

# Splits each entry that holds the bits of two limbs.
sub _as_factor ( $self, $x ) {
    my @limbs = @{$x};
    $self->_carry( \@limbs, $_ ) for grep { !$x->[ $_ + 1 ] } 0 .. $self->count - 2;
    return \@limbs;
}

# The limb where a value of weight 2^position belongs, and the factor that it takes there.
sub home_of ( $self, $position, $limb = undef ) {
    my ( $factor, $prime ) = ( 1, $self->{prime} );
    while ( $position >= $prime->{bits} ) {
        $position -= $prime->{bits};
        $factor   *= $prime->{c};
    }
    $limb //= first { $self->position($_) <= $position } reverse $self->indices;
    confess 'a product falls below its limb' if $position < $self->position($limb);
    return $limb, $factor << $position - $self->position($limb);
}

sub add_product ( $self, $sum, $k, $x, $y ) {
    $sum->[$k] = $self->{lanes}->add( $sum->[$k], $self->{lanes}->multiply( $x, $y ) );
    return;
}

sub multiply ( $self, $x, $y, $addend = undef ) {
    my $lanes = $self->{lanes};
    my @sum   = @{ $addend // [] };
    ( $x, $y ) = map { $self->_as_factor($_) } $x, $y;
    for my $j ( grep { $y->[$_] } $self->indices ) {
        my %scaled;
        for my $i ( grep { $x->[$_] } $self->indices ) {
            my ( $k, $factor ) = $self->home_of( $self->position($i) + $self->position($j),
                ( $i + $j ) % $self->count );
            $scaled{$factor} //= $lanes->scaled( $y->[$j], $factor );
            $self->add_product( \@sum, $k, $x->[$i], $scaled{$factor} );
        }
    }
    return \@sum;
}

# addend + x * 2^bits, for limbs of any width. `pattern` may keep only some lanes: 1, 0, ...
sub add_shifted ( $self, $addend, $x, $bits, @pattern ) {
    my $lanes = $self->{lanes};
    my @sum   = @{ $addend // [] };
    for my $i ( grep { $x->[$_] } $self->indices ) {
        for my $half ( $x->[$i]{max} > ones(32) ? ( 0, 32 ) : 0 ) {
            my ( $k, $factor ) = $self->home_of( $self->position($i) + $bits + $half );
            my $constant =
                  @pattern
                ? $lanes->pattern( map { $_ * $factor } @pattern )
                : $lanes->constant($factor);
            $sum[$k] = $lanes->add( $sum[$k],
                $lanes->multiply_word( $lanes->down( $x->[$i], $half ), $constant ) );
        }
    }
    return \@sum;
}

# A plain block plus its mark.
sub marked ( $self, $x ) {
    my ( $k, $mark ) = $self->home_of( 8 * $self->{prime}{block} );
    return $self->add( $x, [ (undef) x $k, $self->{lanes}->constant($mark) ] );
}

# ---- For one lane ----

sub block ( $self, $address, $marked = 0 ) {
    my $plain = $self->from_bits( $self->{lanes}->block_reader( $address, $self->{prime}{block} ) );
    return $marked ? $self->marked($plain) : $plain;
}

sub padded_block ( $self, $address ) {
    return $self->block($address);
}

# The 64-bit words of tight limbs, which do not overlap.
sub _to_words ( $self, $x ) {
    my $lanes = $self->{lanes};
    my @words;
    for my $i ( grep { $x->[$_] } $self->indices ) {
        my ( $at, $shift ) = ( int( $self->position($i) / 64 ), $self->position($i) % 64 );
        $words[$at] = $lanes->add( $words[$at], $lanes->up_wrapping( $x->[$i], $shift ) );
        $words[ $at + 1 ] = $lanes->down( $x->[$i], 64 - $shift )
            if $x->[$i]{max} > ones( 64 - $shift );
    }
    return \@words;
}

sub store ( $self, $address, $x ) {
    my $top   = $self->count - 1;
    my $limbs = $self->_tight( $self->reduce($x) );

    # Limbs at their bounds can together pass an element's, so the top one is carried as well.
    if ( $limbs->[$top]{max} >= ( $self->part_bounds )[$top] ) {
        $self->_carry( $limbs, $top );
        $limbs = $self->_tight($limbs);
    }
    my $place = $address->for_number( $self->_reach($limbs) );
    my $words = $self->_to_words($limbs);
    $self->{lanes}->store_word( $place->plus( 8 * $_ ), $words->[$_] ) for 0 .. $#{$words};
    return;
}

# x is below 2p. It is p or more just when x + c reaches 2^bits, and then x - p = x + c mod 2^bits.
sub store_tag ( $self, $address, $x, $pad ) {
    my ( $lanes, $prime ) = @{$self}{qw(lanes prime)};
    require_at_most( 'a number to reduce', $self->_reach($x), 2 * $prime->{p} - 1 );
    my $top    = $self->count - 1;
    my $raised = $self->_tight( $self->add( $x, [ $lanes->constant( $prime->{c} ) ] ) );
    my $excess = $lanes->down( $raised->[$top], $self->width($top) );

    my $digest = $self->_tight( $self->add( $x, [ $lanes->scaled( $excess, $prime->{c} ) ] ) );
    confess 'the digest must end in the top limb' if $prime->{digest_bits} <= $self->position($top);
    $digest->[$top] = $lanes->low( $digest->[$top], $prime->{digest_bits} - $self->position($top) );

    my $addend =
        $self->from_words( $lanes->load_bytes( $pad, $prime->{size} ), ones( 8 * $prime->{size} ) );
    my $words = $self->_to_words( $self->_tight( $self->add( $digest, $addend ) ) );
    return $lanes->store_bytes( $address, $words, $prime->{size} );
}

1;
