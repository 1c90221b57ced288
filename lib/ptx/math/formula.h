/* Writing floating-point formulas as IR, once for both precisions.
 *
 * The capitalised macros emit through the builder `b` that is in scope. An operand is a value or a
 * C number, which takes the type of the values beside it. */
#ifndef HD_PTX_MATH_FORMULA_H
#define HD_PTX_MATH_FORMULA_H

#include "ir/builder.h"
#include "ir/helpers/math.h"

#include <math.h>

typedef hd_ir_inst *hd_value;

typedef struct hd_term {
    hd_value value; /* if null, `number` */
    double number;
} hd_term;

static inline hd_term hd_value_term(hd_value value)
{
    return (hd_term){value, 0};
}

static inline hd_term hd_number_term(double number)
{
    return (hd_term){NULL, number};
}

#define HD_TERM(x) _Generic((x), hd_value: hd_value_term, default: hd_number_term)(x)

hd_value hd_formula_binary(hd_ir_builder *b, hd_ir_op op, hd_term x, hd_term y);
hd_value hd_formula_fma(hd_ir_builder *b, hd_term x, hd_term y, hd_term z);
hd_value hd_formula_compare(hd_ir_builder *b, unsigned relations, hd_term x, hd_term y);
hd_value hd_formula_select(hd_ir_builder *b, hd_value condition, hd_term x, hd_term y);

#define ADD(x, y) hd_formula_binary(b, HD_IR_FADD, HD_TERM(x), HD_TERM(y))
#define SUB(x, y) hd_formula_binary(b, HD_IR_FSUB, HD_TERM(x), HD_TERM(y))
#define MUL(x, y) hd_formula_binary(b, HD_IR_FMUL, HD_TERM(x), HD_TERM(y))
#define DIV(x, y) hd_formula_binary(b, HD_IR_FDIV, HD_TERM(x), HD_TERM(y))
#define FMA(x, y, z) hd_formula_fma(b, HD_TERM(x), HD_TERM(y), HD_TERM(z))
#define NEG(x) hd_ir_unary(b, HD_IR_FNEG, x)
#define ABS(x) hd_ir_unary(b, HD_IR_FABS, x)
#define SQRT(x) hd_ir_unary(b, HD_IR_FSQRT, x)
/* False if either side is a NaN. */
#define LESS(x, y) hd_formula_compare(b, HD_IR_LESS, HD_TERM(x), HD_TERM(y))
#define EQUAL(x, y) hd_formula_compare(b, HD_IR_EQUAL, HD_TERM(x), HD_TERM(y))
#define SELECT(condition, x, y) hd_formula_select(b, condition, HD_TERM(x), HD_TERM(y))
/* Integer operations, by the end of their name: of two values, and of a value and a constant. */
#define INT(op, x, y) hd_ir_binary(b, HD_IR_##op, x, y)
#define INT_CONST(op, x, bits) hd_ir_binary_const(b, HD_IR_##op, x, (uint64_t)(bits))
/* A float's bits, and back. */
#define BITS(x) hd_formula_reinterpret(b, x)
#define FLOAT(bits) hd_formula_reinterpret(b, bits)
/* The polynomial `name` of coefficients.h: in x's precision, or in the only one that it has. */
#define POLYNOMIAL(name, x) \
    (hd_is_single(x) ? POLYNOMIAL_OF(name##_f32, x) : POLYNOMIAL_OF(name##_f64, x))
#define POLYNOMIAL_OF(array, x) hd_formula_polynomial(b, array, HD_COUNT(array), x)

typedef struct hd_float_format {
    unsigned fraction_bits;
    int bias;
    double least_normal;
    /* Adding this rounds a small number to an integer, which is then the sum's low bits. */
    double rounder;
    uint64_t sign;
} hd_float_format;

const hd_float_format *hd_format_of(hd_value x);

static inline bool hd_is_single(hd_value x)
{
    return x->type == HD_IR_F32;
}

/* A constant as the sum of two numbers of x's precision. */
typedef struct hd_split {
    double head, tail;
} hd_split;

hd_split hd_split_constant(hd_value x, long double constant);

/* A value with twice the precision: the tail is below the head's last few bits. */
typedef struct hd_pair {
    hd_value head, tail;
} hd_pair;

hd_value hd_formula_reinterpret(hd_ir_builder *b, hd_value x);
hd_value hd_formula_polynomial(hd_ir_builder *b, const double *coefficients, size_t count,
                               hd_value x);
hd_value hd_formula_round(hd_ir_builder *b, hd_ir_rounding rounding, hd_value x);
/* These keep a NaN, and each is one of the host's instructions, unlike FMIN and FMAX. */
hd_value hd_formula_at_most(hd_ir_builder *b, hd_value x, double limit);
hd_value hd_formula_at_least(hd_ir_builder *b, hd_value x, double limit);
/* Negates `x` where the top bit of the integer `bits` is set. */
hd_value hd_formula_flip_sign(hd_ir_builder *b, hd_value x, hd_value bits);
/* A function of the run-time library, in the precision of the first argument. */
hd_value hd_formula_call(hd_ir_builder *b, hd_math_function function, uint32_t count,
                         const hd_value *arguments);
/* `value`, except that lanes where `rare` holds branch to a call instead. */
hd_value hd_formula_unless(hd_ir_builder *b, hd_value value, hd_value rare,
                           hd_math_function function, uint32_t count, const hd_value *arguments);

#endif
