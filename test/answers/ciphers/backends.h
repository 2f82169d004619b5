/* Runs a cmocka test once on each backend. */
#ifndef TEST_CIPHER_BACKENDS_H
#define TEST_CIPHER_BACKENDS_H

#include "polymac.h"
#include "support/unit.h"

#define ON_BACKEND(test, name, backend)                                                            \
    {                                                                                              \
        #test " on " name, test, NULL, NULL, &(polymac_backend)                                    \
        {                                                                                          \
            backend                                                                                \
        }                                                                                          \
    }

#ifdef __aarch64__
#define ON_EACH_BACKEND(test)                                                                      \
    ON_BACKEND(test, "portable", POLYMAC_BACKEND_PORTABLE),                                        \
        ON_BACKEND(test, "neon", POLYMAC_BACKEND_NEON)
#else
#define ON_EACH_BACKEND(test)                                                                      \
    ON_BACKEND(test, "portable", POLYMAC_BACKEND_PORTABLE),                                        \
        ON_BACKEND(test, "mulx", POLYMAC_BACKEND_MULX),                                            \
        ON_BACKEND(test, "avx2", POLYMAC_BACKEND_AVX2),                                            \
        ON_BACKEND(test, "avx512", POLYMAC_BACKEND_AVX512)
#endif

/* The backend that the test is for. Skips the test if this machine cannot run it. */
static inline polymac_backend backend_or_skip(void **state)
{
    polymac_backend backend = *(const polymac_backend *)*state;
    if (polymac_backend_select(backend) != backend) {
        skip();
    }
    return backend;
}

/* cmocka compares byte by byte, which is slow for a sweep. */
#define assert_same_bytes(a, b, size)                                                              \
    do {                                                                                           \
        if (memcmp(a, b, size) != 0) {                                                             \
            assert_memory_equal(a, b, size);                                                       \
        }                                                                                          \
    } while (0)

#define assert_ok(call) assert_int_equal(call, POLYMAC_OK)

#endif
