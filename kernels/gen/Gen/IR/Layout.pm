package Gen::IR::Layout;

# A layout names each field of some memory once, with its size and bound. Every load takes its bound
# from one, and every store is checked against it (see Gen::IR::Address).
#
# Structs and arrays hold other layouts. The rest are leaves, which an access must lie within.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp       qw(confess);
use Exporter   qw(import);
use List::Util qw(first pairs);

use Gen::IR::Bound qw(ones power_of_two shifted_down smaller);

our @EXPORT_OK = qw(bytes rows number masked array struct);

sub _new (%fields) {
    return bless \%fields, __PACKAGE__;
}

# Anything. Without a size it is a caller's buffer, whose ends the generator does not know.
sub bytes ( $size = undef ) {
    return _new( size => $size, is_free => 1 );
}

# `count` rows of `size` bytes. The 64-bit words of row i are at most bounds[i], and a row without
# a bound is never touched. If no bounds are given, the first store sets them.
sub rows ( $count, $size, @bounds ) {
    return _new( size => $count * $size, row => $size, bounds => @bounds ? \@bounds : undef );
}

# A little-endian number of at most `max`, which is stored only as a whole.
sub number ( $size, $max ) {
    my @bounds = map { smaller( ones(64), shifted_down( $max, 64 * $_ ) ) }
        grep { $max > ones( 64 * $_ ) } 0 .. $size / 8 - 1;
    return _new( %{ rows( $size / 8, 8, @bounds ) }, max => $max );
}

# The same for a number that has no bits outside a mask. Its words are all written.
sub masked ( $size, $mask ) {
    my @bounds = map { shifted_down( $mask, 64 * $_ ) % power_of_two(64) } 0 .. $size / 8 - 1;
    return _new( %{ number( $size, $mask ) }, bounds => \@bounds );
}

# Without a count it goes on in both directions.
sub array ( $item, $count = undef ) {
    return _new( size => $count && $count * $item->size, item => $item );
}

# NAME => layout, ... with no padding.
sub struct (@fields) {
    my ( $size, @placed ) = (0);
    for my $field ( pairs @fields ) {
        push @placed, { name => $field->key, layout => $field->value, offset => $size };
        $size = $field->value->size && $size + $field->value->size;
    }
    return _new( size => $size, fields => \@placed );
}

sub size ($self) {
    return $self->{size};
}

# The offset and the layout of a struct's field, or of an array's item.
sub part ( $self, $key ) {
    return $key * $self->{item}->size, $self->{item} if $self->{item};
    my $field = first { $_->{name} eq $key } @{ $self->{fields} // [] };
    return @{ $field // confess "the layout has no field $key" }{qw(offset layout)};
}

# The leaf at a position, and the position within it.
sub leaf_at ( $self, $at ) {
    confess "byte $at is outside the layout"
        if $self->{size} && ( $at < 0 || $at >= $self->{size} );
    return $self->{item}->leaf_at( $at % $self->{item}->size ) if $self->{item};
    return $self, $at if !$self->{fields};
    my $field = first { $_->{offset} <= $at } reverse @{ $self->{fields} };
    return ( $field // confess "byte $at is outside the layout" )->{layout}
        ->leaf_at( $at - $field->{offset} );
}

# ---- C ----

# Static assertions that a C type has this struct's fields, and those of the structs within it.
sub c_assertions ( $self, $type, $path = q{}, $start = 0 ) {
    my @lines;
    my @keys = $self->{item} ? 0 .. $self->{size} / $self->{item}->size - 1 : map { $_->{name} }
        @{ $self->{fields} // [] };
    for my $key (@keys) {
        my ( $offset, $layout ) = $self->part($key);
        my $member = $self->{item} ? "$path\[$key]" : $path ? "$path.$key" : $key;
        push @lines,
            sprintf(
            '_Static_assert(offsetof(%s, %s) == %d && sizeof((%1$s *)0)->%2$s == %d, "%s");',
            $type, $member, $start + $offset,
            $layout->size, 'the kernels expect another layout'
            ),
            $layout->c_assertions( $type, $member, $start + $offset );
    }
    return @lines;
}

# A C struct with this struct's fields. Each has a declaration, such as 'uint32_t %s[4]'.
sub c_struct ( $self, $name, %declarations ) {
    return "$name {",
        ( map { sprintf "    $declarations{$_->{name}};", $_->{name} } @{ $self->{fields} } ), '};',
        sprintf '_Static_assert(sizeof(%s) == %d, "the kernels expect another layout");', $name,
        $self->size;
}

1;
