#!/bin/sh
# Builds the module, then tags and verifies a file with the stock `openssl`.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=evp_examples/packages.sh
. "$root/evp_examples/packages.sh"

usage="usage: $0 [FILE]
Builds build/polymac.so, then tags and verifies FILE (default: LICENSE) under a throwaway key."
case $#:${1-} in
1:-h | 1:--help) echo "$usage" && exit 0 ;;
0: | 1:[!-]*) ;;
*) echo "$usage" >&2 && exit 2 ;;
esac
file=${1-$root/LICENSE}
if [ ! -f "$file" ] || [ ! -r "$file" ]; then
    echo "$0: $file is not a readable file" >&2
    exit 2
fi

# Prints a command so that it can be pasted, then runs it.
show() {
    line=
    for word; do
        case $word in
        *[!A-Za-z0-9_./:=-]*) word="'$(printf %s "$word" | sed "s/'/'\\\\''/g")'" ;;
        esac
        line="$line $word"
    done
    printf '$%s\n' "$line" >&2
    "$@"
}

build=$root/build
need_build_packages
show cmake -S "$root" -B "$build" >/dev/null
show cmake --build "$build" --target polymac --parallel "$(processor_count)" >/dev/null

mac() {
    show openssl mac -provider-path "$build" -provider polymac \
        -macopt "hexkey:$key" -macopt "hexiv:$nonce" "$@" 4-HASH1271
}

printf '\nMake a key, and a nonce that this key will never use again:\n'
key=$(show openssl rand -hex 32)
nonce=$(show openssl rand -hex 24)

printf '\nTag the file:\n'
tag=$(mac -in "$file")
echo "$tag"

printf '\nVerify it:\n'
mac -macopt "hextag:$tag" -in "$file" >/dev/null
echo "Verified."

printf '\nVerify it with one byte added, read from standard input. This must fail:\n'
if { cat "$file" && echo; } | mac -macopt "hextag:$tag"; then
    echo "$0: the altered file was accepted" >&2
    exit 1
fi
echo "Refused, as it should be."
