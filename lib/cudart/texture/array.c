/* Making, describing and freeing arrays. The runtime's handles and flags are the driver's. */
#include "cudart/texture/format.h"

static cudaError_t describe(const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
                            unsigned int flags, CUDA_ARRAY3D_DESCRIPTOR *descriptor)
{
    *descriptor = (CUDA_ARRAY3D_DESCRIPTOR){
        .Width = extent.width, .Height = extent.height, .Depth = extent.depth, .Flags = flags};
    return hd_rt_driver_format(format, &descriptor->Format, &descriptor->NumChannels);
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned int flags)
{
    CUDA_ARRAY3D_DESCRIPTOR descriptor;
    HD_RT_TRY(describe(format, extent, flags, &descriptor));
    return HD_RT_FORWARD(cuArray3DCreate((CUarray *)array, &descriptor));
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                            size_t width, size_t height, unsigned int flags)
{
    return cudaMalloc3DArray(array, format, (struct cudaExtent){width, height, 0}, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmap,
                                     const struct cudaChannelFormatDesc *format,
                                     struct cudaExtent extent, unsigned int level_count,
                                     unsigned int flags)
{
    CUDA_ARRAY3D_DESCRIPTOR descriptor;
    HD_RT_TRY(describe(format, extent, flags, &descriptor));
    return HD_RT_FORWARD(
        cuMipmappedArrayCreate((CUmipmappedArray *)mipmap, &descriptor, level_count));
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *array, cudaMipmappedArray_const_t mipmap,
                                       unsigned int level)
{
    return HD_RT_FORWARD(
        cuMipmappedArrayGetLevel((CUarray *)array, (CUmipmappedArray)mipmap, level));
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
                             unsigned int *flags, cudaArray_t array)
{
    CUDA_ARRAY3D_DESCRIPTOR descriptor;
    HD_RT_ENTER();
    HD_RT_TRY(cuArray3DGetDescriptor(&descriptor, (CUarray)array));
    if (format)
        *format = hd_rt_runtime_format(descriptor.Format, descriptor.NumChannels);
    if (extent)
        *extent = (struct cudaExtent){descriptor.Width, descriptor.Height, descriptor.Depth};
    if (flags)
        *flags = descriptor.Flags;
    return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array)
{
    HD_RT_REQUIRE(format);
    return cudaArrayGetInfo(format, NULL, NULL, (cudaArray_t)array);
}

cudaError_t cudaFreeArray(cudaArray_t array)
{
    return HD_RT_FORWARD(array ? cuArrayDestroy((CUarray)array) : CUDA_SUCCESS);
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap)
{
    return HD_RT_FORWARD(mipmap ? cuMipmappedArrayDestroy((CUmipmappedArray)mipmap) : CUDA_SUCCESS);
}
