#!/bin/sh
# Installs the emulator, so that the test avx512_bochs runs with the others in the next step.
# shellcheck source=.ci/lib.sh
. "$(dirname "$0")/../lib.sh"

[ "$(uname -m)" = x86_64 ] || exit 0
need_packages bochs bochs-term bochsbios vgabios perl
# The test would only skip.
perl -I test/support -I test/machine/bochs -MEmulator \
    -e 'die "Bochs cannot run without $_\n" for Emulator::missing_package()'
