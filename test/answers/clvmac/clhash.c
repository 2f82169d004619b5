/* Each CLHASH kernel, forced by its feature mask, against a model that works bit by bit. */
#include "hash/clhash.h"

#include "answers/clvmac/common.h"
#include "hash/stream.h"
#include "util/bytes.h"

enum {
    MAX_LENGTH = 4 * PM_CLHASH_CHUNK + 64,
    UNITS = PM_CLHASH_CHUNK / PM_CLHASH_UNIT
};

/* ---- The model ---- */

typedef struct polynomial {
    uint64_t words[4];
} polynomial;

static bool coefficient(const polynomial *a, size_t i)
{
    return (a->words[i / 64] >> i % 64 & 1) != 0;
}

/* sum += a x^shift */
static void add_shifted(polynomial *sum, polynomial a, size_t shift)
{
    for (size_t i = 0; i + shift / 64 < 4; i++) {
        sum->words[i + shift / 64] ^= a.words[i] << shift % 64;
        if (i != 0 && shift % 64 != 0) {
            sum->words[i + shift / 64] ^= a.words[i - 1] >> (64 - shift % 64);
        }
    }
}

static void add_product(polynomial *sum, polynomial a, polynomial b)
{
    for (size_t i = 0; i < 128; i++) {
        if (coefficient(&b, i)) {
            add_shifted(sum, a, i);
        }
    }
}

static void reduce(polynomial *a, polynomial modulus, size_t degree)
{
    for (size_t i = 255; i >= degree; i--) {
        if (coefficient(a, i)) {
            add_shifted(a, modulus, i - degree);
        }
    }
}

static void add_keyed_halves(polynomial *sum, uint64_t low, uint64_t high, const uint8_t *key)
{
    add_product(sum, (polynomial){{low ^ pm_load_le64(key)}},
                (polynomial){{high ^ pm_load_le64(key + 8)}});
}

static uint64_t model(const uint8_t *key, const uint8_t *message, size_t length)
{
    const uint8_t *rest = key + PM_CLHASH_CHUNK;
    const polynomial k = {{pm_load_le64(rest), pm_load_le64(rest + 8) << 2 >> 2}};
    polynomial a = {{0}};
    for (size_t at = 0; at < length; at += 16) {
        if (at % 1024 == 0) {
            polynomial product = {{0}};
            add_product(&product, a, k);
            reduce(&product, (polynomial){{6, 0, 1}}, 128);
            a = product;
        }
        uint8_t unit[16] = {0};
        memcpy(unit, message + at, length - at < 16 ? length - at : 16);
        add_keyed_halves(&a, pm_load_le64(unit), pm_load_le64(unit + 8), key + at % 1024);
    }
    if (length > 1024) {
        polynomial folded = {{0}};
        add_keyed_halves(&folded, a.words[0], a.words[1], rest + 16);
        a = folded;
    }
    add_product(&a, (polynomial){{pm_load_le64(rest + 32)}}, (polynomial){{length}});
    reduce(&a, (polynomial){{0x1b, 1}}, 64);
    return a.words[0];
}

/* ---- The tests ---- */

/* The digest, with the message in two updates. */
static uint64_t digest(pm_features features, const uint8_t *key, const uint8_t *message,
                       size_t length, size_t cut)
{
    static union {
        pm_hash_key key;
        pm_hash_state state;
        uint64_t storage[PM_MAX_HASH_KEY / 8];
    } keyed, hash;
    static struct {
        pm_stream stream;
        uint8_t bytes[PM_CLHASH_UNIT + PM_TAIL_PADDING];
    } held;
    pm_stream *stream = (pm_stream *)&held;
    pm_stream_init(stream);
    pm_hash_clhash.init(&keyed.key, NULL, features);
    pm_hash_clhash.set_key(&keyed.key, key);
    pm_hash_clhash.start(&keyed.key, &hash.state);
    if (cut != 0) {
        pm_stream_update(stream, &pm_hash_clhash, &keyed.key, &hash.state, message, cut);
    }
    if (cut != length) {
        pm_stream_update(stream, &pm_hash_clhash, &keyed.key, &hash.state, message + cut,
                         length - cut);
    }
    const uint8_t pad[PM_CLHASH_TAG_SIZE] = {1, 2, 3, 4, 5, 6, 7, 8};
    uint8_t tag[PM_CLHASH_TAG_SIZE];
    pm_hash_clhash.finish(&keyed.key, &hash.state, stream, pad, tag);
    return pm_load_le64(tag) ^ pm_load_le64(pad);
}

static void the_mask_picks_the_kernel(void **state)
{
    (void)state;
    assert_string_equal(pm_clhash_select(0)->name, "portable");
    assert_string_equal(pm_clhash_select(PM_MULX | PM_AVX2)->name, "portable");
#ifdef PM_X86_64
    assert_string_equal(pm_clhash_select(PM_CLMUL)->name, "clmul128");
    assert_string_equal(pm_clhash_select(PM_CLMUL | PM_AVX2)->name, "clmul128");
    assert_string_equal(pm_clhash_select(PM_CLMUL | PM_CLMUL256)->name, "clmul256");
#endif
}

static void matches_the_model(void **state)
{
    pm_features features = forced_features(state);
    test_random random = {64};
    uint8_t key[PM_CLHASH_KEY_SIZE];
    uint8_t message[MAX_LENGTH];
    for (size_t length = 0; length <= MAX_LENGTH; length++) {
        bool near_a_boundary = (length + 17) % PM_CLHASH_CHUNK <= 34;
        if (near_a_boundary || length % 15 == 0) {
            test_random_fill(&random, key, sizeof key);
            test_random_fill(&random, message, length);
            assert_int_equal(digest(features, key, message, length, 0),
                             model(key, message, length));
        }
    }
}

/* Factors of all ones give the portable multiplication its most carries, and fill each fold. */
static void matches_the_model_on_dense_inputs(void **state)
{
    static const uint8_t fills[] = {0x00, 0xff, 0x55, 0x88, 0x7f};
    static const size_t lengths[] = {16, 48, 1024, 1040, 2048 + 16, 3072 + 48};
    pm_features features = forced_features(state);
    uint8_t key[PM_CLHASH_KEY_SIZE];
    uint8_t message[MAX_LENGTH];
    for (size_t i = 0; i < COUNT_OF(fills) * COUNT_OF(fills) * COUNT_OF(lengths); i++) {
        size_t length = lengths[i / COUNT_OF(fills) / COUNT_OF(fills)];
        memset(key, fills[i % COUNT_OF(fills)], sizeof key);
        memset(message, fills[i / COUNT_OF(fills) % COUNT_OF(fills)], sizeof message);
        /* Equal units cancel in pairs, so one in each chunk is made to give zero. */
        for (size_t at = 0; length > 48 && at < length; at += PM_CLHASH_CHUNK) {
            memcpy(message + at, key, PM_CLHASH_UNIT);
        }
        assert_int_equal(digest(features, key, message, length, 0), model(key, message, length));
    }
}

/* From every place in a chunk, to every place in the same chunk and the next, and one beyond. */
static void resumes_at_every_unit(void **state)
{
    pm_features features = forced_features(state);
    test_random random = {65};
    uint8_t key[PM_CLHASH_KEY_SIZE];
    uint8_t message[MAX_LENGTH];
    test_random_fill(&random, key, sizeof key);
    test_random_fill(&random, message, sizeof message);
    for (size_t units = 1; units <= 2 * UNITS + 2; units++) {
        size_t length = units * PM_CLHASH_UNIT;
        uint64_t expected = model(key, message, length);
        for (size_t cut = 0; cut <= length; cut += PM_CLHASH_UNIT) {
            assert_int_equal(digest(features, key, message, length, cut), expected);
        }
    }
}

/* No test message is long enough to reach the length's upper half. */
static void multiplies_by_the_whole_length(void **state)
{
    const pm_clhash_kernel *kernel = pm_clhash_select(forced_features(state));
    const uint64_t factor = UINT64_C(0xfedcba9876543211);
    const uint8_t pad[PM_CLHASH_TAG_SIZE] = {0};
    const uint8_t sum[16] = {0};
    pm_clhash_key key = {0};
    pm_store_le64(key.length, factor);
    for (unsigned bit = 0; bit <= 48; bit++) {
        polynomial expected = {{0}};
        add_shifted(&expected, (polynomial){{factor}}, bit);
        reduce(&expected, (polynomial){{0x1b, 1}}, 64);
        uint8_t tag[PM_CLHASH_TAG_SIZE];
        kernel->finish(&key, sum, UINT64_C(1) << bit, pad, tag);
        assert_int_equal(pm_load_le64(tag), expected.words[0]);
    }
}

#ifdef PM_ARM64
#define ON_EACH_KERNEL(test) WITH_FEATURES(test, 0), WITH_FEATURES(test, PM_CLMUL)
#else
#define ON_EACH_KERNEL(test)                                                                       \
    WITH_FEATURES(test, 0), WITH_FEATURES(test, PM_CLMUL),                                         \
        WITH_FEATURES(test, PM_CLMUL | PM_CLMUL256)
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mask_picks_the_kernel),       ON_EACH_KERNEL(matches_the_model),
        ON_EACH_KERNEL(matches_the_model_on_dense_inputs), ON_EACH_KERNEL(resumes_at_every_unit),
        ON_EACH_KERNEL(multiplies_by_the_whole_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
