// Copies from global to shared memory that a thread starts, and later waits for.
#ifndef _CUDA_PIPELINE_PRIMITIVES_H_
#define _CUDA_PIPELINE_PRIMITIVES_H_
#if (defined(__CUDA__) && defined(__clang__)) || defined(__HEDDLE_FREESTANDING__)

#include <cuda_awbarrier_primitives.h>

// Copies 4, 8 or 16 aligned bytes, of which the last `__zeros` are cleared instead.
__HEDDLE_INTRINSIC void __pipeline_memcpy_async(void *__restrict__ __to,
                                                const void *__restrict__ __from, size_t __size,
                                                size_t __zeros = 0)
{
    if (__zeros == 0) {
        for (size_t __i = 0; __i < __size / 4; __i++)
            ((unsigned *)__to)[__i] = ((const unsigned *)__from)[__i];
        return;
    }
    for (size_t __i = 0; __i < __size; __i++)
        ((char *)__to)[__i] = __i < __size - __zeros ? ((const char *)__from)[__i] : 0;
}

// A copy has finished by the time it returns, which leaves these nothing to track.
__HEDDLE_INTRINSIC void __pipeline_commit() {}
__HEDDLE_INTRINSIC void __pipeline_wait_prior(size_t) {}
__HEDDLE_INTRINSIC void __pipeline_arrive_on(__mbarrier_t *) {}

#endif
#endif
