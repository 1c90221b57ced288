#!/usr/bin/env bash
# A library with no PTX is explained once, in words that suit whoever has it.
. "$(dirname "$0")/../harness/tap.sh"
cd "$scratch" || exit 99

# Each image is a fatbin with one entry, of machine code or of PTX for the next device.
cat >library.c <<'SOURCE'
#include <cuda_runtime_api.h>
#include <stdint.h>
void **__cudaRegisterFatBinary(const void *wrapper);
void __cudaRegisterFunction(void **, const void *, const char *, const char *, int, void *, void *, void *, void *, void *);
static const uint32_t fatbin[] = {0xBA55ED50, 0x100001, 72, 0, 0x1010000 | KIND, 64, 8, 0, 0, 0, 0, ARCHITECTURE, [21] = 0};
static const struct { uint32_t magic, version; const void *data, *parts; } wrapper = {0x466243B1, 1, fatbin};
int run(void)
{
    static char stubs[3];
    int refused = 0;
    for (int i = 0; i < 3; i++) {
        __cudaRegisterFunction(__cudaRegisterFatBinary(&wrapper), &stubs[i], "k", "k", -1, 0, 0, 0, 0, 0);
        refused += cudaLaunchKernel(&stubs[i], (dim3){1, 1, 1}, (dim3){1, 1, 1}, 0, 0, 0) == cudaErrorNoKernelImageForDevice;
    }
    return refused;
}
SOURCE
echo 'int run(void); int main(void) { return run(); }' >main.c

# launch_from FILE KIND ARCHITECTURE
launch_from() {
    mkdir -p "$(dirname "$1")"
    cc -shared -fPIC -I"$source_dir/include" "-DKIND=$2" "-DARCHITECTURE=$3" library.c "$stage/lib/heddle/libcudart.so.13" -o "$1"
    cc main.c "$PWD/$1" "-Wl,-rpath-link,$stage/lib/heddle" -o program
    run heddle run ./program
    check_equal "$1: each launch fails, and there is one message" "$status $(grep -c '^heddle:' <<<"$err")" "3 1"
}
launch_from mine/libkernels.so 2 80
check_match "one's own library is to be rebuilt" "$err" "Rebuild $PWD/mine/libkernels.so with -gencode"
launch_from site-packages/torch/lib/libtorch_cuda.so 2 80
check_match "PyTorch's user gets a command" "$err" "^ +CONDA_OVERRIDE_CUDA=.* create .*pytorch="
check_among "which installs the build that is tested" "$(grep -o "pytorch=[^']*" <<<"$err")" \
    "$(tr ' ' '\n' <"$source_dir/tests/clients/packages")"
check_no_match "and is not told to rebuild" "$err" "[Rr]ebuild"
launch_from dist-packages/torchlike/_C.so 2 80
check_match "another package is named" "$err" "package torchlike holds"
check_no_match "and its user is not told to rebuild" "$err" "[Rr]ebuild"
launch_from site-packages/newer/_C.so 1 90
check_match "a package for a newer device needs only that" "$err" 'Use --devices sm_90 \(HEDDLE_DEVICES=sm_90\)$'
tap_done
