/*
 * The prime kernels are called directly, since a construction would reach some only after many
 * kilobytes. Nothing here is secret, so nothing is wiped.
 */
#include "select/self_test.h"

#include "cipher/aead_chacha.h"
#include "cipher/aead_mode.h"
#include "cipher/gcm.h"
#include "hash/clhash.h"
#include "hash/clhash128.h"
#include "hash/gmac.h"
#include "hash/poly1305.h"
#include "hash/stream.h"
#include "hash/two_level.h"
#include "hash/vmac.h"

/* ---- Input and checksum ---- */

#define BYTE(i) (uint8_t)((uint32_t)((i) * (i) * UINT64_C(0x9e3779b1)) >> 23)
#define BYTES4(i) BYTE(i), BYTE((i) + 1), BYTE((i) + 2), BYTE((i) + 3)
#define BYTES16(i) BYTES4(i), BYTES4((i) + 4), BYTES4((i) + 8), BYTES4((i) + 12)
#define BYTES64(i) BYTES16(i), BYTES16((i) + 16), BYTES16((i) + 32), BYTES16((i) + 48)
#define BYTES256(i) BYTES64(i), BYTES64((i) + 64), BYTES64((i) + 128), BYTES64((i) + 192)
#define BYTES1024(i) BYTES256(i), BYTES256((i) + 256), BYTES256((i) + 512), BYTES256((i) + 768)

/* Keys, pads and messages all come from here. */
static const uint8_t input[] = {BYTES1024(1), BYTES1024(1025), BYTES1024(2049), BYTES1024(3073),
                                BYTES256(4097)};
static const uint8_t *const key = input + 99;
static const uint8_t *const pad = input + 200;

/* A change to any one word changes the result. `size` is a multiple of 8. */
static uint64_t mix(uint64_t sum, const uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += 8) {
        sum = ((sum << 29 | sum >> 35) ^ pm_load_le64(bytes + at)) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return sum;
}

/* ---- Prime fields ---- */

static const pm_kernels *set_key(pm_powers *powers, const void *prime, pm_features features)
{
    powers->kernels = pm_prime_kernels(prime, features);
    pm_powers_set_key(powers, key);
    pm_powers_need(powers, PM_WIDE_POWERS);
    return powers->kernels;
}

static uint64_t mix_element(uint64_t sum, const pm_kernels *kernels, const pm_element *h)
{
    uint8_t tag[POLYMAC_MAX_TAG_SIZE] = {0};
    kernels->finish(tag, h, pad);
    return mix(sum, tag, sizeof tag);
}

static uint64_t try_scalar(const void *prime, pm_features features)
{
    pm_powers powers;
    const pm_kernels *kernels = set_key(&powers, prime, features);
    pm_element h = {{0}};
    pm_powers_horner(&powers, true, &h, input, 10 * kernels->block_size);
    uint8_t block[PM_TAIL_PADDING + 8] = {0};
    uint8_t tag[POLYMAC_MAX_TAG_SIZE] = {0};
    memcpy(block, input, kernels->block_size);
    kernels->finish_block(tag, &h, pad, powers.at, block);
    return mix(0, tag, sizeof tag);
}

static uint64_t try_whole(const void *prime, pm_features features)
{
    pm_poly1305_message message;
    pm_poly1305(pm_prime_kernels(prime, features), key, &message, input, 70);
    uint64_t sum = mix(0, message.tag, sizeof message.tag);
    pm_poly1305(pm_prime_kernels(prime, features), key, &message, input, 250);
    return mix(sum, message.tag, sizeof message.tag);
}

static uint64_t try_whole_two_level(const void *prime, pm_features features)
{
    enum {
        SIZE = PM_WHOLE_GROUP + 20
    };
    pm_powers powers;
    const pm_kernels *kernels = set_key(&powers, prime, features);
    pm_two_level_message message = {.stream.length = SIZE};
    if (kernels->whole != NULL) {
        kernels->whole(key, &message, input, SIZE);
    } else {
        memcpy(message.tail, input + PM_WHOLE_GROUP, SIZE - PM_WHOLE_GROUP);
        pm_powers_square(&powers, 4);
        kernels->groups[4](&message.h, powers.at, input, SIZE);
        pm_finish_with_length(&powers, &message.h, message.tail, 2 * (size_t)PM_WHOLE_BLOCK, SIZE,
                              key + 16, message.tag);
    }
    return mix(0, message.tag, sizeof message.tag);
}

static uint64_t try_brw(const void *prime, pm_features features)
{
    pm_powers powers;
    const pm_kernels *kernels = set_key(&powers, prime, features);
    const pm_element *square = pm_powers_square(&powers, PM_MAX_GROUP_HEIGHT);
    pm_element h = {{0}};
    pm_powers_horner(&powers, false, &h, input, 10 * kernels->block_size);
    kernels->node(&h, &h, square, input);
    kernels->add(&h, &h, square);
    for (unsigned height = 2; height <= PM_MAX_GROUP_HEIGHT; height++) {
        kernels->groups[height](&h, powers.at, input, kernels->block_size << height);
    }
    return mix_element(0, kernels, &h);
}

/* Each vector loop must give the same. */
static uint64_t try_horner(const void *prime, pm_features features)
{
    enum {
        SIZE = 1200
    };
    _Alignas(64) uint8_t table[PM_HORNER_TABLE_SIZE];
    pm_powers powers;
    const pm_kernels *kernels = set_key(&powers, prime, features);
    const size_t loops = kernels->horner[1].absorb != NULL ? 2 : 1;
    uint64_t sums[2];
    for (size_t loop = 0; loop < loops; loop++) {
        const pm_horner_kernels *vector = &kernels->horner[loop];
        pm_element h = powers.at[1];
        size_t left = SIZE;
        if (vector->absorb != NULL) {
            size_t groups = vector->max_groups > 1 ? 2 : 1;
            pm_powers_need(&powers, vector->powers);
            vector->seed(table, powers.at);
            if (groups > 1) {
                vector->extend(table + vector->group_size, table, 1);
            }
            if (vector->table_is_optional) {
                left = SIZE / 2 + vector->absorb(&h, powers.at, input, SIZE / 2, NULL, 0);
            }
            left = vector->absorb(&h, powers.at, input + SIZE - left, left, table,
                                  groups * vector->group_span);
        }
        pm_powers_horner(&powers, true, &h, input + SIZE - left, left);
        sums[loop] = mix_element(0, kernels, &h);
    }
    return sums[0] == sums[loops - 1] ? sums[0] : 0;
}

static uint64_t try_two_level(const void *prime, pm_features features)
{
    _Alignas(64) uint8_t table[PM_TWO_LEVEL_TABLE_SIZE];
    _Alignas(64) uint8_t lanes[PM_TWO_LEVEL_LANES_SIZE];
    pm_powers powers;
    const pm_kernels *kernels = set_key(&powers, prime, features);
    pm_element h = *pm_powers_square(&powers, PM_MAX_GROUP_HEIGHT);
    for (unsigned height = 2; height <= PM_MAX_GROUP_HEIGHT; height++) {
        const pm_two_level_kernels *vector = &kernels->two_level[height];
        const size_t group = (((size_t)1 << height) - 1) * kernels->block_size;
        const size_t size = 17 * group < PM_MAX_GATHER_SIZE ? 17 * group : PM_MAX_GATHER_SIZE;
        size_t left = size;
        if (vector->absorb != NULL) {
            vector->prepare(table, powers.at);
            vector->enter(lanes, &h);
            left = vector->absorb(lanes, powers.at, input, size, table);
            vector->leave(&h, powers.at, lanes, table);
        }
        if (left >= group) {
            kernels->groups[height](&h, powers.at, input + size - left, left);
        }
    }
    return mix_element(0, kernels, &h);
}

enum {
    SUBTREES = 4,
    SUBTREE_HEIGHT = PM_MAX_GROUP_HEIGHT,
    SUBTREE_BLOCKS = 1 << SUBTREE_HEIGHT
};

/* For a backend that has no kernel for them. */
static void subtrees_one_by_one(pm_element *out, const pm_powers *powers, uint8_t *blocks,
                                bool decimated)
{
    const size_t size = powers->kernels->block_size;
    for (size_t tree = 0; tree < SUBTREES; tree++) {
        for (size_t i = 0; i < SUBTREE_BLOCKS; i++) {
            size_t from = decimated ? i * SUBTREES + tree : tree * SUBTREE_BLOCKS + i;
            memcpy(blocks + i * size, input + from * size, size);
        }
        out[tree] = (pm_element){{0}};
        powers->kernels->groups[SUBTREE_HEIGHT](&out[tree], powers->at, blocks,
                                                SUBTREE_BLOCKS * size);
    }
}

static uint64_t try_tree(const void *prime, pm_features features)
{
    _Alignas(64) uint8_t table[PM_HORNER_TABLE_SIZE];
    pm_powers powers;
    const pm_kernels *kernels = set_key(&powers, prime, features);
    const pm_tree_kernels *vector = &kernels->tree;
    pm_powers_square(&powers, SUBTREE_HEIGHT);
    _Static_assert(PM_TREE_TABLE_SIZE + PM_TREE_SCRATCH_SIZE <= sizeof table, "no room");
    for (unsigned level = 0; vector->prepare != NULL && level < SUBTREE_HEIGHT; level++) {
        vector->prepare(table + level * vector->level_size, pm_powers_square(&powers, level));
    }
    uint64_t sum = 0;
    for (int decimated = 0; decimated <= 1; decimated++) {
        pm_element out[SUBTREES];
        if (vector->prepare == NULL) {
            subtrees_one_by_one(out, &powers, table, decimated);
        } else {
            (decimated ? vector->decimated : vector->side_by_side)(
                out, table, input, SUBTREE_BLOCKS / 16, table + PM_TREE_TABLE_SIZE);
        }
        for (size_t tree = 0; tree < SUBTREES; tree++) {
            sum = mix_element(sum, kernels, &out[tree]);
        }
    }
    return sum;
}

/* ---- The other hashes, which use their kernels at any length ---- */

typedef struct hash_case {
    const pm_hash *hash;
    pm_hash_shape shape;
    size_t size;
    unsigned aes_blocks; /* for a hash that has a kernel with the pad's, or with the tag's too */
} hash_case;

/* The whole message in one kernel if the CPU has it, and else through the stream. */
static void sign_with_aes(const hash_case *test, pm_features features, pm_hash_key *hash_key,
                          pm_hash_state *state, uint8_t *tag)
{
    pm_stream *stream = pm_stream_after(test->hash, state);
    pm_aes_key aes[2];
    uint8_t block[PM_AES_BLOCK_SIZE];
    pm_aes_set_key(features, &aes[0], key, 32);
    pm_aes_set_key(features, &aes[1], key + 1, 32);
    if (!pm_features_mix_aes(features)) {
        pm_aes_encrypt(features, &aes[0], block, pad, 1);
        pm_stream_update(stream, test->hash, hash_key, state, input, test->size);
        test->hash->finish(hash_key, state, stream, block, tag);
        if (test->aes_blocks == 2) {
            pm_aes_encrypt(features, &aes[1], tag, tag, 1);
        }
    } else if (test->aes_blocks == 2) {
        pm_clhash128_sign(hash_key, state, input, test->size, aes, pad);
        pm_clhash128_take_tag(state, tag);
    } else {
        pm_gmac_sign(hash_key, state, input, test->size, aes, pad);
        pm_gmac_take_tag(state, tag);
    }
}

static uint64_t try_hash(const void *subject, pm_features features)
{
    const hash_case *test = subject;
    const pm_hash *hash = test->hash;
    _Alignas(64) uint8_t key_room[sizeof(pm_clhash128_key) + 64];
    _Alignas(64) uint8_t room[sizeof(pm_clhash128_sums) + 64 + sizeof(pm_stream) + 256];
    pm_hash_key *hash_key = (pm_hash_key *)(void *)key_room;
    pm_hash_state *state = (pm_hash_state *)(void *)room;
    pm_stream *stream = pm_stream_after(hash, state);
    uint8_t tag[POLYMAC_MAX_TAG_SIZE] = {0};
    assert(hash->key_size <= sizeof key_room &&
           hash->state_size + sizeof *stream + pm_stream_room(hash, NULL) <= sizeof room);
    hash->init(hash_key, &test->shape, features);
    hash->set_key(hash_key, key);
    hash->start(hash_key, state);
    pm_stream_init(stream);
    if (test->aes_blocks != 0) {
        sign_with_aes(test, features, hash_key, state, tag);
    } else {
        pm_stream_update(stream, hash, hash_key, state, input, test->size);
        hash->finish(hash_key, state, stream, pad, tag);
    }
    return mix(0, tag, sizeof tag);
}

/* ---- Ciphers ---- */

enum {
    TEXT_SIZE = 1272
};

static uint64_t try_chacha20(const void *subject, pm_features features)
{
    static const uint8_t block_counts[] = {1, 2, 3, 4, 6, 8, 12, 17, 21, 25, 33};
    uint8_t out[33 * PM_CHACHA20_BLOCK_SIZE];
    (void)subject;
    pm_chacha20_block(features, out, key, 0, pad);
    uint64_t sum = mix(0, out, PM_CHACHA20_BLOCK_SIZE);
    for (size_t i = 0; i < sizeof block_counts; i++) {
        size_t size = (size_t)block_counts[i] * PM_CHACHA20_BLOCK_SIZE - 8;
        pm_chacha20_xor(features, out, input, size, key, UINT32_MAX - 2, pad);
        sum = mix(sum, out, size);
    }
    return sum;
}

/* Sixteen halves of blocks, from as many calls as the backend needs. */
static uint64_t try_nonces(const void *subject, pm_features features)
{
    enum {
        AT = 6,
        HALF = PM_CHACHA20_BLOCK_SIZE / 2
    };
    uint8_t out[8 * PM_CHACHA20_BLOCK_SIZE];
    uint8_t nonce[PM_CHACHA20_NONCE_SIZE];
    uint64_t sum = 0;
    (void)subject;
    memcpy(nonce, pad, sizeof nonce);
    for (size_t done = 0, count = 1; done < 16; done += count) {
        nonce[AT] = (uint8_t)(pad[AT] ^ done);
#ifdef PM_ASSEMBLY
        if ((features & PM_VECTORS) != 0) {
            count = pm_chacha20_nonce_count(features, HALF);
            pm_chacha20_nonces(count, out, key, 7, nonce, AT);
        }
#endif
        if (count == 1) {
            pm_chacha20_block(features, out, key, 7, nonce);
        }
        for (size_t i = 0; i < count; i++) {
            sum = mix(sum, out + i * (count == 16 ? HALF : 2 * HALF), HALF);
        }
    }
    return sum;
}

static uint64_t try_aes(const void *subject, pm_features features)
{
    pm_aes_key expanded;
    uint8_t blocks[3 * PM_AES_BLOCK_SIZE];
    (void)subject;
    memcpy(blocks, input, sizeof blocks);
    for (size_t size = 16; size <= 32; size += 8) {
        pm_aes_set_key(features, &expanded, key, size);
        pm_aes_encrypt(features, &expanded, blocks, blocks, sizeof blocks / PM_AES_BLOCK_SIZE);
    }
    return mix(0, blocks, sizeof blocks);
}

typedef struct aead_case {
    const pm_aead_mode *mode;
    size_t key_size;
    bool seals; /* with some AAD. Opening reaches a stitched loop with less text. */
    size_t text_size;
} aead_case;

static uint64_t try_aead(const void *subject, pm_features features)
{
    const aead_case *test = subject;
    union {
        pm_chacha_state chacha;
        pm_gcm gcm;
    } state;
    uint8_t out[TEXT_SIZE + POLYMAC_AEAD_TAG_SIZE];
    test->mode->init(&state, features);
    test->mode->set_key(&state, key, test->key_size);
    test->mode->start(&state, pad, POLYMAC_AEAD_IV_SIZE);
    if (test->seals) {
        test->mode->aad(&state, key, 13);
    }
    test->mode->text(&state, !test->seals, out, input, test->text_size);
    test->mode->finish(&state, out + test->text_size);
    return mix(0, out, test->text_size + POLYMAC_AEAD_TAG_SIZE);
}

static uint64_t try_whole_text(const void *subject, pm_features features)
{
    const aead_case *test = subject;
    pm_gcm_key prepared;
    uint8_t out[TEXT_SIZE + POLYMAC_AEAD_TAG_SIZE] = {0};
    const pm_aead_message message = {
        pad, POLYMAC_AEAD_IV_SIZE, key, 13, {!test->seals, out, input, test->text_size}};
    assert(test->mode->key_size <= sizeof prepared);
    test->mode->prepare(&prepared, features, key, test->key_size);
    test->mode->whole(&prepared, &message, out + test->text_size);
    return mix(0, out, test->text_size + POLYMAC_AEAD_TAG_SIZE);
}

/* ---- The table. The test self_test prints the answer for a new row. ---- */

#define PRIME(trial, p, needs, answer) {#trial " " #p, try_##trial, &pm_prime##p, needs, answer}
#define HASH(hash, lanes, bytes, aes_blocks, needs, answer)                                        \
    {#hash, try_hash, &(const hash_case){&pm_hash_##hash, {.size = (lanes)}, bytes, aes_blocks},   \
     needs, answer}
#define AEAD(mode, key_size, needs, answer)                                                        \
    {#mode, try_aead, &(const aead_case){&pm_aead_##mode, key_size, false, TEXT_SIZE}, needs,      \
     answer}
#define WHOLE(mode, seals, size, answer)                                                           \
    {"whole " #mode, try_whole_text, &(const aead_case){&pm_aead_##mode, 32, seals, size},         \
     PM_AESNI | PM_CLMUL, answer}

static const pm_trial trials[] = {
    PRIME(scalar, 1305, PM_NEON, 0xf29e56d5a105412a),
    PRIME(scalar, 1305_clamped, PM_NEON, 0x21d415f7546fbb24),
    PRIME(scalar, 1271, PM_NEON, 0x09b9edff45e841f3),
    PRIME(scalar, 1163, PM_NEON, 0x272cfb25ce44c5b6),
    PRIME(scalar, 1223, PM_NEON, 0x8592902ca3bbb229),
    PRIME(scalar, 1503, PM_NEON, 0xb983f89b061df240),
    PRIME(scalar, 1743, PM_NEON, 0x27cf64f2cffd551f),
    PRIME(scalar, 2663, PM_NEON, 0xb89105d2a82684bc),
    PRIME(whole, 1305_clamped, 0, 0xa6c304cc65514a37),
    PRIME(whole_two_level, 1271, PM_NEON, 0x43fccedb749e117d),
    PRIME(horner, 1305, 0, 0x505c890f77882934),
    PRIME(horner, 1305_clamped, PM_NEON, 0xef641f490d5ae3d4),
    PRIME(horner, 1271, 0, 0xa0629562c2d797db),
    PRIME(horner, 1163, 0, 0x421a4eb951affab8),
    PRIME(horner, 1223, 0, 0xdfda6ff507bdb103),
    PRIME(horner, 1503, PM_NEON, 0xc87323bac31bb030),
    PRIME(horner, 1743, PM_NEON, 0x5bfe8f4060d866c9),
    PRIME(horner, 2663, PM_NEON, 0xf28df13ac88c66ce),
    PRIME(brw, 1305, PM_NEON, 0x0790b9b17f3d1f3b),
    PRIME(brw, 1271, PM_NEON, 0x4759dd705772e245),
    PRIME(two_level, 1305, 0, 0x6e6997f59f679677),
    PRIME(two_level, 1271, 0, 0xc367f8ba27718604),
    PRIME(tree, 1305, 0, 0xd6484d80377c1f4d),
    PRIME(tree, 1271, 0, 0x463cadbdc562b9b1),
    HASH(vmac, 1, 300, 0, PM_NEON, 0xec02525e3f6d3605),
    HASH(vmac, 2, 300, 0, PM_NEON, 0x83b9ca5227816a70),
    HASH(clhash, 0, 1300, 0, PM_NEON | PM_CLMUL, 0x78857383c1b64ea5),
    HASH(clhash128, 0, 4300, 0, PM_CLMUL, 0xcc17d25963da64b4),
    HASH(clhash128, 0, 200, 2, PM_AESNI | PM_CLMUL, 0xa0b77edb870598e3),
    HASH(gmac, 0, 600, 0, PM_CLMUL, 0x8063069f817013c9),
    HASH(gmac, 0, 700, 1, PM_CLMUL, 0x87e36ea0d2dc9dc9),
    {"chacha20", try_chacha20, NULL, 0, 0x0dd02621b65674e4},
    {"nonces", try_nonces, NULL, 0, 0x50dbe86806467c09},
    {"aes", try_aes, NULL, PM_NEON | PM_AESNI, 0xbb73e1242cf80994},
    AEAD(chacha, 32, PM_NEON, 0xe35df22f87abcabd),
    AEAD(gcm, 16, PM_AESNI | PM_CLMUL, 0x082ec4454b57a872),
    AEAD(gcm, 24, PM_AESNI | PM_CLMUL, 0x840387353214e89e),
    AEAD(gcm, 32, PM_AESNI | PM_CLMUL, 0x75030937fcf227ba),
    {"sealing gcm", try_aead, &(const aead_case){&pm_aead_gcm, 16, true, TEXT_SIZE},
     PM_AESNI | PM_CLMUL, 0x8f32acf4faf596d5},
    WHOLE(gcm, true, 200, 0x48d034b6c74358a9),
    WHOLE(gcm, false, 200, 0x4ea4888d9f1d0055),
    WHOLE(siv, true, 600, 0xb09adde3e9f98081),
};

const pm_trial *pm_trial_at(size_t index)
{
    return index < sizeof trials / sizeof trials[0] ? &trials[index] : NULL;
}

bool pm_self_test(pm_features features)
{
    const pm_trial *trial;
    for (size_t i = 0; (trial = pm_trial_at(i)) != NULL; i++) {
        if ((trial->needs & ~features) == 0 &&
            trial->run(trial->subject, features) != trial->answer) {
            return false;
        }
    }
    return true;
}
