/* texture<> and surface<> variables, which CUDA 12 removed and much code still uses.
 * Part of heddle/device_texture.h. In device code clang makes such a variable a 64-bit handle.
 *
 * Newer programs use the two names for things of their own. So heddle-cc gives each template its
 * name only in a source where that word is followed by '<'. */
#ifndef HEDDLE_TEXTURE_REFERENCE_H
#define HEDDLE_TEXTURE_REFERENCE_H

template <class T, int _Shape = cudaTextureType1D,
          cudaTextureReadMode _Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) __heddle_texture : textureReference {
    __heddle_texture(int __normalized = 0, cudaTextureFilterMode __filter = cudaFilterModePoint,
                     cudaTextureAddressMode __address = cudaAddressModeClamp,
                     cudaChannelFormatDesc __format = cudaCreateChannelDesc<T>())
        : textureReference()
    {
        normalized = __normalized;
        filterMode = __filter;
        addressMode[0] = addressMode[1] = addressMode[2] = __address;
        channelDesc = __format;
    }
};

template <class T, int _Shape = cudaSurfaceType1D>
struct __attribute__((device_builtin_surface_type)) __heddle_surface : surfaceReference {
    __heddle_surface(cudaChannelFormatDesc __format = cudaCreateChannelDesc<T>())
    {
        channelDesc = __format;
    }
};

template <class _Reference>
__HEDDLE_TEXTURE unsigned long long __heddle_handle(_Reference __reference)
{
    unsigned long long __handle = 0;
#ifdef __CUDA_ARCH__
    __asm__("mov.b64 %0, %1;" : "=l"(__handle) : "l"(__reference));
#endif
    return __handle;
}

#ifndef __HEDDLE_FREESTANDING__
inline cudaError_t cudaBindTexture(size_t *__offset, const textureReference &__texture,
                                   const void *__memory, const cudaChannelFormatDesc &__format,
                                   size_t __size = UINT_MAX)
{
    return cudaBindTexture(__offset, &__texture, __memory, &__format, __size);
}

inline cudaError_t cudaBindTexture(size_t *__offset, const textureReference &__texture,
                                   const void *__memory, size_t __size = UINT_MAX)
{
    return cudaBindTexture(__offset, __texture, __memory, __texture.channelDesc, __size);
}

inline cudaError_t cudaBindTexture2D(size_t *__offset, const textureReference &__texture,
                                     const void *__memory, const cudaChannelFormatDesc &__format,
                                     size_t __width, size_t __height, size_t __pitch)
{
    return cudaBindTexture2D(__offset, &__texture, __memory, &__format, __width, __height, __pitch);
}

inline cudaError_t cudaBindTexture2D(size_t *__offset, const textureReference &__texture,
                                     const void *__memory, size_t __width, size_t __height,
                                     size_t __pitch)
{
    return cudaBindTexture2D(__offset, __texture, __memory, __texture.channelDesc, __width,
                             __height, __pitch);
}

inline cudaError_t cudaBindTextureToArray(const textureReference &__texture,
                                          cudaArray_const_t __array,
                                          const cudaChannelFormatDesc &__format)
{
    return cudaBindTextureToArray(&__texture, __array, &__format);
}

inline cudaError_t cudaBindTextureToArray(const textureReference &__texture,
                                          cudaArray_const_t __array)
{
    cudaChannelFormatDesc __format;
    cudaError_t __error = cudaGetChannelDesc(&__format, __array);
    return __error ? __error : cudaBindTextureToArray(__texture, __array, __format);
}

inline cudaError_t cudaBindTextureToMipmappedArray(const textureReference &__texture,
                                                   cudaMipmappedArray_const_t __mipmap,
                                                   const cudaChannelFormatDesc &__format)
{
    return cudaBindTextureToMipmappedArray(&__texture, __mipmap, &__format);
}

inline cudaError_t cudaBindTextureToMipmappedArray(const textureReference &__texture,
                                                   cudaMipmappedArray_const_t __mipmap)
{
    cudaArray_t __level;
    cudaChannelFormatDesc __format;
    cudaError_t __error = cudaGetMipmappedArrayLevel(&__level, __mipmap, 0);
    __error = __error ? __error : cudaGetChannelDesc(&__format, __level);
    return __error ? __error : cudaBindTextureToMipmappedArray(__texture, __mipmap, __format);
}

inline cudaError_t cudaUnbindTexture(const textureReference &__texture)
{
    return cudaUnbindTexture(&__texture);
}

inline cudaError_t cudaGetTextureAlignmentOffset(size_t *__offset,
                                                 const textureReference &__texture)
{
    return cudaGetTextureAlignmentOffset(__offset, &__texture);
}

inline cudaError_t cudaBindSurfaceToArray(const surfaceReference &__surface,
                                          cudaArray_const_t __array,
                                          const cudaChannelFormatDesc &__format)
{
    return cudaBindSurfaceToArray(&__surface, __array, &__format);
}

inline cudaError_t cudaBindSurfaceToArray(const surfaceReference &__surface,
                                          cudaArray_const_t __array)
{
    return cudaBindSurfaceToArray(__surface, __array, __surface.channelDesc);
}
#endif

#endif
