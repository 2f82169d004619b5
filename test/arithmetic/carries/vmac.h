/* VMAC's assembly, as kernels of the field 2^127 - 1. The portable code is its model. */
#ifndef TEST_CARRIES_VMAC_H
#define TEST_CARRIES_VMAC_H

#include "arithmetic/carries/kernel.h"
#include "hash/vmac.h"

/* By the number of lanes, less one. Members that are set replace the library's. */
extern pm_vmac_kernel vmac_replacements[PM_VMAC_MAX_LANES];

/* Null after the last. */
const kernel *vmac_kernel_at(size_t index);

#endif
