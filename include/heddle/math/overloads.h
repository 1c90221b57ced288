/* C++'s overloads of the math library in device code. Part of heddle/device_math.h. */
#ifndef HEDDLE_MATH_OVERLOADS_H
#define HEDDLE_MATH_OVERLOADS_H

/* clang's header, below, has those of C++98 and all the templates. These are the rest. */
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

#include <__clang_cuda_cmath.h>

/* Multiplication and division of std::complex call these, by way of clang's next header. */
#define __nv_isnand __builtin_isnan
#define __nv_isnanf __builtin_isnan
#define __nv_isinfd __builtin_isinf
#define __nv_isinff __builtin_isinf
#define __nv_isfinited __builtin_isfinite
#define __nv_finitef __builtin_isfinite
#define __nv_copysign __builtin_copysign
#define __nv_copysignf __builtin_copysignf
#define __nv_fabs __builtin_fabs
#define __nv_fabsf __builtin_fabsf
#define __nv_fmax __builtin_fmax
#define __nv_fmaxf __builtin_fmaxf
#define __nv_scalbn __nv_ldexp
#define __nv_scalbnf __nv_ldexpf

#include <__clang_cuda_complex_builtins.h>

#undef __nv_isnand
#undef __nv_isnanf
#undef __nv_isinfd
#undef __nv_isinff
#undef __nv_isfinited
#undef __nv_finitef
#undef __nv_copysign
#undef __nv_copysignf
#undef __nv_fabs
#undef __nv_fabsf
#undef __nv_fmax
#undef __nv_fmaxf
#undef __nv_scalbn
#undef __nv_scalbnf

#endif
