#!/usr/bin/env bash
# heddle-ptxas, called as Triton calls it.
. "$(dirname "$0")/../harness/tap.sh"
cd "$scratch" || exit 99
ptxas=$(heddle run printenv TRITON_PTXAS_PATH)

check_equal "Triton is given it for every architecture" \
    "$(TRITON_PTXAS_BLACKWELL_PATH=/bin/true heddle run printenv TRITON_PTXAS_BLACKWELL_PATH)" "$ptxas"
check_match "its version has a release for Triton to read" "$("$ptxas" --version)" 'release 12\.9,'
check_match "and a name that sets Triton's keys apart" "$("$ptxas" --version)" Heddle

# (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24 if it is fused, and otherwise 0.
cat >k.ptx <<'PTX'
.version 8.0
.target sm_80
.address_size 64
.visible .entry k(.param .u64 out) {
    .reg .f32 x, y; .reg .b64 a;
    mov.f32 x, 0f3F800800; mul.f32 y, x, x; add.f32 x, y, 0fBF801000;
    ld.param.u64 a, [out]; st.global.f32 [a], x;
}
PTX
cat >load.c <<'C'
#include "cuda.h"
#include <stdio.h>
int main(int argc, char **argv) {
    CUcontext context; CUmodule module; CUfunction kernel; CUdeviceptr out; float result;
    return argc != 2 || cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
           cuModuleLoad(&module, argv[1]) || cuModuleGetFunction(&kernel, module, "k") || cuMemAlloc(&out, 4) ||
           cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, (void *[]){&out}, 0) ||
           cuMemcpyDtoH(&result, out, 4) || printf("%a\n", result) < 0;
}
C
# shellcheck disable=SC2016 # the inner shell expands them
check "a launcher builds with only the folders that Triton is given" heddle run sh -c \
    'cc load.c -o load -I"$TRITON_CUDART_PATH" -L"$TRITON_LIBCUDA_PATH" -l:libcuda.so.1 -MD -Wl,--allow-shlib-undefined'
check_match "and takes Heddle's header" "$(<load.d)" 'include/heddle/cuda\.h'

check "it assembles" "$ptxas" -lineinfo -v --regAllocOptLevel=2 --gpu-name=sm_90a k.ptx -o k.cubin
check_match "-v describes the kernel" "$err" 'k: about [0-9]+ registers'
check_equal "the cubin is ELF" "$(head -c 4 k.cubin)" $'\177ELF'
check_equal "and runs" "$(heddle run ./load k.cubin)" 0x1p-24
check_match "heddle inspect reads it" "$(heddle inspect k.cubin)" '\bk\b'
check_silent "values may be words of their own" "$ptxas" --fmad false --opt-level 0 -arch sm_80 -o unfused.cubin k.ptx
check_equal "--fmad false rounds the product" "$(heddle run ./load unfused.cubin)" 0x0p+0
{ printf '\357\273\277' && sed 's/$/\r/' k.ptx; } >saved.ptx
check_silent "a byte-order mark and CRLF do no harm" "$ptxas" -maxrregcount=40 saved.ptx
check_match "a limit on registers is kept" "$(tr -d '\0' <elf.o | grep -a maxnreg)" 'maxnreg 40'
check "an unknown option is passed over" "$ptxas" --novel=1 k.ptx
check_match "with a warning" "$err" "warning: .*'--novel=1'"

# refuses WHAT MESSAGE ARGUMENT...
refuses() {
    check_status "$1 is refused" 255 "$ptxas" -o refused.cubin "${@:3}"
    check_match "and named" "$err" "$2"
}
sed 's/mul.f32/frobnicate.f32/' k.ptx >unknown.ptx
sed 's/add.f32 x, y/add.f32 x, z/' k.ptx >undeclared.ptx
refuses "an unknown instruction" 'unknown.ptx: line 6: .*frobnicate' unknown.ptx
refuses "an undeclared register" 'undeclared.ptx: line 6: ' undeclared.ptx
refuses "an empty file" 'version' /dev/null
refuses "a missing file" 'absent.ptx: .*No such file' absent.ptx
refuses "an older GPU" 'sm_80, which sm_75' --gpu-name=sm_75 k.ptx
refuses "a bad value" "'maybe'" --fmad=maybe k.ptx
refuses "an option whose effect would be lost" 'options-file' --options-file more k.ptx
check "a refusal leaves no output" test ! -e refused.cubin
check_status "a full disk is an error" 255 "$ptxas" k.ptx -o /dev/full

if nvcc=$(find_nvcc); then
    echo '__global__ void k() {}' >k.cu
    check "NVIDIA's nvcc keeps its own" heddle run "$nvcc" -c -v k.cu
    check_no_match "and never meets this one" "$err" heddle-ptxas
else
    skip "NVIDIA's nvcc keeps its own" "nvcc is not installed"
fi
tap_done
