#!/usr/bin/env bash
# The inliner's limits, which need functions too long for inline.ir.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

# calls_left NAME CALLS SIZE LEFT: a kernel makes that many calls to a function of that size.
calls_left() {
    {
        echo 'function "k"' && yes 'call 1' | head -n "$2" && echo exit
        echo 'function "f"' && yes mark | head -n $(($3 - 1)) && echo return
    } >"$scratch/k.ir"
    run "$stage/lib/heddle/heddle-jit" --pass inline "$scratch/k.ir"
    check_equal "$1" "$status $(grep -c 'call 1' <<<"$out")" "0 $4"
}

calls_left "copies of a large function stop at the budget of 20,000 instructions" 30 1000 10
calls_left "a function of 150 is always inlined" 140 150 0
calls_left "one of 151 is not" 140 151 8
calls_left "a function with one caller is inlined beyond the budget" 1 21000 0
tap_done
