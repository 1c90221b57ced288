#!/usr/bin/env bash
# The vectorizer keeps the shapes that make kernels fast. Other tests see that the results are right.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

jit=$stage/lib/heddle/heddle-jit
ptx=$scratch/kernels.ptx
check "the kernels compile" heddle-cc -ptx "$source_dir/tests/jit/kernels.cu" -o "$ptx"

# accesses KERNEL BLOCK: prints each global access with the shape of its address.
accesses() {
    "$jit" --kernel "$1" --block "$2" "$ptx" | awk '
        /^ *%[0-9]+:/ { split($1, name, ":"); shape = $0; sub(/.*; /, "", shape); shapes[name[1]] = shape }
        $1 == "store.global" { print "store " shapes[$2] }
        $3 == "load.global" { print "load " shapes[$4] }' | sort -u
}

check_equal "a global index is linear, and cannot wrap" "$(accesses stream 256)" \
    $'load linear 0 +4 +8 ...\nstore linear 0 +4 +8 ...'
check_match "in an odd block it may wrap" "$(accesses stream 100)" '^store linear .*may wrap'
check_match "a 16 by 16 block has a base for each row" "$(accesses rows 16,16)" \
    '^store linear 0 \+4 \+8 \.\.\. in groups of 16'
check_match "a row's own value is loaded once" "$(accesses rows 16,16)" '^load (uniform|linear 0 \+0 \+0)'
check_equal "the warp's number is uniform and the lane's linear" "$(accesses per_warp 256)" \
    $'load uniform\nstore linear 0 +4 +8 ...'
check_equal "so they are from a signed index" "$(accesses signed_warp 256)" \
    $'load uniform\nstore linear 0 +4 +8 ...'
check_no_match "a bound at a warp's edge does not diverge" "$("$jit" --kernel per_warp "$ptx")" diverges
check_equal "a counter is uniform in its loop and varying after it" "$(accesses search 256)" \
    $'load uniform\nstore varying'
check_no_match "a local array is accessed as vectors" "$(accesses table 256)" 'varying|\+256'
check_no_match "an assertion keeps no lanes waiting" "$("$jit" --kernel guarded "$ptx" || echo wait at)" 'wait at'
check_match "a loop on a flag polls" "$("$jit" --kernel spin "$ptx")" ' polls'
check_no_match "a loop on plain data does not" "$("$jit" --kernel search "$ptx")" ' polls'
check_equal "of a tile's three accesses, only the one at an unknown index has a guard" \
    "$("$jit" --kernel tile --block 16,16 "$ptx" | grep -c guard.shared)" 1

run "$jit" --kernel stream --emit assembly "$ptx"
check_match "the code has source lines" "$out" '\.file.*kernels\.cu'

printf '%s\n' 'function "k"' '%0:i32 = special ntid_x' '%1:i32 = special tid_y' 'store.shared %0 %1' exit \
    >"$scratch/k.ir"
run "$jit" --pass specialize --block 48 "$scratch/k.ir"
check_match "one pass runs on a text file" "$out" 'const 48'
check_status "an unknown pass is an error" 1 "$jit" --pass nothing "$scratch/k.ir"

tap_done
