#!/usr/bin/env bash
# Untouched Make and CMake projects build under `heddle run`, with either compiler, and then run
# with no environment.
. "$(dirname "$0")/../harness/tap.sh"

nvcc=$(find_nvcc)
export HEDDLE_NVCC=$nvcc
unset MAKEFLAGS MFLAGS MAKELEVEL NVCC
cp -R "$source_dir/tests/tools/project" "$scratch/project"
chmod -R u+w "$scratch/project"
cd "$scratch/project" || exit 99

check_output() {
    run "${@:3}"
    check_match "$1" "$out$err" "^$2"
}

for compiler in heddle-cc nvcc; do
    if [[ $compiler == nvcc && -z $nvcc ]]; then
        skip "make and CMake with nvcc" "nvcc is not installed"
        continue
    fi
    under=(heddle run "--compiler=$compiler")
    check "$compiler: make builds" "${under[@]}" make -B -f plain.mk
    check_output "$compiler: native means the device" "42 for 800 on Heddle" ./app

    if ! command -v cmake >/dev/null; then
        skip "$compiler: CMake" "cmake is not installed"
        continue
    fi
    check "$compiler: CMake configures" "${under[@]}" cmake -S . -B "$compiler"
    check "$compiler: CMake builds" "${under[@]}" cmake --build "$compiler"
    check_output "$compiler: the highest target that runs is chosen" "42 for 750 on Heddle" "$compiler/app"
    check_output "$compiler: FindCUDAToolkit finds Heddle" "1 of Heddle" heddle run "$compiler/query"
done

if [[ -n $nvcc ]]; then
    check "an nvcc named by its path builds" heddle run make -B -f plain.mk "NVCC=$nvcc" \
        "TARGETS=-gencode arch=compute_86,code=sm_86"
    check_output "and links to Heddle" "42 for 800 on Heddle" ./app
    check "and takes static libraries with separate compilation" heddle run "$nvcc" -rdc=true -arch=sm_80 \
        main.cu scale.cu -lcudart_static -lcublas_static -o named
    cp "$(type -P printenv)" python3.13
    check_output "CuPy is told of the wrapper" nvcc heddle run ./python3.13 NVCC
    # shellcheck disable=SC2016 # make expands it
    printf 'NVCC ?= nvcc -O2\nall: ; @echo $(%s)\n' NVCC >default.mk
    check_output "but a Makefile keeps its own default" "nvcc -O2" heddle run make -f default.mk
    echo '__global__ void alone() {}' >alone.cu
    heddle run nvcc -dc -Xfatbin -compress=false alone.cu
    heddle run nvcc --cubin --device-link alone.o -o alone.cubin
    check "a cubin that is linked from one object keeps its PTX" grep -q "entry _Z5alonev" alone.cubin
    cat >clock.cu <<'SOURCE'
#include <nvml.h>
#include <stdio.h>
int main()
{
    nvmlDevice_t device;
    unsigned megahertz;
    if (nvmlInit() || nvmlDeviceGetHandleByIndex(0, &device) || nvmlDeviceGetMaxClockInfo(device, NVML_CLOCK_MEM, &megahertz))
        return 1;
    printf("%u\n", megahertz);
}
SOURCE
    HEDDLE_COMPILER=nvcc check "the wrapper has nvml.h, even if the toolkit lacks it" heddle run nvcc clock.cu -lnvidia-ml -o clock
    run ./clock
    check_equal "and links to Heddle's NVML" "$out" 1600
else
    skip "an nvcc named by its path" "nvcc is not installed"
fi

# The wrapper's command line, as a stand-in for NVIDIA's nvcc receives it.
cat >fake-nvcc <<'SCRIPT'
#!/bin/sh
if [ "$1" = --list-gpu-arch ]; then echo compute_61 compute_70 compute_80; else echo "$* $NVCC_APPEND_FLAGS"; fi
SCRIPT
chmod +x fake-nvcc
export HEDDLE_NVCC=$PWD/fake-nvcc
echo '-gencode "arch=compute_75,code=sm_75" -lcudadevrt -DX' >changed.rsp
echo '-DY' >kept.rsp

# check_wrapper ARGUMENTS ARCHITECTURE REMAINING-ARGUMENTS
check_wrapper() {
    local arguments
    read -ra arguments <<<"$1"
    run heddle run nvcc "${arguments[@]}"
    check_match "the wrapper, given $1" "$out" "^-arch=compute_$2 .*-cudart=shared .*-rpath=.*heddle\\W* $3 \$"
}
check_wrapper "a.cu" 80 "a.cu"
check_wrapper "-arch sm_90a -cudart static a.cu" 80 "a.cu"
check_wrapper "--gpu-architecture=sm_35 -code=sm_35 a.cu" 61 "a.cu"
check_wrapper "--generate-code=arch=compute_70,code=[compute_70,sm_70] -gencode arch=compute_86,code=lto_86 -dlto a.cu" 70 "a.cu"
check_wrapper "-optf changed.rsp --options-file kept.rsp a.cu" 75 "-DX --options-file kept.rsp a.cu"
check_wrapper "-cubin sub/a.cu" 80 "-o a.cubin -fatbin sub/a.cu"
check_wrapper "-Xcompiler -arch=x a.o /opt/lib/libcudart_static.a" 80 "-Xcompiler -arch=x a.o -lcudart"
check_wrapper "a.o /opt/lib/libcublas.so.13 -lnccl_static -lnppc -o libcufft.so" 80 "a.o -lcublas -lnccl -lnppc -o libcufft.so"
run heddle run --devices sm_89 nvcc -arch=all a.cu
check_match "the wrapper follows --devices" "$out" "^-arch=compute_89 "
NVCC_APPEND_FLAGS=-DMINE run heddle run heddle run nvcc a.cu
check_match "the wrapper keeps the user's flags" "$out" " a.cu -DMINE \$"
check_status "the wrapper refuses an unknown architecture" 1 heddle run nvcc -arch=gfx90a a.cu
tap_done
