package Gen::Loop::RegisterHorner;

# Horner's rule on marked blocks in eight lanes, for IFMA. Its products are so cheap, and its
# registers so many, that a call can make the powers that it needs from the key alone. Under a key
# that lasts, it loads r^16 down to r from a table instead.
#
# A step is eight blocks, and lane i runs Horner's rule in r^8 over block i of each. The last one to
# eight blocks, k of them, are not a step. Lane i is then multiplied by r^(8 + k - i), and the
# message's last eight blocks by r^8 down to r, or by zero if a step has taken them. So nothing
# outside the message is read, and a ragged count never leaves the vector unit.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp  qw(confess);
use POSIX qw(ceil);

use Gen::Field::Choose qw(scalar_field vector_field);
use Gen::IR::Bound     qw(larger);
use Gen::IR::Layout    qw(rows struct);
use Gen::Lengths       qw(length_for);
use Gen::Loop::Poly1305;
use Gen::Loop::Scalar;

my $LANES = 8;

# prime, backend. vector: the routines' kind.
sub new ( $class, %settings ) {
    confess 'the loop needs nine blocks'
        if length_for( $settings{backend}, 'registers.least_size' ) <
        ( $LANES + 1 ) * $settings{prime}{block};
    return bless {%settings}, $class;
}

# The eight blocks from this offset.
sub _blocks ( $f, $offset ) {
    my $size = $f->prime->{block};
    my @rows = map { $f->routine->at( 'data', $offset + $_ * $size ) } 0, $LANES / 2;
    return $f->marked( $f->from_bits( $f->lanes->rows_reader( \@rows, $size, 0, 1 ) ) );
}

sub _first_lane ( $f, $x ) {
    return [ map { $f->lanes->first_lane($_) } @{$x} ];
}

# r^2 and r by turns, from a number of the scalar unit, which squares sooner, and r's words in lanes.
sub _by_turns ( $f, $square, $key ) {
    my ( $lanes, $prime ) = ( $f->lanes, $f->prime );
    my $scalar = scalar_field( $f->routine, $prime );
    $square = $scalar->reduce( $square, 1 );
    my @square = $scalar->parts( $square, 1 );
    my @words =
        map { $lanes->by_turns( $lanes->spread( $square[$_] ), $key->[$_] // $lanes->zero ) }
        keys @square;
    return $f->from_words( \@words, larger( $square->{max}, $prime->{key_max} ) );
}

# The same for the key at `powers`.
sub _square_and_key ($f) {
    my $scalar = scalar_field( $f->routine, $f->prime );
    return _by_turns(
        $f,
        $scalar->times_key( $scalar->power(0) ),
        $f->load_words( $f->power_at(0), $f->prime->{key_max} )
    );
}

# r^8 down to r. Each product doubles the count of powers.
sub _lowest_powers ( $f, $powers ) {
    my $lanes = $f->lanes;
    for my $known ( 2, 4 ) {
        my $highest_or_one = $lanes->pattern( map { $_ & $known ? $LANES : 0 } 0 .. $LANES - 1 );
        my $factor         = $f->picked( $powers, [ $lanes->constant(1) ], $highest_or_one );
        $powers = $f->reduce( $f->multiply( $factor, $powers ) );
    }
    return $powers;
}

# r^8 down to r, and r^16 down to r^9.
sub _powers ( $f, $square_and_key ) {
    my $low = _lowest_powers( $f, $square_and_key );
    return $low, $f->reduce( $f->multiply( _first_lane( $f, $low ), $low ) );
}

# Returns the field, and the addresses of those two in the table.
sub _field ( $self, $r ) {
    my $f = vector_field( $r, $self->{prime} );
    confess "the loop needs $LANES lanes" if $f->lanes->count != $LANES;
    $self->{table} = struct( map { $_ => $f->reduced_layout } qw(low high) );
    $r->declare( 'table', $self->{table} );
    return $f, map { $r->field( 'table', $_ ) } qw(low high);
}

sub _seed ( $self, $r ) {
    my ( $f, @places ) = $self->_field($r);
    $r->describe('Fills the table with the limbs of r^16 down to r.');
    my $body = sub {
        my @powers = _powers( $f, _square_and_key($f) );
        $f->store_limbs( $places[$_], $powers[$_] ) for keys @places;
    };
    return $r->block( 'r^16 down to r', $body );
}

# `powers` has a function for each of r^8, r^16, ... The product that waits for the lanes is last.
sub _strides ( $f, $held, @powers ) {
    my ( $r, $step ) = ( $f->routine, $LANES * $f->prime->{block} );
    my $body = sub {
        my $sum = _blocks( $f, $step * $#powers );
        $sum = $f->multiply( _blocks( $f, $step * ( $#powers - 1 - $_ ) ), $powers[$_]->(), $sum )
            for 0 .. $#powers - 1;
        $f->assign( $held, $f->multiply( $f->current($held), $powers[-1]->(), $sum ) );
    };
    my $about = sprintf 'lanes = lanes r^%d + the next blocks times their powers', $LANES * @powers;
    return $r->for_each_run( $step * @powers, sub { $r->block( $about, $body ) } );
}

# The registers are full, so these powers lie in the frame, one to a lane. Returns their functions.
sub _highest_powers ( $f, $low, $high ) {
    my ( $r, $lanes, $rows ) = ( $f->routine, $f->lanes );
    my $body = sub {
        my @factors =
            map { $f->picked( $f->current($low), $f->current($high), $lanes->pattern( @{$_} ) ) }
            [ 0, $LANES, $LANES, 0 ], [ 0, 0, $LANES, 0 ];
        my @parts = $f->factor_parts( $f->reduce( $f->multiply(@factors) ) );
        $rows = $r->scratch( rows( scalar @parts, $lanes->size, map { $_->{max} } @parts ) );
        $lanes->store( ( $rows->row($_) )[0], $parts[$_] ) for keys @parts;
    };
    $r->block( 'r^16, r^24 and r^32', $body );
    my $load = sub ($lane) {
        $f->from_factor_parts( map { $lanes->load_word( $rows->plus( 8 * $lane )->row($_) ) }
                0 .. 4 );
    };
    return sub { $load->(0) }, sub { $load->(1) }, sub { $load->(2) };
}

# `size` is one block short, so that at least one is left. Afterwards `data` and `size` are what
# follows the whole blocks. Returns a function that gives h within a block.
sub _ending ( $f, $held, $low, $high ) {
    my ( $r, $lanes, $size ) = ( $f->routine, $f->lanes, $f->prime->{block} );
    $r->counter( 'more', 'size' );
    $r->control( @{$_} ) for [ 'multiply', 'more', ceil( 2**16 / $size ) ], [qw(down more 16)];
    $r->counter( 'taken', $LANES - 1 );
    $r->control( @{$_} )
        for [qw(sub taken more)], [ 'multiply', 'more', $size ], [qw(add data more)],
        [qw(sub size more)];
    $r->release('more');
    $r->control( 'add', 'data', $size );

    return sub {
        my $taken = $lanes->spread(
            $r->bounded_public( 'taken', $LANES - 1, 'one to eight blocks are left' ) );
        my $is_new  = $lanes->lanes_from($taken);
        my $powers  = $f->take($low);
        my $weights = $f->picked( $f->take($high), $powers,
            $lanes->add( $taken, $lanes->pattern( 0 .. $LANES - 1 ) ) );
        my $sum = $f->multiply( _blocks( $f, -$LANES * $size ),
            [ map { $lanes->selected( $_, $is_new ) } @{$powers} ] );
        $sum = $f->multiply( $f->take($held), $weights, $sum );
        return $f->total_as_words( scalar_field( $r, $f->prime ), $sum );
    };
}

my $TOTAL = 'h = the total of the lanes and the last blocks, times their weights';

# Takes every whole block, given the held powers, and returns as `_ending` does. `start` gives what
# the first blocks are added to, if anything.
sub _run ( $self, $f, $low, $high, $start ) {
    my ( $r, $size, $held, $eighth, $sixteenth ) = ( $f->routine, $f->prime->{block} );
    my $step   = $LANES * $size;
    my $spread = sub ($powers) {
        [ map { $r->variable($_) } $f->factor_parts( _first_lane( $f, $f->current($powers) ) ) ];
    };
    my $factor = sub ($parts) {
        sub {
            $f->from_factor_parts( map { $r->current($_) } @{$parts} );
        }
    };
    my $first_step = sub {
        $eighth = $spread->($low);
        $held   = $f->hold_sum( $f->add( _blocks( $f, 0 ), $start->() ) );
    };
    $r->block( 'lanes = the first blocks, with any h in the first', $first_step );
    $r->control( 'add', 'data', $step );
    $r->control( 'sub', 'size', $step + $size );

    my $four_steps = sub {
        _strides( $f, $held, $factor->($eighth), _highest_powers( $f, $low, $high ) );
        $r->release('scratch');
    };
    my $long = length_for( $self->{backend}, 'HORNER_FOUR_STEPS' );
    $r->only_if( [ 'size', '>=', $long - $step - $size ], $four_steps );
    my $two_steps = sub {
        $r->block( 'r^16 in every lane', sub { $sixteenth = $spread->($high) } );
        _strides( $f, $held, map { $factor->($_) } $eighth, $sixteenth );
        $r->take($_) for @{$sixteenth};
    };
    $r->only_if( [ 'size', '>=', 2 * $step ], $two_steps );
    _strides( $f, $held, $factor->($eighth) );
    $r->take($_) for @{$eighth};
    return _ending( $f, $held, $low, $high );
}

sub _absorb ( $self, $r ) {
    my ( $f, @places ) = $self->_field($r);
    $r->describe( 'For each marked block, of at least nine: h = (h + block) r. '
            . 'A stride of 0 means no table.' );

    my @held;
    my $set_powers = sub (@powers) { $f->assign( $held[$_], $powers[$_] ) for keys @held };
    my $load       = sub {
        $set_powers->( map { $f->load_limbs($_) } @places );
    };
    $r->block(
        'Room for the powers',
        sub {
            @held = map { $f->hold( [] ) } @places;
        }
    );
    my $make = sub {
        $r->release(qw(table stride));
        $r->block( 'Makes r^16 down to r',
            sub { $set_powers->( _powers( $f, _square_and_key($f) ) ) } );
    };
    $r->only_if( [qw(stride != 0)], sub { $r->block( 'Loads r^16 down to r', $load ) }, $make );
    $r->release('powers');

    my $total =
        $self->_run( $f, @held, sub { $f->gather( $r->at('h'), (undef) x ( $LANES - 1 ) ) } );
    $r->block( $TOTAL, sub { scalar_field( $r, $f->prime )->store( $r->at('h'), $total->() ) } );
    return $r->result('size');
}

sub _whole ( $self, $r ) {
    my ( $f, @held ) = vector_field( $r, $self->{prime}->clamped );
    my $poly1305 = Gen::Loop::Poly1305->new( $r, $self->{prime} );
    my $make     = sub {
        my ( $key, $square ) = $poly1305->key_and_square;
        my @words = map { $f->lanes->spread($_) } @{ $key->{words} };
        @held = map { $f->hold($_) } _powers( $f, _by_turns( $f, $square, \@words ) );
    };
    $r->block( 'Makes r^16 down to r', $make );
    return $poly1305->finish( $TOTAL, $self->_run( $f, @held, sub { [] } ) );
}

# Poly1305 of a whole message of at least nine blocks. Returns the routine's name.
sub emit_whole ( $self, $file, $name ) {
    return $file->routine(
        $name,
        [ Gen::Loop::Poly1305::arguments() ],
        sub ($r) { $self->_whole($r) },
        vector => $self->{vector}
    );
}

# Returns the members of pm_horner_kernels.
sub emit ( $self, $file, $prefix ) {
    my %routines = (
        seed   => [ \&_seed,   'uint8_t *table', 'const pm_element *powers' ],
        absorb => [ \&_absorb, Gen::Loop::Scalar::horner_arguments() ],
    );
    return {
        $file->methods( $self, $prefix, \%routines, vector => $self->{vector} ),
        powers            => 1,
        max_groups        => 1,
        group_size        => $self->{table}->size,
        group_span        => $LANES * $self->{prime}{block},
        table_is_optional => 1
    };
}

1;
