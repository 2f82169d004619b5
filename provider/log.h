/* The option `log`: a line for the first use of each algorithm in each process. */
#ifndef PMP_LOG_H
#define PMP_LOG_H

#include "core.h"

/*
 * Null if there is no memory, or if the path is not one to use. A file that cannot be opened now
 * is tried again for each line.
 */
struct pmp_log *pmp_log_open(const pmp_core *core, const char *path);
/* Takes null. */
void pmp_log_close(const pmp_core *core, struct pmp_log *log);

PMP_COLD void pmp_log_first_use(struct pmp_log *log, const char *name);

/* For each new or duplicated context. The name is static, and is known by its address. */
static inline void pmp_log_use(const pmp_core *core, const char *name)
{
    if (!PMP_LIKELY(core->log == NULL)) {
        pmp_log_first_use(core->log, name);
    }
}

#endif
