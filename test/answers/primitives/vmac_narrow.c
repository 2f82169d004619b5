/* The portable VMAC kernels a second time, as a compiler without 128-bit integers builds them. */
#undef __SIZEOF_INT128__
#define pm_vmac_portable vmac_narrow

#include "hash/vmac_portable.c" /* NOLINT(bugprone-suspicious-include) */
