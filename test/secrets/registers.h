/* What calls leave in the scratch registers of x86-64 and AArch64. */
#ifndef TEST_SECRETS_REGISTERS_H
#define TEST_SECRETS_REGISTERS_H

#include <stdint.h>

/* A digest of all that was noted since the last time. */
uint64_t registers_take_digest(void);

#if defined(__x86_64__) || defined(__aarch64__)
#define REGISTERS_ARE_WATCHED
/* Notes every scratch register but the two that carry `result` here, and returns that. */
int registers_note(int result);
/* Leaves 16 bytes in a vector register. */
void registers_plant(const uint8_t *secret);
#endif

#endif
