/* Complex numbers as pairs, for C and C++, in host and device code. */
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include "vector_types.h"

#ifndef __HEDDLE_FREESTANDING__
#include <math.h>
#endif

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

/* `f` is the suffix of the names for that precision. */
#define __HEDDLE_COMPLEX(Complex, Real, f)                                                   \
    HEDDLE_INLINE Complex make_##Complex(Real __re, Real __im)                               \
    {                                                                                        \
        Complex __z = {__re, __im};                                                          \
        return __z;                                                                          \
    }                                                                                        \
    HEDDLE_INLINE Real cuCreal##f(Complex __z)                                               \
    {                                                                                        \
        return __z.x;                                                                        \
    }                                                                                        \
    HEDDLE_INLINE Real cuCimag##f(Complex __z)                                               \
    {                                                                                        \
        return __z.y;                                                                        \
    }                                                                                        \
    HEDDLE_INLINE Real cuCabs##f(Complex __z)                                                \
    {                                                                                        \
        return hypot##f(__z.x, __z.y);                                                       \
    }                                                                                        \
    HEDDLE_INLINE Complex cuConj##f(Complex __z)                                             \
    {                                                                                        \
        return make_##Complex(__z.x, -__z.y);                                                \
    }                                                                                        \
    HEDDLE_INLINE Complex cuCadd##f(Complex __a, Complex __b)                                \
    {                                                                                        \
        return make_##Complex(__a.x + __b.x, __a.y + __b.y);                                 \
    }                                                                                        \
    HEDDLE_INLINE Complex cuCsub##f(Complex __a, Complex __b)                                \
    {                                                                                        \
        return make_##Complex(__a.x - __b.x, __a.y - __b.y);                                 \
    }                                                                                        \
    HEDDLE_INLINE Complex cuCmul##f(Complex __a, Complex __b)                                \
    {                                                                                        \
        return make_##Complex(__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x); \
    }                                                                                        \
    HEDDLE_INLINE Complex cuCfma##f(Complex __a, Complex __b, Complex __c)                   \
    {                                                                                        \
        return cuCadd##f(cuCmul##f(__a, __b), __c);                                          \
    }                                                                                        \
    /* Smith's method, which never squares a part, and so does not overflow early. */        \
    HEDDLE_INLINE Complex cuCdiv##f(Complex __a, Complex __b)                                \
    {                                                                                        \
        Real __ratio, __scale;                                                               \
        if (fabs##f(__b.x) < fabs##f(__b.y)) {                                               \
            __a = make_##Complex(__a.y, -__a.x);                                             \
            __b = make_##Complex(__b.y, -__b.x);                                             \
        }                                                                                    \
        __ratio = __b.y / __b.x;                                                             \
        __scale = __b.x + __b.y * __ratio;                                                   \
        return make_##Complex((__a.x + __a.y * __ratio) / __scale,                           \
                              (__a.y - __a.x * __ratio) / __scale);                          \
    }

__HEDDLE_COMPLEX(cuFloatComplex, float, f)
__HEDDLE_COMPLEX(cuDoubleComplex, double, )

#undef __HEDDLE_COMPLEX

HEDDLE_INLINE cuComplex make_cuComplex(float __re, float __im)
{
    return make_cuFloatComplex(__re, __im);
}

HEDDLE_INLINE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex __z)
{
    return make_cuDoubleComplex(__z.x, __z.y);
}

HEDDLE_INLINE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex __z)
{
    return make_cuFloatComplex((float)__z.x, (float)__z.y);
}

#endif
