#include "ptx/math/formula.h"

const hd_float_format *hd_format_of(hd_value x)
{
    static const hd_float_format f32 = {23, 127, 0x1p-126, 0x1.8p23, UINT64_C(1) << 31};
    static const hd_float_format f64 = {52, 1023, 0x1p-1022, 0x1.8p52, UINT64_C(1) << 63};
    return hd_is_single(x) ? &f32 : &f64;
}

hd_split hd_split_constant(hd_value x, long double constant)
{
    double head = hd_is_single(x) ? (double)(float)constant : (double)constant;
    return (hd_split){head, (double)(constant - head)};
}

static hd_value realize(hd_ir_builder *b, hd_value like, hd_term term)
{
    return term.value ? term.value : hd_ir_float(b, like->type, term.number);
}

hd_value hd_formula_binary(hd_ir_builder *b, hd_ir_op op, hd_term x, hd_term y)
{
    hd_value like = x.value ? x.value : y.value;
    return hd_ir_binary(b, op, realize(b, like, x), realize(b, like, y));
}

hd_value hd_formula_fma(hd_ir_builder *b, hd_term x, hd_term y, hd_term z)
{
    hd_value like = x.value ? x.value : y.value;
    return hd_ir_ternary(b, HD_IR_FMA, realize(b, like, x), realize(b, like, y),
                         realize(b, like, z));
}

hd_value hd_formula_compare(hd_ir_builder *b, unsigned relations, hd_term x, hd_term y)
{
    hd_value like = x.value ? x.value : y.value;
    return hd_ir_fcmp(b, relations, realize(b, like, x), realize(b, like, y));
}

hd_value hd_formula_select(hd_ir_builder *b, hd_value condition, hd_term x, hd_term y)
{
    /* Between two numbers, the type is that of the floats that were compared. */
    hd_value like = x.value ? x.value : y.value ? y.value : condition->operands[0];
    return hd_ir_ternary(b, HD_IR_SELECT, condition, realize(b, like, x), realize(b, like, y));
}

hd_value hd_formula_reinterpret(hd_ir_builder *b, hd_value x)
{
    static const hd_ir_type other[] = {[HD_IR_I32] = HD_IR_F32,
                                       [HD_IR_I64] = HD_IR_F64,
                                       [HD_IR_F32] = HD_IR_I32,
                                       [HD_IR_F64] = HD_IR_I64};
    return hd_ir_convert(b, HD_IR_BITCAST, other[x->type], x);
}

static hd_value horner(hd_ir_builder *b, const double *coefficients, size_t count, size_t stride,
                       hd_value x)
{
    hd_value sum = hd_ir_float(b, x->type, coefficients[(count - 1) * stride]);
    for (size_t i = count - 1; i-- > 0;)
        sum = FMA(sum, x, coefficients[i * stride]);
    return sum;
}

hd_value hd_formula_polynomial(hd_ir_builder *b, const double *coefficients, size_t count,
                               hd_value x)
{
    if (count < 8)
        return horner(b, coefficients, count, 1, x);
    /* A warp is too few vectors to hide a long chain's latency, so the even and odd terms run side
     * by side. The two lowest, which decide the accuracy, are added last. */
    hd_value square = MUL(x, x);
    hd_value even = horner(b, coefficients + 2, (count - 1) / 2, 2, square);
    hd_value odd = horner(b, coefficients + 3, (count - 2) / 2, 2, square);
    return FMA(FMA(FMA(odd, x, even), x, coefficients[1]), x, coefficients[0]);
}

hd_value hd_formula_round(hd_ir_builder *b, hd_ir_rounding rounding, hd_value x)
{
    return hd_ir_emit(b, HD_IR_FROUND, x->type, rounding, 1, &x);
}

hd_value hd_formula_at_most(hd_ir_builder *b, hd_value x, double limit)
{
    hd_value bound = hd_ir_float(b, x->type, limit);
    return SELECT(LESS(bound, x), bound, x);
}

hd_value hd_formula_at_least(hd_ir_builder *b, hd_value x, double limit)
{
    hd_value bound = hd_ir_float(b, x->type, limit);
    return SELECT(LESS(x, bound), bound, x);
}

hd_value hd_formula_flip_sign(hd_ir_builder *b, hd_value x, hd_value bits)
{
    return FLOAT(INT(XOR, BITS(x), INT_CONST(AND, bits, hd_format_of(x)->sign)));
}

hd_value hd_formula_call(hd_ir_builder *b, hd_math_function function, uint32_t count,
                         const hd_value *arguments)
{
    hd_value wide[HD_MATH_MAX_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++) {
        hd_ir_op widen = hd_ir_is_float(arguments[i]->type) ? HD_IR_FCONVERT : HD_IR_STOF;
        wide[i] = hd_ir_convert(b, widen, HD_IR_F64, arguments[i]);
    }
    hd_value call = hd_ir_call_helper(b, HD_HELPER_MATH, function, count, wide, HD_IR_F64, 1);
    return hd_ir_convert(b, HD_IR_FCONVERT, arguments[0]->type, hd_ir_result(call, 0));
}

hd_value hd_formula_unless(hd_ir_builder *b, hd_value value, hd_value rare,
                           hd_math_function function, uint32_t count, const hd_value *arguments)
{
    hd_ir_function *owner = b->block->function;
    uint32_t result = hd_ir_new_variable(owner, value->type);
    hd_ir_block *slow = hd_ir_new_block(owner), *done = hd_ir_new_block(owner);
    hd_ir_set(b, result, value);
    hd_ir_branch(b, rare, slow, done);
    b->block = slow;
    hd_ir_set(b, result, hd_formula_call(b, function, count, arguments));
    hd_ir_jump(b, done);
    b->block = done;
    return hd_ir_get(b, result);
}
