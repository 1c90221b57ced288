// The pipeline class of CUDA 11.0. Its successor, cuda::pipeline, is in libcu++ as <cuda/pipeline>.
#ifndef _CUDA_PIPELINE_H_
#define _CUDA_PIPELINE_H_
#include <cuda_awbarrier.h>
#include <cuda_pipeline_primitives.h>
#if (defined(__CUDA__) && defined(__clang__)) || defined(__HEDDLE_FREESTANDING__)

namespace nvcuda
{
namespace experimental
{

template <size_t __N, class __T> __device__ auto segment(__T *__first) -> __T (*)[__N]
{
    return reinterpret_cast<__T(*)[__N]>(__first);
}

// A copy has finished by the time it returns, so there is never anything to wait for.
class pipeline
{
    size_t __stage = 0;

  public:
    __device__ pipeline() {}
    pipeline(const pipeline &) = delete;
    pipeline &operator=(const pipeline &) = delete;

    __device__ size_t commit() { return __stage++; }
    __device__ void commit_and_wait() { commit(); }
    __device__ void wait(size_t) {}
    template <unsigned __N> __device__ void wait_prior() {}
    template <class __Barrier> __device__ void arrive_on(__Barrier &) {}
};

template <class __T> __device__ void memcpy_async(__T &__to, const __T &__from, pipeline &)
{
    __builtin_memcpy(&__to, &__from, sizeof __to);
}

// Clears what the source is too short to fill.
template <class __T, size_t __To, size_t __From>
__device__ void memcpy_async(__T (*__to)[__To], const __T (*__from)[__From], pipeline &)
{
    static_assert(__From <= __To, "the source is longer than the destination");
    __builtin_memcpy(*__to, *__from, sizeof *__from);
    __builtin_memset(*__to + __From, 0, sizeof *__to - sizeof *__from);
}

} // namespace experimental
} // namespace nvcuda

#endif
#endif
