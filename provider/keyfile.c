/* No branch here depends on a key's value: only on the file's form, and where its blanks are. */
#undef _GNU_SOURCE              /* it has another strerror_r */
#define _POSIX_C_SOURCE 200809L /* O_CLOEXEC, strerror_r */

#include "keyfile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Else a later call may push a register that still holds a byte of the key. */
#if defined(__has_attribute) && (defined(__x86_64__) || defined(__aarch64__))
#if __has_attribute(zero_call_used_regs)
#define CLEARS_REGISTERS __attribute__((noinline, zero_call_used_regs("used")))
#endif
#endif
#ifndef CLEARS_REGISTERS
#define CLEARS_REGISTERS
#endif

enum {
    MARK_SIZE = 3,
    ROOM = PMP_KEYFILE_MAX_SIZE + 1 /* the last byte shows that a file is too long */
};

static void wipe(unsigned char *bytes, size_t size)
{
    volatile unsigned char *each = bytes;
    for (size_t i = 0; i < size; i++) {
        each[i] = 0;
    }
}

void pmp_keyfile_wipe(pmp_keyfile *key)
{
    wipe(key->bytes, key->size);
    free(key->bytes);
    key->bytes = NULL;
    key->size = 0;
}

static bool fail(pmp_keyfile *key, const char *cause)
{
    pmp_keyfile_wipe(key);
    (void)snprintf(key->cause, sizeof key->cause, "%s", cause);
    return false;
}

/* Returns an errno, or 0. It does without stdio, whose buffer nothing would wipe. */
static int read_bytes(pmp_keyfile *key, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (file < 0) {
        return errno;
    }
    int error = 0;
    ssize_t count = 1;
    while (count != 0 && error == 0 && key->size < ROOM) {
        count = read(file, key->bytes + key->size, ROOM - key->size);
        if (count >= 0) {
            key->size += (size_t)count;
        } else if (errno != EINTR) {
            error = errno;
        }
    }
    close(file);
    return error;
}

/* 1 or 0. */
static unsigned is_within(unsigned byte, unsigned first, unsigned last)
{
    return ((first - 1 - byte) & (byte - last - 1)) >> 8 & 1;
}

static unsigned is_digit(unsigned byte)
{
    return is_within(byte, '0', '9') | is_within(byte | 0x20, 'a', 'f');
}

static CLEARS_REGISTERS bool is_hex_text(const unsigned char *bytes, size_t size)
{
    unsigned has_mark = 0;
    if (size >= MARK_SIZE) {
        has_mark = is_within((bytes[0] ^ 0xefU) | (bytes[1] ^ 0xbbU) | (bytes[2] ^ 0xbfU), 0, 0);
    }
    volatile unsigned all = 1; /* so that the compiler cannot stop at the first other byte */
    for (size_t i = 0; i < size; i++) {
        all &= is_digit(bytes[i]) | is_within(bytes[i], '\t', '\r') |
               is_within(bytes[i], ' ', ' ') | (has_mark & (i < MARK_SIZE));
    }
    return all != 0;
}

/* In place. Returns the count of digits. */
static CLEARS_REGISTERS size_t decode(pmp_keyfile *key)
{
    size_t digits = 0;
    for (size_t i = 0; i < key->size; i++) {
        unsigned byte = key->bytes[i];
        key->bytes[i] = 0;
        if (is_digit(byte) != 0) {
            unsigned char *place = &key->bytes[digits++ / 2];
            *place = (unsigned char)((unsigned)*place << 4 | ((byte & 15) + 9 * (byte >> 6)));
        }
    }
    return digits;
}

bool pmp_keyfile_read(pmp_keyfile *key, const char *path)
{
    key->size = 0;
    key->bytes = calloc(ROOM, 1);
    int error = key->bytes != NULL ? read_bytes(key, path) : ENOMEM;
    if (error != 0) {
        char text[sizeof key->cause];
        return fail(key, strerror_r(error, text, sizeof text) == 0 ? text : "it cannot be read");
    }
    if (key->size > PMP_KEYFILE_MAX_SIZE) {
        return fail(key, "it has more than 16 KiB, which is too much for a key");
    }
    key->is_hex = is_hex_text(key->bytes, key->size);
    if (key->is_hex) {
        size_t digits = decode(key);
        if (digits % 2 != 0) {
            return fail(key, "it has an odd number of hex digits");
        }
        key->size = digits / 2;
    }
    return true;
}
