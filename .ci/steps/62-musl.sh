#!/bin/sh
# The module, the library and polymac-sum build without a warning for musl, and work. Debian has no
# libcrypto for musl, so a small host loads the module.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_build_packages ninja-build:ninja musl-tools:musl-gcc
musl=$PWD/build/ci/musl
# OpenSSL's headers, apart from glibc's.
mkdir -p "$musl/root/include/openssl"
cp -p /usr/include/openssl/* /usr/include/"$(cc -print-multiarch)"/openssl/* \
    "$musl/root/include/openssl"
configure musl -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$(uname -m)" \
    -DCMAKE_C_COMPILER=musl-gcc -DOPENSSL_INCLUDE_DIR="$musl/root/include" \
    -DCMAKE_DISABLE_FIND_PACKAGE_OpenSSL=ON
cmake --build "$musl"
for file in polymac.so lib/libpolymac.so polymac-sum; do
    readelf -d "$musl/$file" | grep -qF '[libc.so]'
done

musl-gcc -Wall -Wextra -Werror -I test -I kernels/include -I "$musl/root/include" \
    -o "$musl/bare_host" test/integration/package/bare_host.c test/support/cases.c test/support/hex.c \
    "$musl/lib/libpolymac.so" -Wl,-rpath,"$musl/lib"
POLYMAC_REPLACE=all "$musl/bare_host" "$musl/polymac.so" test/answers/reference/known_answers.txt

rm -f "$musl/key"
"$musl/polymac-sum" --new-key "$musl/key"
"$musl/polymac-sum" -k "$musl/key" -r docs >"$musl/list"
"$musl/polymac-sum" -k "$musl/key" --quiet -c "$musl/list"
