/* Earlier versions of entry points, for programs built against older toolkits. Those that take
 * 32-bit device addresses cannot name any memory here, and stay unsupported. */
#include "cuda/entry.h"

HD_OLDER(cuCtxDestroy, CUcontext context)
{
    return cuCtxDestroy(context);
}

HD_OLDER(cuCtxPushCurrent, CUcontext context)
{
    return cuCtxPushCurrent(context);
}

HD_OLDER(cuCtxPopCurrent, CUcontext *context)
{
    return cuCtxPopCurrent(context);
}

HD_OLDER(cuStreamDestroy, CUstream stream)
{
    return cuStreamDestroy(stream);
}

HD_OLDER(cuEventDestroy, CUevent event)
{
    return cuEventDestroy(event);
}

HD_OLDER(cuEventElapsedTime, float *milliseconds, CUevent start, CUevent end)
{
    return cuEventElapsedTime(milliseconds, start, end);
}

HD_OLDER(cuDeviceGetUuid, CUuuid *uuid, CUdevice device)
{
    return cuDeviceGetUuid(uuid, device);
}

HD_OLDER(cuDevicePrimaryCtxRelease, CUdevice device)
{
    return cuDevicePrimaryCtxRelease(device);
}

HD_OLDER(cuDevicePrimaryCtxReset, CUdevice device)
{
    return cuDevicePrimaryCtxReset(device);
}

HD_OLDER(cuDevicePrimaryCtxSetFlags, CUdevice device, unsigned int flags)
{
    return cuDevicePrimaryCtxSetFlags(device, flags);
}

HD_OLDER(cuIpcOpenMemHandle, CUdeviceptr *address, CUipcMemHandle handle, unsigned int flags)
{
    return cuIpcOpenMemHandle(address, handle, flags);
}

HD_OLDER(cuMemHostRegister, void *memory, size_t size, unsigned int flags)
{
    return cuMemHostRegister(memory, size, flags);
}

HD_OLDER(cuMemAllocHost, void **memory, unsigned int size)
{
    return cuMemAllocHost(memory, size);
}

HD_OLDER(cuLinkCreate, unsigned int count, CUjit_option *options, void **values,
         CUlinkState *linker)
{
    return cuLinkCreate(count, options, values, linker);
}

HD_OLDER(cuLinkAddData, CUlinkState linker, CUjitInputType type, void *data, size_t size,
         const char *name, unsigned int count, CUjit_option *options, void **values)
{
    return cuLinkAddData(linker, type, data, size, name, count, options, values);
}

HD_OLDER(cuLinkAddFile, CUlinkState linker, CUjitInputType type, const char *path,
         unsigned int count, CUjit_option *options, void **values)
{
    return cuLinkAddFile(linker, type, path, count, options, values);
}

HD_OLDER(cuStreamBatchMemOp, CUstream stream, unsigned int count, CUstreamBatchMemOpParams *ops,
         unsigned int flags)
{
    return cuStreamBatchMemOp(stream, count, ops, flags);
}

HD_OLDER(cuStreamWaitValue32, CUstream stream, CUdeviceptr address, cuuint32_t value,
         unsigned int flags)
{
    return cuStreamWaitValue32(stream, address, value, flags);
}

HD_OLDER(cuStreamWaitValue64, CUstream stream, CUdeviceptr address, cuuint64_t value,
         unsigned int flags)
{
    return cuStreamWaitValue64(stream, address, value, flags);
}

HD_OLDER(cuStreamWriteValue32, CUstream stream, CUdeviceptr address, cuuint32_t value,
         unsigned int flags)
{
    return cuStreamWriteValue32(stream, address, value, flags);
}

HD_OLDER(cuStreamWriteValue64, CUstream stream, CUdeviceptr address, cuuint64_t value,
         unsigned int flags)
{
    return cuStreamWriteValue64(stream, address, value, flags);
}

HD_OLDER(cuCtxCreate, CUcontext *context, unsigned int flags, CUdevice device)
{
    return cuCtxCreate(context, NULL, flags, device);
}

HD_OLDER(cuCtxCreate_v2, CUcontext *context, unsigned int flags, CUdevice device)
{
    return cuCtxCreate(context, NULL, flags, device);
}

HD_OLDER(cuCtxCreate_v3, CUcontext *context, CUexecAffinityParam *affinities, int count,
         unsigned int flags, CUdevice device)
{
    return cuCtxCreate(context, &(CUctxCreateParams){affinities, count, NULL}, flags, device);
}

HD_OLDER(cuDeviceTotalMem, unsigned int *size, CUdevice device)
{
    size_t total;
    HD_REQUIRE(size);
    HD_TRY(cuDeviceTotalMem(&total, device));
    *size = (unsigned int)HD_MIN(total, UINT32_MAX);
    return CUDA_SUCCESS;
}

HD_OLDER(cuMemGetInfo, unsigned int *available, unsigned int *total)
{
    size_t wide_available, wide_total;
    HD_REQUIRE(available && total);
    HD_TRY(cuMemGetInfo(&wide_available, &wide_total));
    *available = (unsigned int)HD_MIN(wide_available, UINT32_MAX);
    *total = (unsigned int)HD_MIN(wide_total, UINT32_MAX);
    return CUDA_SUCCESS;
}

static CUmemLocation location_of(CUdevice device)
{
    return device == CU_DEVICE_CPU ? (CUmemLocation){CU_MEM_LOCATION_TYPE_HOST, 0}
                                   : (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, device};
}

HD_OLDER(cuMemAdvise, CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice device)
{
    return cuMemAdvise(address, size, advice, location_of(device));
}

HD_OLDER(cuMemPrefetchAsync, CUdeviceptr address, size_t size, CUdevice device, CUstream stream)
{
    return cuMemPrefetchAsync(address, size, location_of(device), 0, stream);
}

/* SIZE_MAX is the documented index for a failure that is not pinned on one copy. */
HD_OLDER(cuMemcpyBatchAsync, CUdeviceptr *targets, CUdeviceptr *sources, size_t *sizes,
         size_t count, CUmemcpyAttributes *attributes, size_t *first_indices,
         size_t attribute_count, size_t *failed_index, CUstream stream)
{
    if (failed_index)
        *failed_index = SIZE_MAX;
    return cuMemcpyBatchAsync(targets, sources, sizes, count, attributes, first_indices,
                              attribute_count, stream);
}

HD_OLDER(cuMemcpy3DBatchAsync, size_t count, CUDA_MEMCPY3D_BATCH_OP *ops, size_t *failed_index,
         unsigned long long flags, CUstream stream)
{
    if (failed_index)
        *failed_index = SIZE_MAX;
    return cuMemcpy3DBatchAsync(count, ops, flags, stream);
}
