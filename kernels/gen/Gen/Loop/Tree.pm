package Gen::Loop::Tree;

# Four whole BRW subtrees without recursion, one to a lane.
#
# This is Algorithm 1 of Bhattacharyya, Nath and Sarkar. A unit is 15 blocks and the one after
# them. Unit number i, from 1, first takes in the k partial results below it, where 2^k is the
# largest power of two in i, and is then multiplied by its last block plus r^(2^(4+k)). The last
# unit stops before that product, which belongs to a larger tree.
#
# The table has the key's square for each level, and `scratch` the partial result that waits there.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp qw(confess);

use Gen::IR::Bound     qw(ones);
use Gen::Field::Choose qw(scalar_field vector_field);
use Gen::IR::Layout    qw(array struct);
use Gen::Loop::Brw     qw(brw);

my $TREES       = 4;
my $UNIT_HEIGHT = 4;
my $MAX_HEIGHT  = 9;

# Which subtree each lane has.
sub _lane_order ( $f, $decimated ) {
    return $decimated ? $f->lanes->row_order( $f->prime->{block} ) : 0 .. $f->lanes->count - 1;
}

# Side by side, each lane's blocks follow one another. Decimated, the subtrees take turns.
# Returns how far each pointer moves with a unit, and a function that gives block i of the unit.
sub _block_source ( $f, $decimated ) {
    my ( $r, $size ) = ( $f->routine, $f->prime->{block} );
    my $unit = 2**$UNIT_HEIGHT * $size;
    if ($decimated) {
        my @order = _lane_order( $f, 1 );
        return { data => $TREES * $unit }, sub ($i) {
            $f->blocks( [ map { $r->at( 'data', ( $TREES * $i + $_ ) * $size ) } @order ] );
        };
    }

    my @lanes = ( 'data', map { "data$_" } 1 .. $f->lanes->count - 1 );
    $r->counter( $lanes[-1], 'units' );
    $r->control( 'multiply', $lanes[-1], $unit );
    $r->counter( $lanes[$_], $r->at( 'data', 0, $lanes[-1], $_ ) ) for 1 .. $#lanes - 1;
    $r->control( 'add', @lanes[ -1, -2 ] );
    return { map { $_ => $unit } @lanes }, sub ($i) {
        $f->blocks( [ map { $r->at( $_, $i * $size ) } @lanes ] );
    };
}

# The same level of the table, or of the waiting results.
sub _at_level ( $r, $pointer, $field ) {
    return $r->field( $pointer, $field, 0 )->indexed('level');
}

# The next unit's BRW with the partial results that it takes in. `level` ends at the one above them.
sub _unit ( $f, $block, $window ) {
    my ( $r, $level_size, @sum, $value ) = ( $f->routine, $f->size );
    my $square = sub ($level) { $f->load_limbs( $r->field( 'table', 'low', $level ) ) };
    $r->block(
        'sum = BRW of a unit',
        sub {
            @sum = map { $r->variable($_) } @{ brw( $f, $UNIT_HEIGHT, $block, $square ) };
        },
        window => $window
    );
    $r->control( @{$_} )
        for [qw(set level 0)], [qw(set bit done)],
        [qw(add done 1)];

    my $take_in = sub {
        $r->update(
            'sum += the partial result that waits at this level',
            \@sum,
            sub (@limbs) {
                @{ $f->add( \@limbs, $f->load_limbs( _at_level( $r, qw(scratch waiting) ) ) ) };
            }
        );
        $r->control( @{$_} ) for [ 'add', 'level', $level_size ], [qw(down bit 1)];
    };
    my $is_waiting = [qw(bit any 1)];
    $r->only_if(
        $is_waiting,
        sub {
            $r->repeat_while(
                $is_waiting, $take_in,
                outer   => 1,
                trips   => $MAX_HEIGHT - $UNIT_HEIGHT,
                because =>
                    sprintf( 'there are at most %d units', 2**( $MAX_HEIGHT - $UNIT_HEIGHT ) )
            );
        }
    );
    $r->block(
        'Reduces the sum',
        sub {
            $value = $f->hold( [ map { $r->take($_) } @sum ] );
        }
    );
    return $value;
}

sub _all_units ( $f, $decimated, $window ) {
    my ( $r,       $value ) = ( $f->routine );
    my ( $advance, $block ) = _block_source( $f, $decimated );
    $r->counter( $_, 0 ) for qw(done level bit);
    $r->assume('`level` moves by whole levels');
    my $wait = sub {
        my $keyed = $f->add( $block->( 2**$UNIT_HEIGHT - 1 ),
            $f->load_limbs( _at_level( $r, qw(table high) ) ) );
        $f->store_limbs( _at_level( $r, qw(scratch waiting) ),
            $f->multiply( $f->take($value), $keyed ) );
    };
    my $trip = sub ($leave) {
        $value = _unit( $f, $block, $window );
        $leave->( [qw(done == units)] );
        $r->block( "sum (the level's square + the unit's last block) waits at this level", $wait );
        $r->control( 'add', $_, $advance->{$_} ) for sort keys %{$advance};
    };
    $r->section(
        sub ($leave) {
            $r->repeat_while( undef, sub { $trip->($leave) } );
        }
    );
    $r->release( qw(table units done level bit), keys %{$advance} );

    my $results = $r->field( 'scratch', 'results' );
    $r->block( 'Stores the lanes', sub { $f->store_limbs( $results, $f->take($value) ) } );
    my $scalar = scalar_field( $r, $f->prime );
    my @order  = _lane_order( $f, $decimated );
    for my $lane ( keys @order ) {
        my $out = $r->field( 'out', $order[$lane] );
        $r->block( "Lane $lane as an element",
            sub { $scalar->store( $out, $f->lanes_as_words( $scalar, $results, $lane ) ) } );
    }
    return;
}

sub _subtrees ( $r, $prime, $decimated, $window ) {
    my $f = vector_field( $r, $prime );
    confess "the tree loop needs $TREES lanes" if $f->lanes->count != $TREES;
    $r->describe( 'out[i] = the BRW of run i without its last block. Run i has '
            . ( $decimated ? 'blocks i, i + 4, ...' : 'quarter i of the blocks.' ) );
    my $levels = $MAX_HEIGHT - $UNIT_HEIGHT;
    $r->declare( 'table',
        struct( low => array( $f->pieces_layout, $UNIT_HEIGHT ), high => array( $f->pieces_layout, $levels ) ) );
    my $waiting = $f->layout_with( ( ones(60) ) x $f->count );
    $r->declare( 'scratch',
        struct( results => $f->reduced_layout, waiting => array( $waiting, $levels ) ) );
    return _all_units( $f, $decimated, $window );
}

# Returns the members of pm_tree_kernels.
sub emit ( $file, $prefix, $prime, %settings ) {
    my %members = ( max_height => $MAX_HEIGHT );
    $members{prepare} = $file->routine(
        "${prefix}_prepare",
        [ 'uint8_t *level', 'const pm_element *square' ],
        sub ($r) {
            my $f = vector_field( $r, $prime );
            $members{level_size} = $f->size;
            $r->describe('Writes a square of the key into its level of the table.');
            my $level = $r->declare( 'level', $f->pieces_layout );
            $r->block( 'The square, in pieces',
                sub { $f->store_pieces( $level, $r->at('square') ) } );
        },
        vector => $settings{vector}
    );
    for my $name (qw(side_by_side decimated)) {
        $members{$name} = $file->routine(
            "${prefix}_$name",
            [   'pm_element *out', 'const uint8_t *table', 'const uint8_t *data', 'size_t units',
                'uint8_t *scratch'
            ],
            sub ($r) { _subtrees( $r, $prime, $name eq 'decimated', $settings{window} ) },
            vector => $settings{vector}
        );
    }
    return \%members;
}

1;
