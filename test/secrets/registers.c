#include "secrets/registers.h"

#include <stddef.h>

enum {
    WORDS = 384
};

static uint64_t digest;

uint64_t registers_take_digest(void)
{
    uint64_t taken = digest;
    digest = 0;
    return taken;
}

#ifdef REGISTERS_ARE_WATCHED
_Alignas(64) uint64_t registers_saved[WORDS];

/* Each step is one to one, so a difference in a single word always shows. */
__attribute__((used)) int registers_fold(int result)
{
    for (size_t i = 0; i < WORDS; i++) {
        digest = (digest ^ digest >> 29 ^ registers_saved[i]) * 0x9e3779b97f4a7c15;
        ((volatile uint64_t *)registers_saved)[i] = 0;
    }
    return result;
}
#endif

#ifdef __x86_64__
__attribute__((used)) int registers_have_xsave;

__attribute__((constructor)) static void ask_for_xsave(void)
{
    __builtin_cpu_init();
    registers_have_xsave = __builtin_cpu_supports("avx");
}

/*
 * The mask asks for all of the vector registers. The header that says which were in use is
 * dropped, since it changes with a context switch. The integers take the place of the x87 state.
 */
__asm__(
    ".text; .globl registers_note, registers_plant\n"
    "registers_note: endbr64\n"
    "mov %rdx, registers_saved + 3064(%rip)\n"
    "lea registers_saved(%rip), %rax; fxsave (%rax)\n"
    "cmpl $0, registers_have_xsave(%rip); je 1f\n"
    "mov $0xc6, %eax; xor %edx, %edx; xsave registers_saved(%rip)\n"
    "movq $0, registers_saved + 512(%rip)\n"
    "1: .set at, 0\n"
    ".irp r, rcx,rsi,r8,r9,r10,r11; mov %\\r, registers_saved + at(%rip); .set at, at + 8; .endr\n"
    "jmp registers_fold\n"
    "registers_plant: endbr64; movups (%rdi), %xmm13; ret");
#elif defined(__aarch64__)
__asm__(".text; .globl registers_note, registers_plant\n"
        "registers_note: hint 34\n"
        "adrp x16, registers_saved; add x16, x16, :lo12:registers_saved\n"
        ".irp n, 2,3,4,5,6,7,8,9,10,11,12,13,14,15,17,18; str x\\n, [x16], 16; .endr\n"
        ".irp n, "
        "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
        "str q\\n, [x16], 16\n"
        ".endr\n"
        "b registers_fold\n"
        "registers_plant: hint 34; ldr q29, [x0]; ret");
#endif
