// What the groups are made of: ranks, barriers in memory, and the movement of any value.
#ifndef HEDDLE_GROUPS_MECHANISMS_H
#define HEDDLE_GROUPS_MECHANISMS_H

#include <cuda_runtime.h>

namespace cooperative_groups
{
namespace __details
{

constexpr unsigned __all_lanes = 0xFFFFFFFF;

template <class _Type> using __value_t = typename __heddle::__decayed<_Type>::type;

// Ends the kernel with a message unless a rule of use holds.
__HEDDLE_INTRINSIC void __require(bool __holds, const char *__rule, const char *__function)
{
    if (__builtin_expect(!__holds, false))
        __assertfail(__rule, "cooperative_groups.h", 0, __function, sizeof(char));
}

__HEDDLE_INTRINSIC unsigned __rank_in_block()
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__HEDDLE_INTRINSIC unsigned __block_size()
{
    return blockDim.x * blockDim.y * blockDim.z;
}

__HEDDLE_INTRINSIC unsigned long long __block_rank()
{
    return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

__HEDDLE_INTRINSIC unsigned long long __block_count()
{
    return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
}

__HEDDLE_INTRINSIC unsigned __lane()
{
    return __rank_in_block() % 32;
}

__HEDDLE_INTRINSIC unsigned __rank_among(unsigned __lanes)
{
    return __popc(__lanes & ((1u << __lane()) - 1));
}

// Moves a value of any type between lanes, a word at a time.
template <class _Type, class _Shuffle>
__HEDDLE_INTRINSIC _Type __by_words(_Type __value, _Shuffle __shuffle)
{
    unsigned __words[(sizeof(_Type) + 3) / 4] = {};
    __builtin_memcpy(__words, __builtin_addressof(__value), sizeof(_Type));
#pragma unroll
    for (unsigned &__word : __words)
        __word = __shuffle(__word);
    __builtin_memcpy((void *)__builtin_addressof(__value), __words, sizeof(_Type));
    return __value;
}

// A tile wider than a warp meets in memory, where each warp of the block has one of these.
struct __warp_slot {
    unsigned long long __value;
    unsigned __arrivals;
};

// Every thread of the block calls this before the slots are used.
__HEDDLE_INTRINSIC void __reset_slots(__warp_slot *__slots)
{
    __syncthreads();
    if (__lane() == 0)
        __slots[__rank_in_block() / 32].__arrivals = 0;
    __syncthreads();
}

// A tile counts arrivals in the slot of its middle warp, which is the middle of no other tile of
// any size. The count only rises: each multiple of the tile's warps ends a phase.
// A collective waits several times, and each copy of a loop that waits is costly to compile.
__device__ inline __attribute__((__noinline__, __nodebug__)) void __sync_warps(__warp_slot *__slots,
                                                                               unsigned __warps)
{
    unsigned *__arrivals = &__slots[(__rank_in_block() / 32 & -__warps) + __warps / 2].__arrivals;
    unsigned __before = 0;
    __syncwarp();
    __threadfence_block();
    if (__lane() == 0)
        __before = atomicAdd(__arrivals, 1);
    unsigned __goal = (__shfl_sync(__all_lanes, __before, 0) | (__warps - 1)) + 1;
    while ((int)(*(volatile unsigned *)__arrivals - __goal) < 0) {
    }
    __threadfence_block();
    __syncwarp();
}

// The driver gives a cooperative launch this, and others null.
struct __grid_workspace {
    unsigned __size, __barrier;
};

__HEDDLE_INTRINSIC __grid_workspace *__find_workspace()
{
    unsigned __high, __low;
    asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(__high), "=r"(__low));
    return (__grid_workspace *)((size_t)__high << 32 | __low);
}

// The blocks' contributions to the barrier add up to this bit, so the last arrival flips it.
constexpr unsigned __phase_bit = 1u << 31;

__HEDDLE_INTRINSIC unsigned __arrive_at_grid()
{
    __grid_workspace *__workspace = __find_workspace();
    unsigned __before = 0;
    __require(__workspace, "a grid synchronizes only if launched by cudaLaunchCooperativeKernel",
              "grid_group::sync");
    __syncthreads();
    if (__rank_in_block() == 0) {
        __threadfence();
        unsigned __share = __block_rank() == 0 ? __phase_bit - (__block_count() - 1) : 1;
        __before = atomicAdd(&__workspace->__barrier, __share);
    }
    return __before;
}

__HEDDLE_INTRINSIC void __wait_for_grid(unsigned __before)
{
    if (__rank_in_block() == 0) {
        volatile unsigned *__barrier = &__find_workspace()->__barrier;
        while (!((*__barrier ^ __before) & __phase_bit)) {
        }
        __threadfence();
    }
    __syncthreads();
}

struct __access; // builds groups and reads their private parts; see partition.h

} // namespace __details
} // namespace cooperative_groups

#endif
