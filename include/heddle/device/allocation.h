// new and delete in device code. Comes after heddle/device/c_library.h.
#ifndef HEDDLE_DEVICE_ALLOCATION_H
#define HEDDLE_DEVICE_ALLOCATION_H

#ifndef __HEDDLE_FREESTANDING__
// clang's wrapper of this defines them over malloc and free, except those for over-aligned types.
#include <new>
#else
#define __HEDDLE_ALLOCATION(make, destroy)                                  \
    __device__ inline void *operator make(size_t __size)                    \
    {                                                                       \
        return malloc(__size ? __size : 1);                                 \
    }                                                                       \
    __device__ inline void *operator make(size_t, void *__place) noexcept   \
    {                                                                       \
        return __place;                                                     \
    }                                                                       \
    __device__ inline void operator destroy(void *__block) noexcept         \
    {                                                                       \
        free(__block);                                                      \
    }                                                                       \
    __device__ inline void operator destroy(void *__block, size_t) noexcept \
    {                                                                       \
        free(__block);                                                      \
    }                                                                       \
    __device__ inline void operator destroy(void *, void *) noexcept {}
__HEDDLE_ALLOCATION(new, delete)
__HEDDLE_ALLOCATION(new[], delete[])
#undef __HEDDLE_ALLOCATION

namespace std
{
enum class align_val_t : size_t {};
}
#endif

#ifdef __cpp_aligned_new
#define __HEDDLE_ALIGNED(make, destroy)                                                       \
    __device__ inline void *operator make(size_t __size, std::align_val_t __alignment)        \
    {                                                                                         \
        return __nv_aligned_device_malloc(__size, (size_t)__alignment);                       \
    }                                                                                         \
    __device__ inline void operator destroy(void *__block, std::align_val_t) noexcept         \
    {                                                                                         \
        free(__block);                                                                        \
    }                                                                                         \
    __device__ inline void operator destroy(void *__block, size_t, std::align_val_t) noexcept \
    {                                                                                         \
        free(__block);                                                                        \
    }
__HEDDLE_ALIGNED(new, delete)
__HEDDLE_ALIGNED(new[], delete[])
#undef __HEDDLE_ALIGNED
#endif

#endif
