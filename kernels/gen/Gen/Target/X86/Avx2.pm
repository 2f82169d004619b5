package Gen::Target::X86::Avx2;

# Four lanes in a ymm register.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::IR::Lanes);

use Carp       qw(confess);
use List::Util qw(max min);

use Gen::IR::Bound qw(big ones hex_of larger );

my %MNEMONICS =
    ( add => 'vpaddq', and => 'vpand', multiply => 'vpmuludq', down => 'vpsrlq', up => 'vpsllq' );

sub count ($self) {
    return 4;
}

sub size ($self) {
    return 8 * $self->count;
}

sub literal ( $self, $number ) {
    return $self->{r}->vector_constant( '.quad', hex_of($number) );
}

sub operation ( $self, $name, @operands ) {
    return $self->{r}->compute( $MNEMONICS{$name}, @operands );
}

# An instruction that only moves lanes about, or clears some.
sub rearrange ( $self, $name, @operands ) {
    my $result = $self->{r}->compute( $name, @operands );
    $result->{max} = big(0);
    $result->{max} = larger( $result->{max}, $_->{max} ) for grep { ref eq 'HASH' } @operands;
    return $result;
}

# A constant that repeats these numbers, lane by lane.
sub pattern ( $self, @numbers ) {
    my $value = $self->{r}->vector_constant( '.quad', map { hex_of($_) } @numbers );
    $value->{max} = big( max @numbers );
    return $value;
}

sub zero ($self) {
    return $self->{r}->vector_zero;
}

sub load ( $self, $address, $max = ones(64) ) {
    return $self->{r}->load( 'vec', $address, max => $max );
}

sub store ( $self, $address, $x, @ ) {
    return $self->{r}->store( $address, $x );
}

# The same word in every lane.
sub load_word ( $self, $address, $max ) {
    return $self->{r}->load( 'vec', $address, bytes => 8, loader => 'vpbroadcastq', max => $max );
}

# One value for each lane, from values that have it in all. An undef gives zero.
sub blend ( $self, @values ) {
    my $result = $values[0] // $self->zero;
    $result = $self->rearrange( 'vpblendd', $result, $self->zero, 0xfc )
        if $values[0] && grep { !$_ } @values[ 1 .. 3 ];
    for my $lane ( grep { $values[$_] } 1 .. 3 ) {
        $result = $self->rearrange( 'vpblendd', $result, $values[$lane], 3 << 2 * $lane );
    }
    return $result;
}

# The sum of the lanes, in each.
sub total ( $self, $x ) {
    my $pairs = $self->add( $x, $self->rearrange( 'vpshufd', $x, 0x4e ) );
    return $self->add( $pairs, $self->rearrange( 'vperm2i128', $pairs, $pairs, 1 ) );
}

# Each half's bytes in this order, where 128 gives zero.
sub shuffle_bytes ( $self, $x, @order ) {
    my $result =
        $self->{r}->compute( 'vpshufb', $x, $self->{r}->vector_constant( '.byte', @order ) );
    $result->{max} = ones( 8 + 8 * max map { $_ % 8 } grep { $order[$_] < 128 } 0 .. 15 );
    return $result;
}

# Sixteen bytes from each address, in the two halves. The second address is the higher one, by 16
# or more, so two whole loads stay between them.
sub chunks ( $self, $low, $high ) {
    return $self->load($low)
        if $low->{base} eq $high->{base} && $high->{offset} - $low->{offset} == 16;
    return $self->{r}
        ->compute( 'vpblendd', $self->load($low), $self->load( $high->plus(-16) ), 0xf0 );
}

# The same for any two addresses.
sub near_chunks ( $self, $low, $high ) {
    my $r      = $self->{r};
    my @halves = map { $r->load( 'vec', $_, bytes => 16, loader => 'vbroadcasti128' ) } $low, $high;
    return $r->compute( 'vpblendd', @halves, 0xf0 );
}

# The pair of 32-bit words, within one 16-byte chunk, that holds these bits. Undef if none does.
sub window_for ( $self, $from, $to ) {
    my $word = int( $from / 32 );
    $word -= 1 if $word % 4 == 3;
    $word -= 1 if $word % 2 && $to <= 32 * $word + 32;
    return $to <= 32 * $word + 64 ? $word : undef;
}

# Returns a function from a range of a block's bits to their value, with one block in each lane.
# Blocks are read in chunks of 16 bytes, so past their end, unless `backward` ends the one chunk
# there and starts it early. Where only `low_half` is asked for, bits above it may be left in.
sub block_reader ( $self, $addresses, $size, %options ) {
    my $skip = $options{backward} ? 16 - $size : 0;
    my ( %chunks, %windows );
    my $window = sub ($word) {
        my $at    = 16 * int( $word / 4 ) - $skip;
        my @from  = map { $_->plus($at) } @{$addresses};
        my @even  = map { 2 * $_ } 0 .. @from / 2 - 1;
        my $pairs = $chunks{$at} //=
            [ $self->chunks( @from[@even] ), $self->chunks( @from[ map { $_ + 1 } @even ] ) ];
        return $word % 4 == 1
            ? $self->{r}->compute( 'vshufps', @{$pairs}, 0x99 )
            : $self->{r}->compute( $word % 4 ? 'vpunpckhqdq' : 'vpunpcklqdq', @{$pairs} );
    };
    return sub ( $from, $to, $low_half = 0 ) {
        ( $from, $to ) = map { $_ + 8 * $skip } $from, min( $to, 8 * $size );
        my $word = $self->window_for( $from, $to ) // confess "bits $from to $to are too far apart";
        my $bits = $self->down( $windows{$word} //= $window->($word), $from - 32 * $word );
        return $low_half && $to - $from == 32 ? $bits : $self->low( $bits, $to - $from );
    };
}

# A block_reader for 16-byte blocks that follow one another.
sub row_reader ( $self, $address ) {
    return $self->block_reader( [ map { $address->plus( 16 * $_ ) } 0 .. 3 ], 16 );
}

# Which block of a row each lane should take, for whole loads to serve.
sub row_order ( $self, $size ) {
    return $size == 16 ? ( 0, 2, 1, 3 ) : ( 0 .. 3 );
}

# The even and the odd words of two blocks.
sub half_blocks ( $self, $data, $size, $bits ) {
    return $self->load($data), $self->load( $data->plus(4) ) if $size == 16;

    my $half  = $bits / 4;
    my @order = map { ( @{$_}, (128) x ( 8 - @{$_} ) ) } [ 0 .. $half - 1 ], [ $half .. $size - 1 ];
    my $pairs = $self->shuffle_bytes( $self->near_chunks( $data, $data->plus($size) ), @order );
    return $bits == 32 ? $pairs : $self->low( $pairs, $bits ), $self->down( $pairs, $bits );
}

# All ones in as many last lanes as a public register counts, in units of `unit`.
sub last_lanes ( $self, $name, $unit ) {
    my ( $r, $from ) = ( $self->{r}, $self->{r}->public_text($name) );
    my $count = $r->instruction(
        name   => 'vmovq',
        in     => [],
        out    => [ $r->value('vec') ],
        widths => ['xmm'],
        format => sub ($to) { "vmovq $from, $to" },
    );
    $count = $r->instruction(
        name   => 'vpbroadcastq',
        in     => [$count],
        out    => [ { %{$count} } ],
        widths => [ undef, 'xmm' ]
    );
    return $r->compute( 'vpcmpgtq', $count, $self->pattern( map { $unit * $_ } reverse 0 .. 3 ) );
}

sub selected ( $self, $x, $mask ) {
    my $result = $self->operation( 'and', $x, $mask );
    $result->{max} = $x->{max};
    return $result;
}

1;
