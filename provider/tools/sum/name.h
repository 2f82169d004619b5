/* Names of files as text. A name may hold any byte but zero. */
#ifndef SUM_NAME_H
#define SUM_NAME_H

#include <stdbool.h>
#include <stdio.h>

typedef enum name_form {
    NAME_STORED, /* sha256sum's escapes: \\, \n and \r */
    NAME_SHOWN   /* and \xHH for other control codes, and for bytes that are not UTF-8 */
} name_form;

/* A line with such a name starts with a backslash. */
bool name_has_escapes(const char *name, name_form form);
void name_print(FILE *out, const char *name, name_form form);
/* Undoes either form in place. False for a malformed escape. */
bool name_unescape(char *name);
/* Its length without the slashes at its end. */
size_t name_trimmed_size(const char *name);

#endif
