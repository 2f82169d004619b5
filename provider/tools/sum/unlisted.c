#define _POSIX_C_SOURCE 200809L /* scandir, lstat */

#include "unlisted.h"

#include "list.h"
#include "report.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A hash table of the folder's listed names. scandir()'s filter can be given no context. */
static const char **slots;
static size_t slot_count;
static uint64_t seed;

/* The name's slot, or the empty one that it would take. */
static const char **slot_of(const char *name)
{
    uint64_t hash = seed;
    for (const char *byte = name; *byte != '\0'; byte++) {
        hash = (hash ^ (unsigned char)*byte) * 0x100000001b3; /* FNV-1a */
    }
    size_t at = (size_t)(hash % slot_count);
    while (slots[at] != NULL && strcmp(slots[at], name) != 0) {
        at = at + 1 == slot_count ? 0 : at + 1;
    }
    return &slots[at];
}

/* The next listed name that is directly in the folder, without the folder's. Null at the end. */
static const char *next_child(listed_folder *folder, size_t size)
{
    while (folder->next != folder->end) {
        const char *name = entry_next(&folder->next).name;
        if (strncmp(name, folder->name, size) != 0 || name[size] != '/') {
            break;
        }
        if (strchr(name + size + 1, '/') == NULL) {
            return name + size + 1;
        }
    }
    return NULL;
}

static int is_unlisted(const struct dirent *found)
{
    return strcmp(found->d_name, ".") != 0 && strcmp(found->d_name, "..") != 0 &&
           *slot_of(found->d_name) == NULL;
}

/* As scandir(). */
static int scan(listed_folder folder, size_t size, struct dirent ***found)
{
    seed = folder.seed;
    slot_count = 1;
    for (listed_folder rest = folder; next_child(&rest, size) != NULL;) {
        slot_count += 2;
    }
    slots = memset(resize(NULL, slot_count, sizeof *slots), 0, slot_count * sizeof *slots);
    for (const char *name = NULL; (name = next_child(&folder, size)) != NULL;) {
        *slot_of(name) = name;
    }
    int count = scandir(folder.name, found, is_unlisted, alphasort);
    int error = errno;
    free(slots);
    errno = error;
    return count;
}

void unlisted_find(listed_folder folder, const excludes *left_out, walk_visitor *visit,
                   void *context)
{
    size_t size = name_trimmed_size(folder.name);
    struct dirent **found = NULL;
    int count = scan(folder, size, &found);
    if (count < 0) {
        visit(context, folder.name, true, errno);
        return;
    }
    for (int i = 0; i < count; i++) {
        char name[MAX_NAME + 1]; /* enough, since the folder could be opened */
        snprintf(name, sizeof name, "%.*s/%s", (int)size, folder.name, found[i]->d_name);
        struct stat status;
        bool is_folder = lstat(name, &status) == 0 && S_ISDIR(status.st_mode);
        if (!excludes_match(left_out, name, is_folder)) {
            visit(context, name, is_folder, 0);
            if (is_folder) {
                walk(name, left_out, visit, context);
            }
        }
        free(found[i]);
    }
    free(found);
}
