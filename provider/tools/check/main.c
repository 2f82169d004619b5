/* The command line and the report of polymac-check. */
#include "check.h"

#include <openssl/conf.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: polymac-check\n"
    "\n"
    "Reports which provider answers POLY1305 and ChaCha20-Poly1305 under the OpenSSL\n"
    "configuration in force, its backend, a known-answer result, and its speed as a ratio to\n"
    "the default provider's. To try a file first: OPENSSL_CONF=FILE polymac-check\n"
    "\n"
    "  --help     print this text\n"
    "  --version  print the version\n"
    "\n"
    "Exit status: 0 if polymac answers both, correctly; 1 if not, with the likely cause;\n"
    "2 for a wrong command line.\n";

enum {
    EXIT_USAGE = 2
};

/* In rising order of gravity. */
typedef enum outcome {
    IN_USE,
    NOT_IN_USE,
    WRONG_ANSWER
} outcome;

static double report_speed(subject *ours, subject *peer)
{
    static const size_t sizes[] = {1500, TRIAL_MAX_SIZE};
    double ratios[] = {trial_speed(ours, peer, sizes[0]), trial_speed(ours, peer, sizes[1])};
    printf("  speed:         %.2f times the default provider's at %zu bytes, %.2f at %zu\n",
           ratios[0], sizes[0], ratios[1], sizes[1]);
    return ratios[0] < ratios[1] ? ratios[0] : ratios[1];
}

/* `stock` is a library context that holds only the default provider. */
static outcome examine(subject_kind kind, OSSL_LIB_CTX *stock, findings *found)
{
    subject chosen;
    subject peer = {0};
    bool answers = subject_open(&chosen, kind, NULL, NULL);
    printf("%s\n  provider:      %s\n", subject_name(kind), answers ? chosen.provider : "none");
    if (!answers) {
        return NOT_IN_USE;
    }

    bool is_ours = subject_is_polymac(&chosen);
    if (is_ours) {
        found->backend = subject_backend(&chosen);
        printf("  backend:       %s\n", polymac_backend_name(found->backend));
    }
    bool has_peer = is_ours && stock != NULL && subject_open(&peer, kind, stock, NULL);
    bool correct = trial_known_answer(&chosen) && (!has_peer || trial_agreement(&chosen, &peer));
    printf("  known answers: %s\n", correct ? "passed" : "FAILED");
    if (correct && has_peer) {
        found->speed[kind] = report_speed(&chosen, &peer);
    } else if (correct && is_ours) {
        puts("  speed:         skipped, as the default provider lacks this algorithm");
    }
    subject_close(&peer);
    subject_close(&chosen);
    if (!correct) {
        return WRONG_ANSWER;
    }
    return is_ours ? IN_USE : NOT_IN_USE;
}

/* polymac has no digests, so SHA-256 shows whether everything else is still reachable. */
static bool rest_of_openssl_works(void)
{
    EVP_MD *digest = EVP_MD_fetch(NULL, "SHA256", NULL);
    bool works = digest != NULL;
    EVP_MD_free(digest);
    if (!works) {
        printf("polymac answers, but SHA-256 is gone, and TLS with it.\nLikely cause: %s.\n",
               OSSL_PROVIDER_available(NULL, "default")
                   ? "default_properties has `provider=polymac` without the `?`"
                   : "the default provider is not activated. polymac-config activates it");
    }
    return works;
}

static bool check(const char *file)
{
    printf("OpenSSL:         %s\nConfiguration:   %s\n", OpenSSL_version(OPENSSL_VERSION_STRING),
           file);
    if (!OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG, NULL)) {
        puts("polymac is NOT in use.\nLikely cause: OpenSSL rejects the configuration:");
        ERR_print_errors_fp(stdout);
        return false;
    }

    findings found = {
        .best_backend = polymac_backend_select(POLYMAC_BACKEND_AVX512),
        .backend_from_environment =
            polymac_backend_find(getenv("POLYMAC_BACKEND")) != POLYMAC_BACKEND_AUTO,
        .speed = {1, 1},
    };
    OSSL_LIB_CTX *stock = OSSL_LIB_CTX_new();
    outcome worst = IN_USE;
    for (int kind = 0; kind < SUBJECT_COUNT; kind++) {
        outcome result = examine((subject_kind)kind, stock, &found);
        worst = result > worst ? result : worst;
    }
    OSSL_LIB_CTX_free(stock);

    if (worst == WRONG_ANSWER) {
        puts("A provider gave a WRONG ANSWER. Do not use this configuration.");
        return false;
    }
    if (worst == NOT_IN_USE) {
        puts("polymac is NOT in use.");
        explain_absence(stdout, file);
        return false;
    }
    if (!rest_of_openssl_works()) {
        return false;
    }
    puts("polymac is in use.");
    found.preferred = configuration_prefers_polymac(file);
    advise(stdout, &found);
    return true;
}

int main(int argc, char **argv)
{
    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        puts("polymac-check " POLYMAC_CHECK_VERSION);
        return EXIT_SUCCESS;
    }
    if (argc > 1) {
        fprintf(stderr, "polymac-check: unexpected argument %s\n%s", argv[1], usage);
        return EXIT_USAGE;
    }
    char *file = CONF_get1_default_config_file();
    bool in_use = check(file != NULL ? file : "");
    OPENSSL_free(file);
    return in_use ? EXIT_SUCCESS : EXIT_FAILURE;
}
