# shellcheck shell=sh
# Sourced first by every step, so that each also runs alone and from any folder.
set -eu
cd "$(dirname "$0")/../.."
# shellcheck source=evp_examples/packages.sh
. evp_examples/packages.sh

# unpack_package PACKAGE FOLDER fetches a Debian package and installs nothing.
unpack_package() (
    mkdir -p "$2" && cd "$2" && rm -f "$1"_*.deb &&
        { apt-get -qq download "$1" || { apt-get -qq update && apt-get -qq download "$1"; }; } &&
        dpkg-deb -x "$1"_*.deb .
)

# need_servers PACKAGE:COMMAND... puts the commands on the PATH. To install their packages would
# start system services, so only their libraries are installed.
need_servers() {
    servers=$PWD/build/ci/servers
    PATH=$PATH:/usr/sbin:$servers/usr/sbin:$servers/usr/bin
    for server; do
        if ! command -v "${server#*:}" >/dev/null && command -v apt-get >/dev/null; then
            unpack_package "${server%:*}" "$servers"
            # shellcheck disable=SC2046 # a list of words
            need_packages $(dpkg-deb -f "$servers/${server%:*}"_*.deb Depends | tr , '\n' |
                sed -n 's/^ *\(lib[^ ]*\).*/\1/p')
        fi
    done
}

# What the suites need so that none is skipped.
# shellcheck disable=SC2120 # further packages are optional
need_test_packages() {
    need_build_packages libcmocka-dev libgmp-dev libmath-gmp-perl ninja-build:ninja \
        gnuplot-nox:gnuplot curl:curl openssh-client:sftp libnss-wrapper patch:patch \
        libsodium-dev libgcrypt20-dev libcrypto++-dev g++:c++ "$@"
    need_servers nginx:nginx haproxy:haproxy stunnel4:stunnel4 openssh-server:sshd
    if [ "$(uname -m)" = x86_64 ]; then
        need_packages libipsec-mb-dev
    fi
}

# configure NAME [CMAKE_OPTION...] sets up build/ci/NAME, with warnings as errors. The outside
# vectors are in $POLYMAC_OUTSIDE_VECTORS, or else beside the checkout if they are there.
configure() {
    folder=build/ci/$1
    shift
    vectors=${POLYMAC_OUTSIDE_VECTORS-$(realpath -eq ../shared/vectors || true)}
    cmake -S . -B "$folder" -G Ninja -DPOLYMAC_WERROR=ON -DPOLYMAC_OUTSIDE_VECTORS="$vectors" \
        --log-level=WARNING "$@"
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

# try_mutants NAME PATTERN STEP takes every STEPth mutant of the routines that match.
try_mutants() (
    export POLYMAC_BUILD_DIR="$PWD/build/ci/$1"
    jobs=$(processor_count)
    seq 0 "$3" $(($3 * jobs - 1)) | xargs -P "$jobs" -I FIRST \
        env POLYMAC_MUTANTS="$(($3 * jobs)) FIRST $2" \
        prove -I test/support test/generated/prover/mutants.t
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
