package Gen::IR::Address;

# A place in memory: a pointer, an offset, and perhaps a scaled index. The pointer and the index
# are names of a routine's public registers, so an address cannot hold a secret.
#
# It also has a `position` in the pointer's layout, which says what may be read and written there.
# An index is assumed to keep to places with the same bound.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp qw(confess);

use Gen::IR::Bound  qw(hex_of larger ones require_at_most);
use Gen::IR::Layout qw(bytes);

sub new ( $class, $base, $layout = bytes() ) {
    return bless {
        base     => $base,
        offset   => 0,
        scale    => 1,
        layout   => $layout,
        position => 0,
        part     => $layout
    }, $class;
}

sub _with ( $self, %changes ) {
    return bless { %{$self}, %changes }, ref $self;
}

sub registers ($self) {
    return $self->{base}, $self->{index} // ();
}

sub plus ( $self, $bytes ) {
    return $self if !$bytes;
    return $self->_with( part => undef, map { $_ => $self->{$_} + $bytes } qw(offset position) );
}

sub indexed ( $self, $index = undef, $scale = 1 ) {
    return defined $index ? $self->_with( index => $index, scale => $scale ) : $self;
}

# The same place, through a public register that points at it.
sub through ( $self, $name ) {
    return $self->_with( base => $name, offset => 0, index => undef, scale => 1 );
}

# Down the layout by names of fields and numbers of items: field('lanes', 1, 'sum').
sub field ( $self, $key, @rest ) {
    my ( $offset, $part ) =
        ( $self->{part} // confess 'the address is within a field' )->part($key);
    my $address = $self->plus($offset)->_with( part => $part );
    return @rest ? $address->field(@rest) : $address;
}

sub _leaf ( $self, $bytes = 1 ) {
    my ( $leaf, $at ) = $self->{layout}->leaf_at( $self->{position} );
    confess "$bytes bytes at $self->{base} + $self->{offset} are outside the layout's field"
        if $leaf->size && $at + $bytes > $leaf->size;
    return $leaf, $at;
}

# The bound of each row that an access touches.
sub _bounds ( $self, $bytes ) {
    my ( $leaf, $at ) = $self->_leaf($bytes);
    return ones(64)                                       if $leaf->{is_free};
    confess 'a field with a bound takes only whole words' if $at % 8 || $bytes % 8;
    return map {
        $leaf->{bounds}[$_] // confess "nothing is stored at $self->{base} + $self->{offset}"
    } int( $at / $leaf->{row} ) .. int( ( $at + $bytes - 1 ) / $leaf->{row} );
}

sub _at_least ( $self, $claim, $bound ) {
    confess sprintf 'false bound: %s + %d is read as at most %s, but can hold %s',
        @{$self}{qw(base offset)}, hex_of($claim), hex_of($bound)
        if defined $claim && $claim < $bound;
    return $claim // $bound;
}

# The bound of each word that a load reads. It may claim a higher one.
sub readable ( $self, $bytes, $claim = undef ) {
    my ( $bound, @others ) = $self->_bounds($bytes);
    $bound = larger( $bound, $_ ) for @others;
    return $self->_at_least( $claim, $bound );
}

sub require_writable ( $self, $bytes, $max ) {
    confess 'a number is stored only as a whole' if ( $self->_leaf($bytes) )[0]{max};
    require_at_most( 'a stored word', $max, $_ ) for $self->_bounds($bytes);
    return;
}

# ---- Numbers ----

# The bound of the number that starts here, or a higher one that is claimed.
sub number_max ( $self, $claim = undef ) {
    my ( $leaf, $at ) = $self->_leaf;
    confess "false bound: the layout has no number at $self->{base} + $self->{offset}"
        if !$leaf->{max} || $at;
    return $self->_at_least( $claim, $leaf->{max} );
}

# The place for the words of a number that is at most `max`.
sub for_number ( $self, $max ) {
    require_at_most( 'a stored number', $max, $self->number_max );
    return $self->_with( layout => bytes( ( $self->_leaf )[0]->size ), position => 0 );
}

# ---- Rows ----

# The address i rows on, and its bound. Nothing if that row is never touched.
sub row ( $self, $i ) {
    my ( $leaf, $at ) = $self->_leaf;
    confess "nothing is stored at $self->{base} + $self->{offset}" if !$leaf->{bounds};
    my $bound = $leaf->{bounds}[ int( $at / $leaf->{row} ) + $i ] // return;
    return $self->plus( $i * $leaf->{row} ), $bound;
}

# Gives these bounds to rows that have none yet.
sub settle ( $self, @bounds ) {
    ( $self->_leaf )[0]{bounds} //= \@bounds;
    return;
}

1;
