package Gen::Field::Words;

# A field on full 64-bit words and mulx. An element is a number of Gen::Words.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::Field);

use Carp qw(confess);

use Gen::Bound qw(big ones power_of_two shifted_down smaller require_at_most);
use Gen::Words;

sub new ( $class, $routine, $prime ) {
    my $words = Gen::Words->new($routine);
    my $count = $words->word_count( $prime->{element_max} );
    return bless { r => $routine, prime => $prime, words => $words, count => $count }, $class;
}

sub parts ( $self, $x ) {
    require_at_most( 'an element', $x->{max}, $self->{prime}{element_max} );
    return $self->{words}->padded( $x, $self->{count} );
}

sub from_parts ( $self, @words ) {
    return $self->{words}->number( \@words, $self->{prime}{element_max} );
}

sub part_bounds ($self) {
    return map { smaller( ones(64), shifted_down( $self->{prime}{element_max}, 64 * $_ ) ) }
        0 .. $self->{count} - 1;
}

sub zero ($self) {
    return $self->{words}->number( [] );
}

sub load ( $self, $address, $max = $self->{prime}{element_max} ) {
    return $self->{words}->load( $address, $max );
}

sub store ( $self, $address, $x ) {
    return $self->{words}->store( $address, $self->reduce($x), $self->{prime}{element_max} );
}

sub block ( $self, $address, $marked = 0 ) {
    my ( $words, $size ) = ( $self->{words}, $self->{prime}{block} );
    my $plain = $words->load_bytes( $address, $size );
    return $marked ? $words->add( $plain, $words->constant( power_of_two( 8 * $size ) ) ) : $plain;
}

# The element whose limbs a vector kernel left in memory: [bit position, bound, addresses to add].
sub from_limbs ( $self, @limbs ) {
    my @parts;
    for my $limb (@limbs) {
        my ( $position, $max, @addresses ) = @{$limb};
        my ( $sum, @terms ) = map { $self->{r}->load( 'gpr', $_, max => $max ) } @addresses;
        $sum = $self->{words}->word_add( $sum, $_ ) for @terms;
        push @parts, [ $sum, $position ];
    }
    return $self->{words}->assemble(@parts);
}

sub times_power_of_two ( $self, $x, $bits ) {
    my $words = $x->{words};
    return $self->{words}->words_up( $x, $bits / 64 ) if $bits % 64 == 0;
    return $self->{words}->assemble( map { [ $words->[$_], 64 * $_ + $bits ] } 0 .. $#{$words} );
}

sub add ( $self, $x, $y ) {
    return $self->{words}->add( $x, $y );
}

sub multiply ( $self, $x, $y, $addend = undef ) {
    return $self->{words}->multiply( $x, $y, $addend );
}

# The clamp makes r1, the key's high word, a multiple of 4. With 2^130 = 5, r1 * 2^128 is then
# s = 5 * r1 / 4, so the products that would pass 2^128 can wrap before they are made.
sub times_key ( $self, $x ) {
    my ( $words, $prime ) = @{$self}{qw(words prime)};
    return $self->SUPER::times_key($x) if !$prime->{is_clamped};
    confess 'the clamp does not allow the short product'
        if $prime->{bits} != 130 || $prime->{c} != 5 || shifted_down( $prime->{key_max}, 64 ) % 4;

    my ( $r0, $r1 ) = @{ $self->power(0)->{words} };
    $r0->{max} = $prime->{key_max} % power_of_two(64);
    my $s = $words->word_add( $words->word_down( $r1, 2 ), $r1 );
    my ( $x0, $x1, $x2 ) = @{ $x->{words} };
    my $low = $words->add_products( undef, [ [ $x0, $r0, 0 ], [ $x1, $s, 0 ], [ $x2, $r0, 2 ] ] );
    my $middle = $words->add_products( undef, [ [ $x2, $s, 0 ], [ $x0, $r1, 0 ], [ $x1, $r0, 0 ] ] );
    return $words->add( $low, $words->words_up( $middle, 1 ) );
}

# For p = 2^(64n-1) - 1 the part above the top bit is doubled on its way down, which is an addition.
sub _fold_mersenne ( $self, $x ) {
    my $words = $self->{words};
    my ( $low, $above ) = $words->detach_top_bit( $x, $self->{count} - 1 );
    my $high_max = shifted_down( $x->{max}, $self->{prime}{bits} );
    return $words->add( $low, $above, carry => 1 ) if $high_max <= 1;
    return $words->add( $low, $words->add( $above, $above, carry => 1, cap => $high_max ) );
}

# Whole words above the element's own come down by one multiplication each.
sub _fold_words ( $self, $x, $factor ) {
    my ( $words, $bits ) = ( $self->{words}, 64 * $self->{count} );
    return $words->multiply( $words->high( $x, $bits ), $words->constant($factor),
        $words->low( $x, $bits ) );
}

# x = low + 2^bits * high is congruent to low + c * high.
sub _fold_bits ( $self, $x ) {
    my ( $words, $bits, $c ) = ( $self->{words}, @{ $self->{prime} }{qw(bits c)} );
    my $shift = $bits % 64;
    my $high  = $words->high( $x, $bits );
    my $scaled;
    if ( $high->{max} * $c <= ones(64) ) {
        $scaled = $words->number( [ $words->word_times( $high->{words}[0], $c ) ] );
    }
    elsif ( $c == 2**$shift + 1 ) {

        # 2^shift * high stands in x already, but for the low bits.
        my ( $first, @rest ) = @{ $words->high( $x, $bits - $shift )->{words} };
        $first  = $words->word_and( $first, ones(64) - ones($shift) );
        $scaled = $words->add( $words->number( [ $first, @rest ] ), $high, cap => $high->{max} * $c );
    }
    else {
        $scaled = $words->multiply( $high, $words->constant( big($c) ) );
    }
    return $words->add( $words->low( $x, $bits ), $scaled );
}

sub reduce ( $self, $x ) {
    my ( $bits, $c ) = @{ $self->{prime} }{qw(bits c)};
    my $factor = $c * power_of_two( 64 * $self->{count} - $bits );
    while ( $x->{max} > $self->{prime}{element_max} ) {
        my $is_long = shifted_down( $x->{max}, $bits ) * $c > ones(64);
        $x = $factor == 2 ? $self->_fold_mersenne($x)
            : $is_long && @{ $x->{words} } > $self->{count} && $factor <= ones(64)
            ? $self->_fold_words( $x, $factor )
            : $self->_fold_bits($x);
    }
    return $x;
}

# x is below 2p. It is p or more just when x + c reaches 2^bits, and then x - p = x + c mod 2^bits.
sub store_tag ( $self, $address, $x, $pad ) {
    my ( $words, $prime ) = @{$self}{qw(words prime)};
    my $excess = $words->high( $words->add( $x, $words->constant( big( $prime->{c} ) ) ),
        $prime->{bits} );
    require_at_most( 'the quotient by p', $excess->{max}, 1 );

    my $count  = $words->word_count( ones( 8 * $prime->{size} ) );
    my $offset = $words->number( [ $words->word_times( $excess->{words}[0], $prime->{c} ) ] );
    my $digest = $words->add( $x, $offset, wrap => $count );
    $digest = $words->low( $digest, $prime->{digest_bits} )
        if $prime->{digest_bits} < 8 * $prime->{size};
    my $tag = $words->add( $digest, $words->load_bytes( $pad, $prime->{size} ), wrap => $count );
    return $words->store_bytes( $address, $tag, $prime->{size} );
}

1;
