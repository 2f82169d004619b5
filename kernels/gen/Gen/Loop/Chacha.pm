package Gen::Loop::Chacha;

# The rounds of ChaCha20 (RFC 8439) in vectors, in two layouts.
#
# In rows, a block is four 16-byte rows, and a vector holds one row of each of its blocks. That
# suits a few blocks. In columns, a vector holds one word of as many blocks as it has room for,
# so the rounds need no shuffles, and the blocks are transposed once at the end. A pass can have
# both: its state is some sets of sixteen vectors in columns, and then some sets of four in rows.
#
# Routines take `key`, and `position`: the block counter and the nonce, as four words.

use v5.26;
use warnings;
use experimental qw(signatures);

my @SIGMA = qw(0x61707865 0x3320646e 0x79622d32 0x6b206574);

# A pass makes so many `blocks`. They count up, unless it has `nonces`: four more words then
# follow the position, and block i has the number i XORed into each byte of the nonce, as far as they
# have bits set there. Such a pass must be whole sets of columns. With `halves`, one set of columns
# gives only the first half of each block.
sub new ( $class, $routine, $blocks, %options ) {
    my $v    = $routine->blocks;
    my $sets = $blocks < 8 ? 0 : int( $blocks / ( 4 * $v->count ) );
    return bless { r => $routine, v => $v, blocks => $blocks, sets => $sets, %options }, $class;
}

# The bytes of a pass.
sub batch_size ($self) {
    return 64 * $self->{blocks};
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
        $x->[ $_->[$mixed] ] =
            $self->{v}->rotate_numbers( $x->[ $_->[$mixed] ], $bits, $self->{rotates} )
            for @quarters;
    }
    return;
}

# Row b is the last to be ready, so it stays put and the others turn to line up the diagonals.
# Sets of the narrowest vectors go one after the other, as the registers cannot hold all their work.
sub _double_round ( $self, $x ) {
    my @turns = ( { 0 => 3, 2 => 1, 3 => 2 }, { 0 => 1, 2 => 3, 3 => 2 } );
    my @rows  = 16 * $self->{sets} .. $#{$x};
    for my $slant ( 0, 1 ) {
        my @quarters;
        for my $start ( map { 16 * $_ } 0 .. $self->{sets} - 1 ) {
            for my $column ( 0 .. 3 ) {
                push @quarters, [ map { $start + 4 * $_ + ( $column + $slant * $_ ) % 4 } 0 .. 3 ];
            }
            $self->_quarter_rounds( $x, splice @quarters ) if $self->{v}->count == 1;
        }
        $self->_quarter_rounds( $x, @quarters,
            map { [ $_ .. $_ + 3 ] } grep { $_ % 4 == 0 } @rows );
        for my $at ( grep { $turns[$slant]{ $_ % 4 } } @rows ) {
            $x->[$at] = $self->{v}->turn_numbers( $x->[$at], $turns[$slant]{ $at % 4 } );
        }
    }
    return;
}

# Twenty rounds from what `start` gives, plus that again. In the last block, `finish` gets a
# function that gives so many more vectors of that.
# `scalar` may add scalar work to the `first` and `last` blocks and to each `round` of the loop,
# and `advance` pointers with it.
sub _permute ( $self, $start, $finish, %scalar ) {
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
        $self->_double_round( \@x );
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
            my @words = map { $r->take($_) } @variables;
            $finish->(
                sub ($count) {
                    map { $self->{v}->add_numbers( shift @words, shift @start ) } 1 .. $count;
                }
            );
            $scalar{last}->() if $scalar{last};
        },
        interleave => 1
    );
}

# For a vector of blocks from the number `first` on.
sub _start_in_rows ( $self, $first ) {
    my ( $r, $v ) = @{$self}{qw(r v)};
    my @rows    = map { $v->load_all( $r->at( @{$_} ) ) } [ 'key', 0 ], [ 'key', 16 ], ['position'];
    my @numbers = $first .. $first + $v->count - 1;
    if ( $numbers[-1] ) {
        $rows[2] = $v->add_numbers( $rows[2], $v->constant( map { ( $_, 0, 0, 0 ) } @numbers ) );
    }
    return $v->constant(@SIGMA), @rows;
}

sub _start_in_columns ( $self, $first ) {
    my ( $r, $v ) = @{$self}{qw(r v)};
    my $word =
        sub ( $base, $i ) { $v->load_number( $r->at( $base, 4 * $i ) ) };
    my @numbers = $first .. $first + 4 * $v->count - 1;
    my ( $counter, @nonce ) = map { $word->( 'position', $_ ) } 0 .. 3;
    if ( $self->{nonces} ) {
        @nonce =
            map { $self->_varied( $nonce[$_], $word->( 'position', 5 + $_ ), @numbers ) } 0 .. 2;
    }
    else {
        $counter = $v->add_numbers( $counter, $v->constant(@numbers) );
    }
    return ( map { $v->constant($_) } @SIGMA ), ( map { $word->( 'key', $_ ) } 0 .. 7 ), $counter,
        @nonce;
}

# Writes a pass to `out`. With `xor` it is XORed with `data`, and the counter moves past it.
sub pass ( $self, $xor, %scalar ) {
    my ( $r, $v, $size ) = ( @{$self}{qw(r v)}, $self->{v}->size );
    my $in_columns = 4 * $v->count * $self->{sets};
    my @columns    = grep { $_ % ( 4 * $v->count ) == 0 } 0 .. $in_columns - 1;
    my @rows       = grep { $_ % $v->count == 0 } $in_columns .. $self->{blocks} - 1;

    # The blocks that four rows make up lie `apart` from one another.
    my $write = sub ( $first, $apart, @four ) {
        my @vectors = $v->interleave(@four);
        for my $i ( 0 .. 3 ) {
            my $offset = 64 * ( $first + $apart * int( $i * $size / 64 ) ) + $i * $size % 64;
            my $text   = $xor ? $v->load( $r->at( 'data', $offset ) ) : undef;
            $v->store( $r->at( 'out', $offset ), $v->sum( $vectors[$i], $text ) );
        }
    };
    my $write_halves = sub ($next) {
        my @turned = map { [ $v->transpose_numbers( $next->(4) ) ] } 0, 1;
        for my $i ( 0, 2 ) {
            $write->( $i / 2, 2, map { ( $turned[0][$_], $turned[1][$_] ) } $i, $i + 1 );
        }
    };
    my $finish = sub ($next) {
        return $write_halves->($next) if $self->{halves};
        for my $first (@columns) {
            my @turned = map { [ $v->transpose_numbers( $next->(4) ) ] } 0 .. 3;
            for my $i ( 0 .. 3 ) {
                $write->( $first + $i, 4, map { $_->[$i] } @turned );
            }
        }
        $write->( $_, 1, $next->(4) ) for @rows;
        $r->words->increase_counter( $r->at('position'), $self->{blocks} ) if $xor;
    };
    my $start = sub {
        return ( map { $self->_start_in_columns($_) } @columns ),
            map { $self->_start_in_rows($_) } @rows;
    };
    return $self->_permute( $start, $finish, %scalar );
}

1;
