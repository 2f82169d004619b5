#!/bin/sh
# What ctest leaves out of test/faults: threads under TSan, and messages over 4 GiB. With the
# argument `long`, the messages go through every algorithm on every backend.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_test_packages clang-19 libclang-rt-19-dev
export OPENSSL_CONF=/dev/null

configure tsan -DCMAKE_C_COMPILER=clang-19 -DPOLYMAC_SANITIZE=thread -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_C_FLAGS_DEBUG=-O1
cmake --build build/ci/tsan --target test_faults_threads planted_module
faults=$PWD/build/ci/tsan/test/faults
# TSan does not see what assembly reads and writes.
for backend in auto portable; do
    POLYMAC_TEST_BACKEND=$backend "$faults/test_faults_threads"
done
if ! POLYMAC_PLANT=shared_counter POLYMAC_BUILD_DIR=$faults/planted \
    "$faults/test_faults_threads" 'eight_threads*' 2>&1 | grep -q 'data race.*share_state'; then
    echo 'TSan missed a planted race' >&2
    exit 1
fi

configure large
cmake --build build/ci/large --target faults_large faults_peak planted_module
POLYMAC_BUILD_DIR=$PWD/build/ci/large perl test/faults/large.t "$@"
