package Gen::X86::File;

# One assembly file for x86-64 ELF: its routines and their constants.

use v5.26;
use warnings;
use experimental qw(signatures);

use Gen::X86::Routine;

sub new ($class) {
    return bless { routines => [], prototypes => [], constants => [], labels => {} }, $class;
}

# routine(NAME, ['uint64_t *h', 'size_t count'], sub ($r) {...}, vector => 'ymm')
# Arguments are C declarations, of at most six pointers and 64-bit integers, all public.
sub routine ( $self, $name, $arguments, $body, %options ) {
    my $routine = Gen::X86::Routine->new( $self, $name, $arguments, $options{vector} // 'none' );
    $body->($routine);
    push @{ $self->{routines} }, $routine->render;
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

# The operand for read-only data, such as ('.quad', 1, 2), aligned to `size` bytes.
sub constant ( $self, $size, $directive, @numbers ) {
    my $data = "$directive " . join ', ', @numbers;
    if ( !$self->{labels}{$data} ) {
        my $label = $self->{labels}{$data} = '.Lconstant' . @{ $self->{constants} };
        push @{ $self->{constants} }, ".balign $size\n$label:\n    $data";
    }
    return "$self->{labels}{$data}(%rip)";
}

sub prototypes ($self) {
    return @{ $self->{prototypes} };
}

# What a unit returns: NAME_x86_64.S, and NAME_x86_64.h with the prototypes.
sub files ( $self, $name ) {
    my $header = join "\n", '#include <stddef.h>', '#include <stdint.h>', $self->prototypes, q{};
    return "${name}_x86_64.S" => $self->render, "${name}_x86_64.h" => $header;
}

sub render ($self) {
    return join "\n", '.text', @{ $self->{routines} }, '.section .rodata', @{ $self->{constants} },
        <<~'END';

        .section .note.GNU-stack, "", @progbits

        /* This object supports indirect branch tracking and shadow stacks. */
        .section .note.gnu.property, "a"
        .balign 8
            .long 4, 16, 5
            .asciz "GNU"
            .long 0xc0000002, 4, 3, 0
        END
}

1;
