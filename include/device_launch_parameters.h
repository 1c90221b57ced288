// threadIdx and its kin, which a CUDA source has without this header.
#ifndef __DEVICE_LAUNCH_PARAMETERS_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__

#include <vector_types.h>

#if (defined(__CUDA__) && defined(__clang__)) || defined(__HEDDLE_FREESTANDING__)
#include <heddle/device/builtin_variables.h>
#else
/* For editors, and for host sources that share a header with kernels. */
extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
extern const int warpSize;
#endif

#endif
