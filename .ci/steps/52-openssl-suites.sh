#!/bin/sh
# OpenSSL's own test programs, from Debian's source package, with polymac answering for every name
# that it can. They are built against the system's libraries.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

# Other releases have another OpenSSL, whose programs take other sources and arguments.
release=bookworm
# shellcheck disable=SC2016 # apt expands these
mirror=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
    sed -n "s/^$release //p" | head -n 1)
if [ -z "$mirror" ]; then
    echo "skipped: OpenSSL's own tests, as this is not Debian $release"
    exit 0
fi
need_test_packages dpkg-dev
configure gcc -DCMAKE_C_COMPILER=gcc
cmake --build build/ci/gcc --target polymac planted_module

work=$PWD/build/ci/openssl-suites
rm -rf "$work"
mkdir -p "$work/lists/partial" "$work/cache"
(
    cd "$work"
    echo "deb-src $mirror $release main" >sources.list
    set -- -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache"
    apt-get "$@" update
    apt-get "$@" source --download-only openssl
    dpkg-source --no-check --extract openssl_*.dsc source >/dev/null # apt has checked it

    cd source
    ./Configure no-asm >/dev/null
    make -j"$(processor_count)" build_generated >/dev/null
    set -- -w -Iinclude -Iapps/include -I. -Itest
    cc "$@" -c test/testutil/*.c apps/lib/opt.c
    ar rc testutil.a ./*.o
    cc "$@" -o evp_test test/evp_test.c testutil.a -lcrypto
    # It calls functions that the shared library hides.
    cc "$@" -o evp_extra_test test/evp_extra_test.c testutil.a -l:libcrypto.a
    cc "$@" -o sslapitest test/sslapitest.c test/helpers/ssltestlib.c test/filterprov.c \
        test/tls-provider.c testutil.a -lssl -lcrypto
)
POLYMAC_BUILD_DIR=$PWD/build/ci/gcc perl -I test/support test/integration/openssl/suites.t "$work/source"
