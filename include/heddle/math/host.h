/* CUDA's additions to the math library, in host code. Part of heddle/device_math.h.
 * They are templates so as to give way to a newer C library's, or to a program's own. */
#ifndef HEDDLE_MATH_HOST_H
#define HEDDLE_MATH_HOST_H

#include "special.h"

#define __HEDDLE_HOST(T, name, function)        \
    template <int = 0> __inline__ T name(T __x) \
    {                                           \
        return (T)function(__x);                \
    }
#define __HEDDLE_HOST_ALL(name)                  \
    __HEDDLE_HOST(double, name, __heddle_##name) \
    __HEDDLE_HOST(float, name, __heddle_##name)  \
    __HEDDLE_HOST(float, name##f, __heddle_##name)
#define __HEDDLE_HOST_SINCOSPI(T, name)                               \
    template <int = 0> __inline__ void name(T __x, T *__s, T *__c)    \
    {                                                                 \
        *__s = (T)__heddle_sinpi(__x), *__c = (T)__heddle_cospi(__x); \
    }

__HEDDLE_HOST_ALL(cospi)
__HEDDLE_HOST_ALL(erfcinv)
__HEDDLE_HOST_ALL(erfcx)
__HEDDLE_HOST_ALL(erfinv)
__HEDDLE_HOST_ALL(normcdf)
__HEDDLE_HOST_ALL(normcdfinv)
__HEDDLE_HOST_ALL(rcbrt)
__HEDDLE_HOST_ALL(rsqrt)
__HEDDLE_HOST_ALL(sinpi)
__HEDDLE_HOST_SINCOSPI(double, sincospi)
__HEDDLE_HOST_SINCOSPI(float, sincospi)
__HEDDLE_HOST_SINCOSPI(float, sincospif)
__HEDDLE_HOST(float, exp10, exp10f)

template <int = 0> __inline__ void sincos(float __x, float *__s, float *__c)
{
    sincosf(__x, __s, __c);
}

#undef __HEDDLE_HOST
#undef __HEDDLE_HOST_ALL
#undef __HEDDLE_HOST_SINCOSPI

#endif
