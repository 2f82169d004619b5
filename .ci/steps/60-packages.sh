#!/bin/sh
# Programs that we did not write, and installs from a clone, the source archive and the .deb.
# The clone is of the last commit.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_test_packages git:git g++:c++ pkg-config:pkg-config \
    android-libboringssl-dev python3-cryptography ruby:ruby nodejs:node
build gcc -DCMAKE_C_COMPILER=gcc
run_tests gcc -R '^programs_'

POLYMAC_SOURCE_DIR=$PWD OPENSSL_CONF=/dev/null CMAKE_GENERATOR=Ninja \
    prove -I test/support test/integration/package/release.t
