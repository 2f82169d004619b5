#!/bin/sh
# The neon backend and the provider for AArch64, under QEMU and inside Debian's arm64 `openssl`.
# With the argument `long`, the slower suites run too.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

if [ "$(uname -m)" != x86_64 ]; then
    echo "skipped: this step needs an x86-64 host"
    exit 0
fi
need_test_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
unset POLYMAC_BACKEND

# The prover runs on the host.
configure gcc -DCMAKE_C_COMPILER=gcc
cmake --build build/ci/gcc --target proof_core
export POLYMAC_PROVER="$PWD/build/ci/gcc"

# Through private lists, so that the system learns of no second architecture.
root=$PWD/build/ci/arm64-root
apt_arm64() {
    apt-get -qq -oAPT::Architecture=arm64 -oAPT::Architectures=arm64 -oDir::Cache="$root/apt" \
        -oDir::State::Lists="$root/apt" -oDir::State::status=/dev/null "$@"
}
if [ ! -x "$root/openssl" ]; then
    mkdir -p "$root/apt/partial"
    apt_arm64 update
    (cd "$root" && apt_arm64 download libc6 libssl3 libssl-dev openssl libcmocka0 libcmocka-dev)
    for package in "$root"/*.deb; do
        dpkg-deb -x "$package" "$root"
    done
    # shellcheck disable=SC2016 # for the script to expand
    echo '#!/bin/sh
exec qemu-aarch64 "$QEMU_LD_PREFIX/usr/bin/openssl" "$@"' >"$root/openssl"
    chmod +x "$root/openssl"
fi
export QEMU_LD_PREFIX="$root" QEMU_CPU=neoverse-n1 POLYMAC_OPENSSL="$root/openssl"

# All that a cross build needs to be told, and then what the tests need.
configure neon -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DOPENSSL_INCLUDE_DIR="$root/usr/include" \
    -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 -DCMAKE_C_FLAGS=-fstack-usage
cmake --build build/ci/neon

echo '-- The cost of the self-test'
# The program stops at the missing file, as soon as it has a backend.
instructions() {
    POLYMAC_BACKEND=$1 qemu-aarch64 -singlestep -d exec,nochain \
        build/ci/neon/test/answers/reference/test_answers_library none 2>&1 | grep -c '^Trace'
}
cost=$(($(instructions neon) - $(instructions portable)))
echo "$cost instructions"
[ "$cost" -gt 10000 ] && [ "$cost" -lt 250000 ] || exit 1

tests='neon|^(assembly|proof|secrets)_|^(cpu|aes|clhash|vmac_arithmetic|table)$'
tests="$tests|^(wiping_lazy|wiping_library_portable|cli_options|servers_openssl)$"
tests="$tests|^life_cycle_evp$|^provider_(parameters|drop_in|loading|contexts|replace)$"
if [ "${1:-}" = long ]; then
    tests="$tests|_portable$|^(library|life_cycle_library|cli_mac|cli_errors|provider_sequences|provider_keyfile)$"
fi
run_tests neon -R "$tests" -E outside --output-log tests.log

# A test also skips a backend that has failed its self-test.
if grep -q 'did not run' build/ci/neon/tests.log; then
    echo 'Some tests were skipped.' >&2
    exit 1
fi

try_mutants neon _neon "$([ "${1:-}" = long ] && echo 1 || echo 100)"
