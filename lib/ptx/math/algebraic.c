/* Functions of a float's representation, remainders and norms. */
#include "ptx/math/expand.h"

/* For a finite x other than 0. */
static hd_value exponent_of(hd_ir_builder *b, hd_value x)
{
    const hd_float_format *format = hd_format_of(x);
    hd_value a = ABS(x), tiny = LESS(a, format->least_normal);
    a = SELECT(tiny, MUL(a, 0x1p64), a);
    hd_value field = INT_CONST(LSHR, BITS(a), format->fraction_bits);
    hd_value e = INT_CONST(SUB, hd_ir_resize(b, HD_IR_I32, false, field), format->bias);
    return SELECT(tiny, INT_CONST(SUB, e, 64), e);
}

hd_value hd_expand_ilogb(hd_ir_builder *b, hd_value x)
{
    hd_value a = ABS(x);
    hd_value e = SELECT(LESS(0, a), exponent_of(b, x), hd_ir_const(b, HD_IR_I32, 0x80000000));
    return SELECT(EQUAL(a, INFINITY), hd_ir_const(b, HD_IR_I32, INT32_MAX), e);
}

hd_value hd_expand_logb(hd_ir_builder *b, hd_value x)
{
    hd_value a = ABS(x), e = hd_ir_convert(b, HD_IR_STOF, x->type, exponent_of(b, x));
    return SELECT(EQUAL(a, 0), -INFINITY, SELECT(LESS(a, INFINITY), e, a));
}

hd_value hd_expand_ldexp(hd_ir_builder *b, hd_value x, hd_value y)
{
    /* Three factors span the whole range. The largest comes last, so that only it rounds. */
    const hd_float_format *format = hd_format_of(x);
    hd_value factors[3];
    for (unsigned i = 0; i < 3; i++) {
        hd_value step =
            INT_CONST(SMAX, INT_CONST(SMIN, y, format->bias), (uint32_t)(1 - format->bias));
        hd_value field = hd_ir_resize(b, hd_ir_int_type(hd_ir_bits(x->type)), false,
                                      INT_CONST(ADD, step, format->bias));
        factors[i] = FLOAT(INT_CONST(SHL, field, format->fraction_bits));
        y = INT(SUB, y, step);
    }
    return MUL(MUL(MUL(x, factors[2]), factors[1]), factors[0]);
}

hd_value hd_expand_nextafter(hd_ir_builder *b, hd_value x, hd_value y)
{
    hd_value bits = BITS(x), inward = INT(XOR, LESS(x, y), LESS(0, x));
    hd_value next = FLOAT(SELECT(inward, INT_CONST(SUB, bits, 1), INT_CONST(ADD, bits, 1)));
    hd_value least = hd_formula_flip_sign(b, FLOAT(hd_ir_const(b, bits->type, 1)), BITS(y));
    next = SELECT(EQUAL(x, y), y, SELECT(EQUAL(x, 0), least, next));
    return SELECT(hd_ir_fcmp(b, HD_IR_UNORDERED, x, y), NAN, next);
}

hd_value hd_expand_fmod(hd_ir_builder *b, hd_value x, hd_value y)
{
    /* A quotient that fits the fraction is right or one too large, and either remainder is exact.
     */
    hd_value a = ABS(x), divisor = ABS(y);
    hd_value quotient = hd_formula_round(b, HD_IR_TOWARD_ZERO, DIV(a, divisor));
    hd_value rest = FMA(NEG(quotient), divisor, a);
    rest = SELECT(LESS(rest, 0), ADD(rest, divisor), rest);
    hd_value hard = INT(OR, LESS(hd_format_of(x)->rounder, quotient), EQUAL(divisor, INFINITY));
    return hd_formula_unless(b, hd_formula_flip_sign(b, rest, BITS(x)), hard, HD_MATH_fmod, 2,
                             (hd_value[]){x, y});
}

hd_value hd_expand_normf(hd_ir_builder *b, bool reciprocal, uint32_t count, const hd_value *x)
{
    /* A float's square neither overflows nor underflows a double. */
    hd_value sum = NULL, infinite = NULL;
    for (uint32_t i = 0; i < count; i++) {
        hd_value wide = hd_ir_convert(b, HD_IR_FCONVERT, HD_IR_F64, x[i]);
        hd_value is_infinite = EQUAL(ABS(x[i]), INFINITY);
        sum = sum ? FMA(wide, wide, sum) : MUL(wide, wide);
        infinite = infinite ? INT(OR, infinite, is_infinite) : is_infinite;
    }
    hd_value length = reciprocal ? DIV(1, SQRT(sum)) : SQRT(sum);
    /* An infinity outweighs a NaN. */
    return SELECT(infinite, reciprocal ? 0 : INFINITY,
                  hd_ir_convert(b, HD_IR_FCONVERT, HD_IR_F32, length));
}

hd_value hd_expand_hypot(hd_ir_builder *b, hd_value x, hd_value y)
{
    if (hd_is_single(x))
        return hd_expand_normf(b, false, 2, (hd_value[]){x, y});
    hd_value size = ADD(ABS(x), ABS(y)), huge = LESS(0x1p500, size), tiny = LESS(size, 0x1p-400);
    hd_value in = SELECT(huge, 0x1p-600, SELECT(tiny, 0x1p600, 1));
    hd_value out = SELECT(huge, 0x1p600, SELECT(tiny, 0x1p-600, 1));
    hd_value u = MUL(x, in), v = MUL(y, in);
    hd_value infinite = INT(OR, EQUAL(ABS(x), INFINITY), EQUAL(ABS(y), INFINITY));
    return SELECT(infinite, INFINITY, MUL(SQRT(FMA(u, u, MUL(v, v))), out));
}
