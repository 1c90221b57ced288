/* The video instructions: arithmetic on the bytes and halves of registers. The scalar ones compute
 * in 64 bits, and the packed ones in 32. */
#include "ptx/lower/frame.h"

#include <string.h>

typedef enum operation {
    ADD,
    SUBTRACT,
    DISTANCE,
    LEAST,
    MOST,
    COMPARE,
    AVERAGE,
    LEFT,
    RIGHT
} operation;

/* The opcode of a packed instruction is one of these, and then its number of fields. */
static const hd_ptx_choice operations[] = {
    {"vadd", ADD},     {"vsub", SUBTRACT}, {"vabsdiff", DISTANCE}, {"vmin", LEAST}, {"vmax", MOST},
    {"vset", COMPARE}, {"vavrg", AVERAGE}, {"vshl", LEFT},         {"vshr", RIGHT}, {0}};

typedef struct video {
    operation operation;
    unsigned relations;
    bool result_signed, x_signed, y_signed, saturate;
} video;

static bool take_sign(hd_ptx_lowering *l)
{
    return is_signed_type(hd_ptx_take_type(l, HD_PTX_WORD_TYPES));
}

static video take_video(hd_ptx_lowering *l, operation which)
{
    video v = {.operation = which, .result_signed = which != COMPARE && take_sign(l)};
    v.x_signed = take_sign(l);
    v.y_signed = take_sign(l);
    if (which == COMPARE)
        v.relations = hd_ptx_take_relations(l, HD_PTX_S32);
    else
        v.saturate = hd_ptx_take(l, "sat");
    return v;
}

static hd_ptx_operand undecorated(const hd_ptx_operand *operand)
{
    hd_ptx_operand bare = *operand;
    bare.selector = 0;
    return bare;
}

static hd_ir_inst *whole_source(hd_ptx_lowering *l, uint32_t index, bool may_be_negated)
{
    hd_ptx_operand bare = undecorated(hd_ptx_operand_at(l, index));
    bare.negated &= !may_be_negated;
    return hd_ptx_read(l, &bare, HD_PTX_B32);
}

static void write_whole(hd_ptx_lowering *l, hd_ir_inst *value)
{
    hd_ptx_operand bare = undecorated(hd_ptx_operand_at(l, 0));
    hd_ptx_write(l, &bare, HD_PTX_B32, value);
}

typedef struct part {
    unsigned position, length;
} part;

static part scalar_part(hd_ptx_lowering *l, uint32_t index)
{
    const hd_ptx_operand *operand = hd_ptx_operand_at(l, index);
    if (!operand->selector)
        return (part){0, 32};
    unsigned length = operand->selector == 'b' ? 8 : 16;
    if (operand->selector_length != 1 || operand->selector_digits * length >= 32)
        hd_ptx_fail(l, "a selector names no part of its register");
    return (part){operand->selector_digits * length, length};
}

static hd_ir_inst *scalar_source(hd_ptx_lowering *l, uint32_t index, bool is_signed,
                                 bool may_be_negated)
{
    part selected = scalar_part(l, index);
    hd_ir_inst *x = whole_source(l, index, may_be_negated);
    return resize(l->b, HD_IR_I64, is_signed,
                  bit_field(l->b, x, selected.position, selected.length, is_signed));
}

static hd_ir_inst *shift(hd_ptx_lowering *l, bool left, hd_ir_inst *x, hd_ir_inst *count)
{
    hd_ir_builder *b = l->b;
    bool clamps = hd_ptx_need_either(l, "wrap", "clamp");
    count = with_const(b, clamps ? HD_IR_UMIN : HD_IR_AND, resize(b, HD_IR_I32, false, count),
                       clamps ? 32 : 31);
    if (left && clamps) { /* keep the largest results positive; their low bits are 0 anyway */
        hd_ir_inst *all_out = with_const(b, HD_IR_EQ, count, 32);
        x = choose(b, all_out, with_const(b, HD_IR_SMIN, x, INT32_MAX), x);
    }
    return binary(b, left ? HD_IR_SHL : HD_IR_ASHR, x, count);
}

static hd_ir_inst *compute(hd_ptx_lowering *l, const video *v, hd_ir_inst *x, hd_ir_inst *y)
{
    hd_ir_builder *b = l->b;
    switch (v->operation) {
    case ADD: return binary(b, HD_IR_ADD, x, y);
    case SUBTRACT: return binary(b, HD_IR_SUB, x, y);
    case LEAST: return binary(b, HD_IR_SMIN, x, y);
    case MOST: return binary(b, HD_IR_SMAX, x, y);
    case COMPARE:
        return resize(b, x->type, false, hd_ptx_compare_integers(b, v->relations, true, x, y));
    case DISTANCE: {
        hd_ir_inst *difference = binary(b, HD_IR_SUB, x, y);
        return binary(b, HD_IR_SMAX, difference, subtract_from(b, 0, difference));
    }
    case AVERAGE: { /* halves round away from zero */
        hd_ir_inst *sum = binary(b, HD_IR_ADD, x, y);
        hd_ir_inst *nudge =
            resize(b, sum->type, false, binary(b, HD_IR_SLE, constant(b, sum->type, 0), sum));
        return with_const(b, HD_IR_ASHR, binary(b, HD_IR_ADD, sum, nudge), 1);
    }
    default: return shift(l, v->operation == LEFT, x, y);
    }
}

static hd_ir_inst *merge(hd_ir_builder *b, hd_ir_inst *into, hd_ir_inst *x, part at)
{
    uint64_t mask = hd_low_bits(at.length) << at.position;
    hd_ir_inst *placed = with_const(b, HD_IR_AND, with_const(b, HD_IR_SHL, x, at.position), mask);
    return binary(b, HD_IR_OR, with_const(b, HD_IR_AND, into, ~mask), placed);
}

void hd_ptx_lower_video(hd_ptx_lowering *l)
{
    static const hd_ptx_choice secondary_ops[] = {
        {"add", HD_IR_ADD}, {"min", HD_IR_SMIN}, {"max", HD_IR_SMAX}, {0}};
    hd_ir_builder *b = l->b;
    video v = take_video(l, hd_ptx_opcode_choice(l, operations));
    part target = scalar_part(l, 0);
    int secondary = target.length == 32 ? hd_ptx_take_choice(l, secondary_ops, -1) : -1;
    hd_ptx_expect_operands(l, secondary >= 0 || target.length < 32 ? 4 : 3);
    hd_ir_inst *x = scalar_source(l, 1, v.x_signed, false),
               *y = scalar_source(l, 2, v.y_signed, false);
    hd_ir_inst *result = compute(l, &v, x, y);
    if (v.saturate)
        result = clamp_to(b, result, target.length, v.result_signed);
    if (secondary >= 0)
        result = binary(b, secondary, result,
                        resize(b, HD_IR_I64, v.result_signed, hd_ptx_source(l, 3, HD_PTX_B32)));
    result = resize(b, HD_IR_I32, false, result);
    write_whole(l, target.length < 32 ? merge(b, hd_ptx_source(l, 3, HD_PTX_B32), result, target)
                                      : result);
}

void hd_ptx_lower_vmad(hd_ptx_lowering *l)
{
    hd_ir_builder *b = l->b;
    video v = take_video(l, ADD);
    const hd_ptx_operand *operands = l->inst->operands;
    bool negates_product = operands[1].negated != operands[2].negated;
    bool subtracts = operands[3].negated, plus_one = hd_ptx_take(l, "po");
    if (negates_product + subtracts + plus_one > 1 || operands[3].selector)
        hd_ptx_fail(l, "these operands do not go together");
    bool is_signed = v.x_signed || v.y_signed || negates_product || subtracts;
    hd_ir_inst *x = scalar_source(l, 1, v.x_signed, true),
               *y = scalar_source(l, 2, v.y_signed, true);
    hd_ir_inst *result = binary(b, HD_IR_MUL, x, y);
    if (v.saturate && is_signed && !v.x_signed && !v.y_signed) /* it could reach the sign bit */
        result = with_const(b, HD_IR_UMIN, result, UINT64_C(1) << 62);
    if (negates_product)
        result = subtract_from(b, 0, result);
    result = binary(b, subtracts ? HD_IR_SUB : HD_IR_ADD, result,
                    resize(b, HD_IR_I64, is_signed, whole_source(l, 3, true)));
    result = with_const(b, HD_IR_ADD, result, plus_one);
    int scale = hd_ptx_take_choice(l, HD_PTX_CHOICES({"shr7", 7}, {"shr15", 15}), 0);
    if (scale)
        result = with_const(b, is_signed ? HD_IR_ASHR : HD_IR_LSHR, result, (uint64_t)scale);
    if (v.saturate)
        result = is_signed ? clamp_to(b, result, 32, true)
                           : with_const(b, HD_IR_UMIN, result, UINT32_MAX);
    hd_ptx_result(l, HD_PTX_B32, result);
}

/* An operand's selector, or `usual`. A source's digits count through both sources. */
static unsigned packed_selector(hd_ptx_lowering *l, uint32_t index, unsigned count, unsigned usual)
{
    const hd_ptx_operand *operand = hd_ptx_operand_at(l, index);
    if (!operand->selector)
        return usual;
    bool fits = operand->selector == (count == 4 ? 'b' : 'h') &&
                (index ? operand->selector_length == count : operand->selector_length <= count);
    for (unsigned i = 0; i < operand->selector_length; i++)
        fits &= (operand->selector_digits >> 4 * i & 15) < (index ? 2 * count : count);
    if (!fits)
        hd_ptx_fail(l, "a selector does not suit the instruction");
    return operand->selector_digits;
}

/* A bit for each field that the destination's mask lists. */
static unsigned written_fields(hd_ptx_lowering *l, unsigned count)
{
    const hd_ptx_operand *operand = hd_ptx_operand_at(l, 0);
    unsigned digits = packed_selector(l, 0, count, 0x3210), fields = 0;
    for (unsigned i = 0; i < (operand->selector ? operand->selector_length : count); i++)
        fields |= 1U << (digits >> 4 * i & 15);
    return fields;
}

void hd_ptx_lower_packed_video(hd_ptx_lowering *l)
{
    hd_ir_builder *b = l->b;
    const char *opcode = l->inst->mnemonic->opcode->text;
    const size_t stem = strlen(opcode) - 1;
    unsigned count = opcode[stem] == '4' ? 4 : 2, length = 32 / count,
             fields = written_fields(l, count);
    video v = take_video(l, hd_ptx_value_of(operations, opcode, stem));
    bool accumulates = !v.saturate && hd_ptx_take(l, "add");
    unsigned selectors[2] = {packed_selector(l, 1, count, 0x3210),
                             packed_selector(l, 2, count, count == 4 ? 0x7654 : 0x32)};
    hd_ir_inst *words[2];
    words[0] = whole_source(l, 1, false);
    words[1] = whole_source(l, 2, false);
    hd_ir_inst *other = hd_ptx_source(l, 3, HD_PTX_B32);
    hd_ir_inst *result = accumulates || fields != hd_low_bits(count) ? other : word(b, 0);
    for (unsigned i = 0; i < count; i++) {
        if (!(fields >> i & 1))
            continue;
        hd_ir_inst *inputs[2];
        for (int side = 0; side < 2; side++) {
            unsigned field = selectors[side] >> 4 * i & 15;
            inputs[side] = bit_field(b, words[field / count], field % count * length, length,
                                     side ? v.y_signed : v.x_signed);
        }
        hd_ir_inst *x = compute(l, &v, inputs[0], inputs[1]);
        if (v.saturate)
            x = clamp_to(b, x, length, v.result_signed);
        result = accumulates ? binary(b, HD_IR_ADD, result, x)
                             : merge(b, result, x, (part){i * length, length});
    }
    write_whole(l, result);
}
