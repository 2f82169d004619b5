package Gen::IR::Words;

# Unsigned integers of several 64-bit words in general registers, with tracked bounds.
#
# A number is { words => [least significant first, undef for zero], max => its bound }. A sum gets
# as many words as its bound needs, and a carry is dropped only where the bounds rule it out.
# A target's subclass emits the operations on single words.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp       qw(confess);
use List::Util qw(first max);

use Gen::IR::Bound qw(big ones power_of_two shifted_down smaller  larger require_bits);

sub new ( $class, $routine ) {
    return bless { r => $routine }, $class;
}

sub _bounded ( $value, $max ) {
    $value->{max} = require_bits( 'a word', $max, 64 );
    return $value;
}

# The number made of these words.
sub number ( $self, $words ) {
    return $self->_number($words);
}

# The same for words that variables have kept. `held` is the bound that was checked as they went in.
sub held_number ( $self, $words, $held ) {
    return $self->_number( $words, $held );
}

# `max` is a bound that this module has derived, where tighter than the words' own.
sub _number ( $self, $words, $max = undef ) {
    my $sum = big(0);
    $sum += $words->[$_]{max} * power_of_two( 64 * $_ ) for grep { $words->[$_] } 0 .. $#{$words};
    $max = defined $max ? smaller( $max, $sum ) : $sum;
    my @words = @{$words};
    pop @words while @words && $max < power_of_two( 64 * $#words );
    $words[-1]{max} = smaller( $words[-1]{max}, shifted_down( $max, 64 * $#words ) )
        if @words && $words[-1];
    return { words => \@words, max => $max };
}

sub word_count ( $self, $max ) {
    return first { $max < power_of_two( 64 * $_ ) } 0 .. 64;
}

# Reads a number with the bound of its layout, or a higher one.
sub load ( $self, $address, $claim = undef ) {
    my $max   = $address->number_max($claim);
    my @words = map { $self->{r}->load( 'gpr', $address->plus( 8 * $_ ), max => ones(64) ) }
        0 .. $self->word_count($max) - 1;
    return $self->_number( \@words, $max );
}

# The words of a number, with zeros made explicit.
sub padded ( $self, $x, $count ) {
    return map { $x->{words}[$_] // $self->{r}->word_constant(0) } 0 .. $count - 1;
}

# The words of a number that must have no more than `count`. Those that it lacks are undef.
sub words_of ( $self, $x, $count ) {
    require_bits( "a number of $count words", $x->{max}, 64 * $count );
    return @{ $x->{words} }[ 0 .. $count - 1 ];
}

sub store ( $self, $place, $x ) {
    my $address = $place->for_number( $x->{max} );
    my @words   = $self->padded( $x, $self->word_count( $place->number_max ) );
    $self->{r}->store( $address->plus( 8 * $_ ), $words[$_] ) for 0 .. $#words;
    return;
}

# Reads exactly `size` bytes, at least 8: a last short word comes from a load that ends with them.
sub load_bytes ( $self, $address, $size ) {
    my @words =
        map { $self->{r}->load( 'gpr', $address->plus( 8 * $_ ) ) } 0 .. int( $size / 8 ) - 1;
    push @words,
        $self->word_down( $self->{r}->load( 'gpr', $address->plus( $size - 8 ) ),
        64 - $size % 8 * 8 )
        if $size % 8;
    return $self->_number( \@words );
}

# Writes the low `size` bytes.
sub store_bytes ( $self, $address, $x, $size ) {
    my @words = $self->padded( $x, int( ( $size + 7 ) / 8 ) );
    $self->{r}->store( $address->plus( 8 * $_ ), $words[$_] ) for 0 .. int( $size / 8 ) - 1;
    return if !( $size % 8 );
    $self->{r}->store( $address->plus( $size - 8 ),
        $self->operation( 'down_pair', @words[ -2, -1 ], $size % 8 * 8 ) );
    return;
}

# ---- Single words ----

sub word_down ( $self, $x, $bits ) {
    return $x if !$bits;
    return _bounded( $self->operation( 'down', $x, $bits ), shifted_down( $x->{max}, $bits ) );
}

# The same by a public register's count of bits, modulo 64.
sub word_down_by ( $self, $x, $name ) {
    return _bounded( $self->operation( 'down_by', $x, $self->{r}->public_value($name) ),
        $x->{max} );
}

# x * 2^bits mod 2^64.
sub word_up ( $self, $x, $bits ) {
    return $x if !$bits;
    return _bounded( $self->operation( 'up', $x, $bits ),
        smaller( $x->{max} * power_of_two($bits), ones(64) ) );
}

sub word_and ( $self, $x, $mask ) {
    return _bounded( $self->operation( 'and', $x, $mask ), smaller( $x->{max}, $mask ) );
}

sub word_low ( $self, $x, $bits ) {
    return $x->{max} <= ones($bits) ? $x : $self->word_and( $x, ones($bits) );
}

sub word_add ( $self, $x, $y ) {
    return _bounded( $self->sum( $x, $y, 0, 0 ), $x->{max} + $y->{max} );
}

sub word_times ( $self, $x, $factor ) {
    return $x if $factor == 1;
    return _bounded( $self->operation( 'times', $x, $factor ), $x->{max} * $factor );
}

# x + y mod 2^64.
sub word_add_wrapping ( $self, $x, $y ) {
    return $self->sum( $x, $y, 0, 0 );
}

sub word_or ( $self, $x, $y ) {
    return $self->operation( 'or', $x, $y );
}

sub word_reversed ( $self, $x ) {
    return $self->operation( 'reverse_bytes', $x );
}

sub load_word ( $self, $address ) {
    return $self->{r}->load( 'gpr', $address );
}

sub store_word ( $self, $address, $x ) {
    return $self->{r}->store( $address, $x );
}

# Adds to the 32-bit number at the address, which wraps round.
sub increase_counter ( $self, $address, $step ) {
    my ($word) = @{ $self->constant( big($step) )->{words} };
    return $self->{r}
        ->store( $address, $self->word_add_wrapping( $self->load_half($address), $word ), 4 );
}

# ---- Numbers ----

# A constant. Its words keep their `number`, of which a target may make an immediate.
sub constant ( $self, $number ) {
    my @words;
    for my $at ( 0 .. $self->word_count($number) - 1 ) {
        my $word = shifted_down( $number, 64 * $at ) % power_of_two(64);
        $words[$at] = { %{ $self->{r}->word_constant($word) }, number => $word } if $word != 0;
    }
    return $self->_number( \@words );
}

# x + y. carry: 1 if the carry flag is to be added too. wrap: keep only so many words, on purpose.
sub add ( $self, $x, $y, %options ) {
    confess "false bound: a sum takes no $_, since its bound must be derived"
        for grep { !/^(?:carry|wrap)$/ } keys %options;
    return $self->_add( $x, $y, %options );
}

# `cap` is a bound on the sum that this module has derived.
sub _add ( $self, $x, $y, %options ) {
    my $carry = $options{carry} // 0;
    my $max   = $x->{max} + $y->{max} + $carry;
    $max = smaller( $max, $options{cap} ) if defined $options{cap};
    my $count = $options{wrap} // $self->word_count($max);
    my @words;
    for my $at ( 0 .. $count - 1 ) {
        my @terms = grep { defined } $x->{words}[$at], $y->{words}[$at];
        if ( @terms < 2 && !$carry ) {
            push @words, $terms[0];
            next;
        }
        my $reach = big($carry);
        $reach += $_->{max} for @terms;
        @terms = reverse @terms if @terms == 2 && $terms[0]{number};
        my $carries = $reach > ones(64) ? 1 : 0;
        my $sum     = $self->sum( $terms[0] // $self->{r}->word_constant(0),
            $terms[1], $carry, $carries && $at < $count - 1 );
        $carry = $carries;
        $self->{r}->keep_carry if $carry && $at < $count - 1;
        push @words, _bounded( $sum, smaller( $reach, ones(64) ) );
    }
    return $self->_number( \@words, $max );
}

# x * 2^(64 * count).
sub words_up ( $self, $x, $count ) {
    return $self->_number( [ (undef) x $count, @{ $x->{words} } ],
        $x->{max} * power_of_two( 64 * $count ) );
}

# x mod 2^bits.
sub low ( $self, $x, $bits ) {
    return $x if $x->{max} <= ones($bits);
    my ( $whole, $rest ) = ( int( $bits / 64 ), $bits % 64 );
    my @words = @{ $x->{words} }[ 0 .. $whole - 1 ];
    push @words, $self->word_low( $x->{words}[$whole], $rest ) if $rest && $x->{words}[$whole];
    return $self->_number( \@words );
}

# x / 2^bits, rounded down.
sub high ( $self, $x, $bits ) {
    my ( $whole, $rest ) = ( int( $bits / 64 ), $bits % 64 );
    my $max    = shifted_down( $x->{max}, $bits );
    my @source = $self->padded( $x, scalar @{ $x->{words} } );
    splice @source, 0, $whole;
    return $self->_number( \@source, $max ) if !$rest;
    my @words = map {
              $_ < $#source
            ? $self->operation( 'down_pair', @source[ $_, $_ + 1 ], $rest )
            : $self->word_down( $source[$_], $rest )
    } 0 .. $self->word_count($max) - 1;
    return $self->_number( \@words, $max );
}

# Splits x at the top bit of a word. Returns what is below the bit and the words above it. The
# bit is left in the carry flag: an `add` with `carry` must come next and take it.
sub detach_top_bit ( $self, $x, $at ) {
    my @words = $self->padded( $x, max( $at + 1, scalar @{ $x->{words} } ) );
    my $top   = _bounded( $self->operation( 'detach_top_bit', $words[$at] ), ones(63) );
    $self->{r}->keep_carry;
    return $self->_number( [ @words[ 0 .. $at - 1 ], $top ] ),
        $self->_number( [ @words[ $at + 1 .. $#words ] ],
        shifted_down( $x->{max}, 64 * $at + 64 ) );
}

# The same split, but with all of x from that bit up, which is twice the words above plus the bit.
sub split_at_top_bit ( $self, $x, $at ) {
    my ( $low, $above ) = $self->detach_top_bit( $x, $at );
    return $low,
        $self->_add( $above, $above, carry => 1, cap => shifted_down( $x->{max}, 64 * $at + 63 ) );
}

# (x / 2^bits) (2^s + 1), for s = bits mod 64. The first term stands in x already, but for low bits.
sub high_times_fermat ( $self, $x, $bits ) {
    my ( $shift, $high ) = ( $bits % 64, $self->high( $x, $bits ) );
    my ( $first, @rest ) = @{ $self->high( $x, $bits - $shift )->{words} };
    $first = $self->word_and( $first, ones(64) - ones($shift) );
    return $self->_add( $self->_number( [ $first, @rest ] ),
        $high, cap => $high->{max} * ( 2**$shift + 1 ) );
}

# The low word of x, plus its second word times a factor. If x is only just over a word, the low
# word is small whenever there is a second.
sub fold_second_word ( $self, $x, $factor ) {
    my ( undef, $high ) = $self->words_of( $x, 2 );
    my $cap =
        $high->{max} == 1 ? larger( ones(64), $x->{max} - power_of_two(64) + $factor ) : undef;
    my $product = [ $high, $self->constant( big($factor) )->{words}[0], 0 ];
    return $self->_add_products( $self->low( $x, 64 ), [$product], $cap );
}

sub _is_single ($product) {
    return $product->[0]{max} * $product->[1]{max} <= ones(64);
}

sub _row ( $self, @products ) {
    my ( @words, $max );
    for my $product (@products) {
        my ( $x, $y, $at ) = @{$product};
        my $reach = $x->{max} * $y->{max};
        $max += $reach * power_of_two( 64 * $at );
        if ( _is_single($product) ) {
            $words[$at] = _bounded( $self->operation( 'multiply', $x, $y ), $reach );
            next;
        }
        @words[ $at, $at + 1 ] = $self->wide_product( $x, $y );
        _bounded( $words[ $at + 1 ], shifted_down( $reach, 64 ) );
    }
    return $self->_number( \@words, $max );
}

# `sum` plus the products [x, y, word position]. Products that do not overlap share a row, and
# each row takes one chain of additions.
sub add_products ( $self, $sum, $products ) {
    return $self->_add_products( $sum, $products, undef );
}

sub _add_products ( $self, $sum, $products, $cap ) {
    my @rows;
    for my $product ( sort { $a->[2] <=> $b->[2] } @{$products} ) {
        my $row = first { $_->{end} <= $product->[2] } @rows;
        push @rows, $row = {} if !$row;
        push @{ $row->{products} }, $product;
        $row->{end} = $product->[2] + ( _is_single($product) ? 1 : 2 );
    }
    for my $row (@rows) {
        my $addend = $self->_row( @{ $row->{products} } );
        $sum = $sum ? $self->_add( $sum, $addend, cap => $cap ) : $addend;
    }
    return $sum;
}

# x * y + addend, where the addend may be undef.
sub multiply ( $self, $x, $y, $addend = undef ) {
    my @products;
    for my $i ( grep { $x->{words}[$_] } 0 .. $#{ $x->{words} } ) {
        push @products, map { [ $x->{words}[$i], $y->{words}[$_], $i + $_ ] }
            grep { $y->{words}[$_] } 0 .. $#{ $y->{words} };
    }
    my $cap = $x->{max} * $y->{max} + ( $addend ? $addend->{max} : 0 );
    return $self->_add_products( $addend, \@products, $cap );
}

# The sum of words at any bit positions: [word, position], ...
sub assemble ( $self, @parts ) {
    my ( @rows, $max );
    my $place = sub ( $word, $at ) {
        my $row = first { !$_->[$at] || $_->[$at]{max} + $word->{max} <= ones(64) } @rows;
        push @rows, $row = [] if !$row;
        $row->[$at] = $row->[$at] ? $self->word_add( $row->[$at], $word ) : $word;
    };
    for my $part (@parts) {
        my ( $word, $at, $shift ) = ( $part->[0], int( $part->[1] / 64 ), $part->[1] % 64 );
        $max += $word->{max} * power_of_two( $part->[1] );
        $place->( $self->word_up( $word, $shift ),        $at );
        $place->( $self->word_down( $word, 64 - $shift ), $at + 1 )
            if $word->{max} > ones( 64 - $shift );
    }
    my $sum = $self->_number( shift @rows, $max );
    $sum = $self->_add( $sum, $self->_number($_), cap => $max ) for @rows;
    return $sum;
}

1;
