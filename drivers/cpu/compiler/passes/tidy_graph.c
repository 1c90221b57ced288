/* `tidy-graph`, a part of `optimize`, removes branches and blocks. A branch on which lanes disagree
 * costs masks and makes phis varying, so the fewer the better.
 *
 * Needs: SSA form. Leaves: SSA form, with ordered blocks. One run may leave work for the next. */
#include "drivers/cpu/compiler/passes/passes.h"

#include <cuda.h>

/* The most instructions that are run for lanes that do not need them, to save a branch. */
enum { MOST_SPECULATED = 6 };

static void replace_with_jump(hd_ir_block *block, uint32_t kept)
{
    hd_ir_remove_predecessor(block->successors[!kept], block);
    block->successors[0] = block->successors[kept];
    block->successor_count = 1;
    block->last->op = HD_IR_JUMP;
    block->last->operand_count = 0;
}

static bool fold_branch(hd_ir_block *block)
{
    hd_ir_inst *branch = block->last, *condition = branch->operands[0];
    if (condition->op == HD_IR_CONST) {
        replace_with_jump(block, !condition->imm);
        return true;
    }
    if (condition->op != HD_IR_XOR || !hd_jit_is_const(condition->operands[1], 1))
        return false;
    hd_ir_block *if_true = block->successors[0];
    block->successors[0] = block->successors[1];
    block->successors[1] = if_true;
    branch->operands[0] = condition->operands[0];
    return true;
}

/* A failed assertion does not return, though the PTX goes on as if it did. Ending its block with a
 * trap means that the lanes which pass the assertion never wait for those that fail it. */
static bool end_at_failed_assertion(hd_ir_block *block)
{
    HD_IR_FOR_INSTS (inst, block) {
        if (inst->op != HD_IR_HELPER || inst->imm != HD_HELPER_ASSERT_FAIL ||
            inst->next->op == HD_IR_TRAP)
            continue;
        hd_ir_move_tail(inst->next, hd_ir_new_block(block->function));
        hd_ir_builder b = {.block = block, .location = inst->location};
        hd_ir_emit(&b, HD_IR_TRAP, HD_IR_VOID, CUDA_ERROR_ASSERT, 0, NULL);
        return true;
    }
    return false;
}

static bool is_cheap(const hd_ir_inst *inst)
{
    hd_ir_op op = inst->op;
    return (hd_ir_ops[op].flags & HD_IR_PURE) && (op < HD_IR_UMULHI || op > HD_IR_SREM) &&
           op != HD_IR_FDIV && op != HD_IR_FSQRT;
}

/* Where an edge to `arm` ends up: at its successor if all lanes may as well run it, or else at
 * `arm` itself. They may if it is short, and has nothing that is slow or that could fault. */
static hd_ir_block *beyond(hd_ir_block *arm)
{
    if (arm->predecessors.count != 1 || arm->last->op != HD_IR_JUMP)
        return arm;
    uint32_t count = 0;
    for (const hd_ir_inst *inst = arm->first; inst != arm->last; inst = inst->next)
        if (!is_cheap(inst) || ++count > MOST_SPECULATED)
            return arm;
    return arm->successors[0];
}

/* Turns `if (c) x = a + 1; else x = b;` into `x = c ? a + 1 : b`, for which every lane adds. */
static bool convert_to_selects(hd_ir_block *block)
{
    hd_ir_block *join = beyond(block->successors[0]);
    if (join != beyond(block->successors[1]) || join->index <= block->index)
        return false;
    hd_ir_builder b = {block, block->last, block->last->location};
    uint32_t edges[2];
    for (int side = 0; side < 2; side++) {
        hd_ir_block *arm = block->successors[side];
        edges[side] = hd_ir_predecessor_index(join, arm == join ? block : arm);
        while (arm != join && arm->first != arm->last) {
            hd_ir_inst *inst = arm->first;
            hd_ir_remove(inst);
            hd_ir_insert(&b, inst);
        }
    }
    HD_IR_FOR_PHIS (phi, join)
        phi->operands[edges[0]] = hd_ir_ternary(&b, HD_IR_SELECT, block->last->operands[0],
                                                phi->operands[edges[0]], phi->operands[edges[1]]);
    replace_with_jump(block, 0);
    return true;
}

/* Leaves `next` empty and unreachable. */
static bool absorb_successor(hd_ir_block *block)
{
    hd_ir_block *next = block->successors[0];
    if (next->predecessors.count != 1 || next == block)
        return false;
    while (next->first->op == HD_IR_PHI)
        hd_ir_replace(next->first, next->first->operands[0]);
    hd_ir_reopen(block);
    hd_ir_move_tail(next->first, block);
    return true;
}

/* Takes an empty block off the edge through it. */
static bool bypass(hd_ir_block *block, uint32_t side)
{
    hd_ir_block *empty = block->successors[side], *target = empty->successors[0];
    if (empty->first->op != HD_IR_JUMP || empty->predecessors.count != 1 ||
        target == block->successors[!side])
        return false;
    target->predecessors.items[hd_ir_predecessor_index(target, empty)] = block;
    block->successors[side] = target;
    empty->predecessors.count = empty->successor_count = 0;
    hd_ir_remove(empty->last);
    return true;
}

bool hd_jit_tidy_graph(hd_ir_function *function)
{
    bool changed = false;
    HD_IR_FOR_BLOCKS (block, function) {
        changed |= end_at_failed_assertion(block);
        if (block->last->op == HD_IR_BRANCH)
            changed |= fold_branch(block);
    }
    hd_ir_order_blocks(function);
    HD_IR_FOR_BLOCKS (block, function) {
        while (block->last && block->last->op == HD_IR_JUMP && absorb_successor(block))
            changed = true;
        if (block->last && block->last->op == HD_IR_BRANCH)
            changed |= convert_to_selects(block) || bypass(block, 0) || bypass(block, 1);
    }
    hd_ir_order_blocks(function);
    hd_ir_resolve_function(function);
    return changed;
}
