/* The pass `counters` splits a pointer that all threads advance by the same steps into its first
 * value and a counter:
 *
 *     for (p = row[t]; ...; p += 4)      becomes      for (n = 0; ...; n += 4)
 *         use(*p);                                        use(*(row[t] + n));
 *
 * The counter is a scalar, and the part that differs between lanes no longer changes in the loop,
 * so no vector of 32 pointers is updated in each round.
 *
 * Needs: the form that `loops` leaves. Leaves: the same form, with no dead code. */
#include "drivers/cpu/compiler/passes/passes.h"

enum { MOST_DEPTH = 6, MOST_STEPS = 32 };

/* Shapes are not known yet, so this guesses: a value seems uniform if it is computed in a few steps
 * from constants, symbols, parameters and specials other than the lane. The split gives the same
 * sums whatever the steps are, so a wrong guess only costs time. */
static bool seems_uniform(const hd_ir_inst *value, unsigned depth)
{
    if (value->op == HD_IR_SPECIAL)
        return value->imm != HD_IR_LANE;
    if (value->op == HD_IR_RESULT)
        return value->operands[0]->op == HD_IR_LOAD && value->operands[0]->space == HD_IR_PARAM;
    if (!depth || !(hd_ir_ops[value->op].flags & HD_IR_PURE) || value->op == HD_IR_PHI ||
        value->op == HD_IR_HOLD || value->op == HD_IR_ARG)
        return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!seems_uniform(value->operands[i], depth - 1))
            return false;
    return true;
}

/* Returns how many uniform terms a round adds to the phi, or 0 if it does anything else. */
static uint32_t find_steps(const hd_ir_inst *phi, hd_ir_inst *steps[MOST_STEPS])
{
    uint32_t count = 0;
    for (const hd_ir_inst *value = phi->operands[1]; value != phi;) {
        if (value->op != HD_IR_ADD || count == MOST_STEPS)
            return 0;
        bool second = seems_uniform(value->operands[1], MOST_DEPTH);
        if (!second && !seems_uniform(value->operands[0], MOST_DEPTH))
            return 0;
        steps[count++] = value->operands[second];
        value = value->operands[!second];
    }
    return count;
}

static void split(hd_ir_inst *phi, hd_ir_inst *const *steps, uint32_t count)
{
    hd_ir_block *header = phi->block, *entry = header->predecessors.items[0],
                *latch = header->predecessors.items[1];
    hd_ir_builder b = {entry, entry->last, phi->location};
    hd_ir_inst *zero = hd_ir_const(&b, phi->type, 0);
    b = (hd_ir_builder){header, phi, phi->location};
    hd_ir_inst *counter = hd_ir_emit(&b, HD_IR_PHI, phi->type, 0, 2, (hd_ir_inst *[]){zero, zero});
    b = (hd_ir_builder){latch, latch->last, phi->location};
    counter->operands[1] = counter;
    for (uint32_t i = 0; i < count; i++)
        counter->operands[1] = hd_ir_binary(&b, HD_IR_ADD, counter->operands[1], steps[i]);
    b = (hd_ir_builder){header, hd_jit_body_of(header), phi->location};
    hd_ir_replace(phi, hd_ir_binary(&b, HD_IR_ADD, phi->operands[0], counter));
}

void hd_jit_split_counters(hd_ir_function *function)
{
    HD_IR_FOR_BLOCKS (block, function) {
        if (!block->loop || block->loop->header != block)
            continue;
        HD_IR_FOR_INSTS_SAFE (phi, block) {
            hd_ir_inst *steps[MOST_STEPS];
            uint32_t count;
            if (phi->op == HD_IR_PHI && phi->type == HD_IR_I64 &&
                !seems_uniform(phi->operands[0], MOST_DEPTH) && (count = find_steps(phi, steps)))
                split(phi, steps, count);
        }
    }
    hd_ir_resolve_function(function);
    hd_ir_remove_dead_code(function);
}
