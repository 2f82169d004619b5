#!/bin/sh
# Constant time under Valgrind, wiping, guard pages and the search for divisions, on what gcc and
# Clang make, and on a build with Debian's flags. Careless builds must give gcc's very code.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_build_packages ninja-build:ninja clang-19 llvm-19 valgrind:valgrind dpkg-dev

watched='-DPM_VALGRIND -fstack-usage'
# Every build has the same assembly, so the first can show that the jobs reach all of it.
done_once='^$'

# check NAME CMAKE_OPTION...
check() {
    echo "-- $1"
    configure "$@"
    cmake --build "build/ci/$1" --target test_constant_time test_wiping test_guard_page
    run_tests "$1" -R '^(constant_time|wiping|guard_page|secrets)_' -E "$done_once"
    done_once='^secrets_reach$'
}

check secrets-gcc -DCMAKE_C_COMPILER=gcc -DCMAKE_C_FLAGS="$watched"
check secrets-clang -DCMAKE_C_COMPILER=clang-19 -DCMAKE_C_FLAGS="$watched"
check secrets-debian -DCMAKE_C_COMPILER=gcc -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_C_FLAGS="$(dpkg-buildflags --get CFLAGS) $(dpkg-buildflags --get CPPFLAGS) $watched"

code() {
    objdump --disassemble --reloc "$1" | sed -E '/^In archive|file format/d; s/ <.*>//' | cksum
}

# same_code FOLDER FILE...
same_code() {
    folder=$1
    shift
    for file; do
        [ "$(code "$folder/$file")" = "$(code "build/ci/secrets-gcc/$file")" ] || {
            echo "$folder/$file has other code than a plain build's"
            return 1
        }
    done
}

echo '-- Debug, with the optimiser off in CFLAGS'
configure secrets-debug -DCMAKE_C_COMPILER=gcc -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_C_FLAGS="-O0 -fno-inline -fno-builtin -UNDEBUG -fno-stack-clash-protection $watched"
cmake --build build/ci/secrets-debug --target polymac
same_code build/ci/secrets-debug kernels/libpolymac_core.a polymac.so

echo '-- FetchContent, with no build type and with link-time optimisation'
cmake -S test/integration/package/consumer -B build/ci/secrets-parent -G Ninja --log-level=WARNING \
    -DLANGUAGE=C -DCMAKE_C_COMPILER=gcc -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON \
    -DCMAKE_C_FLAGS="-flto $watched" -DPOLYMAC_SOURCE="$PWD" \
    -DFETCHCONTENT_SOURCE_DIR_POLYMAC="$PWD"
cmake --build build/ci/secrets-parent --target with_static
build/ci/secrets-parent/with_static
same_code build/ci/secrets-parent/_deps/polymac-build kernels/libpolymac_core.a

must_fail 'other code' same_code build/ci/secrets-debian kernels/libpolymac_core.a

# Without may_alias, the casts from the public state types must stop the build.
cd build/ci/secrets-gcc
must_fail strict-aliasing sh -c "$(ninja -t commands polymac_core | grep 'mac/lifecycle.c$') \
    -Dmay_alias=unused -fsyntax-only"
