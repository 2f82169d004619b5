/* polymac-sum: the command line. */
#define _GNU_SOURCE /* getopt_long */

#include "file.h"
#include "key.h"
#include "list.h"
#include "make.h"
#include "only.h"
#include "report.h"
#include "verify.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: polymac-sum --new-key KEYFILE\n"
    "       polymac-sum -k KEYFILE [OPTION]... [FILE]...\n"
    "       polymac-sum -k KEYFILE -c [OPTION]... [LIST]...\n"
    "Prints or checks a list of the files' tags. Only a holder of the key can make or alter one.\n"
    "With no FILE or LIST, or with -, it reads the standard input.\n"
    "\n"
    "      --new-key KEYFILE  write a random key with mode 0600; never overwrites\n"
    "  -k, --key KEYFILE      the key: 32 bytes, or 64 hex digits\n"
    "  -a, --algorithm NAME   one with encrypted keying (default: " DEFAULT_ALGORITHM ")\n"
    "      --files-from FILE  the names to list or check, one on each line; - is the input\n"
    "  -0, --null             those names end in zero bytes instead, as from find -print0\n"
    "  -b, --binary, --strict  change nothing; for scripts that were written for sha256sum\n"
    "  -h, --help, --version  print this text, or the version\n"
    "\n"
    "Making a list:\n"
    "  -r, --recursive        list all that is in folders, so that a check notices new files\n"
    "      --exclude PATTERN  leave out matching names, now and in each check; may repeat\n"
    "\n"
    "Checking:\n"
    "  -c, --check            check each list's own tag, and then its files\n"
    "      --only NAME        check only this file or folder; may repeat\n"
    "      --quiet            print no line for a file that is OK\n"
    "      --status           print no results: the exit status tells\n"
    "      --ignore-missing   pass over files that do not exist\n"
    "\n"
    "The exit status is 0 if all went well, and else 1. See polymac-sum(1).\n";

typedef struct request {
    const char *key;
    const char *new_key;
    const char *files_from;
    bool has_zeros;
    bool has_only;
    bool checks;
    make_options making;
    verify_options checking;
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
    case 'F':
        if (asked->files_from != NULL) {
            fail_usage(NULL, "--files-from may be given only once");
        }
        asked->files_from = optarg;
        break;
    case 'X':
        if (optarg[0] == '\0' || strlen(optarg) > MAX_NAME) {
            fail_usage(NULL, "a pattern has 1 to 8192 bytes");
        }
        excludes_add(&asked->making.left_out, optarg);
        break;
    case 'O':
        only_add(optarg);
        asked->has_only = true;
        break;
    case 'a':
        asked->making.algorithm = asked->checking.algorithm = list_algorithm(optarg);
        if (asked->making.algorithm == NULL) {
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
        asked->has_zeros |= letter == '0';
        asked->making.recurses |= letter == 'r';
        asked->checking.is_quiet |= letter == 'Q';
        asked->checking.is_silent |= letter == 'S';
        asked->checking.ignores_missing |= letter == 'I';
    }
}

static void check_combination(const request *asked, bool has_names)
{
    const verify_options *checking = &asked->checking;
    bool has_excludes = asked->making.left_out.count != 0;
    if (!asked->checks && (asked->has_only || checking->is_quiet || checking->is_silent ||
                           checking->ignores_missing)) {
        fail_usage(NULL, "--only, --quiet, --status and --ignore-missing are only for --check");
    }
    if (asked->checks && (asked->making.recurses || has_excludes)) {
        fail_usage(NULL, "--check takes the folders and patterns from the list, so it excludes "
                         "--recursive and --exclude");
    }
    if (asked->has_zeros && asked->files_from == NULL) {
        fail_usage(NULL, "-0 is only for --files-from");
    }
    if (asked->new_key != NULL &&
        (asked->key != NULL || asked->checks || asked->making.recurses || has_excludes ||
         asked->files_from != NULL || checking->algorithm != NULL || has_names)) {
        fail_usage(NULL, "--new-key takes one file and nothing else");
    }
    if (asked->new_key == NULL && asked->key == NULL) {
        fail_usage(NULL, "name a key with -k KEYFILE, or make one with --new-key KEYFILE");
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
        {"files-from", required_argument, NULL, 'F'},
        {"null", no_argument, NULL, '0'},
        {"exclude", required_argument, NULL, 'X'},
        {"only", required_argument, NULL, 'O'},
        {"binary", no_argument, NULL, 'b'},
        {"strict", no_argument, NULL, 'b'},
        {"quiet", no_argument, NULL, 'Q'},
        {"status", no_argument, NULL, 'S'},
        {"ignore-missing", no_argument, NULL, 'I'},
        {"version", no_argument, NULL, 'V'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    request asked = {.making.algorithm = list_algorithm(DEFAULT_ALGORITHM)};
    /* getopt's own messages would not escape a file's name that looks like an option. */
    for (int letter = 0; (letter = getopt_long(argc, argv, ":k:a:0bcrh", known, NULL)) != -1;) {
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
    check_combination(&asked, optind < argc);
    return asked;
}

static bool has_input(char *const *names)
{
    while (*names != NULL && strcmp(*names, "-") != 0) {
        names++;
    }
    return *names != NULL;
}

static bool check(const request *asked, char *const *lists, names_from *chosen)
{
    if (has_input(lists)) {
        file_take_input("the list");
    }
    for (const char *name = NULL; chosen != NULL && (name = names_next(chosen)) != NULL;) {
        only_add(name);
    }
    if (asked->has_only || chosen != NULL) {
        only_start();
    }
    return (chosen == NULL || !chosen->has_failed) && verify_lists(lists, &asked->checking);
}

static bool run(const request *asked, char *const *names)
{
    static char *const standard_input[] = {"-", NULL};
    if (*names == NULL && (asked->checks || asked->files_from == NULL)) {
        names = standard_input;
    }
    names_from source;
    names_from *more = NULL;
    if (asked->files_from != NULL) {
        source = names_open(asked->files_from, asked->has_zeros ? '\0' : '\n');
        more = &source;
    }
    /* A line of progress would get in the way of someone who is typing the input. */
    if (!asked->checking.is_silent && !(has_input(names) && isatty(STDIN_FILENO))) {
        progress_start();
    }
    if (asked->checks) {
        return check(asked, names, more);
    }
    if (has_input(names)) {
        file_require_input("the data");
    }
    return make_list(names, more, &asked->making);
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, 0);
    request asked = parse(argc, argv);
    if (asked.new_key != NULL) {
        return key_create(asked.new_key) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    bool ok =
        key_load(asked.key, !asked.checks, !asked.checking.is_silent) && run(&asked, argv + optind);
    free(asked.making.left_out.patterns);
    end_output();
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
