/* Reads files and links into a MAC. Results are 0, an errno, or a file_error. */
#ifndef SUM_FILE_H
#define SUM_FILE_H

#include "polymac.h"

#include <stdbool.h>
#include <sys/stat.h>

enum file_error {
    FILE_IS_LINK = -1,
    FILE_IS_NO_LINK = -2,
    FILE_IS_SPECIAL = -3,
    FILE_HAS_CHANGED = -4,
    FILE_INPUT_IS_TAKEN = -5
};

/* What a name may be. Only under the last can a read wait, or never end. */
typedef enum file_rule {
    FILE_REGULAR,
    FILE_REGULAR_BY_LINK,
    FILE_FINITE, /* a regular file or a block device, or a link to one */
    FILE_ANY
} file_rule;

/* Each starts a message, and adds the file's bytes or the link's target. `-` is the input. */
int file_absorb(polymac_mac *mac, const char *name, file_rule rule);
int file_absorb_link(polymac_mac *mac, const char *name);
const char *file_error_text(int error);

/* Whether only the system can decide what the name is: /dev/NAME, or an open file's number. */
bool file_is_system_name(const char *name);
/* Whether stat() of a link failed because it leads nowhere. */
bool file_is_dangling(int error);
bool file_is_open_as(const struct stat *status, int descriptor);

/* The standard input has one use, such as "the key". These complain and exit if it is taken. */
void file_take_input(const char *use);
void file_require_input(const char *use);

#endif
