#include "ir/ir.h"

const hd_ir_op_info hd_ir_ops[HD_IR_OP_COUNT] = {
#define HD_IR_OP(name, text, operands, result, flags) {text, operands, result, flags},
#include "ir/ops.def"
#undef HD_IR_OP
};

const hd_ir_op_info hd_ir_helpers[HD_HELPER_COUNT] = {
#define HD_IR_HELPER(name, function, flags) {#function, "*", '+', flags},
#include "ir/helpers.def"
#undef HD_IR_HELPER
};

uint32_t hd_ir_flags(const hd_ir_inst *inst)
{
    uint32_t flags = hd_ir_ops[inst->op].flags;
    switch (inst->op) {
    case HD_IR_HELPER: return hd_ir_helpers[inst->imm].flags;
    case HD_IR_LOAD: return inst->order == HD_IR_WEAK ? flags : flags | HD_IR_EFFECT | HD_IR_POLLS;
    case HD_IR_ATOMIC: return flags | HD_IR_POLLS;
    default: return flags;
    }
}

hd_ir_inst *hd_ir_result(const hd_ir_inst *inst, uint32_t index)
{
    hd_ir_inst *result = inst->next;
    while (index--)
        result = result->next;
    return result;
}
