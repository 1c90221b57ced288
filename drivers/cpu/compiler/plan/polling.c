/* Finding the loops that may be waiting for another thread.
 *
 * A worker runs many warps, so a loop such as `while (!*flag);` must let others run, or the one
 * that would set the flag never does. Missing such a loop would hang. So a loop counts if it makes
 * any use of a *polled* value: one from a volatile or atomic read, a clock or a call. The guess at
 * how likely it is to be waiting decides only how often it calls the scheduler: every 16 rounds, or
 * every 1,024. */
#include "drivers/cpu/compiler/plan/plan.h"

typedef struct loop_facts {
    bool fences, counts;              /* it has a fence or a sleep; it has a counter */
    bool uses, branches_on, exits_on; /* what it does with a polled value */
} loop_facts;

static bool is_counter(const hd_ir_inst *phi)
{
    const hd_ir_inst *next = phi->operands[1];
    return next->op == HD_IR_ADD && (next->operands[0] == phi || next->operands[1] == phi);
}

/* Older code polls with a plain load, and keeps the compiler from hoisting it with a fence or a
 * sleep, as in `while (*flag == 0) __threadfence();`. */
static bool polls(const hd_ir_inst *inst, const loop_facts *facts)
{
    if (inst->op == HD_IR_LOAD && facts->fences)
        return inst->space == HD_IR_GENERIC || inst->space == HD_IR_GLOBAL ||
               inst->space == HD_IR_SHARED;
    return inst->op == HD_IR_CALL || (hd_ir_flags(inst) & HD_IR_POLLS);
}

/* Marks with `stamp` the values that follow from polled ones; returns whether there are new
 * ones. */
static bool trace(const hd_ir_loop *loop, const hd_ir_block *block, uint32_t *marks, uint32_t stamp,
                  loop_facts *facts)
{
    bool spread = false;
    HD_IR_FOR_INSTS (inst, block) {
        bool follows = false;
        for (uint32_t i = 0; i < inst->operand_count; i++)
            follows |= marks[inst->operands[i]->id] == stamp;
        facts->uses |= (follows && inst->op != HD_IR_RESULT) || inst->op == HD_IR_CALL;
        if (follows && inst->op == HD_IR_BRANCH) {
            facts->branches_on = true;
            facts->exits_on |= !hd_ir_loop_contains(loop, block->successors[0]) ||
                               !hd_ir_loop_contains(loop, block->successors[1]);
        }
        if ((follows || polls(inst, facts)) && marks[inst->id] != stamp) {
            marks[inst->id] = stamp;
            spread = true;
        }
    }
    return spread;
}

/* A loop is likely to be waiting if a polled value decides whether it ends. So it is if one decides
 * any branch, unless the loop has a counter, which suggests that it ends by itself, or a barrier,
 * at which other warps run anyway. `for (i = 0; i < n; i++) out[atomicAdd(&count, 1)] = i;` only
 * uses its polled value, so it is possibly waiting. */
static hd_polling polling_of(const hd_ir_loop *loop, uint32_t *marks)
{
    hd_ir_block **blocks = loop->header->function->blocks.items;
    loop_facts facts = {0};
    bool meets_block = false;
    HD_IR_FOR_PHIS (phi, loop->header)
        facts.counts |= is_counter(phi);
    for (uint32_t i = loop->header->index; i <= loop->last->index; i++) {
        HD_IR_FOR_INSTS (inst, blocks[i]) {
            facts.fences |= inst->op == HD_IR_FENCE ||
                            (inst->op == HD_IR_HELPER && inst->imm == HD_HELPER_SLEEP);
            meets_block |= inst->op == HD_IR_BARRIER;
        }
    }
    for (bool spread = true; spread;) {
        spread = false;
        for (uint32_t i = loop->header->index; i <= loop->last->index; i++)
            spread |= trace(loop, blocks[i], marks, loop->header->index, &facts);
    }
    if (facts.exits_on || (facts.branches_on && !facts.counts && !meets_block))
        return HD_POLLING_LIKELY;
    return facts.uses ? HD_POLLING_POSSIBLY : HD_POLLING_NEVER;
}

void hd_jit_find_polling(hd_function_plan *plan)
{
    hd_ir_function *function = plan->function;
    uint32_t *marks = HD_NEW_ARRAY(function->program->arena, uint32_t, function->inst_count);
    HD_IR_FOR_BLOCKS (block, function)
        if (hd_jit_is_latch(block))
            plan->blocks[block->index].polling = polling_of(block->loop, marks);
}
