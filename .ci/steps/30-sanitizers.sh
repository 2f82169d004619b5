#!/bin/sh
# All the tests under ASan and UBSan, with assertions on.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_test_packages
configure_sanitized sanitizers gcc address,undefined
cmake --build build/ci/sanitizers
run_tests sanitizers
