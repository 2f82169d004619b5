package Gen::Field::Words;

# A field on full 64-bit words. An element is a number of Gen::IR::Words.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::Field);

use Carp qw(confess);

use Gen::IR::Bound qw(big ones power_of_two shifted_down smaller require_at_most);

sub new ( $class, $routine, $prime ) {
    my $words = $routine->words;
    my $count = $words->word_count( $prime->{element_max} );
    return bless { r => $routine, prime => $prime, words => $words, count => $count }, $class;
}

sub _held_max ( $self, $slack ) {
    return $self->{prime}{element_max} + $slack * ones( 8 * $self->{prime}{block} + 1 );
}

sub parts ( $self, $x, $slack ) {
    require_at_most( 'an element', $x->{max}, $self->_held_max($slack) );
    return $self->{words}->padded( $x, $self->{count} );
}

sub from_parts ( $self, $slack, @words ) {
    return $self->{words}->held_number( \@words, $self->_held_max($slack) );
}

sub part_bounds ( $self, $slack ) {
    return
        map { smaller( ones(64), shifted_down( $self->_held_max($slack), 64 * $_ ) ) }
        0 .. $self->{count} - 1;
}

sub zero ($self) {
    return $self->{words}->number( [] );
}

sub load ( $self, $address ) {
    return $self->{words}->load($address);
}

sub store ( $self, $address, $x ) {
    return $self->{words}->store( $address, $self->reduce($x) );
}

sub block ( $self, $address, $marked = 0 ) {
    my ( $words, $size ) = ( $self->{words}, $self->{prime}{block} );
    my $plain = $words->load_bytes( $address, $size );
    return $marked ? $words->add( $plain, $words->constant( power_of_two( 8 * $size ) ) ) : $plain;
}

sub padded_block ( $self, $address ) {
    return $self->load($address);
}

# The element whose limbs a vector kernel left in memory: [bit position, addresses to add].
sub from_limbs ( $self, @limbs ) {
    my @parts;
    for my $limb (@limbs) {
        my ( $position, @addresses ) = @{$limb};
        my ( $sum,      @terms )     = map { $self->{words}->load_word($_) } @addresses;
        $sum = $self->{words}->word_add( $sum, $_ ) for @terms;
        push @parts, [ $sum, $position ];
    }
    return $self->from_limb_words(@parts);
}

# The same for limbs in registers: [word, bit position].
sub from_limb_words ( $self, @limbs ) {
    return $self->{words}->assemble(@limbs);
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
# s = 5 * r1 / 4, so the products that would pass 2^128 can wrap before they are made. The key's
# element keeps s too. The products are in the order in which x's words are ready.
sub times_key ( $self, $x, $addend = undef ) {
    return $self->SUPER::times_key( $x, $addend ) if !$self->{prime}{is_clamped};
    my $key = $self->power_at(0);
    my @key = map { $self->{words}->load_word($_) } $key, $key->plus(8), $key->field('scaled');
    return $self->times_clamped( $x, \@key, $addend );
}

# The words that times_clamped takes, from a key's 16 bytes.
sub clamp ( $self, $address ) {
    my ( $words, $mask ) = ( $self->{words}, $self->{prime}{key_max} );
    my ( $r0,    $r1 )   = map {
        $words->word_and(
            $words->load_word( $address->plus( 8 * $_ ) ),
            shifted_down( $mask, 64 * $_ ) % power_of_two(64)
        )
    } 0, 1;
    return $r0, $r1, $words->word_add( $words->word_down( $r1, 2 ), $r1 );
}

# Where registers are few, the fourth product waits for the first sum.
sub times_clamped ( $self, $x, $key, $addend = undef, $has_few_registers = 0 ) {
    my ( $words, $prime ) = @{$self}{qw(words prime)};
    my ( $r0, $r1, $s ) = @{$key};
    confess 'the clamp does not allow the short product'
        if $prime->{bits} != 130 || $prime->{c} != 5 || shifted_down( $prime->{key_max}, 64 ) % 4;
    my ( $x0, $x1, $x2 ) = $words->words_of( $x, 3 );
    my $times = sub (@factors) { $words->add_products( undef, [ [ @factors, 0 ] ] ) };
    my ( $low, $middle, $wrapped ) =
        map { $times->( @{$_} ) } [ $x0, $r0 ], [ $x0, $r1 ], [ $x1, $s ];
    my $upper = $has_few_registers ? undef : $times->( $x1, $r0 );
    my ( $word0, $word1 ) = $words->words_of( $words->add( $low, $wrapped ), 2 );
    $middle = $words->add( $middle, $upper // $times->( $x1, $r0 ) );
    my $rest = [$word1];

    if ($x2) {
        my $small = $words->add_products( undef, [ [ $x2, $s, 0 ], [ $x2, $r0, 1 ] ] );
        my ( $small1, $small2 ) = $words->words_of( $small, 2 );
        $rest = [ $words->word_add( $word1, $small1 ), $small2 ];
    }
    $middle = $words->add( $middle, $words->number($rest) );
    my $product = $words->number( [ $word0, @{ $middle->{words} } ] );
    return $addend ? $self->_fold_bits( $product, $addend ) : $product;
}

# For p = 2^(64n-1) - 1 the part above the top bit is doubled on its way down, which is an addition.
sub _fold_mersenne ( $self, $x ) {
    my $words = $self->{words};
    my $at    = $self->{count} - 1;
    return $words->add( $words->detach_top_bit( $x, $at ), carry => 1 )
        if shifted_down( $x->{max}, $self->{prime}{bits} ) <= 1;
    return $words->add( $words->split_at_top_bit( $x, $at ) );
}

# Whole words above the element's own come down by one multiplication each.
sub _fold_words ( $self, $x, $factor ) {
    my ( $words, $bits ) = ( $self->{words}, 64 * $self->{count} );
    return $words->multiply(
        $words->high( $x, $bits ),
        $words->constant($factor),
        $words->low( $x, $bits )
    );
}

# x = low + 2^bits * high is congruent to low + c * high. An addend joins low, which is ready first.
sub _fold_bits ( $self, $x, $addend = undef ) {
    my ( $words, $bits, $c ) = ( $self->{words}, @{ $self->{prime} }{qw(bits c)} );
    my $high_max = shifted_down( $x->{max}, $bits );
    my $scaled =
          $c == 2**( $bits % 64 ) + 1 ? $words->high_times_fermat( $x, $bits )
        : $high_max * $c <= ones(64)
        ? $words->number( [ $words->word_times( $words->high( $x, $bits )->{words}[0], $c ) ] )
        : $words->multiply( $words->high( $x, $bits ), $words->constant( big($c) ) );
    my $low = $words->low( $x, $bits );
    return $words->add( $addend ? $words->add( $low, $addend ) : $low, $scaled );
}

sub reduce ( $self, $x, $slack = 0 ) {
    my ( $bits, $c ) = @{ $self->{prime} }{qw(bits c)};
    my $factor = $c * power_of_two( 64 * $self->{count} - $bits );
    while ( $x->{max} > $self->_held_max($slack) ) {
        my $is_long = shifted_down( $x->{max}, $bits ) * $c > ones(64);
        $x =
              $factor == 2 ? $self->_fold_mersenne($x)
            : $is_long
            && @{ $x->{words} } > $self->{count}
            && $factor <= ones(64) ? $self->_fold_words( $x, $factor )
            : $self->_fold_bits($x);
    }
    return $x;
}

# x is below 2p. It is p or more just when x + c reaches 2^bits, and then x - p = x + c mod 2^bits.
sub store_tag ( $self, $address, $x, $pad ) {
    my ( $words, $prime ) = @{$self}{qw(words prime)};
    require_at_most( 'a number to reduce', $x->{max}, 2 * $prime->{p} - 1 );
    my $excess =
        $words->high( $words->add( $x, $words->constant( big( $prime->{c} ) ) ), $prime->{bits} );

    my $count  = $words->word_count( ones( 8 * $prime->{size} ) );
    my $offset = $words->number( [ $words->word_times( $excess->{words}[0], $prime->{c} ) ] );
    my $digest = $words->add( $x, $offset, wrap => $count );
    $digest = $words->low( $digest, $prime->{digest_bits} )
        if $prime->{digest_bits} < 8 * $prime->{size};
    my $tag = $words->add( $digest, $words->load_bytes( $pad, $prime->{size} ), wrap => $count );
    return $words->store_bytes( $address, $tag, $prime->{size} );
}

1;
