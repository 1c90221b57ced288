// The barrier class of CUDA 11.0. Its successor, cuda::barrier, is in libcu++ as <cuda/barrier>.
#ifndef _CUDA_AWBARRIER_H_
#define _CUDA_AWBARRIER_H_
#include <cuda_awbarrier_primitives.h>
#if (defined(__CUDA__) && defined(__clang__)) || defined(__HEDDLE_FREESTANDING__)

namespace nvcuda
{
namespace experimental
{

class awbarrier
{
    __mbarrier_t __state;

  public:
    class arrival_token
    {
        __mbarrier_token_t __phase;
        friend class awbarrier;
        __device__ explicit arrival_token(__mbarrier_token_t __value) : __phase(__value) {}

      public:
        arrival_token() = default;
        __device__ unsigned pending_count() const
        {
            return __mbarrier_token_pending_count(__phase);
        }
    };

    awbarrier() = default;
    awbarrier(const awbarrier &) = delete;
    awbarrier &operator=(const awbarrier &) = delete;

    __host__ __device__ static constexpr unsigned max() { return (1 << 14) - 1; }
    __device__ arrival_token arrive() { return arrival_token(__mbarrier_arrive(&__state)); }
    __device__ arrival_token arrive_and_drop()
    {
        return arrival_token(__mbarrier_arrive_and_drop(&__state));
    }
    __device__ bool try_wait(arrival_token __token, unsigned __limit)
    {
        return __mbarrier_try_wait(&__state, __token.__phase, __limit);
    }
    __device__ bool try_wait_parity(bool __parity, unsigned __limit)
    {
        return __mbarrier_try_wait_parity(&__state, __parity, __limit);
    }
    __device__ bool timed_wait(arrival_token __token, unsigned __limit)
    {
        return try_wait(__token, __limit);
    }
    __device__ bool timed_wait_parity(bool __parity, unsigned __limit)
    {
        return try_wait_parity(__parity, __limit);
    }
    __device__ void wait(arrival_token __token)
    {
        while (!try_wait(__token, 0)) {
        }
    }
    __device__ void arrive_and_wait() { wait(arrive()); }
};

// The state is the class's only member, so the two have one address.
__device__ inline void init(awbarrier *__barrier, unsigned __count)
{
    __mbarrier_init(reinterpret_cast<__mbarrier_t *>(__barrier), __count);
}

__device__ inline void inval(awbarrier *__barrier)
{
    __mbarrier_inval(reinterpret_cast<__mbarrier_t *>(__barrier));
}

} // namespace experimental
} // namespace nvcuda

#endif
#endif
