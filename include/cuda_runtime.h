/* The CUDA runtime: its C interface, its C++ overloads and, in a CUDA source, the device library.
 */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "library_types.h"
#include "vector_functions.h"

#ifndef __HEDDLE_FREESTANDING__
#include "driver_functions.h"
#endif

#if defined(__cplusplus) && !defined(__HEDDLE_FREESTANDING__)
extern "C++" {
#include "heddle/runtime/kernel_overloads.h"
#include "heddle/runtime/memory_overloads.h"
}
#endif

#if (defined(__CUDA__) && defined(__clang__)) || defined(__HEDDLE_FREESTANDING__)
#include "heddle/device.h"
#endif

#endif
