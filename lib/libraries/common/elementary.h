/* The logarithm, and what other elementary functions are made of. They have no branches or calls,
 * so that a loop over them becomes vector code and every processor gives the same bits. With
 * `single`, a series stops where the result is good enough for a float. */
#ifndef HD_LIBRARIES_COMMON_ELEMENTARY_H
#define HD_LIBRARIES_COMMON_ELEMENTARY_H

#include "arch/vectors.h"

#include <math.h>

/* Adding this rounds a small number to an integer, and leaves that in the sum's low bits. */
#define HD_ROUNDER 0x1.8p52

/* In two parts, the first so short that its small multiples are exact. */
#define HD_LN2_HIGH 0x1.62e42feep-1
#define HD_LN2_LOW 0x1.a39ef35793c76p-33

typedef union hd_real_bits {
    double real;
    uint64_t bits;
} hd_real_bits;

HD_INLINE uint64_t hd_bits_of_real(double real)
{
    return (hd_real_bits){.real = real}.bits;
}

HD_INLINE double hd_real_of_bits(uint64_t bits)
{
    return (hd_real_bits){.bits = bits}.real;
}

/* The sum of c[k * step] x^k, for k below `terms`. */
HD_INLINE double hd_polynomial(double x, const double *c, int step, int terms)
{
    double sum = c[(terms - 1) * step];
#pragma GCC unroll 16
    for (int k = terms - 2; k >= 0; k--)
        sum = sum * x + c[k * step];
    return sum;
}

static const double hd_inverse_factorials[] = {1,
                                               1,
                                               1. / 2,
                                               1. / 6,
                                               1. / 24,
                                               1. / 120,
                                               1. / 720,
                                               1. / 5040,
                                               1. / 40320,
                                               1. / 362880,
                                               1. / 3628800,
                                               1. / 39916800,
                                               1. / 479001600,
                                               1. / 6227020800,
                                               1. / 87178291200,
                                               1. / 1307674368000,
                                               1. / 20922789888000,
                                               1. / 355687428096000};

/* For a positive x that is not subnormal. With x = 2^e m and m near 1, ln m = 2 atanh(s). */
HD_INLINE double hd_logarithm(double x, bool single)
{
    static const double atanh_series[] = {2. / 3,  2. / 5,  2. / 7,  2. / 9,  2. / 11,
                                          2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21};
    const uint64_t one = hd_bits_of_real(1), bits = hd_bits_of_real(x);
    const uint64_t biased = (bits + one - hd_bits_of_real(M_SQRT1_2)) >> 52;
    const double e = hd_real_of_bits(hd_bits_of_real(HD_ROUNDER) | biased) - (HD_ROUNDER + 1023);
    const double f = hd_real_of_bits(bits + one - (biased << 52)) - 1;
    const double s = f / (2 + f), z = s * s;
    const double rest = z * hd_polynomial(z, atanh_series, 1, single ? 5 : 10);
    /* 2s is f - fs, and f is exact. */
    if (single)
        return e * M_LN2 + s * (2 + rest);
    return e * HD_LN2_HIGH + (f - (s * (f - rest) - e * HD_LN2_LOW));
}

#endif
