#define _POSIX_C_SOURCE 200809L /* lstat */

#include "make.h"

#include "file.h"
#include "key.h"
#include "list.h"
#include "report.h"
#include "walk.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct listing {
    const make_options *options;
    macs *keyed;
    name_form form;
    struct stat output;
    bool has_file;
    bool has_failed;
} listing;

static void add(listing *work, entry item)
{
    list_cover_entry(&work->keyed->of_list, LIST_FORMAT, item);
    progress_hide();
    list_print_entry(stdout, item, work->form);
    end_line();
}

static void add_unread(listing *work, const char *name)
{
    /* A name that was refused for its length must not make the whole list unreadable. */
    char start[MAX_NAME + 1];
    snprintf(start, sizeof start, "%s", name);
    add(work, (entry){ENTRY_UNREAD, NULL, start});
    work->has_failed = true;
}

static void add_failure(listing *work, const char *name, int error)
{
    complain(name, "%s%s", file_error_text(error), error == EISDIR ? " (-r lists its files)" : "");
    add_unread(work, name);
}

/* `error` is the result of reading the name into `mac`. */
static bool add_tagged(listing *work, entry_kind kind, const char *name, polymac_mac *mac,
                       int error)
{
    if (error != 0) {
        add_failure(work, name, error);
        return false;
    }
    uint8_t tag[TAG_SIZE];
    must(polymac_mac_final(mac, tag, sizeof tag));
    add(work, (entry){kind, tag, name});
    work->has_file = true;
    return true;
}

static void add_file(listing *work, const char *name, file_rule rule)
{
    polymac_mac *mac = &work->keyed->of_file;
    add_tagged(work, ENTRY_FILE, name, mac, file_absorb(mac, name, rule));
}

static bool add_link(listing *work, const char *name)
{
    polymac_mac *mac = &work->keyed->of_link;
    return add_tagged(work, ENTRY_LINK, name, mac, file_absorb_link(mac, name));
}

static bool is_output(const listing *work, const struct stat *status)
{
    return status->st_dev == work->output.st_dev && status->st_ino == work->output.st_ino;
}

static void add_regular(listing *work, const char *name, const struct stat *status, bool is_link)
{
    if (is_output(work, status)) {
        complain(name, "left out: the list that is being written");
    } else {
        add_file(work, name, is_link ? FILE_REGULAR_BY_LINK : FILE_REGULAR);
    }
}

/* Leaves the status of what the name leads to. Returns 0, or an errno. */
static int look_at(const char *name, struct stat *status, bool *is_link)
{
    *is_link = false;
    if (lstat(name, status) != 0) {
        return errno;
    }
    *is_link = S_ISLNK(status->st_mode);
    return *is_link && stat(name, status) != 0 ? errno : 0;
}

static void add_found(void *context, const char *name, bool is_folder, int error)
{
    listing *work = context;
    if (is_folder && error == 0) {
        add(work, (entry){ENTRY_FOLDER, NULL, name});
        return;
    }
    struct stat status = {0};
    bool is_link = false;
    error = error != 0 ? error : look_at(name, &status, &is_link);
    if (error != 0 && !(is_link && file_is_dangling(error))) {
        add_failure(work, name, error);
        return;
    }
    if ((is_link && !add_link(work, name)) || error != 0) {
        return;
    }
    if (S_ISREG(status.st_mode)) {
        add_regular(work, name, &status, is_link);
    } else if (!is_link) {
        add(work, (entry){ENTRY_OTHER, NULL, name});
    } else if (S_ISDIR(status.st_mode)) {
        complain(name, "left out: the files behind this link to a folder");
    }
}

static void add_named(listing *work, const char *name)
{
    if (strcmp(name, "-") == 0) {
        add_file(work, name, FILE_ANY);
        return;
    }
    struct stat status = {0};
    bool is_link = false;
    int error = look_at(name, &status, &is_link);
    bool is_folder = error == 0 && S_ISDIR(status.st_mode);
    if (excludes_match(&work->options->left_out, name, is_folder)) {
        return;
    }
    if (error != 0 || (is_folder && !work->options->recurses)) {
        add_failure(work, name, error != 0 ? error : EISDIR);
        return;
    }
    bool is_file =
        S_ISREG(status.st_mode) && (!file_is_system_name(name) || is_output(work, &status));
    if (!is_folder && !is_file) {
        add(work, (entry){ENTRY_STREAM, NULL, name});
        add_file(work, name, FILE_ANY);
        return;
    }
    if (is_link && !add_link(work, name)) {
        return;
    }
    if (is_folder) {
        add(work, (entry){ENTRY_TREE, NULL, name});
        walk(name, &work->options->left_out, add_found, work);
    } else {
        add_regular(work, name, &status, is_link);
    }
}

static void add_all(listing *work, char *const *names, names_from *more)
{
    const excludes *left_out = &work->options->left_out;
    for (size_t i = 0; i < left_out->count; i++) {
        add(work, (entry){ENTRY_EXCLUDE, NULL, left_out->patterns[i]});
    }
    for (; *names != NULL; names++) {
        add_named(work, *names);
    }
    for (const char *name = NULL; more != NULL && (name = names_next(more)) != NULL;) {
        add_named(work, name);
    }
    if (more != NULL && more->has_failed) {
        add_unread(work, more->path);
    }
}

bool make_list(char *const *names, names_from *more, const make_options *options)
{
    listing work = {.options = options,
                    .keyed = macs_start(options->algorithm),
                    .form = isatty(STDOUT_FILENO) ? NAME_SHOWN : NAME_STORED};
    fstat(STDOUT_FILENO, &work.output);
    list_cover_start(&work.keyed->of_list, LIST_FORMAT, options->algorithm);
    list_print_start(stdout, LIST_FORMAT, options->algorithm);
    end_line();
    add_all(&work, names, more);
    uint8_t tag[TAG_SIZE];
    must(polymac_mac_final(&work.keyed->of_list, tag, sizeof tag));
    progress_hide();
    list_print_end(stdout, tag);
    end_line();
    if (!work.has_failed && !work.has_file) {
        complain(NULL, "there is no file to list");
    }
    return !work.has_failed && work.has_file;
}
