#include "cryptopp_peer.h"

#include <cryptopp/aes.h>
#include <cryptopp/vmac.h>

void cryptopp_vmac(const uint8_t *key, size_t key_size, const uint8_t *iv, size_t iv_size,
                   const uint8_t *message, size_t message_size, uint8_t *tag, size_t tag_size)
{
    CryptoPP::VMAC<CryptoPP::AES, 64> one_lane;
    CryptoPP::VMAC<CryptoPP::AES, 128> two_lanes;
    CryptoPP::MessageAuthenticationCode *mac = &two_lanes;
    if (tag_size == 8) {
        mac = &one_lane;
    }
    mac->SetKeyWithIV(key, key_size, iv, iv_size);
    mac->CalculateDigest(tag, message, message_size);
}
