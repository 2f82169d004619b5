/* For new_prime.t. Usage: new_prime BACKEND KEY_AND_PAD MESSAGE, in hex. Prints polyHash's tag. */
#include "hash/horner.h"
#include "support/hex.h"

#include <stdio.h>
#include <stdlib.h>

extern const pm_prime NEW_PRIME;

int main(int argc, char **argv)
{
    static pm_horner_key hash_key;
    static pm_horner_state state;
    static uint8_t message[1 << 15];
    uint8_t key[64];
    uint8_t tag[32];
    if (argc != 4 || strlen(argv[2]) > 2 * sizeof key || strlen(argv[3]) > sizeof message) {
        return EXIT_FAILURE;
    }
    polymac_backend backend = polymac_backend_find(argv[1]);
    const pm_hash_shape shape = {.prime = &NEW_PRIME};
    pm_horner.init(&hash_key.base, &shape, pm_features_detect(backend));
    if (hash_key.powers.kernels != NEW_PRIME.backends[backend]) {
        puts("skipped");
        return EXIT_SUCCESS;
    }
    size_t tag_size = test_from_hex(key, sizeof key, argv[2]) / 2;
    size_t size = test_from_hex(message, sizeof message, argv[3]);
    pm_horner.set_key(&hash_key.base, key);
    size_t left =
        size < tag_size ? size : pm_horner.absorb(&hash_key.base, &state.base, message, size);
    pm_finish_marked(&hash_key.powers, &state.h, message + size - left, left, key + tag_size, tag);
    for (size_t i = 0; i < tag_size; i++) {
        printf("%02x", tag[i]);
    }
    puts("");
    return EXIT_SUCCESS;
}
