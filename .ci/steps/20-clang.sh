#!/bin/sh
# Everything builds without a warning under Clang, and gives the known answers.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_test_packages clang-19
build clang -DCMAKE_C_COMPILER=clang-19
run_tests clang -R '^(answers_evp|life_cycle_evp|provider_|assembly_)'
