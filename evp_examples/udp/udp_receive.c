/*
 * udp_receive KEYFILE
 *
 * Writes fresh keys to KEYFILE, which stands in for a key exchange, and listens on a loopback
 * port. Prints each genuine packet and answers it with a receipt. An empty payload ends the run.
 */
#define _DEFAULT_SOURCE /* explicit_bzero, getentropy */

#include "channel.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool save_keys(const char *path, const session_keys *keys)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    bool written = file >= 0 && write(file, keys, sizeof *keys) == sizeof *keys;
    if (file < 0 || close(file) != 0 || !written) {
        perror(path);
        return false;
    }
    return true;
}

static bool serve(channel *link, int udp)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t address_size = sizeof address;
    if (bind(udp, (struct sockaddr *)&address, address_size) != 0 ||
        getsockname(udp, (struct sockaddr *)&address, &address_size) != 0) {
        perror("bind");
        return false;
    }
    printf("listening on port %u\n", (unsigned)ntohs(address.sin_port));

    for (size_t payload_size = 1; payload_size > 0;) {
        unsigned char packet[MAX_PACKET + 1]; /* one more, to notice a packet that is too long */
        ssize_t size =
            recvfrom(udp, packet, sizeof packet, 0, (struct sockaddr *)&address, &address_size);
        if (size < 0) {
            perror("recvfrom");
            return false;
        }
        const char *fault = channel_accept(link, packet, (size_t)size, &payload_size);
        if (fault != NULL) {
            printf("dropped: %s\n", fault);
            continue;
        }
        printf("accepted: %.*s\n", (int)payload_size, (const char *)packet + COUNTER_SIZE);

        unsigned char receipt[MAX_PACKET]; /* its payload is the counter that it confirms */
        size_t receipt_size = channel_seal(link, packet, COUNTER_SIZE, receipt);
        if (receipt_size == 0 ||
            sendto(udp, receipt, receipt_size, 0, (struct sockaddr *)&address, address_size) < 0) {
            fputs("cannot send a receipt\n", stderr);
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: udp_receive KEYFILE\n", stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    int udp = socket(AF_INET, SOCK_DGRAM, 0);
    if (udp < 0) {
        perror("socket");
        return 1;
    }

    session_keys keys;
    static channel link;
    bool ok = getentropy(&keys, sizeof keys) == 0 && channel_open(&link, keys.receipt, keys.data) &&
              save_keys(argv[1], &keys);
    explicit_bzero(&keys, sizeof keys);
    ok = ok && serve(&link, udp);

    channel_close(&link);
    close(udp);
    return ok ? 0 : 1;
}
