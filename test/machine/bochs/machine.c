#include "machine/bochs/machine.h"

#include "machine/bochs/layout.h"

enum {
    CONSOLE_PORT = 0xe9,
    SHUTDOWN_PORT = 0x8900,
    BREAKPOINT = 3,
    PAGE_FAULT = 14,
    EXCEPTION_COUNT = 32,
    INTERRUPT_GATE = 0x8e00
};

void on_breakpoint(void);
void on_page_fault(void);
void on_other_exception(void);

uint64_t watch_calls[256];
uint64_t machine_trial;

static void write_text(uint16_t port, const char *text)
{
    for (; *text != '\0'; text++) {
        __asm__ volatile("outb %0, %1" : : "a"(*text), "d"(port));
    }
}

void machine_report(const char *text, uint64_t number)
{
    char digits[24] = {0};
    char *first = digits + sizeof digits - 1;
    *--first = '\n';
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (number != 0);
    *--first = ' ';
    write_text(CONSOLE_PORT, "\nguest: ");
    write_text(CONSOLE_PORT, text);
    write_text(CONSOLE_PORT, first);
}

void machine_stop(void)
{
    for (;;) {
        write_text(SHUTDOWN_PORT, "Shutdown");
    }
}

void machine_fail_with(const char *text, uint64_t number)
{
    machine_report("failed in trial", machine_trial);
    machine_report(text, number);
    machine_stop();
}

void machine_init(void)
{
    static uint64_t gates[EXCEPTION_COUNT][2];
    for (size_t i = 0; i < EXCEPTION_COUNT; i++) {
        uint64_t handler = (uintptr_t)(i == BREAKPOINT   ? on_breakpoint
                                       : i == PAGE_FAULT ? on_page_fault
                                                         : on_other_exception);
        gates[i][0] = (handler & 0xffff) | CODE_SELECTOR << 16 | (uint64_t)INTERRUPT_GATE << 32 |
                      handler >> 16 << 48;
    }
    struct __attribute__((packed)) {
        uint16_t limit;
        void *base;
    } table = {sizeof gates - 1, gates};
    __asm__ volatile("lidt %0" : : "m"(table) : "memory");
}

test_guarded machine_fenced_area(void)
{
    static size_t fence = FENCED_BASE / LARGE_PAGE;
    volatile uint64_t *directory = NULL;
    __asm__("" : "=r"(directory) : "0"((uintptr_t)PAGE_DIRECTORY)); /* GCC distrusts low ones */
    directory[fence] = 0;
    directory[fence + 2] = 0;
    __asm__ volatile("movq %0, %%cr3" : : "r"((uint64_t)PAGE_TABLES) : "memory");
    uint8_t *start = (uint8_t *)((fence + 1) * LARGE_PAGE);
    fence += 2;
    return (test_guarded){start, start + LARGE_PAGE};
}
