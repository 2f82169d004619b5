/* polymac-bench. docs/man/polymac-bench.1.pod is its manual. */
#include "fatal.h"
#include "measure.h"
#include "providers.h"
#include "report.h"
#include "roster.h"
#include "survey.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    options asked = options_parse(argc, argv);
    bool passed = true;
    if (asked.list) {
        roster_print_names();
    } else if (asked.report) {
        providers_set_module(asked.module);
        passed = survey(&asked);
    } else {
        providers_set_module(asked.module);
        roster *list = roster_new(&asked);
        roster_verify(list, &asked.plan);
        timing *ns = measure(list, &asked.plan);
        report(list, &asked, ns);
        free(ns);
        free(list);
    }
    providers_unload();
    free(asked.plan.sizes);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fatal("cannot write the results");
    }
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
