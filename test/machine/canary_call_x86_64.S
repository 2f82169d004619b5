/*
 * Calls the `routine` at r11 with its arguments, canaries in the registers that it must keep and
 * above its return address, and rubbish in the others. Counts the call, and notes any damage.
 */
#define CODE 0
#define CALLS 16
#define DAMAGE 24
#define CANARY 0x5ca1ab1ec0ffee00

.macro damaged_if_different bit
    je 1f
    orq $1 << \bit, DAMAGE(%r11)
1:
.endm

.text
.globl canary_call
canary_call:
    .irp register, rbx, rbp, r12, r13, r14, r15
    pushq %\register
    .endr
    movq %r11, current(%rip)
    movabsq $CANARY, %rax
    pushq %rax
    movq %rsp, stack_pointer(%rip)
    .irp register, rbx, rbp, r12, r13, r14, r15, r10
    incq %rax
    movq %rax, %\register
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    pcmpeqd %xmm\n, %xmm\n
    .endr
    call *CODE(%r11)

    movq current(%rip), %r11
    incq CALLS(%r11)
    cmpq stack_pointer(%rip), %rsp
    damaged_if_different 0
    movq stack_pointer(%rip), %rsp
    movabsq $CANARY, %rcx
    cmpq %rcx, (%rsp)
    damaged_if_different 0
    .irp register, rbx, rbp, r12, r13, r14, r15
    incq %rcx
    cmpq %rcx, %\register
    damaged_if_different 1
    .endr
    pushfq
    popq %rcx
    testl $0x400, %ecx /* the direction flag */
    damaged_if_different 2
    cld
    popq %rcx
    .irp register, r15, r14, r13, r12, rbp, rbx
    popq %\register
    .endr
    ret

/* canary_call_routine(routine *), for one with no arguments. */
.globl canary_call_routine
canary_call_routine:
    movq %rdi, %r11
    jmp canary_call

.globl planted_stack, planted_register, planted_mode
planted_stack:
    movq $0, 8(%rsp)
    ret
planted_register:
    xchgq %r14, %r15
    ret
planted_mode:
    std
    ret

.bss
.balign 8
current: .zero 8
stack_pointer: .zero 8

.section .note.GNU-stack, "", @progbits
