#!/usr/bin/env bash
# The nvidia-smi on heddle run's path.
# shellcheck disable=SC2317 # run calls the functions
. "$(dirname "$0")/../harness/tap.sh"
cd "$scratch" || exit 99

# A size that no other process's devices have, so that none of them is listed.
size=$((1024 + $$))
export HEDDLE_DEVICES=sm_86:memory=${size}M,sm_75:memory=${size}M
smi=(heddle run nvidia-smi)

run "${smi[@]}"
check_match "the summary has the versions" "$out" 'Driver Version: 580\.0\.0 +CUDA Version: 13\.0'
check_match "and at first no process" "$out" 'No running processes found'
run "${smi[@]}" --version
check_match "--version" "$out" '^CUDA Version +: 13\.0$'
run "${smi[@]}" -L
check_match "-L" "$out" '^GPU 1: Heddle sm_75 \(UUID: GPU-[-0-9a-f]{36}\)$'
run "${smi[@]}" -i 0 --query-gpu=compute_cap,memory.total,power.draw,clocks.sm,ecc.mode.current --format=csv
check_equal "--query-gpu" "$out" "compute_cap, memory.total [MiB], power.draw [W], clocks.current.sm [MHz], ecc.mode.current
8.6, $size MiB, [N/A], 1000 MHz, [N/A]"
run "${smi[@]}" --id=00000000:02:00.0,0 $'--query-gpu=index, memory.free\r' --format=csv,noheader,nounits
check_equal "no header or units, and devices in the order asked for" "$out" "1, $size
0, $size"
run "${smi[@]}" -q -i 1 -d memory,CLOCK
check_match "-q -d has those sections" "$out" "^        Total +: $size MiB\$"
check_no_match "and no others" "$out" 'Product Name|Temperature|01:00'
run "${smi[@]}" topo -m
check_match "topo -m" "$out" $'^GPU1\tPHB\t X \t[0-9]'
run "${smi[@]}" nvlink -s
check_match "nvlink -s" "$status:$out:$err" '^0::.*no NVLinks'

check_status "an unknown field is refused" 2 "${smi[@]}" --query-gpu=colour --format=csv
check_status "an unknown section" 2 "${smi[@]}" -q -d COLOUR
check_status "an unknown device" 6 "${smi[@]}" -i 2
check_status "an interval of 0" 2 "${smi[@]}" -l 0
check_status "two outputs at once" 2 "${smi[@]}" -L -q
check_status "a change of settings" 3 "${smi[@]}" -i 0 -pm 1
check_status "an unknown subcommand" 3 "${smi[@]}" dmon
check_status "a file that cannot be written" 255 "${smi[@]}" -f /dev/full

loop_twice() {
    coproc LOOP { exec "${smi[@]}" -i 1 --query-gpu=index --format=csv -lms 1; }
    local pid=$LOOP_PID
    head -n 3 <&"${LOOP[0]}"
    kill -INT "$pid"
    wait "$pid"
}
run loop_twice
check_equal "a loop has one header, and an interrupt ends it well" "$status $out" $'0 index\n1\n1'

coproc HOLDER { exec -a $'=a,"b" <c>&\n\e\xff\xc3\xa9' "$build_dir/tests/tools/hold-memory"; }
holder=$HOLDER_PID
read -r -u "${HOLDER[0]}"
run "${smi[@]}" --query-compute-apps=pid,name,used_memory,gpu_name --format=csv,noheader
check_equal "a process's name stays one cell of text" "$out" "$holder,\"'=a,\"\"b\"\" <c>&???é\", 24 MiB, Heddle sm_86"
run "${smi[@]}" -q -x
check_among "and is text in XML" "<pid>$holder</pid>
<process_name>=a,\"b\" &lt;c&gt;&amp;???é</process_name>
<used_memory>24 MiB</used_memory>
<used>24 MiB</used>
<product_name>Heddle sm_75</product_name>" "${out//$'\t'/}"
run "${smi[@]}"
check_match "the summary lists it" "$out" "^\\| +0 +N/A +N/A +$holder +C +=a.* 24MiB \\|\$"
run heddle run --devices "sm_89:memory=${size}M" nvidia-smi --query-gpu=memory.used --format=csv,noheader
check_equal "another model is another device" "$out" "0 MiB"
kill -KILL "$holder"
wait "$holder" 2>/dev/null
check_silent "it is gone once killed" "${smi[@]}" --query-compute-apps=pid --format=csv,noheader
tap_done
