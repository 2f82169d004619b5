#define _POSIX_C_SOURCE 200809L /* lstat */

#include "walk.h"

#include "report.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Paths still to be visited. The next is the last. */
typedef struct agenda {
    char **paths;
    size_t count;
    size_t capacity;
} agenda;

static void add(agenda *todo, const char *folder, const char *name)
{
    if (todo->count == todo->capacity) {
        todo->capacity = 2 * todo->capacity + 64;
        todo->paths = resize(todo->paths, todo->capacity, sizeof *todo->paths);
    }
    size_t length = strlen(folder);
    size_t size = length + strlen(name) + 2;
    char *path = resize(NULL, size, 1);
    snprintf(path, size, "%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", name);
    todo->paths[todo->count++] = path;
}

static int last_first(const void *a, const void *b)
{
    return strcmp(*(char *const *)b, *(char *const *)a);
}

static bool add_entries(agenda *todo, const char *path)
{
    DIR *folder = opendir(path);
    if (folder == NULL) {
        complain(path, "%s", strerror(errno));
        return false;
    }
    size_t first = todo->count;
    for (const struct dirent *entry = NULL; errno = 0, (entry = readdir(folder)) != NULL;) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            add(todo, path, entry->d_name);
        }
    }
    int error = errno;
    closedir(folder);
    if (todo->count > first) {
        qsort(todo->paths + first, todo->count - first, sizeof *todo->paths, last_first);
    }
    if (error != 0) {
        complain(path, "%s", strerror(error));
    }
    return error == 0;
}

/* Null for a file to visit. Reading a pipe or a device might never end. */
static const char *reason_to_skip(const struct stat *status, const struct stat *output)
{
    if (S_ISDIR(status->st_mode)) {
        return "a link to a folder";
    }
    if (!S_ISREG(status->st_mode)) {
        return "not a regular file";
    }
    bool is_output = status->st_dev == output->st_dev && status->st_ino == output->st_ino;
    return is_output ? "the list that is being written" : NULL;
}

bool walk(const char *name, walk_visitor *visit, void *context)
{
    struct stat status;
    if (strcmp(name, "-") == 0 || stat(name, &status) != 0 || !S_ISDIR(status.st_mode)) {
        return visit(name, context);
    }
    struct stat output = {0};
    fstat(STDOUT_FILENO, &output);
    agenda todo = {0};
    bool ok = add_entries(&todo, name);
    while (todo.count != 0) {
        char *path = todo.paths[--todo.count];
        bool exists = lstat(path, &status) == 0;
        if (exists && S_ISDIR(status.st_mode)) {
            ok &= add_entries(&todo, path);
        } else if (!exists || (S_ISLNK(status.st_mode) && stat(path, &status) != 0)) {
            complain(path, "%s", strerror(errno));
            ok = false;
        } else if (reason_to_skip(&status, &output) != NULL) {
            complain(path, "left out: %s", reason_to_skip(&status, &output));
        } else {
            ok &= visit(path, context);
        }
        free(path);
    }
    free(todo.paths);
    return ok;
}
