#!/bin/sh
# Constant time under Valgrind, wiping, and the search for divisions, on what each compiler makes.
# With the argument `long`: gcc and Clang, each at -O2, -O3 and -Os.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_build_packages ninja-build:ninja clang-19 llvm-19 valgrind:valgrind

builds='gcc:O3 clang-19:O2'
if [ "${1:-}" = long ]; then
    builds='gcc:O2 gcc:O3 gcc:Os clang-19:O2 clang-19:O3 clang-19:Os'
fi

for choice in $builds; do
    name=secrets-${choice%:*}-${choice#*:}
    echo "-- $name"
    configure "$name" -DCMAKE_C_COMPILER="${choice%:*}" \
        -DCMAKE_C_FLAGS_RELEASE="-${choice#*:} -DNDEBUG -DPM_VALGRIND -fstack-usage"
    cmake --build "build/ci/$name" --target test_constant_time test_wiping
    run_tests "$name" -R '^(constant_time|wiping|secrets)_'
done
