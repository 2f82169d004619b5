package Gen::Target::Arm64::Lanes;

# Four lanes in NEON registers. In memory they are 64-bit words, but NEON multiplies 32-bit numbers
# that lie packed. So a value has one or more forms, and gets another when an operation needs it:
#
#   wide     two registers of two 64-bit lanes
#   narrow   one register with the low 32 bits of each lane
#   word     a register whose first word is the value of every lane
#
# A `product` or a `shifted` value waits, since one instruction can both make it and add it.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::IR::Lanes);

use List::Util qw(all min);

use Gen::IR::Bound qw(big ones hex_of bit_length larger require_at_most require_bits);

sub count ($self) {
    return 4;
}

sub size ($self) {
    return 32;
}

sub _value (%fields) {
    return { class => 'lanes', max => ones(64), %fields };
}

sub _op ( $self, @operation ) {
    return $self->{r}->compute(@operation);
}

# ---- Forms ----

# The two registers of x y, added to the wide lanes `sum` if there are any.
sub _product ( $self, $x, $y, @sum ) {
    ( $x, $y ) = ( $y, $x ) if $x->{word} && !$y->{word};
    my ( $name, $suffix ) = ( @sum ? 'umlal' : 'umull', $y->{word} ? '.one' : q{} );
    my @factors = ( $self->_narrow($x), $y->{word} // $self->_narrow($y) );
    return map { $self->_op( $name . ( $_ ? 2 : q{} ) . $suffix, $sum[$_] // (), @factors ) } 0, 1;
}

sub _widened ( $self, $x ) {
    return $self->_product( @{ $x->{product} } ) if $x->{product};
    return map { $self->_op( 'ushr.2d', $_, $x->{bits} ) } $self->_wide( $x->{shifted} )
        if $x->{shifted};
    return ( $self->_op( 'dup.2d', $x->{word} ) ) x 2 if $x->{word};
    my $zero = $self->{r}->vector_zero;
    return map { $self->_op( $_, $x->{narrow}, $zero ) } qw(zip1 zip2);
}

sub _wide ( $self, $x ) {
    return @{ $x->{wide} //= [ $self->_widened($x) ] };
}

sub _narrow ( $self, $x ) {
    return
        $x->{narrow} //=
          $x->{word}                        ? $self->_op( 'dup.4s', $x->{word} )
        : $x->{shifted} && $x->{bits} == 32 ? $self->_op( 'uzp2', $self->_wide( $x->{shifted} ) )
        :                                     $self->_op( 'uzp1', $self->_wide($x) );
}

# Whether the narrow form holds all of x, and is the one to work on. Sums that are wide stay wide.
sub _is_narrow ($x) {
    return $x->{max} <= ones(32)
        && ( $x->{narrow} || $x->{is_stored} || !$x->{wide} && !$x->{product} );
}

# The registers of a form, with the bound.
sub parts ( $self, $x, $form ) {
    require_bits( 'a narrow lane', $x->{max}, 32 ) if $form eq 'narrow';
    my @parts = $form eq 'narrow' ? $self->_narrow($x) : $self->_wide($x);
    $_->{max} = $x->{max} for @parts;
    return @parts;
}

sub from_parts ( $self, @parts ) {
    return _value(
        max => larger( $parts[0]{max}, $parts[-1]{max} ),
        @parts == 1 ? ( narrow => @parts ) : ( wide => \@parts )
    );
}

# ---- Arithmetic ----

sub _add ( $self, $x, $y ) {
    return narrow => $self->_op( 'add.4s', map { $self->_narrow($_) } $x, $y )
        if $x->{max} + $y->{max} <= ones(32) && _is_narrow($x) && _is_narrow($y);

    # The second operand should be one that is not wide yet, and a product most of all.
    my $rank = sub ($v) { $v->{wide} ? 0 : $v->{product} ? 3 : $v->{shifted} ? 2 : 1 };
    ( $x, $y ) = ( $y, $x ) if $rank->($x) > $rank->($y);
    my @sum = $self->_wide($x);
    return wide => [ $self->_product( @{ $y->{product} }, @sum ) ] if $rank->($y) == 3;
    return wide => [ map { $self->_op( 'uaddw' . ( $_ ? 2 : q{} ), $sum[$_], $y->{narrow} ) } 0, 1 ]
        if $rank->($y) == 1 && !$y->{word};
    my ( $name, $addend, @bits ) =
        $rank->($y) == 2 ? ( 'usra', @{$y}{qw(shifted bits)} ) : ( 'add.2d', $y );
    my @addend = $self->_wide($addend);
    return wide => [ map { $self->_op( $name, $sum[$_], $addend[$_], @bits ) } 0, 1 ];
}

sub _and ( $self, $x, $mask ) {
    return narrow => $self->_op( 'and.16b', map { $self->_narrow($_) } $x, $mask )
        if $mask->{max} <= ones(32);
    my @masks = $self->_wide($mask);
    return wide => [ map { $self->_op( 'and.16b', $_, shift @masks ) } $self->_wide($x) ];
}

sub _down ( $self, $x, $bits ) {
    return narrow => $self->_op( 'ushr.4s', $self->_narrow($x), $bits )
        if _is_narrow($x) && $bits <= 32;
    return shifted => $x, bits => $bits;
}

sub _up ( $self, $x, $bits ) {
    return narrow => $self->_op( 'shl.4s', $self->_narrow($x), $bits )
        if _is_narrow($x) && bit_length( $x->{max} ) + $bits < 32;
    return wide => [ map { $self->_op( 'shl.2d', $_, $bits ) } $self->_wide($x) ];
}

my %OPERATIONS = (
    add  => [ \&_add,  'add.2d' ],
    and  => [ \&_and,  'and.16b' ],
    down => [ \&_down, 'ushr.2d' ],
    up   => [ \&_up,   'shl.2d' ],
);

sub operation ( $self, $name, @operands ) {
    return _value( product => \@operands ) if $name eq 'multiply';
    my ( $method, $on_words ) = @{ $OPERATIONS{$name} };
    return _value( $self->$method(@operands) ) if !all { !ref || $_->{word} } @operands;
    return _value( word => $self->_op( $on_words, map { ref ? $_->{word} : $_ } @operands ) );
}

# By shifts alone: a product would be wide, and would take the busiest pipe.
sub scaled ( $self, $x, $factor ) {
    my $shift = bit_length($factor) - 1;
    my $rest  = $factor - 2**$shift;
    return $self->add( $self->up( $x, $shift ), $rest ? $self->scaled( $x, $rest ) : undef );
}

# ---- Constants and memory ----

# A constant that repeats these numbers, lane by lane.
sub pattern ( $self, @numbers ) {
    my ( $r, @lanes ) = ( $self->{r}, map { big( $numbers[ $_ % @numbers ] ) } 0 .. 3 );
    my $max  = ( sort { $b <=> $a } @lanes )[0];
    my @wide = map {
        $r->vector_constant( '.quad', map { hex_of($_) } @lanes[ $_, $_ + 1 ] )
    } 0, 2;
    return _value(
        max  => $max,
        wide => \@wide,
        $max <= ones(32)
        ? ( narrow => $r->vector_constant( '.long', map { hex_of($_) } @lanes ) )
        : (), @numbers == 1 ? ( word => $wide[0] ) : ()
    );
}

sub literal ( $self, $number ) {
    return $self->pattern($number);
}

sub zero ($self) {
    return _value( max => big(0), wide => [ map { $self->{r}->vector_zero } 0, 1 ] );
}

sub load ( $self, $address, $max = ones(64) ) {
    return _value(
        max       => $max,
        is_stored => 1,
        wide      => [ map { $self->{r}->load( 'vec', $address->plus($_), max => $max ) } 0, 16 ]
    );
}

sub store ( $self, $address, $x, $max ) {
    require_at_most( 'a stored lane', $x->{max}, $max );
    my @halves = $self->parts( $x, 'wide' );
    $self->{r}->store( $address->plus( 16 * $_ ), $halves[$_] ) for 0, 1;
    return;
}

# The same word in every lane.
sub load_word ( $self, $address, $max ) {
    return _value(
        max  => $max,
        word => $self->{r}->load( 'vec', $address, bytes => 8, max => $max )
    );
}

# ---- Across lanes ----

# One value for each lane, from values that have it in all. An undef gives zero.
sub blend ( $self, @values ) {
    my $max = big(0);
    $max = larger( $max, $_->{max} ) for grep { defined } @values;
    my $pair = sub (@two) {
        my $zero = $self->{r}->vector_zero;
        return $zero if !grep { defined } @two;
        return $self->_op( 'zip1.2d', map { $_ ? $_->{word} : $zero } @two );
    };
    return _value( max => $max, wide => [ map { $pair->( @values[ $_, $_ + 1 ] ) } 0, 2 ] );
}

# The sum of the lanes, in each.
sub total ( $self, $x ) {
    my $pairs = $self->_op( 'add.2d', $self->_wide($x) );
    return _value(
        max  => require_bits( 'a lane', 4 * $x->{max}, 64 ),
        word => $self->_op( 'add.2d', $pairs, $self->_op( 'ext', $pairs, $pairs, 8 ) )
    );
}

# All ones in as many last lanes as a public register counts, in units of `unit`.
sub last_lanes ( $self, $name, $unit ) {
    my $r     = $self->{r};
    my $count = $r->instruction(
        name => 'dup.w',
        in   => [ $r->public_value($name) ],
        out  => [ $r->value('vec') ]
    );
    return $self->_op( 'cmhi', $count,
        $r->vector_constant( '.long', map { $unit * $_ } reverse 0 .. 3 ) );
}

sub selected ( $self, $x, $mask ) {
    return _value(
        max    => $x->{max},
        narrow => $self->_op( 'and.16b', $self->parts( $x, 'narrow' ), $mask )
    );
}

# ---- Blocks ----

# Two limbs never share a lane.
sub window_for ( $self, $from, $to ) {
    return;
}

# Returns a function from a range of at most 32 of a block's bits to their value, with one block in
# each lane. Blocks are read in chunks of 16 bytes, so past their end, unless `backward` ends the
# one chunk there and starts it early.
sub block_reader ( $self, $addresses, $size, %options ) {
    my ( $blocks, $skip, @chunks ) = ( $self->{r}->blocks, $options{backward} ? 16 - $size : 0 );
    my $word = sub ($index) {
        my $chunk = $chunks[ $index >> 2 ] //= [
            $blocks->transpose_numbers(
                map { $blocks->load( $_->plus( 16 * ( $index >> 2 ) - $skip ) ) } @{$addresses}
            )
        ];
        return _value( max => ones(32), narrow => $chunk->[ $index % 4 ] );
    };
    return sub ( $from, $to, $ = 0 ) {
        ( $from, $to ) = map { $_ + 8 * $skip } $from, min( $to, 8 * $size );
        require_at_most( 'the width of a narrow lane', $to - $from, 32 );
        my ( $index, $shift ) = ( $from >> 5, $from % 32 );
        my $bits = $self->down( $word->($index), $shift );
        $bits = _value(
            max    => ones(32),
            narrow =>
                $self->_op( 'sli', $bits->{narrow}, $word->( $index + 1 )->{narrow}, 32 - $shift )
        ) if $to - $from > 32 - $shift;
        return $self->low( $bits, $to - $from );
    };
}

# A block_reader for 16-byte blocks that follow one another.
sub row_reader ( $self, $address ) {
    return $self->block_reader( [ map { $address->plus( 16 * $_ ) } 0 .. 3 ], 16 );
}

sub row_order ( $self, $size ) {
    return 0 .. 3;
}

# The even and the odd words of two blocks.
sub half_blocks ( $self, $data, $size, $bits ) {
    my ( $blocks, $half ) = ( $self->{r}->blocks, $bits / 4 );
    my @order = map { ( @{$_}, (128) x ( 8 - @{$_} ) ) } [ 0 .. $half - 1 ], [ $half .. $size - 1 ];
    my @two   = map { $blocks->load( $data->plus($_) ) } 0, $size;
    my $pairs = _value(
        max  => ones( 2 * $bits ),
        wide => [ map { $size == 16 ? $_ : $blocks->shuffle_bytes( $_, @order ) } @two ]
    );
    return $bits == 32 ? $pairs : $self->low( $pairs, $bits ), $self->down( $pairs, $bits );
}

1;
