package Gen::Field::Vector;

# Limbs in vector lanes: one element in each lane, and their ways to and from memory.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::Field::Limbs);

use Carp qw(confess);

use Gen::IR::Bound  qw(shifted_down smaller ones);
use Gen::IR::Layout qw(rows);

# The bytes that a vector of elements takes.
sub size ($self) {
    return $self->count * $self->{lanes}->size;
}

# The layout of limbs with these bounds, or with those of their first store.
sub layout_with ( $self, @bounds ) {
    return rows( $self->count, $self->{lanes}->size, @bounds );
}

sub reduced_layout ($self) {
    return $self->layout_with( $self->part_bounds );
}

# An element that all lanes share has a row of this size for each limb. Here that is a whole vector,
# which an instruction can take straight from memory.
sub shared_row_size ($self) {
    return $self->{lanes}->size;
}

sub shared_layout ( $self, @bounds ) {
    return rows( $self->count, $self->shared_row_size, @bounds );
}

sub pieces_layout ($self) {
    return $self->shared_layout( $self->_piece_bounds );
}

sub load_shared ( $self, $address ) {
    return $self->load_limbs($address);
}

sub store_shared ( $self, $address, $x ) {
    return $self->store_limbs( $address, $x );
}

sub _load_rows ( $self, $address, $how ) {
    return [
        map { @{$_} ? $self->{lanes}->$how( @{$_} ) : undef }
        map { [ $address->row($_) ] } $self->indices
    ];
}

sub load_limbs ( $self, $address ) {
    return $self->_load_rows( $address, 'load' );
}

# One lane of stored limbs, at the address of its first, in every lane.
sub broadcast_limbs ( $self, $address ) {
    return $self->_load_rows( $address, 'load_word' );
}

sub store_limbs ( $self, $address, $x ) {
    my @limbs = $self->parts($x);
    $address->settle( map { $_ && $_->{max} } @{$x} );
    for my $i ( $self->indices ) {
        my ( $row, $bound ) = $address->row($i);
        confess "the layout has no row for limb $i"       if $x->[$i] && !$row;
        $self->{lanes}->store( $row, $limbs[$i], $bound ) if $row;
    }
    return;
}

# The sum of some lanes of stored limbs, as an element of a Gen::Field::Words.
sub lanes_as_words ( $self, $scalar, $address, @lanes ) {
    my @limbs;
    for my $i ( $self->indices ) {
        my ($row) = $address->row($i);
        push @limbs, [ $self->position($i), map { $row->plus( 8 * $_ ) } @lanes ];
    }
    return $scalar->from_limbs(@limbs);
}

# A product as one value for each limb.
sub as_limbs ( $self, $x ) {
    return $x;
}

# The pm_element at each address, or zero for undef, lane by lane.
sub gather ( $self, @addresses ) {
    my $max = $self->{prime}{element_max};
    my %words_at;
    my @lanes = map { $_ && ( $words_at{$_} //= $self->load_words( $_, $max ) ) } @addresses;
    my ($any) = grep { defined } @lanes;
    my @words;
    for my $at ( 0 .. $#{$any} ) {
        push @words, $self->{lanes}->blend( map { $_ && $_->[$at] } @lanes );
    }
    return $self->from_words( \@words, $max );
}

# A block and a key power that are to be added stay in pieces of two limbs, where one shuffle can
# fetch such a piece, and are split after the addition.
sub _spans ($self) {
    my $block = 8 * $self->{prime}{block};
    my @spans;
    for ( my $i = 0; $i < $self->count; $i = $spans[-1][1] + 1 ) {
        my $end  = $i + 2 <= $self->count && smaller( $self->position( $i + 2 ), $block );
        my $pair = $end && defined $self->{lanes}->window_for( $self->position($i), $end );
        push @spans, [ $i, $pair ? $i + 1 : $i ];
    }
    return \@spans;
}

sub _piece_bounds ($self) {
    my @bounds;
    for my $span ( @{ $self->_spans } ) {
        my ( $from, $to ) = map { $self->position($_) } $span->[0], $span->[1] + 1;
        $bounds[ $span->[0] ] =
            $to == $self->{prime}{bits}
            ? shifted_down( $self->{prime}{element_max}, $from )
            : ones( $to - $from );
    }
    return @bounds;
}

sub store_pieces ( $self, $address, $element ) {
    my $max = $self->{prime}{element_max};
    return $self->store_shared( $address,
        $self->from_words( $self->load_words( $element, $max ), $max, $self->_spans ) );
}

# A plain block from each address, in pieces. The options are those of the lanes' block_reader.
sub blocks ( $self, $addresses, %options ) {
    my $read = $self->{lanes}->block_reader( $addresses, $self->{prime}{block}, %options );
    return $self->from_bits( $read, $self->_spans );
}

# Returns a function from i to block i of the run at each address. The last of `count` is not read
# past its end.
sub runs ( $self, $starts, $count ) {
    return sub ($i) {
        $self->blocks( [ map { $_->plus( $i * $self->{prime}{block} ) } @{$starts} ],
            backward => $i == $count - 1 );
    };
}

1;
