/* CUDA's qualifiers. They mean something to a CUDA compiler, and vanish in plain C and C++. */
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__

#if (defined(__CUDA__) && defined(__clang__)) || defined(__HEDDLE_FREESTANDING__)
#define HEDDLE_CUDA_ATTRIBUTE(...) __attribute__((__VA_ARGS__))
#else
#define HEDDLE_CUDA_ATTRIBUTE(...)
#endif

/* An attribute that heddle-cc reads from clang's intermediate code for the device. */
#ifdef __CUDA_ARCH__
#define HEDDLE_FOR_HEDDLE_CC(...) HEDDLE_CUDA_ATTRIBUTE(annotate(__VA_ARGS__))
#else
#define HEDDLE_FOR_HEDDLE_CC(...)
#endif
#define HEDDLE_BLOCK_SIDES(...) HEDDLE_FOR_HEDDLE_CC("__heddle_block_size", __VA_ARGS__)
#define HEDDLE_BLOCK_SIZE(block, cluster, ...) HEDDLE_BLOCK_SIDES block __cluster_dims__ cluster

/* A program that is also built without CUDA may have defined some of these itself. */
#ifndef __host__
#define __host__ HEDDLE_CUDA_ATTRIBUTE(host)
#endif
#ifndef __device__
#define __device__ HEDDLE_CUDA_ATTRIBUTE(device)
#endif
#ifndef __global__
#define __global__ HEDDLE_CUDA_ATTRIBUTE(global)
#endif
#ifndef __shared__
#define __shared__ HEDDLE_CUDA_ATTRIBUTE(shared)
#endif
#ifndef __constant__
#define __constant__ HEDDLE_CUDA_ATTRIBUTE(constant)
#endif
#ifndef __grid_constant__
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700 /* where a parameter has no generic address */
#define __grid_constant__
#else
#define __grid_constant__ HEDDLE_FOR_HEDDLE_CC("__heddle_grid_constant")
#endif
#endif
#ifndef __cluster_dims__
#define __cluster_dims__(...) HEDDLE_FOR_HEDDLE_CC("__heddle_cluster_dims", ##__VA_ARGS__)
#endif
/* Takes a block's shape, and optionally a cluster's, each in parentheses. */
#ifndef __block_size__
#define __block_size__(...) HEDDLE_BLOCK_SIZE(__VA_ARGS__, (), )
#endif
#ifndef __launch_bounds__
#define __launch_bounds__(...) HEDDLE_CUDA_ATTRIBUTE(launch_bounds(__VA_ARGS__))
#endif
#ifndef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
/* clang has no managed variables: heddle-cc finds this attribute and rewrites it. */
#ifndef __managed__
#define __managed__ HEDDLE_CUDA_ATTRIBUTE(managed)
#endif

#ifdef __CUDA_ARCH_SPECIFIC__
#define __CUDA_HAS_ARCH_SPECIFIC(number) (__CUDA_ARCH_SPECIFIC__ / 10 == (number))
#else
#define __CUDA_HAS_ARCH_SPECIFIC(number) 0
#endif
#ifdef __CUDA_ARCH_FAMILY_SPECIFIC__
#define __CUDA_HAS_ARCH_FAMILY_SPECIFIC(number)              \
    (__CUDA_ARCH_FAMILY_SPECIFIC__ / 100 == (number) / 10 && \
     __CUDA_ARCH_FAMILY_SPECIFIC__ / 10 >= (number))
#else
#define __CUDA_HAS_ARCH_FAMILY_SPECIFIC(number) 0
#endif

#define __builtin_align__(bytes) __align__(bytes)
#define __device_builtin__
#define __cudart_builtin__
#define CUDARTAPI
#define CUDARTAPI_CDECL
#define CUDART_CB

/* Begins a small function that a header defines for both the host and the device. */
#define HEDDLE_INLINE static __inline__ __host__ __device__ __attribute__((unused))

#endif
