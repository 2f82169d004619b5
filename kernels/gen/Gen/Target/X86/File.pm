package Gen::Target::X86::File;

# An assembly file for x86-64 ELF.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::IR::File);

use Gen::Target::X86::Routine;

sub target ($self) {
    return 'x86_64';
}

sub routine_class ($self) {
    return 'Gen::Target::X86::Routine';
}

sub notes ($self) {
    return <<~'END';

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
