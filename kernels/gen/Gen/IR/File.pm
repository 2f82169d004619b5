package Gen::IR::File;

# One assembly file: its routines and their constants. A target is a subclass.

use v5.26;
use warnings;
use experimental qw(signatures);

sub new ($class) {
    return bless { routines => [], prototypes => [], constants => [], labels => {} }, $class;
}

# routine(NAME, ['uint64_t *h', 'size_t count'], sub ($r) {...}, vector => KIND)
# Arguments are C declarations, of at most six pointers and 64-bit integers, all public.
sub routine ( $self, $name, $arguments, $body, %options ) {
    my $routine = $self->routine_class->new( $self, $name, $arguments, $options{vector} // 'none' );
    $body->($routine);
    push @{ $self->{routines} }, $routine->heading($name) . "\n" . $routine->render;
    push @{ $self->{prototypes} },
        $routine->return_type . " $name(" . join( ', ', @{$arguments} ) . ');';
    return $name;
}

# One routine for each NAME => [method, arguments...] of an object. Returns NAME => symbol.
sub methods ( $self, $object, $prefix, $routines, %options ) {
    my %symbols;
    for my $name ( sort keys %{$routines} ) {
        my ( $method, @arguments ) = @{ $routines->{$name} };
        $symbols{$name} =
            $self->routine( "${prefix}_$name", \@arguments, sub ($r) { $object->$method($r) },
            %options );
    }
    return %symbols;
}

# The label of read-only data, such as ('.quad', 1, 2), aligned to `size` bytes.
sub constant ( $self, $size, $directive, @numbers ) {
    my $data = "$directive " . join ', ', @numbers;
    if ( !$self->{labels}{$data} ) {
        my $label = $self->{labels}{$data} = '.Lconstant' . @{ $self->{constants} };
        push @{ $self->{constants} }, ".balign $size\n$label:\n    $data";
    }
    return $self->{labels}{$data};
}

sub prototypes ($self) {
    return @{ $self->{prototypes} };
}

# What a unit returns: NAME_TARGET.S, and NAME_TARGET.h with some C and then the prototypes.
sub files ( $self, $name, @c ) {
    my $stem   = "${name}_" . $self->target;
    my $guard  = uc "PM_GEN_${stem}_H";
    my $header = join "\n", "#ifndef $guard", "#define $guard", '#include <stddef.h>',
        '#include <stdint.h>', @c, $self->prototypes, '#endif', q{};
    return "$stem.S" => $self->render, "$stem.h" => $header;
}

sub render ($self) {
    return join "\n", '.text', @{ $self->{routines} }, '.section .rodata', @{ $self->{constants} },
        $self->notes;
}

1;
