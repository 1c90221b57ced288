#!/bin/bash
# Every planted bug is found at its line with its kind, and no innocent program is blamed.
# shellcheck source=tests/sim/common.sh
. "$(dirname "$0")/common.sh"

bugs=$source_dir/tests/sim/bugs.cu
kinds='out-of-bounds|use-after-free|misaligned|leak|uninitialized|race|barrier|mask|lockstep|registers'

check_bug() {
    local name=$1 label=$2 marks line kind options lines found missing=()
    marks=$(grep -nE "// .*@$name( |\$)" "$bugs")
    read -r line kind options < <(sed -nE \
        "s/^([0-9]+):.*@$name( @[a-z_]+)* ($kinds)( --[^ ]+)?.*/\1 \3\4/p" <<<"$marks")
    # shellcheck disable=SC2086 # $options is one word or none
    run heddle check --devices 2 $options -- "$scratch/bugs" "$name"
    mapfile -t lines < <(cut -d: -f1 <<<"$marks")
    for each in "${lines[@]}"; do
        grep -qE "bugs\.cu:$each([^0-9]|\$)" <<<"$err" || missing+=("$each")
    done
    # Which of two accesses or waits comes first is up to the schedule.
    [[ $kind != race && $name != barrier_other ]] || line=$(IFS='|' && echo "${lines[*]}")
    found=$(grep -oE "^[^ ]*: ($kinds):" <<<"$err")
    if ((status == 1 && ${#missing[@]} == 0)) && grep -qE "bugs\.cu:($line): $kind:" <<<"$found" &&
        ! grep -qv " $kind:" <<<"$found"; then
        pass "$label$name is $kind"
    else
        fail "$label$name is $kind" "status $status; wanted line $line; unnamed: ${missing[*]}" "$err"
    fi
}

check_all() {
    local label=$1 name
    build_cases bugs "${@:2}"
    check_lines "${label}there are at least 30 bugs" 30 "$scratch/bugs"
    for name in $out; do
        check_bug "$name" "$label"
    done
    build_cases innocent "${@:2}"
    check_lines "${label}there are at least 10 innocent programs" 10 "$scratch/innocent"
    innocents=$out
    for name in $innocents; do
        run heddle check --strict --devices 2 -- "$scratch/innocent" "$name"
        check_equal "$label$name is innocent" "$status$err" 0
    done
}

check_all ""
for name in $innocents; do
    run heddle check --strict --strict-host --seed 7 --devices 2 -- "$scratch/innocent" "$name"
    check_equal "$name is innocent when shuffled" "$status$err" 0
done

report=$scratch/report.json
run heddle check --json "$report" -- "$scratch/bugs" write_past_end
check_match "a finding names the kernel, block and thread" "$err" \
    '^    in copy\(int\*, int const\*\), block \(0,0,0\), thread \(32,0,0\)$'
check_match "and the allocation" "$err" \
    '^    allocation: 128 bytes of device memory at 0x[0-9a-f]+, allocated at .*cases\.cuh:[0-9]+$'
check_json "so does the JSON" "$report" \
    '[.errors, .warnings, .exit_status, (.findings[0] | .kind, .kernel, .thread, .allocation.bytes)]' \
    '[1,0,0,"out-of-bounds","copy(int*, int const*)",[32,0,0],128]'

# shellcheck disable=SC2016 # the inner shell expands $0
run heddle check --json "$report" -- sh -c '"$0" host_pointer; "$0" host_pointer' "$scratch/bugs"
check_json "repeats are folded, across processes too" "$report" '[.findings[].count]' '[32]'

for name in leak warp_synchronous many_registers; do
    check_status "$name alone leaves the status at 0" 0 heddle check -- "$scratch/bugs" "$name"
    check_match "but is shown" "$err" ' \(warning\)$'
done
check_status "with no finding the status is the command's" 2 heddle check -- "$scratch/bugs" unknown
check "lanes may wait for each other since Volta" heddle check --strict -- "$scratch/bugs" lanes_spin
check "--kernel leaves out what does not match" heddle check --kernel '^fill$' -- "$scratch/bugs" race_warps
check_status "and matches demangled names" 1 heddle check --kernel '^reverse$' -- "$scratch/bugs" race_warps
check "what cpu's kernels write counts as initialized" \
    heddle check --kernel move_vectors -- "$scratch/innocent" vector_by_components
run heddle run --driver sim -- "$scratch/bugs" write_past_end
check_match "sim by itself prints findings" "$err" 'bugs\.cu:[0-9]+: out-of-bounds: write'

check_status "--strict-host excludes --kernel" 2 heddle check --strict-host --kernel k -- true
check_status "a bad pattern is refused" 2 heddle check --kernel '(' -- true
check_status "a bad seed is refused" 2 heddle check --seed x -- true
check_status "so is a file that cannot be written" 2 heddle check --json "$scratch/no/such" -- true
check_status "a missing command is the shell's 127" 127 heddle check -- no-such-command
run heddle check -- true
check_match "a command that never uses CUDA is pointed out" "$err" 'never used CUDA'

if nvcc=$(find_nvcc); then
    check_all "with nvcc, " heddle run -- "$nvcc" -lineinfo -g
else
    skip "programs built by nvcc" "nvcc is not installed"
fi
tap_done
