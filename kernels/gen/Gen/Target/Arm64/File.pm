package Gen::Target::Arm64::File;

# An assembly file for AArch64 ELF.

use v5.26;
use warnings;
use experimental qw(signatures);

use parent qw(Gen::IR::File);

use Gen::Target::Arm64::Routine;

sub target ($self) {
    return 'arm64';
}

sub routine_class ($self) {
    return 'Gen::Target::Arm64::Routine';
}

sub render ($self) {
    return ".arch armv8-a+crypto\n" . $self->SUPER::render;
}

sub notes ($self) {
    return <<~'END';

        .section .note.GNU-stack, "", %progbits

        /*
         * BTI, PAC and the guarded control stack: this object marks its branch targets, never
         * stores a return address, and returns only to its caller.
         */
        .section .note.gnu.property, "a"
        .balign 8
            .long 4, 16, 5
            .asciz "GNU"
            .long 0xc0000000, 4, 7, 0
        END
}

1;
