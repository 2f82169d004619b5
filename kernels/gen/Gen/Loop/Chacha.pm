package Gen::Loop::Chacha;

# The rounds of ChaCha20 (RFC 8439) in vector registers, in two layouts.
#
# In rows, a block is four 16-byte rows, and a register holds one row of each of its blocks. That
# suits a few blocks. In columns, a register holds one word of as many blocks as it has room for,
# so the rounds need no shuffles, and the blocks are transposed once at the end.
#
# Routines take `key`, and `position`: the block counter and the nonce, as four words.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::X86::Registers qw(vector_size);

my @SIGMA = qw(0x61707865 0x3320646e 0x79622d32 0x6b206574);

sub new ( $class, $routine, $kind ) {
    return bless { r => $routine, wide => $kind eq 'zmm', size => vector_size($kind) }, $class;
}

sub _xor ( $self, $x, $y ) {
    return $self->{r}->compute( $self->{wide} ? 'vpxord' : 'vpxor', $x, $y );
}

sub _rotate ( $self, $x, $bits ) {
    my $r = $self->{r};
    return $r->compute( 'vprold', $x, $bits ) if $self->{wide};
    if ( $bits % 8 == 0 ) {
        my @order = map { $_ - $_ % 4 + ( $_ - $bits / 8 ) % 4 } 0 .. 15;
        return $r->compute( 'vpshufb', $x, $r->vector_constant( '.byte', @order ) );
    }
    my $high = $r->compute( 'vpsrld', $x, 32 - $bits );
    return $r->compute( 'vpor', $r->compute( 'vpslld', $x, $bits ), $high );
}

# Quarter rounds on several [a, b, c, d] of `x` at once, step by step, since each is one long chain.
sub _quarter_rounds ( $self, $x, @quarters ) {
    for my $step ( [ 0, 1, 3, 16 ], [ 2, 3, 1, 12 ], [ 0, 1, 3, 8 ], [ 2, 3, 1, 7 ] ) {
        my ( $sum, $addend, $mixed, $bits ) = @{$step};
        for my $q (@quarters) {
            $x->[ $q->[$sum] ]   = $self->{r}->compute( 'vpaddd', @{$x}[ @{$q}[ $sum, $addend ] ] );
            $x->[ $q->[$mixed] ] = $self->_xor( @{$x}[ @{$q}[ $mixed, $sum ] ] );
        }
        $x->[ $_->[$mixed] ] = $self->_rotate( $x->[ $_->[$mixed] ], $bits ) for @quarters;
    }
    return;
}

# Row b is the last to be ready, so it stays put and the others turn to line up the diagonals.
sub _double_round_in_rows ( $self, $x ) {
    my @states = map { [ 4 * $_ .. 4 * $_ + 3 ] } 0 .. @{$x} / 4 - 1;
    for my $turn ( { 0 => 0x93, 2 => 0x39, 3 => 0x4e }, { 0 => 0x39, 2 => 0x93, 3 => 0x4e } ) {
        $self->_quarter_rounds( $x, @states );
        for my $at ( grep { $turn->{ $_ % 4 } } 0 .. $#{$x} ) {
            $x->[$at] = $self->{r}->compute( 'vpshufd', $x->[$at], $turn->{ $at % 4 } );
        }
    }
    return;
}

sub _double_round_in_columns ( $self, $x ) {
    for my $slant ( 0, 1 ) {
        my @quarters;
        for my $column ( 0 .. 3 ) {
            push @quarters, [ map { 4 * $_ + ( $column + $slant * $_ ) % 4 } 0 .. 3 ];
        }
        $self->_quarter_rounds( $x, @quarters );
    }
    return;
}

# Twenty rounds from what `start` gives, plus that again, handed to `finish` in the last block.
# `scalar` may add scalar work to the `first` and `last` blocks and to each `round` of the loop,
# and `advance` pointers with it.
sub _permute ( $self, $start, $double_round, $finish, %scalar ) {
    my ( $r, @variables ) = ( $self->{r} );
    $r->block(
        sub {
            @variables = map { $r->variable($_) } $start->();
            $scalar{first}->() if $scalar{first};
        },
        interleave => 1
    );
    my $round = sub {
        my @x = map { $r->current($_) } @variables;
        $self->$double_round( \@x );
        $r->assign( $variables[$_], $x[$_] ) for 0 .. $#x;
    };
    my $trip = sub {
        $round->();
        $scalar{round}->() if $scalar{round};
    };
    my $count = $r->counter( 'rounds', 10 );
    $r->repeat( $count, $scalar{advance} // {}, sub { $r->block( $trip, interleave => 1 ) } );
    $r->release($count);
    return $r->block(
        sub {
            my @start = $start->();
            $finish->( map { $r->compute( 'vpaddd', $r->take( $variables[$_] ), $start[$_] ) }
                    0 .. $#start );
            $scalar{last}->() if $scalar{last};
        },
        interleave => 1
    );
}

# Four registers, each with one row of several blocks, become those blocks in order.
sub _rows_to_blocks ( $self, @rows ) {
    my $r = $self->{r};
    return @rows if $self->{size} == 16;
    if ( $self->{size} == 32 ) {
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

# Four registers of words become four of rows: register i has blocks i, i + 4, ...
sub _words_to_rows ( $self, @words ) {
    my ( $r, @rows ) = ( $self->{r} );
    for my $unpack (qw(vpunpckldq vpunpckhdq)) {
        my @pair = map { $r->compute( $unpack, @words[ $_, $_ + 1 ] ) } 0, 2;
        push @rows, map { $r->compute( $_, @pair ) } qw(vpunpcklqdq vpunpckhqdq);
    }
    return @rows;
}

# Writes keystream to `out`: `count` registers' worth of blocks, in rows.
sub rows ( $self, $count ) {
    my ( $r, $blocks ) = ( $self->{r}, $self->{size} / 16 );
    my $loader = { 32 => 'vbroadcasti128', 64 => 'vbroadcasti32x4' }->{ $self->{size} };
    my $state  = sub ($index) {
        my @rows = map { $r->load( 'vec', $r->at( @{$_} ), loader => $loader ) } [ 'key', 0 ],
            [ 'key', 16 ], ['position'];
        my @counters = map { ( $index * $blocks + $_, 0, 0, 0 ) } 0 .. $blocks - 1;
        $rows[2] = $r->compute( 'vpaddd', $rows[2], $r->vector_constant( '.long', @counters ) )
            if $blocks > 1;
        return $r->vector_constant( '.long', @SIGMA ), @rows;
    };
    my $finish = sub (@rows) {
        my @vectors =
            map { $self->_rows_to_blocks( @rows[ 4 * $_ .. 4 * $_ + 3 ] ) } 0 .. $count - 1;
        $r->store( $r->at( 'out', $self->{size} * $_ ), $vectors[$_] ) for 0 .. $#vectors;
    };
    return $self->_permute(
        sub {
            map { $state->($_) } 0 .. $count - 1;
        },
        \&_double_round_in_rows,
        $finish
    );
}

# The bytes that `columns` makes.
sub batch_size ($self) {
    return 16 * $self->{size};
}

sub _start_in_columns ($self) {
    my $r = $self->{r};
    my $word =
        sub ( $base, $i ) { $r->load( 'vec', $r->at( $base, 4 * $i ), loader => 'vpbroadcastd' ) };
    my $steps = $r->vector_constant( '.long', 0 .. $self->{size} / 4 - 1 );
    return ( map { $r->vector_constant( '.long', $_ ) } @SIGMA ),
        ( map { $word->( 'key', $_ ) } 0 .. 7 ),
        $r->compute( 'vpaddd', $word->( 'position', 0 ), $steps ),
        map { $word->( 'position', $_ ) } 1 .. 3;
}

# Writes one batch to `out`, XORed with `data` if `xor` is set, and moves the counter past it.
sub columns ( $self, $xor, %scalar ) {
    my ( $r, $size ) = @{$self}{qw(r size)};
    my $finish = sub (@words) {
        my @rows = map { [ $self->_words_to_rows( @words[ 4 * $_ .. 4 * $_ + 3 ] ) ] } 0 .. 3;
        for my $first ( 0 .. 3 ) {
            my @vectors = $self->_rows_to_blocks( map { $_->[$first] } @rows );
            for my $i ( 0 .. 3 ) {
                my $offset = 64 * $first + 256 * int( $i * $size / 64 ) + $i * $size % 64;
                my $bytes  = $vectors[$i];
                $bytes = $self->_xor( $bytes, $r->load( 'vec', $r->at( 'data', $offset ) ) )
                    if $xor;
                $r->store( $r->at( 'out', $offset ), $bytes );
            }
        }
        my $counter = $r->load( 'gpr', $r->at('position'), loader => 'movl', width => 32 );
        $r->store(
            $r->at('position'), $r->update( 'addq', $counter, $size / 4 ),
            name  => 'movl',
            width => 32
        );
    };
    return $self->_permute( sub { $self->_start_in_columns },
        \&_double_round_in_columns, $finish, %scalar );
}

1;
