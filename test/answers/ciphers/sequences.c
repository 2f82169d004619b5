#include "answers/ciphers/sequences.h"

#include "answers/ciphers/model.h"
#include "support/require.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <string.h>

enum {
    MAX_IV = POLYMAC_AEAD_MAX_IV_SIZE,
    TAG = POLYMAC_AEAD_TAG_SIZE,
    COUNTER = EVP_GCM_TLS_EXPLICIT_IV_LEN,
    LONGEST = 20000,
    LONGEST_RECORD = COUNTER + LONGEST + TAG,
    SLACK = 2 * TAG, /* beyond the output, where a stray write would show */
    ROUNDS = 8
};

#define WHOLE_IV SIZE_MAX

unsigned sequence_verdicts[2][2];

static sequence_dice dice;
static const polymac_cipher *cipher;
static bool gcm;
static EVP_CIPHER_CTX *pair[2]; /* ours, theirs */
static EVP_CIPHER_CTX *peer;    /* the default provider's, to seal what the pair opens */
static uint8_t key[POLYMAC_AEAD_MAX_KEY_SIZE], iv[MAX_IV];
static size_t iv_size;
static bool sealing;
static bool has_iv;

static size_t below(size_t bound)
{
    return dice.below(bound);
}

static size_t some_size(void)
{
    static const size_t scales[] = {2, 20, 70, 70, 600, 600, 2500, LONGEST};
    return below(scales[below(COUNT_OF(scales))]);
}

/* ---- One call on both ---- */

static int agreed_at(int line, int ours, int theirs)
{
    if (ours != theirs) {
        (void)fprintf(stderr, "%s: the call at line %d gave %d, and on the default provider %d\n%s",
                      polymac_cipher_name(cipher), line, ours, theirs, test_take_errors());
        abort();
    }
    ERR_clear_error();
    return ours;
}

#define agreed(ours, theirs) agreed_at(__LINE__, ours, theirs)
#define REFUSED(succeeded) TEST_REQUIRE(!(succeeded))
#define BOTH(function, ...) agreed(function(pair[0], __VA_ARGS__), function(pair[1], __VA_ARGS__))

static int control(int type, size_t size, void *data)
{
    return BOTH(EVP_CIPHER_CTX_ctrl, type, (int)size, data);
}

static void init(const uint8_t *new_key, const uint8_t *new_iv, int direction)
{
    TEST_REQUIRE(below(2) ? BOTH(EVP_CipherInit_ex, NULL, NULL, new_key, new_iv, direction)
                          : BOTH(EVP_CipherInit_ex2, NULL, new_key, new_iv, direction, NULL));
}

/* Returns whether the call succeeded. */
static bool update_at(const uint8_t *data, size_t size, bool is_aad, bool in_place)
{
    static uint8_t buffers[2][LONGEST_RECORD + SLACK];
    bool by_step = below(4) == 0 && size != 0;
    int results[2];
    int lengths[2] = {0, 0};
    for (size_t side = 0; side < 2; side++) {
        memset(buffers[side], 0xa5, size + SLACK);
        const uint8_t *in = in_place ? memcpy(buffers[side], data, size) : data;
        uint8_t *out = is_aad ? NULL : buffers[side];
        results[side] = by_step ? EVP_Cipher(pair[side], out, in, (unsigned)size)
                                : EVP_CipherUpdate(pair[side], out, &lengths[side], in, (int)size);
    }
    TEST_REQUIRE(lengths[0] == lengths[1]);
    TEST_REQUIRE(memcmp(buffers[0], buffers[1], size + SLACK) == 0);
    return agreed(results[0], results[1]) >= (by_step ? 0 : 1);
}

static bool update(const uint8_t *data, size_t size, bool is_aad)
{
    return update_at(data, size, is_aad, below(2));
}

static bool final(void)
{
    uint8_t unused[TAG];
    if (gcm && below(4) == 0) {
        return BOTH(EVP_Cipher, NULL, NULL, 0) == 0;
    }
    int lengths[2] = {-1, -1};
    int result = agreed(EVP_CipherFinal_ex(pair[0], unused, &lengths[0]),
                        EVP_CipherFinal_ex(pair[1], unused, &lengths[1]));
    TEST_REQUIRE(lengths[0] == lengths[1]);
    return result != 0;
}

/* Reads a tag or an iv. */
static bool get_bytes(int type, size_t size)
{
    uint8_t bytes[2][MAX_IV + SLACK] = {{0}};
    int result = agreed(EVP_CIPHER_CTX_ctrl(pair[0], type, (int)size, bytes[0]),
                        EVP_CIPHER_CTX_ctrl(pair[1], type, (int)size, bytes[1]));
    TEST_REQUIRE(memcmp(bytes[0], bytes[1], sizeof bytes[0]) == 0);
    return result > 0;
}

static bool get_tag(size_t size)
{
    return get_bytes(EVP_CTRL_AEAD_GET_TAG, size);
}

static void compare_ivs(void)
{
    int (*get)(EVP_CIPHER_CTX *, void *, size_t) =
        below(2) ? EVP_CIPHER_CTX_get_original_iv : EVP_CIPHER_CTX_get_updated_iv;
    uint8_t bytes[2][MAX_IV + SLACK] = {{0}};
    size_t room = iv_size - 1 + below(3);
    agreed(get(pair[0], bytes[0], room), get(pair[1], bytes[1], room));
    TEST_REQUIRE(memcmp(bytes[0], bytes[1], sizeof bytes[0]) == 0);
}

static void compare_sizes(void)
{
    static const char *const names[] = {"keylen", "ivlen", "taglen", "tlsaadpad", "unknown"};
    const char *name = names[below(COUNT_OF(names))];
    size_t width = below(2) ? sizeof(uint64_t) : sizeof(uint32_t);
    unsigned type = below(2) ? OSSL_PARAM_INTEGER : OSSL_PARAM_UNSIGNED_INTEGER;
    uint64_t values[2] = {UINT64_MAX, UINT64_MAX};
    for (size_t side = 0; side < 2; side++) {
        OSSL_PARAM params[] = {OSSL_PARAM_DEFN(name, type, &values[side], width), OSSL_PARAM_END};
        TEST_REQUIRE(EVP_CIPHER_CTX_get_params(pair[side], params));
    }
    TEST_REQUIRE(values[0] == values[1]);
}

/* Early releases of OpenSSL 3.0 cannot copy their own context. */
static void go_on_with_duplicates(void)
{
    for (size_t side = 0; side < 2; side++) {
        EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
        bool copied = EVP_CIPHER_CTX_copy(copy, pair[side]);
        TEST_REQUIRE(copied || side == 1);
        EVP_CIPHER_CTX_free(copied ? pair[side] : copy);
        pair[side] = copied ? copy : pair[side];
    }
}

static void set_size(const char *name, size_t value)
{
    OSSL_PARAM params[] = {OSSL_PARAM_size_t(name, &value), OSSL_PARAM_END};
    BOTH(EVP_CIPHER_CTX_set_params, params);
}

/* OpenSSL's GCM ignores `keylen`, and its ChaCha20-Poly1305 `tlsivinv`. */
static void set_wrong_type(void)
{
    static const char *const names[] = {"keylen", "ivlen",      "tag",
                                        "tlsaad", "tlsivfixed", "tlsivinv"};
    char text[] = "thirteen byte";
    OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_string(names[gcm + below(COUNT_OF(names) - 1)], text, 13), OSSL_PARAM_END};
    REFUSED(BOTH(EVP_CIPHER_CTX_set_params, params));
}

/* Calls that are harmless or refused, and so may come anywhere. */
static void interrupt(void)
{
    uint8_t junk[2 * TAG] = {0};
    switch (below(40)) {
    case 0:
    case 1:
    case 2:
        go_on_with_duplicates();
        break;
    case 3:
        init(NULL, NULL, below(2) ? -1 : sealing);
        break;
    case 4:
        compare_sizes();
        break;
    case 5:
        control(EVP_CTRL_AEAD_SET_IVLEN, iv_size, NULL);
        REFUSED(control(EVP_CTRL_AEAD_SET_IVLEN,
                        gcm ? below(2) * (MAX_IV + 1) : iv_size + 1 + below(20), NULL) > 0);
        break;
    case 6:
        set_size(OSSL_CIPHER_PARAM_KEYLEN, gcm ? polymac_cipher_key_size(cipher) : 16 * below(4));
        break;
    case 7:
        set_size(below(2) ? OSSL_CIPHER_PARAM_TLS_VERSION : OSSL_CIPHER_PARAM_TLS_MAC_SIZE, 0);
        break;
    case 8:
        BOTH(EVP_CIPHER_CTX_set_padding, 0);
        control(EVP_CTRL_AEAD_SET_MAC_KEY, TAG, junk);
        break;
    case 9:
        REFUSED(control(EVP_CTRL_AEAD_SET_TAG, below(2) * (TAG + 1), junk) > 0);
        REFUSED(get_tag(below(2) * (TAG + 1)));
        break;
    case 10:
        /* OpenSSL's GCM overwrites its own tag before it refuses another. */
        REFUSED(sealing ? control(EVP_CTRL_AEAD_SET_TAG, TAG, gcm ? NULL : junk) > 0
                        : get_tag(TAG));
        break;
    case 11:
        REFUSED(control(EVP_CTRL_AEAD_TLS1_AAD, 12 + 2 * below(2), junk) > 0);
        REFUSED(control(EVP_CTRL_AEAD_SET_IV_FIXED, gcm ? below(4) : 4, junk) > 0);
        break;
    case 12:
        set_wrong_type();
        break;
    case 13:
    case 14:
        if (has_iv) {
            compare_ivs();
        }
        break;
    default:
        break;
    }
}

/* ---- Sequences ---- */

/* Passes the iv, and the key too if it is new, in each order that applications use. */
static void pass_key_and_iv(bool has_new_key)
{
    size_t order = has_new_key ? below(3) : 3;
    if (order == 1) {
        init(key, NULL, -1);
        interrupt();
    }
    init(order == 0 ? key : NULL, iv, order == 0 ? sealing : -1);
    has_iv = true;
    if (order == 2) {
        interrupt();
        init(key, NULL, sealing);
    }
}

/* Under GCM an iv is spent by a final, and by a change of its size. */
static void require_spent_iv(void)
{
    TEST_REQUIRE(!update(key, 1, below(2)) && !final());
}

static void choose_iv_size(size_t least)
{
    size_t old_size = iv_size;
    iv_size = below(2) ? 12 : below(2) ? 16 : least + below(MAX_IV + 1 - least);
    TEST_REQUIRE(control(EVP_CTRL_AEAD_SET_IVLEN, iv_size, NULL) > 0);
    if (has_iv && iv_size != old_size) {
        require_spent_iv();
    }
}

/* Some of GCM's ivs make the counter wrap within the message, or carry when they count. */
static bool draw_key_and_iv(size_t least_iv_size)
{
    bool has_new_key = !has_iv || below(3) == 0;
    if (has_new_key) {
        dice.fill(key, sizeof key);
    }
    if (gcm) {
        choose_iv_size(least_iv_size);
    }
    dice.fill(iv, iv_size);
    if (iv_size == 16) {
        model_iv_for_counter(cipher, key, UINT32_MAX - (uint32_t)below(40), iv);
    } else if (iv_size > COUNTER && below(4) == 0) {
        size_t ones = 1 + below(COUNTER + 1);
        memset(iv + iv_size - ones, 0xff, ones);
    }
    return has_new_key;
}

static void feed(const uint8_t *data, size_t size, bool is_aad)
{
    for (size_t at = 0, cut = 0; at < size; at += cut) {
        cut = below(3) == 0 ? size : some_size();
        cut = cut < size - at ? cut : size - at;
        TEST_REQUIRE(update(data + at, cut, is_aad));
        if (below(20) == 0) {
            TEST_REQUIRE(update(data, 0, !is_aad));
        }
        interrupt();
    }
}

static void set_tag(uint8_t *tag, size_t size)
{
    OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag, size),
                           OSSL_PARAM_END};
    TEST_REQUIRE(below(2) ? control(EVP_CTRL_AEAD_SET_TAG, size, tag) > 0
                          : BOTH(EVP_CipherInit_ex2, NULL, NULL, NULL, -1, params));
}

static void maybe_flip_a_bit(uint8_t *bytes, size_t size)
{
    if (size != 0 && below(6) == 0) {
        bytes[below(size)] ^= (uint8_t)(1U << below(8));
    }
}

/* `pass_iv` comes between the moments at which a tag may be set. */
static void stream(void (*pass_iv)(bool has_new_key), bool has_new_key)
{
    static uint8_t aad[LONGEST];
    static uint8_t text[LONGEST];
    uint8_t tag[TAG];
    aead_input input = {cipher, key,        iv, iv_size, aad, below(2) ? 13 : some_size(),
                        text,   some_size()};
    dice.fill(aad, input.aad_size);
    dice.fill(text, input.size);
    size_t tag_size = below(2) ? TAG : 1 + below(TAG);
    if (!sealing) {
        TEST_REQUIRE(evp_run(peer, true, &input, text, tag));
        maybe_flip_a_bit(aad, input.aad_size);
        maybe_flip_a_bit(text, input.size);
        maybe_flip_a_bit(tag, TAG);
    }

    /* When sealing, this only announces the size, which GCM refuses. */
    size_t moment = sealing && gcm ? 2 : below(3);
    uint8_t *tag_to_set = sealing ? NULL : tag;
    if (moment == 0) {
        set_tag(tag_to_set, tag_size);
    }
    pass_iv(has_new_key);
    feed(aad, input.aad_size, true);
    if (moment == 1) {
        set_tag(tag_to_set, tag_size);
    }
    feed(text, input.size, false);
    if (gcm && input.size != 0 && below(8) == 0) {
        REFUSED(update(key, 1, true));
    }
    if (below(8) == 0) {
        return; /* abandoned */
    }
    if (moment == 2 && !sealing) {
        set_tag(tag, tag_size);
    }
    bool accepted = final();
    interrupt();
    if (sealing) {
        TEST_REQUIRE(accepted && get_tag(tag_size));
    } else {
        sequence_verdicts[0][accepted]++;
    }
    if (gcm && accepted && below(4) == 0) {
        init(below(2) ? key : NULL, NULL, -1);
        require_spent_iv();
    }
}

static void streamed_message(void)
{
    stream(pass_key_and_iv, draw_key_and_iv(1));
}

static void count_or_receive_iv(bool receives)
{
    size_t size = receives ? COUNTER + below(iv_size - COUNTER + 1) : below(iv_size + 2);
    TEST_REQUIRE(receives ? control(EVP_CTRL_GCM_SET_IV_INV, size, iv + iv_size - size) > 0
                          : get_bytes(EVP_CTRL_GCM_IV_GEN, size));
}

/* GCM as OpenSSH calls it, with the iv counted in both directions, or else received. */
static void counted_messages(void)
{
    pass_key_and_iv(draw_key_and_iv(COUNTER));
    TEST_REQUIRE(control(EVP_CTRL_AEAD_SET_IV_FIXED, WHOLE_IV, iv) > 0);
    for (size_t count = 1 + below(4); count != 0; count--) {
        if (sealing) {
            REFUSED(control(EVP_CTRL_GCM_SET_IV_INV, COUNTER, iv) > 0);
        }
        bool receives = !sealing && below(2);
        if (receives) {
            dice.fill(iv + iv_size - COUNTER, COUNTER);
        }
        stream(count_or_receive_iv, receives);
        TEST_REQUIRE(EVP_CIPHER_CTX_get_updated_iv(pair[1], iv, iv_size));
    }
}

static void seal_record_with_peer(uint8_t *header, uint8_t *text, size_t whole)
{
    dice.fill(iv + iv_size - record_iv_size(cipher), record_iv_size(cipher));
    TEST_REQUIRE(EVP_CIPHER_CTX_ctrl(peer, EVP_CTRL_AEAD_SET_IVLEN, (int)iv_size, NULL) > 0 &&
                 EVP_EncryptInit_ex2(peer, NULL, key, iv, NULL) &&
                 (!gcm || EVP_CIPHER_CTX_ctrl(peer, EVP_CTRL_AEAD_SET_IV_FIXED, -1, iv) > 0) &&
                 EVP_CIPHER_CTX_ctrl(peer, EVP_CTRL_AEAD_TLS1_AAD, RECORD_HEADER_SIZE, header) ==
                     TAG &&
                 EVP_Cipher(peer, text, text, (unsigned)whole) == (int)whole);
}

static void announce_record(uint8_t *header)
{
    TEST_REQUIRE(control(EVP_CTRL_AEAD_TLS1_AAD, RECORD_HEADER_SIZE, header) == TAG);
}

/* A refusal uses up GCM's header, and not that of ChaCha20-Poly1305. */
static void spoil_record(uint8_t *header, const uint8_t *text, size_t whole)
{
    if (!gcm) {
        REFUSED(update(text, whole - 1, false));
        return;
    }
    size_t way = below(4);
    REFUSED(way == 0 ? final()
                     : update_at(text, way == 1 ? 1 + below(COUNTER + TAG - 1) : whole, way == 2,
                                 way != 3));
    require_spent_iv();
    announce_record(header);
}

/* Each has its own number, since ours refuses to seal under the last one's nonce. */
static void record(size_t number)
{
    static uint8_t text[LONGEST_RECORD];
    uint8_t header[RECORD_HEADER_SIZE];
    size_t whole = record_iv_size(cipher) + some_size() + TAG;
    dice.fill(header, sizeof header);
    header[COUNTER - 1] = (uint8_t)number;
    dice.fill(text, whole);
    set_record_length(header, whole - TAG);
    if (!sealing) {
        seal_record_with_peer(header, text, whole);
        maybe_flip_a_bit(header, sizeof header);
        maybe_flip_a_bit(text, whole);
        set_record_length(header, below(record_iv_size(cipher) + TAG));
        REFUSED(control(EVP_CTRL_AEAD_TLS1_AAD, sizeof header, header) > 0);
        set_record_length(header, whole);
    }
    announce_record(header);
    interrupt();
    if (below(8) == 0) {
        spoil_record(header, text, whole);
    }
    bool accepted = update_at(text, whole, false, gcm || below(2));
    interrupt();
    if (sealing) {
        TEST_REQUIRE(accepted && (gcm || get_tag(TAG)));
    } else {
        sequence_verdicts[1][accepted]++;
    }
}

/* When sealing, the rest of a partly fixed iv would be random. */
static void fix_iv(size_t number)
{
    size_t size = !gcm ? iv_size : sealing ? WHOLE_IV : iv_size - COUNTER;
    dice.fill(iv, iv_size);
    iv[0] = (uint8_t)number;
    TEST_REQUIRE(control(EVP_CTRL_AEAD_SET_IV_FIXED, size, iv) > 0);
}

static void records(void)
{
    bool has_new_key = draw_key_and_iv(12);
    iv[0] = 0;
    pass_key_and_iv(has_new_key);
    for (size_t i = 0, count = 1 + below(4); i < count; i++) {
        if ((gcm && i == 0) || below(4) == 0) {
            fix_iv(i + 1);
        }
        record(i);
    }
}

void compare_with_default(OSSL_LIB_CTX *library, const polymac_cipher *subject,
                          sequence_dice source)
{
    static void (*const kinds[])(void) = {streamed_message, streamed_message, records,
                                          counted_messages};
    dice = source;
    cipher = subject;
    gcm = is_gcm(cipher);
    iv_size = polymac_cipher_iv_size(cipher);
    has_iv = false;
    peer = evp_theirs(library, cipher);
    pair[0] = evp_ours(library, cipher);
    pair[1] = evp_theirs(library, cipher);
    for (size_t round = 0; round < ROUNDS; round++) {
        sealing = below(2);
        init(NULL, NULL, sealing);
        kinds[below(COUNT_OF(kinds) - !gcm)]();
    }
    EVP_CIPHER_CTX_free(pair[0]);
    EVP_CIPHER_CTX_free(pair[1]);
    EVP_CIPHER_CTX_free(peer);
}
