/* C++'s overloads of the math library in device code. Part of heddle/device_math.h. */
#ifndef HEDDLE_MATH_OVERLOADS_H
#define HEDDLE_MATH_OVERLOADS_H

#define __HEDDLE_FLOAT_1(R, name)   \
    __HEDDLE_MATH R name(float __x) \
    {                               \
        return name##f(__x);        \
    }
#define __HEDDLE_FLOAT_2(name, T)              \
    __HEDDLE_MATH float name(float __x, T __y) \
    {                                          \
        return name##f(__x, __y);              \
    }

__HEDDLE_FLOAT_1(float, acosh)
__HEDDLE_FLOAT_1(float, asinh)
__HEDDLE_FLOAT_1(float, atanh)
__HEDDLE_FLOAT_1(float, cbrt)
__HEDDLE_FLOAT_1(float, cospi)
__HEDDLE_FLOAT_1(float, cyl_bessel_i0)
__HEDDLE_FLOAT_1(float, cyl_bessel_i1)
__HEDDLE_FLOAT_1(float, erf)
__HEDDLE_FLOAT_1(float, erfc)
__HEDDLE_FLOAT_1(float, erfcinv)
__HEDDLE_FLOAT_1(float, erfcx)
__HEDDLE_FLOAT_1(float, erfinv)
__HEDDLE_FLOAT_1(float, exp10)
__HEDDLE_FLOAT_1(float, exp2)
__HEDDLE_FLOAT_1(float, expm1)
__HEDDLE_FLOAT_1(float, j0)
__HEDDLE_FLOAT_1(float, j1)
__HEDDLE_FLOAT_1(float, lgamma)
__HEDDLE_FLOAT_1(float, log1p)
__HEDDLE_FLOAT_1(float, log2)
__HEDDLE_FLOAT_1(float, logb)
__HEDDLE_FLOAT_1(float, nearbyint)
__HEDDLE_FLOAT_1(float, normcdf)
__HEDDLE_FLOAT_1(float, normcdfinv)
__HEDDLE_FLOAT_1(float, rcbrt)
__HEDDLE_FLOAT_1(float, rint)
__HEDDLE_FLOAT_1(float, round)
__HEDDLE_FLOAT_1(float, rsqrt)
__HEDDLE_FLOAT_1(float, sinpi)
__HEDDLE_FLOAT_1(float, tgamma)
__HEDDLE_FLOAT_1(float, trunc)
__HEDDLE_FLOAT_1(float, y0)
__HEDDLE_FLOAT_1(float, y1)
__HEDDLE_FLOAT_1(int, ilogb)
__HEDDLE_FLOAT_1(long, lrint)
__HEDDLE_FLOAT_1(long, lround)
__HEDDLE_FLOAT_1(long long, llrint)
__HEDDLE_FLOAT_1(long long, llround)
__HEDDLE_FLOAT_2(copysign, float)
__HEDDLE_FLOAT_2(fdim, float)
__HEDDLE_FLOAT_2(fmax, float)
__HEDDLE_FLOAT_2(fmin, float)
__HEDDLE_FLOAT_2(hypot, float)
__HEDDLE_FLOAT_2(nextafter, float)
__HEDDLE_FLOAT_2(remainder, float)
__HEDDLE_FLOAT_2(scalbln, long)
__HEDDLE_FLOAT_2(scalbn, int)

/* Where there are standard headers, these come with standard.h. */
#ifdef __HEDDLE_FREESTANDING__
__HEDDLE_FLOAT_1(float, acos)
__HEDDLE_FLOAT_1(float, asin)
__HEDDLE_FLOAT_1(float, atan)
__HEDDLE_FLOAT_1(float, ceil)
__HEDDLE_FLOAT_1(float, cos)
__HEDDLE_FLOAT_1(float, cosh)
__HEDDLE_FLOAT_1(float, exp)
__HEDDLE_FLOAT_1(float, fabs)
__HEDDLE_FLOAT_1(float, floor)
__HEDDLE_FLOAT_1(float, log)
__HEDDLE_FLOAT_1(float, log10)
__HEDDLE_FLOAT_1(float, sin)
__HEDDLE_FLOAT_1(float, sinh)
__HEDDLE_FLOAT_1(float, sqrt)
__HEDDLE_FLOAT_1(float, tan)
__HEDDLE_FLOAT_1(float, tanh)
__HEDDLE_FLOAT_2(atan2, float)
__HEDDLE_FLOAT_2(fmod, float)
__HEDDLE_FLOAT_2(frexp, int *)
__HEDDLE_FLOAT_2(ldexp, int)
__HEDDLE_FLOAT_2(modf, float *)
__HEDDLE_FLOAT_2(pow, float)

/* clang-format off */
__HEDDLE_MATH long abs(long __x) { return labs(__x); }
__HEDDLE_MATH long long abs(long long __x) { return llabs(__x); }
__HEDDLE_MATH float abs(float __x) { return fabsf(__x); }
__HEDDLE_MATH double abs(double __x) { return fabs(__x); }
__HEDDLE_MATH float pow(float __x, int __n) { return powif(__x, __n); }
__HEDDLE_MATH double pow(double __x, int __n) { return powi(__x, __n); }
__HEDDLE_MATH double copysign(float __x, double __y) { return copysign((double)__x, __y); }
__HEDDLE_MATH double copysign(double __x, float __y) { return copysign(__x, (double)__y); }
__HEDDLE_MATH int isfinite(float __x) { return __finitef(__x); }
__HEDDLE_MATH int isfinite(double __x) { return __finite(__x); }
__HEDDLE_MATH int isinf(float __x) { return __isinff(__x); }
__HEDDLE_MATH int isinf(double __x) { return __isinf(__x); }
__HEDDLE_MATH int isnan(float __x) { return __isnanf(__x); }
__HEDDLE_MATH int isnan(double __x) { return __isnan(__x); }
__HEDDLE_MATH int signbit(float __x) { return __signbitf(__x); }
__HEDDLE_MATH int signbit(double __x) { return __signbit(__x); }
/* clang-format on */
#endif

#undef __HEDDLE_FLOAT_1
#undef __HEDDLE_FLOAT_2

/* clang-format off */
__HEDDLE_MATH float fma(float __x, float __y, float __z) { return fmaf(__x, __y, __z); }
__HEDDLE_MATH float remquo(float __x, float __y, int *__q) { return remquof(__x, __y, __q); }
__HEDDLE_MATH float jn(int __n, float __x) { return jnf(__n, __x); }
__HEDDLE_MATH float yn(int __n, float __x) { return ynf(__n, __x); }
__HEDDLE_MATH void sincos(float __x, float *__s, float *__c) { sincosf(__x, __s, __c); }
__HEDDLE_MATH void sincospi(float __x, float *__s, float *__c) { sincospif(__x, __s, __c); }
/* clang-format on */

#endif
