#include "exclude.h"

#include "list.h"
#include "report.h"

#include <fnmatch.h>
#include <string.h>

void excludes_add(excludes *set, const char *pattern)
{
    set->patterns = reserve(set->patterns, &set->room, set->count + 1, sizeof *set->patterns);
    set->patterns[set->count++] = pattern;
}

/* Returns the text, or a copy in `room` without the slashes at its end. */
static const char *trimmed(const char *text, char room[MAX_NAME + 1])
{
    size_t size = name_trimmed_size(text);
    if (text[size] == '\0' || size > MAX_NAME) {
        return text;
    }
    room[size] = '\0';
    return memcpy(room, text, size);
}

static bool matches_an_end(const char *pattern, const char *name)
{
    for (;; name++) {
        /* So that the pattern for hidden files spares the folder `.` */
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
            fnmatch(pattern, name, FNM_PATHNAME) == 0) {
            return true;
        }
        name = strchr(name, '/');
        if (name == NULL) {
            return false;
        }
    }
}

bool excludes_match(const excludes *set, const char *name, bool is_folder)
{
    static char name_room[MAX_NAME + 1];
    static char pattern_room[MAX_NAME + 1];
    for (size_t i = 0; i < set->count; i++) {
        const char *pattern = trimmed(set->patterns[i], pattern_room);
        bool wants_folder = pattern != set->patterns[i];
        if ((is_folder || !wants_folder) && matches_an_end(pattern, trimmed(name, name_room))) {
            return true;
        }
    }
    return false;
}
