#include "only.h"

#include "name.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

typedef struct wish {
    const char *name;
    unsigned size;
    bool was_met;
} wish;

static wish *wishes;
static size_t count;
static size_t room;
static bool has_started;

/* The folder `.` becomes empty. */
static wish plain(const char *name)
{
    while (name[0] == '.' && (name[1] == '/' || name[1] == '\0')) {
        name += 1 + strspn(name + 1, "/");
    }
    return (wish){name, (unsigned)name_trimmed_size(name), false};
}

static int compare(const void *first, const void *second)
{
    const wish *a = first;
    const wish *b = second;
    int order = memcmp(a->name, b->name, a->size < b->size ? a->size : b->size);
    return order != 0 ? order : (a->size > b->size) - (a->size < b->size);
}

void only_add(const char *name)
{
    wish added = plain(name);
    char *copy = resize(NULL, added.size + 1, 1);
    copy[added.size] = '\0';
    added.name = memcpy(copy, added.name, added.size);
    wishes = reserve(wishes, &room, count + 1, sizeof *wishes);
    wishes[count++] = added;
}

void only_start(void)
{
    has_started = true;
    if (count != 0) {
        qsort(wishes, count, sizeof *wishes, compare);
    }
}

bool only_has_started(void)
{
    return has_started;
}

/* Of equal wishes, this is always the same one. */
static wish *find(wish sought)
{
    return bsearch(&sought, wishes, count, sizeof *wishes, compare);
}

bool only_wants(const char *name)
{
    if (!has_started || count == 0) {
        return !has_started;
    }
    bool is_wanted = false;
    wish whole = plain(name);
    for (unsigned size = 0; size <= whole.size; size++) {
        bool ends_here = size == 0 || size == whole.size || whole.name[size] == '/';
        wish *found = ends_here ? find((wish){whole.name, size, false}) : NULL;
        if (found != NULL) {
            is_wanted = found->was_met = true;
        }
    }
    return is_wanted;
}

bool only_finish(void)
{
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        if (!find(wishes[i])->was_met) {
            complain(wishes[i].name, "no list that passed has this name");
            ok = false;
        }
    }
    return ok;
}
