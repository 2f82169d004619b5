/* Puts the standard algorithms before the checks and the timer in timing/. */
#include "check.h"
#include "fatal.h"
#include "measure.h"
#include "verify.h"

#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdlib.h>

enum {
    MAX_SIZE = 16384
};

const char tool_name[] = "polymac-check";

const char *subject_name(subject_kind kind)
{
    static const char *const names[SUBJECT_COUNT] = {
        "POLY1305",    "ChaCha20-Poly1305", "AES-128-GCM",     "AES-192-GCM",
        "AES-256-GCM", "AES-128-GCM-SIV",   "AES-192-GCM-SIV", "AES-256-GCM-SIV"};
    return names[kind];
}

const OSSL_PROVIDER *subject_provider(subject_kind kind, OSSL_LIB_CTX *library)
{
    const OSSL_PROVIDER *provider = NULL;
    if (kind == SUBJECT_POLY1305) {
        EVP_MAC *mac = EVP_MAC_fetch(library, subject_name(kind), NULL);
        provider = mac != NULL ? EVP_MAC_get0_provider(mac) : NULL;
        EVP_MAC_free(mac);
    } else {
        EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, subject_name(kind), NULL);
        provider = cipher != NULL ? EVP_CIPHER_get0_provider(cipher) : NULL;
        EVP_CIPHER_free(cipher);
    }
    return provider;
}

contender subject_in(subject_kind kind, OSSL_LIB_CTX *library)
{
    const OSSL_PROVIDER *provider = subject_provider(kind, library);
    contender who = {.driver = kind == SUBJECT_POLY1305 ? &driver_evp_mac : &driver_evp_cipher,
                     .answer = answer_find(subject_name(kind), "-", 0),
                     .library = library,
                     .cipher = polymac_cipher_find(subject_name(kind)),
                     .has_one_time_key = kind == SUBJECT_POLY1305};
    who.iv_size = who.answer->iv_size;
    if (module_is_polymac(provider)) {
        who.backend = polymac_backend_find(module_text(provider, "backend"));
    }
    snprintf(who.label, sizeof who.label, "%s's",
             provider != NULL ? OSSL_PROVIDER_get0_name(provider) : "nobody");
    return who;
}

const char *trial_agreement(contender ours, contender peer)
{
    size_t sizes[128];
    plan asked = {.sizes = sizes, .largest_size = MAX_SIZE};
    /* Some versions of OpenSSL's GCM-SIV go wrong on an empty text, or on a reused context. */
    peer.calling.new_context = contender_is_siv(&peer);
    for (size_t size = contender_is_siv(&peer) ? 1 : 0; size <= MAX_SIZE; size += 1 + size / 8) {
        sizes[asked.size_count++] = size;
    }
    const char *fault = verify_against(&ours, &peer, &asked);
    ours.opening = peer.opening = true;
    return fault == NULL && ours.cipher != NULL ? verify_against(&ours, &peer, &asked) : fault;
}

void trial_speed(const contender *ours, const contender *peer, double ratios[2])
{
    size_t sizes[] = {1500, MAX_SIZE};
    const plan asked = {.sizes = sizes,
                        .size_count = 2,
                        .largest_size = MAX_SIZE,
                        .threads = 1,
                        .seconds = 0.06,
                        .quiet = true};
    roster *pair = allocate(sizeof *pair);
    pair->entries[pair->count++] = *ours;
    pair->entries[pair->count++] = *peer;
    timing *ns = measure(pair, &asked);
    for (size_t i = 0; i < 2; i++) {
        ratios[i] = ns[2 * i + 1].fastest / ns[2 * i].fastest;
    }
    free(ns);
    free(pair);
}
