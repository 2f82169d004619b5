/* The parser. Its input is not trusted: the list's tag is checked only afterwards. */
#include "list.h"
#include "report.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    TAG_DIGITS = 2 * TAG_SIZE,
    MAX_LINE = 8 * MAX_NAME /* enough for a name with all its bytes escaped */
};

typedef struct reader {
    FILE *file;
    const char *path;
    polymac_mac *of_text;
    list *result;
    list_part *part; /* null before a first line, and after a last */
    size_t entries_room;
    size_t parts_room;
    size_t number;     /* of the line */
    size_t odd_number; /* of a comment that may have been meant as a first line, or 0 */
    bool has_failed;
    size_t at; /* in the chunk */
    size_t filled;
    uint8_t chunk[1 << 16];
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
    char text[160];
    snprintf(text, sizeof text, "line %zu %s", in->number, why);
    return refuse(in, text);
}

/* ---- Lines ---- */

static int peek(reader *in)
{
    if (in->at == in->filled && !feof(in->file) && !in->has_failed) {
        in->at = 0;
        in->filled = fread(in->chunk, 1, sizeof in->chunk, in->file);
        if (ferror(in->file)) {
            refuse(in, strerror(errno));
        }
        in->result->text_size += in->filled;
        must(polymac_mac_update(in->of_text, in->chunk, in->filled));
    }
    return in->at < in->filled ? in->chunk[in->at] : EOF;
}

static int take(reader *in)
{
    int byte = in->at < in->filled ? in->chunk[in->at] : peek(in);
    in->at += byte != EOF;
    return byte;
}

static char *after(char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static char *after_blanks(char *text)
{
    return text + strspn(text, " \t");
}

/* A zero byte would end a name early in the message of the list's tag. */
static bool refuse_zero(reader *in)
{
    bool is_utf16 = in->number == 1 &&
                    (after(in->line, "\xff\xfe") != NULL || after(in->line, "\xfe\xff") != NULL ||
                     strcmp(in->line, "#") == 0 || (in->line[0] == '\0' && peek(in) == '#'));
    return is_utf16 ? refuse(in, "the list is in UTF-16: convert it with iconv -f UTF-16 -t UTF-8")
                    : refuse_line(in, "has a zero byte, so this is not a list");
}

/* Names have their own CR and LF escaped, so either ends a line. Null at the end, or a fault. */
static char *read_line(reader *in)
{
    in->number++;
    size_t size = 0;
    int byte = 0;
    while ((byte = take(in)) > 0 && byte != '\n' && byte != '\r' && size < MAX_LINE) {
        in->line[size++] = (char)byte;
    }
    in->line[size] = '\0';
    if (byte == '\0') {
        refuse_zero(in);
    } else if (byte == '\r' && peek(in) == '\n') {
        take(in);
    } else if (byte != EOF && byte != '\n' && byte != '\r') {
        refuse_line(in, "is too long, so this is not a list");
    }
    if (in->has_failed || (byte == EOF && size == 0)) {
        return NULL;
    }
    /* Each of several joined lists may have a byte-order mark. */
    char *unmarked = after(in->line, "\xef\xbb\xbf");
    return unmarked != NULL ? unmarked : in->line;
}

/* ---- What a line means ---- */

/* Returns the rest of the text, or null. */
static char *read_tag(uint8_t tag[TAG_SIZE], char *text)
{
    for (size_t i = 0; i < TAG_DIGITS; i++) {
        unsigned digit = (unsigned char)text[i];
        if (!isxdigit((int)digit)) {
            return NULL;
        }
        unsigned value = (digit & 15) + 9 * (digit >> 6);
        tag[i / 2] = (uint8_t)(i % 2 == 0 ? value << 4 : tag[i / 2] | value);
    }
    return text + TAG_DIGITS;
}

static void store(reader *in, entry item)
{
    list *result = in->result;
    size_t tag_size = item.tag != NULL ? TAG_SIZE : 0;
    size_t length = strlen(item.name);
    size_t start = result->size;
    result->size += 1 + tag_size + length + 1;
    result->entries = reserve(result->entries, &in->entries_room, result->size, 1);
    result->entries[start] = (uint8_t)item.kind;
    if (item.tag != NULL) {
        memcpy(result->entries + start + 1, item.tag, TAG_SIZE);
    }
    memcpy(result->entries + start + 1 + tag_size, item.name, length + 1);
}

static bool read_entry(reader *in, entry_kind kind, char *text)
{
    bool is_marked = kind == ENTRY_FILE && text[0] == '\\';
    char *name = text + is_marked;
    uint8_t tag[TAG_SIZE];
    if (entry_has_tag(kind)) {
        name = read_tag(tag, name);
        name = name != NULL ? after(name, "  ") : NULL;
    }
    if (name == NULL) {
        return refuse_line(in, after_blanks(text) != text
                                   ? "starts with a space or a tab"
                                   : "is not 32 hex digits, two spaces and a name");
    }
    if (in->part->spaced_line == 0 && name[0] != '\0' &&
        *after_blanks(name + strlen(name) - 1) == '\0') {
        in->part->spaced_line = in->number;
    }
    bool has_escapes = strchr(name, '\\') != NULL;
    if ((kind == ENTRY_FILE && is_marked != has_escapes) || (has_escapes && !name_unescape(name))) {
        return refuse_line(in, "has a backslash that is out of place");
    }
    store(in, (entry){kind, entry_has_tag(kind) ? tag : NULL, name});
    return true;
}

static bool read_own_line(reader *in, char *text)
{
    for (const entry_word *known = entry_words; known->word != NULL; known++) {
        if (after(text, known->word) != NULL && in->part->format != 1) {
            return read_entry(in, known->kind, after(text, known->word));
        }
    }
    return refuse_line(in, "is of a kind that this format does not have");
}

/* The text follows LIST_FIRST_LINE. Without a number and an algorithm, it is a comment. */
static bool read_start(reader *in, char *text)
{
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || text[digits] != ' ') {
        return true;
    }
    char *name = text + digits + 1;
    char *end = name + strcspn(name, " \t");
    if (*after_blanks(end) != '\0') {
        return true;
    }
    *end = '\0';
    const polymac_algorithm *algorithm = list_algorithm(name);
    if (algorithm == NULL) {
        in->odd_number = in->number;
        return true;
    }
    if (in->part != NULL) {
        return refuse_line(in, "starts another list, so the one before it is cut short");
    }
    if (digits != 1 || text[0] < '1' || text[0] > '0' + LIST_FORMAT) {
        return refuse_line(in, "names a version of the format other than 1 and 2");
    }
    list *result = in->result;
    result->parts =
        reserve(result->parts, &in->parts_room, result->part_count + 1, sizeof *in->part);
    in->part = &result->parts[result->part_count++];
    *in->part = (list_part){.format = text[0] - '0',
                            .algorithm = algorithm,
                            .start = result->size,
                            .first_line = in->number};
    return true;
}

static bool refuse_outside(reader *in)
{
    if (in->odd_number != 0) {
        in->number = in->odd_number;
        return refuse_line(
            in, "does not name an algorithm with encrypted keying that this program has");
    }
    return refuse_line(in, in->result->part_count != 0
                               ? "comes after the list's own tag"
                               : "comes before any '" LIST_FIRST_LINE
                                 "VERSION ALGORITHM', with which a list must start");
}

static bool read_meaning(reader *in, char *line)
{
    uint8_t tag[TAG_SIZE];
    char *rest = after(line, LIST_LAST_LINE);
    bool is_last =
        rest != NULL && (rest = read_tag(tag, rest)) != NULL && *after_blanks(rest) == '\0';
    char *own = after(line, LIST_OWN_LINE);
    char first = *after_blanks(line);
    if (!is_last && own == NULL && (first == '#' || first == '\0')) {
        rest = after(line, LIST_FIRST_LINE);
        return rest == NULL || read_start(in, rest);
    }
    if (in->part == NULL) {
        return refuse_outside(in);
    }
    if (!is_last) {
        return own != NULL ? read_own_line(in, own) : read_entry(in, ENTRY_FILE, line);
    }
    memcpy(in->part->tag, tag, TAG_SIZE);
    in->part->end = in->result->size;
    in->part = NULL;
    in->odd_number = 0;
    return true;
}

bool list_read(list *result, FILE *file, const char *path, polymac_mac *of_text)
{
    static reader in;
    *result = (list){0};
    in = (reader){.file = file, .path = path, .of_text = of_text, .result = result};
    for (char *line = read_line(&in); line != NULL && read_meaning(&in, line);) {
        line = read_line(&in);
    }
    if (in.part != NULL) {
        refuse(&in, "the list is cut short: its last line must be '" LIST_LAST_LINE "TAG'");
    } else if (result->part_count == 0) {
        refuse(&in, "the list is empty");
    } else if (result->size == 0) {
        refuse(&in, "the list has no file");
    }
    return !in.has_failed;
}

void list_free(list *listed)
{
    free(listed->entries);
    free(listed->parts);
}
