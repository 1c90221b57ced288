#!/usr/bin/env bash
# configure refuses a host that has no folder.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

cd "$scratch" || exit 99
# It would refuse a source folder that has a build in it.
ln -s "$source_dir"/{configure,build-aux,include,lib} .
check_status "another processor is refused" 1 ./configure --host=m68k-linux-gnu
check_match "by name" "$err" "does not run on m68k processors, only on: .*$(uname -m)"
check_status "so is another system" 1 ./configure --host="$(uname -m)-freebsd"
check_match "by name" "$err" 'runs on Linux, not on .*freebsd'
tap_done
