/* Managed memory, with its prefetches and advice. */
#include "cudart/state.h"

HD_RT_SAME_LAYOUT(struct cudaMemLocation, CUmemLocation);

static CUmemLocation convert(struct cudaMemLocation location)
{
    return (CUmemLocation){(CUmemLocationType)location.type, location.id};
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned int flags)
{
    return HD_RT_FORWARD(cuMemAllocManaged((CUdeviceptr *)pointer, bytes, flags));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t bytes,
                                     unsigned int flags)
{
    return HD_RT_FORWARD(
        cuStreamAttachMemAsync(hd_rt_stream(stream), hd_rt_address(pointer), bytes, flags));
}

cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location)
{
    return HD_RT_FORWARD(
        cuMemAdvise(hd_rt_address(pointer), bytes, (CUmem_advise)advice, convert(location)));
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, struct cudaMemLocation location,
                                 unsigned int flags, cudaStream_t stream)
{
    return HD_RT_FORWARD(cuMemPrefetchAsync(hd_rt_address(pointer), bytes, convert(location), flags,
                                            hd_rt_stream(stream)));
}

cudaError_t cudaMemPrefetchBatchAsync(void **pointers, size_t *sizes, size_t count,
                                      struct cudaMemLocation *locations, size_t *starts,
                                      size_t location_count, unsigned long long flags,
                                      cudaStream_t stream)
{
    return HD_RT_FORWARD(cuMemPrefetchBatchAsync((CUdeviceptr *)pointers, sizes, count,
                                                 (CUmemLocation *)locations, starts, location_count,
                                                 flags, hd_rt_stream(stream)));
}

cudaError_t cudaMemDiscardBatchAsync(void **pointers, size_t *sizes, size_t count,
                                     unsigned long long flags, cudaStream_t stream)
{
    return HD_RT_FORWARD(
        cuMemDiscardBatchAsync((CUdeviceptr *)pointers, sizes, count, flags, hd_rt_stream(stream)));
}

cudaError_t cudaMemDiscardAndPrefetchBatchAsync(void **pointers, size_t *sizes, size_t count,
                                                struct cudaMemLocation *locations, size_t *starts,
                                                size_t location_count, unsigned long long flags,
                                                cudaStream_t stream)
{
    return HD_RT_FORWARD(cuMemDiscardAndPrefetchBatchAsync(
        (CUdeviceptr *)pointers, sizes, count, (CUmemLocation *)locations, starts, location_count,
        flags, hd_rt_stream(stream)));
}

cudaError_t cudaMemRangeGetAttribute(void *value, size_t value_bytes,
                                     enum cudaMemRangeAttribute attribute, const void *pointer,
                                     size_t bytes)
{
    return HD_RT_FORWARD(cuMemRangeGetAttribute(
        value, value_bytes, (CUmem_range_attribute)attribute, hd_rt_address(pointer), bytes));
}

cudaError_t cudaMemRangeGetAttributes(void **values, size_t *value_sizes,
                                      enum cudaMemRangeAttribute *attributes, size_t count,
                                      const void *pointer, size_t bytes)
{
    return HD_RT_FORWARD(cuMemRangeGetAttributes(values, value_sizes,
                                                 (CUmem_range_attribute *)attributes, count,
                                                 hd_rt_address(pointer), bytes));
}
