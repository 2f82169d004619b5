/* Turns findings into advice. Nothing here asks the machine, so tests can feed it any CPU. */
#include "check.h"

/* Smaller gaps are within the noise of a quick measurement. */
static const double tie = 0.95;

void advise(FILE *out, const findings *found)
{
    if (!found->preferred) {
        fputs("Warning: polymac answers only because it is listed first, which some programs\n"
              "  ignore. polymac-config adds `default_properties = ?provider=polymac`.\n",
              out);
    }

    bool slower = false;
    for (int kind = 0; kind < SUBJECT_COUNT; kind++) {
        if (found->speed[kind] < tie) {
            fprintf(out, "Warning: polymac's %s is slower than the default provider's here.\n",
                    subject_name((subject_kind)kind));
            slower = true;
        }
    }
    if (slower) {
        fputs("  `replace = no` in polymac's section leaves both algorithms to OpenSSL.\n", out);
    }

    if (found->backend_from_environment) {
        fputs("Note: POLYMAC_BACKEND is set, and overrides the configuration's `backend`.\n", out);
    } else if (found->backend < found->best_backend) {
        const char *name = polymac_backend_name(found->best_backend);
        if (found->best_backend == POLYMAC_BACKEND_AVX512) {
            fputs("Note: this CPU has AVX-512 IFMA. The avx512 backend is used only when "
                  "asked for.\n",
                  out);
        } else {
            fputs("Note: `backend` in polymac's section holds this CPU back.\n", out);
        }
        fprintf(out,
                "  To try it, run `POLYMAC_BACKEND=%s polymac-check`. If that passes and is\n"
                "  faster, put `backend = %s` in polymac's section.\n",
                name, name);
    }
}
