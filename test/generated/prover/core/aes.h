/* The two parts of an AES round that do more than move or add bytes (FIPS 197), on one column. */
#ifndef PROOF_AES_H
#define PROOF_AES_H

#include <stdint.h>

/* A column's first byte is its lowest. */
uint32_t substitute_column(uint32_t column);
uint32_t mix_column(uint32_t column);

#endif
