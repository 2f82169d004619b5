package Gen::Lanes::Avx512;

# Eight lanes in a zmm register, with the 52-bit multiplications of IFMA.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::Lanes::Avx2);

use Gen::Bound qw(ones shifted_down smaller require_bits);

sub count ($self) {
    return 8;
}

sub operation ( $self, $name, @operands ) {
    return $self->{r}->compute( 'vpandq', @operands ) if $name eq 'and';
    return $self->SUPER::operation( $name, @operands );
}

sub _multiply_add ( $self, $name, $sum, $factors, $part ) {
    require_bits( 'a factor', $_->{max}, 52 ) for @{$factors};
    $sum //= $self->zero;
    my $result = $self->{r}->update( $name, $sum, @{$factors} );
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

sub scaled ( $self, $x, $factor ) {
    return $self->SUPER::scaled( $x, $factor )
        if !( $factor & $factor - 1 ) || $x->{max} * $factor > ones(52);
    return $self->add_low_product( undef, $x, $self->constant($factor) );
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
    my $vector = $r->load( 'vec', $first, loader => 'vbroadcasti32x4' );
    for my $i ( 0 .. $#others ) {
        $vector = $r->instruction(
            name => 'vinserti32x4',
            in   => [ $vector, $r->address_text( $others[$i] ), q{$} . ( $i + 1 ) ],
            out  => [ { class => 'vec', max => ones(64) } ],
        );
    }
    return $vector;
}

# The words at `address` that a mask register lets through, and zeros. The rest is not read.
sub _load_masked ( $self, $address, $mask ) {
    my $from = $self->{r}->address_text($address);
    return $self->{r}->instruction(
        name   => 'vmovdqu64',
        in     => [],
        out    => [ { class => 'vec', max => ones(64) } ],
        format => sub ($to) { "vmovdqu64 $from, $to\{%$mask\}{z}" },
    );
}

# Two mask registers may keep words of the two vectors from being read.
sub row_reader ( $self, $address, @masks ) {
    my @vectors = map {
              @masks
            ? $self->_load_masked( $address->plus( 64 * $_ ), $masks[$_] )
            : $self->load( $address->plus( 64 * $_ ) )
    } 0, 1;
    my @words;
    for my $parity ( 0, 1 ) {
        my $indices = $self->pattern( map { 2 * $_ + $parity } 0 .. 7 );
        push @words, $self->{r}->update( 'vpermi2q', $indices, @vectors );
    }
    return sub ( $from, $to ) { return $self->bits_of( \@words, $from, $to ) };
}

1;
