#include "report.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Those of the kernel's flags that decide a backend of ours or OpenSSL's. */
static void print_features(char *flags)
{
    static const char known[] = " bmi2 adx aes pclmulqdq avx2 vaes vpclmulqdq avx512f avx512vl "
                                "avx512bw avx512ifma hypervisor asimd pmull sha3 sve sve2 bti ";
    fputs("# features:", stdout);
    for (const char *flag = strtok(flags, " "); flag != NULL; flag = strtok(NULL, " ")) {
        char word[40];
        snprintf(word, sizeof word, " %s ", flag);
        if (strstr(known, word) != NULL) {
            printf(" %s", flag);
        }
    }
    putchar('\n');
}

/* Reads the first processor's entry. On Arm that has no name, but numbers for maker and part. */
static void print_cpu(bool with_features)
{
    char name[128] = "unknown";
    char family[16] = "";
    char model[16] = "";
    char maker[16] = "";
    char flags[4096] = "";
    char line[4096];
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (file != NULL) {
        while (fgets(line, sizeof line, file) != NULL && line[0] != '\n') {
            sscanf(line, "model name : %127[^\n]", name);
            sscanf(line, "cpu family : %15s", family);
            sscanf(line, "model : %15s", model);
            sscanf(line, "flags : %4095[^\n]", flags);
            sscanf(line, "CPU implementer : %15s", maker);
            sscanf(line, "CPU part : %15s", model);
            sscanf(line, "Features : %4095[^\n]", flags);
        }
        fclose(file);
    }
    printf("# CPU: %s", name);
    if (family[0] != '\0') {
        printf(" (family %s, model %s)", family, model);
    } else if (maker[0] != '\0') {
        printf(" (implementer %s, part %s)", maker, model);
    }
    putchar('\n');
    if (with_features) {
        print_features(flags);
    }
}

void report_machine(bool with_features)
{
#ifdef __aarch64__
    const char *variable = "OPENSSL_armcap";
#else
    const char *variable = "OPENSSL_ia32cap";
#endif
    const char *mask = getenv(variable);
    print_cpu(with_features);
    printf("# OpenSSL: %s\n", OpenSSL_version(OPENSSL_VERSION));
    printf("# %s: %s\n", variable, mask != NULL ? mask : "not set");
}

static void print_conditions(const roster *list, const options *asked)
{
    report_machine(false);
    printf("# backend: %s\n", polymac_backend_name(polymac_backend_select(asked->backend)));
    for (const contender *who = list->entries; who < list->entries + list->count; who++) {
        if (who->driver->version != NULL) {
            printf("# %s: %s\n", who->label, who->driver->version());
        }
    }
    printf("# calls: %s context, ", asked->calling.new_context ? "new" : "reused");
    if (asked->calling.chunk != 0) {
        printf("updates of %zu bytes", asked->calling.chunk);
    } else {
        printf("one update");
    }
    printf(", offset %zu, %s ivs of %zu bytes, threads %zu\n", asked->plan.offset,
           asked->calling.counts_ivs ? "counted" : "unpredictable", asked->iv_size,
           asked->plan.threads);
}

static int label_width(const roster *list)
{
    size_t width = strlen("contender");
    for (size_t i = 0; i < list->count; i++) {
        size_t length = strlen(list->entries[i].label);
        width = length > width ? length : width;
    }
    return (int)width;
}

void report(const roster *list, const options *asked, const timing *ns)
{
    print_conditions(list, asked);
    int width = label_width(list);
    if (asked->csv) {
        puts("contender,bytes,ns,gb_per_s,ratio,baseline,median_ns,median_ratio");
    } else {
        printf("\n%10s  %-*s %12s %12s %8s %6s\n", "bytes", width, "contender", "ns", "median",
               "GB/s", "ratio");
    }
    for (size_t at = 0; at < asked->plan.size_count; at++, ns += list->count) {
        size_t size = asked->plan.sizes[at];
        if (!asked->csv && at != 0) {
            putchar('\n');
        }
        for (size_t i = 0; i < list->count; i++) {
            const contender *who = &list->entries[i];
            double speed = (double)size / ns[i].fastest;
            double ratio = ns[who->baseline].fastest / ns[i].fastest;
            if (asked->csv) {
                printf("%s,%zu,%.2f,%.4f,%.3f,%s,%.2f,%.3f\n", who->label, size, ns[i].fastest,
                       speed, ratio, list->entries[who->baseline].label, ns[i].median,
                       ns[who->baseline].median / ns[i].median);
            } else {
                printf("%10zu  %-*s %12.1f %12.1f %8.2f %6.2f%s\n", size, width, who->label,
                       ns[i].fastest, ns[i].median, speed, ratio,
                       who->baseline == i ? "  baseline" : "");
            }
        }
    }
}
