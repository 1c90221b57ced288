#!/bin/bash
# heddle profile's known answers and outputs, and the orders that --seed gives.
# shellcheck source=tests/sim/common.sh
. "$(dirname "$0")/common.sh"

build_cases measured
report=$scratch/report.json

# profile CASE [OPTION...]
profile() {
    check "profile $*" heddle profile --json "$report" "${@:2}" -- "$scratch/measured" "$1"
}

expect() {
    check_json "$1" "$report" "$2" "$3"
}

line_marked() {
    grep -n "// @$1\$" "$source_dir/tests/sim/measured.cu" | cut -d: -f1
}

profile counts
check_equal "the program's stdout is left alone" "$status$out" 0
check_match "the summary leads with the costliest lines" "$(head -n 1 <<<"$err")" '^Costliest lines'
check_match "and says what to try" "$err" '^ +try: '
check_match "and that it is a model" "$err" 'not calibrated against hardware'
expect "33 threads use 33/64 of the lanes, and 12 use 12/32" \
    '[.launches[0, 1].counts.lane_efficiency * 64]' '[33,24]'
# Each launch also stores one aligned line.
expect "aligned, shifted and strided loads touch 1, 2 and 32 lines" \
    '[.launches[2, 3, 4].counts.global_lines - 1]' '[1,2,32]'
expect "and 4, 5 and 32 sectors" '[.launches[2, 3, 4].counts.global_sectors - 4]' '[4,5,32]'
expect "a line has the sum over its kernel's launches" \
    ".kernels[].lines[] | select(.line == $(line_marked load)).counts | [.global_requests, .global_lines]" '[3,35]'
expect "a column conflicts 32 ways; a padded one, a broadcast and doubles do not" \
    '[.launches[5, 6, 7, 8].counts | [.worst_bank_ways, .bank_conflicts, .barriers]]' \
    '[[32,31,1],[1,0,1],[1,0,1],[1,0,1]]'
expect "divergence, constants, atomics and local memory" \
    '.launches[9].counts | [.divergent_branches, .constant_replays, .atomic_replays, .local_bytes]' \
    '[1,7,3,192]'
expect "half the lanes do the atomic" \
    ".kernels[].lines[] | select(.line == $(line_marked atomic)).counts.lane_efficiency" 0.5
expect "lines' shares add up" '[.kernels[].lines[].share] | add * 1000 | round' 1000
expect "a launch has its occupancy" '.launches[1].occupancy | [.occupancy, .limited_by]' '[0.5,["blocks"]]'

profile matrices
expect "a matrix of 8 registers is loaded and stored in 16 requests, and its page migrates" \
    '.launches[0] | [.counts.global_requests, .migrated_pages]' '[16,1]'
expect "ldmatrix's rows conflict if they lie in the same banks" \
    '[.launches[1, 2].counts | [.shared_requests, .bank_conflicts]]' '[[1,0],[1,7]]'

profile counts --kernel 'tile_reader<33>'
expect "--kernel profiles only what matches" '[.launches[].kernel]' '["void tile_reader<33>(float*, int, int)"]'

# Instructions issued in a hundred cycles, for 1, 2, 4, 8, 16 and 32 warps.
throughput='[.launches[] | .stalls.issuing / .cycles * 100 | round]'
profile latency --alu-latency 16 --memory-latency 400 --sector-cycles 1
expect "throughput rises with warps until 16 hide a latency of 16" \
    "${throughput}[:6] | [.[0] == 6, .[1] == 13, .[2] == 25, .[3] == 50, .[4] > 98, .[5] > 98] | all" true
expect "32 warps cannot hide memory's" "${throughput}[6:] | . == sort and .[5] > 15 and .[5] < 25" true
expect "a chain of 32 loads takes 32 latencies, and its arithmetic" \
    '.launches[6].cycles / 32 | . >= 400 and . <= 400 + 4 * 16' true
expect "the stalls name the reason" '[.launches[0, 6].stalls | to_entries | max_by(.value).key]' \
    '["arithmetic","memory_latency"]'
profile latency --memory-latency 800
expect "memory's latency can be set" '.launches[6].cycles / 32 | . >= 800 and . < 900' true

profile spills
expect "values beyond the bound's budget spill" \
    '.launches[0].occupancy | [.registers, .spilled_registers >= 36, .spilled_registers < 48]' '[64,true,true]'

profile managed --devices 2
if [[ $(jq '.managed[0].host_watched' "$report") == false ]]; then
    skip "managed pages migrate" "this system has no page map"
else
    expect "managed pages migrate when their user changes" \
        '.managed[0] | [.to_device, .to_host, .between_devices | .pages]' '[5,2,1]'
fi
expect "a second launch finds its pages in place" '[.launches[0, 1].migrated_pages]' '[4,0]'

profile streams --trace "$scratch/trace.json" --html "$scratch/report.html"
check_json "the trace has a track for each stream" "$scratch/trace.json" \
    '[.traceEvents[] | select(.ph == "M") | .args.name | sub(" [0-9]+$"; "")]' \
    '["device","stream","stream","stream","host","ranges"]'
# shellcheck disable=SC2016 # this variable is jq's
expect "a range spans the work queued within it" \
    '[.timeline[] | select(.kind == "kernel")] as $kernels | .ranges[] |
     [.name, .start_ns == $kernels[0].start_ns, .end_ns == $kernels[1].end_ns]' '["<b>kernels</b>",true,true]'
# shellcheck disable=SC2016 # these variables are jq's
check_json "streams overlap there, and a wait holds a kernel back" "$scratch/trace.json" \
    'def slice($name): first(.traceEvents[] | select(.name | contains($name)));
     slice("copy to device") as $copy | [slice("straight").ts == $copy.ts, $copy.dur,
        (slice("hostile<script<int> >").ts - $copy.ts - $copy.dur | fabs < 1e-6)]' '[true,1.024,true]'

# The page forbids scripts, so the copy that the browser measures has that one line taken out.
if browser=$(command -v chromium || command -v chromium-browser); then
    {
        grep -v Content-Security-Policy "$scratch/report.html"
        echo "<script>$(<"$source_dir/tests/sim/measure_page.js")</script>"
    } >"$scratch/page.html"
    run "$browser" --headless --no-sandbox --disable-gpu --disable-background-networking \
        --user-data-dir="$scratch/browser" --window-size=1000,800 --dump-dom "file://$scratch/page.html"
    check_equal "in a browser the page has its parts, and source stays text" \
        "$(sed -n 's/.*<output>\(.*\)<\/output>.*/\1/p' <<<"$out")" \
        "foreign=0 source=true name=true shaded=2 curves=2 slices=6 links=true fits=true"
else
    skip "the page in a browser" "chromium is not installed"
fi

# order SEED: prints the order of streams, blocks and warps, a line each.
order() {
    heddle check --seed "$1" -- "$scratch/measured" order
}

orders=$(for seed in 1 2 3 4; do order $seed | paste -s; done)
check_equal "a seed repeats its run" "$(for seed in 1 2 3 4; do order $seed | paste -s; done)" "$orders"
field=0
for what in streams blocks warps; do
    check "seeds shuffle $what" test "$(cut -f $((++field)) <<<"$orders" | sort -u | wc -l)" -ge 3
done
check_equal "and lose none" "$(order 1 | tr ' ' '\n' | sort -n | xargs)" \
    "0 0 0 1 1 2 2 3 3 4 4 5 5 10 20 30 40 50"

check_status "a latency of 0 is refused" 2 heddle profile --alu-latency 0 -- true
check_status "the status is the command's" 2 heddle profile -- "$scratch/measured" unknown
tap_done
