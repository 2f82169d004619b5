/* For bench.t: EVP_MAC_update loses the last byte of updates of FAULT_FROM_SIZE bytes or more. */
#include <openssl/evp.h>
#include <stdlib.h>

int __real_EVP_MAC_update(EVP_MAC_CTX *context, const unsigned char *data, size_t size);

// NOLINTNEXTLINE(misc-use-internal-linkage): the linker calls for it
int __wrap_EVP_MAC_update(EVP_MAC_CTX *context, const unsigned char *data, size_t size)
{
    const char *from = getenv("FAULT_FROM_SIZE");
    if (from != NULL && size >= strtoul(from, NULL, 10)) {
        size--;
    }
    return __real_EVP_MAC_update(context, data, size);
}
