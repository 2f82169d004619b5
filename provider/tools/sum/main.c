/* polymac-sum: the command line, and the making of a list. */
#define _GNU_SOURCE /* getopt_long */

#include "file.h"
#include "list.h"
#include "report.h"
#include "verify.h"
#include "walk.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_ALGORITHM "CLHASH-128"

static const char help[] =
    "Usage: polymac-sum -k KEYFILE [-r] [-a NAME] [FILE]...\n"
    "       polymac-sum -k KEYFILE -c [OPTION]... [LIST]...\n"
    "       polymac-sum --new-key KEYFILE\n"
    "Prints or checks a list of the files' tags. Only a holder of the key can make or alter one.\n"
    "With no FILE or LIST, or with -, it reads the standard input.\n"
    "\n"
    "  -k, --key KEYFILE      the key: 32 bytes, or 64 hex digits\n"
    "  -r, --recursive        list the files in folders, but follow no link to a folder\n"
    "  -a, --algorithm NAME   one with encrypted keying (default: " DEFAULT_ALGORITHM ")\n"
    "  -c, --check            check each list's own tag, and then its files\n"
    "      --new-key KEYFILE  write a random key with mode 0600; never overwrites\n"
    "  -h, --help             print this text\n"
    "      --version          print the version\n"
    "\n"
    "With --check:\n"
    "      --quiet            print no line for a file that is OK\n"
    "      --status           print no results: the exit status tells\n"
    "      --ignore-missing   pass over files that do not exist\n"
    "\n"
    "The exit status is 0 if all went well, and else 1. See polymac-sum(1).\n";

typedef struct request {
    const char *key;
    const char *new_key;
    bool checks;
    bool recurses;
    verify_options options;
} request;

static _Noreturn void fail_usage(const char *word, const char *why)
{
    complain(word, "%s\nTry 'polymac-sum --help' for more information.", why);
    exit(EXIT_FAILURE);
}

static _Noreturn void print_and_exit(const char *text)
{
    fputs(text, stdout);
    end_output();
    exit(EXIT_SUCCESS);
}

static void apply(request *asked, int letter)
{
    switch (letter) {
    case 'k':
        asked->key = optarg;
        break;
    case 'N':
        asked->new_key = optarg;
        break;
    case 'a':
        asked->options.algorithm = macs_algorithm(optarg);
        if (asked->options.algorithm == NULL) {
            fail_usage(optarg, "not an algorithm with encrypted keying, such as " DEFAULT_ALGORITHM
                               ", 4-HASH1271 or POLY1305-FAST");
        }
        break;
    case 'V':
        print_and_exit("polymac-sum " POLYMAC_SUM_VERSION "\n");
    case 'h':
        print_and_exit(help);
    default:
        asked->checks |= letter == 'c';
        asked->recurses |= letter == 'r';
        asked->options.is_quiet |= letter == 'Q';
        asked->options.is_silent |= letter == 'S';
        asked->options.ignores_missing |= letter == 'I';
    }
}

static request parse(int argc, char **argv)
{
    static const struct option known[] = {
        {"key", required_argument, NULL, 'k'},
        {"new-key", required_argument, NULL, 'N'},
        {"algorithm", required_argument, NULL, 'a'},
        {"check", no_argument, NULL, 'c'},
        {"recursive", no_argument, NULL, 'r'},
        {"quiet", no_argument, NULL, 'Q'},
        {"status", no_argument, NULL, 'S'},
        {"ignore-missing", no_argument, NULL, 'I'},
        {"version", no_argument, NULL, 'V'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    request asked = {0};
    /* getopt's own messages would not escape a file's name that looks like an option. */
    for (int letter = 0; (letter = getopt_long(argc, argv, ":k:a:crh", known, NULL)) != -1;) {
        if (letter == ':') {
            fail_usage(argv[optind - 1], "this option needs a value");
        }
        if (letter == '?') {
            bool is_long = optopt == 0 || strncmp(argv[optind - 1], "--", 2) == 0;
            fail_usage(is_long ? argv[optind - 1] : (char[]){'-', (char)optopt, '\0'},
                       "unknown option");
        }
        apply(&asked, letter);
    }
    const verify_options *options = &asked.options;
    if (!asked.checks && (options->is_quiet || options->is_silent || options->ignores_missing)) {
        fail_usage(NULL, "--quiet, --status and --ignore-missing are only for --check");
    }
    if (asked.checks && asked.recurses) {
        fail_usage(NULL, "--check takes the files from the list, so it excludes --recursive");
    }
    if (asked.new_key != NULL && (asked.key != NULL || asked.checks || asked.recurses ||
                                  options->algorithm != NULL || optind < argc)) {
        fail_usage(NULL, "--new-key takes one file and nothing else");
    }
    if (asked.new_key == NULL && asked.key == NULL) {
        fail_usage(NULL, "name a key with -k KEYFILE, or make one with --new-key KEYFILE");
    }
    return asked;
}

typedef struct listing {
    macs *keyed;
    bool has_file;
} listing;

static bool list_file(const char *name, void *context)
{
    listing *work = context;
    int error = file_absorb(&work->keyed->of_file, name);
    if (error != 0) {
        complain(name, "%s%s", strerror(error), error == EISDIR ? " (-r lists its files)" : "");
        return false;
    }
    uint8_t tag[TAG_SIZE];
    must(polymac_mac_final(&work->keyed->of_file, tag, sizeof tag));
    list_write_file(&work->keyed->of_list, tag, name);
    work->has_file = true;
    return true;
}

static bool make_list(const request *asked, char *const *names)
{
    const polymac_algorithm *algorithm = asked->options.algorithm;
    algorithm = algorithm != NULL ? algorithm : macs_algorithm(DEFAULT_ALGORITHM);
    listing work = {.keyed = macs_start(algorithm)};
    bool ok = true;
    list_write_start(algorithm);
    for (; *names != NULL; names++) {
        ok &= asked->recurses ? walk(*names, list_file, &work) : list_file(*names, &work);
    }
    list_write_end(&work.keyed->of_list);
    if (ok && !work.has_file) {
        complain(NULL, "there is no file to list");
    }
    return ok && work.has_file;
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, 0);
    request asked = parse(argc, argv);
    if (asked.new_key != NULL) {
        return key_create(asked.new_key) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    if (!key_load(asked.key)) {
        return EXIT_FAILURE;
    }
    static char *const standard_input[] = {"-", NULL};
    char *const *names = optind < argc ? argv + optind : standard_input;
    /* A line of progress would get in the way of someone who is typing the input. */
    if (!asked.options.is_silent && !(optind == argc && isatty(STDIN_FILENO))) {
        progress_start();
    }
    bool ok = asked.checks || make_list(&asked, names);
    for (; asked.checks && *names != NULL; names++) {
        ok &= verify_list(*names, &asked.options);
    }
    end_output();
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
