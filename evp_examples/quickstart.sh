#!/bin/sh
# Builds polymac, then authenticates files with polymac-sum and with the stock `openssl`.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=evp_examples/packages.sh
. "$root/evp_examples/packages.sh"

usage="usage: $0 [FILE|FOLDER]
Builds polymac in build/, then lists and checks FILE or FOLDER (default: docs) under a throwaway key."
case $#:${1-} in
1:-h | 1:--help) echo "$usage" && exit 0 ;;
0: | 1:[!-]*) ;;
*) echo "$usage" >&2 && exit 2 ;;
esac
given=${1-$root/docs}
if [ ! -r "$given" ] || { [ ! -f "$given" ] && [ ! -d "$given" ]; }; then
    echo "$0: $given is not a readable file or folder" >&2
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
show cmake --build "$build" --target polymac polymac-sum --parallel "$(processor_count)" >/dev/null

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
sum=$build/polymac-sum
key=$scratch/key

printf '\nMake a key:\n'
show "$sum" --new-key "$key"

printf '\nList the files. Here are the first lines, and the last, which covers the list itself:\n'
show "$sum" -k "$key" -r -- "$given" >"$scratch/list"
sed -n '1,6p; 7,${$!d; p;}' "$scratch/list" | cat -v

printf '\nCheck them:\n'
show "$sum" -k "$key" -c --quiet "$scratch/list"
echo "All are genuine."

printf '\nList a folder with one file. The stock openssl gives that file the same tag:\n'
orders=$scratch/orders
mkdir "$orders"
echo 'pay 10' >"$orders/first"
show "$sum" -k "$key" -r "$orders" >"$scratch/list"
tag=$(show openssl mac -provider-path "$build" -provider polymac -macopt "keyfile:$key" \
    -in "$orders/first" CLHASH-128)
echo "$tag"
grep -i "^$tag  " "$scratch/list"

printf '\nAlter that file, and add another. The check must now fail, and name both:\n'
echo 'pay 99' | tee "$orders/first" >"$orders/second"
if show "$sum" -k "$key" -c "$scratch/list" >"$scratch/results" ||
    [ "$(grep -c ': FAILED' "$scratch/results")" != 2 ]; then
    echo "$0: a change was not noticed" >&2
    exit 1
fi
cat "$scratch/results"
echo "Refused, as it should be."
