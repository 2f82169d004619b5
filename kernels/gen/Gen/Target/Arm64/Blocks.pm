package Gen::Target::Arm64::Blocks;

# A vector of one block of 128 bits. Gen::Target::X86::Blocks says what each method gives.

use v5.26;
use warnings;
use experimental qw(signatures);

use List::Util qw(reduce);

sub new ( $class, $routine ) {
    return bless { r => $routine }, $class;
}

sub routine ($self) {
    return $self->{r};
}

sub size ($self) {
    return 16;
}

sub count ($self) {
    return 1;
}

sub _op ( $self, @operation ) {
    return $self->{r}->compute(@operation);
}

# ---- Memory ----

sub first_block ($self) {
    return $self;
}

sub load ( $self, $address ) {
    return $self->{r}->load( 'vec', $address );
}

sub load_singly ( $self, $address ) {
    return $self->load($address);
}

sub load_first ( $self, $address ) {
    return $self->load($address);
}

sub load_all ( $self, $address ) {
    return $self->load($address);
}

sub has_parts ($self) {
    return 0;
}

sub load_word ( $self, $address ) {
    return $self->{r}->load( 'vec', $address, bytes => 8 );
}

sub load_number ( $self, $address ) {
    return $self->{r}->load( 'vec', $address, bytes => 4, everywhere => 1 );
}

sub store ( $self, $address, $x ) {
    return $self->{r}->store( $address, $x );
}

sub store_first ( $self, $address, $x ) {
    return $self->store( $address, $x );
}

sub store_word ( $self, $address, $x ) {
    return $self->{r}->store( $address, $x, 8 );
}

# ---- Public values ----

sub zero ($self) {
    return $self->{r}->vector_zero;
}

sub constant ( $self, @numbers ) {
    return $self->{r}->vector_constant( '.long', @numbers );
}

sub public_word ( $self, $name ) {
    my $r = $self->{r};
    return $r->instruction(
        name => 'fmov',
        in   => [ $r->public_value($name) ],
        out  => [ $r->value('vec') ]
    );
}

# ---- Bits ----

sub sum ( $self, @terms ) {
    return reduce { $self->_op( 'eor', $a, $b ) } grep { defined } @terms;
}

sub sums_three ($self) {
    return 0;
}

sub masked ( $self, $x, $mask ) {
    return $self->_op( 'and.16b', $x, $mask );
}

# PMULL takes the same half of both factors.
sub product ( $self, $x, $x_half, $y, $y_half ) {
    return $self->_op( $x_half eq 'low' ? 'pmull' : 'pmull2',
        $x, $x_half eq $y_half ? $y : $self->swap_words($y) );
}

sub words_up ( $self, $x, $bits ) {
    return $self->_op( 'shl.2d', $x, $bits );
}

sub words_down ( $self, $x, $bits ) {
    return $self->_op( 'ushr.2d', $x, $bits );
}

sub bytes_up ( $self, $x, $bytes ) {
    return $self->_op( 'ext', $self->zero, $x, 16 - $bytes );
}

sub bytes_down ( $self, $x, $bytes ) {
    return $self->_op( 'ext', $x, $self->zero, $bytes );
}

sub swap_words ( $self, $x ) {
    return $self->turn_numbers( $x, 2 );
}

sub join_words ( $self, $low, $high ) {
    return $self->_op( 'zip1.2d', $low, $high );
}

sub shuffle_bytes ( $self, $x, @order ) {
    return $self->_op( 'tbl', $x, $self->{r}->vector_constant( '.byte', @order ) );
}

sub reverse_bytes ( $self, $x ) {
    return $self->shuffle_bytes( $x, reverse 0 .. 15 );
}

# ---- 32-bit numbers ----

sub add_numbers ( $self, $x, $y ) {
    return $self->_op( 'add.4s', $x, $y );
}

sub rotate_numbers ( $self, $x, $bits, @ ) {
    return $self->_op( 'rev32', $x )                                                if $bits == 16;
    return $self->shuffle_bytes( $x, map { $_ - $_ % 4 + ( $_ - 1 ) % 4 } 0 .. 15 ) if $bits == 8;
    return $self->_op( 'sli', $self->_op( 'ushr.4s', $x, 32 - $bits ), $x, $bits );
}

sub turn_numbers ( $self, $x, $places ) {
    return $self->_op( 'ext', $x, $x, 4 * $places );
}

sub transpose_numbers ( $self, @vectors ) {
    my @sorted = map { [ $self->_op( $_, @vectors[ 0, 1 ] ), $self->_op( $_, @vectors[ 2, 3 ] ) ] }
        qw(uzp1 uzp2);
    return map { $self->_op( $_ < 2 ? 'uzp1' : 'uzp2', @{ $sorted[ $_ % 2 ] } ) } 0 .. 3;
}

# ---- Across blocks ----

sub interleave ( $self, @rows ) {
    return @rows;
}

sub total ( $self, $x ) {
    return $x;
}

sub spread ( $self, $x ) {
    return $x;
}

# ---- AES ----

# aese starts with the key, so between rounds a state still lacks that of the round before.
sub aes_round ( $self, $round, $key, @states ) {
    return @states if !$round;
    my $owed = $key->(-1);
    return map { $self->_op( 'aese.mc', $_, $owed ) } @states;
}

sub aes_last_round ( $self, $key, @states ) {
    my ( $owed, $own ) = map { $key->($_) } -1, 0;
    return map { $self->sum( $self->_op( 'aese', $_, $owed ), $own ) } @states;
}

sub aes_substitute ( $self, $x, $addend ) {
    return $self->sum( $self->_op( 'aese', $x, $self->zero ), $addend );
}

1;
