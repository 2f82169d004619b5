#include "key_form.h"

/* 1 or 0. */
static unsigned is_within(unsigned byte, unsigned first, unsigned last)
{
    return ((first - 1 - byte) & (byte - last - 1)) >> 8 & 1;
}

static unsigned is_plain(unsigned byte)
{
    return is_within(byte, ' ', '~') | is_within(byte, '\t', '\r');
}

/* Without control codes. 32 random bytes are that with a chance of about 2^-35. */
static unsigned is_utf8(const unsigned char *bytes, size_t size)
{
    volatile unsigned all = 1; /* so that the compiler cannot stop at the first other byte */
    unsigned due = 0;          /* a bit for each byte that must continue a character */
    for (size_t i = 0; i < size; i++) {
        unsigned byte = bytes[i];
        unsigned starts = is_within(byte, 0xc2, 0xf4);
        unsigned continues = is_within(byte, 0x80, 0xbf);
        all &= (is_plain(byte) | starts | continues) & ~(continues ^ due);
        due =
            due >> 1 | starts | is_within(byte, 0xe0, 0xf4) << 1 | is_within(byte, 0xf0, 0xf4) << 2;
    }
    return all & 1;
}

/* ASCII with zero bytes between its characters, after an optional byte-order mark. */
static unsigned is_utf16(const unsigned char *bytes, size_t size)
{
    volatile unsigned all = 1;
    for (size_t i = 0; i < size; i++) {
        all &= is_plain(bytes[i]) | is_within(bytes[i], 0, 0) |
               (is_within(bytes[i], 0xfe, 0xff) & (i < 2));
    }
    return all;
}

const char *key_form_weakness(const unsigned char key[KEY_SIZE])
{
    volatile unsigned differences = 0;
    for (size_t i = 1; i < KEY_SIZE; i++) {
        differences |= key[i] ^ key[0];
    }
    if (differences == 0) {
        return "one byte repeated";
    }
    return (is_utf8(key, KEY_SIZE) | is_utf16(key, KEY_SIZE)) != 0 ? "typed text" : NULL;
}

const char *key_form_mistake(const pmp_keyfile *key)
{
    if (key->is_hex) {
        return NULL;
    }
    const unsigned char *bytes = key->bytes;
    size_t end = KEY_SIZE;
    while (end < key->size && is_within(bytes[end], '\n', '\r') != 0) {
        end++;
    }
    if (end == key->size) {
        return "a line end follows the key: head -c 32 removes it";
    }
    if (is_utf8(bytes, key->size) != 0) {
        return "it is text, but not hex digits alone: a phrase, base64, 0x, colons, quotes and "
               "comments are not read";
    }
    return is_utf16(bytes, key->size) != 0
               ? "it is text in UTF-16: convert it with iconv -f UTF-16 -t UTF-8"
               : NULL;
}
