package Gen::IR::Pointers;

# What a routine's pointers point at, and what it says about itself. These are methods of every
# routine, in assembly or in C.

use v5.26;
use warnings;
use experimental qw(signatures);

use Carp qw(confess);

use Gen::IR::Address;

# The names of the arguments whose C declarations match, and which have no layout yet.
sub undeclared ( $self, $pattern ) {
    return
        grep { !$self->{pointers}{$_} }
        map { /(\w+)$/ } grep { $_ =~ $pattern } @{ $self->{arguments} };
}

# Gives an argument its layout. One that has none points at bytes, which may hold anything.
sub declare ( $self, $name, $layout ) {
    return $self->{pointers}{$name} = Gen::IR::Address->new( $name, $layout );
}

# A computed pointer is always at a place like this one, for a reason that nothing here checks.
sub points_like ( $self, $name, $address, $reason ) {
    $self->assume($reason);
    return $self->{pointers}{$name} = $address->through($name);
}

# Lets `at` take a name for a fixed place, which then needs no register.
sub alias ( $self, $name, $address ) {
    return $self->{pointers}{$name} = $address;
}

sub at ( $self, $base, $offset = 0, @index ) {
    return ( $self->{pointers}{$base} // Gen::IR::Address->new($base) )->plus($offset)
        ->indexed(@index);
}

sub field ( $self, $base, @path ) {
    return $self->at($base)->field(@path);
}

sub describe ( $self, $text ) {
    $self->{description} = $text;
    return;
}

sub assume ( $self, $reason ) {
    confess 'an assumption needs its reason' if !$reason;
    $self->{assumed}{$reason} = 1;
    return;
}

# The comment above the routine.
sub heading ( $self, $name ) {
    my @lines = (
        "$name(" . join( ', ', @{ $self->{arguments} } ) . ')',
        $self->{description} // confess("$name does not say what it computes"),
        map { "Assumed: $_." } sort keys %{ $self->{assumed} }
    );
    return join "\n", '/*', ( map { " * $_" } @lines ), ' */';
}

1;
