/* What is wrong with a key file that could be read. Each gives a phrase, or null. */
#ifndef SUM_KEY_FORM_H
#define SUM_KEY_FORM_H

#include "keyfile.h"

enum {
    KEY_SIZE = 32
};

/* The likely cause of a size other than KEY_SIZE. */
const char *key_form_mistake(const pmp_keyfile *key);
/* Why a key cannot be random. Only the answer depends on its bytes, not the time taken. */
const char *key_form_weakness(const unsigned char key[KEY_SIZE]);

#endif
