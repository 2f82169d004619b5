#!/bin/sh
# OpenSSL 1.1.1, from conda-forge, goes on obeying a configuration that polymac-config has merged.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

if ! command -v micromamba >/dev/null; then
    echo "skipped: OpenSSL 1.1.1, as micromamba is not installed"
    exit 0
fi
need_test_packages
prefix=$PWD/build/ci/openssl-1.1.1
if [ ! -x "$prefix/bin/openssl" ]; then
    micromamba create --quiet --yes --prefix "$prefix" --override-channels \
        --channel conda-forge openssl=1.1.1
fi
configure gcc -DCMAKE_C_COMPILER=gcc
cmake --build build/ci/gcc --target polymac
export POLYMAC_OLD_OPENSSL="$prefix/bin/openssl"
run_tests gcc -R '^tools_config_old$'
