/* How many registers a GPU would give a thread: the most 32-bit values that are live at once, where
 * a value lives from its definition to its last use, and all round any loop that it enters. */
#include "ir/passes.h"
#include "ptx/ptx.h"

#include <cuda.h>

/* What even the smallest kernel takes: a stack pointer, and room for addresses and temporaries. */
enum { OVERHEAD = 6 };

typedef struct estimate {
    hd_ir_program *program;
    uint32_t registers;
} estimate;

/* A GPU reads constants and parameters in place, and has other registers for predicates. */
static int32_t weight(const hd_ir_inst *inst)
{
    bool in_place = inst->op == HD_IR_CONST || inst->op == HD_IR_SYMBOL ||
                    inst->op == HD_IR_SPECIAL ||
                    (inst->op == HD_IR_RESULT && inst->operands[0]->op == HD_IR_LOAD &&
                     inst->operands[0]->space == HD_IR_PARAM);
    return in_place || inst->type == HD_IR_I1 ? 0 : (int32_t)(hd_ir_bits(inst->type) + 31) / 32;
}

static uint32_t end_of_use(const hd_ir_inst *user, uint32_t operand)
{
    const hd_ir_block *block = user->block, *home = user->operands[operand]->block;
    uint32_t end = user->id;
    if (user->op == HD_IR_PHI) {
        block = block->predecessors.items[operand];
        end = block->last->id;
    }
    for (const hd_ir_loop *loop = block->loop; loop && !hd_ir_loop_contains(loop, home);
         loop = loop->parent)
        end = loop->last->last->id;
    return end;
}

static uint32_t most_live(hd_ir_function *function)
{
    hd_ir_to_ssa(function);
    hd_ir_remove_dead_code(function);
    hd_ir_renumber(function);
    hd_arena *arena = function->program->arena;
    uint32_t *ends = HD_NEW_ARRAY(arena, uint32_t, function->inst_count);
    int32_t *dying = HD_NEW_ARRAY(arena, int32_t, function->inst_count), live = 0, most = 0;
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            for (uint32_t i = 0; i < inst->operand_count; i++)
                ends[inst->operands[i]->id] =
                    HD_MAX(ends[inst->operands[i]->id], end_of_use(inst, i));
    HD_IR_FOR_BLOCKS (block, function) {
        HD_IR_FOR_INSTS (inst, block) {
            live -= dying[inst->id];
            if (ends[inst->id] > inst->id) {
                live += weight(inst);
                dying[ends[inst->id]] += weight(inst);
            }
            most = HD_MAX(most, live);
        }
    }
    return (uint32_t)most;
}

uint32_t hd_ptx_count_live_registers(hd_ir_program *program)
{
    uint32_t most = 0;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        uint32_t live = most_live(program->functions.items[i]);
        most = HD_MAX(most, live);
    }
    return most + OVERHEAD;
}

static void estimate_program(void *argument)
{
    estimate *e = argument;
    /* Ordering an irreducible graph twice can give another order than once, and the code cache's
     * estimates are made from programs that have been ordered before. */
    for (uint32_t i = 0; i < e->program->functions.count; i++)
        hd_ir_order_blocks(e->program->functions.items[i]);
    e->registers = hd_ptx_count_live_registers(e->program);
}

static _Atomic(hd_ptx_register_memory *) earlier_answers;

void hd_ptx_recall_registers_from(hd_ptx_register_memory *recall)
{
    earlier_answers = recall;
}

heddle_status hd_ptx_estimate_registers(const hd_ptx_module *module, const hd_ptx_kernel *kernel,
                                        uint32_t *registers, hd_text *log)
{
    hd_ptx_register_memory *recall = earlier_answers;
    if (recall && (*registers = recall(module, kernel)))
        return CUDA_SUCCESS;
    hd_arena arena = {0};
    estimate e = {0};
    heddle_status status = hd_ptx_lower(module, kernel, 0, &arena, &e.program, log);
    if (!status && !hd_arena_try(&arena, estimate_program, &e))
        status = CUDA_ERROR_OUT_OF_MEMORY;
    hd_arena_free(&arena);
    *registers = e.registers;
    return status;
}
