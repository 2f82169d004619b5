#define _POSIX_C_SOURCE 200809L /* getc_unlocked */

#include "list.h"

#include "name.h"
#include "report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIRST_LINE "# polymac-sum "
#define VERSION "1 "
#define LAST_LINE "# list "

enum {
    TAG_DIGITS = 2 * TAG_SIZE,
    MAX_LINE = 1 << 16 /* more than any path that can be opened, with all its bytes escaped */
};

static const char digits[] = "0123456789abcdef0123456789ABCDEF";

/* ---- Writing ---- */

static name_form written_form;

static void write_tag(const uint8_t tag[TAG_SIZE])
{
    for (size_t i = 0; i < TAG_SIZE; i++) {
        putchar_unlocked(digits[tag[i] >> 4]);
        putchar_unlocked(digits[tag[i] & 15]);
    }
}

void list_write_start(const polymac_algorithm *algorithm)
{
    written_form = isatty(STDOUT_FILENO) ? NAME_SHOWN : NAME_STORED;
    printf(FIRST_LINE VERSION "%s", polymac_algorithm_name(algorithm));
    end_line();
}

void list_write_file(polymac_mac *of_list, const uint8_t tag[TAG_SIZE], const char *name)
{
    must(polymac_mac_update(of_list, tag, TAG_SIZE));
    must(polymac_mac_update(of_list, name, strlen(name) + 1));
    progress_hide();
    if (name_has_escapes(name, written_form)) {
        putchar('\\');
    }
    write_tag(tag);
    fputs("  ", stdout);
    name_print(stdout, name, written_form);
    end_line();
}

void list_write_end(polymac_mac *of_list)
{
    uint8_t tag[TAG_SIZE];
    must(polymac_mac_final(of_list, tag, sizeof tag));
    progress_hide();
    fputs(LAST_LINE, stdout);
    write_tag(tag);
    end_line();
}

/* ---- Reading ---- */

typedef struct reader {
    FILE *file;
    const char *path;
    size_t number;   /* of the line */
    size_t capacity; /* of the list's files */
    bool has_failed;
    char line[MAX_LINE + 1];
} reader;

static bool refuse(reader *in, const char *why)
{
    if (!in->has_failed) {
        complain(in->path, "%s", why);
    }
    in->has_failed = true;
    return false;
}

static bool refuse_line(reader *in, const char *why)
{
    complain(in->path, "line %zu %s", in->number, why);
    in->has_failed = true;
    return false;
}

static bool is_blank(const char *text)
{
    return text[strspn(text, " \t")] == '\0';
}

static const char *after(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

/* A zero byte would end a name early in the message of the list's tag. */
static bool refuse_zero(reader *in, size_t size)
{
    in->line[size] = '\0';
    bool is_utf16 = in->number == 1 &&
                    (after(in->line, "\xff\xfe") != NULL || after(in->line, "\xfe\xff") != NULL ||
                     strcmp(in->line, "#") == 0 || (size == 0 && getc(in->file) == '#'));
    return is_utf16 ? refuse(in, "the list is in UTF-16: convert it with iconv -f UTF-16 -t UTF-8")
                    : refuse_line(in, "has a zero byte, so this is not a list");
}

/* Names have their own CR and LF escaped, so either ends a line. False at the end, or a fault. */
static bool read_line(reader *in)
{
    in->number++;
    size_t size = 0;
    int byte = 0;
    while ((byte = getc_unlocked(in->file)) != EOF && byte != '\n' && byte != '\r') {
        if (byte == '\0') {
            return refuse_zero(in, size);
        }
        if (size == MAX_LINE) {
            return refuse_line(in, "is too long, so this is not a list");
        }
        in->line[size++] = (char)byte;
        if (in->number == 1 && size == 3 && memcmp(in->line, "\xef\xbb\xbf", 3) == 0) {
            size = 0;
        }
    }
    in->line[size] = '\0';
    if (byte == '\r') {
        int next = getc_unlocked(in->file);
        ungetc(next != '\n' ? next : EOF, in->file); /* which ignores EOF */
    }
    if (ferror(in->file)) {
        return refuse(in, strerror(errno));
    }
    return byte != EOF || size != 0;
}

static bool next_line(reader *in)
{
    while (read_line(in)) {
        if (!is_blank(in->line)) {
            return true;
        }
    }
    return false;
}

static bool read_tag(uint8_t tag[TAG_SIZE], const char *text)
{
    if (strspn(text, digits) != TAG_DIGITS) {
        return false;
    }
    for (size_t i = 0; i < TAG_DIGITS; i++) {
        size_t value = (size_t)(strchr(digits, text[i]) - digits) % 16;
        tag[i / 2] = (uint8_t)(i % 2 == 0 ? value << 4 : tag[i / 2] | value);
    }
    return true;
}

static bool read_start(reader *in, list *result)
{
    if (!next_line(in)) {
        return refuse(in, "the list is empty");
    }
    const char *version = after(in->line, FIRST_LINE);
    if (version == NULL) {
        return refuse_line(in, "does not start with '" FIRST_LINE "', as a list's first must");
    }
    const char *name = after(version, VERSION);
    if (name == NULL) {
        return refuse_line(in, "names a version of the format other than 1");
    }
    for (size_t size = strlen(in->line); is_blank(in->line + size - 1); size--) {
        in->line[size - 1] = '\0';
    }
    result->algorithm = macs_algorithm(name);
    return result->algorithm != NULL ||
           refuse_line(in,
                       "does not name an algorithm with encrypted keying that this program has");
}

static bool read_file(reader *in, list *result)
{
    bool has_escapes = in->line[0] == '\\';
    char *text = in->line + has_escapes;
    uint8_t tag[TAG_SIZE];
    if (!read_tag(tag, text) || after(text + TAG_DIGITS, "  ") == NULL) {
        return refuse_line(in, "is not 32 hex digits, two spaces and a name");
    }
    char *name = text + TAG_DIGITS + 2;
    if (has_escapes != (strchr(name, '\\') != NULL) || !name_unescape(name)) {
        return refuse_line(in, "has a backslash that is out of place");
    }
    size_t size = TAG_SIZE + strlen(name) + 1;
    if (result->files == NULL || in->capacity - result->size < size) {
        result->files = resize(result->files, 2, result->size + size);
        in->capacity = 2 * (result->size + size);
    }
    memcpy(result->files + result->size, tag, TAG_SIZE);
    memcpy(result->files + result->size + TAG_SIZE, name, size - TAG_SIZE);
    result->size += size;
    return true;
}

static bool read_end(reader *in, list *result)
{
    const char *text = after(in->line, LAST_LINE);
    if (text == NULL || !read_tag(result->tag, text) || !is_blank(text + TAG_DIGITS)) {
        return refuse_line(in, "is not '" LAST_LINE "' and 32 hex digits");
    }
    if (next_line(in)) {
        return refuse_line(in, "comes after the list's own tag");
    }
    return !in->has_failed && (result->size != 0 || refuse(in, "the list has no file"));
}

static bool read_all(reader *in, list *result)
{
    if (!read_start(in, result)) {
        return false;
    }
    while (next_line(in)) {
        if (in->line[0] == '#') {
            return read_end(in, result);
        }
        if (!read_file(in, result)) {
            return false;
        }
    }
    return refuse(in, "the list is cut short: its last line must be '" LAST_LINE "TAG'");
}

bool list_read(list *result, const char *path)
{
    static reader in;
    *result = (list){0};
    in = (reader){.file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb"), .path = path};
    if (in.file == NULL) {
        return refuse(&in, strerror(errno));
    }
    bool ok = read_all(&in, result);
    if (in.file != stdin) {
        fclose(in.file);
    }
    return ok;
}
