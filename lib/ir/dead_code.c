/* Dead code removal keeps what has an effect, then what that uses, and so on, and removes the rest.
 * So values that only use each other go too, such as a counter that nothing else reads.
 *
 * Needs: SSA form. Leaves: the same graph. */
#include "ir/builder.h"
#include "ir/passes.h"

bool hd_ir_remove_dead_code(hd_ir_function *function)
{
    bool *needed = HD_NEW_ARRAY(function->program->arena, bool, function->inst_count);
    hd_ir_inst **work = HD_NEW_ARRAY(function->program->arena, hd_ir_inst *, function->inst_count);
    uint32_t waiting = 0;
    HD_IR_FOR_BLOCKS (block, function) {
        HD_IR_FOR_INSTS (inst, block) {
            needed[inst->id] = (hd_ir_flags(inst) & HD_IR_EFFECT) != 0;
            if (needed[inst->id])
                work[waiting++] = inst;
        }
    }
    while (waiting) {
        const hd_ir_inst *user = work[--waiting];
        for (uint32_t i = 0; i < user->operand_count; i++) {
            hd_ir_inst *operand = user->operands[i];
            if (!needed[operand->id])
                work[waiting++] = operand;
            needed[operand->id] = true;
        }
    }
    bool changed = false;
    HD_IR_FOR_BLOCKS (block, function) {
        HD_IR_FOR_INSTS_SAFE (inst, block) {
            /* A row of results stays whole for as long as its instruction does. */
            if (needed[(inst->op == HD_IR_RESULT ? inst->operands[0] : inst)->id])
                continue;
            hd_ir_remove(inst);
            changed = true;
        }
    }
    return changed;
}
