// threadIdx, blockIdx, blockDim, gridDim and warpSize.
#ifndef HEDDLE_DEVICE_BUILTIN_VARIABLES_H
#define HEDDLE_DEVICE_BUILTIN_VARIABLES_H

#include <heddle/device/base.h>

#define __HEDDLE_READ_GRID(name, axis) return __nvvm_read_ptx_sreg_##name##_##axis()

// clang's optimiser takes it that a block has at most 1024 threads, and deletes code for the rest.
// A larger block needs larger launch bounds; where heddle-cc finds those, it compiles again with
// this macro, which hides the registers from the optimiser.
#ifdef __HEDDLE_WIDE_BLOCKS__
#define __HEDDLE_READ_BLOCK(name, axis)                        \
    unsigned __value;                                          \
    asm("mov.u32 %0, %%" #name "." #axis ";" : "=r"(__value)); \
    __builtin_assume(__value <= 2048);                         \
    return __value
#else
#define __HEDDLE_READ_BLOCK __HEDDLE_READ_GRID
#endif

#define __HEDDLE_AXIS(read, name, axis)               \
    static __HEDDLE_INTRINSIC unsigned __get_##axis() \
    {                                                 \
        read(name, axis);                             \
    }                                                 \
    __declspec(property(get = __get_##axis)) unsigned axis;

#define __HEDDLE_BUILTIN_VARIABLE(variable, read, name) \
    struct __heddle_##variable {                        \
        __HEDDLE_AXIS(read, name, x)                    \
        __HEDDLE_AXIS(read, name, y)                    \
        __HEDDLE_AXIS(read, name, z)                    \
        __HEDDLE_INTRINSIC operator uint3() const       \
        {                                               \
            return uint3{x, y, z};                      \
        }                                               \
        __HEDDLE_INTRINSIC operator dim3() const        \
        {                                               \
            return dim3(x, y, z);                       \
        }                                               \
    };                                                  \
    static constexpr __heddle_##variable variable = {};

__HEDDLE_BUILTIN_VARIABLE(threadIdx, __HEDDLE_READ_BLOCK, tid)
__HEDDLE_BUILTIN_VARIABLE(blockDim, __HEDDLE_READ_BLOCK, ntid)
__HEDDLE_BUILTIN_VARIABLE(blockIdx, __HEDDLE_READ_GRID, ctaid)
__HEDDLE_BUILTIN_VARIABLE(gridDim, __HEDDLE_READ_GRID, nctaid)

static constexpr int warpSize = 32;

#undef __HEDDLE_READ_GRID
#undef __HEDDLE_READ_BLOCK
#undef __HEDDLE_AXIS
#undef __HEDDLE_BUILTIN_VARIABLE

#endif
