/* Logarithms, and the powers and inverse functions that are made of them.
 * All write x as 2^e (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). */
#include "ptx/math/coefficients.h"
#include "ptx/math/expand.h"

typedef struct decomposition {
    hd_value e, f;
} decomposition;

/* For a positive, finite x. It avoids what many processors lack for vectors of 64-bit integers:
 * arithmetic shifts and conversions. */
static decomposition decompose(hd_ir_builder *b, hd_value x, bool may_be_subnormal)
{
    const hd_float_format *format = hd_format_of(x);
    unsigned shift = format->fraction_bits;
    double unit = ldexp(1, (int)shift); /* added to this, an integer is the low bits */
    hd_value offset = hd_ir_float(b, x->type, unit + format->bias);
    if (may_be_subnormal) {
        hd_value tiny = LESS(x, format->least_normal);
        x = SELECT(tiny, MUL(x, unit), x);
        offset = SELECT(tiny, unit + format->bias + shift, offset);
    }
    uint64_t one = (uint64_t)format->bias << shift;
    uint64_t lowest = one - (uint64_t)((2 - M_SQRT2) * unit); /* the bits of sqrt(1/2) */
    hd_value bits = INT_CONST(ADD, BITS(x), one - lowest);
    hd_value biased = INT_CONST(OR, INT_CONST(LSHR, bits, shift), one + ((uint64_t)shift << shift));
    hd_value mantissa = INT_CONST(ADD, INT_CONST(AND, bits, hd_low_bits(shift)), lowest);
    return (decomposition){SUB(FLOAT(biased), offset), SUB(FLOAT(mantissa), 1)};
}

/* `value` where x is finite and at least `least`; elsewhere x's logarithm, taking less as 0. */
static hd_value with_special_cases(hd_ir_builder *b, hd_value x, double least, hd_value value)
{
    value = SELECT(LESS(x, INFINITY), value, x);
    return SELECT(LESS(x, least), SELECT(LESS(-least, x), -INFINITY, NAN), value);
}

static hd_value finish(hd_ir_builder *b, hd_value x, hd_value value)
{
    return with_special_cases(b, x, hd_is_single(x) ? 0x1p-149 : 0x1p-1074, value);
}

/* A head so short that its product with any exponent is exact. */
static hd_split short_ln2(hd_value x)
{
    return hd_is_single(x) ? (hd_split){0x1.62e4p-1, 0x1.7f7d1cp-20}
                           : (hd_split){0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
}

/* ln(2^e (1 + f)) + correction, which is small or null. */
static hd_value natural_log(hd_ir_builder *b, decomposition d, hd_value correction)
{
    hd_value f = d.f;
    if (hd_is_single(f)) {
        hd_value p = POLYNOMIAL_OF(log_f32, f), square = MUL(f, f);
        return FMA(d.e, M_LN2, correction ? ADD(f, FMA(square, p, correction)) : FMA(square, p, f));
    }
    /* With s = f / (2 + f), the series in s is half as long, and 2s = f - f^2/2 + s f^2/2. */
    hd_value s = DIV(f, ADD(f, 2)), z = MUL(s, s), half = MUL(f, 0.5);
    hd_value low =
        correction ? FMA(d.e, short_ln2(f).tail, correction) : MUL(d.e, short_ln2(f).tail);
    low = FMA(s, FMA(z, POLYNOMIAL_OF(log_ratio_f64, z), MUL(half, f)), low);
    return FMA(d.e, short_ln2(f).head, ADD(f, FMA(NEG(half), f, low)));
}

hd_value hd_expand_log(hd_ir_builder *b, hd_value x)
{
    return finish(b, x, natural_log(b, decompose(b, x, true), NULL));
}

hd_value hd_expand_log1p(hd_ir_builder *b, hd_value x)
{
    hd_value sum = ADD(x, 1);
    hd_value lost = DIV(SUB(x, SUB(sum, 1)), sum);
    hd_value value = finish(b, sum, natural_log(b, decompose(b, sum, false), lost));
    return SELECT(EQUAL(x, 0), x, value);
}

/* The exact sum, where `large` is 0 or has at least the exponent of `small`. */
static hd_pair ordered_sum(hd_ir_builder *b, hd_value large, hd_value small)
{
    hd_value head = ADD(large, small);
    return (hd_pair){head, ADD(SUB(large, head), small)};
}

/* ln(x) with a dozen bits to spare: e ln(2) + 2s + 2s^3/3 + ..., where s = f / (2 + f). */
static hd_pair precise_log(hd_ir_builder *b, hd_value x)
{
    decomposition d = decompose(b, x, true);
    hd_value inverse = DIV(1, ADD(d.f, 2)), s = MUL(d.f, inverse), twice = ADD(s, s);
    hd_value s_tail = MUL(inverse, FMA(NEG(s), d.f, SUB(d.f, twice)));

    hd_value z = MUL(s, s), cube = MUL(z, s);
    hd_value cube_tail = FMA(FMA(s, s, NEG(z)), s, FMA(z, s, NEG(cube)));
    hd_split two_thirds = {hd_split_constant(x, 2.0L / 3).head, 0};
    two_thirds.tail = fma(two_thirds.head, -3, 2) / 3;
    hd_value rest = MUL(cube, FMA(z, POLYNOMIAL(log_ratio_tail, z), two_thirds.tail));
    rest = FMA(cube_tail, two_thirds.head, FMA(s_tail, FMA(z, FMA(z, 2, 2), 2), rest));

    hd_pair first = ordered_sum(b, MUL(d.e, short_ln2(x).head), twice);
    hd_value head = FMA(cube, two_thirds.head, first.head);
    hd_value tail = ADD(FMA(cube, two_thirds.head, SUB(first.head, head)), first.tail);
    return ordered_sum(b, head, ADD(tail, FMA(d.e, short_ln2(x).tail, rest)));
}

/* Almost correctly rounded, so that a power of the base gives exactly its exponent. */
static hd_value log_in_base(hd_ir_builder *b, hd_value x, long double log_of_e)
{
    hd_pair ln = precise_log(b, x);
    hd_split factor = hd_split_constant(x, log_of_e);
    hd_value low = FMA(ln.head, factor.tail, MUL(ln.tail, factor.head));
    return finish(b, x, FMA(ln.head, factor.head, low));
}

hd_value hd_expand_log10(hd_ir_builder *b, hd_value x)
{
    return log_in_base(b, x, M_LOG10El);
}

hd_value hd_expand_log2(hd_ir_builder *b, hd_value x)
{
    if (!hd_is_single(x))
        return log_in_base(b, x, M_LOG2El);
    decomposition d = decompose(b, x, true);
    hd_value fraction = FMA(d.f, M_LOG2E, MUL(d.f, POLYNOMIAL_OF(log2_f32, d.f)));
    return finish(b, x, ADD(d.e, fraction));
}

hd_value hd_expand_coarse_log2f(hd_ir_builder *b, hd_value x, bool flush)
{
    decomposition d = decompose(b, x, !flush);
    hd_value value = FMA(d.f, POLYNOMIAL_OF(log2_coarse_f32, d.f), d.e);
    return with_special_cases(b, x, flush ? 0x1p-126 : 0x1p-149, value);
}

static hd_value is_integer(hd_ir_builder *b, hd_value x)
{
    return EQUAL(hd_formula_round(b, HD_IR_NEAREST_EVEN, x), x);
}

hd_value hd_expand_pow(hd_ir_builder *b, hd_value x, hd_value y)
{
    hd_value a = ABS(x), finite = LESS(a, INFINITY);
    hd_pair ln = precise_log(b, a);
    ln.head = SELECT(EQUAL(a, 0), -INFINITY, SELECT(finite, ln.head, a));
    hd_value power = hd_expand_exp_of_product(b, ln, y);
    /* These two make 1 even of a NaN or an infinity. */
    power = SELECT(INT(OR, EQUAL(a, 1), EQUAL(y, 0)), 1, power);

    hd_value whole = is_integer(b, y);
    hd_value odd = INT(AND, whole, hd_ir_not(b, is_integer(b, MUL(y, 0.5))));
    power = SELECT(odd, hd_formula_flip_sign(b, power, BITS(x)), power);
    return SELECT(INT(AND, INT(AND, LESS(x, 0), finite), hd_ir_not(b, whole)), NAN, power);
}

/* x to the power of sign / 3. */
static hd_value third_power(hd_ir_builder *b, hd_value x, double sign)
{
    hd_value a = ABS(x);
    hd_pair ln = precise_log(b, a);
    double third = hd_split_constant(x, 1.0L / 3).head;
    ln.tail = FMA(ln.head, fma(third, -3, 1), ln.tail); /* makes up for the third's rounding */
    ln.head = SELECT(EQUAL(a, 0), -INFINITY, SELECT(LESS(a, INFINITY), ln.head, a));
    hd_value root = hd_expand_exp_of_product(b, ln, hd_ir_float(b, x->type, sign * third));
    return hd_formula_flip_sign(b, root, BITS(x));
}

hd_value hd_expand_cbrt(hd_ir_builder *b, hd_value x)
{
    return third_power(b, x, 1);
}

hd_value hd_expand_rcbrt(hd_ir_builder *b, hd_value x)
{
    return third_power(b, x, -1);
}

/* ln(1 + excess), or ln(2a) where a is so large that the excess may have overflowed. */
static hd_value inverse_hyperbolic(hd_ir_builder *b, hd_value a, hd_value excess)
{
    hd_value huge = LESS(0x1p60, a);
    return ADD(hd_expand_log1p(b, SELECT(huge, a, excess)), SELECT(huge, M_LN2, 0));
}

hd_value hd_expand_asinh(hd_ir_builder *b, hd_value x)
{
    hd_value a = ABS(x), excess = FMA(a, DIV(a, ADD(SQRT(FMA(a, a, 1)), 1)), a);
    return hd_formula_flip_sign(b, inverse_hyperbolic(b, a, excess), BITS(x));
}

hd_value hd_expand_acosh(hd_ir_builder *b, hd_value x)
{
    hd_value t = SUB(x, 1), excess = ADD(t, SQRT(FMA(t, t, ADD(t, t))));
    return SELECT(LESS(x, 1), NAN, inverse_hyperbolic(b, x, excess));
}

hd_value hd_expand_atanhf(hd_ir_builder *b, hd_value x)
{
    hd_value a = ABS(x), value = MUL(hd_expand_log1p(b, DIV(ADD(a, a), SUB(1, a))), 0.5);
    return hd_formula_flip_sign(b, value, BITS(x));
}

/* factor * erfinv(y), given 1 - y^2 too. Both are doubles, since a float has no digits to spare.
 * The tails, one argument in 800, go to `function` of x. */
static hd_value inverse_erf(hd_ir_builder *b, hd_math_function function, hd_value x, hd_value y,
                            hd_value rest, double factor)
{
    hd_value t = SUB(-3, natural_log(b, decompose(b, rest, false), NULL));
    hd_value p =
        hd_is_single(x) ? POLYNOMIAL_OF(erfinv_coarse_f64, t) : POLYNOMIAL_OF(erfinv_f64, t);
    hd_value value = hd_ir_convert(b, HD_IR_FCONVERT, x->type, MUL(y, MUL(p, factor)));
    return hd_formula_unless(b, value, hd_ir_not(b, LESS(exp(-6), rest)), function, 1, &x);
}

static hd_value widen(hd_ir_builder *b, hd_value x)
{
    return hd_ir_convert(b, HD_IR_FCONVERT, HD_IR_F64, x);
}

hd_value hd_expand_erfinv(hd_ir_builder *b, hd_value x)
{
    hd_value y = widen(b, x);
    return inverse_erf(b, HD_MATH_erfinv, x, y, FMA(y, NEG(y), 1), 1);
}

hd_value hd_expand_erfcinv(hd_ir_builder *b, hd_value x)
{
    hd_value c = widen(b, x);
    return inverse_erf(b, HD_MATH_erfcinv, x, SUB(1, c), MUL(c, SUB(2, c)), 1);
}

hd_value hd_expand_normcdfinv(hd_ir_builder *b, hd_value x)
{
    hd_value c = MUL(widen(b, x), 2);
    return inverse_erf(b, HD_MATH_normcdfinv, x, SUB(c, 1), MUL(c, SUB(2, c)), M_SQRT2);
}
