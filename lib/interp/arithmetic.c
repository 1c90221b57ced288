/* Steps for the pure operations. They compute all 32 lanes, which is safe as operations are total.
 * Rare combinations of operation and type go a lane at a time through hd_ir_evaluate. */
#include "interp/vectorize.h"

#include "interp/machine.h"
#include "util/narrow.h"

#include <string.h>

typedef uint32_t u32;
typedef int32_t s32;
typedef uint64_t u64;
typedef int64_t s64;
/* A slot is written as one type and read as another. */
typedef float __attribute__((may_alias)) f32;
typedef double __attribute__((may_alias)) f64;

#define STEP(name) \
    HD_VECTORIZED static void name(void *out, const hd_step *step, hd_machine *machine)
#define INPUT(type, name, index) const type *name = hd_read(machine, step->in[index])

/* In an expression, x, y and z are a lane's operands and `imm` is the step's. */
#define UNARY(name, result_type, type, expression)                  \
    STEP(name)                                                      \
    {                                                               \
        INPUT(type, xs, 0);                                         \
        const u32 imm = (u32)step->imm;                             \
        (void)imm;                                                  \
        HD_EACH_LANE (lane) {                                       \
            const type x = xs[lane];                                \
            ((result_type *)out)[lane] = (result_type)(expression); \
        }                                                           \
    }
#define MIXED(name, type, second_type, expression)    \
    STEP(name)                                        \
    {                                                 \
        INPUT(type, xs, 0);                           \
        INPUT(second_type, ys, 1);                    \
        const u32 imm = (u32)step->imm;               \
        (void)imm;                                    \
        HD_EACH_LANE (lane) {                         \
            const type x = xs[lane];                  \
            const second_type y = ys[lane];           \
            ((type *)out)[lane] = (type)(expression); \
        }                                             \
    }
#define BINARY(name, type, expression) MIXED(name, type, type, expression)
#define TERNARY(name, type, expression)                          \
    STEP(name)                                                   \
    {                                                            \
        INPUT(type, xs, 0);                                      \
        INPUT(type, ys, 1);                                      \
        INPUT(type, zs, 2);                                      \
        HD_EACH_LANE (lane) {                                    \
            const type x = xs[lane], y = ys[lane], z = zs[lane]; \
            ((type *)out)[lane] = (type)(expression);            \
        }                                                        \
    }
/* The mask is inverted if the low bit of `imm` is set. */
#define COMPARE(name, type, expression)                  \
    STEP(name)                                           \
    {                                                    \
        INPUT(type, xs, 0);                              \
        INPUT(type, ys, 1);                              \
        const u32 imm = (u32)step->imm;                  \
        int8_t truths[HD_WARP_SIZE];                     \
        HD_EACH_LANE (lane) {                            \
            const type x = xs[lane], y = ys[lane];       \
            truths[lane] = (int8_t)-(expression);        \
        }                                                \
        *(u32 *)out = hd_pack_mask(truths) ^ -(imm & 1); \
    }

/* Predicates. */

#define MASKS(name, operator)                                             \
    static void name(void *out, const hd_step *step, hd_machine *machine) \
    {                                                                     \
        INPUT(u32, x, 0);                                                 \
        INPUT(u32, y, 1);                                                 \
        *(u32 *)out = (*x) operator(*y);                                  \
    }
MASKS(and_mask, &)
MASKS(or_mask, |)
MASKS(xor_mask, ^)

static void select_mask(void *out, const hd_step *step, hd_machine *machine)
{
    INPUT(u32, condition, 0);
    INPUT(u32, x, 1);
    INPUT(u32, y, 2);
    *(u32 *)out = (*condition & *x) | (~*condition & *y);
}

#define WITH_MASKS(bits)                                                   \
    STEP(select##bits)                                                     \
    {                                                                      \
        const u32 mask = *(const u32 *)hd_read(machine, step->in[0]);      \
        INPUT(u##bits, xs, 1);                                             \
        INPUT(u##bits, ys, 2);                                             \
        HD_EACH_LANE (lane) {                                              \
            const u##bits x = xs[lane], y = ys[lane];                      \
            ((u##bits *)out)[lane] = mask & hd_lane_bit[lane] ? x : y;     \
        }                                                                  \
    }                                                                      \
    STEP(from_mask##bits)                                                  \
    {                                                                      \
        const u32 mask = *(const u32 *)hd_read(machine, step->in[0]);      \
        const u##bits truth = (u##bits)step->imm;                          \
        HD_EACH_LANE (lane)                                                \
            ((u##bits *)out)[lane] = mask & hd_lane_bit[lane] ? truth : 0; \
    }                                                                      \
    STEP(to_mask##bits)                                                    \
    {                                                                      \
        INPUT(u##bits, xs, 0);                                             \
        u32 mask = 0;                                                      \
        HD_EACH_LANE (lane)                                                \
            mask |= -((u32)xs[lane] & 1) & hd_lane_bit[lane];              \
        *(u32 *)out = mask;                                                \
    }
WITH_MASKS(32)
WITH_MASKS(64)

/* Integers. */

#define INTEGERS(bits)                                                                  \
    BINARY(add##bits, u##bits, x + y)                                                   \
    BINARY(sub##bits, u##bits, x - y)                                                   \
    BINARY(mul##bits, u##bits, (x) * (y))                                               \
    BINARY(umin##bits, u##bits, x < y ? x : y)                                          \
    BINARY(umax##bits, u##bits, x > y ? x : y)                                          \
    BINARY(smin##bits, s##bits, x < y ? x : y)                                          \
    BINARY(smax##bits, s##bits, x > y ? x : y)                                          \
    BINARY(and##bits, u##bits, (x) & (y))                                               \
    BINARY(or ##bits, u##bits, x | y)                                                   \
    BINARY(xor##bits, u##bits, x ^ y)                                                   \
    MIXED(shl##bits, u##bits, u32, (x << (y & ((bits) - 1))) & -(u##bits)(y < (bits)))  \
    MIXED(lshr##bits, u##bits, u32, (x >> (y & ((bits) - 1))) & -(u##bits)(y < (bits))) \
    MIXED(ashr##bits, s##bits, u32, x >> HD_MIN(y, (bits) - 1u))                        \
    UNARY(shl_by##bits, u##bits, u##bits, x << imm)                                     \
    UNARY(lshr_by##bits, u##bits, u##bits, x >> imm)                                    \
    UNARY(ashr_by##bits, s##bits, s##bits, x >> imm)                                    \
    COMPARE(eq##bits, u##bits, x == y)                                                  \
    COMPARE(ult##bits, u##bits, x < y)                                                  \
    COMPARE(ule##bits, u##bits, x <= y)                                                 \
    COMPARE(slt##bits, s##bits, x < y)                                                  \
    COMPARE(sle##bits, s##bits, x <= y)
INTEGERS(32)
INTEGERS(64)

BINARY(umulhi32, u32, (u64)x *y >> 32)
BINARY(smulhi32, s32, (s64)x *y >> 32)
BINARY(umulhi64, u64, __extension__(unsigned __int128) x *y >> 64)
BINARY(smulhi64, s64, __extension__(__int128) x *y >> 64)
UNARY(popcount32, u32, u32, __builtin_popcount(x))
UNARY(popcount64, u64, u64, __builtin_popcountll(x))
UNARY(clz32, u32, u32, x ? __builtin_clz(x) : 32)
UNARY(clz64, u64, u64, x ? __builtin_clzll(x) : 64)
TERNARY(funnel_left, u32, x << (z & 31) | y >> 1 >> (~z & 31))
TERNARY(funnel_right, u32, y >> (z & 31) | x << 1 << (~z & 31))

/* Vectors can divide doubles but not integers. The quotient of two words, as a double, is near
 * enough that truncating it is exact. */
HD_INLINE u32 quotient(u32 x, u32 y)
{
    return (u32)((double)x / (double)(y | (y == 0))) | -(u32)(y == 0);
}

HD_INLINE u32 signed_quotient(s32 x, s32 y)
{
    const u32 x_sign = (u32)(x >> 31), y_sign = (u32)(y >> 31), sign = x_sign ^ y_sign;
    const u32 magnitude = quotient(((u32)x ^ x_sign) - x_sign, ((u32)y ^ y_sign) - y_sign);
    return ((magnitude ^ sign) - sign) | -(u32)(y == 0);
}

BINARY(udiv32, u32, quotient(x, y))
BINARY(urem32, u32, x - quotient(x, y) * y)
BINARY(sdiv32, s32, signed_quotient(x, y))
BINARY(srem32, s32, (u32)x - signed_quotient(x, y) * (u32)y)
BINARY(udiv64, u64, y ? x / y : UINT64_MAX)
BINARY(urem64, u64, y ? x % y : x)
BINARY(sdiv64, s64, y == 0 ? -1 : y == -1 ? (s64)(0 - (u64)x) : x / y)
BINARY(srem64, s64, y == 0 ? x : y == -1 ? 0 : x % y)

/* Bytes and half words; `imm` is how many bits of the word they leave unused. */
#define WRAPPED(value) ((u32)(value) & UINT32_MAX >> imm)
#define SIGNED(value) ((s32)((value) << imm) >> imm)
BINARY(add_narrow, u32, WRAPPED(x + y))
BINARY(sub_narrow, u32, WRAPPED(x - y))
BINARY(mul_narrow, u32, WRAPPED((x) * (y)))
BINARY(shl_narrow, u32, WRAPPED(x << HD_MIN(y, 31u)))
BINARY(ashr_narrow, u32, WRAPPED(SIGNED(x) >> HD_MIN(y, 31u)))
BINARY(smin_narrow, u32, SIGNED(x) < SIGNED(y) ? x : y)
BINARY(smax_narrow, u32, SIGNED(x) > SIGNED(y) ? x : y)
COMPARE(slt_narrow, u32, SIGNED(x) < SIGNED(y))
COMPARE(sle_narrow, u32, SIGNED(x) <= SIGNED(y))
UNARY(trunc32, u32, u32, WRAPPED(x))
UNARY(trunc64, u32, u64, WRAPPED(x))
UNARY(zext64, u64, u32, x)
UNARY(sext32, s32, u32, SIGNED(x))
UNARY(sext64, s64, u32, SIGNED(x))

/* Floats. */

#define SIGN(bits) ((u##bits)1 << ((bits) - 1))
/* Integers that sort as the floats with these bits do, with -0 below +0. */
#define RANK(bits, x) (s##bits)((x) ^ ((u##bits)((s##bits)(x) >> ((bits) - 1)) >> 1))
#define IS_NAN(bits, x, infinity) (((x) & ~SIGN(bits)) > (infinity))
#define PICK(bits, infinity, relation)                                             \
    (IS_NAN(bits, x, infinity) |                                                   \
             (!IS_NAN(bits, y, infinity) & (RANK(bits, y) relation RANK(bits, x))) \
         ? y                                                                       \
         : x)

#define FLOATS(bits, builtin, infinity)                                                 \
    BINARY(fadd##bits, f##bits, x + y)                                                  \
    BINARY(fsub##bits, f##bits, x - y)                                                  \
    BINARY(fmul##bits, f##bits, (x) * (y))                                              \
    BINARY(fdiv##bits, f##bits, x / y)                                                  \
    TERNARY(fma##bits, f##bits, builtin(fma)(x, y, z))                                  \
    UNARY(fneg##bits, u##bits, u##bits, x ^ SIGN(bits))                                 \
    UNARY(fabs##bits, u##bits, u##bits, x & ~SIGN(bits))                                \
    BINARY(fmin##bits, u##bits, PICK(bits, infinity, <))                                \
    BINARY(fmax##bits, u##bits, PICK(bits, infinity, >))                                \
    UNARY(flush##bits, u##bits, u##bits, (x) & (infinity) ? x : x & SIGN(bits))         \
    UNARY(rint##bits, f##bits, f##bits, builtin(rint)(x))                               \
    UNARY(chop##bits, f##bits, f##bits, builtin(trunc)(x))                              \
    UNARY(floor##bits, f##bits, f##bits, builtin(floor)(x))                             \
    UNARY(ceil##bits, f##bits, f##bits, builtin(ceil)(x))                               \
    COMPARE(feq##bits, f##bits, x == y)                                                 \
    COMPARE(fgt##bits, f##bits, x > y)                                                  \
    COMPARE(fge##bits, f##bits, x >= y)                                                 \
    COMPARE(flt##bits, f##bits, x < y)                                                  \
    COMPARE(fle##bits, f##bits, x <= y)                                                 \
    COMPARE(flg##bits, f##bits, (x < y) | (x > y))                                      \
    COMPARE(ford##bits, f##bits, !__builtin_isunordered(x, y))                          \
    UNARY(utof32_##bits, f##bits, u32, x)                                               \
    UNARY(stof32_##bits, f##bits, s32, x)                                               \
    UNARY(utof64_##bits, f##bits, u64, x)                                               \
    UNARY(stof64_##bits, f##bits, s64, x)                                               \
    UNARY(ftou##bits##_32, u32, f##bits, to_u32(x))                                     \
    UNARY(ftos##bits##_32, s32, f##bits, to_s32(x))                                     \
    UNARY(ftou##bits##_64, u64, f##bits, x >= 0x1p64 ? UINT64_MAX : x > 0 ? (u64)x : 0) \
    UNARY(ftos##bits##_64, s64, f##bits, to_s64(x))

HD_INLINE u32 to_u32(double x)
{
    x = x > 0 ? x : 0;
    return (u32)(x < UINT32_MAX ? x : UINT32_MAX);
}

HD_INLINE s32 to_s32(double x)
{
    x = __builtin_isnan(x) ? 0 : x;
    x = x > INT32_MIN ? x : INT32_MIN;
    return (s32)(x < INT32_MAX ? x : INT32_MAX);
}

HD_INLINE s64 to_s64(double x)
{
    return __builtin_isnan(x) ? 0 : x >= 0x1p63 ? INT64_MAX : x <= -0x1p63 ? INT64_MIN : (s64)x;
}

#define SINGLE(name) __builtin_##name##f
#define DOUBLE(name) __builtin_##name
FLOATS(32, SINGLE, 0x7F800000u)
FLOATS(64, DOUBLE, UINT64_C(0x7FF0000000000000))
UNARY(to_double, f64, f32, x)
UNARY(to_single, f32, f64, x)

static void fsqrt32(void *out, const hd_step *step, hd_machine *machine)
{
    INPUT(hd_four_floats, xs, 0);
    for (size_t i = 0; i < HD_WARP_SIZE / 4; i++)
        ((hd_four_floats *)out)[i] = hd_sqrt_floats(xs[i]);
}

static void fsqrt64(void *out, const hd_step *step, hd_machine *machine)
{
    INPUT(hd_two_doubles, xs, 0);
    for (size_t i = 0; i < HD_WARP_SIZE / 2; i++)
        ((hd_two_doubles *)out)[i] = hd_sqrt_doubles(xs[i]);
}

UNARY(from_half, u32, u32, hd_half_to_single(x))
UNARY(to_half, u32, u32, hd_single_to_half(x))

static void evaluate(void *out, const hd_step *step, hd_machine *machine)
{
    const hd_detail *detail = step->detail;
    const hd_operation *operation = &detail->operation;
    HD_FOR_LANES (lane, machine->mask) {
        uint64_t operands[3] = {0};
        for (uint32_t i = 0; i < operation->operand_count; i++)
            operands[i] =
                hd_lane_of(hd_read(machine, step->in[i]), detail->operands[i].class, lane);
        hd_set_lane(out, hd_slot_class_of(operation->type), lane,
                    hd_ir_evaluate(operation->op, operation->type, operation->input_type,
                                   operation->imm, operands));
    }
}

/* Choosing a step. */

enum { NARROW, WORD, LONG, MASK };

#define BOTH(name) [WORD] = name##32, [LONG] = name##64
/* Zero-extended narrow values can often be treated as words. */
#define ALL(name) [NARROW] = name##32, BOTH(name)

/* By operation, then by the width of the last operand that has the operation's own type. */
static hd_step_function *const steps[HD_IR_OP_COUNT][4] = {
    [HD_IR_SELECT] = {ALL(select), [MASK] = select_mask},
    [HD_IR_ADD] = {add_narrow, BOTH(add)},
    [HD_IR_SUB] = {sub_narrow, BOTH(sub)},
    [HD_IR_MUL] = {mul_narrow, BOTH(mul)},
    [HD_IR_UMULHI] = {BOTH(umulhi)},
    [HD_IR_SMULHI] = {BOTH(smulhi)},
    [HD_IR_UDIV] = {BOTH(udiv)},
    [HD_IR_SDIV] = {BOTH(sdiv)},
    [HD_IR_UREM] = {ALL(urem)},
    [HD_IR_SREM] = {BOTH(srem)},
    [HD_IR_UMIN] = {ALL(umin)},
    [HD_IR_UMAX] = {ALL(umax)},
    [HD_IR_SMIN] = {smin_narrow, BOTH(smin)},
    [HD_IR_SMAX] = {smax_narrow, BOTH(smax)},
    [HD_IR_AND] = {ALL(and), [MASK] = and_mask},
    [HD_IR_OR] = {ALL(or), [MASK] = or_mask},
    [HD_IR_XOR] = {ALL(xor), [MASK] = xor_mask},
    [HD_IR_SHL] = {shl_narrow, BOTH(shl)},
    [HD_IR_LSHR] = {ALL(lshr)},
    [HD_IR_ASHR] = {ashr_narrow, BOTH(ashr)},
    [HD_IR_FUNNEL_LEFT] = {[WORD] = funnel_left},
    [HD_IR_FUNNEL_RIGHT] = {[WORD] = funnel_right},
    [HD_IR_POPCOUNT] = {ALL(popcount)},
    [HD_IR_CLZ] = {BOTH(clz)},
    [HD_IR_EQ] = {ALL(eq)},
    [HD_IR_NE] = {ALL(eq)},
    [HD_IR_ULT] = {ALL(ult)},
    [HD_IR_ULE] = {ALL(ule)},
    [HD_IR_SLT] = {slt_narrow, BOTH(slt)},
    [HD_IR_SLE] = {sle_narrow, BOTH(sle)},
    [HD_IR_FADD] = {BOTH(fadd)},
    [HD_IR_FSUB] = {BOTH(fsub)},
    [HD_IR_FMUL] = {BOTH(fmul)},
    [HD_IR_FDIV] = {BOTH(fdiv)},
    [HD_IR_FMA] = {BOTH(fma)},
    [HD_IR_FSQRT] = {BOTH(fsqrt)},
    [HD_IR_FNEG] = {BOTH(fneg)},
    [HD_IR_FABS] = {BOTH(fabs)},
    [HD_IR_FMIN] = {BOTH(fmin)},
    [HD_IR_FMAX] = {BOTH(fmax)},
    [HD_IR_FLUSH] = {BOTH(flush)},
    [HD_IR_FROM_HALF] = {[NARROW] = from_half},
    [HD_IR_TO_HALF] = {[WORD] = to_half},
};

static hd_step_function *const constant_shifts[][4] = {
    {BOTH(shl_by)}, {ALL(lshr_by)}, {BOTH(ashr_by)}};

static hd_step_function *const roundings[][4] = {[HD_IR_NEAREST_EVEN] = {BOTH(rint)},
                                                 [HD_IR_TOWARD_ZERO] = {BOTH(chop)},
                                                 [HD_IR_DOWNWARD] = {BOTH(floor)},
                                                 [HD_IR_UPWARD] = {BOTH(ceil)}};

/* By the ordered relations that make it true; the unordered comparisons are their inverses. */
static hd_step_function *const comparisons[HD_IR_UNORDERED][4] = {
    [HD_IR_EQUAL] = {BOTH(feq)},
    [HD_IR_GREATER] = {BOTH(fgt)},
    [HD_IR_GREATER | HD_IR_EQUAL] = {BOTH(fge)},
    [HD_IR_LESS] = {BOTH(flt)},
    [HD_IR_LESS | HD_IR_EQUAL] = {BOTH(fle)},
    [HD_IR_LESS | HD_IR_GREATER] = {BOTH(flg)},
    [HD_IR_LESS | HD_IR_GREATER | HD_IR_EQUAL] = {BOTH(ford)}};

/* By operation from UTOF on, then by the operand's width, then by the result's. */
#define BETWEEN(name)                                            \
    {                                                            \
        [WORD] = {BOTH(name##32_)}, [LONG] = { BOTH(name##64_) } \
    }
static hd_step_function *const numeric_conversions[][4][4] = {BETWEEN(utof), BETWEEN(stof),
                                                              BETWEEN(ftou), BETWEEN(ftos)};

static unsigned width_of(hd_ir_type type)
{
    const unsigned bits = hd_ir_bits(type);
    return bits == 1 ? MASK : bits < 32 ? NARROW : bits == 32 ? WORD : LONG;
}

static uint64_t unused_bits(hd_ir_type type)
{
    return 32 - HD_MIN(hd_ir_bits(type), 32u);
}

static hd_step_function *choose_resize(const hd_ir_inst *inst, uint64_t *imm)
{
    const unsigned from = width_of(inst->operands[0]->type), to = width_of(inst->type);
    if (from == MASK) {
        *imm = inst->op == HD_IR_SEXT ? hd_low_bits(hd_ir_bits(inst->type)) : 1;
        return to == LONG ? from_mask64 : from_mask32;
    }
    if (to == MASK)
        return from == LONG ? to_mask64 : to_mask32;
    if (inst->op == HD_IR_TRUNC) {
        *imm = unused_bits(inst->type);
        return from == LONG ? trunc64 : trunc32;
    }
    if (inst->op == HD_IR_ZEXT)
        return to == LONG ? zext64 : NULL;
    return to == LONG ? sext64 : to == WORD ? sext32 : NULL;
}

static hd_step_function *choose(const hd_ir_inst *inst, uint64_t *imm)
{
    const hd_ir_type type = inst->operands[inst->op == HD_IR_SELECT]->type;
    const unsigned width = width_of(type);
    *imm = unused_bits(type);
    switch (inst->op) {
    case HD_IR_NE: *imm = 1; break;
    case HD_IR_SHL:
    case HD_IR_LSHR:
    case HD_IR_ASHR: {
        const hd_ir_inst *count = inst->operands[1];
        hd_step_function *shift = constant_shifts[inst->op - HD_IR_SHL][width];
        if (!shift || count->op != HD_IR_CONST || count->imm >= hd_ir_bits(type))
            break;
        *imm = count->imm;
        return shift;
    }
    case HD_IR_FROUND: return roundings[inst->imm][width];
    case HD_IR_FCMP:
        *imm = (inst->imm & HD_IR_UNORDERED) != 0;
        return comparisons[(*imm ? ~inst->imm : inst->imm) % HD_IR_UNORDERED][width];
    case HD_IR_TRUNC:
    case HD_IR_ZEXT:
    case HD_IR_SEXT: return choose_resize(inst, imm);
    case HD_IR_FCONVERT: return inst->type == type ? NULL : width == WORD ? to_double : to_single;
    case HD_IR_UTOF:
        return numeric_conversions[0][width == NARROW ? WORD : width][width_of(inst->type)];
    case HD_IR_STOF:
    case HD_IR_FTOU:
    case HD_IR_FTOS: return numeric_conversions[inst->op - HD_IR_UTOF][width][width_of(inst->type)];
    }
    return steps[inst->op][width];
}

bool hd_interp_choose_arithmetic(const hd_ir_inst *inst, hd_step *step)
{
    hd_step_function *run = choose(inst, &step->imm);
    step->run = run ? run : evaluate;
    return run != NULL;
}
