/* Exponentials, and the hyperbolic and error functions that are made of them.
 * All write x as n ln(2) + r, with n an integer, and scale a polynomial in r by 2^n. */
#include "ptx/math/coefficients.h"
#include "ptx/math/expand.h"

/* The rounder, plus twice the exponent's bias: see `scale`. */
static double biased_rounder(hd_value x)
{
    return hd_format_of(x)->rounder + 2 * hd_format_of(x)->bias;
}

/* p * 2^n, given n + biased_rounder. Two factors reach infinity and the subnormals. */
static hd_value scale(hd_ir_builder *b, hd_value p, hd_value rounded)
{
    unsigned shift = hd_format_of(p)->fraction_bits;
    hd_value bits = BITS(rounded);
    hd_value first = INT_CONST(SHL, INT_CONST(LSHR, bits, 1), shift);
    hd_value second = INT(SUB, INT_CONST(SHL, bits, shift), first);
    return MUL(MUL(p, FLOAT(first)), FLOAT(second));
}

/* 2^n for a normal result, given n + rounder + bias. */
static hd_value power_of_two(hd_ir_builder *b, hd_value rounded)
{
    return FLOAT(INT_CONST(SHL, BITS(rounded), hd_format_of(rounded)->fraction_bits));
}

/* An argument of e^x beyond which the result is zero or infinite. */
static double exp_limit(hd_value x)
{
    return hd_is_single(x) ? 105 : 746;
}

static hd_value clamp(hd_ir_builder *b, hd_value x, double limit)
{
    return hd_formula_at_least(b, hd_formula_at_most(b, x, limit), -limit);
}

/* ln(2) needs more bits than a long double has. */
static hd_split split_ln2(hd_value x)
{
    return hd_is_single(x) ? hd_split_constant(x, M_LN2l)
                           : (hd_split){M_LN2, 0x1.abc9e3b39803fp-56};
}

/* Sets r, whose head is exact, and returns n + rounder. */
static hd_value reduce(hd_ir_builder *b, hd_value x, double rounder, hd_pair *r)
{
    hd_value rounded = FMA(x, M_LOG2E, rounder);
    hd_value n = SUB(rounded, rounder);
    r->head = FMA(n, -split_ln2(x).head, x);
    r->tail = MUL(n, -split_ln2(x).tail);
    return rounded;
}

/* Returns e^r, and sets `rounded` to n + rounder. */
static hd_value exp_unscaled(hd_ir_builder *b, hd_value x, double rounder, hd_value *rounded)
{
    *rounded = FMA(x, M_LOG2E, rounder);
    hd_value n = SUB(*rounded, rounder);
    hd_value r = FMA(n, -split_ln2(x).tail, FMA(n, -split_ln2(x).head, x));
    return FMA(FMA(POLYNOMIAL(exp, r), r, 1), r, 1);
}

hd_value hd_expand_exp(hd_ir_builder *b, hd_value x)
{
    hd_value rounded;
    hd_value p = exp_unscaled(b, clamp(b, x, exp_limit(x)), biased_rounder(x), &rounded);
    return scale(b, p, rounded);
}

hd_value hd_expand_exp2(hd_ir_builder *b, hd_value x)
{
    x = clamp(b, x, exp_limit(x) * M_LOG2E);
    hd_value rounded = ADD(x, biased_rounder(x));
    hd_value r = SUB(x, SUB(rounded, biased_rounder(x)));
    return scale(b, FMA(POLYNOMIAL(exp2, r), r, 1), rounded);
}

hd_value hd_expand_flushing_exp2f(hd_ir_builder *b, hd_value x)
{
    /* Rounding down makes the exponent field 0 or 255 exactly where the result is 0 or infinite. */
    x = hd_formula_at_least(b, hd_formula_at_most(b, x, 128), -127);
    hd_value n = hd_formula_round(b, HD_IR_DOWNWARD, x);
    hd_value r = SUB(x, n);
    hd_value power = power_of_two(b, ADD(n, hd_format_of(x)->rounder + hd_format_of(x)->bias));
    return MUL(FMA(POLYNOMIAL_OF(exp2_unit_f32, r), r, 1), power);
}

/* e^r - 1 - r.head */
static hd_value exp_remainder(hd_ir_builder *b, hd_pair r)
{
    hd_value sum = ADD(r.head, r.tail);
    return FMA(MUL(sum, sum), POLYNOMIAL(expm1, sum), r.tail);
}

/* Returns e^r, and sets `rounded` to n + biased_rounder. */
static hd_value exp_of_pair(hd_ir_builder *b, hd_pair x, hd_value *rounded)
{
    hd_pair r;
    *rounded = reduce(b, x.head, biased_rounder(x.head), &r);
    r.tail = ADD(r.tail, x.tail);
    return ADD(ADD(r.head, exp_remainder(b, r)), 1);
}

hd_value hd_expand_exp_of_product(hd_ir_builder *b, hd_pair x, hd_value y)
{
    hd_value head = MUL(x.head, y);
    hd_value tail = FMA(x.tail, y, FMA(x.head, y, NEG(head)));
    hd_pair product = {clamp(b, head, exp_limit(y)), NULL};
    product.tail = SELECT(EQUAL(product.head, head), tail, 0);
    hd_value rounded;
    hd_value p = exp_of_pair(b, product, &rounded);
    return scale(b, p, rounded);
}

hd_value hd_expand_exp10(hd_ir_builder *b, hd_value x)
{
    hd_split ln10 = hd_is_single(x) ? hd_split_constant(x, M_LN10l)
                                    : (hd_split){M_LN10, -0x1.f48ad494ea3e9p-53};
    hd_pair factor = {hd_ir_float(b, x->type, ln10.head), hd_ir_float(b, x->type, ln10.tail)};
    return hd_expand_exp_of_product(b, factor, x);
}

hd_value hd_expand_expm1(hd_ir_builder *b, hd_value x)
{
    /* Work with half of 2^n, which is finite whenever the result is. */
    const hd_float_format *format = hd_format_of(x);
    hd_value bounded = hd_formula_at_most(b, x, hd_is_single(x) ? 89 : 710);
    hd_pair r;
    hd_value half = power_of_two(
        b, reduce(b, hd_formula_at_least(b, bounded, -40), format->rounder + format->bias - 1, &r));
    hd_value sum = FMA(half, exp_remainder(b, r), FMA(half, r.head, SUB(half, 0.5)));
    return SELECT(LESS(ABS(x), 0x1p-60), x, ADD(sum, sum));
}

/* e^a / 2, for a >= 0. */
static hd_value half_exp(hd_ir_builder *b, hd_value a)
{
    hd_value rounded;
    hd_value p =
        exp_unscaled(b, hd_formula_at_most(b, a, exp_limit(a)), biased_rounder(a) - 1, &rounded);
    return scale(b, p, rounded);
}

hd_value hd_expand_sinh(hd_ir_builder *b, hd_value x)
{
    hd_value a = ABS(x), z = MUL(x, x), half = half_exp(b, a);
    hd_value small = FMA(MUL(POLYNOMIAL(sinh, z), z), a, a);
    return hd_formula_flip_sign(b, SELECT(LESS(a, 1.5), small, SUB(half, DIV(0.25, half))),
                                BITS(x));
}

hd_value hd_expand_cosh(hd_ir_builder *b, hd_value x)
{
    hd_value half = half_exp(b, ABS(x));
    return ADD(half, DIV(0.25, half));
}

hd_value hd_expand_tanh(hd_ir_builder *b, hd_value x)
{
    hd_value a = hd_formula_at_most(b, ABS(x), 20), z = MUL(a, a);
    hd_value small = FMA(MUL(POLYNOMIAL(tanh, z), z), a, a);
    /* 1 - 2 / (e^2a + 1). The rounding of 2a log2(e) is lost in the subtraction. */
    double rounder = hd_format_of(x)->rounder + hd_format_of(x)->bias;
    hd_value rounded = FMA(a, 2 * M_LOG2E, rounder);
    hd_value r = FMA(a, 2 * M_LOG2E, SUB(rounder, rounded));
    hd_value p = FMA(POLYNOMIAL(exp2, r), r, 1);
    hd_value large = SUB(1, DIV(2, FMA(p, power_of_two(b, rounded), 1)));
    return hd_formula_flip_sign(b, SELECT(LESS(a, 0.625), small, large), BITS(x));
}

/* factor * erfc(|x| * sqrt(k)), where k is a power of two. */
static hd_value erfc_of_magnitude(hd_ir_builder *b, hd_value x, double k, double factor)
{
    double root = sqrt(k);
    hd_value a = hd_formula_at_most(b, ABS(x), sqrt(exp_limit(x) / k));
    hd_value q = FMA(DIV(a, ADD(a, 2 / root)), 2, -1);
    hd_value scaled = DIV(FMA(POLYNOMIAL(erfcx, q), factor, factor), FMA(a, 2 * root, 1));
    /* The exponential would magnify the square's rounding, so keep the square exact. */
    hd_value negated = MUL(a, -k), head = MUL(negated, a), rounded;
    hd_value p = exp_of_pair(b, (hd_pair){head, FMA(negated, a, NEG(head))}, &rounded);
    return SELECT(EQUAL(x, 0), factor, scale(b, MUL(p, scaled), rounded));
}

/* erf(a), for a from 1 to 6. */
static hd_value large_erf(hd_ir_builder *b, hd_value a)
{
    if (!hd_is_single(a))
        return SUB(1, erfc_of_magnitude(b, a, 1, 1));
    hd_value exponent = POLYNOMIAL_OF(erf_tail_f32, SUB(a, 1));
    double rounder = hd_format_of(a)->rounder + hd_format_of(a)->bias;
    hd_value rounded = ADD(exponent, rounder);
    hd_value r = SUB(exponent, SUB(rounded, rounder));
    return FMA(FMA(POLYNOMIAL_OF(exp2_f32, r), NEG(r), -1), power_of_two(b, rounded), 1);
}

hd_value hd_expand_erf(hd_ir_builder *b, hd_value x)
{
    hd_value a = hd_formula_at_most(b, ABS(x), hd_is_single(x) ? 4 : 6);
    hd_value small = FMA(POLYNOMIAL(erf, MUL(a, a)), a, a);
    return hd_formula_flip_sign(b, SELECT(LESS(a, 1), small, large_erf(b, a)), BITS(x));
}

hd_value hd_expand_erfc(hd_ir_builder *b, hd_value x)
{
    hd_value tail = erfc_of_magnitude(b, x, 1, 1);
    return SELECT(LESS(x, 0), SUB(2, tail), tail);
}

hd_value hd_expand_normcdf(hd_ir_builder *b, hd_value x)
{
    hd_value tail = erfc_of_magnitude(b, x, 0.5, 0.5);
    return SELECT(LESS(x, 0), tail, SUB(1, tail));
}
