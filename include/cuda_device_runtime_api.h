// The runtime calls that device code may make.
#ifndef __CUDA_DEVICE_RUNTIME_API_H__
#define __CUDA_DEVICE_RUNTIME_API_H__

#include <cuda_runtime_api.h>

#if (defined(__CUDA__) && defined(__clang__)) || defined(__HEDDLE_FREESTANDING__)

#include <heddle/device/launch.h>

// Each call is the device's overload of the host's, and passes to a function of the driver.
#define __HEDDLE_CALL(result, name, parameters, ...)          \
    extern "C" __device__ result __cudaCDP2##name parameters; \
    __HEDDLE_INTRINSIC result cuda##name parameters           \
    {                                                         \
        return __cudaCDP2##name(__VA_ARGS__);                 \
    }

__HEDDLE_CALL(cudaError_t, GetLastError, (), )
__HEDDLE_CALL(cudaError_t, PeekAtLastError, (), )
__HEDDLE_CALL(const char *, GetErrorName, (cudaError_t __error), __error)
__HEDDLE_CALL(const char *, GetErrorString, (cudaError_t __error), __error)
__HEDDLE_CALL(cudaError_t, RuntimeGetVersion, (int *__version), __version)
__HEDDLE_CALL(cudaError_t, GetDevice, (int *__device), __device)
__HEDDLE_CALL(cudaError_t, GetDeviceCount, (int *__count), __count)
__HEDDLE_CALL(cudaError_t, DeviceGetAttribute, (int *__value, cudaDeviceAttr __which, int __device),
              __value, __which, __device)
__HEDDLE_CALL(cudaError_t, DeviceGetLimit, (size_t *__value, cudaLimit __limit), __value, __limit)
__HEDDLE_CALL(cudaError_t, DeviceGetCacheConfig, (cudaFuncCache * __config), __config)
__HEDDLE_CALL(cudaError_t, FuncGetAttributes,
              (cudaFuncAttributes * __attributes, const void *__kernel), __attributes, __kernel)
__HEDDLE_CALL(cudaError_t, OccupancyMaxActiveBlocksPerMultiprocessor,
              (int *__blocks, const void *__kernel, int __threads, size_t __shared_bytes), __blocks,
              __kernel, __threads, __shared_bytes)
__HEDDLE_CALL(cudaError_t, OccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
              (int *__blocks, const void *__kernel, int __threads, size_t __shared_bytes,
               unsigned __flags),
              __blocks, __kernel, __threads, __shared_bytes, __flags)

__HEDDLE_CALL(cudaError_t, StreamCreateWithFlags, (cudaStream_t * __stream, unsigned __flags),
              __stream, __flags)
__HEDDLE_CALL(cudaError_t, StreamDestroy, (cudaStream_t __stream), __stream)
__HEDDLE_CALL(cudaError_t, StreamWaitEvent,
              (cudaStream_t __stream, cudaEvent_t __event, unsigned __flags = 0), __stream, __event,
              __flags)
__HEDDLE_CALL(cudaError_t, EventCreateWithFlags, (cudaEvent_t * __event, unsigned __flags), __event,
              __flags)
__HEDDLE_CALL(cudaError_t, EventRecord, (cudaEvent_t __event, cudaStream_t __stream = 0), __event,
              __stream)
__HEDDLE_CALL(cudaError_t, EventRecordWithFlags,
              (cudaEvent_t __event, cudaStream_t __stream = 0, unsigned __flags = 0), __event,
              __stream, __flags)
__HEDDLE_CALL(cudaError_t, EventDestroy, (cudaEvent_t __event), __event)

__HEDDLE_CALL(cudaError_t, Malloc, (void **__memory, size_t __size), __memory, __size)
__HEDDLE_CALL(cudaError_t, Free, (void *__memory), __memory)
__HEDDLE_CALL(cudaError_t, MemcpyAsync,
              (void *__to, const void *__from, size_t __size, cudaMemcpyKind __kind,
               cudaStream_t __stream = 0),
              __to, __from, __size, __kind, __stream)
__HEDDLE_CALL(cudaError_t, Memcpy2DAsync,
              (void *__to, size_t __to_pitch, const void *__from, size_t __from_pitch,
               size_t __width, size_t __height, cudaMemcpyKind __kind, cudaStream_t __stream = 0),
              __to, __to_pitch, __from, __from_pitch, __width, __height, __kind, __stream)
__HEDDLE_CALL(cudaError_t, Memcpy3DAsync,
              (const cudaMemcpy3DParms *__copy, cudaStream_t __stream = 0), __copy, __stream)
__HEDDLE_CALL(cudaError_t, MemsetAsync,
              (void *__to, int __byte, size_t __size, cudaStream_t __stream = 0), __to, __byte,
              __size, __stream)
__HEDDLE_CALL(cudaError_t, Memset2DAsync,
              (void *__to, size_t __pitch, int __byte, size_t __width, size_t __height,
               cudaStream_t __stream = 0),
              __to, __pitch, __byte, __width, __height, __stream)
__HEDDLE_CALL(cudaError_t, Memset3DAsync,
              (cudaPitchedPtr __to, int __byte, cudaExtent __extent, cudaStream_t __stream = 0),
              __to, __byte, __extent, __stream)
#undef __HEDDLE_CALL

template <class _Type> __HEDDLE_INTRINSIC cudaError_t cudaMalloc(_Type **__memory, size_t __size)
{
    return __cudaCDP2Malloc((void **)__memory, __size);
}

__HEDDLE_INTRINSIC cudaError_t cudaDeviceSynchronize()
{
    return __cudaDeviceSynchronizeDeprecationAvoidance();
}

// Both need sm_90.
__HEDDLE_INTRINSIC void cudaGridDependencySynchronize()
{
    asm volatile("griddepcontrol.wait;" ::: "memory");
}

__HEDDLE_INTRINSIC void cudaTriggerProgrammaticLaunchCompletion()
{
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
}

#endif
#endif
