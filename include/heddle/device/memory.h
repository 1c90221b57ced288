// Loads and stores with cache hints, and questions about memory spaces.
#ifndef HEDDLE_DEVICE_MEMORY_H
#define HEDDLE_DEVICE_MEMORY_H

#include <heddle/device/base.h>

// Heddle's devices take no cache hints, so these are ordinary accesses.
#define __HEDDLE_LOAD(name)                                                      \
    template <class _Type> __HEDDLE_INTRINSIC _Type name(const _Type *__address) \
    {                                                                            \
        return *__address;                                                       \
    }
__HEDDLE_LOAD(__ldg)
__HEDDLE_LOAD(__ldca)
__HEDDLE_LOAD(__ldcs)
__HEDDLE_LOAD(__ldlu)
#undef __HEDDLE_LOAD

#define __HEDDLE_STORE(name)                                                        \
    template <class _Type>                                                          \
    __HEDDLE_INTRINSIC void name(_Type *__address,                                  \
                                 typename __heddle::__decayed<_Type>::type __value) \
    {                                                                               \
        *__address = __value;                                                       \
    }
__HEDDLE_STORE(__stwb)
__HEDDLE_STORE(__stcg)
__HEDDLE_STORE(__stcs)
__HEDDLE_STORE(__stwt)
#undef __HEDDLE_STORE

// Programs use these two to see other blocks' writes, so each call must read memory again.
template <class _Type> __HEDDLE_INTRINSIC _Type __ldcv(const _Type *__address)
{
    typedef unsigned _BitInt(8 * (alignof(_Type) < 8 ? alignof(_Type) : 8)) _Word;
    _Word __words[sizeof(_Type) / sizeof(_Word)];
    for (size_t __i = 0; __i < sizeof(_Type) / sizeof(_Word); __i++)
        __words[__i] = ((const volatile _Word *)__address)[__i];
    _Type __value;
    __builtin_memcpy(&__value, __words, sizeof __value);
    return __value;
}

template <class _Type> __HEDDLE_INTRINSIC _Type __ldcg(const _Type *__address)
{
    return __ldcv(__address);
}

#define __HEDDLE_SPACE(test, space, builtin, number)                                   \
    __HEDDLE_INTRINSIC unsigned test(const void *__address)                            \
    {                                                                                  \
        return __nvvm_isspacep_##builtin(__address);                                   \
    }                                                                                  \
    __HEDDLE_INTRINSIC size_t __cvta_generic_to_##space(const void *__address)         \
    {                                                                                  \
        return (size_t)(const __attribute__((address_space(number))) void *)__address; \
    }                                                                                  \
    __HEDDLE_INTRINSIC void *__cvta_##space##_to_generic(size_t __address)             \
    {                                                                                  \
        return (void *)(__attribute__((address_space(number))) void *)__address;       \
    }
__HEDDLE_SPACE(__isGlobal, global, global, 1)
__HEDDLE_SPACE(__isShared, shared, shared, 3)
__HEDDLE_SPACE(__isConstant, constant, const, 4)
__HEDDLE_SPACE(__isLocal, local, local, 5)
#undef __HEDDLE_SPACE

__HEDDLE_INTRINSIC unsigned __isGridConstant(const void *__address)
{
    unsigned __inside = 0; // before sm_70, a parameter whose address is taken is a copy
    if (__HEDDLE_ARCH >= 700)
        asm("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }"
            : "=r"(__inside)
            : "l"(__address));
    return __inside;
}

__HEDDLE_INTRINSIC size_t __cvta_generic_to_grid_constant(const void *__address)
{
    size_t __offset;
    asm("cvta.to.param.u64 %0, %1;" : "=l"(__offset) : "l"(__address));
    return __offset;
}

__HEDDLE_INTRINSIC void *__cvta_grid_constant_to_generic(size_t __offset)
{
    void *__address;
    asm("cvta.param.u64 %0, %1;" : "=l"(__address) : "l"(__offset));
    return __address;
}

// A property is a cache hint.
__HEDDLE_INTRINSIC void *__nv_associate_access_property(const void *__address, unsigned long long)
{
    return const_cast<void *>(__address);
}

extern "C" __HEDDLE_INTRINSIC unsigned __nvvm_get_smem_pointer(void *__address)
{
    return __cvta_generic_to_shared(__address);
}

#endif
