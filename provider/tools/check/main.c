/* The command line and the report of polymac-check. */
#define _GNU_SOURCE /* dladdr */

#include "check.h"
#include "fatal.h"
#include "verify.h"

#include <dlfcn.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "Usage: polymac-check\n"
    "\n"
    "Reports which provider answers POLY1305 and the standard ciphers under the OpenSSL\n"
    "configuration in force. It tests polymac's, times them against the default provider's, and\n"
    "prints the `replace` line that the timings support. Its verdict says whether TLS with "
    "default\n"
    "settings reaches polymac, and for which libcrypto.\n"
    "To try a file first: OPENSSL_CONF=FILE polymac-check\n"
    "\n"
    "  --help     print this text\n"
    "  --version  print the version\n"
    "\n"
    "Exit status: 0 if polymac correctly answers every name that `replace` gives it, and there is\n"
    "one; 1 if not, with the likely cause; 2 for a wrong command line.\n";

static double report_speed(const contender *ours, const contender *peer)
{
    double ratios[2];
    trial_speed(ours, peer, ratios);
    printf("  speed:         %.2f times the default provider's at 1500 bytes, %.2f at 16384\n",
           ratios[0], ratios[1]);
    return ratios[0] < ratios[1] ? ratios[0] : ratios[1];
}

/* Private library contexts: polymac with every name, and the default provider. Either may be null.
 */
typedef struct contenders {
    OSSL_LIB_CTX *ours;
    OSSL_LIB_CTX *stock;
} contenders;

/* Tests whoever answers, and polymac's even if it does not. False for a wrong answer. */
static bool examine(subject_kind kind, const contenders *libraries, findings *found)
{
    const OSSL_PROVIDER *provider = subject_provider(kind, NULL);
    if (provider == NULL && kind >= SUBJECT_AES_128_GCM_SIV) {
        return true;
    }
    printf("%s\n  provider:      %s\n", subject_name(kind),
           provider != NULL ? OSSL_PROVIDER_get0_name(provider) : "none");
    const contender chosen = subject_in(kind, NULL);
    const char *fault = provider != NULL ? verify_known_answer(&chosen) : NULL;

    bool is_apart = !module_is_polymac(provider) && libraries->ours != NULL &&
                    subject_provider(kind, libraries->ours) != NULL;
    const contender ours = is_apart ? subject_in(kind, libraries->ours) : chosen;
    if (is_apart) {
        printf("  polymac's:     %s, and tried apart\n",
               found->is_replaced[kind] ? "not chosen" : "left out by `replace`");
        fault = fault != NULL ? fault : verify_known_answer(&ours);
    }
    bool has_ours = is_apart || module_is_polymac(provider);
    if (has_ours) {
        printf("  backend:       %s\n", polymac_backend_name(ours.backend));
    }

    const contender peer = subject_in(kind, libraries->stock);
    bool has_peer =
        has_ours && libraries->stock != NULL && subject_provider(kind, libraries->stock) != NULL;
    if (fault == NULL && has_peer) {
        fault = trial_agreement(ours, peer);
    }
    if (fault != NULL) {
        printf("  known answers: FAILED: %s\n", fault);
        return false;
    }
    if (provider != NULL || has_ours) {
        puts("  known answers: passed");
    }
    if (has_peer) {
        found->speed[kind] = report_speed(&ours, &peer);
    } else if (has_ours) {
        puts("  speed:         skipped, as the default provider lacks this algorithm");
    }
    return true;
}

static bool examine_all(const OSSL_PROVIDER *module, findings *found)
{
    contenders libraries = {module != NULL ? module_load_all(module) : NULL, OSSL_LIB_CTX_new()};
    bool correct = true;
    for (subject_kind kind = 0; kind < SUBJECT_COUNT; kind++) {
        found->is_replaced[kind] = module != NULL && module_properties(module, kind) != NULL;
        correct = examine(kind, &libraries, found) && correct;
    }
    OSSL_LIB_CTX_free(libraries.ours);
    OSSL_LIB_CTX_free(libraries.stock);
    return correct;
}

/* It has a standard name, and answers each that it has. */
static bool is_in_use(const site *self)
{
    const OSSL_PROVIDER *module = module_find();
    int replaced = 0;
    int reached = 0;
    for (subject_kind kind = 0; module != NULL && kind < SUBJECT_COUNT; kind++) {
        replaced += module_properties(module, kind) != NULL;
        reached += module_is_polymac(subject_provider(kind, NULL));
    }
    return replaced != 0 && reached == replaced && !(self->is_strict && self->error[0] != '\0');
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
                   ? "default_properties asks for polymac without the `?`"
                   : "the default provider is not activated. polymac-config activates it");
    }
    return works;
}

static findings read_findings(const site *self, const OSSL_PROVIDER *module)
{
    const char *replace = getenv("POLYMAC_REPLACE");
    const char *log = site_option(self, "log");
    return (findings){
        .backend = polymac_backend_find(module != NULL ? module_text(module, "backend") : NULL),
        .best_backend = polymac_backend_select(POLYMAC_BACKEND_AUTO),
        .failed_self_test = module != NULL && strstr(module_text(module, OSSL_PROV_PARAM_BUILDINFO),
                                                     "FAILED its self-test") != NULL,
        .backend_from_environment =
            polymac_backend_find(getenv("POLYMAC_BACKEND")) != POLYMAC_BACKEND_AUTO,
        .replace_from_environment = replace != NULL && replace[0] != '\0',
        .query = self->query,
        .activate = site_option(self, "activate"),
        .bad_log = log != NULL && log[0] != '\0' && access(log, W_OK) != 0 ? log : NULL,
    };
}

/* The version's text lies in libcrypto, even where its functions' addresses do not. */
static void name_libcrypto(void)
{
    const char *version = OpenSSL_version(OPENSSL_VERSION_STRING);
    Dl_info library = {0};
    printf("\nFor programs that use OpenSSL %s, from %s:\n", version,
           dladdr(version, &library) != 0 ? library.dli_fname : "this program's own copy");
}

static bool check(const site *self)
{
    const OSSL_PROVIDER *module = module_find();
    findings found = read_findings(self, module);
    if (module != NULL) {
        printf("polymac:         %s; %s\n", module_text(module, OSSL_PROV_PARAM_VERSION),
               module_text(module, OSSL_PROV_PARAM_BUILDINFO));
    }
    if (!examine_all(module, &found)) {
        name_libcrypto();
        puts("A provider gave a WRONG ANSWER. Do not use this configuration.");
        return false;
    }
    advise_replace(stdout, &found);
    name_libcrypto();
    if (!is_in_use(self)) {
        puts("polymac is NOT in use, so TLS with default settings gains nothing.");
        explain_absence(stdout, self);
        return false;
    }
    if (!rest_of_openssl_works()) {
        return false;
    }
    give_verdict(stdout, &found);
    if (self->error[0] != '\0') {
        printf("Warning: OpenSSL skips the rest of the configuration after an error:\n%s",
               self->error);
    }
    advise(stdout, &found);
    return true;
}

static bool check_node(const site *self)
{
    if (self->init != NULL && !is_in_use(self)) {
        printf("Warning: Node reads [%s] in place of `openssl_conf`, and does not reach polymac.\n",
               self->init);
        explain_absence(stdout, self);
    }
    return true;
}

/* A process can load only one configuration, so each gets its own. */
static bool run_under(const char *file, const char *entry, bool (*job)(const site *))
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        site self;
        site_load(&self, file, entry);
        bool passed = job(&self);
        site_close(&self);
        exit(passed ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        perror("polymac-check: cannot run the check");
        return false;
    }
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGPIPE) {
        printf("The check CRASHED under `%s` (%s). Do not use this configuration.\n", entry,
               strsignal(WTERMSIG(status)));
    }
    return status == 0;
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
    (void)signal(SIGCHLD, SIG_DFL); /* if it were ignored, waitpid() would get no status */
    char *file = CONF_get1_default_config_file();
    const char *path = file != NULL ? file : "";
    printf("OpenSSL:         %s\nConfiguration:   %s\n", OpenSSL_version(OPENSSL_VERSION_STRING),
           path);
    bool in_use =
        run_under(path, "openssl_conf", check) && run_under(path, "nodejs_conf", check_node);
    OPENSSL_free(file);
    return in_use ? EXIT_SUCCESS : EXIT_FAILURE;
}
