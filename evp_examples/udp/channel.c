#include "channel.h"

#include <openssl/err.h>
#include <openssl/params.h>
#include <string.h>

enum {
    WINDOW = 64
};

static EVP_MAC_CTX *keyed_context(const unsigned char key[KEY_SIZE])
{
    EVP_MAC *mac = EVP_MAC_fetch(NULL, "CLHASH-128", NULL);
    EVP_MAC_CTX *context = mac != NULL ? EVP_MAC_CTX_new(mac) : NULL;
    EVP_MAC_free(mac);
    if (context != NULL && !EVP_MAC_init(context, key, KEY_SIZE, NULL)) {
        EVP_MAC_CTX_free(context);
        return NULL;
    }
    return context;
}

bool channel_open(channel *self, const unsigned char outgoing_key[KEY_SIZE],
                  const unsigned char incoming_key[KEY_SIZE])
{
    *self =
        (channel){.outgoing = keyed_context(outgoing_key), .incoming = keyed_context(incoming_key)};
    return self->outgoing != NULL && self->incoming != NULL;
}

void channel_close(channel *self)
{
    EVP_MAC_CTX_free(self->outgoing);
    EVP_MAC_CTX_free(self->incoming);
}

/*
 * Tags the first `size` bytes of a packet. With `expected`, the provider compares in constant time
 * and fails on a mismatch. `tag` must be a real buffer even then: OpenSSL takes a null one for a
 * size query, which succeeds and checks nothing.
 */
static bool authenticate(EVP_MAC_CTX *context, const unsigned char *packet, size_t size,
                         const unsigned char *expected, unsigned char tag[TAG_SIZE])
{
    OSSL_PARAM params[] = {OSSL_PARAM_octet_string("iv", (void *)packet, COUNTER_SIZE),
                           OSSL_PARAM_END, OSSL_PARAM_END};
    if (expected != NULL) {
        params[1] = OSSL_PARAM_construct_octet_string("tag", (void *)expected, TAG_SIZE);
    }
    size_t tag_size = 0;
    return EVP_MAC_init(context, NULL, 0, params) &&
           EVP_MAC_update(context, packet + COUNTER_SIZE, size - COUNTER_SIZE) &&
           EVP_MAC_final(context, tag, &tag_size, TAG_SIZE);
}

size_t channel_seal(channel *self, const void *payload, size_t size,
                    unsigned char packet[MAX_PACKET])
{
    if (size > MAX_PAYLOAD || self->next_counter == UINT64_MAX) {
        return 0;
    }
    uint64_t counter = self->next_counter++; /* used up even if what follows fails */
    for (int i = 0; i < COUNTER_SIZE; i++) {
        packet[i] = (unsigned char)(counter >> (8 * (COUNTER_SIZE - 1 - i)));
    }
    memcpy(packet + COUNTER_SIZE, payload, size);
    size += COUNTER_SIZE;
    return authenticate(self->outgoing, packet, size, NULL, packet + size) ? size + TAG_SIZE : 0;
}

const char *channel_accept(channel *self, const unsigned char *packet, size_t size,
                           size_t *payload_size)
{
    if (size < COUNTER_SIZE + TAG_SIZE || size > MAX_PACKET) {
        return "wrong size";
    }
    size -= TAG_SIZE;
    unsigned char tag[TAG_SIZE];
    if (!authenticate(self->incoming, packet, size, packet + size, tag)) {
        ERR_clear_error();
        return "bad tag";
    }

    /* Only a genuine packet may move the window, or a forged counter could push it far ahead. */
    uint64_t counter = 0;
    for (int i = 0; i < COUNTER_SIZE; i++) {
        counter = counter << 8 | packet[i];
    }
    if (counter > self->newest) {
        uint64_t advance = counter - self->newest;
        self->seen = advance < WINDOW ? self->seen << advance : 0;
        self->newest = counter;
    }
    uint64_t age = self->newest - counter;
    if (age >= WINDOW) {
        return "too old";
    }
    if ((self->seen >> age & 1) != 0) {
        return "replayed";
    }
    self->seen |= UINT64_C(1) << age;
    *payload_size = size - COUNTER_SIZE;
    return NULL;
}
