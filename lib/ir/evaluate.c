/* The meaning of each pure operation, one lane at a time. */
#include "ir/ir.h"

#include <math.h>
#include <string.h>

static float to_single(uint64_t bits)
{
    uint32_t word = (uint32_t)bits;
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static uint64_t single_bits(float value)
{
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

static double to_real(hd_ir_type type, uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return type == HD_IR_F32 ? to_single(bits) : value;
}

/* Rounding a double result to single is exact for + - * / and square roots of singles. */
static uint64_t real_bits(hd_ir_type type, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return type == HD_IR_F32 ? single_bits((float)value) : bits;
}

static uint64_t sign_bit(hd_ir_type type)
{
    return UINT64_C(1) << (hd_ir_bits(type) - 1);
}

static uint64_t flush(hd_ir_type type, uint64_t bits)
{
    uint64_t exponent = type == HD_IR_F32 ? 0x7F800000 : UINT64_C(0x7FF) << 52;
    return bits & exponent ? bits : bits & sign_bit(type);
}

static uint64_t reverse(uint64_t value, unsigned bits)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < bits; i++)
        reversed = reversed << 1 | (value >> i & 1);
    return reversed;
}

static uint64_t float_to_int(double value, unsigned bits, bool is_signed)
{
    double limit = ldexp(1, (int)bits - is_signed);
    if (isnan(value) || (!is_signed && value <= 0))
        return 0;
    if (value >= limit)
        return hd_low_bits(bits - is_signed);
    if (value <= -limit)
        return ~hd_low_bits(bits - 1);
    return is_signed ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static uint64_t evaluate_float(hd_ir_op op, hd_ir_type type, hd_ir_type from, uint64_t imm,
                               const uint64_t in[3])
{
    static double (*const rounders[])(double) = {nearbyint, trunc, floor, ceil};
    double x = to_real(from, in[0]);
    double y = hd_ir_ops[op].operands[1] ? to_real(from, in[1]) : 0;
    switch (op) {
    case HD_IR_FADD: return real_bits(type, x + y);
    case HD_IR_FSUB: return real_bits(type, x - y);
    case HD_IR_FMUL: return real_bits(type, x * y);
    case HD_IR_FDIV: return real_bits(type, x / y);
    case HD_IR_FMA:
        return type == HD_IR_F32 ? single_bits(fmaf((float)x, (float)y, to_single(in[2])))
                                 : real_bits(type, fma(x, y, to_real(type, in[2])));
    case HD_IR_FSQRT: return real_bits(type, sqrt(x));
    case HD_IR_FNEG: return in[0] ^ sign_bit(type);
    case HD_IR_FABS: return in[0] & ~sign_bit(type);
    case HD_IR_FMIN: return x == y ? in[0] | in[1] : x < y || isnan(y) ? in[0] : in[1];
    case HD_IR_FMAX: return x == y ? in[0] & in[1] : x > y || isnan(y) ? in[0] : in[1];
    case HD_IR_FROUND: return real_bits(type, rounders[imm](x));
    case HD_IR_FLUSH: return flush(type, in[0]);
    case HD_IR_FCMP:
        return (imm & (x == y  ? HD_IR_EQUAL
                       : x > y ? HD_IR_GREATER
                       : x < y ? HD_IR_LESS
                               : HD_IR_UNORDERED)) != 0;
    case HD_IR_FTOU: return float_to_int(x, hd_ir_bits(type), false);
    case HD_IR_FTOS: return float_to_int(x, hd_ir_bits(type), true);
    case HD_IR_TO_HALF: {
        _Float16 half = (_Float16)(float)x;
        uint16_t bits;
        memcpy(&bits, &half, sizeof bits);
        return bits;
    }
    default: return real_bits(type, x); /* FCONVERT */
    }
}

static uint64_t evaluate_int(hd_ir_op op, hd_ir_type type, hd_ir_type from, const uint64_t in[3])
{
    unsigned bits = hd_ir_bits(from);
    uint64_t x = in[0], y = hd_ir_ops[op].operands[1] ? in[1] : 0;
    int64_t sx = hd_sign_extend(x, bits), sy = hd_sign_extend(y, bits);
    switch (op) {
    case HD_IR_ADD: return x + y;
    case HD_IR_SUB: return x - y;
    case HD_IR_MUL: return x * y;
    case HD_IR_UMULHI: return (uint64_t)((unsigned __int128)x * y >> bits);
    case HD_IR_SMULHI: return (uint64_t)((__int128)sx * sy >> bits);
    case HD_IR_UDIV: return y ? x / y : UINT64_MAX;
    case HD_IR_SDIV: return !y ? UINT64_MAX : sy == -1 ? -x : (uint64_t)(sx / sy);
    case HD_IR_UREM: return y ? x % y : x;
    case HD_IR_SREM: return !y ? x : sy == -1 ? 0 : (uint64_t)(sx % sy);
    case HD_IR_UMIN: return x < y ? x : y;
    case HD_IR_UMAX: return x > y ? x : y;
    case HD_IR_SMIN: return sx < sy ? x : y;
    case HD_IR_SMAX: return sx > sy ? x : y;
    case HD_IR_AND: return x & y;
    case HD_IR_OR: return x | y;
    case HD_IR_XOR: return x ^ y;
    case HD_IR_SHL: return y < bits ? x << y : 0;
    case HD_IR_LSHR: return y < bits ? x >> y : 0;
    case HD_IR_ASHR: return (uint64_t)(sx >> HD_MIN(y, 63));
    case HD_IR_FUNNEL_LEFT: return (x << 32 | y) << (in[2] & 31) >> 32;
    case HD_IR_FUNNEL_RIGHT: return (x << 32 | y) >> (in[2] & 31);
    case HD_IR_POPCOUNT: return (uint64_t)__builtin_popcountll(x);
    case HD_IR_CLZ: return x ? (uint64_t)__builtin_clzll(x) - (64 - bits) : bits;
    case HD_IR_REVERSE: return reverse(x, bits);
    case HD_IR_EQ: return x == y;
    case HD_IR_NE: return x != y;
    case HD_IR_ULT: return x < y;
    case HD_IR_ULE: return x <= y;
    case HD_IR_SLT: return sx < sy;
    case HD_IR_SLE: return sx <= sy;
    case HD_IR_SEXT: return (uint64_t)sx;
    case HD_IR_UTOF: return type == HD_IR_F32 ? single_bits((float)x) : real_bits(type, (double)x);
    case HD_IR_STOF:
        return type == HD_IR_F32 ? single_bits((float)sx) : real_bits(type, (double)sx);
    case HD_IR_FROM_HALF: {
        uint16_t word = (uint16_t)x;
        _Float16 half;
        memcpy(&half, &word, sizeof half);
        return single_bits((float)half);
    }
    default: return x; /* TRUNC and ZEXT */
    }
}

uint64_t hd_ir_evaluate(hd_ir_op op, hd_ir_type type, hd_ir_type operand_type, uint64_t imm,
                        const uint64_t operands[3])
{
    uint64_t bits;
    if (op == HD_IR_CONST)
        bits = imm;
    else if (op == HD_IR_SELECT)
        bits = operands[0] ? operands[1] : operands[2];
    else if (op == HD_IR_BITCAST)
        bits = operands[0];
    else if (hd_ir_is_float(operand_type))
        bits = evaluate_float(op, type, operand_type, imm, operands);
    else
        bits = evaluate_int(op, type, operand_type, operands);
    return bits & hd_low_bits(hd_ir_bits(type));
}

uint64_t hd_ir_evaluate_combine(hd_ir_combine kind, hd_ir_type type, uint64_t old, uint64_t value)
{
    static const hd_ir_op ops[] = {HD_IR_ADD,  HD_IR_UMIN, HD_IR_UMAX, HD_IR_SMIN,
                                   HD_IR_SMAX, HD_IR_AND,  HD_IR_OR,   HD_IR_XOR};
    switch (kind) {
    case HD_IR_COMBINE_FADD_FLUSH:
        return flush(type, hd_ir_evaluate_combine(HD_IR_COMBINE_ADD, type, flush(type, old),
                                                  flush(type, value)));
    case HD_IR_COMBINE_INC: return old >= value ? 0 : old + 1;
    case HD_IR_COMBINE_DEC: return old == 0 || old > value ? value : old - 1;
    case HD_IR_COMBINE_EXCHANGE:
    case HD_IR_COMBINE_CAS: return value;
    default:
        return hd_ir_evaluate(hd_ir_is_float(type) ? HD_IR_FADD : ops[kind], type, type, 0,
                              (const uint64_t[3]){old, value});
    }
}
