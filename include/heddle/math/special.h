/* Functions that CUDA adds to the C library, in long double. Host code gets them from
 * heddle/math/host.h, and Heddle's own library runs them for device code. This file is also C. */
#ifndef HEDDLE_MATH_SPECIAL_H
#define HEDDLE_MATH_SPECIAL_H

#define __HEDDLE_PI 3.14159265358979323846264338327950288L
#define __HEDDLE_SQRT_PI 1.77245385090551602729816748334114518L
#define __HEDDLE_SQRT_2 1.41421356237309504880168872420969808L

static __inline__ long double __heddle_sinpi(long double __x)
{
    long double __r = __builtin_remainderl(__x, 2);
    if (__builtin_fabsl(__r) > 0.5L)
        __r = __builtin_copysignl(1, __r) - __r;
    return __r == 0 ? __builtin_copysignl(0, __x) : __builtin_sinl(__HEDDLE_PI * __r);
}

static __inline__ long double __heddle_cospi(long double __x)
{
    return __builtin_sinl(__HEDDLE_PI * (0.5L - __builtin_fabsl(__builtin_remainderl(__x, 2))));
}

static __inline__ long double __heddle_rsqrt(long double __x)
{
    return 1 / __builtin_sqrtl(__x);
}

static __inline__ long double __heddle_rcbrt(long double __x)
{
    return 1 / __builtin_cbrtl(__x);
}

static __inline__ long double __heddle_erfcx(long double __x)
{
    if (__x > 25) {
        /* The asymptotic series; its terms shrink by a factor of 50 or more. */
        long double __sum = 1;
        for (int __k = 23; __k > 0; __k -= 2)
            __sum = 1 - __sum * __k / (2 * __x * __x);
        return __sum / (__x * __HEDDLE_SQRT_PI);
    }
    if (__x < -30)
        return __builtin_infl();
    /* The exponential would magnify the square's rounding, so take the square in exact pieces. */
    long double __head = (float)__x, __tail = __x - __head;
    return __builtin_expl(__head * __head) * __builtin_expl(__tail * (__x + __head)) *
           __builtin_erfcl(__x);
}

static __inline__ long double __heddle_normcdf(long double __x)
{
    long double __z = __x / -__HEDDLE_SQRT_2, __result = __builtin_erfcl(__z) / 2;
    if (__z > 1 && __z < 30) {
        /* In the tail, z's rounding matters: correct the factor exp(-z * z) for it. */
        long double __xh = (float)__x, __zh = (float)__z;
        long double __excess = (__zh * __zh - __xh * __xh / 2) +
                               ((__z - __zh) * (__z + __zh) - (__x - __xh) * (__x + __xh) / 2);
        __result += __result * __excess;
    }
    return __result;
}

/* The x >= 0 with erf(x) = y and erfc(x) = rest. The smaller of the two must be exact. */
static __inline__ long double __heddle_solve_erf(long double __y, long double __rest)
{
    if (!(__rest > 0))
        return __rest == 0 ? __builtin_infl() : __builtin_nanl("");
    /* Winitzki's approximation is good to 0.2%, and each of Halley's steps triples the digits. */
    long double __x = __y * __HEDDLE_SQRT_PI / 2;
    if (__y > 0.125L) {
        long double __log = __builtin_logl(__rest * (1 + __y));
        long double __t = 2 / (__HEDDLE_PI * 0.147L) + __log / 2;
        __x = __builtin_sqrtl(__builtin_sqrtl(__t * __t - __log / 0.147L) - __t);
    }
    for (int __step = 0; __step < 8; __step++) {
        long double __miss = __y < 0.5L ? __builtin_erfl(__x) - __y : __rest - __builtin_erfcl(__x);
        long double __newton = __miss * __builtin_expl(__x * __x) * __HEDDLE_SQRT_PI / 2;
        __x -= __newton / (1 + __x * __newton);
        if (__builtin_fabsl(__newton) <= __x * 1e-8L)
            break;
    }
    return __x;
}

static __inline__ long double __heddle_erfinv(long double __y)
{
    long double __size = __builtin_fabsl(__y);
    return __builtin_copysignl(__heddle_solve_erf(__size, 1 - __size), __y);
}

static __inline__ long double __heddle_erfcinv(long double __y)
{
    return __y > 1 ? -__heddle_solve_erf(__y - 1, 2 - __y) : __heddle_solve_erf(1 - __y, __y);
}

static __inline__ long double __heddle_normcdfinv(long double __p)
{
    return 0 - __HEDDLE_SQRT_2 * __heddle_erfcinv(2 * __p);
}

#endif
