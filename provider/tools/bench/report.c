#include "report.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads the first processor's entry. */
static void print_cpu(void)
{
    char name[128] = "unknown";
    char family[16] = "";
    char model[16] = "";
    char line[256];
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (file != NULL) {
        while (fgets(line, sizeof line, file) != NULL && line[0] != '\n') {
            sscanf(line, "model name : %127[^\n]", name);
            sscanf(line, "cpu family : %15s", family);
            sscanf(line, "model : %15s", model);
        }
        fclose(file);
    }
    printf("# CPU: %s", name);
    if (family[0] != '\0') {
        printf(" (family %s, model %s)", family, model);
    }
    putchar('\n');
}

static void print_conditions(const roster *list, const options *asked)
{
    const char *mask = getenv("OPENSSL_ia32cap");
    print_cpu();
    printf("# OpenSSL: %s\n", OpenSSL_version(OPENSSL_VERSION));
    printf("# OPENSSL_ia32cap: %s\n", mask != NULL ? mask : "not set");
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
    printf(", offset %zu, iv size %zu, threads %zu\n", asked->offset, asked->iv_size,
           asked->threads);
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
    for (size_t at = 0; at < asked->size_count; at++, ns += list->count) {
        size_t size = asked->sizes[at];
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
