/* Lists, as text and in memory. The manual page defines the text and the message of its tag. */
#ifndef SUM_LIST_H
#define SUM_LIST_H

#include "name.h"
#include "polymac.h"

#define LIST_FIRST_LINE "# polymac-sum "
#define LIST_OWN_LINE "#polymac:"
#define LIST_LAST_LINE "# list "

enum {
    LIST_FORMAT = 2, /* the one that is written */
    TAG_SIZE = 16,
    MAX_NAME = 8192 /* more than any path that can be opened */
};

/* The list's tag covers these letters, so they never change. Format 1 has only files. */
typedef enum entry_kind {
    ENTRY_FILE = 'f',
    ENTRY_LINK = 'l',   /* if it is followed, the next entry has its name too */
    ENTRY_STREAM = 's', /* the next entry is a pipe or device that was named, and so read */
    ENTRY_TREE = 't',   /* a folder that was named */
    ENTRY_FOLDER = 'd',
    ENTRY_OTHER = 'o',
    ENTRY_UNREAD = 'u',
    ENTRY_EXCLUDE = 'x'
} entry_kind;

typedef struct entry {
    entry_kind kind;
    const uint8_t *tag; /* of a file or a link, and else null */
    const char *name;
} entry;

/* The kinds that are written as LIST_OWN_LINE and a word. A null word ends the table. */
typedef struct entry_word {
    entry_kind kind;
    const char *word;
} entry_word;
extern const entry_word entry_words[];

bool entry_has_tag(entry_kind kind);
/* In memory an entry is its kind, its tag if any, its name and a zero byte. Moves `at` past it. */
entry entry_next(const uint8_t **at);

/* Null unless the name is that of an algorithm with `encrypted` keying. */
const polymac_algorithm *list_algorithm(const char *name);

/* Each prints a line, without its end. */
void list_print_start(FILE *out, int format, const polymac_algorithm *algorithm);
void list_print_entry(FILE *out, entry item, name_form form);
void list_print_end(FILE *out, const uint8_t tag[TAG_SIZE]);

/* Each adds to the message of the list's tag. */
void list_cover_start(polymac_mac *mac, int format, const polymac_algorithm *algorithm);
void list_cover_entry(polymac_mac *mac, int format, entry item);

/* From a first line to a last. Lists that were joined are the parts of one. */
typedef struct list_part {
    int format;
    const polymac_algorithm *algorithm;
    size_t start; /* of its entries, in the list's */
    size_t end;
    size_t first_line;
    size_t spaced_line; /* the first whose name ends in a space or a tab, or 0 */
    uint8_t tag[TAG_SIZE];
} list_part;

/* A list that has been read, but not yet checked. */
typedef struct list {
    uint8_t *entries;
    size_t size;
    list_part *parts;
    size_t part_count;
    uint64_t text_size;
} list;

/* Says why if it fails. Adds the whole text to `of_text`. The caller frees in either case. */
bool list_read(list *result, FILE *file, const char *path, polymac_mac *of_text);
void list_free(list *listed);

#endif
