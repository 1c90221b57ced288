#!/usr/bin/env bash
# The vectorizer keeps the shapes that make kernels fast. Other tests see that the results are right.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

jit=$stage/lib/heddle/heddle-jit
ptx=$scratch/kernels.ptx
check "the kernels compile" heddle-cc -ptx "$source_dir/tests/jit/kernels.cu" -o "$ptx"

# plan KERNEL [BLOCK]: prints nothing if it fails, which fails any check.
plan() {
    "$jit" --kernel "$1" --block "${2:-256}" "$ptx"
}

# accesses KERNEL BLOCK: prints each global access with the shape of its address.
accesses() {
    plan "$@" | awk '
        /^ *%[0-9]+:/ { split($1, name, ":"); shape = $0; sub(/.*; /, "", shape); shapes[name[1]] = shape }
        $1 == "store.global" { print "store " shapes[$2] }
        $3 == "load.global" { print "load " shapes[$4] }' | sort -u
}

check_equal "a global index is linear, and cannot wrap" "$(accesses stream 256)" \
    $'load linear 0 +4 +8 ...\nstore linear 0 +4 +8 ...'
check_match "in an odd block it may wrap" "$(accesses stream 100)" '^store linear .*may wrap'
check_match "a 16 by 16 block has a base for each row" "$(accesses rows 16,16)" \
    '^store linear 0 \+4 \+8 \.\.\. in groups of 16'
check_match "a row's own value is loaded once" "$(accesses rows 16,16)" '^load (uniform|regular 0( \+0){15}( \+4){16}$)'
check_equal "the warp's number is uniform and the lane's linear" "$(accesses per_warp 256)" \
    $'load uniform\nstore linear 0 +4 +8 ...'
check_equal "so they are from a signed index" "$(accesses signed_warp 256)" \
    $'load uniform\nstore linear 0 +4 +8 ...'
check_match "a bound at a warp's edge is a branch" "$(plan per_warp)" '^ *branch '
check_no_match "which does not diverge" "$(plan per_warp)" diverges
check_equal "a counter is uniform in its loop and varying after it" "$(accesses search 256)" \
    $'load uniform\nstore varying'
check_equal "a local array is loaded and stored as vectors" "$(accesses table 256 | sed 's/, may wrap//' | uniq)" \
    $'load linear 0 +4 +8 ...\nstore linear 0 +4 +8 ...'
check_match "an assertion is a branch that diverges" "$(plan guarded)" diverges
check_no_match "but keeps no lanes waiting" "$(plan guarded)" 'wait at'
check_match "a loop on a flag polls" "$(plan spin)" ' polls$'
check_no_match "a loop on plain data does not" "$(plan search)" ' polls'
check_equal "of a tile's three accesses, only the one at an unknown index has a guard" \
    "$(plan tile 16,16 | grep -c guard.shared)" 1

run "$jit" --kernel stream --emit assembly "$ptx"
check_match "the code has source lines" "$out" '\.file.*kernels\.cu'

run "$jit" --pass nothing --kernel stream "$ptx"
check_match "an unknown pass is an error" "$status $err" "^1 there is no pass 'nothing'"

tap_done
