#!/bin/bash
# heddle check and heddle profile record whatever a program does, or say that they could not.
# shellcheck disable=SC2016 # inner shells expand $0
# shellcheck source=tests/sim/common.sh
. "$(dirname "$0")/common.sh"

build_cases unruly
program=$scratch/unruly
report=$scratch/report.json

# finds NAME ARGUMENT...: the overrun is reported, and the program ends well.
finds() {
    rm -f "$report"
    run heddle check --json "$report" "${@:2}"
    check_json "$1" "$report" "[$status, .complete, .exit_status, .findings[0].kind]" '[1,true,0,"out-of-bounds"]'
}

# lacks NAME REASON TOOL ARGUMENT...
lacks() {
    rm -f "$report"
    run heddle "$3" --json "$report" "${@:4}"
    check_match "$1" "$status $(jq .complete "$report") $(grep incomplete <<<"$err")" "^1 false .*incomplete: .*$2"
}

# These wait for seconds, so they run meanwhile.
in_background() {
    (
        heddle check -- "${@:2}"
        echo "status $?"
    ) &>"$scratch/$1" &
}
in_background endless "$program" exit_in_an_endless_kernel
mkfifo "$scratch/gate"
in_background lingering sh -c 'read -r _ <"$0" &' "$scratch/gate"

finds "a finding needs no descriptor" "$program" no_descriptors
finds "nor does --kernel" --kernel '^fill$' "$program" no_descriptors
finds "nor room on a disk" "$program" no_disk
finds "descriptors may be closed and reused" "$program" reused_descriptors
finds "TMPDIR may be missing" env TMPDIR="$scratch/none" "$program" overrun
finds "an exit waits for queued kernels" --seed 1 "$program" exit_before_an_overrun
finds "a process left in the background is waited for" sh -c '"$0" overrun &' "$program"
check "a process that has nothing more to report may skip its exit handlers" \
    heddle check "$program" quick_exit_when_done
rm "$report"
heddle check --json "$report" "$program" overrun 2>&-
check_json "a closed standard error leaves the report whole" "$report" .errors 1

lacks "no descriptor to load sim" "did not load" check "$program" no_descriptors_at_start
lacks "no memory to load sim" "did not load" check "$program" no_memory_at_start
lacks "another back end" "did not load" check env HEDDLE_DRIVER=cpu "$program" overrun
lacks "no memory to watch a kernel" "memory ran out" check "$program" no_memory
check_json "which is then stopped" "$report" .exit_status 0
lacks "a timeout" "stopped before its end" check env HEDDLE_TIMEOUT=0.05 "$program" endless
lacks "a timeout in a kernel that is left out" "stopped before its end" \
    check --kernel '^fill$' env HEDDLE_TIMEOUT=0.05 "$program" endless
for fault in assertion trap bad_free; do
    lacks "an ignored $fault" "a fault" check "$program" ignored_$fault
done
lacks "a fault in a kernel that is left out" "a fault" check --kernel '^fill$' "$program" ignored_trap
lacks "a profile that a fault cut short" "a fault" profile "$program" ignored_trap
lacks "leaks that were never looked for" "exit handlers" check "$program" quick_exit_with_a_leak
for tool in check profile; do
    lacks "$tool of a killed command" "a signal" $tool "$program" killed_in_a_kernel
    lacks "$tool of a killed child" "was killed" $tool sh -c '"$0" killed_in_a_kernel; true' "$program"
done
lacks "no descriptor to see the host's touches" descriptor profile "$program" managed_without_descriptors
check "a profile survives reused descriptors" heddle profile "$program" reused_descriptors

# This also sends more records than the channel holds at once.
check "a profile of many managed blocks" heddle profile --json "$report" "$program" many_managed
read -r few many <<<"$out"
check "ten times as many take ten times the reads: $few, then $many" test "$few" -gt 0 -a "$many" -le $((12 * few))
check_json "and each is counted" "$report" \
    '[.complete, (.launches | length), ([.managed[].to_device.pages] | add)]' '[true,1100,1100]'

wait
echo >"$scratch/gate"
check_match "an exit does not wait for ever" "$(xargs <"$scratch/endless")" 'incomplete: .*still queued.* status 1$'
check_match "nor does the end of the command" "$(xargs <"$scratch/lingering")" 'incomplete: .*left a process.* status 1$'
tap_done
