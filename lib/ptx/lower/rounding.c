/* A directed result is the nearest one or its neighbour, and the sign of the rounding error says
 * which. The error of a sum is exact in the same format (Knuth's and Dekker's two-sums), and f64
 * has room for whatever f32 can lose. */
#include "ptx/lower/rounding.h"

#include "ir/helpers/arithmetic.h"

#include <math.h>

const hd_ptx_choice hd_ptx_roundings[] = {{"rn", HD_IR_NEAREST_EVEN},
                                          {"rz", HD_IR_TOWARD_ZERO},
                                          {"rm", HD_IR_DOWNWARD},
                                          {"rp", HD_IR_UPWARD},
                                          {0}};
#include <string.h>

enum { HALF_NAN = 0x7FFF };

/* `above` and `below` say where the exact value lies from the float with these bits. */
static hd_ir_inst *step_bits(hd_ir_builder *b, int rounding, hd_ir_inst *bits, hd_ir_inst *above,
                             hd_ir_inst *below)
{
    if (rounding == HD_IR_UPWARD || rounding == HD_IR_DOWNWARD) {
        hd_ir_inst *up =
            with_const(b, HD_IR_OR, with_const(b, HD_IR_ASHR, bits, bits_of(bits) - 1), 1);
        bool rises = rounding == HD_IR_UPWARD;
        return choose(b, rises ? above : below, binary(b, rises ? HD_IR_ADD : HD_IR_SUB, bits, up),
                      bits);
    }
    hd_ir_inst *too_large = choose(b, with_const(b, HD_IR_SLT, bits, 0), above, below);
    bits = binary(b, HD_IR_SUB, bits, resize(b, bits->type, false, too_large));
    if (rounding == HD_PTX_TO_ODD)
        bits = binary(b, HD_IR_OR, bits,
                      resize(b, bits->type, false, binary(b, HD_IR_OR, above, below)));
    return bits;
}

/* `error` has the sign of the exact value minus `nearest`; a NaN counts as 0. */
static hd_ir_inst *step(hd_ir_builder *b, int rounding, hd_ir_inst *nearest, hd_ir_inst *error)
{
    hd_ir_inst *above = compare_float(b, HD_IR_GREATER, error, 0);
    hd_ir_inst *below = compare_float(b, HD_IR_LESS, error, 0);
    return bitcast(b, nearest->type, step_bits(b, rounding, as_integer(b, nearest), above, below));
}

static hd_ir_inst *to_double(hd_ir_builder *b, hd_ir_inst *x)
{
    return hd_ir_convert(b, HD_IR_FCONVERT, HD_IR_F64, x);
}

static hd_ir_inst *minus(hd_ir_builder *b, hd_ir_inst *x, hd_ir_inst *y)
{
    return hd_ir_binary(b, HD_IR_FSUB, x, y);
}

/* What rounding took from x + y, where nothing comes near overflow. */
static hd_ir_inst *sum_error(hd_ir_builder *b, hd_ir_inst *x, hd_ir_inst *y, hd_ir_inst *sum)
{
    hd_ir_inst *y_part = minus(b, sum, x), *x_lost = minus(b, x, minus(b, sum, y_part));
    return hd_ir_binary(b, HD_IR_FADD, x_lost, minus(b, y, y_part));
}

/* An overflow gives an infinite error of the opposite sign, which is just what `step` needs. */
static hd_ir_inst *directed_sum(hd_ir_builder *b, int rounding, hd_ir_inst *x, hd_ir_inst *y)
{
    hd_ir_inst *x_size = hd_ir_unary(b, HD_IR_FABS, x);
    hd_ir_inst *x_leads = hd_ir_fcmp(b, HD_IR_GREATER, x_size, hd_ir_unary(b, HD_IR_FABS, y));
    hd_ir_inst *larger = choose(b, x_leads, x, y), *smaller = choose(b, x_leads, y, x);
    hd_ir_inst *sum = hd_ir_binary(b, HD_IR_FADD, x, y);
    return step(b, rounding, sum, minus(b, smaller, minus(b, sum, larger)));
}

static hd_ir_inst *directed_single_fma(hd_ir_builder *b, int rounding,
                                       hd_ir_inst *const operands[3])
{
    hd_ir_inst *wide[3];
    for (int i = 0; i < 3; i++)
        wide[i] = to_double(b, operands[i]);
    hd_ir_inst *product = hd_ir_binary(b, HD_IR_FMUL, wide[0], wide[1]);
    hd_ir_inst *sum = hd_ir_binary(b, HD_IR_FADD, product, wide[2]);
    hd_ir_inst *nearest = hd_ir_convert(b, HD_IR_FCONVERT, HD_IR_F32, sum);
    hd_ir_inst *error = minus(b, sum, to_double(b, nearest));
    return step(b, rounding, nearest,
                hd_ir_binary(b, HD_IR_FADD, error, sum_error(b, product, wide[2], sum)));
}

static float single_value(const hd_ir_inst *x)
{
    float value = NAN;
    if (is_const(x))
        memcpy(&value, &x->imm, sizeof value);
    return value;
}

static bool is_saturated(const hd_ir_inst *x)
{
    if (x->op == HD_IR_FLUSH)
        return is_saturated(x->operands[0]);
    return x->op == HD_IR_FMIN && single_value(x->operands[1]) == 1 &&
           x->operands[0]->op == HD_IR_FMAX && single_value(x->operands[0]->operands[1]) == 0;
}

/* Recognizes saturate(x) * factor + addend with a much larger constant addend, which nvcc's expf
 * rounds downward. The result is then within a factor of two of the addend, so their difference is
 * exact, and one more f32 FMA gives the rounding error with no need for doubles. */
static bool addend_dominates(hd_ir_inst *const operands[3])
{
    float factor = fabsf(single_value(operands[1])), addend = fabsf(single_value(operands[2]));
    return is_saturated(operands[0]) && factor >= 1 && factor <= addend / 4 && addend < 0x1p126F;
}

hd_ir_inst *hd_ptx_rounded(hd_ir_builder *b, hd_ir_op op, int rounding,
                           hd_ir_inst *const operands[3])
{
    hd_ir_inst *x = operands[0], *y = operands[1], *z = operands[2];
    uint32_t count = op == HD_IR_FSQRT ? 1 : op == HD_IR_FMA ? 3 : 2;
    if (rounding == HD_IR_NEAREST_EVEN)
        return hd_ir_emit(b, op, x->type, 0, count, operands);
    if (x->type == HD_IR_F64 && op != HD_IR_FADD) {
        const hd_directed directed = {.rounding = (uint32_t)rounding, .op = op};
        return hd_ir_result(hd_ir_call_helper(b, HD_HELPER_DIRECTED, directed.modifier, count,
                                              operands, HD_IR_F64, 1),
                            0);
    }
    if (op == HD_IR_FMA && addend_dominates(operands)) {
        hd_ir_inst *nearest = hd_ir_ternary(b, HD_IR_FMA, x, y, z);
        return step(b, rounding, nearest, hd_ir_ternary(b, HD_IR_FMA, x, y, minus(b, z, nearest)));
    }
    if ((op == HD_IR_FADD || op == HD_IR_FMA) && rounding == HD_IR_DOWNWARD) {
        /* Rounding down is rounding the negated sum up. Done that way, terms that cancel also give
         * -0, as they must. */
        hd_ir_inst *mirrored[3] = {hd_ir_unary(b, HD_IR_FNEG, x), y, z};
        mirrored[count - 1] = hd_ir_unary(b, HD_IR_FNEG, operands[count - 1]);
        return hd_ir_unary(b, HD_IR_FNEG, hd_ptx_rounded(b, op, HD_IR_UPWARD, mirrored));
    }
    if (op == HD_IR_FADD)
        return directed_sum(b, rounding, x, y);
    if (op == HD_IR_FMA)
        return directed_single_fma(b, rounding, operands);
    /* An inexact quotient or root of f32 values is never so near an f32 that f64 rounds onto it. */
    hd_ir_inst *wide[2] = {to_double(b, x)};
    wide[1] = count > 1 ? to_double(b, y) : NULL;
    return hd_ptx_double_to_single(b, hd_ir_emit(b, op, HD_IR_F64, 0, count, wide), rounding);
}

hd_ir_inst *hd_ptx_half_fma(hd_ir_builder *b, hd_ir_inst *const operands[3])
{
    hd_ir_inst *product = hd_ir_binary(b, HD_IR_FMUL, operands[0], operands[1]); /* exact */
    hd_ir_inst *sum = hd_ir_binary(b, HD_IR_FADD, product, operands[2]);
    return step(b, HD_PTX_TO_ODD, sum, sum_error(b, product, operands[2], sum));
}

hd_ir_inst *hd_ptx_double_to_single(hd_ir_builder *b, hd_ir_inst *x, int rounding)
{
    hd_ir_inst *nearest = hd_ir_convert(b, HD_IR_FCONVERT, HD_IR_F32, x);
    if (rounding == HD_IR_NEAREST_EVEN)
        return nearest;
    return step(b, rounding, nearest, minus(b, x, to_double(b, nearest)));
}

hd_ir_inst *hd_ptx_widen(hd_ir_builder *b, hd_ptx_type type, hd_ir_inst *bits)
{
    if (type == HD_PTX_F16)
        return hd_ir_convert(b, HD_IR_FROM_HALF, HD_IR_F32, bits);
    return bitcast(b, HD_IR_F32, with_const(b, HD_IR_SHL, resize(b, HD_IR_I32, false, bits), 16));
}

hd_ir_inst *hd_ptx_round_bits(hd_ir_builder *b, hd_ir_inst *bits, unsigned dropped)
{
    hd_ir_inst *odd = bit_field(b, bits, dropped, 1, false);
    hd_ir_inst *raised =
        binary(b, HD_IR_ADD, with_const(b, HD_IR_ADD, bits, hd_low_bits(dropped - 1)), odd);
    return with_const(b, HD_IR_LSHR, raised, dropped);
}

hd_ir_inst *hd_ptx_narrow(hd_ir_builder *b, hd_ptx_type type, hd_ir_inst *value)
{
    hd_ir_inst *bits = type == HD_PTX_F16 ? hd_ir_convert(b, HD_IR_TO_HALF, HD_IR_I16, value)
                                          : resize(b, HD_IR_I16, false,
                                                   hd_ptx_round_bits(b, as_integer(b, value), 16));
    hd_ir_inst *invalid = is_nan(b, value);
    return choose(b, invalid, constant(b, HD_IR_I16, HALF_NAN), bits);
}

hd_ir_inst *hd_ptx_single_to_half(hd_ir_builder *b, hd_ptx_type type, hd_ir_inst *x, int rounding)
{
    hd_ir_inst *nearest = hd_ptx_narrow(b, type, x);
    if (rounding == HD_IR_NEAREST_EVEN)
        return nearest;
    return step(b, rounding, nearest, minus(b, x, hd_ptx_widen(b, type, nearest)));
}

hd_ir_inst *hd_ptx_integer_to_float(hd_ir_builder *b, hd_ir_type type, bool is_signed,
                                    hd_ir_inst *x, int rounding)
{
    hd_ir_inst *nearest = hd_ir_convert(b, is_signed ? HD_IR_STOF : HD_IR_UTOF, type, x);
    if (rounding == HD_IR_NEAREST_EVEN || bits_of(x) < hd_ir_bits(type))
        return nearest;
    /* Converting back is exact, except from the power of two just past the largest integer. */
    hd_ir_inst *back = hd_ir_convert(b, is_signed ? HD_IR_FTOS : HD_IR_FTOU, x->type, nearest);
    hd_ir_inst *past =
        compare_float(b, HD_IR_EQUAL, nearest, ldexp(1, (int)bits_of(x) - is_signed));
    hd_ir_op less = is_signed ? HD_IR_SLT : HD_IR_ULT;
    hd_ir_inst *above = binary(b, less, back, x);
    hd_ir_inst *below = binary(b, HD_IR_OR, binary(b, less, x, back), past);
    return bitcast(b, type, step_bits(b, rounding, as_integer(b, nearest), above, below));
}

/* Whether a flush of `x` can be left out, judging by up to `depth` of the operations that made it.
 * Under fast math every operand and result is flushed, so most operands already have been. */
static bool is_never_subnormal(const hd_ir_inst *x, int depth)
{
    switch (depth ? x->op : HD_IR_GET) {
    case HD_IR_FLUSH:
    case HD_IR_UTOF:
    case HD_IR_STOF:
    case HD_IR_FROUND:
    case HD_IR_FSQRT:
    case HD_IR_FROM_HALF: return true;
    case HD_IR_CONST:
        return x->imm == hd_ir_evaluate(HD_IR_FLUSH, x->type, x->type, 0, (uint64_t[3]){x->imm});
    case HD_IR_FNEG:
    case HD_IR_FABS: return is_never_subnormal(x->operands[0], depth - 1);
    case HD_IR_FMIN:
    case HD_IR_FMAX:
    case HD_IR_SELECT:
        return is_never_subnormal(x->operands[x->operand_count - 2], depth - 1) &&
               is_never_subnormal(x->operands[x->operand_count - 1], depth - 1);
    default: return false;
    }
}

hd_ir_inst *hd_ptx_flush(hd_ir_builder *b, hd_ir_inst *x)
{
    if (x->type == HD_IR_I16) {
        hd_ir_inst *tiny = with_const(b, HD_IR_EQ, with_const(b, HD_IR_AND, x, 0x7C00), 0);
        return choose(b, tiny, with_const(b, HD_IR_AND, x, 0x8000), x);
    }
    return is_never_subnormal(x, 4) ? x : hd_ir_unary(b, HD_IR_FLUSH, x);
}

hd_ir_inst *hd_ptx_saturate(hd_ir_builder *b, hd_ir_inst *x)
{
    x = hd_ir_binary(b, HD_IR_FMAX, x, hd_ir_float(b, x->type, 0));
    return hd_ir_binary(b, HD_IR_FMIN, x, hd_ir_float(b, x->type, 1));
}

hd_ir_inst *hd_ptx_rectify(hd_ir_builder *b, hd_ir_inst *x)
{
    hd_ir_inst *zero = hd_ir_float(b, x->type, 0);
    return choose(b, hd_ir_fcmp(b, HD_IR_LESS | HD_IR_EQUAL, x, zero), zero, x);
}

hd_ir_inst *hd_ptx_float_element(hd_ir_builder *b, hd_ptx_type type, hd_ir_inst *packed,
                                 uint32_t index, bool flush)
{
    hd_ptx_type element = hd_ptx_types[type].element;
    hd_ir_inst *x = hd_ptx_unpack(b, hd_ptx_ir_type(element), packed, index);
    if (flush)
        x = hd_ptx_flush(b, x);
    return hd_ir_is_float(x->type) ? x : hd_ptx_widen(b, element, x);
}
