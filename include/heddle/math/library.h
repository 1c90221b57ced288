/* The C math library in device code, and CUDA's additions to it. Part of heddle/device_math.h. */
#ifndef HEDDLE_MATH_LIBRARY_H
#define HEDDLE_MATH_LIBRARY_H

#define __HEDDLE_SUPPLIED extern "C" __attribute__((device, const, nothrow))

/* Each of these defines `name` for double and `namef` for float. */
#define __HEDDLE_BOTH(define, name) define(double, name) define(float, name##f)
#define __HEDDLE_CALL_1(T, name)        \
    __HEDDLE_SUPPLIED T __nv_##name(T); \
    __HEDDLE_MATH T name(T __x)         \
    {                                   \
        return __nv_##name(__x);        \
    }
#define __HEDDLE_CALL_2(T, name)           \
    __HEDDLE_SUPPLIED T __nv_##name(T, T); \
    __HEDDLE_MATH T name(T __x, T __y)     \
    {                                      \
        return __nv_##name(__x, __y);      \
    }
#define __HEDDLE_CALL_3(T, name)              \
    __HEDDLE_SUPPLIED T __nv_##name(T, T, T); \
    __HEDDLE_MATH T name(T __x, T __y, T __z) \
    {                                         \
        return __nv_##name(__x, __y, __z);    \
    }
#define __HEDDLE_CALL_4(T, name)                     \
    __HEDDLE_SUPPLIED T __nv_##name(T, T, T, T);     \
    __HEDDLE_MATH T name(T __x, T __y, T __z, T __w) \
    {                                                \
        return __nv_##name(__x, __y, __z, __w);      \
    }
#define __HEDDLE_CALL_ORDER(T, name)         \
    __HEDDLE_SUPPLIED T __nv_##name(int, T); \
    __HEDDLE_MATH T name(int __n, T __x)     \
    {                                        \
        return __nv_##name(__n, __x);        \
    }
#define __HEDDLE_BUILTIN_1(T, name)   \
    __HEDDLE_MATH T name(T __x)       \
    {                                 \
        return __builtin_##name(__x); \
    }
#define __HEDDLE_BUILTIN_2(T, name)        \
    __HEDDLE_MATH T name(T __x, T __y)     \
    {                                      \
        return __builtin_##name(__x, __y); \
    }
#ifdef __USE_FAST_MATH__
#define __HEDDLE_CALL_OR_FAST(name)        \
    __HEDDLE_CALL_1(double, name)          \
    __HEDDLE_MATH float name##f(float __x) \
    {                                      \
        return __##name##f(__x);           \
    }
#else
#define __HEDDLE_CALL_OR_FAST(name) __HEDDLE_BOTH(__HEDDLE_CALL_1, name)
#endif

__HEDDLE_BOTH(__HEDDLE_BUILTIN_1, ceil)
__HEDDLE_BOTH(__HEDDLE_BUILTIN_1, fabs)
__HEDDLE_BOTH(__HEDDLE_BUILTIN_1, floor)
__HEDDLE_BOTH(__HEDDLE_BUILTIN_1, nearbyint)
__HEDDLE_BOTH(__HEDDLE_BUILTIN_1, rint)
__HEDDLE_BOTH(__HEDDLE_BUILTIN_1, sqrt)
__HEDDLE_BOTH(__HEDDLE_BUILTIN_1, trunc)
__HEDDLE_BOTH(__HEDDLE_BUILTIN_2, copysign)
__HEDDLE_BOTH(__HEDDLE_BUILTIN_2, fmax)
__HEDDLE_BOTH(__HEDDLE_BUILTIN_2, fmin)

__HEDDLE_CALL_OR_FAST(cos)
__HEDDLE_CALL_OR_FAST(exp)
__HEDDLE_CALL_OR_FAST(exp10)
__HEDDLE_CALL_OR_FAST(log)
__HEDDLE_CALL_OR_FAST(log10)
__HEDDLE_CALL_OR_FAST(log2)
__HEDDLE_CALL_OR_FAST(sin)
__HEDDLE_CALL_OR_FAST(tan)
__HEDDLE_CALL_OR_FAST(tanh)

__HEDDLE_CALL_1(double, exp2)
__HEDDLE_BOTH(__HEDDLE_CALL_1, acos)
__HEDDLE_BOTH(__HEDDLE_CALL_1, acosh)
__HEDDLE_BOTH(__HEDDLE_CALL_1, asin)
__HEDDLE_BOTH(__HEDDLE_CALL_1, asinh)
__HEDDLE_BOTH(__HEDDLE_CALL_1, atan)
__HEDDLE_BOTH(__HEDDLE_CALL_1, atanh)
__HEDDLE_BOTH(__HEDDLE_CALL_1, cbrt)
__HEDDLE_BOTH(__HEDDLE_CALL_1, cosh)
__HEDDLE_BOTH(__HEDDLE_CALL_1, cospi)
__HEDDLE_BOTH(__HEDDLE_CALL_1, cyl_bessel_i0)
__HEDDLE_BOTH(__HEDDLE_CALL_1, cyl_bessel_i1)
__HEDDLE_BOTH(__HEDDLE_CALL_1, erf)
__HEDDLE_BOTH(__HEDDLE_CALL_1, erfc)
__HEDDLE_BOTH(__HEDDLE_CALL_1, erfcinv)
__HEDDLE_BOTH(__HEDDLE_CALL_1, erfcx)
__HEDDLE_BOTH(__HEDDLE_CALL_1, erfinv)
__HEDDLE_BOTH(__HEDDLE_CALL_1, expm1)
__HEDDLE_BOTH(__HEDDLE_CALL_1, j0)
__HEDDLE_BOTH(__HEDDLE_CALL_1, j1)
__HEDDLE_BOTH(__HEDDLE_CALL_1, lgamma)
__HEDDLE_BOTH(__HEDDLE_CALL_1, log1p)
__HEDDLE_BOTH(__HEDDLE_CALL_1, logb)
__HEDDLE_BOTH(__HEDDLE_CALL_1, normcdf)
__HEDDLE_BOTH(__HEDDLE_CALL_1, normcdfinv)
__HEDDLE_BOTH(__HEDDLE_CALL_1, rcbrt)
__HEDDLE_BOTH(__HEDDLE_CALL_1, sinh)
__HEDDLE_BOTH(__HEDDLE_CALL_1, sinpi)
__HEDDLE_BOTH(__HEDDLE_CALL_1, tgamma)
__HEDDLE_BOTH(__HEDDLE_CALL_1, y0)
__HEDDLE_BOTH(__HEDDLE_CALL_1, y1)
__HEDDLE_BOTH(__HEDDLE_CALL_2, atan2)
__HEDDLE_BOTH(__HEDDLE_CALL_2, fmod)
__HEDDLE_BOTH(__HEDDLE_CALL_2, hypot)
__HEDDLE_BOTH(__HEDDLE_CALL_2, nextafter)
__HEDDLE_BOTH(__HEDDLE_CALL_2, remainder)
__HEDDLE_BOTH(__HEDDLE_CALL_2, rhypot)
__HEDDLE_BOTH(__HEDDLE_CALL_3, norm3d)
__HEDDLE_BOTH(__HEDDLE_CALL_3, rnorm3d)
__HEDDLE_BOTH(__HEDDLE_CALL_4, norm4d)
__HEDDLE_BOTH(__HEDDLE_CALL_4, rnorm4d)
__HEDDLE_BOTH(__HEDDLE_CALL_ORDER, jn)
__HEDDLE_BOTH(__HEDDLE_CALL_ORDER, yn)

/* Functions that are made of others. `f` is the type's suffix, and `below_half` its last number
 * under 0.5. Second results are stored here, where the compiler can keep them in registers. */
#define __HEDDLE_COMPOSED(T, f, below_half)                                         \
    __HEDDLE_SUPPLIED int __nv_ilogb##f(T);                                         \
    __HEDDLE_SUPPLIED T __nv_ldexp##f(T, int);                                      \
    __HEDDLE_SUPPLIED T __nv_pow##f(T, T);                                          \
    extern "C" __attribute__((device, nothrow)) T __nv_remquo##f(T, T, int *);      \
    __HEDDLE_MATH T fma##f(T __x, T __y, T __z)                                     \
    {                                                                               \
        return __builtin_fma##f(__x, __y, __z);                                     \
    }                                                                               \
    __HEDDLE_MATH T fdim##f(T __x, T __y)                                           \
    {                                                                               \
        return __x <= __y ? 0 : __x - __y;                                          \
    }                                                                               \
    __HEDDLE_MATH T nan##f(const char *)                                            \
    {                                                                               \
        return __builtin_nan##f("");                                                \
    }                                                                               \
    __HEDDLE_MATH T round##f(T __x)                                                 \
    {                                                                               \
        return trunc##f(__x + copysign##f(below_half, __x));                        \
    }                                                                               \
    __HEDDLE_MATH long lrint##f(T __x)                                              \
    {                                                                               \
        return __##T##2ll_rn(__x);                                                  \
    }                                                                               \
    __HEDDLE_MATH long long llrint##f(T __x)                                        \
    {                                                                               \
        return __##T##2ll_rn(__x);                                                  \
    }                                                                               \
    __HEDDLE_MATH long lround##f(T __x)                                             \
    {                                                                               \
        return __##T##2ll_rz(round##f(__x));                                        \
    }                                                                               \
    __HEDDLE_MATH long long llround##f(T __x)                                       \
    {                                                                               \
        return __##T##2ll_rz(round##f(__x));                                        \
    }                                                                               \
    __HEDDLE_MATH int ilogb##f(T __x)                                               \
    {                                                                               \
        return __nv_ilogb##f(__x);                                                  \
    }                                                                               \
    __HEDDLE_MATH T ldexp##f(T __x, int __n)                                        \
    {                                                                               \
        return __nv_ldexp##f(__x, __n);                                             \
    }                                                                               \
    __HEDDLE_MATH T scalbn##f(T __x, int __n)                                       \
    {                                                                               \
        return __nv_ldexp##f(__x, __n);                                             \
    }                                                                               \
    __HEDDLE_MATH T scalbln##f(T __x, long __n)                                     \
    {                                                                               \
        return __nv_ldexp##f(__x, __n == (int)__n ? (int)__n                        \
                                  : __n < 0       ? -__INT_MAX__                    \
                                                  : __INT_MAX__);                         \
    }                                                                               \
    __HEDDLE_MATH T frexp##f(T __x, int *__exponent)                                \
    {                                                                               \
        int __e = __x != 0 && __builtin_isfinite(__x) ? __nv_ilogb##f(__x) + 1 : 0; \
        *__exponent = __e;                                                          \
        return __nv_ldexp##f(__x, -__e);                                            \
    }                                                                               \
    __HEDDLE_MATH T modf##f(T __x, T *__whole)                                      \
    {                                                                               \
        T __t = trunc##f(__x);                                                      \
        *__whole = __t;                                                             \
        return copysign##f(__t == __x ? 0 : __x - __t, __x);                        \
    }                                                                               \
    __HEDDLE_MATH T remquo##f(T __x, T __y, int *__q)                               \
    {                                                                               \
        return __nv_remquo##f(__x, __y, __q);                                       \
    }                                                                               \
    __HEDDLE_MATH void sincos##f(T __x, T *__s, T *__c)                             \
    {                                                                               \
        *__s = sin##f(__x), *__c = cos##f(__x);                                     \
    }                                                                               \
    __HEDDLE_MATH void sincospi##f(T __x, T *__s, T *__c)                           \
    {                                                                               \
        *__s = sinpi##f(__x), *__c = cospi##f(__x);                                 \
    }                                                                               \
    __HEDDLE_MATH T norm##f(int __count, const T *__p)                              \
    {                                                                               \
        T __length = 0;                                                             \
        for (int __i = 0; __i < __count; __i++)                                     \
            __length = hypot##f(__length, __p[__i]);                                \
        return __length;                                                            \
    }                                                                               \
    __HEDDLE_MATH T rnorm##f(int __count, const T *__p)                             \
    {                                                                               \
        return 1 / norm##f(__count, __p);                                           \
    }

__HEDDLE_COMPOSED(float, f, 0x1.fffffep-2f)
__HEDDLE_COMPOSED(double, , 0x1.fffffffffffffp-2)

/* Programs write pow(x, 2) for a square. These products are within pow's error bound. */
#define __HEDDLE_SMALL_POWERS(x, y) \
    if (__builtin_constant_p(y)) {  \
        if (y == 1)                 \
            return x;               \
        if (y == 2)                 \
            return x * x;           \
        if (y == 3)                 \
            return x * x * x;       \
        if (y == -1)                \
            return 1 / x;           \
    }

__HEDDLE_MATH double pow(double __x, double __y)
{
    __HEDDLE_SMALL_POWERS(__x, __y)
    return __nv_pow(__x, __y);
}

__HEDDLE_MATH float powf(float __x, float __y)
{
    __HEDDLE_SMALL_POWERS(__x, __y)
#ifdef __USE_FAST_MATH__
    return __powf(__x, __y);
#else
    return __nv_powf(__x, __y);
#endif
}

__HEDDLE_MATH double powi(double __x, int __n)
{
    return pow(__x, (double)__n);
}

__HEDDLE_MATH float powif(float __x, int __n)
{
    __HEDDLE_SMALL_POWERS(__x, __n)
    /* Squaring in double has digits to spare for any exponent that leaves a float in range. */
    double __power = 1, __square = __x;
    for (unsigned __bits = __n < 0 ? 0u - __n : __n; __bits; __bits >>= 1, __square *= __square)
        __power *= __bits & 1 ? __square : 1;
    return (float)(__n < 0 ? 1 / __power : __power);
}

__HEDDLE_MATH float fdividef(float __x, float __y)
{
#ifdef __USE_FAST_MATH__
    return __fdividef(__x, __y);
#else
    return __x / __y;
#endif
}

/* clang-format off */
__HEDDLE_MATH double fdivide(double __x, double __y) { return __x / __y; }

__HEDDLE_MATH int abs(int __x) { return __x < 0 ? (int)(0u - __x) : __x; }
__HEDDLE_MATH long long llabs(long long __x) { return __x < 0 ? (long long)(0ull - __x) : __x; }
__HEDDLE_MATH long labs(long __x) { return llabs(__x); }

__HEDDLE_MATH int __isnanf(float __x) { return __builtin_isnan(__x); }
__HEDDLE_MATH int __isnan(double __x) { return __builtin_isnan(__x); }
__HEDDLE_MATH int __isinff(float __x) { return __builtin_isinf(__x); }
__HEDDLE_MATH int __isinf(double __x) { return __builtin_isinf(__x); }
__HEDDLE_MATH int __finitef(float __x) { return __builtin_isfinite(__x); }
__HEDDLE_MATH int __finite(double __x) { return __builtin_isfinite(__x); }
__HEDDLE_MATH int __isfinited(double __x) { return __builtin_isfinite(__x); }
__HEDDLE_MATH int __signbitf(float __x) { return __builtin_signbit(__x); }
__HEDDLE_MATH int __signbit(double __x) { return __builtin_signbit(__x); }
__HEDDLE_MATH int __signbitd(double __x) { return __builtin_signbit(__x); }
/* clang-format on */

#undef __HEDDLE_SUPPLIED
#undef __HEDDLE_BOTH
#undef __HEDDLE_CALL_1
#undef __HEDDLE_CALL_2
#undef __HEDDLE_CALL_3
#undef __HEDDLE_CALL_4
#undef __HEDDLE_CALL_ORDER
#undef __HEDDLE_CALL_OR_FAST
#undef __HEDDLE_BUILTIN_1
#undef __HEDDLE_BUILTIN_2
#undef __HEDDLE_COMPOSED
#undef __HEDDLE_SMALL_POWERS

#endif
