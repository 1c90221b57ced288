/* The pass `pack` turns an access to several values that take 16 or 32 bits together into an access
 * to one integer. A uchar4 is loaded as a word w, whose members are w, w >> 8, w >> 16 and w >> 24,
 * truncated. Words can be gathered and masked, and shifting them is cheaper than shuffling bytes.
 *
 * Needs: SSA form. Leaves: the same graph, and the same bytes moved with the same order. */
#include "drivers/cpu/compiler/passes/passes.h"

static void pack_load(hd_ir_builder *b, hd_ir_inst *load, hd_ir_type word_type)
{
    hd_ir_type type = load->next->type;
    hd_ir_inst *packed = hd_ir_load(b, load->space, load->order, load->operands[0], word_type, 1);
    hd_ir_inst *word = packed->next;
    packed->modifier = load->modifier;
    for (uint32_t i = 0; i < load->result_count; i++) {
        hd_ir_inst *part = hd_ir_binary_const(b, HD_IR_LSHR, word, i * hd_ir_bits(type));
        hd_ir_replace(load->next, hd_ir_resize(b, type, false, part));
    }
    hd_ir_remove(load);
}

static void pack_store(hd_ir_builder *b, hd_ir_inst *store, hd_ir_type word_type)
{
    hd_ir_inst *word = hd_ir_const(b, word_type, 0);
    for (uint32_t i = 1; i < store->operand_count; i++) {
        hd_ir_inst *part = hd_ir_resize(b, word_type, false, store->operands[i]);
        part =
            hd_ir_binary_const(b, HD_IR_SHL, part, (i - 1) * hd_ir_bits(store->operands[i]->type));
        word = hd_ir_binary(b, HD_IR_OR, word, part);
    }
    store->operands[1] = word;
    store->operand_count = 2;
}

void hd_jit_pack_accesses(hd_ir_function *function)
{
    HD_IR_FOR_BLOCKS (block, function) {
        for (hd_ir_inst *inst = block->first, *next; inst; inst = next) {
            bool loads = inst->op == HD_IR_LOAD;
            next = loads ? hd_ir_result(inst, inst->result_count) : inst->next;
            if (!loads && inst->op != HD_IR_STORE)
                continue;
            uint32_t count = loads ? inst->result_count : inst->operand_count - 1;
            uint32_t bits = count * hd_ir_bits(loads ? inst->next->type : inst->operands[1]->type);
            hd_ir_builder b = {block, inst, inst->location};
            if (count > 1 && (bits == 16 || bits == 32))
                (loads ? pack_load : pack_store)(&b, inst, hd_ir_int_type(bits));
        }
    }
    hd_ir_resolve_function(function);
}
