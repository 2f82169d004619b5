/*
 * Runs a message that is zero but for its two ends, in one update and then in many. Zero pages take
 * no memory. Standard input has the key, the iv, and the two ends, which have equal sizes.
 *
 *     faults_large NAME BACKEND SIZE
 *
 * A MAC's two tags are printed. The cipher is compared here with the default provider's.
 */
#define _GNU_SOURCE /* memfd_create, MAP_NORESERVE */

#include "answers/ciphers/evp.h"
#include "support/require.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define OK(call) TEST_REQUIRE((call) == POLYMAC_OK)

enum {
    KEY = POLYMAC_AEAD_KEY_SIZE,
    IV = POLYMAC_AEAD_IV_SIZE,
    TAG = POLYMAC_AEAD_TAG_SIZE,
    PIECE = 100003,
    WINDOW = 1 << 20,
    SKIPPED = 77
};

static uint8_t key[KEY], iv[IV];
static uint8_t *message;
static size_t size;
static OSSL_LIB_CTX *library;

static uint8_t *reserve(void)
{
    uint8_t *memory = mmap(NULL, size + WINDOW, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    TEST_REQUIRE(memory != MAP_FAILED);
    (void)madvise(memory, size, MADV_HUGEPAGE); /* only saves page faults */
    return memory;
}

static void read_input(void)
{
    static uint8_t ends[8192];
    TEST_REQUIRE(fread(key, KEY, 1, stdin) == 1 && fread(iv, IV, 1, stdin) == 1);
    size_t end = fread(ends, 1, sizeof ends, stdin) / 2;
    TEST_REQUIRE(end != 0 && 2 * end <= size);
    message = memcpy(reserve(), ends, end);
    memcpy(message + size - end, ends + end, end);
}

static size_t piece_at(size_t at, size_t piece)
{
    return size - at < piece ? size - at : piece;
}

static void print_tag(const char *name, size_t piece)
{
    EVP_MAC_CTX *context = test_mac_new(library, name, "polymac");
    OSSL_PARAM params[] = {OSSL_PARAM_octet_string("iv", iv, IV), OSSL_PARAM_END};
    TEST_REQUIRE(EVP_MAC_init(context, key, KEY, params));
    for (size_t at = 0; at < size; at += piece) {
        TEST_REQUIRE(EVP_MAC_update(context, message + at, piece_at(at, piece)));
    }
    uint8_t tag[POLYMAC_MAX_TAG_SIZE];
    size_t tag_size = 0;
    TEST_REQUIRE(EVP_MAC_final(context, tag, &tag_size, sizeof tag));
    for (size_t i = 0; i < tag_size; i++) {
        printf("%02x", tag[i]);
    }
    printf("\n");
    EVP_MAC_CTX_free(context);
}

/* Encrypts on both providers side by side. Leaves the tag, and the last WINDOW bytes in a ring. */
static void seal_in_pieces(uint8_t *ring, uint8_t *tag)
{
    static uint8_t out[2][PIECE];
    uint8_t tags[2][TAG];
    int written = 0;
    EVP_CIPHER_CTX *pair[2] = {evp_new(library, "polymac", true),
                               evp_new(library, "default", true)};
    for (size_t at = 0; at < size; at += PIECE) {
        size_t piece = piece_at(at, PIECE);
        for (size_t side = 0; side < 2; side++) {
            TEST_REQUIRE(at != 0 || EVP_EncryptInit_ex2(pair[side], NULL, key, iv, NULL));
            TEST_REQUIRE(
                EVP_EncryptUpdate(pair[side], out[side], &written, message + at, (int)piece));
        }
        TEST_REQUIRE(memcmp(out[0], out[1], piece) == 0);
        for (size_t i = 0; size - at <= WINDOW + PIECE && i < piece; i++) {
            ring[(at + i) % WINDOW] = out[1][i];
        }
    }
    for (size_t side = 0; side < 2; side++) {
        TEST_REQUIRE(EVP_EncryptFinal_ex(pair[side], out[side], &written) &&
                     EVP_CIPHER_CTX_ctrl(pair[side], EVP_CTRL_AEAD_GET_TAG, TAG, tags[side]) > 0);
        EVP_CIPHER_CTX_free(pair[side]);
    }
    TEST_REQUIRE(memcmp(tags[0], tags[1], TAG) == 0);
    memcpy(tag, tags[1], TAG);
}

/* Room for the whole output, made of one window that is mapped again and again. */
static uint8_t *repeated_window(void)
{
    uint8_t *memory = reserve();
    int file = memfd_create("window", 0);
    TEST_REQUIRE(file >= 0 && ftruncate(file, WINDOW) == 0);
    for (size_t at = 0; at < size; at += WINDOW) {
        TEST_REQUIRE(mmap(memory + at, WINDOW, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, 0) != MAP_FAILED);
    }
    TEST_REQUIRE(close(file) == 0);
    return memory;
}

/* RFC 8439's tag for the message as both AAD and ciphertext, from the default provider's parts. */
static void tag_for_opening(uint8_t *tag)
{
    uint8_t counter_and_iv[4 + IV] = {0};
    uint8_t one_time_key[KEY] = {0};
    uint8_t lengths[16];
    int written = 0;
    memcpy(counter_and_iv + 4, iv, IV);
    EVP_CIPHER *chacha20 = EVP_CIPHER_fetch(library, "ChaCha20", "provider=default");
    EVP_CIPHER_CTX *stream = EVP_CIPHER_CTX_new();
    EVP_MAC_CTX *mac = test_mac_new(library, "POLY1305", "default");
    TEST_REQUIRE(EVP_EncryptInit_ex2(stream, chacha20, key, counter_and_iv, NULL) &&
                 EVP_EncryptUpdate(stream, one_time_key, &written, one_time_key, KEY) &&
                 EVP_MAC_init(mac, one_time_key, KEY, NULL));
    for (size_t i = 0; i < sizeof lengths; i++) {
        lengths[i] = (uint8_t)((uint64_t)size >> 8 * (i % 8));
    }
    size_t padded = (size + 15) / 16 * 16; /* zeros follow the message */
    for (size_t part = 0; part < 2; part++) {
        TEST_REQUIRE(EVP_MAC_update(mac, message, padded));
    }
    TEST_REQUIRE(EVP_MAC_update(mac, lengths, sizeof lengths) &&
                 EVP_MAC_final(mac, tag, NULL, TAG));
    EVP_MAC_CTX_free(mac);
    EVP_CIPHER_CTX_free(stream);
    EVP_CIPHER_free(chacha20);
}

/* EVP's lengths are ints, so only the library can take it in one update. */
static void check_cipher(polymac_backend backend)
{
    static uint8_t expected[WINDOW];
    static polymac_aead aead;
    uint8_t tags[2][TAG];
    seal_in_pieces(expected, tags[0]);
    uint8_t *out = repeated_window();
    polymac_aead_init(&aead, backend);
    TEST_REQUIRE(polymac_aead_backend(&aead) == polymac_backend_select(backend));
    OK(polymac_aead_set_key(&aead, key, KEY));
    OK(polymac_aead_set_iv(&aead, iv, IV));
    OK(polymac_aead_encrypt(&aead, message, size, out));
    OK(polymac_aead_final(&aead, tags[1], TAG));
    TEST_REQUIRE(memcmp(out, expected, WINDOW) == 0 && memcmp(tags[0], tags[1], TAG) == 0);

    tag_for_opening(tags[0]);
    memset(out, 0, WINDOW);
    OK(polymac_aead_set_iv(&aead, iv, IV));
    OK(polymac_aead_add_aad(&aead, message, size));
    OK(polymac_aead_decrypt(&aead, message, size, out));
    OK(polymac_aead_verify(&aead, tags[0], TAG));
    TEST_REQUIRE(memcmp(out, expected, WINDOW) == 0);
    printf("same as the default provider\n");
}

int main(int argc, char **argv)
{
    TEST_REQUIRE(argc == 4);
    polymac_backend backend = polymac_backend_find(argv[2]);
    unsigned long long wanted = strtoull(argv[3], NULL, 10);
    library = test_module_load(backend);
    if (wanted > SIZE_MAX / 2 || library == NULL) {
        return SKIPPED;
    }
    size = (size_t)wanted;
    read_input();
    if (strcmp(argv[1], "ChaCha20-Poly1305") == 0) {
        check_cipher(backend);
    } else {
        print_tag(argv[1], size);
        print_tag(argv[1], PIECE);
    }
    OSSL_LIB_CTX_free(library);
    return 0;
}
