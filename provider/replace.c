/* Nothing here asks the machine, so tests can feed it any CPU and host. */
#include "replace.h"

#include "params.h"

#include <stdio.h>
#include <stdlib.h>

/* In the order of their bits. */
static const char *const standard_names[] = {
    "POLY1305",    "ChaCha20-Poly1305", "AES-128-GCM",     "AES-192-GCM",
    "AES-256-GCM", "AES-128-GCM-SIV",   "AES-192-GCM-SIV", "AES-256-GCM-SIV"};
static const char separators[] = ", \t:";

enum {
    NAME_COUNT = sizeof standard_names / sizeof standard_names[0]
};

static pmp_names find_name(const char *text, size_t size)
{
    for (unsigned i = 0; i < NAME_COUNT; i++) {
        if (pmp_text_is(text, size, standard_names[i])) {
            return 1U << i;
        }
    }
    return 0;
}

bool pmp_replace_allows(const pmp_replace *replace, const char *names)
{
    return (find_name(names, strcspn(names, ":")) & ~replace->names) == 0;
}

/* OpenSSL has it from 3.2 on. */
static bool has_siv(const char *version)
{
    char *rest = NULL;
    unsigned long major = version != NULL ? strtoul(version, &rest, 10) : 0;
    return major > 3 || (major == 3 && *rest == '.' && strtoul(rest + 1, NULL, 10) >= 2);
}

/*
 * OpenSSL has AVX-512 code for RFC 8439 in every version, and for AES-GCM from 3.1 on. For neon
 * there is only a model (docs/cpus.md), and only of 3.0, which has no ChaCha20 for SVE.
 */
static pmp_names likely_faster(const pmp_host *host)
{
    bool has_avx512 = (host->traits & POLYMAC_CPU_AVX512) != 0;
    bool is_3_0 = host->version != NULL && strncmp(host->version, "3.0.", 4) == 0;
    pmp_names names = 0;
    bool is_as_wide = host->backend == (has_avx512 ? POLYMAC_BACKEND_AVX512 : POLYMAC_BACKEND_AVX2);
    if (is_as_wide) {
        names |= PMP_RFC8439;
    }
    if ((host->traits & POLYMAC_CPU_VAES) != 0 && (is_as_wide || is_3_0)) {
        names |= PMP_AES_GCM;
    }
    if ((host->traits & POLYMAC_CPU_AES) != 0 && has_siv(host->version)) {
        names |= PMP_AES_GCM_SIV;
    }
    if (host->backend == POLYMAC_BACKEND_NEON && is_3_0) {
        names |= PMP_CHACHA20_POLY1305;
    }
    return names;
}

static void append(pmp_replace *replace, const char *text)
{
    size_t used = strlen(replace->text);
    (void)snprintf(replace->text + used, sizeof replace->text - used, "%s", text);
}

static void append_names(pmp_replace *replace)
{
    for (unsigned i = 0; i < NAME_COUNT; i++) {
        if ((replace->names >> i & 1) != 0) {
            append(replace, standard_names[i]);
            append(replace, replace->names >> i > 1 ? "," : "");
        }
    }
}

static bool read_word(pmp_replace *replace, const char *value, const pmp_host *host)
{
    bool yes = false;
    if (pmp_text_read_switch(value, &yes)) {
        *replace = yes ? (pmp_replace){PMP_RFC8439, "yes"} : (pmp_replace){0, "no"};
    } else if (pmp_text_is(value, SIZE_MAX, "all")) {
        *replace = (pmp_replace){PMP_RFC8439 | PMP_AES_GCM | PMP_AES_GCM_SIV, "all"};
    } else if (pmp_text_is(value, SIZE_MAX, "auto")) {
        *replace = (pmp_replace){likely_faster(host), "auto ("};
        append_names(replace);
        append(replace, replace->names != 0 ? ")" : "none)");
    } else {
        return false;
    }
    return true;
}

const char *pmp_replace_read(pmp_replace *replace, const char *value, const pmp_host *host)
{
    if (value == NULL || read_word(replace, value, host)) {
        return NULL;
    }
    pmp_names names = 0;
    const char *unknown = NULL;
    for (const char *word = value; *word != '\0';) {
        size_t size = strcspn(word, separators);
        pmp_names name = find_name(word, size);
        if (name == 0 && size != 0 && unknown == NULL) {
            unknown = word;
        }
        names |= name;
        word += size + strspn(word + size, separators);
    }
    if (names == 0) {
        return value;
    }
    *replace = (pmp_replace){names, ""};
    append_names(replace);
    return unknown;
}
