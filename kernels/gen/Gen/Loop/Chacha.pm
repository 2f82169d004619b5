package Gen::Loop::Chacha;

# The rounds of ChaCha20 (RFC 8439) in vectors, in two layouts.
#
# In rows, a block is four 16-byte rows, and a vector holds one row of each of its blocks. That
# suits a few blocks. In columns, a vector holds one word of as many blocks as it has room for,
# so the rounds need no shuffles, and the blocks are transposed once at the end.
#
# Routines take `key`, and `position`: the block counter and the nonce, as four words.

use v5.26;
use warnings;
use experimental qw(signatures);

my @SIGMA = qw(0x61707865 0x3320646e 0x79622d32 0x6b206574);

# A batch in columns has at least eight blocks, so narrow vectors come in two sets of sixteen.
# The blocks of a call count up, unless it has `nonces`: four more words then follow the position,
# and block i has the number i XORed into each byte of the nonce, as far as they have bits set there.
sub new ( $class, $routine, %options ) {
    my $v = $routine->blocks;
    return bless { r => $routine, v => $v, sets => $v->count == 1 ? 2 : 1, %options }, $class;
}

# Words of the position for blocks with these numbers, under different nonces.
sub _varied ( $self, $words, $bits, @numbers ) {
    my $v = $self->{v};
    return $v->sum( $words, $v->masked( $bits, $v->constant( map { 0x01010101 * $_ } @numbers ) ) );
}

# Quarter rounds on several [a, b, c, d] of `x` at once, step by step, since each is one long chain.
sub _quarter_rounds ( $self, $x, @quarters ) {
    for my $step ( [ 0, 1, 3, 16 ], [ 2, 3, 1, 12 ], [ 0, 1, 3, 8 ], [ 2, 3, 1, 7 ] ) {
        my ( $sum, $addend, $mixed, $bits ) = @{$step};
        for my $q (@quarters) {
            $x->[ $q->[$sum] ]   = $self->{v}->add_numbers( @{$x}[ @{$q}[ $sum, $addend ] ] );
            $x->[ $q->[$mixed] ] = $self->{v}->sum( @{$x}[ @{$q}[ $mixed, $sum ] ] );
        }
        $x->[ $_->[$mixed] ] = $self->{v}->rotate_numbers( $x->[ $_->[$mixed] ], $bits )
            for @quarters;
    }
    return;
}

# Row b is the last to be ready, so it stays put and the others turn to line up the diagonals.
sub _double_round_in_rows ( $self, $x ) {
    my @states = map { [ 4 * $_ .. 4 * $_ + 3 ] } 0 .. @{$x} / 4 - 1;
    for my $turn ( { 0 => 3, 2 => 1, 3 => 2 }, { 0 => 1, 2 => 3, 3 => 2 } ) {
        $self->_quarter_rounds( $x, @states );
        for my $at ( grep { $turn->{ $_ % 4 } } 0 .. $#{$x} ) {
            $x->[$at] = $self->{v}->turn_numbers( $x->[$at], $turn->{ $at % 4 } );
        }
    }
    return;
}

sub _double_round_in_columns ( $self, $x ) {
    for my $slant ( 0, 1 ) {
        for my $start ( map { 16 * $_ } 0 .. $self->{sets} - 1 ) {
            my @quarters;
            for my $column ( 0 .. 3 ) {
                push @quarters, [ map { $start + 4 * $_ + ( $column + $slant * $_ ) % 4 } 0 .. 3 ];
            }
            $self->_quarter_rounds( $x, @quarters );
        }
    }
    return;
}

# Twenty rounds from what `start` gives, plus that again, handed to `finish` in the last block.
# `scalar` may add scalar work to the `first` and `last` blocks and to each `round` of the loop,
# and `advance` pointers with it.
sub _permute ( $self, $start, $double_round, $finish, %scalar ) {
    my ( $r, @variables ) = ( $self->{r} );
    $r->block(
        'The starting state',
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
    $r->repeat(
        $count,
        $scalar{advance} // {},
        sub { $r->block( 'A double round', $trip, interleave => 1 ) }
    );
    $r->release($count);
    return $r->block(
        'Adds the starting state, and writes the blocks',
        sub {
            my @start = $start->();
            $finish->( map { $self->{v}->add_numbers( $r->take( $variables[$_] ), $start[$_] ) }
                    0 .. $#start );
            $scalar{last}->() if $scalar{last};
        },
        interleave => 1
    );
}

# Writes keystream to `out`: `count` vectors' worth of blocks, in rows.
sub rows ( $self, $count ) {
    my ( $r, $v, $blocks ) = ( @{$self}{qw(r v)}, $self->{v}->count );
    my $state = sub ($index) {
        my @rows = map { $v->load_all( $r->at( @{$_} ) ) } [ 'key', 0 ],
            [ 'key', 16 ], ['position'];
        my @numbers = map { $index * $blocks + $_ } 0 .. $blocks - 1;
        if ( $self->{nonces} ) {
            $rows[2] = $self->_varied( $rows[2], $v->load_all( $r->at( 'position', 16 ) ),
                map { ( 0, ($_) x 3 ) } @numbers );
        }
        elsif ( $numbers[-1] ) {
            $rows[2] = $v->add_numbers( $rows[2], $v->constant( map { ( $_, 0, 0, 0 ) } @numbers ) );
        }
        return $v->constant(@SIGMA), @rows;
    };
    my $finish = sub (@rows) {
        my @vectors =
            map { $v->interleave( @rows[ 4 * $_ .. 4 * $_ + 3 ] ) } 0 .. $count - 1;
        $v->store( $r->at( 'out', $v->size * $_ ), $vectors[$_] ) for 0 .. $#vectors;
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
    return 16 * $self->{v}->size * $self->{sets};
}

sub _start_in_columns ( $self, $index ) {
    my ( $r, $v ) = @{$self}{qw(r v)};
    my $word =
        sub ( $base, $i ) { $v->load_number( $r->at( $base, 4 * $i ) ) };
    my @numbers = 4 * $v->count * $index .. 4 * $v->count * ( $index + 1 ) - 1;
    my ( $counter, @nonce ) = map { $word->( 'position', $_ ) } 0 .. 3;
    if ( $self->{nonces} ) {
        @nonce = map { $self->_varied( $nonce[$_], $word->( 'position', 5 + $_ ), @numbers ) } 0 .. 2;
    }
    else {
        $counter = $v->add_numbers( $counter, $v->constant(@numbers) );
    }
    return ( map { $v->constant($_) } @SIGMA ), ( map { $word->( 'key', $_ ) } 0 .. 7 ), $counter,
        @nonce;
}

# Writes one batch to `out`, XORed with `data` if `xor` is set, and moves the counter past it.
sub columns ( $self, $xor, %scalar ) {
    my ( $r, $v, $size ) = ( @{$self}{qw(r v)}, $self->{v}->size );
    my $write = sub ( $start, @words ) {
        my @rows = map { [ $v->transpose_numbers( @words[ 4 * $_ .. 4 * $_ + 3 ] ) ] } 0 .. 3;
        for my $first ( 0 .. 3 ) {
            my @vectors = $v->interleave( map { $_->[$first] } @rows );
            for my $i ( 0 .. 3 ) {
                my $offset = $start + 64 * $first + 256 * int( $i * $size / 64 ) + $i * $size % 64;
                my $bytes  = $vectors[$i];
                $bytes = $self->{v}->sum( $bytes, $v->load( $r->at( 'data', $offset ) ) )
                    if $xor;
                $v->store( $r->at( 'out', $offset ), $bytes );
            }
        }
    };
    my @sets   = 0 .. $self->{sets} - 1;
    my $finish = sub (@words) {
        $write->( 16 * $size * $_, splice @words, 0, 16 ) for @sets;
        $r->words->increase_counter( $r->at('position'), $self->batch_size / 64 )
            if !$self->{nonces};
    };
    return $self->_permute(
        sub {
            map { $self->_start_in_columns($_) } @sets;
        },
        \&_double_round_in_columns,
        $finish,
        %scalar
    );
}

1;
