#!/bin/sh
# What ctest leaves out of test/calls/faults: threads under TSan, and messages over 4 GiB. With the
# argument `long`, the messages go through every algorithm on every backend.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_test_packages clang-19 libclang-rt-19-dev
export OPENSSL_CONF=/dev/null

configure_sanitized tsan clang-19 thread
cmake --build build/ci/tsan --target test_faults_threads planted_module
faults=$PWD/build/ci/tsan/test/calls/faults
# TSan does not see what assembly reads and writes.
for backend in auto portable; do
    POLYMAC_TEST_BACKEND=$backend "$faults/test_faults_threads"
done
must_fail 'data race.*share_state' env POLYMAC_PLANT=shared_counter \
    POLYMAC_BUILD_DIR="$faults/planted" "$faults/test_faults_threads" 'eight_threads*'

configure gcc -DCMAKE_C_COMPILER=gcc
cmake --build build/ci/gcc --target faults_large faults_peak planted_module
POLYMAC_BUILD_DIR=$PWD/build/ci/gcc perl test/calls/faults/large.t "$@"
