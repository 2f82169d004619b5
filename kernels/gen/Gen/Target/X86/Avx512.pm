package Gen::Target::X86::Avx512;

# Eight lanes in a zmm register, with the 52-bit multiplications of IFMA.
#
# On Intel's cores one port has all the multiplications and shifts of this width, and another the
# shuffles. So whole bytes are moved by shuffles.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::Target::X86::Avx2);

use List::Util qw(min);

use Gen::IR::Bound qw(ones shifted_down smaller require_bits);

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

# Bits `from` up to `to` of each lane.
sub _bit_range ( $self, $x, $from, $to ) {
    return $self->low( $self->down( $x, $from ), $to - $from ) if !$from || $from % 8 || $to % 8;
    my @order = map { $_ % 8 < ( $to - $from ) / 8 ? $_ + $from / 8 : 128 } 0 .. 15;
    return $self->shuffle_bytes( $x, @order );
}

sub block_reader ( $self, $addresses, $size, %options ) {
    return $self->SUPER::block_reader( $addresses, $size, %options ) if $options{backward};
    my $read = $self->SUPER::block_reader( $addresses, 16 );
    return sub ( $from, $to ) {
        $to = min( $to, 8 * $size );
        return $read->( $from, $to ) if $from < 64;
        return $self->_bit_range( $read->( 64, 128 ), $from - 64, $to - 64 );
    };
}

# The words at `address` that a mask register lets through, and zeros. The rest is not read.
sub _load_masked ( $self, $address, $mask ) {
    return $self->{r}->instruction(
        name   => 'vmovdqu64',
        in     => [ $self->{r}->load( 'vec', $address, stays => 1 ) ],
        out    => [ { class => 'vec', max => ones(64) } ],
        format => sub ( $to, $from ) { "vmovdqu64 $from, $to\{%$mask\}{z}" },
    );
}

# Masks for row_reader that let through as many first words as a public register counts. Mask
# registers are public too.
sub row_masks ( $self, $name ) {
    my $r = $self->{r};
    $r->counter( 'mask', 0 );
    $r->emit( $r->public_line( 'bts', 'mask', $name ) );
    $r->control(qw(sub mask 1));
    $r->emit( 'kmovw ' . $r->public_text( 'mask', 32 ) . ', %k1' );
    $r->control(qw(down mask 8));
    $r->emit( 'kmovw ' . $r->public_text( 'mask', 32 ) . ', %k2' );
    $r->release('mask');
    return qw(k1 k2);
}

# Two mask registers may keep words of the two vectors from being read.
sub row_reader ( $self, $address, @masks ) {
    my @vectors = map {
              @masks
            ? $self->_load_masked( $address->plus( 64 * $_ ), $masks[$_] )
            : $self->load( $address->plus( 64 * $_ ) )
    } 0, 1;
    return sub ( $from, $to ) {
        $to = min( $to, 128 );
        my $word    = $self->window_for( $from, $to );
        my @indices = map { ( 4 * $_ + $word, 4 * $_ + $word + 1 ) } 0 .. 7;
        my $window  = $self->{r}
            ->compute( 'vpermi2d', $self->{r}->vector_constant( '.long', @indices ), @vectors );
        return $self->_bit_range( $window, $from - 32 * $word, $to - 32 * $word );
    };
}

1;
