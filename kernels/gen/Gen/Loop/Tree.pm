package Gen::Loop::Tree;

# Four whole BRW subtrees at once, one to a lane, without recursion.
#
# This is Algorithm 1 of Bhattacharyya, Nath and Sarkar. A unit is 15 blocks and the one after
# them. Unit number i, from 1, first takes in the k partial results below it, where 2^k is the
# largest power of two in i, and is then multiplied by its last block plus r^(2^(4+k)). The last
# unit stops before that product, which belongs to a larger tree.
#
# The table has a record for each level: the key's square, and the partial result that waits there.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Bound qw(ones);
use Gen::Field::Vector;
use Gen::Field::Words;
use Gen::Lanes::Avx2;
use Gen::Loop::Brw qw(brw);
use Gen::Prime;

my $UNIT_HEIGHT = 4;
my $MAX_HEIGHT  = 9;

sub _field ( $r, $prime ) {
    return Gen::Field::Vector->new( Gen::Lanes::Avx2->new($r), $prime );
}

# Which subtree each lane has. Decimated 16-byte blocks then come in whole loads.
sub _lane_order ( $prime, $decimated ) {
    return $decimated && $prime->{block} == 16 ? ( 0, 2, 1, 3 ) : ( 0 .. 3 );
}

# Side by side, each lane's blocks follow one another. Decimated, the lanes take turns.
sub _block_source ( $f, $decimated ) {
    my ( $r, $size ) = ( $f->routine, $f->prime->{block} );
    my $unit = 2**$UNIT_HEIGHT * $size;
    if ($decimated) {
        my @order = _lane_order( $f->prime, 1 );
        return { data => 4 * $unit }, sub ($i) {
            $f->blocks( [ map { $r->at( 'data', ( 4 * $i + $_ ) * $size ) } @order ] );
        };
    }

    my @lanes = qw(data data1 data2 data3);
    $r->counter( 'data3', 'units' );
    $r->control( 'imul', 'data3', $unit );
    $r->counter( $lanes[$_], $r->at( 'data', 0, 'data3', $_ ) ) for 1, 2;
    $r->control(qw(add data3 data2));
    return { map { $_ => $unit } @lanes }, sub ($i) {
        $f->blocks( [ map { $r->at( $_, $i * $size ) } @lanes ] );
    };
}

sub _subtrees ( $r, $prime, $decimated, $window ) {
    my $f = _field( $r, $prime );
    my ( $advance, $block ) = _block_source( $f, $decimated );
    my $level_size = 2 * $f->size;
    my $waiting    = [ ( ones(60) ) x $f->count ];
    my @sum;
    $r->counter( $_, 0 ) for qw(done level bit);

    $r->label( 'unit', align => 1 );
    $r->block(
        sub {
            my $square =
                sub ($level) { $f->load_pieces( $r->at( 'table', $level * $level_size ) ) };
            @sum = map { $r->variable($_) } @{ brw( $f, $UNIT_HEIGHT, $block, $square ) };
        },
        window => $window
    );
    $r->control( @{$_} )
        for [ 'lea', 'level', $r->at( 'table', $UNIT_HEIGHT * $level_size ) ], [qw(mov bit done)],
        [qw(add done 1)], [qw(test bit 1)];
    $r->jump( 'z', 'node' );

    $r->label('gather');
    $r->block(
        sub {
            my $total = $f->add( [ map { $r->current($_) } @sum ],
                $f->load_limbs( $r->at( 'level', $f->size ), $waiting ) );
            $r->assign( $sum[$_], $total->[$_] ) for $f->indices;
        }
    );
    $r->control( @{$_} ) for [ 'add', 'level', $level_size ], [qw(shr bit 1)], [qw(test bit 1)];
    $r->jump( 'nz', 'gather', trips => $MAX_HEIGHT - $UNIT_HEIGHT );

    $r->label('node');
    my $value;
    $r->block(
        sub {
            $value = $f->hold( [ map { $r->take($_) } @sum ] );
        }
    );
    $r->control(qw(cmp done units));
    $r->jump( 'e', 'finished' );
    $r->block(
        sub {
            my $keyed =
                $f->add( $block->( 2**$UNIT_HEIGHT - 1 ), $f->load_pieces( $r->at('level') ) );
            $f->store_limbs( $r->at( 'level', $f->size ),
                $f->multiply( $f->take($value), $keyed ), $waiting );
        }
    );
    $r->control( 'add', $_, $advance->{$_} ) for sort keys %{$advance};
    $r->jump( 'mp', 'unit' );

    $r->label('finished');
    $r->release( qw(units done level bit), keys %{$advance} );
    my $results = $r->at( 'table', $f->size );
    $r->block( sub { $f->store_limbs( $results, $f->take($value) ) } );
    my $scalar = Gen::Field::Words->new( $r, $prime );
    for my $lane ( 0 .. 3 ) {
        my $out = $r->at( 'out',
            ( _lane_order( $prime, $decimated ) )[$lane] * Gen::Prime::element_size() );
        $r->block( sub { $scalar->store( $out, $f->lane_as_words( $scalar, $results, $lane ) ) } );
    }
    return;
}

# Returns the members of pm_tree_kernels.
sub emit ( $file, $prefix, $prime, $window ) {
    my %members = ( level_size => 2 * 32 * @{ $prime->{positions} }, max_height => $MAX_HEIGHT );
    $members{prepare} = $file->routine(
        "${prefix}_prepare",
        [ 'uint8_t *level', 'const pm_element *square' ],
        sub ($r) {
            $r->block(
                sub { _field( $r, $prime )->store_pieces( $r->at('level'), $r->at('square') ) } );
        },
        vector => 'ymm'
    );
    for my $name (qw(side_by_side decimated)) {
        $members{$name} = $file->routine(
            "${prefix}_$name",
            [ 'pm_element *out', 'uint8_t *table', 'const uint8_t *data', 'size_t units' ],
            sub ($r) { _subtrees( $r, $prime, $name eq 'decimated', $window ) },
            vector => 'ymm'
        );
    }
    return \%members;
}

1;
