/*
 * Authenticated datagrams with CLHASH-128, under its default keying, `encrypted`. The payload is
 * not encrypted.
 *
 *     packet = counter (8 bytes, big-endian) || payload || tag (16 bytes)
 *     tag    = CLHASH-128(key, iv = counter, payload)
 *
 * The counter gives the best bound, and lets the receiver drop replays. It starts from 0, so a key
 * must serve one channel and never again, or old packets would pass as new. Each direction has its
 * own key: with one for both, a packet could be reflected to its sender.
 */
#ifndef CHANNEL_H
#define CHANNEL_H

#include <polymac.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    KEY_SIZE = 32,
    COUNTER_SIZE = 8,
    TAG_SIZE = 16,
    MAX_PAYLOAD = 1400,
    MAX_PACKET = COUNTER_SIZE + MAX_PAYLOAD + TAG_SIZE
};

typedef struct session_keys {
    unsigned char data[KEY_SIZE];    /* from the sender to the receiver */
    unsigned char receipt[KEY_SIZE]; /* and back */
} session_keys;

typedef struct channel {
    polymac_key outgoing;
    polymac_key incoming;
    uint64_t next_counter;
    uint64_t newest; /* the highest counter accepted */
    uint64_t seen;   /* bit i: newest - i was accepted */
} channel;

/* Call channel_close() whether or not this succeeds, or on a zeroed channel. */
bool channel_open(channel *self, const unsigned char outgoing_key[KEY_SIZE],
                  const unsigned char incoming_key[KEY_SIZE]);
void channel_close(channel *self);

/* Returns the packet's size, or 0 on failure. */
size_t channel_seal(channel *self, const void *payload, size_t size,
                    unsigned char packet[MAX_PACKET]);

/* Returns null for a genuine new packet, whose payload follows the counter; else why to drop it. */
const char *channel_accept(channel *self, const unsigned char *packet, size_t size,
                           size_t *payload_size);

#endif
