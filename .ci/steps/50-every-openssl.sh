#!/bin/sh
# One build of the module passes the command-line and EVP tests on OpenSSL 3.0 (the system's), and
# on 3.5 and 4.0 from conda-forge. polymac-config merges each distribution's stock openssl.cnf.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_test_packages
build gcc -DCMAKE_C_COMPILER=gcc
module=build/ci/gcc/polymac.so

# The installed openssl.cnf may have been edited, so take the stock one from its package.
debian=$PWD/build/ci/openssl-debian
if unpack_package openssl "$debian"; then
    export POLYMAC_STOCK_CONFIG="$debian/etc/ssl/openssl.cnf"
    run_tests gcc -R '^tools_config_stock$'
else
    echo "skipped: Debian's stock openssl.cnf, as its package could not be fetched"
fi

if ! command -v micromamba >/dev/null; then
    echo "skipped: OpenSSL 3.5 and 4.0, as micromamba is not installed"
    exit 0
fi

evp_tests='^(answers_evp.*|.*life_cycle_evp.*|provider_.*|cipher_evp.*|cipher_differential.*|tools_check)$'
for version in 3.5 4.0; do
    prefix=$PWD/build/ci/openssl-$version
    if [ ! -x "$prefix/bin/openssl" ]; then
        micromamba create --quiet --yes --prefix "$prefix" --override-channels \
            --channel conda-forge "openssl=$version"
    fi
    "$prefix/bin/openssl" version | grep "^OpenSSL $version\\."
    export POLYMAC_OPENSSL="$prefix/bin/openssl" POLYMAC_STOCK_CONFIG="$prefix/ssl/openssl.cnf"
    run_tests gcc -R '^(cli_.*|tools_config(_stock)?|servers_openssl|programs_cms)$'

    # The test programs are built anew for this libcrypto, and then given the one module.
    configure evp -U '*OPENSSL*' -DOPENSSL_ROOT_DIR="$prefix"
    targets=$(cd build/ci/evp && ctest -N -R "$evp_tests" |
        sed -n 's/^ *Test *#[0-9]*: /test_/p' | grep -v tools_check |
        sed -E 's/_(portable|mulx|avx2|avx512)$//' | sort -u)
    # shellcheck disable=SC2086 # a list of words
    cmake --build build/ci/evp --target $targets polymac-check not_a_provider quic_echo
    ldd build/ci/evp/test/calls/provider/test_provider_drop_in | grep -F "$prefix/lib/libcrypto"
    cp "$module" build/ci/evp/polymac.so
    run_tests evp -R "$evp_tests|^servers_quic\$"
done
