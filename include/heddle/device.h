// What device code may use without including anything. cuda_runtime.h includes this last.
#ifndef HEDDLE_DEVICE_H
#define HEDDLE_DEVICE_H

#if !defined(__CUDA__) || !defined(__clang__)
#error "Heddle's device headers are for heddle-cc; nvcc needs the headers of its own toolkit"
#endif

// Under clang, libraries read the compiler's CUDA release from this, whether or not cuda.h came
// first.
#ifndef CUDA_VERSION
#define CUDA_VERSION 13000
#endif

// Under clang, CUTLASS would leave out __grid_constant__, without which its tensor maps are
// unusable.
#ifndef CUTLASS_GRID_CONSTANT_SUPPORTED
#define CUTLASS_GRID_CONSTANT_SUPPORTED
#endif

#include <heddle/device/base.h>

// These must precede the standard headers, which see only the overloads declared before them.
extern "C" __device__ void *malloc(size_t) __attribute__((__nothrow__, __malloc__));
extern "C" __device__ void free(void *) __attribute__((__nothrow__));
#include <heddle/device_math.h>

#include <cuda_device_runtime_api.h>
#include <heddle/device/atomics.h>
#include <heddle/device/builtin_variables.h>
#include <heddle/device/c_library.h>
#include <heddle/device/cluster.h>
#include <heddle/device/integer.h>
#include <heddle/device/memory.h>
#include <heddle/device/ordered_atomics.h>
#include <heddle/device/packed.h>
#include <heddle/device/synchronization.h>
#include <heddle/device/warp.h>
#include <heddle/device/wide_atomics.h>
// These are a third of the text, so heddle-cc asks for them only if a freestanding source needs to.
#if !defined(__HEDDLE_FREESTANDING__) || defined(__HEDDLE_TEXTURES__)
#include <heddle/device_texture.h>
#endif

#ifdef __HEDDLE_ASCEND__
#include <heddle/device/ascend.h>
#endif

#ifdef __CUDACC_RDC__
#include <heddle/device/linked.h>
#endif

#endif
