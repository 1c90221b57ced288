/* The rules that give a pure operation's shape from those of its operands; shape.h has the terms.
 * Each rule must hold for every base that the known bits allow. Where none applies, the result is
 * varying, which is always right. */
#include "drivers/cpu/compiler/plan/shape.h"

#include <string.h>

typedef int64_t lane_numbers[HD_WARP_SIZE];

hd_shape hd_shape_uniform(hd_ir_type type)
{
    return (hd_shape){
        .kind = HD_SHAPE_REGULAR, .bits = (uint8_t)hd_ir_bits(type), .group = HD_WARP_SIZE};
}

hd_shape hd_shape_varying(hd_ir_type type)
{
    return (hd_shape){.kind = HD_SHAPE_VARYING, .bits = (uint8_t)hd_ir_bits(type)};
}

static bool same_numbers(const int64_t *a, const int64_t *b)
{
    return a == b || (a && b && !memcmp(a, b, sizeof(lane_numbers)));
}

bool hd_shape_equal(const hd_shape *a, const hd_shape *b)
{
    return a->kind == b->kind && a->group == b->group && a->known_bits == b->known_bits &&
           a->residue == b->residue && same_numbers(a->offsets, b->offsets) &&
           same_numbers(a->wraps, b->wraps);
}

static unsigned trailing_zeros(uint64_t value)
{
    return value ? (unsigned)__builtin_ctzll(value) : 64;
}

static const int64_t *keep(hd_arena *arena, const lane_numbers numbers)
{
    static const lane_numbers zeros;
    if (same_numbers(numbers, zeros))
        return NULL;
    return memcpy(HD_NEW_ARRAY(arena, int64_t, HD_WARP_SIZE), numbers, sizeof zeros);
}

/* The shape of a value that, in each group, is some multiple of 2^known_bits plus `lows`. */
static hd_shape from_lows(hd_arena *arena, unsigned bits, uint32_t group, unsigned known_bits,
                          const uint64_t lows[HD_WARP_SIZE])
{
    lane_numbers offsets;
    /* With several groups the top bit is left unknown, so that a constant always has one group. */
    known_bits = HD_MIN(known_bits, group == HD_WARP_SIZE ? bits : bits - 1);
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
        uint64_t first = lows[lane / group * group];
        offsets[lane] = hd_sign_extend(lows[lane] - first, bits);
        known_bits = HD_MIN(known_bits, trailing_zeros(first - lows[0]));
    }
    return (hd_shape){HD_SHAPE_REGULAR,
                      (uint8_t)bits,
                      (uint8_t)group,
                      (uint8_t)known_bits,
                      lows[0] & hd_low_bits(known_bits),
                      keep(arena, offsets),
                      NULL};
}

/* The residue plus the lane's offset, with its carry. */
static uint64_t low_of(const hd_shape *shape, uint32_t lane)
{
    return shape->residue + (uint64_t)hd_shape_offset(shape, lane);
}

hd_shape hd_shape_regroup(hd_arena *arena, const hd_shape *shape, uint32_t group)
{
    if (group >= shape->group)
        return *shape;
    uint64_t lows[HD_WARP_SIZE];
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
        lows[lane] = low_of(shape, lane);
    hd_shape finer = from_lows(arena, shape->bits, group, shape->known_bits, lows);
    finer.wraps = shape->wraps;
    return finer;
}

uint32_t hd_shape_flat_group(const hd_shape *shape)
{
    if (!hd_shape_is_regular(shape) || shape->wraps)
        return 0;
    uint32_t group = shape->group;
    for (uint32_t lane = 1; lane < HD_WARP_SIZE; lane++)
        if (lane % group && hd_shape_offset(shape, lane) != hd_shape_offset(shape, lane - 1))
            group = lane & -lane;
    return group >= HD_SMALLEST_GROUP ? group : 0;
}

static bool takes_offsets(hd_ir_type type)
{
    return type != HD_IR_I1 && !hd_ir_is_float(type);
}

hd_shape hd_shape_join(hd_arena *arena, hd_ir_type type, const hd_shape *a, const hd_shape *b)
{
    if (a->kind == HD_SHAPE_UNKNOWN || b->kind == HD_SHAPE_UNKNOWN || hd_shape_equal(a, b))
        return a->kind == HD_SHAPE_UNKNOWN ? *b : *a;
    if (!hd_shape_is_regular(a) || !hd_shape_is_regular(b) ||
        (a->wraps && b->wraps && !same_numbers(a->wraps, b->wraps)))
        return hd_shape_varying(type);
    for (uint32_t group = HD_MIN(a->group, b->group); group >= HD_SMALLEST_GROUP; group /= 2) {
        hd_shape x = hd_shape_regroup(arena, a, group), y = hd_shape_regroup(arena, b, group);
        if (!same_numbers(x.offsets, y.offsets) || (x.offsets && !takes_offsets(type)))
            continue;
        x.known_bits = (uint8_t)HD_MIN(HD_MIN(x.known_bits, y.known_bits),
                                       trailing_zeros(x.residue ^ y.residue));
        x.residue &= hd_low_bits(x.known_bits);
        x.wraps = x.wraps ? x.wraps : y.wraps;
        return x;
    }
    return hd_shape_varying(type);
}

/* One operation, with its operands' shapes in a common grouping. */
typedef struct operation {
    hd_arena *arena;
    const hd_ir_inst *inst;
    unsigned bits; /* of the result */
    uint32_t group;
    hd_shape in[3];
} operation;

/* Whether, in each group, the lanes differ only in their lowest `bits` bits: adding an offset to
 * the base never carries further. That holds for 32 * warp + lane and 5 bits, but not for n +
 * lane. */
static bool stays_within(const hd_shape *shape, unsigned bits)
{
    if (!shape->offsets || bits >= shape->bits)
        return true;
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
        if (bits > shape->known_bits ||
            ((shape->residue & hd_low_bits(bits)) + (uint64_t)shape->offsets[lane]) >> bits)
            return false;
    return true;
}

/* Applies the operation to the operands' lowest `low_bits` bits. That gives the result's offsets
 * wherever the higher bits are the same in a group and cannot reach the lower ones. */
static hd_shape on_low_bits(const operation *o, unsigned low_bits, unsigned known_bits)
{
    uint64_t lows[HD_WARP_SIZE];
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
        uint64_t in[3] = {0};
        for (uint32_t i = 0; i < o->inst->operand_count; i++)
            in[i] = hd_shape_lane_bits(&o->in[i], lane) & hd_low_bits(low_bits);
        lows[lane] = hd_ir_evaluate(o->inst->op, o->inst->type, o->inst->operands[0]->type,
                                    o->inst->imm, in);
    }
    return from_lows(o->arena, o->bits, o->group, known_bits, lows);
}

/* a * x + b * y. Only such sums can follow a wrap, and only in one of the operands, since a value
 * has one mask of wrapped lanes. */
static hd_shape combine_linearly(const operation *o, uint64_t a, const hd_shape *x, uint64_t b,
                                 const hd_shape *y)
{
    if (x->wraps && b && y->wraps)
        return hd_shape_varying(o->inst->type);
    uint64_t lows[HD_WARP_SIZE];
    lane_numbers wraps;
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
        lows[lane] = a * low_of(x, lane) + b * low_of(y, lane);
        uint64_t wrap = x->wraps   ? a * (uint64_t)x->wraps[lane]
                        : y->wraps ? b * (uint64_t)y->wraps[lane]
                                   : 0;
        wraps[lane] = hd_sign_extend(wrap, o->bits);
    }
    unsigned known_bits =
        HD_MIN(x->known_bits + trailing_zeros(a), y->known_bits + trailing_zeros(b));
    hd_shape sum = from_lows(o->arena, o->bits, o->group, known_bits, lows);
    sum.wraps = keep(o->arena, wraps);
    return sum;
}

static hd_shape flat(const operation *o, unsigned known_zeros)
{
    static const uint64_t zeros[HD_WARP_SIZE];
    return from_lows(o->arena, o->bits, o->group, known_zeros, zeros);
}

static unsigned known_zeros(const hd_shape *shape)
{
    return HD_MIN(shape->known_bits, trailing_zeros(shape->residue));
}

/* Widening keeps the offsets if known low bits show that no lane carries into the sign. Otherwise,
 * as for sext(n + lane), it keeps them too, but with `wraps`. */
static hd_shape of_extension(const operation *o)
{
    const hd_shape *x = &o->in[0];
    unsigned below_sign = HD_MIN(x->known_bits, x->bits - 1u);
    if (x->wraps || (x->offsets && x->bits == 1))
        return hd_shape_varying(o->inst->type);
    if (stays_within(x, below_sign))
        return on_low_bits(o, below_sign, below_sign);
    /* In smaller groups this value has no offsets, and cannot wrap. Failing makes the caller try
     * them. */
    if (hd_shape_flat_group(x))
        return hd_shape_varying(o->inst->type);
    hd_shape wide = combine_linearly(o, 1, x, 0, x);
    lane_numbers wraps;
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
        wraps[lane] =
            (int64_t)((x->offsets[lane] < 0) - (x->offsets[lane] > 0)) * ((int64_t)1 << x->bits);
    wide.wraps = keep(o->arena, wraps);
    return wide;
}

/* With tid = 32 * warp + lane and any uniform n, these stay regular, in the order of the tests:
 * tid & 31, which keeps only known bits; tid ^ 1, whose lanes differ only in known bits;
 * ~(n + lane), which is -1 - (n + lane); and (n + 8 * lane) | 3. */
static hd_shape of_bitwise(const operation *o, const hd_shape *constant)
{
    const hd_shape *x = &o->in[0], *y = &o->in[1];
    unsigned low_bits = HD_MIN(x->known_bits, y->known_bits);
    bool keeps_only_low =
        o->inst->op == HD_IR_AND && constant && constant->residue <= hd_low_bits(low_bits);
    if (keeps_only_low)
        return on_low_bits(o, low_bits, o->bits);
    if (stays_within(x, low_bits) && stays_within(y, low_bits)) {
        bool clears_low = o->inst->op == HD_IR_AND && constant;
        return on_low_bits(o, low_bits, HD_MAX(low_bits, clears_low ? known_zeros(constant) : 0));
    }
    if (!constant)
        return hd_shape_varying(o->inst->type);
    uint64_t ones = hd_low_bits(o->bits);
    uint64_t touched = o->inst->op == HD_IR_AND ? ~constant->residue & ones : constant->residue;
    if (o->inst->op == HD_IR_XOR && touched == ones)
        return combine_linearly(o, UINT64_MAX, x, 1, y);
    /* Bits below every offset are the same in all lanes, so changing them changes only the base. */
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
        if (touched > hd_low_bits(trailing_zeros((uint64_t)hd_shape_offset(x, lane))))
            return hd_shape_varying(o->inst->type);
    hd_shape result = on_low_bits(o, low_bits, low_bits);
    result.offsets = x->offsets;
    return result;
}

static hd_shape of_right_shift(const operation *o, uint64_t count)
{
    const hd_shape *x = &o->in[0];
    unsigned low_bits = HD_MIN(x->known_bits, x->bits - 1u);
    if (!stays_within(x, low_bits))
        return hd_shape_varying(o->inst->type);
    if (count >= low_bits)
        return flat(o, 0);
    uint64_t lows[HD_WARP_SIZE];
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
        lows[lane] = (low_of(x, lane) & hd_low_bits(low_bits)) >> count;
    return from_lows(o->arena, o->bits, o->group, low_bits - (unsigned)count, lows);
}

/* Whether a comparison gives the same in all lanes of a group. Split both operands where the lanes
 * stop differing. If the high parts are unequal they decide, alike for all lanes; otherwise the low
 * parts do, and those are known. For tid < 64 the low parts give lane < 0, which is false in every
 * lane. For tid < 48 they give lane < 16, so that is uniform only in groups of 16. */
static bool compares_alike(const operation *o)
{
    const hd_shape *x = &o->in[0], *y = &o->in[1];
    unsigned most = HD_MIN(HD_MIN(x->known_bits, y->known_bits), x->bits - 1u), low_bits = 0;
    while (!stays_within(x, low_bits) || !stays_within(y, low_bits))
        if (++low_bits > most)
            return false;
    return !on_low_bits(o, low_bits, 0).offsets;
}

static hd_shape in_one_grouping(const operation *o)
{
    const hd_ir_inst *inst = o->inst;
    const hd_shape *x = &o->in[0], *y = &o->in[inst->operand_count > 1];
    const hd_shape *constant = hd_shape_is_constant(y) && !y->offsets ? y : NULL;
    bool exact = !x->wraps && !y->wraps, all_flat = true;
    for (uint32_t i = 0; i < inst->operand_count; i++)
        all_flat &= hd_shape_is_flat(&o->in[i]);
    switch (inst->op) {
    case HD_IR_ADD: return combine_linearly(o, 1, x, 1, y);
    case HD_IR_SUB: return combine_linearly(o, 1, x, UINT64_MAX, y);
    case HD_IR_TRUNC:
        if (inst->type != HD_IR_I1)
            return combine_linearly(o, 1, x, 0, x);
        break;
    case HD_IR_ZEXT:
    case HD_IR_SEXT: return of_extension(o);
    case HD_IR_MUL:
        if (constant)
            return combine_linearly(o, constant->residue, x, 0, x);
        if (hd_shape_is_constant(x) && !x->offsets)
            return combine_linearly(o, x->residue, y, 0, y);
        if (all_flat)
            return flat(o, HD_MIN(known_zeros(x) + known_zeros(y), o->bits - 1));
        break;
    case HD_IR_SHL:
        if (constant && constant->residue < o->bits)
            return combine_linearly(o, UINT64_C(1) << constant->residue, x, 0, x);
        if (all_flat)
            return flat(o, HD_MIN(known_zeros(x), o->bits - 1));
        break;
    case HD_IR_LSHR:
    case HD_IR_ASHR:
        if (constant && exact)
            return of_right_shift(o, constant->residue);
        break;
    case HD_IR_AND:
    case HD_IR_OR:
    case HD_IR_XOR:
        if (exact && inst->type != HD_IR_I1)
            return of_bitwise(o, constant);
        break;
    case HD_IR_EQ:
    case HD_IR_NE:
    case HD_IR_ULT:
    case HD_IR_ULE:
    case HD_IR_SLT:
    case HD_IR_SLE: all_flat = exact && compares_alike(o); break;
    default: break;
    }
    /* Float arithmetic that differs between groups is left varying. It seldom leads to an address
     * or a branch, and a scalar for each group would cost no less than a vector. */
    bool moves_only = inst->op == HD_IR_BITCAST || inst->op == HD_IR_SELECT;
    bool computes_floats =
        !moves_only && (hd_ir_is_float(inst->type) || hd_ir_is_float(inst->operands[0]->type));
    return all_flat && (o->group == HD_WARP_SIZE || !computes_floats)
               ? flat(o, 0)
               : hd_shape_varying(inst->type);
}

static hd_shape of_leaf(hd_arena *arena, const hd_ir_inst *inst)
{
    hd_shape shape =
        inst->op == HD_IR_ARG ? hd_shape_varying(inst->type) : hd_shape_uniform(inst->type);
    if (inst->op == HD_IR_CONST) {
        shape.known_bits = shape.bits;
        shape.residue = inst->imm;
    } else if (inst->op == HD_IR_SPECIAL && inst->imm == HD_IR_LANE) {
        uint64_t lanes[HD_WARP_SIZE];
        for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
            lanes[lane] = lane;
        shape = from_lows(arena, shape.bits, HD_WARP_SIZE, shape.bits, lanes);
    }
    return shape;
}

hd_shape hd_shape_of_pure(hd_arena *arena, const hd_ir_inst *inst, const hd_shape *shapes)
{
    if (!inst->operand_count)
        return of_leaf(arena, inst);
    operation o = {arena, inst, hd_ir_bits(inst->type), HD_WARP_SIZE, {{0}}};
    bool constant = true, regular = true;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        o.in[i] = shapes[inst->operands[i]->id];
        constant &= hd_shape_is_constant(&o.in[i]);
        regular &= hd_shape_is_regular(&o.in[i]);
        o.group = HD_MIN(o.group, o.in[i].group);
    }
    if (!regular)
        return hd_shape_varying(inst->type);
    if (constant)
        return on_low_bits(&o, 64, 64);
    if (inst->op == HD_IR_SELECT && hd_shape_is_uniform(&o.in[0]))
        return hd_shape_join(arena, inst->type, &o.in[1], &o.in[2]);
    /* The largest groups in which a rule applies. In a block of 16 by 16, threadIdx.y * n has no
     * constant offsets within a warp, but is uniform in each half. */
    for (; o.group >= HD_SMALLEST_GROUP; o.group /= 2) {
        /* A uniform constant is the same in any grouping, and must stay recognizable. */
        for (uint32_t i = 0; i < inst->operand_count; i++)
            if (!hd_shape_is_constant(&o.in[i]) || o.in[i].offsets)
                o.in[i] = hd_shape_regroup(arena, &o.in[i], o.group);
        hd_shape shape = in_one_grouping(&o);
        if (hd_shape_is_regular(&shape))
            return shape;
    }
    return hd_shape_varying(inst->type);
}
