package Gen::Loop::Tree;

# Four whole BRW subtrees without recursion, one to a lane.
#
# This is Algorithm 1 of Bhattacharyya, Nath and Sarkar. A unit is 15 blocks and the one after
# them. Unit number i, from 1, first takes in the k partial results below it, where 2^k is the
# largest power of two in i, and is then multiplied by its last block plus r^(2^(4+k)). The last
# unit stops before that product, which belongs to a larger tree.
#
# Eight lanes take half a subtree each, with units half as long. The four left halves then take that
# last product after all, and the right halves are added to them.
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

my $TREES      = 4;
my $MAX_HEIGHT = 9;
my $LEVELS     = 5;    # of units, above the first

sub _has_halves ($f) {
    return $f->lanes->count == 2 * $TREES;
}

sub _unit_height ($f) {
    return $MAX_HEIGHT - $LEVELS - _has_halves($f);
}

# Which subtree each lane has.
sub _lane_order ( $f, $decimated ) {
    return $decimated
        && !_has_halves($f) ? $f->lanes->row_order( $f->prime->{block} ) : 0 .. $TREES - 1;
}

# _block_source for eight lanes, of which the first four have the left halves.
sub _halves_source ( $f, $decimated ) {
    my ( $r, $size ) = ( $f->routine, $f->prime->{block} );
    my $count = 2**_unit_height($f);
    my $unit  = $count * $size * ( $decimated ? $TREES : 1 );
    $r->counter( 'half', 'units' );
    $r->control( 'multiply', 'half', $unit );
    $r->counter( 'right', $r->at( 'data', 0, 'half' ) );
    my %advance = ( data => $unit, right => $unit );
    if ($decimated) {
        return \%advance, sub {
            sub ($i) {
                my @rows = map { $r->at( $_, $TREES * $i * $size ) } qw(data right);
                $f->from_bits( $f->lanes->rows_reader( \@rows, $size, ( $i == $count - 1 ) x 2 ) );
            }
        };
    }
    $r->counter( 'three_halves', $r->at( 'half', 0, 'half', 2 ) );
    my @runs;
    for my $base (qw(data right)) {
        push @runs, map { $r->at( $base, 0, @{$_} ) } [], [ half => 2 ], [ half => 4 ],
            [ three_halves => 2 ];
    }
    return \%advance, sub { $f->runs( \@runs, $count ) };
}

# Side by side, each lane's blocks follow one another. Decimated, the subtrees take turns.
# Returns how far each pointer moves with a unit, and a source: called within a block of code, that
# returns a function that gives block i of the unit.
sub _block_source ( $f, $decimated ) {
    return _halves_source( $f, $decimated ) if _has_halves($f);
    my ( $r, $size ) = ( $f->routine, $f->prime->{block} );
    my $unit = 2**_unit_height($f) * $size;
    if ($decimated) {
        my @order = _lane_order( $f, 1 );
        my $block = sub ($i) {
            $f->blocks( [ map { $r->at( 'data', ( $TREES * $i + $_ ) * $size ) } @order ] );
        };
        return { data => $TREES * $unit }, sub { $block };
    }

    my @lanes = ( 'data', map { "data$_" } 1 .. $f->lanes->count - 1 );
    $r->counter( $lanes[-1], 'units' );
    $r->control( 'multiply', $lanes[-1], $unit );
    $r->counter( $lanes[$_], $r->at( 'data', 0, $lanes[-1], $_ ) ) for 1 .. $#lanes - 1;
    $r->control( 'add', @lanes[ -1, -2 ] );
    my $block = sub ($i) {
        $f->blocks( [ map { $r->at( $_, $i * $size ) } @lanes ] );
    };
    return { map { $_ => $unit } @lanes }, sub { $block };
}

# `level` counts bytes of the table, whose levels may be smaller than those of the waiting results.
sub _high_square ($f) {
    return $f->load_shared( $f->routine->field( 'table', 'high', 0 )->indexed('level') );
}

sub _waiting ($f) {
    return $f->routine->field( 'scratch', 'waiting', 0 )
        ->indexed( 'level', $f->size / $f->pieces_layout->size );
}

# The next unit's BRW with the partial results that it takes in. `level` ends at the one above them.
sub _unit ( $f, $source, $window ) {
    my ( $r, $level_size, @sum, $value ) = ( $f->routine, $f->pieces_layout->size );
    my $square = sub ($level) { $f->load_shared( $r->field( 'table', 'low', $level ) ) };
    $r->block(
        'sum = BRW of a unit',
        sub {
            @sum = map { $r->variable($_) } @{ brw( $f, _unit_height($f), $source->(), $square ) };
        },
        window => $window
    );
    $r->control( @{$_} ) for [qw(set level 0)], [qw(set bit done)], [qw(add done 1)];

    my $take_in = sub {
        $r->update(
            'sum += the partial result that waits at this level',
            \@sum,
            sub (@limbs) {
                @{ $f->add( \@limbs, $f->load_limbs( _waiting($f) ) ) };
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
                trips   => $LEVELS,
                because => sprintf( 'there are at most %d units', 2**$LEVELS )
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
    my ( $r,       $value )  = ( $f->routine );
    my ( $advance, $source ) = _block_source( $f, $decimated );
    $r->counter( $_, 0 ) for qw(done level bit);
    $r->assume('`level` moves by whole levels');
    my $last_product = sub ($x) {
        my $keyed = $f->add( $source->()->( 2**_unit_height($f) - 1 ), _high_square($f) );
        return $f->as_limbs( $f->multiply( $x, $keyed ) );
    };
    my $wait = sub {
        $f->store_limbs( _waiting($f), $last_product->( $f->take($value) ) );
    };
    my $trip = sub ($leave) {
        $value = _unit( $f, $source, $window );
        $leave->( [qw(done == units)] );
        $r->block( "sum (the level's square + the unit's last block) waits at this level", $wait );
        $r->control( 'add', $_, $advance->{$_} ) for sort keys %{$advance};
    };
    $r->section(
        sub ($leave) {
            $r->repeat_while( undef, sub { $trip->($leave) } );
        }
    );

    # The halves' results are not reduced, and nothing waits any longer.
    my $results = $r->field( 'scratch', _has_halves($f) ? ( 'waiting', 0 ) : 'results' );
    my $store   = sub {
        my $x = $f->take($value);
        $x = $f->picked( $last_product->($x), $x, $f->lanes->pattern( 0 .. 3, 12 .. 15 ) )
            if _has_halves($f);
        $f->store_limbs( $results, $x );
    };
    $r->block( 'Stores the lanes', $store );
    $r->release( qw(table units done level bit half three_halves), keys %{$advance} );

    my $scalar = scalar_field( $r, $f->prime );
    my @order  = _lane_order( $f, $decimated );
    for my $lane ( keys @order ) {
        my $out   = $r->field( 'out', $order[$lane] );
        my @lanes = ( $lane, _has_halves($f) ? $lane + $TREES : () );
        $r->block( "Lane $lane as an element",
            sub { $scalar->store( $out, $f->lanes_as_words( $scalar, $results, @lanes ) ) } );
    }
    return;
}

# Returns the size of the scratch memory.
sub _subtrees ( $r, $prime, $decimated, $window ) {
    my $f = vector_field( $r, $prime );
    confess "the tree loop needs $TREES lanes, or twice as many"
        if $f->lanes->count != $TREES && !_has_halves($f);
    $r->describe( 'out[i] = the BRW of run i without its last block. Run i has '
            . ( $decimated ? 'blocks i, i + 4, ...' : 'quarter i of the blocks.' ) );
    my %levels = ( low => _unit_height($f), high => $MAX_HEIGHT - _unit_height($f) );
    $r->declare( 'table',
        struct( map { $_ => array( $f->pieces_layout, $levels{$_} ) } qw(low high) ) );
    my $scratch = struct( _has_halves($f) ? () : ( results => $f->reduced_layout ),
        waiting => array( $f->layout_with( ( ones(60) ) x $f->count ), $LEVELS ) );
    $r->declare( 'scratch', $scratch );
    _all_units( $f, $decimated, $window );
    return $scratch->size;
}

# Returns the members of pm_tree_kernels.
sub emit ( $file, $prefix, $prime, %settings ) {
    my %members = ( max_height => $MAX_HEIGHT );
    $members{prepare} = $file->routine(
        "${prefix}_prepare",
        [ 'uint8_t *level', 'const pm_element *square' ],
        sub ($r) {
            my $f = vector_field( $r, $prime );
            $members{level_size} = $f->pieces_layout->size;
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
            [   'pm_element *out',
                'const uint8_t *table',
                'const uint8_t *data',
                'size_t units',
                'uint8_t *scratch'
            ],
            sub ($r) {
                $members{scratch_size} =
                    _subtrees( $r, $prime, $name eq 'decimated', $settings{window} );
            },
            vector => $settings{vector}
        );
    }
    return \%members;
}

1;
