package Gen::Loop::WholeTwoLevel;

# d-Hash of a whole message in general registers, from the 32 bytes at `key` to the tag. On the way
# it fills the pm_two_level_message at `message`, so that C can go on if more data follows after all.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::IR::Bound        qw(power_of_two shifted_down);
use Gen::IR::Layout       qw(array bytes masked number struct);
use Gen::Loop::ShortBlock qw(short_block);
use Gen::Prime;

sub layout ($prime) {
    my $higher = array( number( 16, $prime->{element_max} ), 15 );
    return struct(
        h      => $prime->element_layout,
        tag    => bytes(16),
        powers => struct( key => masked( 16, $prime->{key_max} ), higher => $higher ),
        stream => bytes(16),
        tail   => bytes(256)
    );
}

# `group` gives the BRW of the group at `data`.
sub new ( $class, $f, $height, $group ) {
    my $r = $f->routine;
    $r->alias( 'powers', $r->declare( 'message', layout( $f->prime ) )->field('powers') );
    return bless { r => $r, f => $f, height => $height, group => $group }, $class;
}

# Stores the key, and its squares up to r^(2^height).
sub _powers ( $self, $height ) {
    my ( $r, $f, $words ) = ( @{$self}{qw(r f)}, $self->{r}->words );
    my @key = @{ $words->load_bytes( $r->at('key'), 16 )->{words} };
    my $x   = $words->number(
        [ $key[0], $words->word_and( $key[1], shifted_down( $f->prime->{key_max}, 64 ) ) ] );
    $f->store( $f->power_at(0), $x );
    for my $level ( 1 .. $height ) {
        $x = $f->reduce( $f->multiply( $x, $x ) );
        $f->store( $f->power_at( Gen::Prime::index_of_square($level) ), $x );
    }
    return;
}

# The block that is so many past `data`, which goes to the tail as well.
sub _take_block ( $self, $index, $is_marked ) {
    my ( $r, $f ) = @{$self}{qw(r f)};
    my $size  = $f->prime->{block};
    my $block = $f->block( $r->at( 'data', $index * $size ) );
    $r->words->store_bytes( $r->at( 'to', $index * $size ), $block, 16 );
    return $is_marked
        ? $f->add( $block, $r->words->constant( power_of_two( 8 * $size ) ) )
        : $block;
}

# h = (h + block) r for each block that is left. It takes two at a time, which halves the chain of
# products that wait for one another.
sub _horner ( $self, $is_marked ) {
    my ( $r, $f, $h ) = @{$self}{qw(r f h)};
    my ( $size, $tail ) = ( $f->prime->{block}, $r->field( 'message', 'tail' ) );
    my $step = sub ( $first, @next ) {
        my $rest = @next ? $f->times_key(@next) : undef;
        $f->assign( $h,
            $f->multiply( $f->add( $f->current($h), $first ), $f->power( scalar @next ), $rest ) );
    };
    my $whole_blocks = sub ($count) {
        $r->block(
            "Horner's rule on the next blocks ($count)",
            sub {
                $step->( map { $self->_take_block( $_, $is_marked ) } 0 .. $count - 1 );
            }
        );
        $r->control( 'add', 'to', $count * $size );
    };
    my $short_block = sub {
        my $read = short_block( $r, $is_marked );
        my $body = sub {
            $r->words->store_bytes( $r->at('to'), my $block = $read->(), 16 );
            $step->($block);
        };
        $r->block( 'h = (h + the short block) r', $body );
    };
    $r->points_like( $r->counter( 'to', $tail ), $tail, 'no more than a group is left' );
    for my $count ( 2, 1 ) {
        $r->for_each_run( $count * $size, sub { $whole_blocks->($count) } );
    }
    $r->only_if( [qw(size != 0)], $short_block );
    return $r->release('to');
}

sub _two_levels ( $self, $span ) {
    my ( $r, $f, $h, $height ) = @{$self}{qw(r f h height)};
    my $add_group = sub {
        my $sum = $self->{group}->();
        $f->assign( $h, $f->multiply( $f->current($h), $f->square($height), $sum ) );
    };
    my $keep = sub {
        $f->store( $r->field( 'message', 'h' ), $f->current($h) );
        $f->assign( $h, $f->times_key( $f->current($h) ) );
    };
    my $add_length = sub {
        my $bits =
            $r->words->word_up( $r->words->load_word( $r->field( 'message', 'stream' ) ), 3 );
        $f->assign( $h, $f->times_key( $f->add( $f->current($h), $r->words->number( [$bits] ) ) ) );
    };
    $r->assume('the last block does not complete a group, unless it is whole');
    $r->block( "The key's squares", sub { $self->_powers($height) } );
    $r->for_each_run( $span,
        sub { $r->block( sprintf( 'h = h r^%d + BRW(blocks)', 2**$height ), $add_group ) } );
    $r->block( 'Stores h; h = h r', $keep );
    $self->_horner(0);
    return $r->block( "h = (h + the stream's length in bits) r", $add_length );
}

sub emit ($self) {
    my ( $r, $f ) = @{$self}{qw(r f)};
    my $span = ( 2**$self->{height} - 1 ) * $f->prime->{block};
    $r->describe('h = the hash of any whole groups; tail = what follows them; and the tag.');
    $r->block( 'h = 0', sub { $self->{h} = $f->hold( $f->zero ) } );
    $r->only_if(
        [ 'size', '>', $span ],
        sub { $self->_two_levels($span) },
        sub {
            $r->block( 'The key and its square', sub { $self->_powers(1) } );
            $self->_horner(1);
        }
    );
    my $write_tag = sub {
        $f->store_tag( $r->field( 'message', 'tag' ), $f->take( $self->{h} ), $r->at( 'key', 16 ) );
    };
    return $r->block( 'tag = digest of h, plus the pad', $write_tag );
}

1;
