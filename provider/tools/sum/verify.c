#define _POSIX_C_SOURCE 200809L /* lstat */

#include "verify.h"

#include "file.h"
#include "key.h"
#include "list.h"
#include "only.h"
#include "report.h"
#include "unlisted.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef enum verdict {
    GENUINE,
    PRESENT, /* as it was, but without bytes to verify */
    IGNORED,
    UNREADABLE, /* from here on they are failures */
    NEVER_READ,
    REPLACED,
    ALTERED,
    NEW,
    VERDICTS
} verdict;

/* A summary is a count, the noun and the rest. */
static const struct {
    const char *result;
    const char *noun;
    const char *rest;
} words[VERDICTS] = {
    [GENUINE] = {"OK", NULL, NULL},
    [UNREADABLE] = {"FAILED open or read", "listed file", "could not be read"},
    [NEVER_READ] = {"FAILED when the list was made", "name",
                    "could not be read when the list was made"},
    [REPLACED] = {"FAILED", "listed name", "changed in kind"},
    [ALTERED] = {"FAILED", "computed tag", "did NOT match"},
    [NEW] = {"FAILED new", "new name", "not in the list"},
};

typedef struct check {
    const verify_options *options;
    const char *path;
    list listed;
    uint8_t text_tag[TAG_SIZE];
    size_t counts[VERDICTS];
    /* The rest is of the part that is being checked. */
    const list_part *part;
    const uint8_t *end;
    macs *keyed;
    excludes left_out;
} check;

static void announce(check *work, const char *name, verdict found)
{
    work->counts[found]++;
    if (words[found].result == NULL || work->options->is_silent ||
        (found == GENUINE && work->options->is_quiet)) {
        return;
    }
    progress_hide();
    if (name_has_escapes(name, NAME_SHOWN)) {
        putchar('\\');
    }
    name_print(stdout, name, NAME_SHOWN);
    fputs(": ", stdout);
    fputs(words[found].result, stdout);
    end_line();
}

/* By its bytes, since the list may have come through a pipe, or from a copy that is kept apart. */
static bool is_the_list(const check *work, const char *name, file_rule rule)
{
    struct stat status;
    if (stat(name, &status) != 0 || (uint64_t)status.st_size != work->listed.text_size) {
        return false;
    }
    polymac_mac *mac = mac_of_text();
    return file_absorb(mac, name, rule) == 0 &&
           polymac_mac_verify(mac, work->text_tag, TAG_SIZE) == POLYMAC_OK;
}

/* ---- What is listed ---- */

static verdict judge_error(const check *work, const char *name, int error)
{
    if (error == ENOENT && work->options->ignores_missing) {
        return IGNORED;
    }
    complain(name, "%s", file_error_text(error));
    bool is_replaced =
        error == FILE_IS_LINK || error == FILE_IS_NO_LINK || error == FILE_IS_SPECIAL;
    return is_replaced ? REPLACED : UNREADABLE;
}

/* `error` is the result of reading the entry into `mac`. */
static verdict judge_tag(const check *work, entry item, polymac_mac *mac, int error)
{
    if (error != 0) {
        return judge_error(work, item.name, error);
    }
    return polymac_mac_verify(mac, item.tag, TAG_SIZE) == POLYMAC_OK ? GENUINE : ALTERED;
}

static verdict judge_link(const check *work, entry item)
{
    polymac_mac *mac = &work->keyed->of_link;
    verdict found = judge_tag(work, item, mac, file_absorb_link(mac, item.name));
    if (found == ALTERED) {
        complain(item.name, "the link has another target");
    }
    return found;
}

/* The list has no tag for bytes behind this link, so there must be none. */
static verdict judge_lone_link(const check *work, entry item)
{
    verdict found = judge_link(work, item);
    struct stat status;
    if (found == GENUINE && stat(item.name, &status) == 0 && S_ISREG(status.st_mode) &&
        !is_the_list(work, item.name, FILE_REGULAR_BY_LINK)) {
        complain(item.name, "the link now leads to a file");
        return REPLACED;
    }
    return found;
}

static verdict judge_kind(const check *work, entry item, bool follows)
{
    struct stat status;
    if ((follows ? stat(item.name, &status) : lstat(item.name, &status)) != 0) {
        return judge_error(work, item.name, errno);
    }
    mode_t mode = status.st_mode;
    bool is_other = !S_ISDIR(mode) && !S_ISREG(mode) && !S_ISLNK(mode);
    if (item.kind == ENTRY_OTHER ? is_other : S_ISDIR(mode)) {
        return PRESENT;
    }
    complain(item.name, "it is no longer a %s",
             item.kind == ENTRY_OTHER ? "pipe, socket or device" : "folder");
    return REPLACED;
}

static verdict judge(const check *work, entry item, file_rule rule)
{
    polymac_mac *mac = &work->keyed->of_file;
    switch (item.kind) {
    case ENTRY_FILE:
        if (work->part->format == 1) { /* which does not say what kind of file a name was */
            rule = file_is_system_name(item.name) ? FILE_ANY : FILE_FINITE;
        }
        return judge_tag(work, item, mac, file_absorb(mac, item.name, rule));
    case ENTRY_LINK:
        return judge_lone_link(work, item);
    case ENTRY_TREE:
    case ENTRY_FOLDER:
    case ENTRY_OTHER:
        return judge_kind(work, item, rule != FILE_REGULAR);
    default:
        return NEVER_READ;
    }
}

/* A link or a stream goes with the entry for what it leads to, so that a name has one result. */
static verdict judge_next(const check *work, entry *item, const uint8_t **at)
{
    entry first = *item;
    const uint8_t *after = *at;
    if ((first.kind != ENTRY_LINK && first.kind != ENTRY_STREAM) || after == work->end) {
        return judge(work, first, FILE_REGULAR);
    }
    entry next = entry_next(&after);
    if (next.kind == ENTRY_LINK || next.kind == ENTRY_STREAM ||
        strcmp(next.name, first.name) != 0) {
        return judge(work, first, FILE_REGULAR);
    }
    *item = next;
    *at = after;
    if (first.kind == ENTRY_STREAM) {
        return judge(work, next, FILE_ANY);
    }
    verdict found = judge_link(work, first);
    return found == GENUINE ? judge(work, next, FILE_REGULAR_BY_LINK) : found;
}

/* ---- What is new ---- */

static void judge_found(void *context, const char *name, bool is_folder, int error)
{
    check *work = context;
    if (error != 0) {
        announce(work, name, judge_error(work, name, error));
    } else if (is_folder || !is_the_list(work, name, FILE_REGULAR)) {
        announce(work, name, NEW);
    }
}

/* ---- Lists ---- */

static void verify_entries(check *work, const uint8_t *at)
{
    while (at != work->end) {
        entry item = entry_next(&at);
        if (item.kind == ENTRY_EXCLUDE) {
            excludes_add(&work->left_out, item.name);
        } else if (only_wants(item.name)) {
            verdict found = judge_next(work, &item, &at);
            announce(work, item.name, found);
            if (found == PRESENT && item.kind != ENTRY_OTHER) {
                listed_folder folder = {item.name, at, work->end, 0};
                memcpy(&folder.seed, work->part->tag, sizeof folder.seed);
                unlisted_find(folder, &work->left_out, judge_found, work);
            }
        }
    }
}

static void refuse_part(const check *work, const list_part *part)
{
    char which[64] = "the list's own tag";
    char spaces[96] = "";
    if (work->listed.part_count > 1) {
        snprintf(which, sizeof which, "from line %zu on, the list's own tag", part->first_line);
    }
    if (part->spaced_line != 0) {
        snprintf(spaces, sizeof spaces,
                 "spaces were added at the ends of lines (see line %zu), or ", part->spaced_line);
    }
    complain(work->path,
             "%s is wrong: %sit was altered, or made with another key. No file%s was checked",
             which, spaces, work->listed.part_count > 1 ? " of that part" : "");
}

static bool verify_part(check *work, const list_part *part)
{
    const polymac_algorithm *wanted = work->options->algorithm;
    if (wanted != NULL && wanted != part->algorithm) {
        complain(work->path, "the list is for %s, not %s", polymac_algorithm_name(part->algorithm),
                 polymac_algorithm_name(wanted));
        return false;
    }
    work->part = part;
    work->keyed = macs_start(part->algorithm);
    work->left_out.count = 0;
    work->end = work->listed.entries + part->end;
    polymac_mac *mac = &work->keyed->of_list;
    list_cover_start(mac, part->format, part->algorithm);
    for (const uint8_t *at = work->listed.entries + part->start; at != work->end;) {
        list_cover_entry(mac, part->format, entry_next(&at));
    }
    if (polymac_mac_verify(mac, part->tag, TAG_SIZE) != POLYMAC_OK) {
        refuse_part(work, part);
        return false;
    }
    verify_entries(work, work->listed.entries + part->start);
    return true;
}

static bool summarise(const check *work)
{
    bool is_silent = work->options->is_silent;
    if (work->listed.part_count > 1 && !is_silent) {
        complain(work->path,
                 "note: it joins %zu lists, and the loss of a whole one would not show. "
                 "--files-from makes a single list",
                 work->listed.part_count);
    }
    bool ok = true;
    for (size_t found = UNREADABLE; found < VERDICTS; found++) {
        size_t count = work->counts[found];
        if (count != 0 && !is_silent) {
            complain(NULL, "WARNING: %zu %s%s %s", count, words[found].noun, count == 1 ? "" : "s",
                     words[found].rest);
        }
        ok &= count == 0;
    }
    return ok;
}

static bool load(check *work)
{
    FILE *file = strcmp(work->path, "-") == 0 ? stdin : fopen(work->path, "rb");
    if (file == NULL) {
        complain(work->path, "%s", strerror(errno));
        return false;
    }
    polymac_mac *mac = mac_of_text();
    bool ok = list_read(&work->listed, file, work->path, mac);
    must(polymac_mac_final(mac, work->text_tag, TAG_SIZE));
    if (file != stdin) {
        fclose(file);
    }
    return ok;
}

static bool verify_list(const char *path, const verify_options *options, size_t *genuine)
{
    check work = {.options = options, .path = path};
    bool ok = load(&work);
    if (ok) {
        for (size_t i = 0; i < work.listed.part_count; i++) {
            ok &= verify_part(&work, &work.listed.parts[i]);
        }
        ok &= summarise(&work);
    }
    *genuine += work.counts[GENUINE];
    free(work.left_out.patterns);
    list_free(&work.listed);
    return ok;
}

static bool has_verified(size_t genuine, const char *path, const verify_options *options)
{
    if (genuine == 0 && !options->is_silent) {
        complain(path, "no file was verified");
    }
    return genuine != 0;
}

bool verify_lists(char *const *paths, const verify_options *options)
{
    bool ok = true;
    size_t genuine = 0;
    for (; *paths != NULL; paths++) {
        size_t before = genuine;
        /* Chosen names need not be in every list. */
        ok &= verify_list(*paths, options, &genuine) &&
              (only_has_started() || has_verified(genuine - before, *paths, options));
    }
    return only_finish() && ok && has_verified(genuine, NULL, options);
}
