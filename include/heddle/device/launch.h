// Launches from device code. heddle-cc rewrites `kernel<<<shape>>>(arguments)` there as
// `__child<decltype(&kernel), &kernel>(shape)(arguments)`.
#ifndef HEDDLE_DEVICE_LAUNCH_H
#define HEDDLE_DEVICE_LAUNCH_H

#include <driver_types.h>
#include <heddle/device/base.h>

// A child in the first runs after its parent's grid; one in the second waits for nothing.
#define cudaStreamTailLaunch ((cudaStream_t)0x3)
#define cudaStreamFireAndForget ((cudaStream_t)0x4)

extern "C" {
__device__ void *__cudaCDP2GetParameterBufferV2(void *__kernel, dim3 __grid, dim3 __block,
                                                unsigned __shared_bytes);
__device__ cudaError_t __cudaCDP2LaunchDeviceV2(void *__buffer, cudaStream_t __stream);
}

// The calls that only the device has. The first two pairs launch a kernel given by its address.
extern "C" {
__device__ void *__cudaCDP2GetParameterBuffer(size_t __alignment, size_t __size);
__device__ cudaError_t __cudaCDP2LaunchDevice(void *__kernel, void *__buffer, dim3 __grid,
                                              dim3 __block, unsigned __shared_bytes,
                                              cudaStream_t __stream);
__device__ void cudaGraphSetConditional(cudaGraphConditionalHandle __handle, unsigned __value);
__device__ cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance();
}

__HEDDLE_INTRINSIC void *cudaGetParameterBuffer(size_t __alignment, size_t __size)
{
    return __cudaCDP2GetParameterBuffer(__alignment, __size);
}

__HEDDLE_INTRINSIC cudaError_t cudaLaunchDevice(void *__kernel, void *__buffer, dim3 __grid,
                                                dim3 __block, unsigned __shared_bytes,
                                                cudaStream_t __stream)
{
    return __cudaCDP2LaunchDevice(__kernel, __buffer, __grid, __block, __shared_bytes, __stream);
}

__HEDDLE_INTRINSIC void *cudaGetParameterBufferV2(void *__kernel, dim3 __grid, dim3 __block,
                                                  unsigned __shared_bytes)
{
    return __cudaCDP2GetParameterBufferV2(__kernel, __grid, __block, __shared_bytes);
}

__HEDDLE_INTRINSIC cudaError_t cudaLaunchDeviceV2(void *__buffer, cudaStream_t __stream)
{
    return __cudaCDP2LaunchDeviceV2(__buffer, __stream);
}

namespace __heddle
{

// clang lets device code name a kernel only in a template's arguments and a variable's initialiser.
template <class _Pointer, _Pointer _Kernel> __device__ _Pointer __kernel_address = _Kernel;

template <class _Type>
__HEDDLE_INTRINSIC int __append(char *__buffer, size_t &__size, _Type &__value)
{
    __size = (__size + alignof(_Type) - 1) / alignof(_Type) * alignof(_Type);
    __builtin_memcpy((_Type *)(__buffer + __size), __builtin_addressof(__value), sizeof(_Type));
    __size += sizeof(_Type);
    return 0;
}

template <class _Pointer> struct __pending_launch;

template <class... _Parameters> struct __pending_launch<void (*)(_Parameters...)> {
    char *__buffer; // null if the launch was refused
    cudaStream_t __stream;

    __HEDDLE_INTRINSIC void operator()(_Parameters... __arguments) const
    {
        if (!__buffer)
            return;
        size_t __size = 0;
        const int __in_order[] = {0, __heddle::__append(__buffer, __size, __arguments)...};
        __cudaCDP2LaunchDeviceV2(__buffer, __stream);
    }
};

template <class _Pointer, _Pointer _Kernel>
__HEDDLE_INTRINSIC __pending_launch<_Pointer>
__child(dim3 __grid, dim3 __block, size_t __shared_bytes = 0, cudaStream_t __stream = 0)
{
    void *__kernel = nullptr;
#ifdef __CUDA_ARCH__
    __kernel = (void *)__kernel_address<_Pointer, _Kernel>;
#endif
    return {(char *)__cudaCDP2GetParameterBufferV2(__kernel, __grid, __block, __shared_bytes),
            __stream};
}

// An overloaded or deduced kernel takes more. heddle-cc finds its type by a call of stand-ins, and
// a host lambda picks the kernel of that type, which clang would refuse to do in device code.
template <class _Pointer, _Pointer _Kernel> struct __kernel {
    static __HEDDLE_INTRINSIC __pending_launch<_Pointer>
    __begin(dim3 __grid, dim3 __block, size_t __shared_bytes, cudaStream_t __stream)
    {
        return __child<_Pointer, _Kernel>(__grid, __block, __shared_bytes, __stream);
    }
};

template <class _Pointer, class _Picker> struct __pick {
    typedef decltype(__heddle::__some<_Picker>()(_Pointer())) type;
};

template <class _Pointer, class _Picker>
__HEDDLE_INTRINSIC __pending_launch<_Pointer>
__chosen(_Picker, dim3 __grid, dim3 __block, size_t __shared_bytes = 0, cudaStream_t __stream = 0)
{
    return __pick<_Pointer, _Picker>::type::__begin(__grid, __block, __shared_bytes, __stream);
}

} // namespace __heddle

#endif
