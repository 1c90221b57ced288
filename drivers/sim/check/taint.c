#include "drivers/sim/check/taint.h"

static bool is_source(const hd_ir_inst *inst)
{
    return (inst->op == HD_IR_LOAD && inst->space != HD_IR_PARAM) || inst->op == HD_IR_ATOMIC ||
           inst->op == HD_IR_CALL || inst->op == HD_IR_ARG ||
           hd_ir_ops[inst->op].flags & HD_IR_MEETS;
}

static bool passes_taint(const hd_ir_inst *inst)
{
    return inst->op == HD_IR_PHI || inst->op == HD_IR_RESULT || hd_ir_flags(inst) & HD_IR_PURE;
}

bool *hd_find_tainted(const hd_ir_function *function)
{
    bool *tainted = HD_NEW_ARRAY(function->program->arena, bool, function->inst_count);
    for (bool changed = true; changed;) {
        changed = false;
        HD_IR_FOR_BLOCKS (block, function) {
            HD_IR_FOR_INSTS (inst, block) {
                bool found = is_source(inst);
                for (uint32_t i = 0; !found && passes_taint(inst) && i < inst->operand_count; i++)
                    found = tainted[inst->operands[i]->id];
                changed |= found && !tainted[inst->id];
                tainted[inst->id] = found;
            }
        }
    }
    return tainted;
}

static hd_ir_inst *either(hd_ir_builder *b, hd_ir_inst *x, hd_ir_inst *y)
{
    return x && y ? hd_ir_binary(b, HD_IR_OR, x, y) : x ? x : y;
}

static hd_ir_inst *is_set(hd_ir_builder *b, hd_ir_inst *x)
{
    return !x || x->type == HD_IR_I1 ? x : hd_ir_binary_const(b, HD_IR_NE, x, 0);
}

hd_ir_inst *hd_any_shadow(hd_ir_builder *b, hd_ir_inst *const *shadows, uint32_t count)
{
    hd_ir_inst *any = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (any && shadows[i] && any->type != shadows[i]->type)
            any = either(b, is_set(b, any), is_set(b, shadows[i]));
        else
            any = either(b, any, shadows[i]);
    }
    return is_set(b, any);
}

hd_ir_inst *hd_whole_shadow(hd_ir_builder *b, hd_ir_type type, hd_ir_inst *any)
{
    return any ? hd_ir_convert(b, HD_IR_SEXT, hd_shadow_type(type), any) : NULL;
}

hd_ir_inst *hd_explicit_shadow(hd_ir_builder *b, hd_ir_type type, hd_ir_inst *shadow)
{
    return shadow ? shadow : hd_ir_const(b, hd_shadow_type(type), 0);
}

/* An initialized 0 decides an AND, and an initialized 1 an OR, whatever the other bit is. */
static hd_ir_inst *logic_shadow(hd_ir_builder *b, const hd_ir_inst *inst,
                                hd_ir_inst *const *shadows)
{
    hd_ir_inst *result = NULL;
    for (uint32_t i = 0; i < 2; i++) {
        hd_ir_inst *other = inst->operands[1 - i];
        if (!shadows[i])
            continue;
        hd_ir_inst *lets_through = inst->op == HD_IR_AND ? other : hd_ir_not(b, other);
        result =
            either(b, result,
                   hd_ir_binary(b, HD_IR_AND, shadows[i], either(b, lets_through, shadows[1 - i])));
    }
    return result;
}

/* Two values are known to differ if they do so in a bit that is initialized in both. */
static hd_ir_inst *equality_shadow(hd_ir_builder *b, const hd_ir_inst *inst, hd_ir_inst *unknown)
{
    hd_ir_inst *different = hd_ir_binary(b, HD_IR_XOR, inst->operands[0], inst->operands[1]);
    hd_ir_inst *known = hd_ir_binary(b, HD_IR_AND, different, hd_ir_not(b, unknown));
    return hd_ir_binary(b, HD_IR_AND, is_set(b, unknown),
                        hd_ir_binary_const(b, HD_IR_EQ, known, 0));
}

/* The operation moves the bits of operands `first` to `last`, as the other operand says. */
static hd_ir_inst *moved_shadow(hd_ir_builder *b, const hd_ir_inst *inst,
                                hd_ir_inst *const *shadows, uint32_t first, uint32_t last)
{
    hd_ir_inst *operands[3] = {NULL}, *control = NULL;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        if (i >= first && i <= last) {
            operands[i] = hd_explicit_shadow(b, inst->operands[i]->type, shadows[i]);
        } else {
            operands[i] = inst->operands[i];
            control = shadows[i];
        }
    }
    hd_ir_inst *moved =
        hd_ir_emit(b, inst->op, hd_shadow_type(inst->type), 0, inst->operand_count, operands);
    return either(b, moved, hd_whole_shadow(b, inst->type, is_set(b, control)));
}

hd_ir_inst *hd_propagate_shadow(hd_ir_builder *b, const hd_ir_inst *inst,
                                hd_ir_inst *const *shadows)
{
    switch (inst->op) {
    case HD_IR_BITCAST:
    case HD_IR_FNEG:
    case HD_IR_FABS: return shadows[0];
    case HD_IR_XOR: return either(b, shadows[0], shadows[1]);
    case HD_IR_AND:
    case HD_IR_OR: return logic_shadow(b, inst, shadows);
    case HD_IR_EQ:
    case HD_IR_NE: return equality_shadow(b, inst, either(b, shadows[0], shadows[1]));
    case HD_IR_TRUNC:
    case HD_IR_ZEXT:
    case HD_IR_SEXT:
    case HD_IR_REVERSE:
    case HD_IR_SHL:
    case HD_IR_LSHR:
    case HD_IR_ASHR: return moved_shadow(b, inst, shadows, 0, 0);
    case HD_IR_FUNNEL_LEFT:
    case HD_IR_FUNNEL_RIGHT: return moved_shadow(b, inst, shadows, 0, 1);
    case HD_IR_SELECT: return moved_shadow(b, inst, shadows, 1, 2);
    case HD_IR_ADD:
    case HD_IR_SUB:
    case HD_IR_MUL: {
        /* A carry can reach any higher bit, but no lower one. x | -x sets x's lowest bit that is
         * set, and all above it. */
        hd_ir_inst *unknown = either(b, shadows[0], shadows[1]);
        return either(b, unknown,
                      hd_ir_binary(b, HD_IR_SUB, hd_ir_const(b, inst->type, 0), unknown));
    }
    /* Any unknown bit of an operand could change all of a float result. For speed the shadows are
     * only ORed here; a comparison or a conversion then treats any set bit as all of them. */
    case HD_IR_FADD:
    case HD_IR_FSUB:
    case HD_IR_FMUL:
    case HD_IR_FMA:
        return either(b, either(b, shadows[0], shadows[1]),
                      inst->op == HD_IR_FMA ? shadows[2] : NULL);
    default: return hd_whole_shadow(b, inst->type, hd_any_shadow(b, shadows, inst->operand_count));
    }
}
