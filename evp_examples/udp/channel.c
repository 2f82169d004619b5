#include "channel.h"

#include <string.h>

enum {
    WINDOW = 64
};

static bool prepare(polymac_key *prepared, const unsigned char key[KEY_SIZE])
{
    return polymac_key_init(prepared, polymac_algorithm_find("CLHASH-128"), POLYMAC_KEYING_DEFAULT,
                            key, KEY_SIZE, POLYMAC_BACKEND_AUTO) == POLYMAC_OK;
}

bool channel_open(channel *self, const unsigned char outgoing_key[KEY_SIZE],
                  const unsigned char incoming_key[KEY_SIZE])
{
    memset(self, 0, sizeof *self);
    return prepare(&self->outgoing, outgoing_key) && prepare(&self->incoming, incoming_key);
}

void channel_close(channel *self)
{
    polymac_key_wipe(&self->outgoing);
    polymac_key_wipe(&self->incoming);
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
    polymac_status status = polymac_key_sign(&self->outgoing, packet, COUNTER_SIZE, payload, size,
                                             packet + COUNTER_SIZE + size, TAG_SIZE);
    return status == POLYMAC_OK ? COUNTER_SIZE + size + TAG_SIZE : 0;
}

const char *channel_accept(channel *self, const unsigned char *packet, size_t size,
                           size_t *payload_size)
{
    if (size < COUNTER_SIZE + TAG_SIZE || size > MAX_PACKET) {
        return "wrong size";
    }
    size -= TAG_SIZE;
    if (polymac_key_verify(&self->incoming, packet, COUNTER_SIZE, packet + COUNTER_SIZE,
                           size - COUNTER_SIZE, packet + size, TAG_SIZE) != POLYMAC_OK) {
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
