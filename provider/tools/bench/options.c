#define _GNU_SOURCE /* getopt_long */

#include "options.h"

#include "fatal.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_SIZE = 1 << 30,
    MAX_SIZE_COUNT = 1 << 16,
    MAX_THREADS = 64,
    MAX_SECONDS = 86400
};

const char tool_name[] = "polymac-bench";

static const char help[] =
    "Usage: polymac-bench [OPTION]... [CONTENDER]...\n"
    "Times polymac beside its peers, after checking the tags of each.\n"
    "\n"
    "Contenders (default: CLHASH-128 POLY1305 4-HASH1271 peers; --list has all names):\n"
    "  MAC[:KEYING][@BACKEND]           ours, through EVP_MAC\n"
    "  CIPHER[:seal|:open][@BACKEND]    ours, through EVP_CIPHER, with 13 bytes of AAD\n"
    "  direct/MAC..., direct/CIPHER...  the same through libpolymac, with a prepared key\n"
    "  stream/MAC..., stream/CIPHER...  the same through its streaming calls\n"
    "  TLS1.3[@BACKEND]                 records written and read by libssl, with our cipher\n"
    "  LIBRARY/NAME                     a peer, such as openssl/GMAC\n"
    "  all                              each of our MACs\n"
    "  peers                            each peer's MAC, OpenSSL's AES-128-GCM, direct/POLY1305\n"
    "\n"
    "Options:\n"
    "  -s, --sizes LIST      message sizes: N, FIRST-LAST or FIRST-LAST:STEP, with commas;\n"
    "                        K and M multiply by 2^10 and 2^20\n"
    "                        (default: 16,64,256,1024,1500,4096,16K,1M)\n"
    "  -k, --keying NAME     nonce, fixed, raw or encrypted, for our MACs that have it\n"
    "  -b, --backend NAME    portable, mulx, avx2, avx512 or neon (default: $POLYMAC_BACKEND)\n"
    "      --iv-size N       12 (default); 24 for nonce and fixed keying, 0 for encrypted\n"
    "      --ivs KIND        unpredictable (default) or counted\n"
    "      --offset N        start messages N bytes past a page boundary (default: 0)\n"
    "      --chunk N         feed messages in updates of N bytes (default: one update)\n"
    "      --new-context     make and key a context for each message; EVP_Q_mac for EVP_MAC\n"
    "      --threads N       run N threads at once, and report the speed of each\n"
    "  -t, --time SECONDS    the time for the whole run (default: 0.05 for each row)\n"
    "      --baseline NAME   the contender that ratios compare with (default: OpenSSL's like)\n"
    "      --module FILE     the provider (default: the one built or installed with this program)\n"
    "      --csv             print CSV\n"
    "  -q, --quiet           show no progress\n"
    "      --report          check and time every backend of this CPU, for a bug report\n"
    "      --list            list the contenders\n"
    "  -h, --help            print this text\n"
    "\n"
    "Contenders take turns in short batches. ns, GB/s and the ratio are from the fastest batch.\n"
    "A ratio above 1 is faster than the baseline; a gap under 5% is a tie. See polymac-bench(1).\n";

const char *keying_name(polymac_keying keying)
{
    return keying != POLYMAC_KEYING_DEFAULT ? polymac_keying_name(keying) : "-";
}

polymac_keying options_keying(const char *name)
{
    for (unsigned i = POLYMAC_KEYING_NONCE; polymac_keying_name((polymac_keying)i) != NULL; i++) {
        if (strcasecmp(name, keying_name((polymac_keying)i)) == 0) {
            return (polymac_keying)i;
        }
    }
    fatal_usage("unknown keying '%s': use nonce, fixed, raw or encrypted", name);
}

polymac_backend options_backend(const char *name)
{
    polymac_backend backend = polymac_backend_find(name);
    if (backend == POLYMAC_BACKEND_AUTO && strcasecmp(name, "auto") != 0) {
        fatal_usage("unknown backend '%s': use auto, portable, mulx, avx2, avx512 or neon", name);
    }
    return backend;
}

/* Reads digits and a K or an M, and moves past them. False unless that is 0 to MAX_SIZE. */
static bool read_number(const char **text, size_t *number)
{
    if (!isdigit((unsigned char)**text)) {
        return false;
    }
    char *end = NULL;
    unsigned long long value = strtoull(*text, &end, 10);
    int suffix = toupper((unsigned char)*end);
    unsigned shift = suffix == 'K' ? 10 : suffix == 'M' ? 20 : 0;
    *text = shift != 0 ? end + 1 : end;
    *number = (size_t)value << shift;
    return value <= (unsigned)MAX_SIZE >> shift;
}

static size_t parse_number(const char *option, const char *text, size_t least, size_t most)
{
    const char *rest = text;
    size_t number = 0;
    if (!read_number(&rest, &number) || *rest != '\0' || number < least || number > most) {
        fatal_usage("%s takes a number from %zu to %zu, not '%s'", option, least, most, text);
    }
    return number;
}

static bool skip_over(const char **text, char wanted)
{
    bool found = **text == wanted;
    *text += found;
    return found;
}

void options_set_sizes(options *parsed, const char *text)
{
    parsed->plan.size_count = 0;
    parsed->plan.largest_size = 0;
    parsed->plan.sizes = allocate(MAX_SIZE_COUNT * sizeof *parsed->plan.sizes);
    const char *rest = text;
    do {
        size_t first = 0;
        size_t step = 1;
        bool valid = read_number(&rest, &first);
        size_t last = first;
        if (valid && skip_over(&rest, '-')) {
            valid =
                read_number(&rest, &last) && (!skip_over(&rest, ':') || read_number(&rest, &step));
        }
        if (!valid || step == 0 || last < first || (*rest != ',' && *rest != '\0')) {
            fatal_usage("--sizes takes a list such as 64,1K,100-200:10, up to 1024M, not '%s'",
                        text);
        }
        for (size_t size = first; size <= last; size += step) {
            if (parsed->plan.size_count == MAX_SIZE_COUNT) {
                fatal_usage("--sizes takes at most %d sizes: give the range a step",
                            MAX_SIZE_COUNT);
            }
            parsed->plan.sizes[parsed->plan.size_count++] = size;
            parsed->plan.largest_size =
                size > parsed->plan.largest_size ? size : parsed->plan.largest_size;
        }
    } while (skip_over(&rest, ','));
}

static double parse_seconds(const char *text)
{
    char *end = NULL;
    double seconds = strtod(text, &end);
    if (*end != '\0' || !(seconds > 0 && seconds <= (double)MAX_SECONDS)) {
        fatal_usage("--time takes seconds above 0 and up to %d, not '%s'", MAX_SECONDS, text);
    }
    return seconds;
}

static size_t parse_iv_size(const char *text)
{
    if (strcmp(text, "0") != 0 && strcmp(text, "12") != 0 && strcmp(text, "24") != 0) {
        fatal_usage("--iv-size takes 0, 12 or 24, not '%s'", text);
    }
    return strtoul(text, NULL, 10);
}

static void apply(options *parsed, int letter, const char *value)
{
    switch (letter) {
    case 'k':
        parsed->keying = options_keying(value);
        break;
    case 'b':
        parsed->backend = options_backend(value);
        break;
    case 'I':
        parsed->iv_size = parse_iv_size(value);
        break;
    case 'V':
        parsed->calling.counts_ivs = strcasecmp(value, "counted") == 0;
        if (!parsed->calling.counts_ivs && strcasecmp(value, "unpredictable") != 0) {
            fatal_usage("--ivs takes unpredictable or counted, not '%s'", value);
        }
        break;
    case 'O':
        parsed->plan.offset = parse_number("--offset", value, 0, 4095);
        break;
    case 'U':
        parsed->calling.chunk = parse_number("--chunk", value, 1, MAX_SIZE);
        break;
    case 'N':
        parsed->calling.new_context = true;
        break;
    case 'T':
        parsed->plan.threads = parse_number("--threads", value, 1, MAX_THREADS);
        break;
    case 't':
        parsed->plan.seconds = parse_seconds(value);
        break;
    case 'B':
        parsed->baseline = value;
        break;
    case 'M':
        parsed->module = value;
        break;
    case 'C':
        parsed->csv = true;
        break;
    case 'q':
        parsed->plan.quiet = true;
        break;
    case 'L':
        parsed->list = true;
        break;
    case 'R':
        parsed->report = true;
        break;
    case 'h':
        fputs(help, stdout);
        exit(EXIT_SUCCESS);
    default: /* getopt_long has named it */
        fatal_usage("cannot read the options");
    }
}

options options_parse(int argc, char **argv)
{
    static const struct option known[] = {
        {"sizes", required_argument, NULL, 's'},
        {"keying", required_argument, NULL, 'k'},
        {"backend", required_argument, NULL, 'b'},
        {"iv-size", required_argument, NULL, 'I'},
        {"ivs", required_argument, NULL, 'V'},
        {"offset", required_argument, NULL, 'O'},
        {"chunk", required_argument, NULL, 'U'},
        {"new-context", no_argument, NULL, 'N'},
        {"threads", required_argument, NULL, 'T'},
        {"time", required_argument, NULL, 't'},
        {"baseline", required_argument, NULL, 'B'},
        {"module", required_argument, NULL, 'M'},
        {"csv", no_argument, NULL, 'C'},
        {"quiet", no_argument, NULL, 'q'},
        {"list", no_argument, NULL, 'L'},
        {"report", no_argument, NULL, 'R'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    static char *const default_names[] = {"CLHASH-128", "POLY1305", "4-HASH1271", "peers"};

    /* Left in place, the variable would win over every @BACKEND, and over the portable judge. */
    options parsed = {.backend = polymac_backend_find(getenv("POLYMAC_BACKEND")),
                      .iv_size = 12,
                      .plan.threads = 1};
    unsetenv("POLYMAC_BACKEND");
    unsetenv("POLYMAC_REPLACE");
    unsetenv("POLYMAC_XCHACHA");

    const char *sizes = NULL;
    bool suits_report = true;
    for (int letter = 0; (letter = getopt_long(argc, argv, "s:k:b:t:qh", known, NULL)) != -1;) {
        suits_report = suits_report && strchr("RstMq", letter) != NULL;
        if (letter == 's') {
            sizes = optarg;
        } else {
            apply(&parsed, letter, optarg);
        }
    }
    if (parsed.calling.new_context && parsed.calling.chunk != 0) {
        fatal_usage("--new-context takes each message in one call, so it excludes --chunk");
    }
    if (parsed.report && (optind < argc || !suits_report)) {
        fatal_usage("--report takes no contender, and only --sizes, --time, --module and --quiet");
    }
    const char *usual =
        parsed.report ? "64,256,512,1500,4096,16K" : "16,64,256,1024,1500,4096,16K,1M";
    options_set_sizes(&parsed, sizes != NULL ? sizes : usual);
    parsed.names = optind < argc ? argv + optind : default_names;
    parsed.name_count =
        optind < argc ? (size_t)(argc - optind) : sizeof default_names / sizeof default_names[0];
    return parsed;
}
