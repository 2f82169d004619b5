package Gen::Loop::Clhash;

# CLHASH under a pm_clhash_key at `parts`. All that happens to the sum before the last step is linear,
# so the blocks of a vector go their own ways, and are added only when the sum is stored.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::IR::Layout qw(bytes struct);

my ( $UNIT, $CHUNK ) = ( 16, 1024 );

sub layout () {
    return struct(
        units      => bytes($CHUNK),
        polynomial => bytes(16),
        fold       => bytes(16),
        length     => bytes(8)
    );
}

# The bytes of one trip round the inner loop.
my $STEP = 256;

# The product of the two halves of x + key.
sub _clnh ( $v, $x, $key ) {
    my $keyed = $v->sum( $x, $key );
    return $v->product( $keyed, 'high', $keyed, 'low' );
}

# x k mod x^128 + x^2 + x, by Karatsuba's method, since multiplications limit the loop. As k has 126
# bits, the product's top half has 125, and one fold is enough.
sub _times_key ( $v, $x ) {
    my $k     = $v->load_all( $v->routine->field( 'parts', 'polynomial' ) );
    my @mixed = map { $v->sum( $v->swap_words($_), $_ ) } $x, $k;
    my ( $low, $high ) = map { $v->product( $x, $_, $k, $_ ) } qw(low high);
    my $middle = $v->sum( $low, $high, $v->product( $mixed[0], 'low', $mixed[1], 'low' ) );
    $low  = $v->sum( $low,  $v->bytes_up( $middle, 8 ) );
    $high = $v->sum( $high, $v->bytes_down( $middle, 8 ) );

    my $crossing = $v->bytes_up( $high, 8 );
    return $v->sum(
        $low,
        ( map { $v->words_up( $high, $_ ) } 1,        2 ),
        ( map { $v->words_down( $crossing, $_ ) } 63, 62 )
    );
}

# Hashes the next `size` bytes of a chunk. The products meet first, to keep the sum's chain short.
sub _add_bytes ( $v, $sum, $size ) {
    my ( $r, $load ) = ( $v->routine, $size < $v->size ? 'load_first' : 'load' );
    my $add = sub ($x) {
        my $total;
        for ( my $at = 0; $at < $size; $at += $v->size ) {
            $total =
                $v->sum( $total, _clnh( $v, map { $v->$load( $r->at( $_, $at ) ) } qw(data key) ) );
        }
        return $v->sum( $x, $total );
    };
    $r->update( "sum += NH of $size bytes", [$sum], $add );
    $r->control( 'add', $_, $size ) for qw(data key);
    return;
}

# Hashes `run` bytes within one chunk: whole steps, then a piece for each bit of what is left.
sub _add_run ( $v, $sum ) {
    my $r      = $v->routine;
    my $pieces = sub {
        for ( my $size = $STEP / 2; $size >= $UNIT; $size /= 2 ) {
            $r->only_if( [ 'run', 'any', $size ], sub { _add_bytes( $v, $sum, $size ) } );
        }
    };
    $r->count_down( 'run', $STEP, sub { _add_bytes( $v, $sum, $STEP ) } );
    return $r->only_if( [ 'run', 'any', $STEP - 1 ], $pieces );
}

sub absorb ($r) {
    my ( $v, $sum ) = ( $r->blocks );
    $r->describe('Adds NH of the units to the sum, which is multiplied by k between chunks.');
    $r->declare( 'parts', layout() );
    my $home = $r->declare( 'sum', bytes(16) );
    $r->points_like( 'key', $r->field( 'parts', 'units' ), '`used` is at most a chunk' );
    $r->counter( 'key', $r->at( 'parts', 0, 'used' ) );
    $r->counter( 'run', $CHUNK );
    $r->block( 'Loads the sum', sub { $sum = $r->variable( $v->load_first($home) ) } );
    $r->control(qw(sub run used));

    my $next_chunk = sub {
        $r->update( 'sum = sum k', [$sum], sub ($x) { _times_key( $v, $x ) } );
        $r->control( @{$_} ) for [qw(set key parts)], [ 'set', 'run', $CHUNK ];
    };
    my $within_chunk = sub {
        $r->control( @{$_} ) for [qw(min run size)], [qw(sub size run)];
        _add_run( $v, $sum );
    };
    $r->repeat_while(
        [qw(size != 0)], $within_chunk,
        outer   => 1,
        lead_in => [ [qw(run == 0)], $next_chunk ]
    );
    return $r->block( 'Stores the sum',
        sub { $v->store_first( $home, $v->total( $r->take($sum) ) ) } );
}

# For vectors of one block.
sub finish ($r) {
    my ( $v, $sum ) = ( $r->blocks );
    $r->describe('tag = the digest XOR the pad.');
    my $parts = $r->declare( 'parts', layout() );
    $r->block( 'Loads the sum', sub { $sum = $r->variable( $v->load( $r->at('sum') ) ) } );
    $r->only_if(
        [ 'length', '>', $CHUNK ],
        sub {
            $r->update( 'sum = NH(sum), for more than one chunk',
                [$sum], sub ($x) { _clnh( $v, $x, $v->load( $parts->field('fold') ) ) } );
        }
    );
    return $r->block(
        'Adds the length, reduces, and adds the pad',
        sub {
            my $term = $v->product( $v->public_word('length'),
                'low', $v->load_word( $parts->field('length') ), 'low' );
            my $x = $v->sum( $r->take($sum), $term );

            # x^64 is x^4 + x^3 + x + 1. The first fold leaves four bits for the second.
            my $rest  = $v->constant( 0x1b, 0 );
            my $once  = $v->product( $x,    'high', $rest, 'low' );
            my $twice = $v->product( $once, 'high', $rest, 'low' );
            $v->store_word( $r->at('tag'),
                $v->sum( $x, $v->load_word( $r->at('pad') ), $once, $twice ) );
        }
    );
}

1;
