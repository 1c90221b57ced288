#!/usr/bin/env bash
# Ctrl-C, a grid of more than 2^32 threads, and a process with little memory.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
cd "$scratch" || exit 99

check "the program builds" heddle-cc -I"$source_dir" "$source_dir/tests/jit/extreme.cu" -o extreme
for engine in always never; do
    # A shell that sees its command die of SIGINT may follow it, so timeout stands between.
    check_status "Ctrl-C ends a kernel, HEDDLE_JIT=$engine" 130 \
        env HEDDLE_JIT=$engine timeout --foreground "$tap_timeout" ./extreme default
    check_status "or reaches the host's handler" 7 env HEDDLE_JIT=$engine ./extreme handled
done

# capped COMMAND...: runs it in 1 GiB of address space.
# shellcheck disable=SC2317 # the checks call it
capped() {
    (ulimit -v 1048576 && HEDDLE_THREADS=2 HEDDLE_CACHE_DIR=/dev/null/none timeout "$tap_timeout" "$@")
}
check "2^32 threads and more all run, in little memory" capped env HEDDLE_JIT=always ./extreme huge-grid

kernel=$'.version 7.0\n.target sm_80\n.address_size 64\n.entry k()'
echo "$kernel { .reg .b32 r<4000000000>; }" >registers.ptx
echo "$kernel $(head -c 1000000 /dev/zero | tr '\0' '{')" >nested.ptx
for limit in registers:16777216 nested:256; do
    run capped heddle inspect "${limit%:*}.ptx"
    check_match "${limit%:*}.ptx is refused there by name" "$status $err" "^1 .*limit of ${limit#*:}"
done
tap_done
