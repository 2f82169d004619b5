/* Sequences of EVP calls with malformed parameters. */
#include "calls/fuzz/calls.h"

#include "calls/fuzz/input.h"
#include "calls/fuzz/modules.h"
#include "calls/provider/subject.h"

void fuzz_set_up(void)
{
    subjects_set_up(NULL);
    subjects_tear_down(NULL); /* only the data is wanted */
    fuzz_load_modules();
}

void fuzz_one(void)
{
    OSSL_LIB_CTX *chosen = fuzz_library();
    (fuzz_below(3) == 0 ? play_cipher_calls : play_mac_calls)(chosen);
}
