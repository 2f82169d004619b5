#!/bin/sh
# The proofs that are too slow for ctest, and mutants to show that the prover can fail.
#
# The quick form leaves out some loops over raw words, and takes a sample of the mutants and of
# CLHASH's places in a chunk. `long` takes everything, which needs hours.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_test_packages
configure gcc -DCMAKE_C_COMPILER=gcc
cmake --build build/ci/gcc --target polymac_core
export POLYMAC_BUILD_DIR="$PWD/build/ci/gcc"

step=800
wanted='(?!(1271|2663)_.*words)'
mutated='^pm_(?!.*(words_abs|tree|whole|clhash_abs))'
if [ "${1:-}" = long ]; then
    step=2
    wanted=
    mutated=.
    export POLYMAC_PROOFS_LONG=1
fi

# Each line is a setting and a test, and two run at a time.
# shellcheck disable=SC2016 # the inner shell expands them
xargs -d '\n' -n 2 -P 2 sh -c \
    'env "$0" prove -v -I test/support "test/arithmetic/proof/$1"' <<END
POLYMAC_PROOFS=slow:^pm_(?=1[12])$wanted
proofs.t
POLYMAC_PROOFS=slow:^pm_(?!1[12])$wanted
proofs.t
POLYMAC_MUTANTS=$step 0 $mutated
mutants.t
POLYMAC_MUTANTS=$step $((step / 2)) $mutated
mutants.t
END
