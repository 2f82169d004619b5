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

configure_sanitized fuzz clang-19 address,undefined,fuzzer-no-link
cmake --build build/ci/fuzz --target fuzz_backends fuzz_backends_planted fuzz_calls fuzz_drop_ins \
    planted_module fuzz_sum
POLYMAC_BUILD_DIR="$PWD/build/ci/fuzz" perl test/calls/fuzz/fuzz.pl "$seconds"

# polymac-sum's parsers of lists and keys. The first folder takes the new inputs.
corpus=build/ci/fuzz/corpus/sum
mkdir -p "$corpus"
build/ci/fuzz/test/tools/sum/fuzz_sum -max_total_time="$seconds" -seed="$seconds" -verbosity=0 \
    -print_final_stats=1 -artifact_prefix="$corpus-" "$corpus" test/tools/sum/seeds test/tools/sum/frozen

# MSan sees into neither assembly nor a stock libcrypto.
configure_sanitized msan clang-19 memory -DPOLYMAC_ASSEMBLY=OFF -DPOLYMAC_PROVIDER=OFF
cmake --build build/ci/msan --target fuzz_backends fuzz_backends_planted
replay=build/ci/msan/test/calls/fuzz/fuzz_backends
"$replay" test/calls/fuzz/corpus/backends.txt
must_fail use-of-uninitialized-value \
    env POLYMAC_PLANT=unset_byte "${replay}_planted" test/calls/fuzz/corpus/backends.txt
