/* The pass `reducible` gives every loop a single entry, which the later passes and the plan need.
 *
 * A goto into a loop's body makes a loop with two entries, A and B. Each edge to A then becomes
 * `wanted = 0; goto H`, and each edge to B `wanted = 1; goto H`, where the new header H is
 * `if (wanted == 0) goto A; else goto B`. No code is copied, so the growth is linear.
 *
 * Needs: variable form. Leaves: variable form, with ordered blocks and no irreducible loop. */
#include "drivers/cpu/compiler/passes/passes.h"

typedef HD_VECTOR(hd_ir_block *) block_list;

/* Any entry can follow the new header, so a block may no longer dominate those that use its values.
 * Each value that is used in another block therefore goes through a variable. */
static void keep_values_in_their_blocks(hd_ir_function *function)
{
    uint32_t known = function->inst_count;
    uint32_t *variables = HD_NEW_ARRAY(function->program->arena, uint32_t, known);
    HD_IR_FOR_BLOCKS (block, function) {
        HD_IR_FOR_INSTS (inst, block) {
            for (uint32_t i = 0; i < inst->operand_count; i++) {
                hd_ir_inst *value = inst->operands[i];
                if (value->block == block)
                    continue;
                if (!variables[value->id]) {
                    hd_ir_builder end = {value->block, value->block->last, value->location};
                    variables[value->id] = 1 + hd_ir_new_variable(function, value->type);
                    hd_ir_set(&end, variables[value->id] - 1, value);
                }
                hd_ir_builder before = {block, inst, inst->location};
                inst->operands[i] = hd_ir_get(&before, variables[value->id] - 1);
            }
        }
    }
}

static block_list entries_of(const hd_ir_loop *loop)
{
    hd_ir_function *function = loop->header->function;
    block_list entries = {0};
    for (uint32_t index = loop->header->index; index <= loop->last->index; index++) {
        hd_ir_block *block = function->blocks.items[index];
        bool entered = false;
        for (uint32_t i = 0; i < block->predecessors.count; i++)
            entered |= !hd_ir_loop_contains(loop, block->predecessors.items[i]);
        if (entered)
            HD_PUSH(function->program->arena, entries, block);
    }
    return entries;
}

static void add_dispatcher(hd_ir_function *function, const hd_ir_loop *loop)
{
    block_list entries = entries_of(loop);
    uint32_t wanted = hd_ir_new_variable(function, HD_IR_I32);
    hd_ir_block *header = hd_ir_new_block(function);
    for (uint32_t n = 0; n < entries.count; n++) {
        hd_ir_block *entry = entries.items[n];
        while (entry->predecessors.count) {
            hd_ir_builder b = {.block = hd_ir_split_edge(entry->predecessors.items[0], entry)};
            hd_ir_reopen(b.block);
            hd_ir_set(&b, wanted, hd_ir_const(&b, HD_IR_I32, n));
            hd_ir_jump(&b, header);
        }
    }
    hd_ir_builder b = {.block = header};
    for (uint32_t n = 0; n + 1 < entries.count; n++) {
        hd_ir_block *next = hd_ir_new_block(function);
        hd_ir_branch(&b, hd_ir_binary_const(&b, HD_IR_EQ, hd_ir_get(&b, wanted), n),
                     entries.items[n], next);
        b.block = next;
    }
    hd_ir_jump(&b, entries.items[entries.count - 1]);
}

void hd_jit_make_reducible(hd_ir_function *function)
{
    for (;;) {
        const hd_ir_loop *outermost = NULL;
        hd_ir_order_blocks(function);
        HD_IR_FOR_BLOCKS (block, function)
            if (!outermost && block->loop && block->loop->irreducible)
                outermost = block->loop;
        if (!outermost)
            return;
        keep_values_in_their_blocks(function);
        add_dispatcher(function, outermost);
    }
}
