/*
 * udp_send KEYFILE PORT < LINES
 *
 * Sends each line that is not empty to udp_receive and waits for its receipt, then sends an empty
 * payload to end the run. It deletes KEYFILE first, so that no second run can repeat its nonces.
 */
#define _DEFAULT_SOURCE /* explicit_bzero */

#include "channel.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 10000
};

static bool take_keys(const char *path, session_keys *keys)
{
    int file = open(path, O_RDONLY);
    bool whole = file >= 0 && read(file, keys, sizeof *keys) == sizeof *keys;
    if (file < 0 || close(file) != 0 || !whole || unlink(path) != 0) {
        fprintf(stderr, "cannot take the keys from %s; each run needs a new udp_receive\n", path);
        return false;
    }
    return true;
}

static bool deliver(channel *link, int udp, const char *payload, size_t payload_size)
{
    unsigned char packet[MAX_PACKET];
    size_t size = channel_seal(link, payload, payload_size, packet);
    if (size == 0 || send(udp, packet, size, 0) < 0) {
        fputs("cannot send\n", stderr);
        return false;
    }

    struct pollfd readable = {.fd = udp, .events = POLLIN};
    unsigned char receipt[MAX_PACKET + 1];
    ssize_t received = 0;
    while (poll(&readable, 1, PATIENCE_MS) > 0 &&
           (received = recv(udp, receipt, sizeof receipt, 0)) >= 0) {
        const char *fault = channel_accept(link, receipt, (size_t)received, &size);
        if (fault != NULL) {
            printf("dropped: %s\n", fault);
        } else if (size == COUNTER_SIZE && memcmp(receipt + COUNTER_SIZE, packet, size) == 0) {
            printf("delivered: %.*s\n", (int)payload_size, payload);
            return true;
        }
    }
    fputs("no receipt came\n", stderr);
    return false;
}

static bool send_lines(channel *link, int udp)
{
    char line[MAX_PAYLOAD + 1]; /* a longer line goes in several packets */
    while (fgets(line, sizeof line, stdin) != NULL) {
        size_t size = strcspn(line, "\n");
        if (size > 0 && !deliver(link, udp, line, size)) {
            return false;
        }
    }
    return deliver(link, udp, "", 0);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    long port = argc == 3 ? strtol(argv[2], &end, 10) : 0;
    if (port < 1 || port > UINT16_MAX || *end != '\0') {
        fputs("usage: udp_send KEYFILE PORT < LINES\n", stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int udp = socket(AF_INET, SOCK_DGRAM, 0);
    if (udp < 0 || connect(udp, (struct sockaddr *)&address, sizeof address) != 0) {
        perror("socket");
        return 1;
    }

    session_keys keys;
    static channel link;
    bool ok = take_keys(argv[1], &keys) && channel_open(&link, keys.data, keys.receipt);
    explicit_bzero(&keys, sizeof keys);
    ok = ok && send_lines(&link, udp);

    channel_close(&link);
    close(udp);
    return ok ? 0 : 1;
}
