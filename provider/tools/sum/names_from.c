#define _POSIX_C_SOURCE 200809L /* getc_unlocked, lstat */

#include "names_from.h"

#include "file.h"
#include "list.h"
#include "report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

names_from names_open(const char *path, char separator)
{
    bool is_input = strcmp(path, "-") == 0;
    if (is_input) {
        file_take_input("the names");
    }
    FILE *file = is_input ? stdin : fopen(path, "rb");
    if (file == NULL) {
        complain(path, "%s", strerror(errno));
        exit(EXIT_FAILURE);
    }
    return (names_from){file, path, separator, false};
}

/* Reads up to a separator. Returns null, or why it cannot. */
static const char *read_name(const names_from *from, char name[MAX_NAME + 1])
{
    size_t size = 0;
    int byte = 0;
    while ((byte = getc_unlocked(from->file)) != EOF && byte != from->separator) {
        if (byte == '\0') {
            return "it has a zero byte: add -0 if those end its names, or convert it from UTF-16";
        }
        if (size == MAX_NAME) {
            return "a name is too long (with -0, each must end in a zero byte)";
        }
        name[size++] = (char)byte;
    }
    name[size] = '\0';
    if (ferror(from->file)) {
        return strerror(errno);
    }
    return size == 0 && byte == '\0' ? "a name is empty" : NULL;
}

/* Drops what an editor adds to a line, unless a file really has that name. */
static char *as_meant(char *line)
{
    char *start = strncmp(line, "\xef\xbb\xbf", 3) == 0 ? line + 3 : line;
    size_t size = strlen(start);
    while (size != 0 && strchr(" \t\r", start[size - 1]) != NULL) {
        size--;
    }
    struct stat status;
    if ((start == line && line[size] == '\0') || lstat(line, &status) == 0) {
        return line;
    }
    start[size] = '\0';
    return start;
}

const char *names_next(names_from *from)
{
    static char line[MAX_NAME + 1];
    while (!feof(from->file)) {
        const char *fault = read_name(from, line);
        if (fault != NULL) {
            complain(from->path, "cannot read the names: %s", fault);
            from->has_failed = true;
            break;
        }
        const char *name = from->separator == '\n' ? as_meant(line) : line;
        if (name[0] != '\0') {
            return strcmp(name, "-") == 0 ? "./-" : name;
        }
    }
    if (from->file != stdin) {
        fclose(from->file);
    }
    return NULL;
}
