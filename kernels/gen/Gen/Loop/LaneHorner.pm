package Gen::Loop::LaneHorner;

# Horner's rule on marked 16-byte blocks, one block to a lane, with several steps to a carry. Its
# table is small, so it suits messages of middle length.
#
# With n lanes, lane i runs Horner's rule in r^n over blocks i, i + n, ... At the end, with k blocks
# left over, it is multiplied by r^(n + k - i). Those blocks take one more vector product, in which
# the lanes that have no such block meet a zero. So a ragged count never leaves the vector unit.
#
# The table has a row for each limb, with the powers from r^(n * steps) down to r, so the weights at
# the end are unaligned loads.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp qw(confess);

use Gen::Field::Choose qw(scalar_field vector_field);
use Gen::IR::Layout    qw(struct rows);
use Gen::Loop::Scalar;

# prime. vector: the routines' kind. steps: to a carry.
sub new ( $class, %settings ) {
    return bless {%settings}, $class;
}

sub _field ( $self, $r ) {
    my $f = vector_field( $r, $self->{prime} );
    confess 'the loop needs four blocks of 16 bytes'
        if $f->prime->{block} != 16 || $f->lanes->count != 4;
    $self->{lanes} = $f->lanes->count;
    $self->{step}  = 16 * $self->{lanes};
    my $row = $f->lanes->size * $self->{steps};
    $self->{table} = struct( powers => rows( $f->count, $row, $f->part_bounds ) );
    $r->declare( 'table', $self->{table} );
    return $f;
}

sub _power_at ( $self, $r, $exponent, @index ) {
    return $r->field( 'table', 'powers' )
        ->plus( 8 * ( $self->{lanes} * $self->{steps} - $exponent ) )->indexed(@index);
}

sub _seed ( $self, $r ) {
    my $f = $self->_field($r);
    my $n = $self->{lanes};
    $r->describe( 'Fills the table with the limbs of r^' . $n * $self->{steps} . ' down to r.' );
    $r->block(
        "r^$n down to r",
        sub {
            $f->store_limbs( $self->_power_at( $r, $n ),
                $f->gather( map { $f->power_at($_) } reverse 0 .. $n - 1 ) );
        }
    );
    for my $step ( 2 .. $self->{steps} ) {
        my $half = int( $step / 2 );
        my ( $run, $factor ) = map { $self->_power_at( $r, $n * $_ ) } $half, $step - $half;
        $r->block(
            'The next powers, up to r^' . $n * $step,
            sub {
                my $product = $f->multiply( $f->load_limbs($run), $f->broadcast_limbs($factor) );
                $f->store_limbs( $self->_power_at( $r, $n * $step ), $f->reduce($product) );
            }
        );
    }
    return;
}

sub _blocks ( $self, $f, $address ) {
    return $f->marked( $f->from_bits( $f->lanes->row_reader($address) ) );
}

sub _step_power ( $self, $f, $count ) {
    return $f->broadcast_limbs( $self->_power_at( $f->routine, $self->{lanes} * $count ) );
}

# The last step is only added, and the product that waits for the lanes comes last.
sub _strides ( $self, $f, $lanes, $steps ) {
    my $r      = $f->routine;
    my $power  = sub ($count) { $self->_step_power( $f, $count ) };
    my $blocks = sub ($index) { $self->_blocks( $f, $r->at( 'data', $self->{step} * $index ) ) };
    my $body   = sub {
        my $sum = $blocks->( $steps - 1 );
        $sum = $f->multiply( $blocks->($_), $power->( $steps - 1 - $_ ), $sum ) for 0 .. $steps - 2;
        $f->assign( $lanes, $f->multiply( $f->current($lanes), $power->($steps), $sum ) );
    };
    return $r->for_each_run(
        $self->{step} * $steps,
        sub {
            $r->block(
                "lanes = lanes r^"
                    . $self->{lanes} * $steps
                    . ' + the next blocks times their powers',
                $body
            );
        }
    );
}

# The last n blocks are read, and those already taken get no weight.
sub _overlapping_tail ( $self, $f ) {
    my ( $r, $lanes, $n ) = ( $f->routine, $f->lanes, $self->{lanes} );
    return sub {
        my $is_new  = $lanes->last_lanes( 'words', 2 );
        my @weights = map { $lanes->selected( $_, $is_new ) }
            @{ $f->load_limbs( $self->_power_at( $r, $n ) ) };
        return $self->_blocks( $f, $r->at( 'data', -$self->{step}, 'words', 8 ) ), \@weights;
    };
}

sub _ending ( $self, $f, $lanes ) {
    my ( $r, $n, @sum ) = ( $f->routine, $self->{lanes} );
    $r->counter( 'words', 'size' );
    $r->control( @{$_} ) for [qw(down words 4)], [qw(add words words)], [qw(and size 15)];
    $r->counter( 'back', 'words' );
    $r->control(qw(multiply back -4));
    $r->assume('fewer blocks are left than there are lanes, so their weights are within a row');
    $r->block(
        'sums = each lane times its weight',
        sub {
            my $weighted = $f->multiply( $f->take($lanes),
                $f->load_limbs( $self->_power_at( $r, $n, 'back' ) ) );
            @sum = map { $r->variable($_) } @{$weighted};
        }
    );

    $r->only_if(
        [qw(words != 0)],
        sub {
            my $tail = $self->_overlapping_tail($f);
            $r->update( 'sums += the left-over blocks times their weights',
                \@sum, sub (@limbs) { @{ $f->multiply( $tail->(), \@limbs ) } } );
        }
    );
    $r->release(qw(words back data powers));

    my $sums = $r->scratch( $f->layout_with );
    $r->block(
        'Stores the sums',
        sub {
            $f->store_limbs( $sums, $f->as_limbs( [ map { $r->take($_) } @sum ] ) );
        }
    );
    my $scalar = scalar_field( $r, $f->prime );
    return $r->block(
        'h = the total of the sums',
        sub {
            $scalar->store( $r->at('h'), $f->lanes_as_words( $scalar, $sums, 0 .. $n - 1 ) );
        }
    );
}

sub _absorb ( $self, $r ) {
    my ( $f, $lanes ) = ( $self->_field($r) );
    $r->describe("For each marked block: h = (h + block) r, in $self->{lanes} lanes.");
    $r->release('stride');
    $r->block(
        'lanes = the first blocks, with h in the first',
        sub {
            my $h = $f->gather( $r->at('h'), (undef) x ( $self->{lanes} - 1 ) );
            $lanes = $f->hold_sum( $f->add( $self->_blocks( $f, $r->at('data') ), $h ) );
        }
    );
    $r->advance( $self->{step} );
    $self->_strides( $f, $lanes, $_ ) for $self->{steps}, 1;
    $self->_ending( $f, $lanes );
    return $r->result('size');
}

# Returns the members of pm_horner_kernels.
sub emit ( $self, $file, $prefix ) {
    my %routines = (
        seed   => [ \&_seed,   'uint8_t *table', 'const pm_element *powers' ],
        absorb => [ \&_absorb, Gen::Loop::Scalar::horner_arguments() ],
    );
    my %members = $file->methods( $self, $prefix, \%routines, vector => $self->{vector} );
    return { %members, powers => 4, max_groups => 1, group_size => $self->{table}->size };
}

1;
