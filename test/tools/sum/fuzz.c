/*
 * Gives each input to the two parsers: as a list, and as a key file. The build renames the list
 * parser's complain() and the key reader's free(), so that they come here.
 */
#define _GNU_SOURCE /* fmemopen, open_memstream */

#include "key_form.h"
#include "list.h"
#include "support/require.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

static unsigned refusals;

void count_refusal(const char *name, const char *format, ...)
{
    (void)name, (void)format;
    refusals++;
}

void free_wiped(void *memory)
{
    static const unsigned char zeros[PMP_KEYFILE_MAX_SIZE + 1];
    TEST_REQUIRE(memory == NULL || memcmp(memory, zeros, sizeof zeros) == 0);
    free(memory);
}

/* A refusal has one message, and a success none. */
static bool parse(list *result, const void *text, size_t size)
{
    static polymac_mac mac;
    polymac_mac_init(&mac, list_algorithm("CLHASH-128"), POLYMAC_BACKEND_AUTO);
    REQUIRE_OK(polymac_mac_set_key(&mac, (uint8_t[KEY_SIZE]){0}, KEY_SIZE));
    FILE *file = size != 0 ? fmemopen((void *)text, size, "r") : tmpfile();
    TEST_REQUIRE(file != NULL);
    refusals = 0;
    bool ok = list_read(result, file, "input", &mac);
    TEST_REQUIRE(fclose(file) == 0 && refusals == !ok && (!ok || result->text_size == size));
    return ok;
}

static void print(FILE *out, const list *listed, name_form form, const char *line_end)
{
    for (const list_part *part = listed->parts; part < listed->parts + listed->part_count; part++) {
        list_print_start(out, part->format, part->algorithm);
        for (const uint8_t *at = listed->entries + part->start; at < listed->entries + part->end;) {
            fputs(line_end, out);
            list_print_entry(out, entry_next(&at), form);
        }
        fputs(line_end, out);
        list_print_end(out, part->tag);
        fputs(line_end, out);
    }
}

/* What was read means the same once it has been printed and read again. */
static void check_round_trip(const list *first, name_form form, const char *line_end)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    TEST_REQUIRE(out != NULL);
    print(out, first, form, line_end);
    list second;
    TEST_REQUIRE(fclose(out) == 0 && parse(&second, text, size));
    TEST_REQUIRE(second.size == first->size && second.part_count == first->part_count);
    TEST_REQUIRE(memcmp(second.entries, first->entries, first->size) == 0);
    for (size_t i = 0; i < first->part_count; i++) {
        list_part a = first->parts[i];
        list_part b = second.parts[i];
        TEST_REQUIRE(a.format == b.format && a.algorithm == b.algorithm && a.end == b.end);
        TEST_REQUIRE(memcmp(a.tag, b.tag, TAG_SIZE) == 0);
    }
    list_free(&second);
    free(text);
}

/* The manual's rule, said plainly. Returns the count of digits, or -1 if it is not hex. */
static long decode_plainly(uint8_t *out, const uint8_t *data, size_t size)
{
    long digits = 0;
    for (size_t i = size >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; i < size; i++) {
        if (isxdigit(data[i])) {
            long value = strtol((char[]){(char)data[i], '\0'}, NULL, 16);
            out[digits / 2] = (uint8_t)(digits % 2 == 0 ? value << 4 : out[digits / 2] | value);
            digits++;
        } else if (!isspace(data[i])) {
            return -1;
        }
    }
    return digits;
}

static void check_key(const uint8_t *data, size_t size)
{
    static uint8_t decoded[PMP_KEYFILE_MAX_SIZE];
    int ends[2];
    char path[32];
    TEST_REQUIRE(pipe(ends) == 0 && write(ends[1], data, size) == (ssize_t)size);
    TEST_REQUIRE(close(ends[1]) == 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    pmp_keyfile key;
    bool ok = pmp_keyfile_read(&key, path);
    long digits = decode_plainly(decoded, data, size);
    TEST_REQUIRE(close(ends[0]) == 0 && ok == (digits < 0 || digits % 2 == 0));
    if (!ok) {
        return;
    }
    TEST_REQUIRE(key.is_hex == (digits >= 0) &&
                 key.size == (digits < 0 ? size : (size_t)digits / 2));
    TEST_REQUIRE(memcmp(key.bytes, digits < 0 ? data : decoded, key.size) == 0);
    const char *fault =
        key.size == KEY_SIZE ? key_form_weakness(key.bytes) : key_form_mistake(&key);
    size_t printable = 0;
    while (!key.is_hex && printable < size && isprint(data[printable])) {
        printable++;
    }
    TEST_REQUIRE(fault != NULL || key.is_hex || printable < size);
    pmp_keyfile_wipe(&key);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > MAX_NAME) { /* its escapes might not fit in a line, nor it in a pipe */
        return 0;
    }
    list listed;
    if (parse(&listed, data, size)) {
        check_round_trip(&listed, NAME_STORED, "\n");
        check_round_trip(&listed, NAME_SHOWN, "\r\n# list of photos\r\n");
    }
    list_free(&listed);
    check_key(data, size);
    return 0;
}

#ifdef REPLAY
/* Each file, cut at every length. */
int main(int argc, char **argv)
{
    static uint8_t input[MAX_NAME];
    TEST_REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        TEST_REQUIRE(file != NULL);
        size_t size = fread(input, 1, sizeof input, file);
        TEST_REQUIRE(size != 0 && fclose(file) == 0);
        for (size_t cut = 0; cut <= size; cut++) {
            LLVMFuzzerTestOneInput(input, cut);
        }
    }
    return 0;
}
#endif
