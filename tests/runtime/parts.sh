#!/usr/bin/env bash
# A separately compiled program from nvcc, one of whose parts holds only machine code.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
nvcc=$(find_nvcc) || skip_all "nvcc is not installed"
cd "$scratch" || exit 99

cat >machine.cu <<'TEXT'
__device__ int far_word = 3;
__device__ int far_function() { return 4; }
__device__ int hook() { return 5; }
__global__ void far_kernel() {}
TEXT
cat >main.cu <<'TEXT'
#include <stdio.h>
extern __device__ int far_word;
__device__ int far_function();
__global__ void far_kernel();
__device__ __noinline__ __attribute__((weak, nv_weak)) int hook() { return 1; }
__device__ int (*far_pointer)() = far_function;
__managed__ long result;
static __managed__ int unused;

__global__ void sound() { result = 7; }
__global__ void calls() { result = far_function(); }
__global__ void reads() { result = far_word; }
__global__ void points() { result = (long)&far_function; }
__global__ void copies() { result = (long)far_pointer; }
__global__ void hooks() { result = hook(); }

#define SHOW(name, call) call, printf("%s %s\n", name, cudaGetErrorName(cudaGetLastError()))
#define LAUNCH(kernel) SHOW(#kernel, (kernel<<<1, 1>>>(), cudaDeviceSynchronize()))

int main()
{
    void *value;
    LAUNCH(sound), LAUNCH(calls), LAUNCH(reads), LAUNCH(points), LAUNCH(copies), LAUNCH(hooks);
    LAUNCH(far_kernel);
    SHOW("far_word", cudaGetSymbolAddress(&value, far_word));
    SHOW("far_pointer", cudaMemcpyFromSymbol(&value, far_pointer, sizeof value));
    printf("result %ld\n", result);
}
TEXT
check "one part compiles to machine code" "$nvcc" -dc -gencode arch=compute_80,code=sm_80 machine.cu
check "the other has PTX too" "$nvcc" -rdc=true -arch=sm_80 -cudart shared main.cu machine.o -o program
run heddle run ./program
check_equal "each use of the part is an error, and the rest runs" "$out" "sound cudaSuccess
calls cudaErrorInvalidPtx
reads cudaErrorInvalidPtx
points cudaErrorInvalidPtx
copies cudaErrorInvalidPtx
hooks cudaErrorInvalidPtx
far_kernel cudaErrorInvalidDeviceFunction
far_word cudaErrorInvalidSymbol
far_pointer cudaErrorInvalidPtx
result 7"
check_match "a message names the kernel that has no PTX" "$err" "no PTX for .*far_kernel"
check_match "and the variable" "$err" "no PTX for far_word"
check_no_match "but not a variable that is only unused" "$err" "unused"
tap_done
