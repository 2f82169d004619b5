/*
 * Exception handlers. Each watched routine has its leading endbr64 replaced by int3, its number in
 * a byte, and two spare bytes. So every call of one comes here, and is counted.
 */
#define HIGH_VECTORS 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

.text
.globl on_breakpoint, on_page_fault, on_other_exception

on_breakpoint:
    movq (%rsp), %r11
    movq 24(%rsp), %rsp
    movzbl (%r11), %eax
    incq watch_calls(, %rax, 8)
    addq $3, %r11
    jmp *%r11

.globl watch_fill_high_vectors, watch_high_vectors_are_clear
watch_fill_high_vectors:
.irp n, HIGH_VECTORS
    vpbroadcastq canary(%rip), %zmm\n
.endr
    ret

watch_high_vectors_are_clear:
    vpxord %xmm0, %xmm0, %xmm0
.irp n, HIGH_VECTORS
    vporq %zmm\n, %zmm0, %zmm0
.endr
    vptestmq %zmm0, %zmm0, %k1
    kortestw %k1, %k1
    setz %al
    vzeroupper
    ret

on_page_fault:
    movl $outside, %edi
    movq 8(%rsp), %rsi
    jmp 1f
on_other_exception:
    movl $exception, %edi
    movq (%rsp), %rsi
1:  andq $-16, %rsp
    call machine_fail_with

.section .rodata
.balign 8
canary:
    .quad 0xa5c3a5c3a5c3a5c3
outside:
    .asciz "touched an unmapped page at instruction"
exception:
    .asciz "raised an exception, whose frame starts with"

.section .note.GNU-stack, "", @progbits
