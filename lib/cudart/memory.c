/* Allocating device and pinned memory, and asking about pointers. */
#include "cudart/state.h"

/* The widest access that a pitched row must suit. */
#define PITCH_ELEMENT_BYTES 4

/* The driver refuses an empty allocation, where the runtime gives a null pointer. */
static cudaError_t allocate_nothing(void **pointer)
{
    HD_RT_TRY(hd_rt_touch_context());
    HD_RT_REQUIRE(pointer);
    *pointer = NULL;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t bytes)
{
    if (bytes == 0)
        return allocate_nothing(pointer);
    return HD_RT_FORWARD(cuMemAlloc((CUdeviceptr *)pointer, bytes));
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    HD_RT_REQUIRE(pitch);
    if (width == 0 || height == 0) {
        *pitch = 0;
        return allocate_nothing(pointer);
    }
    return HD_RT_FORWARD(
        cuMemAllocPitch((CUdeviceptr *)pointer, pitch, width, height, PITCH_ELEMENT_BYTES));
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pitched, struct cudaExtent extent)
{
    size_t rows;
    HD_RT_REQUIRE(pitched);
    HD_RT_REQUIRE_OR(!__builtin_mul_overflow(extent.height, extent.depth, &rows),
                     cudaErrorMemoryAllocation);
    HD_RT_TRY(cudaMallocPitch(&pitched->ptr, &pitched->pitch, extent.width, rows));
    pitched->xsize = extent.width;
    pitched->ysize = extent.height;
    return cudaSuccess;
}

/* Programs free a null pointer to have their context made. */
cudaError_t cudaFree(void *pointer)
{
    return pointer ? HD_RT_FORWARD(cuMemFree(hd_rt_address(pointer))) : hd_rt_touch_context();
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned int flags)
{
    if (bytes == 0)
        return allocate_nothing(pointer);
    return HD_RT_FORWARD(cuMemHostAlloc(pointer, bytes, flags));
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes)
{
    return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void *pointer)
{
    return pointer ? HD_RT_FORWARD(cuMemFreeHost(pointer)) : hd_rt_touch_context();
}

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned int flags)
{
    return HD_RT_FORWARD(cuMemHostRegister(pointer, bytes, flags));
}

cudaError_t cudaHostUnregister(void *pointer)
{
    return HD_RT_FORWARD(cuMemHostUnregister(pointer));
}

cudaError_t cudaHostGetDevicePointer(void **pointer, void *host, unsigned int flags)
{
    return HD_RT_FORWARD(cuMemHostGetDevicePointer((CUdeviceptr *)pointer, host, flags));
}

cudaError_t cudaHostGetFlags(unsigned int *flags, void *host)
{
    return HD_RT_FORWARD(cuMemHostGetFlags(flags, host));
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total)
{
    size_t unwanted;
    return HD_RT_FORWARD(
        cuMemGetInfo(available ? available : &unwanted, total ? total : &unwanted));
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    HD_RT_ENTER();
    HD_RT_REQUIRE(attributes);
    struct cudaPointerAttributes found = {0};
    unsigned int type = 0, managed = 0;
    CUpointer_attribute questions[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_HOST_POINTER};
    void *answers[] = {&type, &managed, &found.device, &found.devicePointer, &found.hostPointer};
    if (pointer)
        HD_RT_TRY(cuPointerGetAttributes(HD_COUNT(questions), questions, answers,
                                         hd_rt_address(pointer)));

    if (managed)
        found.type = cudaMemoryTypeManaged;
    else if (type == CU_MEMORYTYPE_HOST)
        found.type = cudaMemoryTypeHost;
    else if (type == CU_MEMORYTYPE_DEVICE)
        found.type = cudaMemoryTypeDevice;
    else
        found = (struct cudaPointerAttributes){.type = cudaMemoryTypeUnregistered,
                                               .device = cudaInvalidDeviceId,
                                               .hostPointer = (void *)pointer};
    *attributes = found;
    return cudaSuccess;
}
