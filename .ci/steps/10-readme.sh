#!/bin/sh
# The README's two commands. The tests are built by gcc with warnings as errors. With the
# argument `long`, the emulator tries every length.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

if [ "${1-}" = long ]; then
    export POLYMAC_AVX512_LONG=1
fi
evp_examples/quickstart.sh
need_test_packages
configure gcc -DCMAKE_C_COMPILER=gcc
test/run.sh build/ci/gcc
