/* Questions about an algorithm. */
#include "mac/key.h"
#include "util/name.h"

const char *polymac_keying_name(polymac_keying keying)
{
    static const char *const names[PM_KEYING_COUNT] = {NULL, "nonce", "fixed", "raw", "encrypted"};
    return (size_t)keying < PM_KEYING_COUNT ? names[keying] : NULL;
}

const polymac_algorithm *polymac_algorithm_find(const char *name)
{
    if (name == NULL) {
        return NULL;
    }
    const polymac_algorithm *algorithm = polymac_algorithm_at(0);
    for (size_t i = 1; algorithm != NULL && !pm_same_name(name, algorithm->name); i++) {
        algorithm = polymac_algorithm_at(i);
    }
    return algorithm;
}

const char *polymac_algorithm_name(const polymac_algorithm *algorithm)
{
    return algorithm->name;
}

const char *polymac_algorithm_description(const polymac_algorithm *algorithm)
{
    return algorithm->description;
}

size_t polymac_algorithm_tag_size(const polymac_algorithm *algorithm)
{
    return algorithm->tag_size;
}

size_t polymac_algorithm_key_size(const polymac_algorithm *algorithm, polymac_keying name)
{
    const pm_keying *keying = pm_algorithm_keying(algorithm, name);
    return keying != NULL ? pm_keying_key_size(keying, algorithm) : 0;
}

polymac_status polymac_algorithm_check_key(const polymac_algorithm *algorithm, polymac_keying name,
                                           const void *key, size_t key_size)
{
    const pm_keying *keying = pm_algorithm_keying(algorithm, name);
    return keying != NULL ? pm_keying_check_key(keying, algorithm, key, key_size)
                          : POLYMAC_ERR_KEYING;
}

polymac_status polymac_algorithm_check_iv(const polymac_algorithm *algorithm, polymac_keying name,
                                          const void *iv, size_t iv_size)
{
    const pm_keying *keying = pm_algorithm_keying(algorithm, name);
    pm_iv discarded;
    return keying != NULL ? pm_keying_read_iv(keying, &discarded, iv, iv_size) : POLYMAC_ERR_KEYING;
}
