// Atomic functions on float2, float4 and any aligned type of 16 bytes.
#ifndef HEDDLE_DEVICE_WIDE_ATOMICS_H
#define HEDDLE_DEVICE_WIDE_ATOMICS_H

#include <heddle/device/base.h>

#if __HEDDLE_ARCH >= 900

namespace __heddle
{
template <class _Type>
using __if_quadword = typename __heddle::__enable_if<
    sizeof(_Type) == 16 && alignof(_Type) >= 16 && __is_trivially_copyable(_Type), _Type>::type;
}

// Each element of a vector is added atomically, but not the vector as a whole.
#define __HEDDLE_WIDE_ATOMICS(suffix, scope)                                                     \
    __HEDDLE_REPLACEABLE float2 atomicAdd##suffix(float2 *__address, float2 __v)                 \
    {                                                                                            \
        asm volatile("atom" scope ".add.v2.f32 {%0, %1}, [%2], {%0, %1};"                        \
                     : "+f"(__v.x), "+f"(__v.y)                                                  \
                     : "l"(__address)                                                            \
                     : "memory");                                                                \
        return __v;                                                                              \
    }                                                                                            \
    __HEDDLE_REPLACEABLE float4 atomicAdd##suffix(float4 *__address, float4 __v)                 \
    {                                                                                            \
        asm volatile("atom" scope ".add.v4.f32 {%0, %1, %2, %3}, [%4], {%0, %1, %2, %3};"        \
                     : "+f"(__v.x), "+f"(__v.y), "+f"(__v.z), "+f"(__v.w)                        \
                     : "l"(__address)                                                            \
                     : "memory");                                                                \
        return __v;                                                                              \
    }                                                                                            \
    template <class _Type>                                                                       \
    __HEDDLE_INTRINSIC __heddle::__if_quadword<_Type> atomicExch##suffix(_Type *__address,       \
                                                                         _Type __value)          \
    {                                                                                            \
        ulonglong2 __v = __builtin_bit_cast(ulonglong2, __value);                                \
        asm volatile("{ .reg .b128 v; mov.b128 v, {%0, %1}; atom" scope ".exch.b128 v, [%2], v;" \
                     "mov.b128 {%0, %1}, v; }"                                                   \
                     : "+l"(__v.x), "+l"(__v.y)                                                  \
                     : "l"(__address)                                                            \
                     : "memory");                                                                \
        return __builtin_bit_cast(_Type, __v);                                                   \
    }                                                                                            \
    template <class _Type>                                                                       \
    __HEDDLE_INTRINSIC __heddle::__if_quadword<_Type> atomicCAS##suffix(                         \
        _Type *__address, _Type __expected, _Type __value)                                       \
    {                                                                                            \
        ulonglong2 __e = __builtin_bit_cast(ulonglong2, __expected);                             \
        ulonglong2 __v = __builtin_bit_cast(ulonglong2, __value);                                \
        asm volatile("{ .reg .b128 e, v; mov.b128 e, {%3, %4}; mov.b128 v, {%0, %1};"            \
                     "atom" scope ".cas.b128 v, [%2], e, v; mov.b128 {%0, %1}, v; }"             \
                     : "+l"(__v.x), "+l"(__v.y)                                                  \
                     : "l"(__address), "l"(__e.x), "l"(__e.y)                                    \
                     : "memory");                                                                \
        return __builtin_bit_cast(_Type, __v);                                                   \
    }
__HEDDLE_WIDE_ATOMICS(, "")
__HEDDLE_WIDE_ATOMICS(_block, ".cta")
__HEDDLE_WIDE_ATOMICS(_system, ".sys")
#undef __HEDDLE_WIDE_ATOMICS

#endif
#endif
