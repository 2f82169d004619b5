/* The disk as it lies in memory: the boot sector, the program, and then the plan. */
ENTRY(boot)
SECTIONS
{
    . = 0x100000;
    .text : { KEEP(*(.boot)) *(.text .text.*) }
    .rodata : ALIGN(4096) { *(.rodata .rodata.*) }
    .data : ALIGN(4096) {
        *(.data .data.* .got .got.plt .bss .bss.* COMMON)
        BYTE(0)
        . = ALIGN(4096);
    }
    guest_plan = .;
    /DISCARD/ : { *(.eh_frame .note.* .comment) }
}
