/* <math.h> for kernels in C, under heddle-cc -ptx. The driver defines these functions. */
#ifndef HEDDLE_C_MATH_H
#define HEDDLE_C_MATH_H

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define M_E 2.71828182845904523536
#define M_LN2 0.693147180559945309417
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 (M_SQRT2 / 2)

#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#define signbit(x) __builtin_signbit(x)

/* `signature` is a macro that declares a name for one floating type. */
#define HEDDLE_BOTH(signature, name)                \
    signature(double, name) __asm__("__nv_" #name); \
    signature(float, name##f) __asm__("__nv_" #name "f");
#define HEDDLE_ONE(real, name) real name(real)
#define HEDDLE_TWO(real, name) real name(real, real)
#define HEDDLE_THREE(real, name) real name(real, real, real)
#define HEDDLE_SCALE(real, name) real name(real, int)
#define HEDDLE_SPLIT(real, name) real name(real, real *)
#define HEDDLE_EXPONENT(real, name) real name(real, int *)
#define HEDDLE_TO_INTEGER(real, name) long long name(real)

HEDDLE_BOTH(HEDDLE_ONE, acos)
HEDDLE_BOTH(HEDDLE_ONE, acosh)
HEDDLE_BOTH(HEDDLE_ONE, asin)
HEDDLE_BOTH(HEDDLE_ONE, asinh)
HEDDLE_BOTH(HEDDLE_ONE, atan)
HEDDLE_BOTH(HEDDLE_ONE, atanh)
HEDDLE_BOTH(HEDDLE_ONE, cbrt)
HEDDLE_BOTH(HEDDLE_ONE, ceil)
HEDDLE_BOTH(HEDDLE_ONE, cos)
HEDDLE_BOTH(HEDDLE_ONE, cosh)
HEDDLE_BOTH(HEDDLE_ONE, erf)
HEDDLE_BOTH(HEDDLE_ONE, erfc)
HEDDLE_BOTH(HEDDLE_ONE, exp)
HEDDLE_BOTH(HEDDLE_ONE, exp2)
HEDDLE_BOTH(HEDDLE_ONE, expm1)
HEDDLE_BOTH(HEDDLE_ONE, fabs)
HEDDLE_BOTH(HEDDLE_ONE, floor)
HEDDLE_BOTH(HEDDLE_ONE, lgamma)
HEDDLE_BOTH(HEDDLE_ONE, log)
HEDDLE_BOTH(HEDDLE_ONE, log10)
HEDDLE_BOTH(HEDDLE_ONE, log1p)
HEDDLE_BOTH(HEDDLE_ONE, log2)
HEDDLE_BOTH(HEDDLE_ONE, logb)
HEDDLE_BOTH(HEDDLE_ONE, nearbyint)
HEDDLE_BOTH(HEDDLE_ONE, rint)
HEDDLE_BOTH(HEDDLE_ONE, round)
HEDDLE_BOTH(HEDDLE_ONE, sin)
HEDDLE_BOTH(HEDDLE_ONE, sinh)
HEDDLE_BOTH(HEDDLE_ONE, sqrt)
HEDDLE_BOTH(HEDDLE_ONE, tan)
HEDDLE_BOTH(HEDDLE_ONE, tanh)
HEDDLE_BOTH(HEDDLE_ONE, tgamma)
HEDDLE_BOTH(HEDDLE_ONE, trunc)
HEDDLE_BOTH(HEDDLE_TWO, atan2)
HEDDLE_BOTH(HEDDLE_TWO, copysign)
HEDDLE_BOTH(HEDDLE_TWO, fdim)
HEDDLE_BOTH(HEDDLE_TWO, fmax)
HEDDLE_BOTH(HEDDLE_TWO, fmin)
HEDDLE_BOTH(HEDDLE_TWO, fmod)
HEDDLE_BOTH(HEDDLE_TWO, hypot)
HEDDLE_BOTH(HEDDLE_TWO, nextafter)
HEDDLE_BOTH(HEDDLE_TWO, pow)
HEDDLE_BOTH(HEDDLE_TWO, remainder)
HEDDLE_BOTH(HEDDLE_THREE, fma)
HEDDLE_BOTH(HEDDLE_SCALE, ldexp)
HEDDLE_BOTH(HEDDLE_SCALE, scalbn)
HEDDLE_BOTH(HEDDLE_SPLIT, modf)
HEDDLE_BOTH(HEDDLE_EXPONENT, frexp)
HEDDLE_BOTH(HEDDLE_TO_INTEGER, llrint)
HEDDLE_BOTH(HEDDLE_TO_INTEGER, llround)

#endif
