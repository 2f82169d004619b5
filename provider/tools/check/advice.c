/* Turns findings into advice. Nothing here asks the machine, so tests can feed it any CPU. */
#define _GNU_SOURCE /* strcasestr */

#include "check.h"

#include <string.h>

/* Smaller gaps are within the noise of a quick measurement. A tie is left to OpenSSL. */
static const double loss = 0.95;
static const double win = 1.05;

void advise_replace(FILE *out, const findings *found)
{
    int timed = 0;
    int wins = 0;
    for (subject_kind kind = 0; kind < SUBJECT_COUNT; kind++) {
        timed += found->speed[kind] > 0;
        wins += found->speed[kind] >= win;
    }
    if (timed == 0) {
        return;
    }
    fputs("These timings support this line in polymac's section:\n  replace = ", out);
    if (wins == 0 || (wins == timed && timed >= SUBJECT_AES_128_GCM_SIV)) {
        fputs(wins == 0 ? "no\n" : "all\n", out);
        return;
    }
    for (subject_kind kind = 0; kind < SUBJECT_COUNT; kind++) {
        if (found->speed[kind] >= win) {
            fprintf(out, "%s%s", subject_name(kind), --wins != 0 ? ", " : "\n");
        }
    }
}

/* OpenSSL's clients choose AES-256-GCM, and browsers AES-128-GCM. */
void give_verdict(FILE *out, const findings *found)
{
    bool has_128 = found->is_replaced[SUBJECT_AES_128_GCM];
    bool has_256 = found->is_replaced[SUBJECT_AES_256_GCM];
    if (has_128 && has_256) {
        fputs("polymac is in use, and TLS with default settings reaches it.\n", out);
        return;
    }
    const char *separator = "polymac answers only ";
    for (subject_kind kind = 0; kind < SUBJECT_COUNT; kind++) {
        if (found->is_replaced[kind]) {
            fprintf(out, "%s%s", separator, subject_name(kind));
            separator = ", ";
        }
    }
    if (has_128 || has_256) {
        fprintf(out, ".\nTLS with default settings reaches it only where the peers choose %s.\n",
                subject_name(has_128 ? SUBJECT_AES_128_GCM : SUBJECT_AES_256_GCM));
    } else {
        fputs(".\nTLS with default settings does NOT reach it, and gains nothing: that uses "
              "AES-GCM,\n"
              "  which `replace` leaves to OpenSSL.\n",
              out);
    }
}

static bool activates_everywhere(const char *value)
{
    static const char *const words[] = {"1", "yes", "YES", "true", "TRUE", "on", "ON"};
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++) {
        if (strcmp(value, words[i]) == 0) {
            return true;
        }
    }
    return false;
}

static void advise_on_settings(FILE *out, const findings *found)
{
    if (found->query == NULL || strcasestr(found->query, "polymac") == NULL) {
        fputs("Warning: polymac answers only because it is listed first, which some programs\n"
              "  ignore. polymac-config adds " PREFERENCE " to `default_properties`.\n",
              out);
    } else if (strcasestr(found->query, "polymac.preferred") == NULL) {
        fputs("Warning: a program with its own query on `provider`, such as stunnel, does not\n"
              "  reach polymac. polymac-config adds " PREFERENCE ", which it keeps.\n",
              out);
    }
    if (found->activate != NULL && !activates_everywhere(found->activate)) {
        fprintf(out,
                "Warning: later versions of OpenSSL do not load polymac with `activate = %s`.\n"
                "  Write `activate = 1`.\n",
                found->activate);
    }
    if (found->bad_log != NULL) {
        fprintf(out, "Warning: this user cannot write to the log %s.\n", found->bad_log);
    }
}

void advise(FILE *out, const findings *found)
{
    advise_on_settings(out, found);
    for (subject_kind kind = 0; kind < SUBJECT_COUNT; kind++) {
        if (found->is_replaced[kind] && found->speed[kind] > 0 && found->speed[kind] < loss) {
            fprintf(out, "Warning: polymac's %s is slower than the default provider's here.\n",
                    subject_name(kind));
        }
    }

    if (found->failed_self_test) {
        fprintf(out,
                "Warning: a backend FAILED its self-test on this CPU, so %s answers in its place.\n"
                "  Please report this, with the output of `polymac-bench --report`.\n",
                polymac_backend_name(found->backend));
    }
    if (found->replace_from_environment) {
        fputs("Note: POLYMAC_REPLACE is set, and overrides the configuration's `replace`.\n", out);
    }
    if (found->backend_from_environment) {
        fputs("Note: POLYMAC_BACKEND is set, and overrides the configuration's `backend`.\n", out);
    } else if (!found->failed_self_test && found->backend < found->best_backend) {
        const char *name = polymac_backend_name(found->best_backend);
        fputs("Note: `backend` in polymac's section holds this CPU back.\n", out);
        fprintf(out,
                "  To try it, run `POLYMAC_BACKEND=%s polymac-check`. If that passes and is\n"
                "  faster, put `backend = %s` in polymac's section.\n",
                name, name);
    }
}
