/*
 * Runs a message that is zero but for its two ends, in one update and then in many. Zero pages take
 * no memory. Standard input has the key, the iv, and the two ends, which have equal sizes.
 *
 *     faults_large NAME BACKEND SIZE
 *
 * A MAC's two tags are printed. A cipher is compared here with the default provider's.
 */
#define _GNU_SOURCE /* memfd_create, MAP_NORESERVE */

#include "answers/ciphers/evp.h"
#include "support/require.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    KEY = POLYMAC_AEAD_KEY_SIZE,
    IV = POLYMAC_AEAD_IV_SIZE,
    TAG = POLYMAC_AEAD_TAG_SIZE,
    PIECE = 100003,
    WINDOW = 1 << 20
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

static void take_tag(EVP_CIPHER_CTX *context, uint8_t *tag)
{
    int written = 0;
    TEST_REQUIRE(EVP_EncryptFinal_ex(context, tag, &written) &&
                 EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, TAG, tag) > 0);
    EVP_CIPHER_CTX_free(context);
}

/*
 * Encrypts on both providers side by side. Leaves the tag, and the last WINDOW bytes in a ring.
 * Encrypting that again gives `echo_tag`, which is for the message as both AAD and ciphertext.
 */
static void seal_in_pieces(const polymac_cipher *cipher, uint8_t *ring, uint8_t *tag,
                           uint8_t *echo_tag)
{
    static uint8_t out[2][PIECE];
    int written = 0;
    EVP_CIPHER_CTX *ours = evp_ours(library, cipher);
    EVP_CIPHER_CTX *theirs = evp_theirs(library, cipher);
    EVP_CIPHER_CTX *echo = evp_theirs(library, cipher);
    TEST_REQUIRE(EVP_EncryptInit_ex2(ours, NULL, key, iv, NULL) &&
                 EVP_EncryptInit_ex2(theirs, NULL, key, iv, NULL) &&
                 EVP_EncryptInit_ex2(echo, NULL, key, iv, NULL));
    for (size_t at = 0; at < size; at += PIECE) {
        TEST_REQUIRE(
            EVP_EncryptUpdate(echo, NULL, &written, message + at, (int)piece_at(at, PIECE)));
    }
    for (size_t at = 0; at < size; at += PIECE) {
        size_t piece = piece_at(at, PIECE);
        TEST_REQUIRE(EVP_EncryptUpdate(ours, out[0], &written, message + at, (int)piece) &&
                     EVP_EncryptUpdate(theirs, out[1], &written, message + at, (int)piece) &&
                     memcmp(out[0], out[1], piece) == 0 &&
                     EVP_EncryptUpdate(echo, out[0], &written, out[0], (int)piece));
        for (size_t i = 0; size - at <= WINDOW + PIECE && i < piece; i++) {
            ring[(at + i) % WINDOW] = out[1][i];
        }
    }
    take_tag(ours, out[0]);
    take_tag(theirs, tag);
    take_tag(echo, echo_tag);
    TEST_REQUIRE(memcmp(out[0], tag, TAG) == 0);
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

/* EVP's lengths are ints, so only the library can take it in one update. */
static void check_cipher(const polymac_cipher *cipher, polymac_backend backend)
{
    static uint8_t expected[WINDOW];
    static polymac_aead aead;
    uint8_t tags[2][TAG];
    uint8_t echo_tag[TAG];
    seal_in_pieces(cipher, expected, tags[0], echo_tag);
    uint8_t *out = repeated_window();
    polymac_aead_init_with(&aead, cipher, backend);
    TEST_REQUIRE(polymac_aead_backend(&aead) == polymac_backend_select(backend));
    REQUIRE_OK(polymac_aead_set_key(&aead, key, polymac_cipher_key_size(cipher)));
    REQUIRE_OK(polymac_aead_set_iv(&aead, iv, IV));
    REQUIRE_OK(polymac_aead_encrypt(&aead, message, size, out));
    REQUIRE_OK(polymac_aead_final(&aead, tags[1], TAG));
    TEST_REQUIRE(memcmp(out, expected, WINDOW) == 0 && memcmp(tags[0], tags[1], TAG) == 0);

    memset(out, 0, WINDOW);
    REQUIRE_OK(polymac_aead_set_iv(&aead, iv, IV));
    REQUIRE_OK(polymac_aead_add_aad(&aead, message, size));
    REQUIRE_OK(polymac_aead_decrypt(&aead, message, size, out));
    REQUIRE_OK(polymac_aead_verify(&aead, echo_tag, TAG));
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
        return TEST_SKIPPED;
    }
    size = (size_t)wanted;
    read_input();
    if (polymac_cipher_find(argv[1]) != NULL) {
        check_cipher(polymac_cipher_find(argv[1]), backend);
    } else {
        print_tag(argv[1], size);
        print_tag(argv[1], PIECE);
    }
    OSSL_LIB_CTX_free(library);
    return 0;
}
