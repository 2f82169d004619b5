package Gen::Loop::TwoLevel;

# The two-level hash in vector lanes: V = Horner(g; the BRW of each group), g = r^(2^height).
#
# A stride has one group for each vector lane, and may have two more for the scalar unit, which
# would otherwise be idle. Each of these W lanes runs Horner's rule in g^W, and at the end they are
# joined by Horner's rule in g.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::Field::Choose qw(scalar_field vector_field);
use Gen::IR::Layout    qw(array struct);
use Gen::Loop::Brw     qw(brw);
use Gen::Loop::Scalar;
use Gen::Prime;

# prime, height. vector: the routines' kind. window: the scheduler's.
# scalars: groups for the scalar unit, 0 or 2.
sub new ( $class, %settings ) {
    return bless {%settings}, $class;
}

# Returns the vector and the scalar field, and a function from a field's name to its address.
sub _fields ( $self, $r ) {
    my $f       = vector_field( $r, $self->{prime} );
    my $element = $self->{prime}->element_layout;
    my %layouts = (
        table => struct(
            squares       => array( $f->pieces_layout, $self->{height} ),    # of the key
            vector_factor => $f->shared_layout( $f->part_bounds ),           # g^W
            pair_factor   => $element,                                       # g^2
            factor        => $element,                                       # g^W
        ),
        lanes => struct(
            vector_lanes => $f->reduced_layout,
            $self->{scalars} ? ( scalar_lanes => array( $element, $self->{scalars} ) ) : ()
        )
    );
    for my $name ( sort keys %layouts ) {
        $r->declare( $name, $layouts{$name} );
        $self->{"${name}_size"} = $layouts{$name}->size;
    }
    $self->{width} = $f->lanes->count + $self->{scalars};
    return $f, scalar_field( $r, $f->prime ),
        sub (@path) { $r->field( $path[0] =~ /lanes/ ? 'lanes' : 'table', @path ) };
}

sub _prepare ( $self, $r ) {
    my ( $f, $scalar, $at ) = $self->_fields($r);
    $r->describe( sprintf q{Writes the key's squares, g^2 and g^%d, for g = r^%d.},
        $self->{width}, 2**$self->{height} );
    $r->block(
        'The powers of g',
        sub {
            my $g    = $scalar->square( $self->{height} );
            my $pair = $scalar->reduce( $scalar->multiply( $g, $g ) );
            $scalar->store( $at->('pair_factor'), $pair );
            my $factor = $pair;
            for ( my $reached = 2; $reached < $f->lanes->count; $reached *= 2 ) {
                $factor = $scalar->reduce( $scalar->multiply( $factor, $factor ) );
            }
            $scalar->store( $at->('factor'),
                $self->{scalars} ? $scalar->multiply( $factor, $pair ) : $factor );
        }
    );
    return $r->block(
        'The squares and the factor as vectors',
        sub {
            for my $level ( 0 .. $self->{height} - 1 ) {
                $f->store_pieces( $at->( 'squares', $level ),
                    $f->power_at( Gen::Prime::index_of_square($level) ) );
            }
            $f->store_shared( $at->('vector_factor'), $f->load( $at->('factor') ) );
        }
    );
}

# The value so far becomes the last lane.
sub _enter ( $self, $r ) {
    my ( $f, $scalar, $at ) = $self->_fields($r);
    $r->describe('Moves h into the lanes.');
    return $r->block(
        'The last lane is h, and the others are zero',
        sub {

            return $f->store_limbs( $at->('vector_lanes'),
                $f->gather( (undef) x ( $f->lanes->count - 1 ), $r->at('h') ) )
                if !$self->{scalars};
            $f->store_limbs( $at->('vector_lanes'), [] );
            $scalar->store( $at->( 'scalar_lanes', 0 ), $scalar->zero );
            $scalar->store( $at->( 'scalar_lanes', 1 ), $scalar->load( $r->at('h') ) );
        }
    );
}

sub _vector_stride ( $self, $f, $at ) {
    my ( $r, $size ) = ( $f->routine, $f->prime->{block} );
    my $blocks = 2**$self->{height} - 1;
    my @groups = map { $r->at( 'data', $_ * $blocks * $size ) } 0 .. $f->lanes->count - 1;
    my $block  = $f->runs( \@groups, $blocks );
    my $sum    = brw( $f, $self->{height}, $block,
        sub ($level) { $f->load_shared( $at->( 'squares', $level ) ) } );
    $sum = $f->multiply( $f->load_limbs( $at->('vector_lanes') ),
        $f->load_shared( $at->('vector_factor') ), $sum );
    return $f->store_limbs( $at->('vector_lanes'), $f->reduce($sum) );
}

sub _absorb ( $self, $r ) {
    my ( $f, $scalar, $at ) = $self->_fields($r);
    $r->describe(
        "For each $self->{width} groups, one to a lane: lane = lane g^$self->{width} + BRW(group)."
    );
    my $blocks = 2**$self->{height} - 1;
    my $stride = sub {
        $self->_vector_stride( $f, $at );
        for my $i ( 0 .. $self->{scalars} - 1 ) {
            my $lane = $at->( 'scalar_lanes', $i );
            my $sum  = Gen::Loop::Scalar::group( $scalar, $self->{height},
                ( $f->lanes->count + $i ) * $blocks );
            $scalar->store( $lane,
                $scalar->multiply( $scalar->load($lane), $scalar->load( $at->('factor') ), $sum ) );
        }
    };
    $self->{stride} = $self->{width} * $blocks * $f->prime->{block};
    $r->for_each_run( $self->{stride},
        sub { $r->block( 'One stride', $stride, interleave => 1, window => $self->{window} ) } );
    return $r->result('size');
}

# Lanes are joined two at a time, so that fewer products wait for one another.
sub _leave ( $self, $r ) {
    my ( $f, $scalar, $at ) = $self->_fields($r);
    $r->describe("h = Horner's rule in g on the lanes.");
    my $lane = sub ($i) {
        return $scalar->load( $at->( 'scalar_lanes', $i - $f->lanes->count ) )
            if $i >= $f->lanes->count;
        return $scalar->reduce( $f->lanes_as_words( $scalar, $at->('vector_lanes'), $i ) );
    };
    return $r->block(
        'Joins the lanes in pairs',
        sub {
            my $h;
            for my $i ( grep { $_ % 2 == 0 } 0 .. $self->{width} - 1 ) {
                my $sum = $scalar->multiply( $lane->($i), $scalar->square( $self->{height} ) );
                $sum = $scalar->add( $sum, $lane->( $i + 1 ) );
                $sum = $scalar->multiply( $h, $scalar->load( $at->('pair_factor') ), $sum ) if $h;
                $h   = $scalar->reduce($sum);
            }
            $scalar->store( $r->at('h'), $h );
        }
    );
}

# Returns the members of pm_two_level_kernels.
sub emit ( $self, $file, $prefix ) {
    my ( $lanes, $table, $powers ) =
        ( 'uint8_t *lanes', 'uint8_t *table', 'const pm_element *powers' );
    my %routines = (
        prepare => [ \&_prepare, $table, $powers ],
        enter   => [ \&_enter,   $lanes, 'const pm_element *h' ],
        absorb  =>
            [ \&_absorb, $lanes, $powers, 'const uint8_t *data', 'size_t size', "const $table" ],
        leave => [ \&_leave, 'pm_element *h', $powers, "const $lanes", "const $table" ],
    );
    my %members = $file->methods( $self, $prefix, \%routines, vector => $self->{vector} );
    return { %members, %{$self}{qw(stride table_size lanes_size)} };
}

1;
