#!/bin/sh
# All the tests under ASan and UBSan, with assertions on.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_test_packages
build sanitizers -DCMAKE_C_COMPILER=gcc -DPOLYMAC_SANITIZE=address,undefined \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG='-O1 -fno-omit-frame-pointer'
run_tests sanitizers
