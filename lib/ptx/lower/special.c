/* Special registers. */
#include "ptx/lower/frame.h"

enum { SHARED_ALLOCATION_UNIT = 128 };

static hd_ir_inst *ask(hd_ir_builder *b, hd_ir_helper helper, uint32_t modifier)
{
    return hd_ir_result(hd_ir_call_helper(b, helper, modifier, 0, NULL, HD_IR_I64, 1), 0);
}

static hd_ir_inst *lane_mask(hd_ir_builder *b, unsigned relations)
{
    static const uint32_t at_lane_zero[] = {
        [HD_IR_EQUAL] = 1, [HD_IR_GREATER] = ~1U, [HD_IR_GREATER | HD_IR_EQUAL] = ~0U};
    if (relations & HD_IR_LESS)
        return invert(b, lane_mask(b, ~relations & (HD_IR_GREATER | HD_IR_EQUAL)));
    return binary(b, HD_IR_SHL, word(b, at_lane_zero[relations]),
                  hd_ir_read_special(b, HD_IR_LANE));
}

hd_ir_inst *hd_ptx_read_special(hd_ptx_lowering *l, const hd_ptx_operand *operand)
{
    hd_ir_builder *b = l->b;
    const hd_ptx_compilation *c = l->frame->compilation;
    const hd_ptx_special *special = &hd_ptx_specials[operand->index];
    uint32_t part = (uint32_t)operand->bits;
    switch (special->source) {
    case HD_PTX_FROM_SPECIAL: /* the fourth component of a vector is 0 */
        return part == 3 ? word(b, 0) : hd_ir_read_special(b, special->argument + part);
    case HD_PTX_FROM_QUERY: return ask(b, HD_HELPER_QUERY, special->argument + part);
    case HD_PTX_FROM_LANE_MASK: return lane_mask(b, special->argument);
    case HD_PTX_FROM_CYCLES:
    case HD_PTX_FROM_TIMER:
        return with_const(b, HD_IR_LSHR,
                          ask(b, HD_HELPER_CLOCK, special->source == HD_PTX_FROM_TIMER),
                          special->argument);
    case HD_PTX_FROM_RESERVED: return word(b, c->shared.reserved_at + special->argument);
    case HD_PTX_FROM_SHARED_SIZE: {
        hd_ir_inst *padded = with_const(b, HD_IR_ADD, hd_ir_read_special(b, HD_IR_SHARED_BYTES),
                                        SHARED_ALLOCATION_UNIT - 1 - c->shared.reserved_bytes);
        return with_const(b, HD_IR_AND, padded, -(uint64_t)SHARED_ALLOCATION_UNIT);
    }
    case HD_PTX_FROM_CONSTANT: return word(b, special->argument);
    case HD_PTX_FROM_LATER: break;
    }
    hd_ptx_fail(l, "%s needs sm_%u, and Heddle runs PTX up to sm_89", special->text,
                special->argument);
}
