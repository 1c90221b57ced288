/* The layers' elementary functions, for any argument. They have no branches or calls, so that a
 * loop over them becomes vector code. Those whose names end in f are for floats. */
#ifndef HD_LIBRARIES_DNN_FUNCTIONS_H
#define HD_LIBRARIES_DNN_FUNCTIONS_H

#include "libraries/common/elementary.h"

#include <float.h>
#include <string.h>

/* e^x = 2^k (1 + rest), where k is x / ln 2, rounded. Keeping the two apart gives e^x - 1 without
 * cancellation. 2^k is 0 where it would be subnormal, which would slow down whatever uses it. */
#define HD_DNN_FUNCTIONS(f, real, bits, FRACTION, BIAS, TERMS, LN2_HIGH, LN2_LOW)               \
    /* A conditional expression would not always become vector code. */                         \
    HD_INLINE real hd_choose##f(bool condition, real yes, real no)                              \
    {                                                                                           \
        bits of_yes, of_no;                                                                     \
        memcpy(&of_yes, &yes, sizeof yes);                                                      \
        memcpy(&of_no, &no, sizeof no);                                                         \
        const bits mask = condition ? ~(bits)0 : 0, chosen = (of_yes & mask) | (of_no & ~mask); \
        memcpy(&yes, &chosen, sizeof yes);                                                      \
        return yes;                                                                             \
    }                                                                                           \
                                                                                                \
    HD_INLINE real hd_split_exp##f(real x, real *rest)                                          \
    {                                                                                           \
        const real least = (real)(-(BIAS) * M_LN2), most = (real)(((BIAS) + 1) * M_LN2);        \
        const real rounder = (real)((bits)3 << ((FRACTION) - 1)) + (BIAS);                      \
        x = hd_choose##f(x < least, least, hd_choose##f(x > most, most, x));                    \
        real power = x * (real)M_LOG2E + rounder, series = (real)hd_inverse_factorials[TERMS];  \
        const real k = power - rounder, r = (x - k * (LN2_HIGH)) - k * (LN2_LOW);               \
        _Pragma("GCC unroll 16") for (int term = (TERMS) - 1; term >= 2; term--) series =       \
            series * r + (real)hd_inverse_factorials[term];                                     \
        *rest = r + r * r * series;                                                             \
        bits exponent;                                                                          \
        memcpy(&exponent, &power, sizeof power);                                                \
        exponent <<= (FRACTION);                                                                \
        memcpy(&power, &exponent, sizeof power);                                                \
        return power;                                                                           \
    }                                                                                           \
                                                                                                \
    HD_INLINE real hd_exp##f(real x)                                                            \
    {                                                                                           \
        real rest;                                                                              \
        const real power = hd_split_exp##f(x, &rest);                                           \
        return power * (1 + rest);                                                              \
    }                                                                                           \
                                                                                                \
    /* e^-|x| - 1 */                                                                            \
    HD_INLINE real hd_decay##f(real x)                                                          \
    {                                                                                           \
        real rest;                                                                              \
        const real power = hd_split_exp##f(-fabs##f(x), &rest);                                 \
        return power * rest + (power - 1);                                                      \
    }                                                                                           \
                                                                                                \
    HD_INLINE real hd_sigmoid##f(real x)                                                        \
    {                                                                                           \
        return 1 / (1 + hd_exp##f(-x));                                                         \
    }                                                                                           \
                                                                                                \
    HD_INLINE real hd_tanh##f(real x)                                                           \
    {                                                                                           \
        const real decay = hd_decay##f(2 * x);                                                  \
        return copysign##f(decay / (2 + decay), x);                                             \
    }

HD_DNN_FUNCTIONS(, double, uint64_t, 52, 1023, 13, HD_LN2_HIGH, HD_LN2_LOW)
HD_DNN_FUNCTIONS(f, float, uint32_t, 23, 127, 7, 0x1.62e4p-1f, 0x1.7f7d1cp-20f)

/* A subnormal number counts as 0. */
HD_INLINE double hd_ln(double x)
{
    const double of_small = hd_choose(x < 0, NAN, -INFINITY);
    return hd_choose(x < DBL_MIN, of_small, hd_choose(x < INFINITY, hd_logarithm(x, false), x));
}

#endif
