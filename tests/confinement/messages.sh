#!/usr/bin/env bash
# What a stray access says, in both engines; the option pageable; and a limit on addresses.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

source=$source_dir/tests/confinement/mistakes.cu
program=$scratch/mistakes
check "the program compiles" heddle-cc -O2 -lineinfo "$source" -o "$program"
line=$(grep -n 'the stray line' "$source" | cut -d: -f1)

# says MISTAKE: prints all that the program does, as one line.
says() {
    "$program" "$1" 2>&1 | tr '\n' ' '
}

for engine in always never; do
    export HEDDLE_JIT=$engine HEDDLE_DEVICES=2
    said=$(says host)
    address=${said##*address }
    check_match "$engine: the kernel, thread, line, address and cause are named" "$said" \
        "poke.*block \(1,0,0\): thread \(5,2,0\) at .*mistakes\.cu:$line: illegal write of 4 bytes at address ${address% }: it is host memory.*error 700, host 0"
    while IFS=: read -r mistake pattern; do
        check_match "$engine: $mistake" "$(says "$mistake")" "$pattern"
    done <<CASES
null:probably null.*error 700
wild:wild.*error 700
overrun:outside every allocation.*error 700
freed:has been freed.*error 700
reset:has been freed, or its context reset.*error 700
peer:peer access is not enabled.*error 700
misaligned:misaligned read of (8|16) bytes.*multiple of (8|16).*error 716
function:function pointer.*the host's.*error 718
recursion:thread \(0,0,0\).*stack of [0-9]+ bytes overflowed.*error 714
CASES
    check_match "$engine: under ulimit -v, freed addresses go back to the host and stay refused" \
        "$(ulimit -v 1000000 && HEDDLE_THREADS=2 says churn)" 'illegal write.*error 700'

    export HEDDLE_DEVICES='sm_80 : Pageable,sm_80:pageable'
    check_match "$engine: a pageable device may write the host's memory" "$(says host)" '^error 0, host 7'
    for mistake in null wild freed peer; do
        check_match "$engine: but $mistake is still an error there" "$(says $mistake)" 'thread \(5,2,0\).*error 700'
    done
done

check_status "heddle check lets a pageable device write the host's memory" 0 heddle check -- "$program" host
check_status "and no other device" 1 env HEDDLE_DEVICES=1 heddle check -- "$program" host
run env HEDDLE_DEVICES=1 heddle profile -- "$program" freed
check_match "heddle profile confines kernels too" "$out" 'error 700'
check_match "heddle devices shows the option" "$(heddle devices)" 'pageable'
check_match "the option takes no value" "$(HEDDLE_DEVICES=sm_80:pageable=0 heddle devices 2>&1)" 'without a value'

check "a back end that wraps cpu compiles" cc -shared -fPIC -I"$source_dir/include" \
    "$source_dir/tests/confinement/wrapper.c" -o "$scratch/wrapper.so"
export HEDDLE_DRIVER=$scratch/wrapper.so HEDDLE_DEVICES=1
check_match "though it has no services, good kernels run under it" "$(says nothing)" '^error 0'
check_match "and stray ones are stopped" "$(says host)" 'it is host memory.*error 700, host 0'

tap_done
