#!/usr/bin/env bash
# The benchmark, on small problems: its kernels give the right results. Its times are not looked at.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

bench=$build_dir/tools/bench/heddle-bench
small=(--peers none --compilers heddle-cc --rounds 1 --shrink 8)

check "every kernel is right on both engines" "$bench" "${small[@]}" --rows interpreter
check_match "the last one is in the table" "$out" '^binary_search +[0-9.]+ +[0-9.]+x'
check "the rows that need no peer run" "$bench" "${small[@]}" --rows bandwidth,startup,growth
check_match "they are judged" "$out" '^time for 10 times the streams .* (met|MISSED)'
check "a build is compared with another" "$bench" "${small[@]}" --kernels scan --baseline "$build_dir"
check_match "that is judged too" "$out" "^time against the baseline's.* (met|MISSED)"
check_match "and so are its launches" "$out" "^10,000 queued launches, against the baseline.* (met|MISSED)"
check_status "a folder with no build is refused" 2 "$bench" --baseline "$scratch"
check_status "a runtime that fails makes it fail" 1 \
    env HEDDLE_DEVICES=nonsense "$bench" "${small[@]}" --kernels scan
check_status "an unknown kernel is refused" 2 "$bench" --kernels scan,nonsense
tap_done
