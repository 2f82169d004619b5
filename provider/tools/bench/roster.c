#include "roster.h"

#include "drivers.h"
#include "fatal.h"
#include "measure.h"
#include "peers.h"
#include "providers.h"
#include "verify.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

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

static const peer *find_peer(const request *wanted)
{
    for (size_t i = 0; peer_at(i) != NULL; i++) {
        const peer *other = peer_at(i);
        if (!same(wanted->library, other->library) || !same(wanted->name, other->name)) {
            continue;
        }
        if (wanted->backend != NULL ||
            (wanted->variant != NULL && polymac_cipher_find(other->name) == NULL)) {
            fatal_usage("%s/%s has no choice of keying or backend", other->library, other->name);
        }
        return other;
    }
    fatal_usage("unknown contender '%s/%s': see --list", wanted->library, wanted->name);
}

/*
 * Pieces need the streaming calls. So do one-time keys, but for polymac_sign(), which has no choice
 * of keying or backend.
 */
static const driver *library_driver(const contender *who, bool streams)
{
    streams = streams || who->calling.chunk != 0 || who->keying == POLYMAC_KEYING_RAW ||
              (who->algorithm == polymac_algorithm_find("POLY1305") &&
               who->backend != polymac_backend_select(POLYMAC_BACKEND_AUTO));
    if (who->cipher != NULL) {
        return streams ? &driver_stream_cipher : &driver_direct_cipher;
    }
    return streams ? &driver_stream : &driver_direct;
}

/* Returns the library's name for the label, or null for our provider. */
static const char *choose_driver(contender *who, const request *wanted, const options *asked)
{
    bool streams = same(wanted->library, "stream");
    if (wanted->library != NULL && !streams && !same(wanted->library, "direct")) {
        const peer *other = find_peer(wanted);
        who->driver = other->driver;
        return other->library;
    }
    who->backend = choose_backend(wanted, asked);
    if (who->algorithm != NULL) {
        who->keying = choose_keying(who->algorithm, wanted, asked);
    } else if (same(wanted->name, TLS_NAME) && wanted->library == NULL && wanted->variant == NULL) {
        who->driver = &driver_tls;
        return NULL;
    } else if (who->cipher == NULL) {
        fatal_usage("unknown contender '%s': see --list", wanted->name);
    }
    if (wanted->library == NULL) {
        who->driver = who->cipher != NULL ? &driver_evp_cipher : &driver_evp_mac;
        return NULL;
    }
    who->driver = library_driver(who, streams);
    return streams ? "stream" : "direct";
}

static contender describe(const request *wanted, const options *asked)
{
    static const answer no_answer = {.name = TLS_NAME};
    contender who = {.algorithm = polymac_algorithm_find(wanted->name),
                     .cipher = polymac_cipher_find(wanted->name),
                     .calling = asked->calling};
    const char *library = choose_driver(&who, wanted, asked);
    if (who.driver == &driver_evp_mac || who.driver == &driver_evp_cipher) {
        who.library = providers_get(who.backend);
    }
    const char *variant = keying_name(who.keying);
    who.answer =
        who.driver == &driver_tls ? &no_answer : answer_find(wanted->name, variant, asked->iv_size);
    who.iv_size = who.answer->iv_size;
    if (who.keying == POLYMAC_KEYING_ENCRYPTED) {
        who.iv_size = asked->iv_size != 0 ? 12 : 0;
    } else if (who.iv_size == 0) {
        who.has_one_time_key = who.algorithm != NULL || same(wanted->name, "SIPHASH");
    }
    if (who.cipher != NULL) {
        who.opening = same(wanted->variant, "open");
        if (wanted->variant != NULL && !who.opening && !same(wanted->variant, "seal")) {
            fatal_usage("%s takes :seal or :open, not ':%s'", wanted->name, wanted->variant);
        }
        variant = who.opening ? "open" : "seal";
    }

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
    if (contender_is_siv(&who) && same(wanted->library, "stream")) {
        fatal_usage("%s cannot stream: use direct/", who.answer->name);
    }
    if ((who.driver->one_update_only || contender_is_siv(&who)) && who.calling.chunk != 0) {
        fatal_usage("%s takes a message in one call, so it excludes --chunk", who.label);
    }
    if (who.driver == &driver_tls && who.calling.new_context) {
        fatal_usage("%s keeps its connection, so it excludes --new-context", who.label);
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
    for (size_t i = 0; peer_at(i) != NULL; i++) {
        const peer *other = peer_at(i);
        if (other->is_usual && !(other->driver->one_update_only && asked->calling.chunk != 0)) {
            add(list, &(request){.library = other->library, .name = other->name}, asked);
        }
    }
    add_by_name(list, "direct/POLY1305", asked);
}

static bool is_in_openssl(const char *name)
{
    for (size_t i = 0; peer_at(i) != NULL && same(peer_at(i)->library, "openssl"); i++) {
        if (same(peer_at(i)->name, name)) {
            return true;
        }
    }
    return false;
}

/* The cipher itself, else GCM for GCM-SIV and ChaCha20-Poly1305 for XChaCha20-Poly1305. */
static const char *nearest_in_openssl(const contender *who)
{
    static const char *const gcm[] = {"AES-128-GCM", "AES-192-GCM", "AES-256-GCM"};
    if (is_in_openssl(who->answer->name)) {
        return who->answer->name;
    }
    return contender_is_siv(who) ? gcm[who->answer->key_size / 8 - 2] : "ChaCha20-Poly1305";
}

static size_t add_baseline(roster *list, const contender *who, const options *asked)
{
    if (asked->baseline != NULL) {
        return add_by_name(list, asked->baseline, asked);
    }
    request like = {.library = "openssl", .name = "POLY1305"};
    if (who->cipher != NULL) {
        like.name = nearest_in_openssl(who);
        like.variant = who->opening ? "open" : "seal";
    } else if (who->driver == &driver_tls) {
        like.name = TLS_NAME;
    } else if (same(who->answer->name, "AES-GMAC")) {
        like.name = "GMAC";
    }
    return add(list, &like, asked);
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
        list->entries[i].baseline = add_baseline(list, &list->entries[i], asked);
    }
    return list;
}

/*
 * The default provider judges its ciphers and TLS, our portable code the rest of what we have, and
 * anything else itself. The judge takes one update on a reused context, on which some versions of
 * OpenSSL get GCM-SIV wrong.
 */
static contender judge_of(const contender *who)
{
    contender judge = *who;
    judge.calling = (calling){0};
    if (who->algorithm != NULL || contender_is_siv(who) ||
        (who->cipher != NULL && !is_in_openssl(who->answer->name))) {
        judge.driver = who->cipher != NULL ? &driver_direct_cipher : &driver_stream;
        judge.backend = POLYMAC_BACKEND_PORTABLE;
        strcpy(judge.label, "the portable backend");
    } else if (who->cipher != NULL || who->driver == &driver_tls) {
        judge.driver = who->cipher != NULL ? &driver_evp_cipher : &driver_tls;
        judge.backend = POLYMAC_BACKEND_AUTO;
        judge.library = providers_get(judge.backend);
        strcpy(judge.label, "the default provider");
    } else {
        strcpy(judge.label, "itself in one update");
    }
    return judge;
}

void roster_verify(const roster *list, const plan *asked)
{
    for (size_t i = 0; i < list->count; i++) {
        const contender *who = &list->entries[i];
        const contender judge = judge_of(who);
        /* TLS has no known answer, since its keys are random. */
        const char *fault = who->driver != &driver_tls ? verify_known_answer(who) : NULL;
        fault = fault != NULL ? fault : verify_against(who, &judge, asked);
        if (fault != NULL) {
            fatal("%s", fault);
        }
        show_progress(asked, "checking", i + 1, list->count);
    }
}

void roster_print_names(void)
{
    for (size_t i = 0; polymac_algorithm_at(i) != NULL; i++) {
        puts(polymac_algorithm_name(polymac_algorithm_at(i)));
    }
    for (size_t i = 0; polymac_cipher_at(i) != NULL; i++) {
        puts(polymac_cipher_name(polymac_cipher_at(i)));
    }
    puts(TLS_NAME);
    for (size_t i = 0; peer_at(i) != NULL; i++) {
        const peer *other = peer_at(i);
        printf("%s/%s\n", other->library, other->name);
    }
}
