/* The pass `local-memory` decides where each lane's local memory lies within its warp's.
 *
 * Where it can, it interleaves the lanes' words, as a GPU does: the word at offset x of a lane is
 * at 32 * x + 4 * lane. If all lanes then use the same element of a local array, they make one
 * vector access. But code that has a generic pointer to local memory expects consecutive bytes, and
 * an atomic cannot be cut into words. If any function has either, each lane's memory is in one
 * piece, at lane * local_bytes.
 *
 * Needs: SSA form, after `guards`, which tests the offsets from before this pass. Leaves: only
 * global accesses in place of local ones, with LOCAL_BASE standing for the warp's local memory. */
#include "drivers/cpu/compiler/passes/passes.h"

enum { WORD = 4 };

static hd_ir_inst *lane_base(hd_ir_builder *b, uint32_t stride)
{
    hd_ir_inst *lane = hd_ir_resize(b, HD_IR_I64, false, hd_ir_read_special(b, HD_IR_LANE));
    return hd_ir_binary(b, HD_IR_ADD, hd_ir_read_special(b, HD_IR_LOCAL_BASE),
                        hd_ir_binary_const(b, HD_IR_MUL, lane, stride));
}

static hd_ir_inst *add_offset(hd_ir_builder *b, hd_ir_inst *base, hd_ir_inst *offset)
{
    return hd_ir_binary(b, HD_IR_ADD, base, hd_ir_resize(b, HD_IR_I64, true, offset));
}

/* The address of the byte that is `skip` bytes into an access of `size`-byte values. */
static hd_ir_inst *interleaved(hd_ir_builder *b, hd_ir_inst *offset, uint32_t skip, uint32_t size)
{
    hd_ir_inst *byte = hd_ir_binary_const(b, HD_IR_ADD, offset, skip);
    hd_ir_inst *word = size < WORD ? hd_ir_binary_const(b, HD_IR_AND, byte, ~(WORD - 1u)) : byte;
    hd_ir_inst *place = hd_ir_binary_const(b, HD_IR_MUL, word, HD_WARP_SIZE);
    if (size < WORD)
        place = hd_ir_binary(b, HD_IR_ADD, place, hd_ir_binary_const(b, HD_IR_AND, byte, WORD - 1));
    hd_ir_inst *lane = hd_ir_binary_const(b, HD_IR_MUL, hd_ir_read_special(b, HD_IR_LANE), WORD);
    return add_offset(b, hd_ir_read_special(b, HD_IR_LOCAL_BASE),
                      hd_ir_binary(b, HD_IR_ADD, place, lane));
}

static hd_ir_inst *load_piece(hd_ir_builder *b, hd_ir_inst *offset, uint32_t skip, hd_ir_type type)
{
    uint32_t size = hd_ir_bits(type) / 8;
    if (size <= WORD)
        return hd_ir_load(b, HD_IR_GLOBAL, HD_IR_WEAK, interleaved(b, offset, skip, size), type, 1)
            ->next;
    hd_ir_inst *low = hd_ir_resize(b, HD_IR_I64, false, load_piece(b, offset, skip, HD_IR_I32));
    hd_ir_inst *high =
        hd_ir_resize(b, HD_IR_I64, false, load_piece(b, offset, skip + WORD, HD_IR_I32));
    high = hd_ir_binary_const(b, HD_IR_SHL, high, 32);
    return hd_ir_convert(b, HD_IR_BITCAST, type, hd_ir_binary(b, HD_IR_OR, high, low));
}

static void store_piece(hd_ir_builder *b, hd_ir_inst *offset, uint32_t skip, hd_ir_inst *value)
{
    uint32_t size = hd_ir_bits(value->type) / 8;
    if (size <= WORD) {
        hd_ir_store(b, HD_IR_GLOBAL, HD_IR_WEAK, interleaved(b, offset, skip, size), 1, &value);
        return;
    }
    hd_ir_inst *bits = hd_ir_convert(b, HD_IR_BITCAST, HD_IR_I64, value);
    store_piece(b, offset, skip, hd_ir_resize(b, HD_IR_I32, false, bits));
    bits = hd_ir_binary_const(b, HD_IR_LSHR, bits, 32);
    store_piece(b, offset, skip + WORD, hd_ir_resize(b, HD_IR_I32, false, bits));
}

static void interleave(hd_ir_builder *b, hd_ir_inst *access)
{
    hd_ir_inst *offset = access->operands[0];
    for (uint32_t i = 1; i < access->operand_count; i++)
        store_piece(b, offset, (i - 1) * hd_ir_bits(access->operands[i]->type) / 8,
                    access->operands[i]);
    for (uint32_t i = 0; i < access->result_count; i++) {
        hd_ir_type type = access->next->type;
        hd_ir_replace(access->next, load_piece(b, offset, i * hd_ir_bits(type) / 8, type));
    }
    hd_ir_remove(access);
}

static bool needs_whole_lanes(const hd_ir_function *function)
{
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            if ((inst->op == HD_IR_SPECIAL && inst->imm == HD_IR_LOCAL_BASE) ||
                (inst->op == HD_IR_ATOMIC && inst->space == HD_IR_LOCAL))
                return true;
    return false;
}

static void place(hd_ir_function *function, bool whole_lanes, uint32_t lane_bytes)
{
    HD_VECTOR(hd_ir_inst *) users = {0};
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            if ((inst->op == HD_IR_SPECIAL && inst->imm == HD_IR_LOCAL_BASE) ||
                (hd_jit_is_access(inst) && inst->space == HD_IR_LOCAL))
                HD_PUSH(function->program->arena, users, inst);
    for (uint32_t i = 0; i < users.count; i++) {
        hd_ir_inst *inst = users.items[i];
        hd_ir_builder b = {inst->block, inst, inst->location};
        if (inst->op == HD_IR_SPECIAL) {
            hd_ir_replace(inst, lane_base(&b, lane_bytes));
        } else if (whole_lanes) {
            inst->operands[0] = add_offset(&b, lane_base(&b, lane_bytes), inst->operands[0]);
            inst->space = HD_IR_GLOBAL;
            inst->order = HD_IR_WEAK;
        } else {
            interleave(&b, inst);
        }
    }
    hd_ir_resolve_function(function);
}

void hd_jit_place_local_memory(hd_ir_program *program, const hd_jit_shape *shape)
{
    bool whole_lanes = false;
    for (uint32_t i = 0; i < program->functions.count; i++)
        whole_lanes |= needs_whole_lanes(program->functions.items[i]);
    for (uint32_t i = 0; i < program->functions.count; i++)
        place(program->functions.items[i], whole_lanes, shape->local_bytes);
}
