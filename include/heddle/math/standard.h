/* <cmath> and <complex> in device code, by clang's headers. Part of heddle/device_math.h. */
#ifndef HEDDLE_MATH_STANDARD_H
#define HEDDLE_MATH_STANDARD_H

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
