/* The pass `loops` gives every loop the form that the plan and the emitter expect.
 *
 * All edges into a loop first meet in an *entry* block, and all edges round it in a *latch*. Lanes
 * then reach the header together, from one or the other, so its phis never mix lanes from different
 * paths and can stay uniform.
 *
 * A value that is used after its loop goes through a HOLD. In `while (a[i] != key) i++; use(i);`, i
 * is the same in all lanes that are still looping, but each lane leaves with its own. The HOLD is a
 * second value that keeps each lane's last i, so the first can stay a scalar.
 *
 * Needs: SSA form, with ordered blocks and no irreducible loop. Leaves: a header's predecessors are
 * its entry and then its latch, which is the loop's last block. `optimize` would undo this. */
#include "drivers/cpu/compiler/passes/passes.h"
#include "util/map.h"

/* Routes the header's edges from inside the loop, or those from outside, through one new block. */
static hd_ir_block *gather_edges(hd_ir_block *header, bool from_inside)
{
    hd_ir_block *gathered = hd_ir_new_block(header->function);
    hd_ir_builder b = {.block = gathered, .location = header->first->location};
    for (uint32_t i = 0; i < header->predecessors.count; i++) {
        hd_ir_block *from = header->predecessors.items[i];
        if (hd_ir_loop_contains(header->loop, from) != from_inside)
            continue;
        HD_PUSH(header->function->program->arena, gathered->predecessors, from);
        from->successors[from->successors[0] != header] = gathered;
    }
    HD_IR_FOR_PHIS (phi, header) {
        hd_ir_inst *part =
            hd_ir_emit(&b, HD_IR_PHI, phi->type, 0, gathered->predecessors.count, NULL);
        for (uint32_t i = 0; i < part->operand_count; i++)
            part->operands[i] =
                phi->operands[hd_ir_predecessor_index(header, gathered->predecessors.items[i])];
    }
    hd_ir_emit(&b, HD_IR_JUMP, HD_IR_VOID, 0, 0, NULL);
    gathered->successors[gathered->successor_count++] = header;
    return gathered;
}

static void remove_needless_phis(hd_ir_block *block)
{
    HD_IR_FOR_INSTS_SAFE (phi, block) {
        bool all_same = phi->op == HD_IR_PHI;
        for (uint32_t i = 1; i < phi->operand_count; i++)
            all_same &= phi->operands[i] == phi->operands[0];
        if (all_same)
            hd_ir_replace(phi, phi->operands[0]);
    }
}

static void add_entry_and_latch(hd_ir_block *header)
{
    hd_ir_block *ways[2] = {gather_edges(header, false), gather_edges(header, true)};
    header->predecessors.count = 2;
    for (int way = 0; way < 2; way++) {
        hd_ir_inst *part = ways[way]->first;
        header->predecessors.items[way] = ways[way];
        HD_IR_FOR_PHIS (phi, header) {
            phi->operand_count = 2;
            phi->operands[way] = part;
            part = part->next;
        }
        remove_needless_phis(ways[way]);
    }
}

/* The outermost loop around `value` that does not hold `user`, or null. */
static const hd_ir_loop *loop_left(const hd_ir_inst *value, const hd_ir_block *user)
{
    const hd_ir_loop *left = NULL;
    for (const hd_ir_loop *loop = value->block->loop; loop && !hd_ir_loop_contains(loop, user);
         loop = loop->parent)
        left = loop;
    return left;
}

static hd_ir_inst *hold(hd_map *holds, hd_ir_inst *value, const hd_ir_loop *loop)
{
    uint64_t key = (uint64_t)value->id << 32 | loop->depth;
    hd_ir_inst *held = hd_map_get(holds, key);
    if (!held) {
        hd_ir_builder b = {value->block, value->block->last, value->location};
        held = hd_ir_emit(&b, HD_IR_HOLD, value->type, loop->depth, 1, &value);
        hd_map_put(holds, key, held);
    }
    return held;
}

void hd_jit_canonicalize_loops(hd_ir_function *function)
{
    for (uint32_t i = 0, count = function->blocks.count; i < count; i++) {
        hd_ir_block *block = function->blocks.items[i];
        if (block->loop && block->loop->header == block)
            add_entry_and_latch(block);
    }
    hd_ir_resolve_function(function);
    hd_ir_order_blocks(function);

    /* A phi reads its operand on the edge, as lanes take it. So a phi on a loop's way out counts as
     * a use inside the loop, and needs no HOLD. */
    hd_map holds = {.arena = function->program->arena};
    HD_IR_FOR_BLOCKS (block, function) {
        HD_IR_FOR_INSTS (inst, block) {
            for (uint32_t i = 0; i < inst->operand_count; i++) {
                const hd_ir_block *user =
                    inst->op == HD_IR_PHI ? block->predecessors.items[i] : block;
                const hd_ir_loop *left = loop_left(inst->operands[i], user);
                if (left)
                    inst->operands[i] = hold(&holds, inst->operands[i], left);
            }
        }
    }
}
