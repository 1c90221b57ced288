/* cudaCreateChannelDesc<T>(): the channel format that holds a T. */
#ifndef __CHANNEL_DESCRIPTOR_H__
#define __CHANNEL_DESCRIPTOR_H__

#include "cuda_runtime_api.h"
#include "vector_types.h"

#ifdef __cplusplus
extern "C++" {

static inline cudaChannelFormatDesc __heddle_channels(int __count, int __bits,
                                                      cudaChannelFormatKind __kind)
{
    cudaChannelFormatDesc __desc = {__count > 0 ? __bits : 0, __count > 1 ? __bits : 0,
                                    __count > 2 ? __bits : 0, __count > 3 ? __bits : 0, __kind};
    return __desc;
}

/* A type that no texture can hold has the kind None, which every call rejects. */
template <class T> inline cudaChannelFormatDesc cudaCreateChannelDesc(void)
{
    return __heddle_channels(0, 0, cudaChannelFormatKindNone);
}

#define __HEDDLE_CHANNELS(T, count, kind)                                   \
    template <> inline cudaChannelFormatDesc cudaCreateChannelDesc<T>(void) \
    {                                                                       \
        return __heddle_channels(count, (int)sizeof(T) * 8 / count, kind);  \
    }
#define __HEDDLE_CHANNEL_FAMILY(T, stem, kind)                 \
    __HEDDLE_CHANNELS(T, 1, cudaChannelFormatKind##kind)       \
    __HEDDLE_CHANNELS(stem##1, 1, cudaChannelFormatKind##kind) \
    __HEDDLE_CHANNELS(stem##2, 2, cudaChannelFormatKind##kind) \
    __HEDDLE_CHANNELS(stem##4, 4, cudaChannelFormatKind##kind)

__HEDDLE_CHANNELS(char, 1,
                  (char)-1 < 0 ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned)
__HEDDLE_CHANNEL_FAMILY(signed char, char, Signed)
__HEDDLE_CHANNEL_FAMILY(unsigned char, uchar, Unsigned)
__HEDDLE_CHANNEL_FAMILY(short, short, Signed)
__HEDDLE_CHANNEL_FAMILY(unsigned short, ushort, Unsigned)
__HEDDLE_CHANNEL_FAMILY(int, int, Signed)
__HEDDLE_CHANNEL_FAMILY(unsigned int, uint, Unsigned)
__HEDDLE_CHANNEL_FAMILY(float, float, Float)

#undef __HEDDLE_CHANNELS
#undef __HEDDLE_CHANNEL_FAMILY

/* The normalized kinds say how many channels they have, and how wide. */
template <cudaChannelFormatKind _Kind> inline cudaChannelFormatDesc cudaCreateChannelDesc(void)
{
    int __index = _Kind - cudaChannelFormatKindUnsignedNormalized8X1;
    if (__index < 0 || _Kind > cudaChannelFormatKindSignedNormalized16X4)
        return __heddle_channels(0, 0, cudaChannelFormatKindNone);
    return __heddle_channels(1 << __index % 3, __index / 3 % 2 ? 16 : 8, _Kind);
}

#define __HEDDLE_HALF_CHANNELS(suffix, count)                                   \
    static inline cudaChannelFormatDesc cudaCreateChannelDescHalf##suffix(void) \
    {                                                                           \
        return __heddle_channels(count, 16, cudaChannelFormatKindFloat);        \
    }

__HEDDLE_HALF_CHANNELS(, 1)
__HEDDLE_HALF_CHANNELS(1, 1)
__HEDDLE_HALF_CHANNELS(2, 2)
__HEDDLE_HALF_CHANNELS(4, 4)

#undef __HEDDLE_HALF_CHANNELS
}
#endif

#endif
