/* The text of a list, which the manual page defines. */
#ifndef SUM_LIST_H
#define SUM_LIST_H

#include "key.h"

/* These write to the standard output. The list's own tag comes from `of_list`. */
void list_write_start(const polymac_algorithm *algorithm);
void list_write_file(polymac_mac *of_list, const uint8_t tag[TAG_SIZE], const char *name);
void list_write_end(polymac_mac *of_list);

/* A list that has been read, but not yet checked. */
typedef struct list {
    const polymac_algorithm *algorithm;
    /* For each file its tag, its name and a zero byte, which is the message of the list's tag. */
    uint8_t *files;
    size_t size;
    uint8_t tag[TAG_SIZE];
} list;

/* Says why if it fails. `-` is the standard input. The caller frees `files` in either case. */
bool list_read(list *result, const char *path);

#endif
