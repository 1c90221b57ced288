/* Texture and surface objects. */
#include "cudart/texture/format.h"

#include <string.h>

HD_RT_SAME_LAYOUT(struct cudaResourceViewDesc, CUDA_RESOURCE_VIEW_DESC);

static cudaError_t to_driver(const struct cudaResourceDesc *from, CUDA_RESOURCE_DESC *to)
{
    memset(to, 0, sizeof *to);
    to->resType = (CUresourcetype)from->resType;
    switch (from->resType) {
    case cudaResourceTypeArray:
        to->res.array.hArray = (CUarray)from->res.array.array;
        return cudaSuccess;
    case cudaResourceTypeMipmappedArray:
        to->res.mipmap.hMipmappedArray = (CUmipmappedArray)from->res.mipmap.mipmap;
        return cudaSuccess;
    case cudaResourceTypeLinear:
        to->res.linear.devPtr = hd_rt_address(from->res.linear.devPtr);
        to->res.linear.sizeInBytes = from->res.linear.sizeInBytes;
        return hd_rt_driver_format(&from->res.linear.desc, &to->res.linear.format,
                                   &to->res.linear.numChannels);
    case cudaResourceTypePitch2D:
        to->res.pitch2D.devPtr = hd_rt_address(from->res.pitch2D.devPtr);
        to->res.pitch2D.width = from->res.pitch2D.width;
        to->res.pitch2D.height = from->res.pitch2D.height;
        to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
        return hd_rt_driver_format(&from->res.pitch2D.desc, &to->res.pitch2D.format,
                                   &to->res.pitch2D.numChannels);
    }
    return cudaErrorInvalidValue;
}

static void from_driver(const CUDA_RESOURCE_DESC *from, struct cudaResourceDesc *to)
{
    memset(to, 0, sizeof *to);
    to->resType = (enum cudaResourceType)from->resType;
    switch (from->resType) {
    case CU_RESOURCE_TYPE_ARRAY: to->res.array.array = (cudaArray_t)from->res.array.hArray; break;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
        to->res.mipmap.mipmap = (cudaMipmappedArray_t)from->res.mipmap.hMipmappedArray;
        break;
    case CU_RESOURCE_TYPE_LINEAR:
        to->res.linear.devPtr = hd_rt_pointer(from->res.linear.devPtr);
        to->res.linear.desc =
            hd_rt_runtime_format(from->res.linear.format, from->res.linear.numChannels);
        to->res.linear.sizeInBytes = from->res.linear.sizeInBytes;
        break;
    case CU_RESOURCE_TYPE_PITCH2D:
        to->res.pitch2D.devPtr = hd_rt_pointer(from->res.pitch2D.devPtr);
        to->res.pitch2D.desc =
            hd_rt_runtime_format(from->res.pitch2D.format, from->res.pitch2D.numChannels);
        to->res.pitch2D.width = from->res.pitch2D.width;
        to->res.pitch2D.height = from->res.pitch2D.height;
        to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
        break;
    }
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling,
                                    const struct cudaResourceViewDesc *view)
{
    HD_RT_ENTER();
    HD_RT_REQUIRE(texture && resource && sampling);
    CUDA_RESOURCE_DESC driver_resource;
    CUDA_TEXTURE_DESC driver_sampling;
    CUarray_format format = CU_AD_FORMAT_FLOAT; /* which suits any sampling, as a view may need */
    HD_RT_TRY(to_driver(resource, &driver_resource));
    if (!view || view->format == cudaResViewFormatNone)
        HD_RT_TRY(hd_rt_resource_format(&driver_resource, &format));
    HD_RT_TRY(hd_rt_driver_sampling(sampling, format, resource->resType == cudaResourceTypeLinear,
                                    &driver_sampling));
    return hd_rt_result(cuTexObjectCreate(texture, &driver_resource, &driver_sampling,
                                          (const CUDA_RESOURCE_VIEW_DESC *)view));
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture)
{
    return HD_RT_FORWARD(cuTexObjectDestroy(texture));
}

cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaTextureObject_t texture)
{
    CUDA_RESOURCE_DESC driver;
    HD_RT_ENTER();
    HD_RT_REQUIRE(resource);
    HD_RT_TRY(cuTexObjectGetResourceDesc(&driver, texture));
    from_driver(&driver, resource);
    return cudaSuccess;
}

cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *sampling,
                                            cudaTextureObject_t texture)
{
    CUDA_TEXTURE_DESC driver;
    HD_RT_ENTER();
    HD_RT_REQUIRE(sampling);
    HD_RT_TRY(cuTexObjectGetTextureDesc(&driver, texture));
    *sampling = (struct cudaTextureDesc){
        .filterMode = (enum cudaTextureFilterMode)driver.filterMode,
        .readMode = driver.flags & CU_TRSF_READ_AS_INTEGER ? cudaReadModeElementType
                                                           : cudaReadModeNormalizedFloat,
        .sRGB = !!(driver.flags & CU_TRSF_SRGB),
        .normalizedCoords = !!(driver.flags & CU_TRSF_NORMALIZED_COORDINATES),
        .maxAnisotropy = driver.maxAnisotropy,
        .mipmapFilterMode = (enum cudaTextureFilterMode)driver.mipmapFilterMode,
        .mipmapLevelBias = driver.mipmapLevelBias,
        .minMipmapLevelClamp = driver.minMipmapLevelClamp,
        .maxMipmapLevelClamp = driver.maxMipmapLevelClamp,
        .disableTrilinearOptimization = !!(driver.flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
        .seamlessCubemap = !!(driver.flags & CU_TRSF_SEAMLESS_CUBEMAP)};
    memcpy(sampling->addressMode, driver.addressMode, sizeof sampling->addressMode);
    memcpy(sampling->borderColor, driver.borderColor, sizeof sampling->borderColor);
    return cudaSuccess;
}

cudaError_t cudaGetTextureObjectResourceViewDesc(struct cudaResourceViewDesc *view,
                                                 cudaTextureObject_t texture)
{
    return HD_RT_FORWARD(cuTexObjectGetResourceViewDesc((CUDA_RESOURCE_VIEW_DESC *)view, texture));
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
                                    const struct cudaResourceDesc *resource)
{
    CUDA_RESOURCE_DESC driver;
    HD_RT_REQUIRE(resource);
    HD_RT_TRY(to_driver(resource, &driver));
    return HD_RT_FORWARD(cuSurfObjectCreate(surface, &driver));
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface)
{
    return HD_RT_FORWARD(cuSurfObjectDestroy(surface));
}

cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaSurfaceObject_t surface)
{
    CUDA_RESOURCE_DESC driver;
    HD_RT_ENTER();
    HD_RT_REQUIRE(resource);
    HD_RT_TRY(cuSurfObjectGetResourceDesc(&driver, surface));
    from_driver(&driver, resource);
    return cudaSuccess;
}
