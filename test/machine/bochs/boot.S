/* The boot sector: enters long mode with AVX-512 on, reads the whole disk, and starts the guest. */
#include "machine/bochs/layout.h"

#define LOADED(label) (label - boot + 0x7c00)
#define ATA 0x1f0

.section .boot, "ax"
.code16
.globl boot
boot:
    cli
    cld
    xorw %ax, %ax
    movw %ax, %ds
    movw %ax, %es
    movb $2, %al /* the A20 gate */
    outb %al, $0x92

    movw $PAGE_TABLES, %di
    movw $3 * 1024, %cx
    xorl %eax, %eax
    rep stosl
    movl $PAGE_TABLES + 0x1003, PAGE_TABLES
    movl $PAGE_DIRECTORY + 3, PAGE_TABLES + 0x1000
    movw $PAGE_DIRECTORY, %di
    movl $0x83, %eax /* large, writable, present */
1:  movl %eax, (%di)
    addl $LARGE_PAGE, %eax
    addw $8, %di
    cmpw $PAGE_DIRECTORY + 4096, %di
    jb 1b

    movl $PAGE_TABLES, %eax
    movl %eax, %cr3
    movl $0x40620, %eax /* OSXSAVE, OSXMMEXCPT, OSFXSR, PAE */
    movl %eax, %cr4
    movl $0xc0000080, %ecx /* EFER */
    rdmsr
    orw $0x100, %ax /* long mode */
    wrmsr
    lgdtl LOADED(descriptors)
    movl $0x80000033, %eax /* paging, protection and the FPU */
    movl %eax, %cr0
    ljmp $CODE_SELECTOR, $LOADED(long_mode)

.code64
long_mode:
    movl $STACK_TOP, %esp
    xorl %ecx, %ecx
    movl %ecx, %ss
    xorl %edx, %edx
    movl $0xe7, %eax /* XCR0: x87, xmm, ymm, masks and zmm */
    xsetbv

    movl $IMAGE_BASE, %edi
    xorl %ebx, %ebx
read_256_sectors:
    movl %ebx, %eax
    orl $0xe0000000, %eax /* by logical address, from the first disk */
    shlq $8, %rax
    movw $ATA + 2, %dx
1:  outb %al, %dx
    shrq $8, %rax
    incl %edx
    cmpw $ATA + 7, %dx
    jb 1b
    movb $0x20, %al /* READ SECTORS */
    outb %al, %dx
read_sector:
    movw $ATA + 7, %dx
1:  inb %dx, %al
    andb $0x88, %al
    cmpb $0x08, %al /* not busy, and has data */
    jne 1b
    movw $ATA, %dx
    movl $256, %ecx
    rep insw
    incl %ebx
    testb %bl, %bl
    jnz read_sector
    cmpl LOADED(boot_sector_count), %ebx
    jb read_256_sectors

    movl $guest_start, %eax
    call *%rax

/* The null descriptor's place holds the table's own size and address. */
.balign 8
descriptors:
    .word 15
    .long LOADED(descriptors)
    .word 0
    .quad 0x00209a0000000000

.org 440
.globl boot_sector_count
boot_sector_count: /* whoever makes the disk fills it in */
    .long 0
.org 510
    .word 0xaa55

.section .note.GNU-stack, "", @progbits
