/* The pass `specialize` makes the block's size a constant, and computes threadIdx from the thread's
 * rank in its block, 32 * warp + lane. In a block of 16 by 16, x is rank % 16 and y is rank / 16.
 * Shape analysis can follow that arithmetic, and so learns how an index differs between lanes.
 *
 * Needs: either form. Leaves: no tid, ntid or local_bytes, and other specials only in the entry
 * block. Steps such as a division by 1 are left for `optimize`. */
#include "drivers/cpu/compiler/passes/passes.h"

/* Shape analysis follows shifts, but not division. So rank / 48 is written (rank >> 4) / 3, whose
 * operand is seen to be the same in each half of a warp, and so its result too. */
static hd_ir_inst *quotient(hd_ir_builder *b, hd_ir_inst *value, uint32_t divisor)
{
    unsigned twos = (unsigned)__builtin_ctz(divisor);
    return hd_ir_binary_const(b, HD_IR_UDIV, hd_ir_binary_const(b, HD_IR_LSHR, value, twos),
                              divisor >> twos);
}

static hd_ir_inst *remainder_of(hd_ir_builder *b, hd_ir_inst *value, uint32_t divisor)
{
    unsigned twos = (unsigned)__builtin_ctz(divisor);
    hd_ir_inst *high = hd_ir_binary_const(b, HD_IR_LSHR, value, twos);
    high = hd_ir_binary_const(b, HD_IR_UREM, high, divisor >> twos);
    return hd_ir_binary(b, HD_IR_ADD, hd_ir_binary_const(b, HD_IR_SHL, high, twos),
                        hd_ir_binary_const(b, HD_IR_AND, value, hd_low_bits(twos)));
}

static hd_ir_inst *warp_index(hd_ir_builder *b, const uint32_t block[3])
{
    return block[0] * block[1] * block[2] <= HD_WARP_SIZE ? hd_ir_const(b, HD_IR_I32, 0)
                                                          : hd_ir_read_special(b, HD_IR_WARP);
}

static hd_ir_inst *thread_index(hd_ir_builder *b, const uint32_t block[3], unsigned axis)
{
    if (block[axis] == 1)
        return hd_ir_const(b, HD_IR_I32, 0);
    uint32_t inner = 1, outer = 1;
    for (unsigned other = 0; other < 3; other++) {
        inner *= other < axis ? block[other] : 1;
        outer *= other > axis ? block[other] : 1;
    }
    hd_ir_inst *first = hd_ir_binary_const(b, HD_IR_MUL, warp_index(b, block), HD_WARP_SIZE);
    hd_ir_inst *rank = hd_ir_binary(b, HD_IR_ADD, first, hd_ir_read_special(b, HD_IR_LANE));
    hd_ir_inst *index = quotient(b, rank, inner);
    return outer == 1 ? index : remainder_of(b, index, block[axis]);
}

static hd_ir_inst *special_value(hd_ir_builder *b, hd_ir_special special, const hd_jit_shape *shape)
{
    if (special <= HD_IR_TID_Z)
        return thread_index(b, shape->block, special - HD_IR_TID_X);
    if (special <= HD_IR_NTID_Z)
        return hd_ir_const(b, HD_IR_I32, shape->block[special - HD_IR_NTID_X]);
    if (special == HD_IR_LOCAL_BYTES)
        return hd_ir_const(b, HD_IR_I32, shape->local_bytes);
    return special == HD_IR_WARP ? warp_index(b, shape->block) : hd_ir_read_special(b, special);
}

void hd_jit_specialize(hd_ir_function *function, const hd_jit_shape *shape)
{
    hd_ir_inst *values[HD_IR_SPECIAL_COUNT] = {0};
    hd_ir_block *entry = function->blocks.items[0];
    HD_IR_FOR_BLOCKS (block, function) {
        HD_IR_FOR_INSTS_SAFE (inst, block) {
            if (inst->op != HD_IR_SPECIAL)
                continue;
            hd_ir_builder b = {entry, entry->first, entry->first->location};
            if (!values[inst->imm])
                values[inst->imm] = special_value(&b, (hd_ir_special)inst->imm, shape);
            hd_ir_replace(inst, values[inst->imm]);
        }
    }
    hd_ir_resolve_function(function);
}
