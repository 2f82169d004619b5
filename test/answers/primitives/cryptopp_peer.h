/* Crypto++'s VMAC, callable from C. */
#ifndef TEST_PRIMITIVES_CRYPTOPP_PEER_H
#define TEST_PRIMITIVES_CRYPTOPP_PEER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `tag_size` is 8 or 16. */
void cryptopp_vmac(const uint8_t *key, size_t key_size, const uint8_t *iv, size_t iv_size,
                   const uint8_t *message, size_t message_size, uint8_t *tag, size_t tag_size);

#ifdef __cplusplus
}
#endif

#endif
