#!/usr/bin/env bash
# The stack that compiled code needs, as read from its object file.
# shellcheck source=tests/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

cat >"$scratch/k.cu" <<'CUDA'
extern "C" __global__ void small(int *p) { p[threadIdx.x] = 1; }

// A warp's 48 values take 6,144 bytes, which wait on the stack during the barrier or the call.
#define KEEP_VALUES_DURING(statement)                                    \
    int kept[48];                                                        \
    _Pragma("unroll") for (int i = 0; i < 48; i++) kept[i] = p[i * 256]; \
    statement;                                                           \
    _Pragma("unroll") for (int i = 0; i < 48; i++) p[i * 256 + 1] = kept[i];

extern "C" __global__ void large(int *p) { p += threadIdx.x; KEEP_VALUES_DURING(__syncthreads()) }
__device__ __noinline__ void descend(int *p) { KEEP_VALUES_DURING(if (*p) descend(p + 1)) }
extern "C" __global__ void recursive(int *p) { descend(p + threadIdx.x); }
CUDA
check "the kernels compile" heddle-cc -ptx "$scratch/k.cu" -o "$scratch/k.ptx"

# expect KERNEL CONDITION: on the bytes of all its frames, and of one call.
expect() {
    local frames call
    run "$stage/lib/heddle/heddle-jit" --kernel "$1" --emit stack "$scratch/k.ptx"
    # shellcheck disable=SC2034 # the condition reads them
    read -r frames _ _ call _ <<<"$out"
    if ((status == 0 && ($2))); then pass "$1: $2"; else fail "$1: $2" "$out" "$err"; fi
}

expect small 'frames > 0 && frames < 1024 && call == 0'
expect large 'frames > 6144 && frames < 2 * 6144 && call == 0'
expect recursive 'call > 6144 && frames > call'
tap_done
