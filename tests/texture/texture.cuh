// Making arrays and texture objects for tests.
#ifndef HD_TESTS_TEXTURE_TEXTURE_CUH
#define HD_TESTS_TEXTURE_TEXTURE_CUH

#include "tests/harness/check.cuh"

#include <initializer_list>
#include <math.h>

inline size_t at_least_one(size_t extent)
{
    return extent ? extent : 1;
}

// Copies a whole array from tightly packed texels, or to them.
template <class T> void transfer(cudaArray_t array, T *texels, cudaMemcpyKind kind)
{
    cudaExtent extent;
    CHECK_CUDA(cudaArrayGetInfo(nullptr, &extent, nullptr, array));
    cudaMemcpy3DParms copy = {};
    copy.extent =
        make_cudaExtent(extent.width, at_least_one(extent.height), at_least_one(extent.depth));
    copy.kind = kind;
    bool upload = kind == cudaMemcpyHostToDevice;
    (upload ? copy.dstArray : copy.srcArray) = array;
    (upload ? copy.srcPtr : copy.dstPtr) = make_cudaPitchedPtr(
        (void *)texels, extent.width * sizeof(T), extent.width, copy.extent.height);
    CHECK_CUDA(cudaMemcpy3D(&copy));
}

inline cudaArray_t made_arrays[64];
inline size_t made_count;

// Frees those that `make_array` made, and that the test has not freed itself.
inline void free_arrays()
{
    while (made_count)
        cudaFreeArray(made_arrays[--made_count]);
    cudaGetLastError();
}

template <class T>
cudaArray_t make_array(const T *texels, cudaExtent extent, unsigned flags = 0,
                       cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
{
    cudaArray_t array;
    CHECK_CUDA(cudaMalloc3DArray(&array, &format, extent, flags));
    transfer(array, texels, cudaMemcpyHostToDevice);
    made_arrays[made_count++] = array;
    return array;
}

inline cudaResourceDesc resource_of(cudaArray_t array)
{
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    return resource;
}

inline cudaTextureDesc sampling_of(cudaTextureAddressMode mode, cudaTextureFilterMode filter,
                                   bool normalized)
{
    cudaTextureDesc sampling = {};
    for (cudaTextureAddressMode &axis : sampling.addressMode)
        axis = mode;
    sampling.filterMode = filter;
    sampling.normalizedCoords = normalized;
    return sampling;
}

// The context's end destroys what the tests leave.
inline cudaTextureObject_t make_texture(const cudaResourceDesc &resource,
                                        const cudaTextureDesc &sampling,
                                        const cudaResourceViewDesc *view = nullptr)
{
    cudaTextureObject_t texture;
    CHECK_CUDA(cudaCreateTextureObject(&texture, &resource, &sampling, view));
    return texture;
}

#endif
