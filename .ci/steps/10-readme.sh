#!/bin/sh
# The README's two commands. The tests are built by gcc with warnings as errors.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

evp_examples/quickstart.sh
need_test_packages
configure gcc -DCMAKE_C_COMPILER=gcc
test/run.sh build/ci/gcc
