#include "roster.h"

#include "fatal.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct peer {
    const char *library;
    const char *name;
    const driver *driver; /* null if this build lacks the library */
} peers[] = {
    {"openssl", "POLY1305", &driver_evp_mac},     {"openssl", "GMAC", &driver_evp_mac},
    {"openssl", "SIPHASH", &driver_evp_mac},      {"openssl", "HMAC-SHA256", &driver_evp_mac},
    {"openssl", CIPHER_NAME, &driver_evp_cipher}, {"libsodium", "POLY1305", DRIVER_SODIUM},
    {"libgcrypt", "POLY1305", DRIVER_GCRYPT},     {"ipsec-mb", "POLY1305", DRIVER_IPSEC_MB},
};

enum {
    PEER_COUNT = sizeof peers / sizeof peers[0]
};

/* [library/]name[:variant][@backend]. Absent parts are null. */
typedef struct request {
    const char *library;
    const char *name;
    const char *variant;
    const char *backend;
} request;

static bool same(const char *a, const char *b)
{
    return a != NULL && strcasecmp(a, b) == 0;
}

static char *cut_at(char *text, char mark)
{
    char *found = strchr(text, mark);
    if (found == NULL) {
        return NULL;
    }
    *found = '\0';
    return found + 1;
}

/* An algorithm has one answer for each variant, or two if it has two sizes of iv. */
static const answer *find_answer(const char *name, const char *variant, size_t iv_size)
{
    const answer *found = NULL;
    for (const answer *known = answers; known->name != NULL; known++) {
        if (same(known->name, name) && same(known->variant, variant) &&
            (found == NULL || known->iv_size == iv_size)) {
            found = known;
        }
    }
    if (found == NULL) {
        fatal("%s has no known answer to be checked against", name);
    }
    return found;
}

static polymac_backend choose_backend(const request *wanted, const options *asked)
{
    polymac_backend backend =
        wanted->backend != NULL ? options_backend(wanted->backend) : asked->backend;
    if (backend != POLYMAC_BACKEND_AUTO && polymac_backend_select(backend) != backend) {
        fatal("this CPU or build cannot run the %s backend", polymac_backend_name(backend));
    }
    return polymac_backend_select(backend);
}

static polymac_keying choose_keying(const polymac_algorithm *algorithm, const request *wanted,
                                    const options *asked)
{
    polymac_mac mac;
    polymac_mac_init(&mac, algorithm, POLYMAC_BACKEND_PORTABLE);
    polymac_keying keying =
        wanted->variant != NULL ? options_keying(wanted->variant) : asked->keying;
    if (polymac_mac_set_keying(&mac, keying) != POLYMAC_OK && wanted->variant != NULL) {
        fatal_usage("%s has no keying '%s'", wanted->name, wanted->variant);
    }
    return polymac_mac_keying(&mac);
}

static const struct peer *find_peer(const request *wanted)
{
    for (const struct peer *peer = peers; peer < peers + PEER_COUNT; peer++) {
        if (!same(wanted->library, peer->library) || !same(wanted->name, peer->name)) {
            continue;
        }
        if (peer->driver == NULL) {
            fatal("%s was not found when this program was built", peer->library);
        }
        if (wanted->backend != NULL ||
            (wanted->variant != NULL && !same(peer->name, CIPHER_NAME))) {
            fatal_usage("%s/%s has no choice of keying or backend", peer->library, peer->name);
        }
        return peer;
    }
    fatal_usage("unknown contender '%s/%s': see --list", wanted->library, wanted->name);
}

static contender describe(const request *wanted, const options *asked)
{
    contender who = {.algorithm = polymac_algorithm_find(wanted->name), .calling = asked->calling};
    bool cipher = same(wanted->name, CIPHER_NAME);
    const char *library = NULL;
    if (wanted->library == NULL) {
        who.driver = cipher ? &driver_evp_cipher : &driver_evp_mac;
        who.backend = choose_backend(wanted, asked);
    } else if (same(wanted->library, "direct") && !cipher) {
        library = "direct";
        who.driver = &driver_direct;
        who.backend = choose_backend(wanted, asked);
    } else {
        const struct peer *peer = find_peer(wanted);
        library = peer->library;
        who.driver = peer->driver;
        who.keeps_key = same(peer->name, "HMAC-SHA256");
    }

    const char *variant = "-";
    if (cipher) {
        who.opening = same(wanted->variant, "open");
        if (wanted->variant != NULL && !who.opening && !same(wanted->variant, "seal")) {
            fatal_usage(CIPHER_NAME " takes :seal or :open, not ':%s'", wanted->variant);
        }
        variant = who.opening ? "open" : "seal";
    } else if (who.algorithm != NULL) {
        who.keying = choose_keying(who.algorithm, wanted, asked);
        variant = keying_name(who.keying);
    } else if (who.backend != POLYMAC_BACKEND_AUTO) {
        fatal_usage("unknown contender '%s': see --list", wanted->name);
    }
    who.answer = find_answer(wanted->name, variant, asked->iv_size);

    bool show_variant = !same(variant, "-");
    bool show_backend = wanted->backend != NULL;
    snprintf(who.label, sizeof who.label, "%s%s%s%s%s%s%s", library != NULL ? library : "",
             library != NULL ? "/" : "", who.answer->name, show_variant ? ":" : "",
             show_variant ? variant : "", show_backend ? "@" : "",
             show_backend ? polymac_backend_name(who.backend) : "");
    return who;
}

static size_t add(roster *list, const request *wanted, const options *asked)
{
    contender who = describe(wanted, asked);
    if (who.driver->one_update_only && who.calling.chunk != 0) {
        fatal_usage("%s takes a message in one call, so it excludes --chunk", who.label);
    }
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->entries[i].label, who.label) == 0) {
            return i;
        }
    }
    if (list->count == MAX_CONTENDERS) {
        fatal_usage("at most %d contenders fit in one run", MAX_CONTENDERS);
    }
    list->entries[list->count] = who;
    return list->count++;
}

static size_t add_by_name(roster *list, const char *text, const options *asked)
{
    char copy[128];
    if ((size_t)snprintf(copy, sizeof copy, "%s", text) >= sizeof copy) {
        fatal_usage("unknown contender '%s': see --list", text);
    }
    request wanted = {.backend = cut_at(copy, '@')};
    wanted.variant = cut_at(copy, ':');
    const char *after_slash = cut_at(copy, '/');
    wanted.library = after_slash != NULL ? copy : NULL;
    wanted.name = after_slash != NULL ? after_slash : copy;
    return add(list, &wanted, asked);
}

static void add_peers(roster *list, const options *asked)
{
    for (const struct peer *peer = peers; peer < peers + PEER_COUNT; peer++) {
        if (peer->driver != NULL && peer->driver != &driver_evp_cipher &&
            !(peer->driver->one_update_only && asked->calling.chunk != 0)) {
            add(list, &(request){.library = peer->library, .name = peer->name}, asked);
        }
    }
    add_by_name(list, "direct/POLY1305", asked);
}

static const char *default_baseline(const contender *who)
{
    if (who->driver != &driver_evp_cipher) {
        return "openssl/POLY1305";
    }
    return who->opening ? "openssl/" CIPHER_NAME ":open" : "openssl/" CIPHER_NAME ":seal";
}

roster *roster_new(const options *asked)
{
    roster *list = allocate(sizeof *list);
    for (size_t i = 0; i < asked->name_count; i++) {
        if (same(asked->names[i], "all")) {
            for (size_t at = 0; polymac_algorithm_at(at) != NULL; at++) {
                add_by_name(list, polymac_algorithm_name(polymac_algorithm_at(at)), asked);
            }
        } else if (same(asked->names[i], "peers")) {
            add_peers(list, asked);
        } else {
            add_by_name(list, asked->names[i], asked);
        }
    }
    for (size_t i = 0; i < list->count; i++) {
        contender *who = &list->entries[i];
        const char *name = asked->baseline != NULL ? asked->baseline : default_baseline(who);
        who->baseline = add_by_name(list, name, asked);
    }
    return list;
}

contender roster_judge(const contender *who)
{
    contender judge = *who;
    judge.calling = (calling){0};
    if (who->algorithm != NULL) {
        judge.driver = &driver_direct;
        judge.backend = POLYMAC_BACKEND_PORTABLE;
        strcpy(judge.label, "the portable backend");
    } else {
        judge.backend = POLYMAC_BACKEND_AUTO;
        strcpy(judge.label, "the default provider");
    }
    return judge;
}

void roster_print_names(void)
{
    for (size_t i = 0; polymac_algorithm_at(i) != NULL; i++) {
        puts(polymac_algorithm_name(polymac_algorithm_at(i)));
    }
    puts(CIPHER_NAME);
    for (const struct peer *peer = peers; peer < peers + PEER_COUNT; peer++) {
        if (peer->driver != NULL) {
            printf("%s/%s\n", peer->library, peer->name);
        }
    }
}
