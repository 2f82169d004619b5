#!/bin/sh
# The libFuzzer targets under ASan and UBSan, with assertions on, and the portable code under MSan.
# With the argument `long`, each is fuzzed for ten minutes.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

seconds=3
if [ "${1-}" = long ]; then
    seconds=600
fi
need_test_packages clang-19 libclang-rt-19-dev
export OPENSSL_CONF=/dev/null POLYMAC_SOURCE_DIR="$PWD"

# configure_with NAME SANITIZERS [CMAKE_OPTION...]
configure_with() {
    name=$1
    sanitizers=$2
    shift 2
    configure "$name" -DCMAKE_C_COMPILER=clang-19 -DPOLYMAC_SANITIZE="$sanitizers" \
        -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG='-O1 -fno-omit-frame-pointer' "$@"
}

configure_with fuzz address,undefined,fuzzer-no-link
cmake --build build/ci/fuzz --target fuzz_backends fuzz_backends_planted fuzz_calls fuzz_drop_ins \
    planted_module
POLYMAC_BUILD_DIR="$PWD/build/ci/fuzz" perl test/fuzz/fuzz.pl "$seconds"

# MSan sees into neither assembly nor a stock libcrypto.
configure_with msan memory -DPOLYMAC_ASSEMBLY=OFF -DPOLYMAC_PROVIDER=OFF
cmake --build build/ci/msan --target fuzz_backends fuzz_backends_planted
replay=build/ci/msan/test/fuzz/fuzz_backends
"$replay" test/fuzz/corpus/backends.txt
if ! POLYMAC_PLANT=unset_byte "${replay}_planted" test/fuzz/corpus/backends.txt 2>&1 |
    grep -q use-of-uninitialized-value; then
    echo 'MSan missed a planted use of an unset byte' >&2
    exit 1
fi
