package Gen::Target::X86::Blocks;

# A vector of one, two or four blocks of 128 bits, as the routine's vector kind has it. Each block
# is two 64-bit words, and operations treat the blocks alike unless they say otherwise.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::IR::Bound qw(ones);

my %HALF = ( low => 0, high => 1 );

sub new ( $class, $routine ) {
    return bless { r => $routine, kind => $routine->{vector} }, $class;
}

sub routine ($self) {
    return $self->{r};
}

sub size ($self) {
    return $self->{r}->vector_size;
}

sub count ($self) {
    return $self->size / 16;
}

# For work on the first block alone. AES's round keys can then stay in memory.
sub first_block ($self) {
    return $self->count == 1 ? $self : bless { %{$self}, is_narrow => 1 }, ref $self;
}

# An SSE instruction, or its AVX form.
sub _op ( $self, $name, @operands ) {
    $name .= 'q' if $self->{kind} eq 'zmm' && $name =~ /^p(?:xor|and)$/;
    return $self->_narrow( "v$name", [ ('xmm') x 3 ], @operands ) if $self->{is_narrow};
    return $self->{r}->compute( $self->{kind} eq 'sse' ? $name : "v$name", @operands );
}

# The same with a width for the result and for each operand. A narrow result has zeros above it.
sub _narrow ( $self, $name, $widths, @operands ) {
    return $self->{r}->instruction(
        name   => $name,
        in     => \@operands,
        out    => [ { class => 'vec', max => ones(64) } ],
        widths => $widths
    );
}

# ---- Memory ----

sub load ( $self, $address ) {
    return $self->{r}->load( 'vec', $address );
}

# A vector, read block by block. A wider load would wait if C had just stored the blocks one by one.
sub load_singly ( $self, $address ) {
    my @blocks = map { $address->plus( 16 * $_ ) } 0 .. $self->count - 1;
    return $self->load($address) if @blocks == 1;
    my $lanes = $self->{r}->lanes;
    return @blocks == 2 ? $lanes->near_chunks(@blocks) : $lanes->chunks(@blocks);
}

# One block, with zeros above it.
sub load_first ( $self, $address ) {
    my $loader = { ymm => 'vmovdqu', zmm => 'vmovdqu64' }->{ $self->{kind} };
    return $self->{r}->load(
        'vec', $address,
        bytes => 16,
        $loader ? ( loader => $loader, width => 'xmm' ) : ()
    );
}

# One block, in every place.
sub load_all ( $self, $address ) {
    return $self->{r}->load( 'vec', $address, bytes => 16, stays => 1 ) if $self->{is_narrow};
    my $loader = { ymm => 'vbroadcasti128', zmm => 'vbroadcasti32x4' }->{ $self->{kind} };
    return $self->{r}->load( 'vec', $address, bytes => 16, $loader ? ( loader => $loader ) : () );
}

# One word, with zeros above it.
sub load_word ( $self, $address ) {
    my $loader = $self->{kind} eq 'sse' ? 'movq' : 'vmovq';
    return $self->{r}->load( 'vec', $address, bytes => 8, loader => $loader, width => 'xmm' );
}

# One 32-bit number, in every place.
sub load_number ( $self, $address ) {
    return $self->{r}->load( 'vec', $address, bytes => 4, loader => 'vpbroadcastd' );
}

sub store ( $self, $address, $x ) {
    return $self->{r}->store( $address, $x );
}

sub store_first ( $self, $address, $x ) {
    return $self->{r}->store( $address, $x, 16 );
}

sub store_word ( $self, $address, $x ) {
    return $self->{r}->store( $address, $x, 8 );
}

sub has_parts ($self) {
    return $self->{kind} eq 'zmm';
}

# For a vector that has parts: these two touch only the bytes that the routine's `limit_parts`
# allows, and a load has zeros after them.
sub load_part ( $self, $address ) {
    return $self->{r}->load( 'vec', $address, loader => 'vmovdqu8', is_part => 1 );
}

sub store_part ( $self, $address, $x ) {
    my $to = $self->{r}->address_text($address);
    return $self->{r}->store(
        $address, $x, $self->size,
        name   => 'vmovdqu8',
        format => sub ($from) { "vmovdqu8 $from, ${to}{%k1}" }
    );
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
        ['xmm'], $r->public_value($name) );
}

# ---- Bits ----

# The XOR of those terms that are defined.
sub sum ( $self, @terms ) {
    my ( $sum, @rest ) = grep { defined } @terms;
    while (@rest) {
        $sum =
              $self->sums_three && @rest > 1
            ? $self->{r}->compute( 'vpternlogq', $sum, splice( @rest, 0, 2 ), 0x96 )
            : $self->_op( 'pxor', $sum, shift @rest );
    }
    return $sum;
}

# Whether a sum of three terms is one instruction.
sub sums_three ($self) {
    return $self->{kind} eq 'zmm' && !$self->{is_narrow};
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

sub bytes_down ( $self, $x, $bytes ) {
    return $self->_op( 'psrldq', $x, $bytes );
}

sub swap_words ( $self, $x ) {
    return $self->_op( 'pshufd', $x, 0x4e );
}

sub join_words ( $self, $low, $high ) {
    return $self->_op( 'punpcklqdq', $low, $high );
}

sub join_high_words ( $self, $low, $high ) {
    return $self->_op( 'punpckhqdq', $low, $high );
}

# Byte i of the result is byte $order[i] of x.
sub shuffle_bytes ( $self, $x, @order ) {
    return $self->_op( 'pshufb', $x, $self->{r}->vector_constant( '.byte', @order ) );
}

sub reverse_bytes ( $self, $x ) {
    return $self->shuffle_bytes( $x, reverse 0 .. 15 );
}

# ---- 32-bit numbers ----

sub add_numbers ( $self, $x, $y ) {
    return $self->_op( 'paddd', $x, $y );
}

# In a routine for AVX-512, a vector of any width has an instruction that `rotates`.
sub rotate_numbers ( $self, $x, $bits, $rotates = 0 ) {
    my $r = $self->{r};
    return $r->compute( 'vprold', $x, $bits ) if $rotates;
    if ( $bits % 8 == 0 ) {
        my @order = map { $_ - $_ % 4 + ( $_ - $bits / 8 ) % 4 } 0 .. 15;
        return $r->compute( 'vpshufb', $x, $r->vector_constant( '.byte', @order ) );
    }
    my $high = $r->compute( 'vpsrld', $x, 32 - $bits );
    return $r->compute( 'vpor', $r->compute( 'vpslld', $x, $bits ), $high );
}

# Number i of the result is number i + places of x, round the block.
sub turn_numbers ( $self, $x, $places ) {
    return $self->_op( 'pshufd', $x, ( 0xe4, 0x39, 0x4e, 0x93 )[$places] );
}

# Of four vectors, block by block: number j of result i is number i of vector j.
sub transpose_numbers ( $self, @words ) {
    my ( $r, @rows ) = ( $self->{r} );
    for my $unpack (qw(vpunpckldq vpunpckhdq)) {
        my @pair = map { $r->compute( $unpack, @words[ $_, $_ + 1 ] ) } 0, 2;
        push @rows, map { $r->compute( $_, @pair ) } qw(vpunpcklqdq vpunpckhqdq);
    }
    return @rows;
}

# ---- Across blocks ----

# The first blocks of four vectors, then their second blocks, and so on, as four vectors.
sub interleave ( $self, @rows ) {
    my $r = $self->{r};
    return @rows if $self->size == 16;
    if ( $self->size == 32 ) {
        return map {
            (   $r->compute( 'vperm2i128', @rows[ 0, 1 ], $_ ),
                $r->compute( 'vperm2i128', @rows[ 2, 3 ], $_ )
            )
        } 0x20, 0x31;
    }
    my @blocks;
    for my $halves ( 0x44, 0xee ) {
        my @pair = map { $r->compute( 'vshufi32x4', @rows[ $_, $_ + 1 ], $halves ) } 0, 2;
        push @blocks, map { $r->compute( 'vshufi32x4', @pair, $_ ) } 0x88, 0xdd;
    }
    return @blocks;
}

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

# `key` gives this round's key for 0, and the one before for -1. Round 0 only adds its key.
sub aes_round ( $self, $round, $key, @states ) {
    my $own = $key->(0);
    return map { $self->_op( $round ? 'aesenc' : 'pxor', $_, $own ) } @states;
}

sub aes_last_round ( $self, $key, @states ) {
    my $own = $key->(0);
    return map { $self->_op( 'aesenclast', $_, $own ) } @states;
}

# The S-box of each byte, XOR the addend, where all four numbers of a block are the same.
sub aes_substitute ( $self, $x, $addend ) {
    return $self->_op( 'aesenclast', $x, $addend );
}

1;
