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

printf '\nList another file. The stock openssl gives it the same tag:\n'
echo 'pay 10' >"$scratch/order"
show "$sum" -k "$key" "$scratch/order" >"$scratch/list"
tag=$(show openssl mac -provider-path "$build" -provider polymac -macopt "keyfile:$key" \
    -in "$scratch/order" CLHASH-128)
echo "$tag"
grep -i "^$tag  " "$scratch/list"

printf '\nAlter that file. The check must now fail:\n'
echo 'pay 99' >"$scratch/order"
if show "$sum" -k "$key" -c "$scratch/list"; then
    echo "$0: the altered file was accepted" >&2
    exit 1
fi
echo "Refused, as it should be."
