/*
 * Calls the `routine` at x16 with its arguments, canaries in the registers that it must keep and
 * above its frame, and rubbish in the others. Counts the call, and notes any damage.
 */
#define CODE 0
#define CALLS 16
#define DAMAGE 24
#define CANARY 0x5ca1ab1ec0ffee00
#define KEPT 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
#define KEPT_VECTORS 8, 9, 10, 11, 12, 13, 14, 15

.macro damaged_if_different bit, one, other
    cmp \one, \other
    cset x12, ne
    orr x13, x13, x12, lsl #\bit
.endm

/* Register n is kept at 8n in `saved`, and 0 to 2 there are the routine, sp and the FPCR. */
.macro find_saved
    adrp x17, saved
    add x17, x17, :lo12:saved
.endm

.text
.globl canary_call
canary_call:
    find_saved
    sub sp, sp, #16
    mov x9, sp
    mrs x10, fpcr
    stp x16, x9, [x17]
    str x10, [x17, #16]
    str x30, [x17, #8 * 30]
    ldr x9, =CANARY
    str x9, [sp]
    .irp n, KEPT
    str x\n, [x17, #8 * \n]
    add x\n, x9, #\n
    .endr
    .irp n, KEPT_VECTORS
    str d\n, [x17, #8 * \n]
    add x10, x9, #\n
    dup v\n\().2d, x10
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    dup v\n\().2d, x9
    .endr
    .irp n, 8, 10, 11, 12, 13, 14, 15, 17
    mov x\n, x9
    .endr
    ldr x16, [x16, #CODE]
    blr x16

    find_saved
    ldp x16, x10, [x17]
    ldr x13, [x16, #DAMAGE]
    ldr x9, =CANARY
    damaged_if_different 0, sp, x10
    mov sp, x10
    ldr x10, [sp], #16
    damaged_if_different 0, x9, x10
    .irp n, KEPT
    add x10, x9, #\n
    damaged_if_different 1, x\n, x10
    ldr x\n, [x17, #8 * \n]
    .endr
    .irp n, KEPT_VECTORS
    add x10, x9, #\n
    fmov x11, d\n
    damaged_if_different 1, x11, x10
    ldr d\n, [x17, #8 * \n]
    .endr
    ldr x10, [x17, #16]
    mrs x11, fpcr
    damaged_if_different 2, x11, x10
    msr fpcr, x10
    ldr x10, [x16, #CALLS]
    add x10, x10, #1
    stp x10, x13, [x16, #CALLS]
    ldr x30, [x17, #8 * 30]
    ret

/* canary_call_routine(routine *), for one with no arguments. */
.globl canary_call_routine
canary_call_routine:
    mov x16, x0
    b canary_call

.globl planted_stack, planted_register, planted_mode
planted_stack:
    str xzr, [sp]
    ret
planted_register:
    fmov d14, d15
    ret
planted_mode:
    mov x0, #1 << 22 /* round upwards */
    msr fpcr, x0
    ret

.bss
.balign 8
saved: .zero 8 * 31

.section .note.GNU-stack, "", %progbits
