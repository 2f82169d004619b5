#!/bin/sh
# Builds everything and runs the tests, but for the slow proofs. A suite that needs a further
# program reports a skip.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=evp_examples/packages.sh
. "$root/evp_examples/packages.sh"

usage="usage: $0 [BUILD_DIR]
Builds polymac in BUILD_DIR (default: build) and runs its tests."
case $#:${1-} in
1:-h | 1:--help) echo "$usage" && exit 0 ;;
0: | 1:[!-]*) ;;
*) echo "$usage" >&2 && exit 2 ;;
esac
build=${1-$root/build}

need_build_packages libcmocka-dev libgmp-dev libmath-gmp-perl
cmake -S "$root" -B "$build" -DPOLYMAC_TESTS=ON
# Without cmocka most suites would be left out, and the run would still pass.
if grep -q '^CMOCKA_.*NOTFOUND$' "$build/CMakeCache.txt"; then
    echo "$0: the tests need cmocka's header and library" >&2
    exit 1
fi
cmake --build "$build" --parallel "$(processor_count)"
cd "$build"
ctest --label-exclude slow --output-on-failure --no-tests=error --parallel "$(processor_count)"
