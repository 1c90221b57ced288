// The dialect of Ascend's SIMT mode, under heddle-cc -arch=ascend.
#ifndef HEDDLE_DEVICE_ASCEND_H
#define HEDDLE_DEVICE_ASCEND_H

#include <cuda_runtime.h>
#include <stdint.h>

#define __ubuf__ __ubuf__ // heddle-cc makes a variable __shared__, and leaves a pointer as it is
#define __gm__
#define __simt_vf__ __device__
#define __simt_callee__ __device__
#define __aicore__ __device__

__HEDDLE_INTRINSIC void asc_syncthreads()
{
    __syncthreads();
}
__HEDDLE_INTRINSIC void asc_threadfence()
{
    __threadfence();
}
__HEDDLE_INTRINSIC void asc_threadfence_block()
{
    __threadfence_block();
}
__HEDDLE_INTRINSIC uint32_t asc_activemask()
{
    return __activemask();
}
__HEDDLE_INTRINSIC int32_t asc_all(int32_t __predicate)
{
    return __all(__predicate);
}
__HEDDLE_INTRINSIC int32_t asc_any(int32_t __predicate)
{
    return __any(__predicate);
}
__HEDDLE_INTRINSIC uint32_t asc_ballot(int32_t __predicate)
{
    return __ballot(__predicate);
}

// Templates, so that a program's own names take precedence.
#define __HEDDLE_LANE_REGISTER(type, name)    \
    __HEDDLE_REPLACEABLE type name()          \
    {                                         \
        return __nvvm_read_ptx_sreg_##name(); \
    }
__HEDDLE_LANE_REGISTER(int32_t, laneid)
__HEDDLE_LANE_REGISTER(int32_t, lanemask_eq)
__HEDDLE_LANE_REGISTER(int32_t, lanemask_lt)
__HEDDLE_LANE_REGISTER(int32_t, lanemask_le)
__HEDDLE_LANE_REGISTER(int32_t, lanemask_gt)
__HEDDLE_LANE_REGISTER(int32_t, lanemask_ge)
#undef __HEDDLE_LANE_REGISTER

#define __HEDDLE_SHUFFLE(name, selector)                                                        \
    template <class _Type>                                                                      \
    __HEDDLE_INTRINSIC _Type asc_##name(_Type __value, selector __source, int32_t __width = 32) \
    {                                                                                           \
        return __##name##_sync(__activemask(), __value, __source, __width);                     \
    }
__HEDDLE_SHUFFLE(shfl, int32_t)
__HEDDLE_SHUFFLE(shfl_up, uint32_t)
__HEDDLE_SHUFFLE(shfl_down, uint32_t)
__HEDDLE_SHUFFLE(shfl_xor, int32_t)
#undef __HEDDLE_SHUFFLE

namespace __heddle
{

// simt_api/asc_fp16.h and asc_bf16.h specialise this for pairs.
template <class _Type> struct __extremes {
    static __HEDDLE_INTRINSIC _Type __min(_Type __a, _Type __b)
    {
        return __b < __a || __a != __a ? __b : __a;
    }
    static __HEDDLE_INTRINSIC _Type __max(_Type __a, _Type __b)
    {
        return __a < __b || __a != __a ? __b : __a;
    }
};

// Over the lanes that are there, which may be any.
template <class _Type, class _Operation>
__HEDDLE_INTRINSIC _Type __reduce_active(_Type __value, _Operation __operation)
{
    unsigned __lanes = __activemask();
    if (__lanes == 0xFFFFFFFF) {
        for (int __distance = 16; __distance; __distance /= 2)
            __value = __operation(__value, __shfl_xor_sync(__lanes, __value, __distance));
        return __value;
    }
    _Type __result = __shfl_sync(__lanes, __value, __ffs(__lanes) - 1);
    for (unsigned __left = __lanes; __left &= __left - 1;)
        __result = __operation(__result, __shfl_sync(__lanes, __value, __ffs(__left) - 1));
    return __result;
}

template <class _Type>
using __word_t = typename __heddle::__choose<
    sizeof(_Type) == 2, unsigned short,
    typename __heddle::__choose<sizeof(_Type) == 4, unsigned, unsigned long long>::type>::type;

template <class _To, class _From> __HEDDLE_INTRINSIC _To __same_bits(_From __value)
{
    static_assert(sizeof(_To) == sizeof(_From), "atomic operations take 2, 4 or 8 bytes");
    _To __result;
    __builtin_memcpy((void *)&__result, &__value, sizeof __result);
    return __result;
}

// Atomically replaces a value by a function of it, for the operations that PTX lacks.
template <class _Type, class _Function>
__HEDDLE_INTRINSIC _Type __replace(_Type *__address, _Function __next)
{
    typedef __word_t<_Type> _Word;
    _Word __seen = *(_Word *)__address, __expected;
    do {
        __expected = __seen;
        __seen = atomicCAS((_Word *)__address, __expected,
                           __same_bits<_Word, _Type>(__next(__same_bits<_Type>(__expected))));
    } while (__seen != __expected);
    return __same_bits<_Type>(__seen);
}

} // namespace __heddle

#define __HEDDLE_REDUCE(name, result)                                                           \
    template <class _Type> __HEDDLE_INTRINSIC _Type asc_reduce_##name(_Type __value)            \
    {                                                                                           \
        return __heddle::__reduce_active(__value, [](_Type __a, _Type __b) { return result; }); \
    }
__HEDDLE_REDUCE(add, __a + __b)
__HEDDLE_REDUCE(min, __heddle::__extremes<_Type>::__min(__a, __b))
__HEDDLE_REDUCE(max, __heddle::__extremes<_Type>::__max(__a, __b))
#undef __HEDDLE_REDUCE

#define __HEDDLE_ATOMIC(name, next)                                                               \
    template <class _Type>                                                                        \
    __HEDDLE_INTRINSIC _Type asc_atomic_##name(_Type *__address,                                  \
                                               typename __heddle::__decayed<_Type>::type __value) \
    {                                                                                             \
        return __heddle::__replace(__address, [&](_Type __old) -> _Type { return next; });        \
    }
__HEDDLE_ATOMIC(add, __old + __value)
__HEDDLE_ATOMIC(sub, __old - __value)
__HEDDLE_ATOMIC(exch, __value)
__HEDDLE_ATOMIC(min, __heddle::__extremes<_Type>::__min(__old, __value))
__HEDDLE_ATOMIC(max, __heddle::__extremes<_Type>::__max(__old, __value))
__HEDDLE_ATOMIC(inc, __old >= __value ? 0 : __old + 1)
__HEDDLE_ATOMIC(dec, __old == 0 || __old > __value ? __value : __old - 1)
#undef __HEDDLE_ATOMIC

// Where PTX has the operation, these take precedence. CUDA's function works on `word`.
#define __HEDDLE_DIRECT(name, function, type, word, operand)                 \
    __HEDDLE_INTRINSIC type asc_atomic_##name(type *__address, type __value) \
    {                                                                        \
        return function((word *)__address, operand);                         \
    }
#define __HEDDLE_INTEGER(type, word, unsigned_word)                               \
    __HEDDLE_DIRECT(add, atomicAdd, type, unsigned_word, __value)                 \
    __HEDDLE_DIRECT(sub, atomicAdd, type, unsigned_word, -(unsigned_word)__value) \
    __HEDDLE_DIRECT(exch, atomicExch, type, unsigned_word, __value)               \
    __HEDDLE_DIRECT(and, atomicAnd, type, unsigned_word, __value)                 \
    __HEDDLE_DIRECT(or, atomicOr, type, unsigned_word, __value)                   \
    __HEDDLE_DIRECT(xor, atomicXor, type, unsigned_word, __value)                 \
    __HEDDLE_DIRECT(min, atomicMin, type, word, __value)                          \
    __HEDDLE_DIRECT(max, atomicMax, type, word, __value)
__HEDDLE_INTEGER(int32_t, int, unsigned)
__HEDDLE_INTEGER(uint32_t, unsigned, unsigned)
__HEDDLE_INTEGER(int64_t, long long, unsigned long long)
__HEDDLE_INTEGER(uint64_t, unsigned long long, unsigned long long)
__HEDDLE_DIRECT(add, atomicAdd, float, float, __value)
__HEDDLE_DIRECT(sub, atomicAdd, float, float, -__value)
#undef __HEDDLE_INTEGER
#undef __HEDDLE_DIRECT

template <class _Type>
__HEDDLE_INTRINSIC _Type asc_atomic_cas(_Type *__address,
                                        typename __heddle::__decayed<_Type>::type __expected,
                                        typename __heddle::__decayed<_Type>::type __value)
{
    using namespace __heddle;
    typedef __word_t<_Type> _Word;
    return __same_bits<_Type>(
        atomicCAS((_Word *)__address, __same_bits<_Word>(__expected), __same_bits<_Word>(__value)));
}

template <class _Type> __HEDDLE_INTRINSIC _Type asc_ldca(const _Type *__address)
{
    return __ldca(__address);
}
template <class _Type> __HEDDLE_INTRINSIC _Type asc_ldcg(const _Type *__address)
{
    return __ldcg(__address);
}

template <class _Type>
__HEDDLE_INTRINSIC void asc_stcg(_Type *__address,
                                 typename __heddle::__decayed<_Type>::type __value)
{
    __stcg(__address, __value);
}

template <class _Type>
__HEDDLE_INTRINSIC void asc_stwt(_Type *__address,
                                 typename __heddle::__decayed<_Type>::type __value)
{
    __stwt(__address, __value);
}

#endif
