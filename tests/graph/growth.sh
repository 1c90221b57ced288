#!/usr/bin/env bash
# Each way of using graphs in workloads.c takes about ten times the instructions at ten times the size.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

command -v valgrind >/dev/null || skip_all "valgrind, which counts the instructions, is not installed"

# Callgrind writes a numbered file each time that the program has finished a piece of work.
check "the workloads run" valgrind -q --tool=callgrind --dump-before='hd_end_piece*' \
    --callgrind-out-file="$scratch/counts" "$build_dir/tests/graph/workloads" || tap_done
instructions() { sed -n 's/^totals: //p' "$scratch/counts.$1"; }

piece=1 # the first is the driver's start
while read -r name; do
    small=$(instructions $((piece + 1))) large=$(instructions $((piece + 2))) piece=$((piece + 2))
    check "$name: $small instructions, then $large" test "$large" -gt $((5 * small)) -a "$large" -lt $((15 * small))
done <<<"$out"
tap_done
