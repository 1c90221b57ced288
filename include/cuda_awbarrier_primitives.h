// Barriers in shared memory that a thread arrives at and waits for separately.
#ifndef _CUDA_AWBARRIER_PRIMITIVES_H_
#define _CUDA_AWBARRIER_PRIMITIVES_H_
#if (defined(__CUDA__) && defined(__clang__)) || defined(__HEDDLE_FREESTANDING__)

#include <cuda_runtime.h>
#ifndef __HEDDLE_FREESTANDING__
#include <stdint.h>
#endif

typedef unsigned long __mbarrier_t;
typedef unsigned long __mbarrier_token_t;

__host__ __device__ inline unsigned __mbarrier_maximum_count()
{
    return (1 << 14) - 1;
}

#if __HEDDLE_ARCH >= 800

__HEDDLE_INTRINSIC void __mbarrier_init(__mbarrier_t *__barrier, unsigned __count)
{
    asm volatile("mbarrier.init.b64 [%0], %1;" ::"l"(__barrier), "r"(__count) : "memory");
}

__HEDDLE_INTRINSIC void __mbarrier_inval(__mbarrier_t *__barrier)
{
    asm volatile("mbarrier.inval.b64 [%0];" ::"l"(__barrier) : "memory");
}

#define __HEDDLE_ARRIVE(name, instruction)                                                      \
    __HEDDLE_INTRINSIC __mbarrier_token_t name(__mbarrier_t *__barrier)                         \
    {                                                                                           \
        __mbarrier_token_t __token;                                                             \
        asm volatile(instruction ".b64 %0, [%1];" : "=l"(__token) : "l"(__barrier) : "memory"); \
        return __token;                                                                         \
    }
__HEDDLE_ARRIVE(__mbarrier_arrive, "mbarrier.arrive")
__HEDDLE_ARRIVE(__mbarrier_arrive_and_drop, "mbarrier.arrive_drop")
#undef __HEDDLE_ARRIVE

__HEDDLE_INTRINSIC unsigned __mbarrier_token_pending_count(__mbarrier_token_t __token)
{
    unsigned __count;
    asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(__count) : "l"(__token));
    return __count;
}

#define __HEDDLE_WAIT(suffix, modifier, type, operand)                                          \
    __HEDDLE_INTRINSIC bool __mbarrier_test_wait##suffix(__mbarrier_t *__barrier, type __phase) \
    {                                                                                           \
        unsigned __over;                                                                        \
        asm volatile("{ .reg .pred p; mbarrier.test_wait" modifier ".b64 p, [%1], %2;"          \
                     "selp.u32 %0, 1, 0, p; }"                                                  \
                     : "=r"(__over)                                                             \
                     : "l"(__barrier), operand                                                  \
                     : "memory");                                                               \
        return __over;                                                                          \
    }
__HEDDLE_WAIT(, "", __mbarrier_token_t, "l"(__phase))
__HEDDLE_WAIT(_parity, ".parity", bool, "r"((unsigned)__phase))
#undef __HEDDLE_WAIT

#else

// Without the instructions, a barrier holds the arrivals that its phase still needs, above them
// those that each phase needs, and in its top bit the phase's parity. A token is an earlier value.
__HEDDLE_INTRINSIC void __mbarrier_init(__mbarrier_t *__barrier, unsigned __count)
{
    *__barrier = (unsigned long)__count << 32 | __count;
}

__HEDDLE_INTRINSIC void __mbarrier_inval(__mbarrier_t *) {}

__HEDDLE_INTRINSIC __mbarrier_token_t __mbarrier_arrive(__mbarrier_t *__barrier)
{
    __threadfence_block();
    const unsigned long __before = atomicAdd((unsigned long long *)__barrier, -1ull);
    if ((unsigned)__before == 1) {
        __threadfence_block();
        atomicAdd((unsigned long long *)__barrier, 1ull << 63 | (__before >> 32 & INT32_MAX));
    }
    return __before;
}

__HEDDLE_INTRINSIC __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t *__barrier)
{
    atomicAdd((unsigned long long *)__barrier, -(1ull << 32));
    return __mbarrier_arrive(__barrier);
}

__HEDDLE_INTRINSIC unsigned __mbarrier_token_pending_count(__mbarrier_token_t __token)
{
    return (unsigned)__token;
}

__HEDDLE_INTRINSIC bool __mbarrier_test_wait_parity(__mbarrier_t *__barrier, bool __parity)
{
    const bool __over = *(volatile __mbarrier_t *)__barrier >> 63 != __parity;
    __threadfence_block();
    return __over;
}

__HEDDLE_INTRINSIC bool __mbarrier_test_wait(__mbarrier_t *__barrier, __mbarrier_token_t __token)
{
    return __mbarrier_test_wait_parity(__barrier, __token >> 63);
}

#endif

// The try forms may give up before their time limit, and before sm_90 they do so at once.
#define __HEDDLE_TRY(suffix, modifier, type, operand)                                          \
    __HEDDLE_INTRINSIC bool __mbarrier_try_wait##suffix(__mbarrier_t *__barrier, type __phase, \
                                                        unsigned __nanoseconds)                \
    {                                                                                          \
        if (__HEDDLE_ARCH < 900)                                                               \
            return __mbarrier_test_wait##suffix(__barrier, __phase);                           \
        unsigned __over;                                                                       \
        asm volatile("{ .reg .pred p; mbarrier.try_wait" modifier ".b64 p, [%1], %2, %3;"      \
                     "selp.u32 %0, 1, 0, p; }"                                                 \
                     : "=r"(__over)                                                            \
                     : "l"(__barrier), operand, "r"(__nanoseconds)                             \
                     : "memory");                                                              \
        return __over;                                                                         \
    }
__HEDDLE_TRY(, "", __mbarrier_token_t, "l"(__phase))
__HEDDLE_TRY(_parity, ".parity", bool, "r"((unsigned)__phase))
#undef __HEDDLE_TRY

#endif
#endif
