#!/usr/bin/env bash
# Runs the checks in the folder that is named for the build's architecture.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

arch=$(basename "$(readlink "$build_dir/arch/host")")
check "the build has an architecture" test -f "$source_dir/lib/arch/$arch/fiber.h"
for checks in "$source_dir/tests/arch/$arch"/*.sh; do
    # shellcheck source=/dev/null
    [[ ! -f $checks ]] || . "$checks"
done
tap_done
