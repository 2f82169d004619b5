#!/bin/sh
# The proofs that are too slow for ctest, and mutants to show that the prover can fail.
#
# The quick form takes a sample of the mutants, and of CLHASH's places in a chunk. `long` takes them
# all, which needs hours.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_test_packages
configure gcc -DCMAKE_C_COMPILER=gcc
cmake --build build/ci/gcc --target polymac_core
export POLYMAC_BUILD_DIR="$PWD/build/ci/gcc"

step=300
if [ "${1:-}" = long ]; then
    step=2
    export POLYMAC_PROOFS_LONG=1
fi

# Each line is a setting and a test, and two run at a time.
xargs -d '\n' -n 2 -P 2 sh -c \
    'env "$0" prove -v -I test/support "test/arithmetic/proof/$1"' <<END
POLYMAC_PROOFS=slow:^pm_1[12]
proofs.t
POLYMAC_PROOFS=slow:^pm_(?!1[12])
proofs.t
POLYMAC_MUTANTS=$step 0 .
mutants.t
POLYMAC_MUTANTS=$step 1 .
mutants.t
END
