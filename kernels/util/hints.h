/* Hints to the compiler. */
#ifndef PM_UTIL_HINTS_H
#define PM_UTIL_HINTS_H

#if defined(__GNUC__)
#define PM_NOINLINE __attribute__((noinline))
#define PM_ALWAYS_INLINE inline __attribute__((always_inline))
/*
 * For each struct that lives inside a public state. That memory has another declared type, so the
 * compiler must not reason from the struct's own.
 */
#define PM_MAY_ALIAS __attribute__((may_alias))
#define PM_LIKELY(condition) __builtin_expect(condition, 1)
#define PM_UNLIKELY(condition) __builtin_expect(condition, 0)
#else
#define PM_NOINLINE
#define PM_ALWAYS_INLINE inline
#define PM_MAY_ALIAS
#define PM_LIKELY(condition) (condition)
#define PM_UNLIKELY(condition) (condition)
#endif

#endif
