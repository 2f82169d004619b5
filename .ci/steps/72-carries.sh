#!/bin/sh
# Mutants of the generated code. ctest runs the directed inputs and the generator's own tests.
#
# The quick form takes every mutant of the emitted code of POLY1305 and 4-HASH1271, and every
# eighth reduction step for the tracker. `long` takes all mutants of all kernels.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_test_packages
configure gcc -DCMAKE_C_COMPILER=gcc
if ! grep -qw avx2 /proc/cpuinfo; then
    echo 'skipped: the mutants need a CPU with AVX2'
    exit 0
fi
cmake --build build/ci/gcc --target carries_judge
if [ "${1:-}" = long ]; then
    perl test/arithmetic/carries/mutate.pl build/ci/gcc --all
else
    perl test/arithmetic/carries/mutate.pl build/ci/gcc --steps 8
fi
