#include "verify.h"

#include "file.h"
#include "list.h"
#include "name.h"
#include "report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef enum verdict {
    GENUINE,
    ALTERED,
    UNREADABLE,
    IGNORED,
    VERDICTS
} verdict;

static verdict judge(polymac_mac *mac, const uint8_t *tag, const char *name, bool ignores_missing)
{
    int error = file_absorb(mac, name);
    if (error == 0) {
        return polymac_mac_verify(mac, tag, TAG_SIZE) == POLYMAC_OK ? GENUINE : ALTERED;
    }
    if (error == ENOENT && ignores_missing) {
        return IGNORED;
    }
    complain(name, "%s", strerror(error));
    return UNREADABLE;
}

static void announce(const char *name, verdict found, const verify_options *options)
{
    static const char *const words[] = {"OK", "FAILED", "FAILED open or read"};
    if (found == IGNORED || options->is_silent || (found == GENUINE && options->is_quiet)) {
        return;
    }
    progress_hide();
    if (name_has_escapes(name, NAME_SHOWN)) {
        putchar('\\');
    }
    name_print(stdout, name, NAME_SHOWN);
    printf(": %s", words[found]);
    end_line();
}

static void summarise(const char *path, const size_t counts[VERDICTS])
{
    if (counts[UNREADABLE] != 0) {
        complain(NULL, "WARNING: %zu listed file%s could not be read", counts[UNREADABLE],
                 counts[UNREADABLE] == 1 ? "" : "s");
    }
    if (counts[ALTERED] != 0) {
        complain(NULL, "WARNING: %zu computed tag%s did NOT match", counts[ALTERED],
                 counts[ALTERED] == 1 ? "" : "s");
    }
    if (counts[GENUINE] == 0 && counts[IGNORED] != 0) {
        complain(path, "no file was verified");
    }
}

static bool verify_files(const list *listed, const char *path, const verify_options *options)
{
    if (options->algorithm != NULL && options->algorithm != listed->algorithm) {
        complain(path, "the list is for %s, not %s", polymac_algorithm_name(listed->algorithm),
                 polymac_algorithm_name(options->algorithm));
        return false;
    }
    macs *keyed = macs_start(listed->algorithm);
    must(polymac_mac_update(&keyed->of_list, listed->files, listed->size));
    if (polymac_mac_verify(&keyed->of_list, listed->tag, TAG_SIZE) != POLYMAC_OK) {
        complain(path, "the list's own tag is wrong: it was altered, or made with another key. "
                       "No file was checked");
        return false;
    }
    size_t counts[VERDICTS] = {0};
    for (const uint8_t *tag = listed->files; tag < listed->files + listed->size;) {
        const char *name = (const char *)tag + TAG_SIZE;
        verdict found = UNREADABLE;
        if (strcmp(name, "-") == 0 && strcmp(path, "-") == 0) {
            complain(name, "the standard input holds the list, so it cannot be checked too");
        } else {
            found = judge(&keyed->of_file, tag, name, options->ignores_missing);
        }
        announce(name, found, options);
        counts[found]++;
        tag += TAG_SIZE + strlen(name) + 1;
    }
    if (!options->is_silent) {
        summarise(path, counts);
    }
    return counts[GENUINE] != 0 && counts[ALTERED] == 0 && counts[UNREADABLE] == 0;
}

bool verify_list(const char *path, const verify_options *options)
{
    list listed;
    bool ok = list_read(&listed, path) && verify_files(&listed, path, options);
    free(listed.files);
    return ok;
}
