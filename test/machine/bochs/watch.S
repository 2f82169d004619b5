/*
 * Exception handlers. Each watched routine has its leading endbr64 replaced by int3, its number in
 * a byte, and two spare bytes. So every call of one comes here, which counts it, fills the
 * registers that are not arguments with rubbish, and checks them afterwards.
 */
#define SAVED rbx, rbp, r12, r13, r14, r15
#define LOW_VECTORS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define HIGH_VECTORS 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

.text
.globl on_breakpoint, on_page_fault, on_other_exception

on_breakpoint:
    movq (%rsp), %r11
    movq 24(%rsp), %rsp
    movzbl (%r11), %eax
    incq watch_calls(, %rax, 8)
    addq $3, %r11
.irp r, SAVED
    pushq %\r
    movq canary(%rip), %\r
.endr
    pushq %rax
    vpbroadcastq canary(%rip), %zmm0
.irp n, LOW_VECTORS, HIGH_VECTORS
    vmovdqa64 %zmm0, %zmm\n
.endr
    kxnorw %k0, %k0, %k1
    kxnorw %k0, %k0, %k2

    call *%r11

    popq %rsi
    movl $changed, %edi
.irp r, SAVED
    cmpq canary(%rip), %\r
    jne report
.endr
    /* Each word of each vector is wiped or untouched. */
    movl $unwiped, %edi
.irp n, LOW_VECTORS, HIGH_VECTORS
    vptestmq %zmm\n, %zmm\n, %k1
    vpcmpneqq canary(%rip){1to8}, %zmm\n, %k1{%k1}
    kortestw %k1, %k1
    jnz report
.endr
    vzeroupper
.irp r, r15, r14, r13, r12, rbp, rbx
    popq %\r
.endr
    ret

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

report:
    andq $-16, %rsp
    call machine_fail_with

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
changed:
    .asciz "changed a callee-saved register: routine"
unwiped:
    .asciz "left data in a vector register: routine"
outside:
    .asciz "touched an unmapped page at instruction"
exception:
    .asciz "raised an exception, whose frame starts with"

.section .note.GNU-stack, "", @progbits
