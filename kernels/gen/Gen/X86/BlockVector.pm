package Gen::X86::BlockVector;

# A vector of one, two or four blocks of 128 bits, as the routine's vector kind has it. Each block
# is two 64-bit words, and operations treat the blocks alike unless they say otherwise.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Bound          qw(ones);
use Gen::X86::Registers qw(vector_size);

my %HALF = ( low => 0, high => 1 );

sub new ( $class, $routine ) {
    return bless { r => $routine, kind => $routine->{vector} }, $class;
}

sub routine ($self) {
    return $self->{r};
}

sub size ($self) {
    return vector_size( $self->{kind} );
}

sub count ($self) {
    return $self->size / 16;
}

# An SSE instruction, or its AVX form.
sub _op ( $self, $name, @operands ) {
    my $r = $self->{r};
    return $r->compute( $name, @operands ) if $self->{kind} eq 'sse' && $name eq 'pshufd';
    return $r->update( $name, @operands )  if $self->{kind} eq 'sse';
    $name .= 'q'                           if $self->{kind} eq 'zmm' && $name =~ /^p(?:xor|and)$/;
    return $r->compute( "v$name", @operands );
}

# The same with a width for the result and for each operand. A narrow result has zeros above it.
sub _narrow ( $self, $name, $widths, @operands ) {
    return $self->{r}->instruction(
        name   => $name,
        in     => [ map { ref ? $_ : "\$$_" } @operands ],
        out    => [ { class => 'vec', max => ones(64) } ],
        widths => $widths
    );
}

# ---- Memory ----

sub load ( $self, $address ) {
    return $self->{r}->load( 'vec', $address );
}

# One block, with zeros above it.
sub load_first ( $self, $address ) {
    my $loader = { ymm => 'vmovdqu', zmm => 'vmovdqu64' }->{ $self->{kind} };
    return $self->{r}
        ->load( 'vec', $address, $loader ? ( loader => $loader, width => 'xmm' ) : () );
}

# One block, in every place.
sub load_all ( $self, $address ) {
    my $loader = { ymm => 'vbroadcasti128', zmm => 'vbroadcasti32x4' }->{ $self->{kind} };
    return $self->{r}->load( 'vec', $address, $loader ? ( loader => $loader ) : () );
}

# One word, with zeros above it.
sub load_word ( $self, $address ) {
    my $loader = $self->{kind} eq 'sse' ? 'movq' : 'vmovq';
    return $self->{r}->load( 'vec', $address, loader => $loader, width => 'xmm' );
}

sub store ( $self, $address, $x ) {
    return $self->{r}->store( $address, $x );
}

sub store_first ( $self, $address, $x ) {
    return $self->{r}->store( $address, $x, width => 'xmm' );
}

# ---- Public values ----

sub zero ($self) {
    my $zero = $self->{r}->vector_zero;
    $zero->{max} = ones(64);    # blocks have no bounds
    return $zero;
}

# These 32-bit numbers, repeated.
sub constant ( $self, @numbers ) {
    return $self->{r}->vector_constant( '.long', @numbers );
}

# A public register as the first word, with zeros above it.
sub public_word ( $self, $name ) {
    my $r = $self->{r};
    return $self->_narrow( $self->{kind} eq 'sse' ? 'movq' : 'vmovq',
        ['xmm'], $r->load( 'gpr', $r->at($name), loader => 'leaq' ) );
}

# ---- Bits ----

# The XOR of those terms that are defined.
sub sum ( $self, @terms ) {
    my ( $sum, @rest ) = grep { defined } @terms;
    while (@rest) {
        $sum =
              $self->{kind} eq 'zmm' && @rest > 1
            ? $self->{r}->update( 'vpternlogq', $sum, splice( @rest, 0, 2 ), 0x96 )
            : $self->_op( 'pxor', $sum, shift @rest );
    }
    return $sum;
}

sub masked ( $self, $x, $mask ) {
    return $self->_op( 'pand', $x, $mask );
}

# The carry-less product of one word of each: product($x, 'low', $y, 'high').
sub product ( $self, $x, $x_half, $y, $y_half ) {
    return $self->_op( 'pclmulqdq', $x, $y, $HALF{$x_half} | $HALF{$y_half} << 4 );
}

sub words_up ( $self, $x, $bits ) {
    return $self->_op( 'psllq', $x, $bits );
}

sub words_down ( $self, $x, $bits ) {
    return $self->_op( 'psrlq', $x, $bits );
}

sub bytes_up ( $self, $x, $bytes ) {
    return $self->_op( 'pslldq', $x, $bytes );
}

sub swap_words ( $self, $x ) {
    return $self->_op( 'pshufd', $x, 0x4e );
}

sub join_words ( $self, $low, $high ) {
    return $self->_op( 'punpcklqdq', $low, $high );
}

# Byte i of the result is byte $order[i] of x.
sub shuffle_bytes ( $self, $x, @order ) {
    return $self->_op( 'pshufb', $x, $self->{r}->vector_constant( '.byte', @order ) );
}

sub reverse_bytes ( $self, $x ) {
    return $self->shuffle_bytes( $x, reverse 0 .. 15 );
}

# Adds 32-bit numbers, which wrap round.
sub add_counters ( $self, $x, $y ) {
    return $self->_op( 'paddd', $x, $y );
}

# ---- Across blocks ----

# The XOR of the blocks, with zeros above it.
sub total ( $self, $x ) {
    my %halvings = (
        ymm => [ [qw(vextracti128 vpxor xmm ymm)] ],
        zmm => [ [qw(vextracti64x4 vpxorq ymm zmm)], [qw(vextracti32x4 vpxorq xmm ymm)] ],
    );
    for my $halving ( @{ $halvings{ $self->{kind} } // [] } ) {
        my ( $extract, $xor, $half, $whole ) = @{$halving};
        my $upper = $self->_narrow( $extract, [ $half, $whole ], $x, 1 );
        $x = $self->_narrow( $xor, [ ($half) x 3 ], $x, $upper );
    }
    return $x;
}

# The first block, in every place.
sub spread ( $self, $x ) {
    my $name = { ymm => 'vperm2i128', zmm => 'vshufi32x4' }->{ $self->{kind} };
    return $name ? $self->{r}->compute( $name, $x, $x, 0 ) : $x;
}

# ---- AES ----

sub aes_round ( $self, $x, $key ) {
    return $self->_op( 'aesenc', $x, $key );
}

sub aes_last_round ( $self, $x, $key ) {
    return $self->_op( 'aesenclast', $x, $key );
}

1;
