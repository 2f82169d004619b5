package Gen::Target::Arm64::Words;

# The operations of Gen::IR::Words. Only the sums that leave a carry change the flags.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::IR::Words);

use Gen::IR::Bound qw(ones bit_length);

my %MNEMONICS = (
    down          => 'lsr',
    down_by       => 'lsr',
    up            => 'lsl',
    or            => 'orr',
    multiply      => 'mul',
    reverse_bytes => 'rev'
);

sub _times ( $self, $x, $factor ) {
    my ( $r, $shift ) = ( $self->{r}, bit_length($factor) - 1 );
    return $r->compute( 'lsl',     $x, $shift ) if $factor == 2**$shift;
    return $r->compute( 'add.lsl', $x, $x, $shift ) if $factor == 2**$shift + 1;
    return $r->compute( 'mul',     $x, $r->word_constant($factor) );
}

sub _and ( $self, $x, $mask ) {
    my $r = $self->{r};
    return $r->compute( 'and', $x, $r->mask_text($mask) // $r->word_constant($mask) );
}

# x + x carries just when the top bit is set.
sub _detach_top_bit ( $self, $x ) {
    my $rest = $self->_and( $x, ones(63) );
    $self->{r}->instruction( name => 'cmn', in => [ $x, $x ], out => [] );
    return $rest;
}

sub operation ( $self, $name, $x, @others ) {
    return $self->_times( $x, @others )                              if $name eq 'times';
    return $self->_and( $x, @others )                                if $name eq 'and';
    return $self->_detach_top_bit($x)                                if $name eq 'detach_top_bit';
    return $self->{r}->compute( 'extr', $others[0], $x, $others[1] ) if $name eq 'down_pair';
    return $self->{r}->compute( $MNEMONICS{$name}, $x, @others );
}

# Beside an immediate, the zero register would mean the stack pointer.
sub sum ( $self, $x, $y, $takes_carry, $leaves_carry ) {
    $y //= $self->{r}->word_constant(0);
    my $is_immediate = $y->{number} && $y->{number} <= ones(12) && !$takes_carry && !$x->{stays};
    return $self->{r}->compute( ( $takes_carry ? 'adc' : 'add' ) . ( $leaves_carry ? 's' : q{} ),
        $x, $is_immediate ? "$y->{number}" : $y );
}

sub wide_product ( $self, $x, $y ) {
    return map { $self->{r}->compute( $_, $x, $y ) } qw(mul umulh);
}

sub load_half ( $self, $address ) {
    return $self->{r}->load( 'gpr', $address, bytes => 4 );
}

1;
