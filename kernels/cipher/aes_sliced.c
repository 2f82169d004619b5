/*
 * Bitsliced AES, up to four blocks at a time.
 *
 * The state is eight planes of 64 bits. Bit 16 * block + 4 * column + row of plane j is bit j of
 * that byte. The S-box is then a Boolean circuit on whole planes, and the rest is shifts and masks.
 */
#include "cipher/aes_sliced.h"

#include "util/bytes.h"
#include "util/secret.h"

enum {
    PLANES = 8,
    BATCH = 4
};

typedef uint64_t plane;

static plane in_every_block(uint16_t bits)
{
    plane two = (plane)bits << 16 | bits;
    return two << 32 | two;
}

/* ---- Between bytes and planes ---- */

/* Exchanges the bits under the mask with those `distance` places higher. */
static uint64_t exchange(uint64_t x, uint64_t mask, unsigned distance)
{
    uint64_t difference = (x ^ x >> distance) & mask;
    return x ^ difference ^ difference << distance;
}

/* Bit j of byte i becomes bit i of byte j. */
static uint64_t transpose(uint64_t x)
{
    x = exchange(x, UINT64_C(0x00aa00aa00aa00aa), 7);
    x = exchange(x, UINT64_C(0x0000cccc0000cccc), 14);
    return exchange(x, UINT64_C(0x00000000f0f0f0f0), 28);
}

/* Moves eight bytes into the planes, whose bits `at` to `at` + 7 are zero. */
static void slice_word(plane x[PLANES], size_t at, uint64_t word)
{
    word = transpose(word);
    for (unsigned j = 0; j < PLANES; j++) {
        x[j] |= (word >> 8 * j & 0xff) << at;
    }
}

static uint64_t unslice_word(const plane x[PLANES], size_t at)
{
    uint64_t word = 0;
    for (unsigned j = 0; j < PLANES; j++) {
        word |= (x[j] >> at & 0xff) << 8 * j;
    }
    return transpose(word);
}

static void slice(plane x[PLANES], const uint8_t *bytes, size_t size)
{
    memset(x, 0, PLANES * sizeof x[0]);
    for (size_t at = 0; at < size; at += 8) {
        slice_word(x, at, pm_load_le64(bytes + at));
    }
}

/* ---- The S-box ---- */

/* A product in GF(16) = GF(2)[w] / (w^4 + w + 1). */
static inline void gf16_multiply(plane out[4], const plane a[4], const plane b[4])
{
    plane w4 = (a[1] & b[3]) ^ (a[2] & b[2]) ^ (a[3] & b[1]);
    plane w5 = (a[2] & b[3]) ^ (a[3] & b[2]);
    plane w6 = a[3] & b[3];
    out[0] = (a[0] & b[0]) ^ w4;
    out[1] = (a[0] & b[1]) ^ (a[1] & b[0]) ^ w4 ^ w5;
    out[2] = (a[0] & b[2]) ^ (a[1] & b[1]) ^ (a[2] & b[0]) ^ w5 ^ w6;
    out[3] = (a[0] & b[3]) ^ (a[1] & b[2]) ^ (a[2] & b[1]) ^ (a[3] & b[0]) ^ w6;
}

/* The inverse in GF(16), with 0 for 0, as each bit's polynomial in the input bits. */
static inline void gf16_invert(plane out[4], const plane in[4])
{
    plane a = in[0];
    plane b = in[1];
    plane c = in[2];
    plane d = in[3];
    out[0] = a ^ b ^ c ^ d ^ (c & (a ^ b ^ (b & (a ^ d))));
    out[1] = d ^ (a & c) ^ (b & (a ^ c ^ d ^ (a & d)));
    out[2] = c ^ d ^ (a & (b ^ c ^ d ^ (c & d)));
    out[3] = b ^ c ^ d ^ (d & (a ^ b ^ c ^ (b & c)));
}

/* One output bit of a linear map: the sum of the planes that a constant row selects. */
#define TERM(x, row, j) ((x)[j] & (0 - (plane)((row) >> (j) & 1)))
#define ROW(x, row)                                                                                \
    (TERM(x, row, 0) ^ TERM(x, row, 1) ^ TERM(x, row, 2) ^ TERM(x, row, 3) ^ TERM(x, row, 4) ^     \
     TERM(x, row, 5) ^ TERM(x, row, 6) ^ TERM(x, row, 7))

/*
 * AES's field is also GF(16)[y] / (y^2 + y + w^3), with w = 0x5c and y = 0xa2. There the inverse of
 * l + h y is (l + h + h y) / n, where n = l^2 + w^3 h^2 + l h lies in GF(16). The first matrix
 * changes to that basis. The last changes back and applies the S-box's affine map.
 */
static void sub_bytes(plane x[PLANES])
{
    const plane t[PLANES] = {ROW(x, 0xa1), ROW(x, 0x04), ROW(x, 0xfc), ROW(x, 0x18),
                             ROW(x, 0x70), ROW(x, 0xd2), ROW(x, 0xac), ROW(x, 0xa0)};
    const plane *l = t;
    const plane *h = t + 4;
    plane lh[4];
    gf16_multiply(lh, l, h);
    const plane n[4] = {ROW(t, 0x45) ^ lh[0], ROW(t, 0xe4) ^ lh[1], ROW(t, 0x2a) ^ lh[2],
                        ROW(t, 0xd8) ^ lh[3]};
    plane over_n[4];
    gf16_invert(over_n, n);

    const plane sum[4] = {l[0] ^ h[0], l[1] ^ h[1], l[2] ^ h[2], l[3] ^ h[3]};
    plane inverse[PLANES];
    gf16_multiply(inverse, sum, over_n);
    gf16_multiply(inverse + 4, h, over_n);

    x[0] = ~ROW(inverse, 0x45);
    x[1] = ~ROW(inverse, 0x3f);
    x[2] = ROW(inverse, 0x69);
    x[3] = ROW(inverse, 0x25);
    x[4] = ROW(inverse, 0x3b);
    x[5] = ~ROW(inverse, 0xee);
    x[6] = ~ROW(inverse, 0xd0);
    x[7] = ROW(inverse, 0x06);
}

/* ---- The linear layers ---- */

/* Rows 2 and 3 turn by two columns, then rows 1 and 3 by one. */
static void shift_rows(plane x[PLANES])
{
    for (unsigned j = 0; j < PLANES; j++) {
        plane p = exchange(x[j], in_every_block(0x00cc), 8);
        x[j] = (p & in_every_block(0x5555)) | (p >> 4 & in_every_block(0x0aaa)) |
               (p << 12 & in_every_block(0xa000));
    }
}

static plane next_row(plane p)
{
    return (p >> 1 & in_every_block(0x7777)) | (p << 3 & in_every_block(0x8888));
}

/* With s(r) = a(r) + a(r + 1), row r becomes 2 s(r) + a(r + 1) + s(r + 2). */
static void mix_columns(plane x[PLANES])
{
    plane below = 0; /* doubling moves each plane of s up by one */
    for (unsigned j = 0; j < PLANES; j++) {
        plane next = next_row(x[j]);
        plane s = x[j] ^ next;
        x[j] = below ^ next ^ exchange(s, in_every_block(0x3333), 2);
        below = s;
    }
    /* The top plane comes round as 0x1b. */
    x[0] ^= below;
    x[1] ^= below;
    x[3] ^= below;
    x[4] ^= below;
}

static void add_round_key(plane x[PLANES], const pm_aes_key *key, size_t round)
{
    for (unsigned j = 0; j < PLANES; j++) {
        x[j] ^= in_every_block(key->round_keys[round].planes[j]);
    }
}

/* ---- The interface ---- */

PM_NOINLINE void pm_aes_sliced_sub_word(uint32_t *word)
{
    plane x[PLANES] = {0};
    slice_word(x, 0, *word);
    sub_bytes(x);
    *word = (uint32_t)unslice_word(x, 0);
}

PM_NOINLINE void pm_aes_sliced_convert_key(pm_aes_key *key)
{
    for (size_t round = 0; round <= key->rounds; round++) {
        plane x[PLANES];
        slice(x, key->round_keys[round].bytes, PM_AES_BLOCK_SIZE);
        for (unsigned j = 0; j < PLANES; j++) {
            key->round_keys[round].planes[j] = (uint16_t)x[j];
        }
    }
}

PM_NOINLINE void pm_aes_sliced_encrypt(const pm_aes_key *key, uint8_t *out, const uint8_t *in,
                                       size_t count)
{
    while (count != 0) {
        size_t batch = count < BATCH ? count : BATCH;
        plane x[PLANES];
        slice(x, in, batch * PM_AES_BLOCK_SIZE);
        add_round_key(x, key, 0);
        for (size_t round = 1; round <= key->rounds; round++) {
            sub_bytes(x);
            shift_rows(x);
            if (round != key->rounds) {
                mix_columns(x);
            }
            add_round_key(x, key, round);
        }
        for (size_t at = 0; at < batch * PM_AES_BLOCK_SIZE; at += 8) {
            pm_store_le64(out + at, unslice_word(x, at));
        }
        in += batch * PM_AES_BLOCK_SIZE;
        out += batch * PM_AES_BLOCK_SIZE;
        count -= batch;
    }
}
