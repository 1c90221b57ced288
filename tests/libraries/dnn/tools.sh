#!/usr/bin/env bash
# A program that uses cuDNN builds unedited, gives the same bits on any workers, and can be checked.
# shellcheck source=tests/sim/common.sh
. "$(dirname "$0")/../../sim/common.sh"

nvcc=$(find_nvcc)
program=$source_dir/tests/libraries/dnn/gradients.c
cd "$scratch" || exit 99

check "heddle-cc links cuDNN" heddle-cc "$program" -lcudnn -o gradients
run env -i HEDDLE_THREADS=1 ./gradients
check_match "the program runs" "$status $out$err" '^0 [0-9a-f ]{26}$'
expected=$out
run env HEDDLE_THREADS=5 ./gradients
check_equal "more workers change no bit" "$out$err" "$expected"

if [[ -n $nvcc ]]; then
    cp "$program" gradients.cu
    check "so does the nvcc wrapper, with the headers that it supplies" \
        env HEDDLE_NVCC="$nvcc" heddle run --compiler=nvcc nvcc \
        -I"$stage/libexec/heddle/wrapper/include" gradients.cu -lcudnn -o by_nvcc
    run env -i ./by_nvcc
    check_equal "and that program agrees" "$out$err" "$expected"
else
    skip "the nvcc wrapper" "the toolkit is not installed"
fi

run heddle check --strict -- ./gradients
check_equal "heddle check has nothing to say of right calls" "$status $out$err" "0 $expected"
run heddle check -- ./gradients small
check_match "a tensor that is one element short is a finding" "$err" "out-of-bounds: cudnnConvolutionForward writes"
run heddle check --strict -- ./gradients halves
check_equal "streams may use the gaps of each other's tensors" "$status $err" "0 "
run heddle check -- ./gradients race
check_match "but not their elements" "$err" "race: "
run heddle check -- ./gradients corner
check_match "not even one, in the first of many rows" "$err" "race: .* at offset 112 "
run heddle check --strict -- ./gradients gap
check_equal "though the next is free" "$status $err" "0 "

run heddle run -- printenv TORCH_CUDNN_V8_API_DISABLED TORCH_CUDNN_SDPA_DEPRIORITIZED
check_equal "heddle run keeps PyTorch from the graph API" "$out" $'1\n1'
tap_done
