#!/bin/sh
# The tests on older x86-64 CPUs, and the frozen answers and wiping on 32-bit Arm and s390x,
# all under QEMU. With the argument `long`, the older CPUs run the slower tests too.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

if [ "$(uname -m)" != x86_64 ]; then
    echo "skipped: this step needs an x86-64 host"
    exit 0
fi
need_test_packages clang-19 qemu-user gcc-arm-linux-gnueabihf libc6-dev-armhf-cross \
    gcc-s390x-linux-gnu libc6-dev-s390x-cross
unset POLYMAC_BACKEND
export OPENSSL_CONF=/dev/null
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# quietly COMMAND... shows the output only on failure.
quietly() {
    "$@" >"$scratch/log" 2>&1 || {
        cat "$scratch/log"
        echo "Failed: $*" >&2
        return 1
    }
}

answers=answers/reference/test_answers_library

# gives_answers BACKEND EMULATOR... The library must choose that backend by itself.
gives_answers() (
    backend=$1
    shift
    "$@" "$tests/$answers" | grep "^$backend: .* are right" || {
        echo "wrong backend or answers: $*" >&2
        return 1
    }
)

# ---- Older x86-64 CPUs ----

programs='answers/macs/test_cpu answers/macs/test_library answers/ciphers/test_cipher_aead
    answers/ciphers/test_cipher_evp answers/reference/test_answers_evp
    answers/macs/test_life_cycle_library answers/ciphers/test_cipher_life_cycle_evp
    calls/provider/test_provider_loading'
if [ "${1:-}" = long ]; then
    programs="$programs answers/macs/test_kernels answers/ciphers/test_cipher_aead_rules
        answers/ciphers/test_cipher_differential calls/provider/test_provider_drop_in
        answers/macs/test_life_cycle_evp calls/provider/test_provider_sequences"
fi
configure clang -DCMAKE_C_COMPILER=clang-19
for program in $answers $programs; do
    quietly cmake --build build/ci/clang --target "${program##*/}"
done
tests=build/ci/clang/test

for machine in qemu64:portable Nehalem:portable SandyBridge:portable Haswell,-avx2:mulx \
    Haswell:avx2; do
    cpu=${machine%:*},check=off
    echo "-- ${machine%:*}"
    gives_answers "${machine#*:}" qemu-x86_64 -cpu "$cpu"
    for program in $programs; do
        quietly env POLYMAC_TEST_BACKEND="${machine#*:}" qemu-x86_64 -cpu "$cpu" "$tests/$program"
    done
done

must_fail 'wrong backend' gives_answers avx2 qemu-x86_64 -cpu Nehalem
echo 'int main(void) { __asm__ volatile("mulx %%rax, %%rax, %%rax" : : : "rax"); return 0; }' |
    cc -x c -o "$scratch/mulx" -
must_fail 'Illegal instruction' prlimit --core=0 qemu-x86_64 -cpu SandyBridge "$scratch/mulx"

# ---- Other architectures ----

zeros=00000000000000000000000000000000
echo "POLY1305 - $zeros$zeros - 00:1 1${zeros#0}" >"$scratch/wrong.txt"
for target in arm-linux-gnueabihf s390x-linux-gnu; do
    processor=${target%%-*}
    echo "-- $processor"
    configure "$processor" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$processor" \
        -DCMAKE_C_COMPILER="$target-gcc" -DCMAKE_EXE_LINKER_FLAGS=-static -DPOLYMAC_PROVIDER=OFF \
        -DCMAKE_C_FLAGS=-fstack-usage
    quietly cmake --build "build/ci/$processor" --target test_answers_library test_wiping
    tests=build/ci/$processor/test
    gives_answers portable "qemu-$processor"
    "qemu-$processor" "$tests/secrets/test_wiping" library portable
    quietly run_tests "$processor" -R '^secrets_frames$'
    must_fail 'wrong tag' "qemu-$processor" "$tests/$answers" "$scratch/wrong.txt"
done
