# shellcheck shell=sh
# Sourced first by every step, so that each also runs alone and from any folder.
set -eu
cd "$(dirname "$0")/../.."
# shellcheck source=evp_examples/packages.sh
. evp_examples/packages.sh

# What the suites need so that none is skipped.
# shellcheck disable=SC2120 # further packages are optional
need_test_packages() {
    need_build_packages libcmocka-dev ninja-build:ninja nginx-light:nginx gnuplot-nox:gnuplot \
        libsodium-dev libgcrypt20-dev libcrypto++-dev g++:c++ "$@"
    if [ "$(uname -m)" = x86_64 ]; then
        need_packages libipsec-mb-dev
    fi
}

# configure NAME [CMAKE_OPTION...] sets up build/ci/NAME, with warnings as errors.
configure() {
    folder=build/ci/$1
    shift
    cmake -S . -B "$folder" -G Ninja -DPOLYMAC_WERROR=ON --log-level=WARNING "$@"
}

# configure_sanitized NAME COMPILER SANITIZERS [CMAKE_OPTION...] leaves assertions on.
configure_sanitized() (
    name=$1
    compiler=$2
    sanitizers=$3
    shift 3
    configure "$name" -DCMAKE_C_COMPILER="$compiler" -DPOLYMAC_SANITIZE="$sanitizers" \
        -DPOLYMAC_UNSAFE_DEBUG=ON -DCMAKE_BUILD_TYPE=Debug \
        -DCMAKE_C_FLAGS_DEBUG='-O1 -fno-omit-frame-pointer' "$@"
)

# build NAME [CMAKE_OPTION...]
build() {
    configure "$@"
    cmake --build "build/ci/$1"
}

# run_tests NAME [CTEST_OPTION...]
run_tests() (
    cd "build/ci/$1"
    shift
    ctest --output-on-failure --no-tests=error --parallel "$(processor_count)" "$@"
)

# must_fail PATTERN COMMAND... is for planted faults: the command fails, and prints the pattern.
must_fail() (
    pattern=$1
    shift
    if output=$("$@" 2>&1) || ! printf '%s\n' "$output" | grep -q "$pattern"; then
        echo "A planted fault was missed: $*" >&2
        return 1
    fi
)
