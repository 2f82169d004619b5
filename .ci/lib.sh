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
