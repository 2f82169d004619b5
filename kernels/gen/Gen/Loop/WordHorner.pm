package Gen::Loop::WordHorner;

# Horner's rule in vector lanes, with one carry for a whole stride of steps.
#
# A step takes B blocks, and R = r^B. The blocks are not cut into limbs: each of their words, as it
# lies in memory, is multiplied by the limbs of a power of R, which all lanes share. A stride of t
# steps uses R^t down to R, and then the sums so far, times R^t, are added. A ragged last stride
# just starts further down the table, as if it had leading zero blocks.
#
# Each lane so lacks a fixed weight, a power of r for its block and of 2 for its word, which it
# gets once, at the end. The last block of a step would need the weight 1/r^(B-1), unless B - 1
# more blocks follow; so they do, in the scalar ending. They also make it safe to read a little
# past a step.
#
# The blocks' marks add up to 2^(8 * block) (R + ... + R^t) in each stride. That is
# summed from the table whenever t changes, and the stride's sums start from it.
#
# Blocks of up to 16 bytes take a pair of lanes, half a block to each. The even and the odd words
# then share table entries and have sums of their own. Longer blocks take one lane, and each word
# has its own entries, since two sets of sums would not fit the registers.
#
# For Poly1305 a step is two blocks, m1 and m2, so its power is R = r^2. One load puts their even
# words into the low halves of the lanes, and a load four bytes later the odd words:
#
#                  lane 0     lane 1     lane 2     lane 3
#     even words   m1 word 0  m1 word 2  m2 word 0  m2 word 2
#     odd words    m1 word 1  m1 word 3  m2 word 1  m2 word 3
#     weight       r          r 2^64     1          2^64
#
# Every lane takes the same power of R, and gets its weight only once, at the end. A stride is t
# steps with one carry. Its first step takes R^t and its last R, so it walks down the table:
#
#     byte           +0     +8     +16    +24
#                  +------+------+------+------+
#        0  limb 0 | R    | R^2  | R^3  | R^4  |  \
#       32  limb 1 | R    | R^2  | R^3  | R^4  |   |  group 0
#           ...    |      |      |      |      |   |
#      128  limb 4 | R    | R^2  | R^3  | R^4  |  /
#                  +------+------+------+------+
#      160  limb 0 | R^5  | R^6  | R^7  | R^8  |  \   group 1
#           ...    |      |  ^   |      |      |  /
#                  +------+--|---+------+------+
#                            `top`, for a stride of t = 6
#
# An entry is a column: a step broadcasts each of its five words to all lanes. The stride in the
# picture takes R^6 and R^5 singly, and then group 0 in one block. Then the odd words' sums are
# multiplied by 2^32, the old sums by R^6, and all are added and carried. Poly1305's bit 2^128 on
# each block adds the same to every stride of one length. That sum and the old sums lie in the
# routine's own scratch memory, so it only reads the table.
#
# Read by rows, a group is a vector of four elements, so one product makes the next four powers. C
# extends the table only as far as the message's length makes it worth while. The generator tries
# the longest stride first, and shortens it until no sum can pass 2^64. For Poly1305 on AVX2 that
# leaves 14 groups.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp       qw(confess);
use List::Util qw(min);
use POSIX      qw(ceil log2);

use Gen::Field::Choose qw(scalar_field vector_field);
use Gen::IR::Layout    qw(array struct);
use Gen::Loop::Scalar;
use Gen::Sizes qw(size_in_c);

my $MAX_GROUPS = 16;

# prime. vector: the routines' kind.
sub new ( $class, %settings ) {
    return bless { %settings, paired => $settings{prime}{block} <= 16 }, $class;
}

sub _fields ( $self, $r ) {
    my ( $prime, $paired ) = @{$self}{qw(prime paired)};
    my $f = vector_field( $r, $prime );
    $self->{lanes}  = $f->lanes->count;
    $self->{blocks} = $self->{lanes} / ( $paired ? 2 : 1 );
    $self->{rows}   = $paired ? 1 : ceil( $prime->{block} / 4 );
    $self->{step}   = $self->{blocks} * $prime->{block};

    my $group = array( $f->reduced_layout, $self->{rows} );
    $self->{group} = $group->size;
    $self->{groups} //=
        min( $MAX_GROUPS, int( size_in_c('PM_HORNER_TABLE_SIZE') / $group->size ) );
    $r->declare( 'table', struct( groups => array( $group, $self->{groups} ) ) );
    $r->declare( 'to',    array($group) );
    return $f, scalar_field( $r, $prime );
}

# Fills the group at `to` from its powers.
sub _store_group ( $self, $f, $to, $powers ) {
    for my $index ( 0 .. $self->{rows} - 1 ) {
        $powers = $f->reduce( $f->add_shifted( undef, $powers, 32 ) ) if $index;
        $f->store_limbs( $to->field($index), $powers );
    }
    return;
}

# The first group, from r alone unless R is r^4.
sub _seed ( $self, $r ) {
    my ( $f, $scalar ) = $self->_fields($r);
    confess 'a first group needs four lanes' if $self->{lanes} != 4;
    $r->describe("Writes the table's first group: R up to R^4, for R = r^$self->{blocks}.");
    my $powers = $r->scratch( array( $self->{prime}->element_layout, $self->{lanes} ) );
    my @at     = map { $powers->field($_) } 0 .. $self->{lanes} - 1;
    $r->block(
        'The powers as elements',
        sub {
            my $product = sub ( $x, $y ) { $scalar->reduce( $scalar->multiply( $x, $y ) ) };
            my $first =
                $self->{paired} ? $product->( ( $scalar->power(0) ) x 2 ) : $scalar->power(3);
            $scalar->store( $at[0], $first );
            my $square = $product->( $first, $first );
            $scalar->store( $at[1], $square );

            $scalar->store( $at[3], $product->( $square,                 $square ) );
            $scalar->store( $at[2], $product->( $scalar->load( $at[0] ), $square ) );
        }
    );
    return $r->block( 'The powers as a group',
        sub { $self->_store_group( $f, $r->field( 'table', 'groups', 0 ), $f->gather(@at) ) } );
}

sub _extend ( $self, $r ) {
    my ($f) = $self->_fields($r);
    $r->describe(
        'Appends `count` groups at `to`: the first `count`, times the highest power so far.');
    my $highest = $r->field( 'to', -1 )->plus( $f->lanes->size - 8 );
    $r->counter( 'highest', $highest );
    $r->points_like( 'highest', $highest,
        '`to` is the end of the groups, and it and `table` move by whole groups' );
    my $body = sub {
        my $powers = $f->multiply(
            $f->load_limbs( $r->field( 'table', 'groups', 0 ) ),
            $f->broadcast_limbs( $r->at('highest') )
        );
        $self->_store_group( $f, $r->field( 'to', 0 ), $f->reduce($powers) );
    };
    return $r->repeat(
        'count',
        { map { $_ => $self->{group} } qw(table to) },
        sub { $r->block( 'A new group', $body ) }
    );
}

# Adds one step's products to the sums: one array of limbs, or two for pairs.
sub _add_step ( $self, $f, $sums, $data, $entry ) {
    my ( $lanes, $size ) = ( $f->lanes, $self->{prime}{block} );
    my $add_words = sub ( $row, @words ) {
        my $power = $f->broadcast_limbs( $entry->plus( $row * $f->size ) );
        for my $i ( $f->indices ) {
            my @products = map { $lanes->multiply_word( $_, $power->[$i] ) } @words;
            $sums->[$_][$i] = $lanes->add( $sums->[$_][$i], $products[$_] ) for 0 .. $#words;
        }
    };
    return $add_words->( 0, $lanes->half_blocks( $data, $size, $self->{prime}{word_bits} ) )
        if $self->{paired};
    my $read =
        $lanes->block_reader( [ map { $data->plus( $_ * $size ) } 0 .. $lanes->count - 1 ], $size );
    $add_words->( $_, $read->( 32 * $_, 32 * $_ + 32, 1 ) ) for 0 .. $self->{rows} - 1;
    return;
}

# A block that changes arrays of variables through `body`.
sub _update ( $r, $about, $variables, $body ) {
    my $count  = @{ $variables->[0] };
    my $change = sub (@limbs) {
        my @sums = map { [ splice @limbs, 0, $count ] } @{$variables};
        $body->( \@sums );
        return map { @{$_} } @sums;
    };
    return $r->update( $about, [ map { @{$_} } @{$variables} ], $change );
}

# Walks `entry` from `top` down the table: singly to the end of a group, then by whole groups.
# `visit` gets the count of entries, and `advance` says how far other pointers go for each.
sub _walk ( $self, $r, $visit, %advance ) {
    my $n       = $self->{lanes};
    my $singles = sub ($leave) {
        $r->repeat(
            'singles', { %advance, entry => -8 }, sub { $visit->(1) },
            trips   => $n - 1,
            because => '`singles` is less than a group'
        );
        $r->release('singles');
        $r->control( 'add', 'entry', 8 * $n - $self->{group} );
        $leave->( [qw(entry < floor)] );
    };
    my $group = sub {
        $visit->($n);
        $r->control( 'add', $_,      $n * $advance{$_} ) for sort keys %advance;
        $r->control( 'sub', 'entry', $self->{group} );
    };
    $r->counter( 'singles', 'steps' );
    $r->control( @{$_} ) for [qw(set entry top)], [ 'and', 'singles', $n - 1 ];
    return $r->section(
        sub ($leave) {
            $r->only_if( [qw(singles != 0)], sub { $singles->($leave) } );
            $r->repeat_while(
                [qw(entry >= floor)], $group,
                trips   => $self->{groups},
                because => "`stride` spans at most $self->{groups} groups"
            );
        }
    );
}

# Cuts `stride` to the whole steps that are left, and sets `steps` and `top`, its highest entry.
sub _measure_stride ( $self, $r ) {
    my ( $step, $n ) = @{$self}{qw(step lanes)};
    my $most       = $n * $self->{groups} * $step;
    my $reciprocal = ceil( 2**20 / $step );
    confess 'the reciprocal is not exact' if $most * ( $reciprocal * $step - 2**20 ) >= 2**20;
    $r->control( @{$_} )
        for [qw(set steps size)], [qw(min steps stride)],
        [ 'multiply', 'steps', $reciprocal ], [qw(down steps 20)],
        [qw(set stride steps)], [ 'multiply', 'stride', $step ],
        [ 'set',  'entry', $r->at( 'steps', -1 ) ], [qw(set top entry)], [ 'and', 'entry', $n - 1 ],
        [ 'down', 'top',   log2($n) ], [ 'multiply', 'top', $self->{group} ], [qw(add top floor)],
        [ 'set',  'top',   $r->at( 'top', 0, 'entry', 8 ) ];
    return;
}

# Stores the marks of a stride in the lanes where blocks start.
sub _sum_marks ( $self, $f ) {
    my ( $r, $lanes, @total ) = ( $f->routine, $f->lanes );
    $r->block(
        'The total of the powers starts at zero',
        sub {
            @total = map { $r->variable( $lanes->zero ) } $f->indices;
        }
    );
    my $visit = sub ($count) {
        my $add = sub ($sums) {
            my $powers =
                  $count > 1
                ? $f->load_limbs( $r->at( 'entry', 8 - $lanes->size ) )
                : [ map { $lanes->blend( $_, (undef) x ( $lanes->count - 1 ) ) }
                    @{ $f->broadcast_limbs( $r->at('entry') ) } ];
            $sums->[0] = $f->add( $sums->[0], $powers );
        };
        _update( $r, "total += $count of the powers", [ \@total ], $add );
    };
    $self->_walk( $r, $visit );
    $r->block(
        'marks = the total, times the mark of a block',
        sub {
            my $powers = [ map { $lanes->total( $r->take($_) ) } @total ];
            my $marks  = $f->add_shifted(
                undef, $powers,
                8 * $self->{prime}{block},
                $self->{paired} ? ( 1, 0 ) : ()
            );
            $f->store_limbs( $r->field( 'scratch', 'marks' ), $marks );
        }
    );
    return;
}

sub _stride ( $self, $f ) {
    my ( $r, @sums ) = ( $f->routine );
    $r->block(
        'The sums start from the marks',
        sub {
            my $marks = $f->load_limbs( $r->field( 'scratch', 'marks' ) );
            for my $start ( $marks, $self->{paired} ? [] : () ) {
                push @sums, [ map { $r->variable( $start->[$_] // $f->lanes->zero ) } $f->indices ];
            }
        }
    );
    my $visit = sub ($count) {
        my $add = sub ($values) {
            $self->_add_step(
                $f, $values,
                $r->at( 'data',  $_ * $self->{step} ),
                $r->at( 'entry', -8 * $_ )
            ) for 0 .. $count - 1;
        };
        _update( $r, "sums += words times their powers, for $count of the steps", \@sums, $add );
    };
    $self->_walk( $r, $visit, data => $self->{step} );
    return $r->block(
        'The message so far = itself R^steps + sums',
        sub {
            my ( $sum, $odd ) = map {
                [ map { $r->take($_) } @{$_} ]
            } @sums;
            $sum = $f->add_shifted( $sum, $odd, $self->{prime}{word_bits} ) if $odd;
            $sum = $f->multiply( $f->load_limbs( $r->field( 'scratch', 'sums' ) ),
                $f->broadcast_limbs( $r->at('top') ), $sum );
            $f->store_limbs( $r->field( 'scratch', 'sums' ), $f->reduce($sum) );
        }
    );
}

# Gives the lanes their weights, and takes in the B - 1 blocks that follow the last step.
sub _ending ( $self, $f, $scalar ) {
    my ( $r, $prime ) = ( $f->routine, $self->{prime} );
    my $lane  = sub ($i) { $f->lanes_as_words( $scalar, $r->field( 'scratch', 'sums' ), $i ) };
    my $block = !$self->{paired} ? $lane : sub ($i) {
        my $high = $scalar->times_power_of_two( $lane->( 2 * $i + 1 ), 2 * $prime->{word_bits} );
        return $scalar->add( $high, $lane->( 2 * $i ) );
    };
    my $final = $self->{blocks} - 1;
    my $sum;
    for my $i ( 0 .. $final - 1 ) {
        my $next = $scalar->block( $r->at( 'data', $i * $prime->{block} ), 1 );
        $sum = $scalar->multiply( $scalar->reduce( $scalar->add( $block->($i), $next ) ),
            $scalar->power( $final - 1 - $i ), $sum );
    }
    return $scalar->store( $r->at('h'), $scalar->add( $sum, $block->($final) ) );
}

sub _absorb ( $self, $r ) {
    my ( $f, $scalar ) = $self->_fields($r);
    $r->describe('For each marked block: h = (h + block) r, as raw words times a table of powers.');
    $r->scratch( struct( sums => $f->reduced_layout, marks => $f->layout_with ) );
    $r->block(
        'The message so far is h',
        sub {
            $f->store_limbs( $r->field( 'scratch', 'sums' ),
                $f->gather( $r->at('h'), (undef) x ( $self->{lanes} - 1 ) ) );
        }
    );
    $r->control( 'sub', 'size', $self->{step} - $self->{prime}{block} );
    $r->counter( 'floor', $r->field( 'table', 'groups', 0 ) );
    $r->counter( $_,      0 ) for qw(steps top entry);
    my $last_entry = $r->field( 'table', 'groups', 0 )->plus( $f->lanes->size - 8 );
    $r->points_like( $_, $last_entry, '`top` and `entry` stay in the first row of a group' )
        for qw(top entry);

    my $strides_of_one_length = sub {
        $self->_measure_stride($r);
        $self->_sum_marks($f);
        my $stride = sub { $self->_stride($f); $r->control(qw(sub size stride)) };
        $r->repeat_while( [qw(size >= stride)], $stride, outer => 1 );
    };
    $r->repeat_while( [ 'size', '>=', $self->{step} ], $strides_of_one_length, outer => 1 );

    $r->release(qw(stride floor steps top entry));
    $r->block( 'h = the lanes times their weights, with the blocks that follow',
        sub { $self->_ending( $f, $scalar ) } );
    return $r->result('size');
}

# Emits the routines with the longest stride that the table and the bounds allow. Returns the
# members of pm_horner_kernels.
sub emit ( $self, $file, $prefix ) {
    my @absorb = Gen::Loop::Scalar::horner_arguments();
    my $absorb;
    until (
        $absorb = eval {
            $file->routine(
                "${prefix}_absorb", \@absorb,
                sub ($r) { $self->_absorb($r) },
                vector => $self->{vector}
            );
        }
        )
    {
        confess $@ if $@ !~ /^possible overflow/ || !--$self->{groups};
    }
    my %routines = (
        seed   => [ \&_seed,   'uint8_t *table', 'const pm_element *powers' ],
        extend => [ \&_extend, 'uint8_t *to',    'const uint8_t *table', 'size_t count' ],
    );
    my %members = (
        $file->methods( $self, $prefix, \%routines, vector => $self->{vector} ),
        absorb      => $absorb,
        powers      => $self->{paired} ? 1 : 4,
        group_span  => $self->{lanes} * $self->{step},
        max_groups  => $self->{groups},
        group_size  => $self->{group},
    );
    return \%members;
}

1;
