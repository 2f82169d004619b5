/* The program in the emulator: runs the plan on the avx512 backend, and stops at a failure. */
#include "machine/bochs/machine.h"

#include <string.h>

extern const trial_plan guest_plan;

_Noreturn void guest_start(void);
/* zmm16 to zmm31, in watch.S. */
void watch_fill_high_vectors(void);
bool watch_high_vectors_are_clear(void);

/* One bit for each call that clears them. The first bit is for doing nothing. */
static uint64_t clearing_ends(void)
{
    static polymac_mac mac;
    static polymac_aead aead;
    static uint8_t bytes[64];
    const polymac_algorithm *poly1305 = polymac_algorithm_find("POLY1305");
    polymac_mac_init(&mac, poly1305, POLYMAC_BACKEND_PORTABLE);
    polymac_aead_init(&aead, POLYMAC_BACKEND_MULX);
    uint64_t clears = 0;
    for (unsigned end = 0; end < 5; end++) {
        polymac_status status = POLYMAC_OK;
        watch_fill_high_vectors();
        if (end == 1) {
            polymac_mac_wipe(&mac);
        } else if (end == 2) {
            polymac_aead_wipe(&aead);
        } else if (end == 3) {
            status = polymac_sign(poly1305, bytes, 32, NULL, 0, bytes, 5, bytes + 32, 16);
        } else if (end == 4) {
            status = polymac_verify(poly1305, bytes, 32, NULL, 0, bytes, 5, bytes + 32, 16);
        }
        clears |= (uint64_t)(status == POLYMAC_OK && watch_high_vectors_are_clear()) << end;
    }
    return clears;
}

/* Since the last report. */
static void report_calls(const char *text)
{
    for (size_t i = 0; i < sizeof watch_calls / sizeof watch_calls[0]; i++) {
        if (watch_calls[i] != 0) {
            machine_report(text, i);
            watch_calls[i] = 0;
        }
    }
}

void guest_start(void)
{
    machine_init();
    machine_report("backend when held back", polymac_backend_select(POLYMAC_BACKEND_AVX2));
    report_calls("backend tested needlessly");
    uint64_t start = __builtin_ia32_rdtsc(); /* in Bochs, one tick is one instruction */
    polymac_backend by_default = polymac_backend_select(POLYMAC_BACKEND_AUTO);
    machine_report("backend's self-test took", __builtin_ia32_rdtsc() - start);
    machine_report("backend by default", by_default);
    report_calls("backend's self-test ran routine");
    machine_report("backend that failed", polymac_backend_failed(POLYMAC_BACKEND_AUTO));
    machine_report("backend when asked", polymac_backend_select(POLYMAC_BACKEND_AVX512));
    report_calls("backend tested needlessly");

    machine_report("backend-independent wipes", clearing_ends());

    trial_bench bench = {.backend = polymac_backend_select(POLYMAC_BACKEND_AVX512),
                         .pool = (const uint8_t *)&guest_plan.trials[guest_plan.count]};
    bench.in = machine_fenced_area();
    bench.out = machine_fenced_area();
    bench.state = machine_fenced_area();
    for (; machine_trial < guest_plan.count; machine_trial++) {
        const trial *test = &guest_plan.trials[machine_trial];
        uint8_t tag[POLYMAC_MAX_TAG_SIZE];
        if (!trial_run(&bench, test, tag) || memcmp(tag, test->tag, sizeof tag) != 0) {
            machine_fail_with("wrong answer at length", test->message.size);
        }
    }

    report_calls("ran routine");
    machine_report("trials passed", machine_trial);
    machine_stop();
}
