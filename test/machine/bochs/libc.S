/* The little of the C library that polymac calls, hardened and debugging builds included. */
.macro function name
.globl \name
\name:
.endm

.text
function __memmove_chk
function memmove
    movq %rdi, %rax
    subq %rsi, %rax
    cmpq %rdx, %rax
    jae memcpy
    movq %rdi, %rax
    leaq -1(%rdi, %rdx), %rdi
    leaq -1(%rsi, %rdx), %rsi
    movq %rdx, %rcx
    std
    rep movsb
    cld
    ret

function __memcpy_chk
function memcpy
    movq %rdi, %rax
    movq %rdx, %rcx
    shrq $3, %rcx
    rep movsq
    movl %edx, %ecx
    andl $7, %ecx
    rep movsb
    ret

function __memset_chk
function memset
    movq %rdi, %r8
    movl %esi, %eax
    movq %rdx, %rcx
    rep stosb
    movq %r8, %rax
    ret

function bcmp
function memcmp
    movq %rdx, %rcx
    xorl %eax, %eax
    repe cmpsb
    seta %al
    sbbl $0, %eax
    ret

function secure_getenv
    xorl %eax, %eax
    ret

/* Its text and its line. */
function __assert_fail
    movl %edx, %esi
    jmp machine_fail_with

function __stack_chk_fail
    ud2

.section .note.GNU-stack, "", @progbits
