#include "arithmetic/carries/vmac.h"

#include "util/bytes.h"

/* A variant is one of these, plus the number of lanes less one. */
enum {
    ABSORB = 0,
    ABSORB_SHORT = 2,
    FINISH = 4
};

pm_vmac_kernel vmac_replacements[PM_VMAC_MAX_LANES];

static pm_vmac_core core_of(const input *in)
{
    const uint64_t key_mask = UINT64_C(0x1fffffff1fffffff);
    const uint64_t last_modulus = 0 - (uint64_t)PM_VMAC_LAST_OFFSET;
    bool fits = number_compare(in->h, number_add(number_bit(127), number_bit(64))) < 0;
    uint64_t words[2];
    pm_vmac_core core;
    for (size_t i = 0; i < PM_VMAC_NH_PAIRS; i++) {
        number_to_words(in->squares[i], &core.nh[2 * i], 2);
    }
    for (size_t j = 0; j < PM_VMAC_MAX_LANES; j++) {
        pm_vmac_lane *lane = &core.lanes[j];
        number_to_words(fits ? in->h : mod_reduce(in->field->p, in->h), words, 2);
        lane->sum = (pm_wide){.low = words[0], .high = words[1]};
        number_to_words(in->cube, words, 2);
        lane->key = (pm_wide){.low = words[0] & key_mask, .high = words[1] & key_mask};
        lane->doubled_high = 2 * lane->key.high;
        for (size_t i = 0; i < 2; i++) {
            uint64_t key = pm_load_le64(in->data + 8 * i);
            lane->last[i] = key < last_modulus ? key : key - PM_VMAC_LAST_OFFSET;
        }
    }
    return core;
}

/* Each lane's element is its sum, or its word of the tag. */
static void call(const pm_vmac_kernel *code, const input *in, output *out)
{
    pm_vmac_core core = core_of(in);
    uint8_t tag[8 * PM_VMAC_MAX_LANES] = {0};
    if (in->variant >= FINISH) {
        code->finish(&core, 8 * (in->groups - 1), in->pad, tag);
    } else if (in->variant >= ABSORB_SHORT) {
        code->absorb_short(&core, in->data, in->groups % 9);
    } else {
        code->absorb(&core, in->data, 1);
    }
    for (size_t j = 0; j < PM_VMAC_MAX_LANES; j++) {
        pm_element sum = {{core.lanes[j].sum.low, core.lanes[j].sum.high}};
        out->elements[j] = in->variant >= FINISH ? (pm_element){{pm_load_le64(tag + 8 * j)}} : sum;
    }
}

static size_t size(const pm_kernels *kernels, const input *in, size_t scale)
{
    (void)scale;
    bool exists =
        in->field->p.bits == 127 && kernels == in->field->prime->backends[POLYMAC_BACKEND_MULX];
    return exists ? 9 * kernels->block_size : 0;
}

static void run(const pm_kernels *kernels, const input *in, output *out)
{
    (void)kernels;
    const pm_vmac_kernel *code = &vmac_replacements[in->variant % 2];
    call(code->finish != NULL ? code : pm_vmac_select(PM_MULX, in->variant % 2 + 1), in, out);
}

static number model(const input *in, size_t taken, unsigned index)
{
    (void)taken;
    output out;
    call(&pm_vmac_portable[in->variant % 2], in, &out);
    return number_from_words(out.elements[index].words, 2);
}

const kernel *vmac_kernel_at(size_t index)
{
    static const kernel all[] = {
        {"vmac_absorb_1", ABSORB, 1, false, size, run, model},
        {"vmac_absorb_2", ABSORB + 1, 2, false, size, run, model},
        {"vmac_absorb_short_1", ABSORB_SHORT, 1, false, size, run, model},
        {"vmac_absorb_short_2", ABSORB_SHORT + 1, 2, false, size, run, model},
        {"vmac_finish_1", FINISH, 1, false, size, run, model},
        {"vmac_finish_2", FINISH + 1, 2, false, size, run, model},
    };
    return index < sizeof all / sizeof all[0] ? &all[index] : NULL;
}
