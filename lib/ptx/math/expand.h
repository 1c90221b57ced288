/* Math functions as IR, each within CUDA's documented error bound and with C's special cases.
 * They take floats or doubles, but those whose names end in f take floats only. */
#ifndef HD_PTX_MATH_EXPAND_H
#define HD_PTX_MATH_EXPAND_H

#include "ptx/math/formula.h"

typedef hd_value hd_expand_unary(hd_ir_builder *b, hd_value x);
typedef hd_value hd_expand_binary(hd_ir_builder *b, hd_value x, hd_value y);

/* exponential.c */
hd_expand_unary hd_expand_exp, hd_expand_exp2, hd_expand_exp10, hd_expand_expm1;
hd_expand_unary hd_expand_sinh, hd_expand_cosh, hd_expand_tanh;
hd_expand_unary hd_expand_erf, hd_expand_erfc, hd_expand_normcdf;
hd_expand_unary hd_expand_flushing_exp2f;
/* e to the power of x * y. Wherever that is exactly a float, so is the result. */
hd_value hd_expand_exp_of_product(hd_ir_builder *b, hd_pair x, hd_value y);

/* logarithm.c */
hd_expand_unary hd_expand_log, hd_expand_log2, hd_expand_log10, hd_expand_log1p;
hd_expand_unary hd_expand_cbrt, hd_expand_rcbrt, hd_expand_asinh, hd_expand_acosh, hd_expand_atanhf;
hd_expand_unary hd_expand_erfinv, hd_expand_erfcinv, hd_expand_normcdfinv;
hd_expand_binary hd_expand_pow;
/* To lg2.approx's bound. */
hd_value hd_expand_coarse_log2f(hd_ir_builder *b, hd_value x, bool flush);

/* trigonometric.c */
hd_expand_unary hd_expand_sin, hd_expand_cos, hd_expand_tanf, hd_expand_sinpi, hd_expand_cospi;
hd_expand_unary hd_expand_asin, hd_expand_acos, hd_expand_atan;
hd_expand_binary hd_expand_atan2;
/* To the bounds of sin.approx and cos.approx. */
hd_expand_unary hd_expand_coarse_sinf, hd_expand_coarse_cosf;

/* algebraic.c. Exponents are i32. */
hd_expand_unary hd_expand_ilogb, hd_expand_logb;
hd_expand_binary hd_expand_ldexp, hd_expand_nextafter, hd_expand_fmod, hd_expand_hypot;
hd_value hd_expand_normf(hd_ir_builder *b, bool reciprocal, uint32_t count, const hd_value *x);

#endif
