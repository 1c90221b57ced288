/* The C interface of the CUDA runtime. Section 3heddle of the manual describes each call. */
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__

#define CUDART_VERSION 13000
#define __CUDART_API_VERSION CUDART_VERSION

#include "builtin_types.h"

#ifdef __cplusplus
#define HEDDLE_DEFAULT(value) = value
#else
#define HEDDLE_DEFAULT(value)
#endif

/* With a default stream per thread, a call that can use it binds to a second symbol. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __CUDART_API_PER_THREAD_DEFAULT_STREAM
#define HEDDLE_BIND_PTDS(name) __asm__(#name "_ptds")
#define HEDDLE_BIND_PTSZ(name) __asm__(#name "_ptsz")
#else
#define HEDDLE_BIND_PTDS(name)
#define HEDDLE_BIND_PTSZ(name)
#endif

/* The rest is for the host's code, of which a freestanding source has none. */
#ifndef __HEDDLE_FREESTANDING__

#ifdef __cplusplus
extern "C" {
#endif

#include "heddle/runtime/device_api.h"
#include "heddle/runtime/graph_api.h"
#include "heddle/runtime/interop_api.h"
#include "heddle/runtime/launch_api.h"
#include "heddle/runtime/memory_api.h"

#ifdef __CUDA__
/* clang looks these up by name when it compiles <<<...>>>. */
unsigned int __cudaPushCallConfiguration(dim3 grid, dim3 block = 1, size_t shared = 0,
                                         cudaStream_t stream = 0);
cudaError_t cudaLaunchKernel_ptsz(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                  size_t shared, cudaStream_t stream);
#endif

#ifdef __cplusplus
}
#endif

#include "heddle/texture_api.h"

#ifndef HEDDLE_NO_OLDER_FORMS
#include "heddle/runtime/older_forms.h"
#endif

#endif

#endif
