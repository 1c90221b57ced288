#!/usr/bin/env bash
# What other people's packages are told: above all, to keep what they cache apart from a GPU's.
. "$(dirname "$0")/../harness/tap.sh"
cd "$scratch" || exit 99
mark=made-under-heddle
folders=(TRITON_CACHE_DIR TORCHINDUCTOR_CACHE_DIR PYTORCH_KERNEL_CACHE_PATH TORCH_EXTENSIONS_DIR CUPY_CACHE_DIR
    NUMBA_CACHE_DIR WARP_CACHE_PATH VLLM_CACHE_ROOT)
others=(JAX_COMPILATION_CACHE_DIR CACHEDB TORCH_COMPILE_CACHE_KEY_TAG)
unset "${folders[@]}" "${others[@]}" XDG_CACHE_HOME TRITON_HOME PYTORCH_NO_CUDA_MEMORY_CACHING
export HOME=$scratch/home TMPDIR=$scratch HEDDLE_CACHE_DIR=$scratch/cache

check_equal "each cache is inside its usual folder" "$(heddle run printenv "${folders[@]}")" \
    "$(printf "%s/$mark\n" "$HOME/.triton/cache" "$TMPDIR/torchinductor_$UID" "$HEDDLE_CACHE_DIR/pytorch" \
        "$HOME/.cache/torch_extensions" "$HOME/.cupy/kernel_cache" "$HOME"/.cache/{numba,warp,vllm})"
check_equal "which the clients' other variables move" \
    "$(XDG_CACHE_HOME=/x TRITON_HOME=/t heddle run printenv TRITON_CACHE_DIR NUMBA_CACHE_DIR CACHEDB)" \
    "/t/.triton/cache/$mark"$'\n'"/x/numba/$mark"$'\n'"/x/tinygrad/cache.db.$mark"
check_equal "an empty variable counts as unset" "$(CUPY_CACHE_DIR='' heddle run printenv CUPY_CACHE_DIR)" \
    "$HOME/.cupy/kernel_cache/$mark"
check_status "a cache that is off stays off" 1 heddle run printenv JAX_COMPILATION_CACHE_DIR
check_equal "PyCUDA's is switched off" "$(heddle run printenv PYCUDA_DISABLE_CACHE)" 1
check_equal "another program's CACHEDB is left alone" "$(CACHEDB=kind://name heddle run printenv CACHEDB)" kind://name
check "PyTorch's is made for it" test -d "$HEDDLE_CACHE_DIR/pytorch/$mark"
check_equal "and leaves Heddle's cache private" "$(stat -c %a "$HEDDLE_CACHE_DIR")" 700
check_status "with no cache of Heddle's, it is not put where others can write" 1 \
    env -u HEDDLE_CACHE_DIR -u HOME heddle run printenv PYTORCH_KERNEL_CACHE_PATH
check "the others are left to their clients" test ! -e "$HOME"

shared="$scratch/our team's/heddle"
for name in "${folders[@]}" "${others[@]}"; do export "$name=$shared"; done
expected=$(for name in "${folders[@]}" JAX; do echo "$shared/$mark"; done; echo "$shared.$mark"; echo "$shared$mark")
show=(printenv "${folders[@]}" "${others[@]}")
for command in run check profile; do
    check_equal "heddle $command keeps out of a shared folder" "$(heddle $command "${show[@]}" 2>/dev/null)" "$expected"
done
check_equal "a nested run uses the same ones" "$(heddle run heddle run "${show[@]}")" "$expected"
check_equal "and so does heddle env, however often" "$(eval "$(heddle env)" && eval "$(heddle env)" && "${show[@]}")" "$expected"
check_equal "a folder that is chosen inside a run is kept out of too" \
    "$(heddle run env CUPY_CACHE_DIR=/other heddle run printenv CUPY_CACHE_DIR)" "/other/$mark"

check_equal "heddle check has PyTorch allocate each tensor by itself" \
    "$(heddle check printenv PYTORCH_NO_CUDA_MEMORY_CACHING 2>/dev/null)" 1
check_equal "unless it is told not to" \
    "$(PYTORCH_NO_CUDA_MEMORY_CACHING=0 heddle check printenv PYTORCH_NO_CUDA_MEMORY_CACHING 2>/dev/null)" 0
check_status "heddle run does not" 1 heddle run printenv PYTORCH_NO_CUDA_MEMORY_CACHING

# Enough of CuPy to say what it allocates with.
mkdir -p python/cupy
echo 'print("the usual one ran")' >python/sitecustomize.py
cat >python/cupy/__init__.py <<'PYTHON'
from types import SimpleNamespace as Object
stream = Object(is_capturing=lambda: False)
cuda = Object(allocate=lambda size: "pool", get_current_stream=lambda: stream, Memory=str, MemoryPointer=lambda m, _: m)
cuda.get_allocator = lambda: cuda.allocate
cuda.set_allocator = lambda allocate: setattr(cuda, "allocate", allocate)
PYTHON
allocate='import cupy; print(cupy.cuda.allocate(40)); cupy.stream.is_capturing = lambda: True; print(cupy.cuda.allocate(40))'
if command -v python3 >/dev/null; then
    check_equal "heddle check has CuPy allocate each array by itself, except in a capture" \
        "$(PYTHONPATH=python heddle check heddle check python3 -B -c "$allocate" 2>/dev/null)" $'the usual one ran\n40\npool'
fi

cat >asker.c <<'C'
#include <nvrtc.h>
#include <stdio.h>
int main(void) {
    int major, minor;
    return nvrtcVersion(&major, &minor) || printf("%d.%d", major, minor) < 0;
}
C
check "a program links with NVRTC" heddle-cc asker.c -lnvrtc -o asker
cp asker libtorch_cuda.so
check_equal "only PyTorch is told of a version that no GPU's cache has" "$(./asker) $(./libtorch_cuda.so)" "13.0 13.100"

cat >version.c <<'C'
#include <dlfcn.h>
#include <nvJitLink.h>
#include <stdio.h>
int main(int argc, char **argv) {
    unsigned major, minor;
    return (argc > 1 && !dlopen(argv[1], RTLD_NOW)) || nvJitLinkVersion(&major, &minor) || printf("%u.%u", major, minor) < 0;
}
C
mkdir numba_cuda
check "a program links with nvJitLink" heddle-cc version.c -lnvJitLink_static -o version
check "and something stands for numba-cuda" cc -shared -x c /dev/null -o numba_cuda/extension.so
check_equal "only numba-cuda is told of a version without LTO" "$(./version) $(./version ./numba_cuda/extension.so)" "13.0 12.2"

mkdir package
echo '#error this copy needs what only NVIDIA has built in' | tee package/cuda_fp16.h >package/cuda_fp16.hpp
echo '#include <cuda_fp16.h>' >package/own.h
printf '#include <own.h>\n__global__ void k(__half *x) { *x = *x * *x; }\n' >half.cu
check "NVRTC's sources get Heddle's cuda_fp16.h before a package's copy" heddle-cc --freestanding -Ipackage -ptx half.cu
check_equal "run turns off llama.cpp's fusion" "$(heddle run printenv GGML_CUDA_DISABLE_FUSION)" 1
# shellcheck disable=SC2016 # the inner shell expands it
check_match "but check leaves its race to be found" \
    "$(heddle check sh -c 'echo "fusion ${GGML_CUDA_DISABLE_FUSION-stays}"' 2>&1)" '^fusion stays$'
tap_done
