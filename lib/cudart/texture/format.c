#include "cudart/texture/format.h"

#include <string.h>

typedef struct plain_format {
    CUarray_format format;
    enum cudaChannelFormatKind kind;
    int bits;
} plain_format;

static const plain_format plain_formats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
    {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
    {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
    {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
    {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
    {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
    {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
    {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32},
};

/* Both APIs list the normalized formats in one order: by sign, then width, then channels. */
enum { NORMALIZED_FORMATS = 12 };

static plain_format describe(CUarray_format format)
{
    for (size_t i = 0; i < HD_COUNT(plain_formats); i++) {
        if (plain_formats[i].format == format)
            return plain_formats[i];
    }
    uint32_t index = format - CU_AD_FORMAT_UNORM_INT8X1;
    if (index >= NORMALIZED_FORMATS)
        return (plain_format){format, cudaChannelFormatKindNone, 0};
    return (plain_format){format, cudaChannelFormatKindUnsignedNormalized8X1 + index,
                          index / 3 % 2 ? 16 : 8};
}

struct cudaChannelFormatDesc hd_rt_runtime_format(CUarray_format format, unsigned int channel_count)
{
    plain_format plain = describe(format);
    return cudaCreateChannelDesc(plain.bits, channel_count > 1 ? plain.bits : 0,
                                 channel_count > 2 ? plain.bits : 0,
                                 channel_count > 3 ? plain.bits : 0, plain.kind);
}

size_t hd_rt_texel_bytes(CUarray_format format, unsigned int channel_count)
{
    return (size_t)describe(format).bits / 8 * channel_count;
}

cudaError_t hd_rt_driver_format(const struct cudaChannelFormatDesc *channels,
                                CUarray_format *format, unsigned int *channel_count)
{
    if (!channels)
        return cudaErrorInvalidValue;
    uint32_t index = channels->f - cudaChannelFormatKindUnsignedNormalized8X1;
    if (channels->f == cudaChannelFormatKindNV12 ||
        (channels->f >= cudaChannelFormatKindUnsignedBlockCompressed1 &&
         channels->f <= cudaChannelFormatKindUnsignedNormalized1010102))
        return cudaErrorNotSupported;
    *channel_count = channels->z ? 4 : channels->y ? 2 : 1;
    *format = 0;
    if (index < NORMALIZED_FORMATS && *channel_count == 1u << index % 3)
        *format = CU_AD_FORMAT_UNORM_INT8X1 + index;
    for (size_t i = 0; i < HD_COUNT(plain_formats); i++) {
        if (plain_formats[i].kind == channels->f && plain_formats[i].bits == channels->x)
            *format = plain_formats[i].format;
    }
    struct cudaChannelFormatDesc same = hd_rt_runtime_format(*format, *channel_count);
    return *format && memcmp(&same, channels, sizeof same) == 0 ? cudaSuccess
                                                                : cudaErrorInvalidChannelDescriptor;
}

cudaError_t hd_rt_driver_sampling(const struct cudaTextureDesc *sampling, CUarray_format format,
                                  bool is_buffer, CUDA_TEXTURE_DESC *converted)
{
    plain_format plain = describe(format);
    bool integers =
        plain.kind == cudaChannelFormatKindSigned || plain.kind == cudaChannelFormatKindUnsigned;
    bool as_stored = sampling->readMode == cudaReadModeElementType;
    if (!as_stored && sampling->readMode != cudaReadModeNormalizedFloat)
        return cudaErrorInvalidValue;
    if (integers && !as_stored && plain.bits == 32)
        return cudaErrorInvalidNormSetting;
    if (integers && as_stored && !is_buffer && sampling->filterMode == cudaFilterModeLinear)
        return cudaErrorInvalidFilterSetting;
    *converted = (CUDA_TEXTURE_DESC){
        .filterMode = (CUfilter_mode)sampling->filterMode,
        .flags =
            (as_stored ? CU_TRSF_READ_AS_INTEGER : 0) |
            (sampling->normalizedCoords ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
            (sampling->sRGB ? CU_TRSF_SRGB : 0) |
            (sampling->disableTrilinearOptimization ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0) |
            (sampling->seamlessCubemap ? CU_TRSF_SEAMLESS_CUBEMAP : 0),
        .maxAnisotropy = sampling->maxAnisotropy,
        .mipmapFilterMode = (CUfilter_mode)sampling->mipmapFilterMode,
        .mipmapLevelBias = sampling->mipmapLevelBias,
        .minMipmapLevelClamp = sampling->minMipmapLevelClamp,
        .maxMipmapLevelClamp = sampling->maxMipmapLevelClamp};
    memcpy(converted->addressMode, sampling->addressMode, sizeof converted->addressMode);
    memcpy(converted->borderColor, sampling->borderColor, sizeof converted->borderColor);
    return cudaSuccess;
}

CUresult hd_rt_resource_format(const CUDA_RESOURCE_DESC *resource, CUarray_format *format)
{
    CUarray array = resource->res.array.hArray;
    CUresult status = CUDA_SUCCESS;
    CUDA_ARRAY3D_DESCRIPTOR descriptor = {0};
    switch (resource->resType) {
    case CU_RESOURCE_TYPE_LINEAR: *format = resource->res.linear.format; return status;
    case CU_RESOURCE_TYPE_PITCH2D: *format = resource->res.pitch2D.format; return status;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
        status = cuMipmappedArrayGetLevel(&array, resource->res.mipmap.hMipmappedArray, 0);
        break;
    case CU_RESOURCE_TYPE_ARRAY: break;
    }
    status = status ? status : cuArray3DGetDescriptor(&descriptor, array);
    *format = descriptor.Format;
    return status;
}

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *width,
                                                 const struct cudaChannelFormatDesc *format,
                                                 int device)
{
    CUarray_format texel;
    unsigned int channel_count;
    HD_RT_TRY(hd_rt_driver_format(format, &texel, &channel_count));
    return HD_RT_FORWARD_GLOBAL(
        cuDeviceGetTexture1DLinearMaxWidth(width, texel, channel_count, device));
}
