#!/bin/bash
# heddle occupancy, against answers worked by hand and against the toolkit's calculator.
# shellcheck source=tests/sim/common.sh
. "$(dirname "$0")/common.sh"

run heddle occupancy --model sm_80 --block 256 --registers 64
check_match "registers limit" "$out" '^occupancy 50% on sm_80: 4 blocks, 32 of 64 warps per SM, limited by registers$'
check_match "and fewer would help" "$out" '^48 registers a thread would fit 40 warps$'
run heddle occupancy --model SM_86 --block 128 --shared 48K
check_match "shared memory limits" "$out" ' 2 blocks, 8 of 48 warps per SM, limited by shared memory$'
HEDDLE_DEVICES=ascend heddle occupancy --block 2048 --registers 16 --json >"$scratch/answer.json"
check_json "the model defaults to the first device's" "$scratch/answer.json" '[.model, .occupancy]' '["ascend",1]'

check_status "a block size is needed" 2 heddle occupancy
check_status "a block too large is refused" 2 heddle occupancy --block 1025
check_status "an unknown model is refused" 2 heddle occupancy --block 32 --model sm_10
check_match "and the known ones are listed" "$err" 'sm_75, sm_80'

if nvcc=$(find_nvcc) && include=$(dirname "$(realpath "$nvcc")")/../include && [[ -r $include/cuda_occupancy.h ]]; then
    check "the reference builds" g++ -isystem "$include" "$source_dir/tests/sim/occupancy_reference.cpp" -o "$scratch/reference"
    expected=$("$scratch/reference")
    actual=$(while read -r model threads registers shared _; do
        heddle occupancy --json --model "$model" --block "$threads" --registers "$registers" --shared "$shared"
    done <<<"$expected" | jq -r '"\(.model) \(.threads) \(.registers) \(.shared_bytes) \(.blocks_per_sm)"')
    check_equal "it gives 240 cases" "$(wc -l <<<"$expected")" 240
    check_equal "occupancy agrees with cuda_occupancy.h" "$actual" "$expected"
else
    skip "occupancy agrees with cuda_occupancy.h" "the toolkit is not installed"
fi
tap_done
