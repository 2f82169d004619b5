/* What the guest has in place of an operating system. */
#ifndef TEST_AVX512_MACHINE_H
#define TEST_AVX512_MACHINE_H

#include "machine/bochs/trial.h"

/* The calls of each routine that watch.S has seen. */
extern uint64_t watch_calls[256];

/* Installs the exception handlers. */
void machine_init(void);
/* New memory with an unmapped page on each side. */
test_guarded machine_fenced_area(void);

/* Writes the line "guest: TEXT NUMBER" to the emulator's standard output. */
void machine_report(const char *text, uint64_t number);
_Noreturn void machine_stop(void);

/* A failure reports the trial that is running, then the text and number, and stops. */
extern uint64_t machine_trial;
_Noreturn void machine_fail_with(const char *text, uint64_t number);

#endif
