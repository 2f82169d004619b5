package Gen::Target::X86::Avx512;

# Eight lanes in a zmm register, with the 52-bit multiplications of IFMA.
#
# On Intel's cores one port has all the multiplications and shifts of this width, and another the
# shuffles. So whole bytes are moved by shuffles.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::Target::X86::Avx2);

use List::Util qw(max min);

use Gen::IR::Bound qw(larger ones shifted_down smaller require_bits);

sub count ($self) {
    return 8;
}

sub operation ( $self, $name, @operands ) {
    return $self->{r}->compute( 'vpandq', @operands ) if $name eq 'and';

    # This shifts pairs of lanes, so the lower one must lose nothing.
    my ( $x, $bits ) = @operands;
    return $self->{r}->compute( 'vpslldq', $x, $bits / 8 )
        if $name eq 'up' && $bits % 8 == 0 && $x->{max} <= ones( 64 - $bits );
    return $self->SUPER::operation( $name, @operands );
}

sub _multiply_add ( $self, $name, $sum, $factors, $part ) {
    require_bits( 'a factor', $_->{max}, 52 ) for @{$factors};
    $sum //= $self->zero;
    my $result = $self->{r}->compute( $name, $sum, @{$factors} );
    $result->{max} = require_bits( 'a lane', $sum->{max} + $part, 64 );
    return $result;
}

# sum + (x * y mod 2^52), and sum + x * y / 2^52. The sum may be undef.
sub add_low_product ( $self, $sum, $x, $y ) {
    return $self->_multiply_add(
        'vpmadd52luq', $sum,
        [ $x, $y ],
        smaller( $x->{max} * $y->{max}, ones(52) )
    );
}

sub add_high_product ( $self, $sum, $x, $y ) {
    return $self->_multiply_add(
        'vpmadd52huq', $sum,
        [ $x, $y ],
        shifted_down( $x->{max} * $y->{max}, 52 )
    );
}

# sum + x * factor. The sum may be undef.
sub add_scaled ( $self, $sum, $x, $factor ) {
    return $self->add( $sum, $self->SUPER::scaled( $x, $factor ) )
        if !( $factor & $factor - 1 ) || $x->{max} * $factor > ones(52);
    return $self->add_low_product( $sum, $x, $self->constant($factor) );
}

# A value may bring its `multiples` along, by factor.
sub scaled ( $self, $x, $factor ) {
    return $x->{multiples}{$factor} // $self->add_scaled( undef, $x, $factor );
}

# ---- Moving lanes ----

sub blend ( $self, @values ) {
    my ( %done, $result );
    for my $value ( grep { $_ && !$done{$_}++ } @values ) {
        my $mask =
            $self->{r}->vector_constant( '.quad', map { $_ && $_ == $value ? -1 : 0 } @values );
        my $part = $self->{r}->compute( 'vpandq', $value, $mask );
        $part->{max} = $value->{max};
        $result = $result ? $self->rearrange( 'vporq', $result, $part ) : $part;
    }
    return $result;
}

sub _broadcast ( $self, $x, $width ) {
    return $self->{r}->instruction(
        name   => 'vpbroadcastq',
        in     => [$x],
        out    => [ $self->{r}->value( 'vec', max => $x->{max} ) ],
        widths => [ undef, $width ]
    );
}

# A word of the scalar unit in every lane.
sub spread ( $self, $word ) {
    return $self->_broadcast( $word, 64 );
}

sub first_lane ( $self, $x ) {
    return $self->_broadcast( $x, 'xmm' );
}

# x in the even lanes and y in the odd ones, from values that have the same in all.
sub by_turns ( $self, $x, $y ) {
    return $self->rearrange( 'vpunpcklqdq', $x, $y );
}

# In each lane, the one of x's eight and then y's that `indices` names.
sub picked ( $self, $x, $y, $indices ) {
    my $result = $self->{r}->compute( 'vpermi2q', $indices, $x, $y );
    $result->{max} = larger( $x->{max}, $y->{max} );
    return $result;
}

# All ones from the lane that `first` names on.
sub lanes_from ( $self, $first ) {
    return $self->picked( $self->constant( ones(64) ),
        $self->zero, $self->add( $first, $self->pattern( reverse 0 .. 7 ) ) );
}

sub _first_word ( $self, $x ) {
    return $self->{r}->instruction(
        name   => 'vmovq',
        in     => [$x],
        out    => [ $self->{r}->value( 'gpr', max => $x->{max} ) ],
        widths => [ 64, 'xmm' ]
    );
}

# The sum of the lanes of each of three values, as words of the scalar unit.
sub totals ( $self, $x, $y, $z ) {
    my @pairs = (
        $self->add( map { $self->rearrange( $_, $x, $y ) } qw(vpunpcklqdq vpunpckhqdq) ),
        $self->add( $z, $self->rearrange( 'vpshufd', $z, 0x4e ) )
    );
    my $fours = $self->add( map { $self->rearrange( 'vshufi32x4', @pairs, $_ ) } 0x44, 0xee );
    my $sums  = $self->add( $fours, $self->rearrange( 'vshufi32x4', $fours, $fours, 0xb1 ) );
    return map { $self->_first_word($_) } $sums, $self->rearrange( 'vpshufd', $sums, 0x4e ),
        $self->rearrange( 'vshufi32x4', $sums, $sums, 0xaa );
}

# ---- Reading blocks ----

sub chunks ( $self, $first, @others ) {
    my $r      = $self->{r};
    my $vector = $r->load( 'vec', $first, bytes => 16, loader => 'vbroadcasti32x4' );
    for my $i ( 0 .. $#others ) {
        $vector = $r->instruction(
            name => 'vinserti32x4',
            in   => [ $vector, $r->load( 'vec', $others[$i], bytes => 16, stays => 1 ), $i + 1 ],
            out  => [ { class => 'vec', max => ones(64) } ],
        );
    }
    return $vector;
}

# Any of the 128 bytes of two vectors, in this order.
sub _picked_bytes ( $self, $vectors, @order ) {
    return $self->{r}
        ->compute( 'vpermi2b', $self->{r}->vector_constant( '.byte', @order ), @{$vectors} );
}

# Returns a function from a range of a block's bits to their value. Each lane's block starts at
# one of these bytes of two vectors. A range that ends with a byte goes to the top of its lane, so
# that one shift also clears the rest.
sub _reader ( $self, $vectors, $size, @starts ) {
    return sub ( $from, $to ) {
        $to = min( $to, 8 * $size );
        my $first = $from % 8 && $to % 8 == 0 ? $to / 8 - 8 : int( $from / 8 );
        my @bytes = map { min( max( $first + $_, 0 ), $size - 1 ) } 0 .. 7;
        my @order;
        for my $start (@starts) {
            push @order, map { $start + $_ } @bytes;
        }
        my $window = $self->_picked_bytes( $vectors, @order );
        return $self->low( $self->down( $window, $from - 8 * $first ), $to - $from );
    };
}

# The same for blocks that start at byte `skip` of a low and a high word in each lane. This is the
# better one, since on Intel's cores a shuffle of bytes from two vectors is three operations.
sub _word_reader ( $self, $size, $skip, @words ) {
    my $r = $self->{r};
    return sub ( $from, $to ) {
        my ( $first, $count ) = ( $from + 8 * $skip, min( $to, 8 * $size ) - $from );
        my ( $word, $shift ) = ( $words[ $first / 64 ], $first % 64 );
        return $self->low( $r->compute( 'vpshrdq', @words, $shift ), $count )
            if $shift + $count > 64;
        return $self->low( $self->down( $word, $shift ), $count )
            if $shift % 8 || $count % 8 || !$shift || $shift + $count == 64;
        my @order = map { $_ % 8 < $count / 8 ? $_ + $shift / 8 : 0x80 } 0 .. 15;
        my $bytes = $r->compute( 'vpshufb', $word, $r->vector_constant( '.byte', @order ) );
        $bytes->{max} = ones($count);
        return $bytes;
    };
}

# A reader for two rows of four blocks. A row is read in 64 bytes, so past its end, unless its flag
# in `backward` ends them there.
sub rows_reader ( $self, $rows, $size, @backward ) {
    my @skips   = map { $_ ? 64 - 4 * $size : 0 } @backward;
    my @vectors = map { $self->load( $rows->[$_]->plus( -$skips[$_] ) ) } 0, 1;
    if ( $size == 16 ) {
        my @indices = map { 2 * $_ } 0 .. 7;
        return $self->_word_reader(
            $size, 0,
            map { $self->picked( @vectors, $self->pattern( @{$_} ) ) } \@indices,
            [ map { $_ + 1 } @indices ]
        );
    }
    return $self->_reader( \@vectors, $size,
        map { 64 * ( $_ >> 2 ) + $skips[ $_ >> 2 ] + $size * ( $_ % 4 ) } 0 .. 7 );
}

# 32 bytes from each address.
sub _halves ( $self, $low, $high ) {
    my $r = $self->{r};
    return $r->compute(
        'vinserti64x4',
        $r->load( 'vec', $low,  bytes => 32, loader => 'vmovdqu64', width => 'ymm' ),
        $r->load( 'vec', $high, bytes => 32, stays  => 1 ), 1
    );
}

# Returns a function from i to a reader for block i of a run of `count` at each address. Two blocks
# come in one load of 32 bytes, which stays within the run. Where that allows, they meet in its
# middle, and a cheaper shuffle parts them. One vector gets the even lanes' blocks, and one the odd.
sub runs_reader ( $self, $runs, $size, $count ) {
    my %loaded;
    return sub ($i) {
        my $at    = min( max( ( $i | 1 ) * $size - 16, 0 ), $count * $size - 32 );
        my $fours = $loaded{$at} //= [
            map { $self->_halves( $runs->[$_]->plus($at), $runs->[ $_ + 2 ]->plus($at) ) } 0,
            4, 1, 5
        ];
        my $start    = $i * $size - $at;
        my $is_split = $start < 16 && $start + $size > 16;
        my @order    = map { 32 * ( $_ >> 4 ) + $start + $_ % 16 } 0 .. 63;
        my @vectors  = map {
                  $is_split
                ? $self->_picked_bytes( $_, @order )
                : $self->{r}->compute( 'vshufi32x4', @{$_}, $start < 16 ? 0x88 : 0xdd )
        } [ @{$fours}[ 0, 1 ] ], [ @{$fours}[ 2, 3 ] ];
        return $self->_word_reader(
            $size,
            $is_split ? 0 : $start % 16,
            map { $self->rearrange( $_, @vectors ) } qw(vpunpcklqdq vpunpckhqdq)
        );
    };
}

1;
