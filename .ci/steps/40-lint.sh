#!/bin/sh
# The formatter and the linters, on all C, Perl and shell code. Each runs even if one fails.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

need_test_packages git:git clang-19 clang-format-19 clang-tidy-19 libperl-critic-perl shellcheck
# clang-tidy needs the compile commands and the generated headers.
configure clang -DCMAKE_C_COMPILER=clang-19
cmake --build build/ci/clang --target polymac_generated

# Tests compile some files again, and clang-tidy would read those once for each command.
mkdir -p build/ci/tidy
perl -MJSON::PP -0777 -ne 'print encode_json [grep { !$seen{$_->{file}}++ } @{decode_json $_}]' \
    build/ci/clang/compile_commands.json >build/ci/tidy/compile_commands.json

sources() {
    git ls-files --cached --others --exclude-standard -- "$@"
}

# The files that the build compiles, less those that it generates.
compiled_sources() {
    sources '*.c' | while read -r file; do
        if grep -qF "/$file\"" build/ci/clang/compile_commands.json; then
            echo "$file"
        fi
    done
}

status=0
sources '*.c' '*.h' '*.cc' '*.cpp' | xargs clang-format-19 --dry-run --Werror || status=1
compiled_sources | xargs -n 4 -P "$(processor_count)" \
    clang-tidy-19 --quiet -p build/ci/tidy --extra-arg=-UNDEBUG \
    --extra-arg=-fno-caret-diagnostics || status=1
{ sources '*.pl' '*.pm' '*.t' && git grep -l '^#!.*perl'; } | sort -u | xargs perlcritic --quiet || status=1
sources '*.sh' .ci/run | xargs shellcheck --external-sources || status=1
exit "$status"
