/* Rounding to the small floating-point formats, on the host and the device alike. */
#ifndef HEDDLE_NARROW_ROUNDING_H
#define HEDDLE_NARROW_ROUNDING_H

#include "../../vector_types.h"

#define __HEDDLE_BOTH_SIDES __host__ __device__ inline
#define __HEDDLE_DEVICE_SIDE __device__ inline

enum __heddle_rounding { __heddle_rn, __heddle_rz, __heddle_rd, __heddle_ru };

template <class To, class From> __HEDDLE_BOTH_SIDES To __heddle_bit_cast(From __from)
{
    To __to;
    __builtin_memcpy((void *)&__to, (const void *)&__from, sizeof __to);
    return __to;
}

/* The exponent and fraction fields of |x|, in a format whose exponent has no upper limit. */
__HEDDLE_BOTH_SIDES unsigned __heddle_round_fields(double __x, int __fraction_bits, int __bias,
                                                   __heddle_rounding __mode)
{
    unsigned long long __bits = __heddle_bit_cast<unsigned long long>(__x);
    int __field = (int)(__bits >> 52 & 0x7FF), __exponent = __field - 1023 + __bias;
    unsigned long long __digits = (__bits & ((1ULL << 52) - 1)) | (unsigned long long)(__field != 0)
                                                                      << 52;
    int __shift = 52 - __fraction_bits + (__exponent < 1 ? 1 - __exponent : 0);
    __shift = __shift < 60 ? __shift : 60;
    /* Adding before truncating rounds, and a carry into the exponent is as it should be. */
    unsigned long long __lost = (1ULL << __shift) - 1;
    if (__mode == __heddle_rn)
        __digits += __lost / 2 + (__digits >> __shift & 1);
    else if (__mode == (__bits >> 63 ? __heddle_rd : __heddle_ru))
        __digits += __lost;
    return (unsigned)(__exponent < 1 ? 0 : __exponent - 1) * (1u << __fraction_bits) +
           (unsigned)(__digits >> __shift);
}

/* To a 16-bit format in the manner of IEEE 754. A NaN becomes 0x7FFF. */
__HEDDLE_BOTH_SIDES unsigned short __heddle_round_16(double __x, int __fraction_bits,
                                                     __heddle_rounding __mode)
{
    unsigned __infinity = 0x8000u - (1u << __fraction_bits),
             __negative = __builtin_signbit(__x) != 0;
    unsigned __fields = __heddle_round_fields(__x, __fraction_bits,
                                              (int)(__infinity >> (__fraction_bits + 1)), __mode);
    bool __outward = __mode == __heddle_rn || __mode == (__negative ? __heddle_rd : __heddle_ru);
    if (__fields >= __infinity)
        __fields = __infinity - !(__outward || __builtin_isinf(__x));
    return (unsigned short)(__x != __x ? 0x7FFF : __negative << 15 | __fields);
}

/* A double that rounds to a small format as the integer does: the last bit stands for any lost. */
__HEDDLE_BOTH_SIDES double __heddle_sticky(unsigned long long __n)
{
    return (double)(__n >> 53 ? (__n & ~0xFFFULL) | ((__n & 0xFFF) ? 0x800 : 0) : __n);
}

__HEDDLE_BOTH_SIDES double __heddle_sticky(long long __n)
{
    return __n < 0 ? -__heddle_sticky(0 - (unsigned long long)__n)
                   : __heddle_sticky((unsigned long long)__n);
}

/* As the cvt instruction: it saturates, and a NaN gives 0, or in 64 bits only the top bit. */
template <class Integer>
__HEDDLE_BOTH_SIDES Integer __heddle_to_integer(float __x, __heddle_rounding __mode)
{
    const bool __has_sign = Integer(-1) < Integer(0);
    const unsigned long long __top = 1ULL << (8 * sizeof(Integer) - 1);
    const Integer __lowest = Integer(__has_sign ? __top : 0), __highest = Integer(~__lowest);
    __x = __mode == __heddle_rn   ? __builtin_rintf(__x)
          : __mode == __heddle_rz ? __x
          : __mode == __heddle_rd ? __builtin_floorf(__x)
                                  : __builtin_ceilf(__x);
    if (__x != __x)
        return Integer(sizeof(Integer) == 8 ? __top : 0);
    return __x <= (float)__lowest ? __lowest : __x >= (float)__highest ? __highest : Integer(__x);
}

/* The value of the exponent and fraction fields of a finite number. */
__HEDDLE_BOTH_SIDES float __heddle_widen_fields(unsigned __fields, int __fraction_bits, int __bias)
{
    return __heddle_bit_cast<float>(__fields << (23 - __fraction_bits)) *
           __heddle_bit_cast<float>((unsigned)(254 - __bias) << 23);
}

#endif
