#!/bin/sh
# Mutants show that the prover can fail: each is refuted, or proved right too. The quick form takes
# a sample, and `long` takes them all.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_test_packages
configure gcc -DCMAKE_C_COMPILER=gcc
cmake --build build/ci/gcc --target polymac_core proof_core
try_mutants gcc . "$([ "${1:-}" = long ] && echo 1 || echo 40)"
