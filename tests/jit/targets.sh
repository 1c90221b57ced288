#!/usr/bin/env bash
# The code for processors with narrower vectors agrees with the interpreter too.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

compare=("$build_dir/tests/programs/compare_engines" --brief --statements 12)
check "the compiler lists its levels" "$stage/lib/heddle/heddle-jit" --levels
mapfile -t levels <<<"$out"
read -r lowest tested_bytes _ <<<"${levels[0]}"
check "$lowest" env HEDDLE_JIT_TARGET=" ${lowest^^} " "${compare[@]}" 1000 15

for line in "${levels[@]:1}"; do
    read -r level bytes runs <<<"$line"
    if [[ $runs == no ]]; then
        run env HEDDLE_JIT_TARGET="$level" "${compare[@]}" 1 1
        check_match "$level, which the processor lacks, is refused" "$err" \
            "HEDDLE_JIT_TARGET=$level is not valid: .*this processor runs no higher level"
    # Where the highest level runs, all the other tests use it.
    elif ((bytes > tested_bytes)) && [[ $line != "${levels[-1]}" ]]; then
        check "$level" env HEDDLE_JIT_TARGET="$level" "${compare[@]}" 2000 40
        tested_bytes=$bytes
    fi
done
tap_done
