#!/bin/sh
# The proofs that test/run.sh leaves out, and mutants to show that the prover can fail. The quick
# form takes a sample of the mutants, and `long` takes them all.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_test_packages
configure gcc -DCMAKE_C_COMPILER=gcc
cmake --build build/ci/gcc --target polymac_core proof_core
run_tests gcc -L slow
try_mutants gcc . "$([ "${1:-}" = long ] && echo 1 || echo 40)"
