#!/usr/bin/env bash
# The code for processors with narrower vectors agrees with the interpreter too.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

compare=("$build_dir/tests/programs/compare_engines" --brief --statements 12)
check "x86-64" env HEDDLE_JIT_TARGET=' X86-64 ' "${compare[@]}" 1000 15
if grep -qw avx2 /proc/cpuinfo; then
    check "x86-64-v3" env HEDDLE_JIT_TARGET=x86-64-v3 "${compare[@]}" 2000 40
else
    skip "x86-64-v3" "this processor lacks AVX2"
fi
if grep -qw avx512vl /proc/cpuinfo; then
    skip "a level that the processor lacks is refused" "this processor has AVX-512"
else
    run env HEDDLE_JIT_TARGET=x86-64-v4 "${compare[@]}" 1 1
    check_match "a level that the processor lacks is refused" "$err" \
        'HEDDLE_JIT_TARGET=x86-64-v4 is not valid: .*this processor runs no higher level'
fi
tap_done
