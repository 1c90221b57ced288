#include "ir/builder.h"

#include <string.h>

hd_ir_program *hd_ir_new_program(hd_arena *arena)
{
    hd_ir_program *program = HD_NEW(arena, hd_ir_program);
    program->arena = arena;
    HD_PUSH(arena, program->locations, (hd_ir_location){0});
    return program;
}

hd_ir_function *hd_ir_new_function(hd_ir_program *program, const char *name)
{
    hd_ir_function *function = HD_NEW(program->arena, hd_ir_function);
    function->program = program;
    function->name = hd_arena_strdup(program->arena, name);
    function->index = program->functions.count;
    HD_PUSH(program->arena, program->functions, function);
    hd_ir_new_block(function);
    return function;
}

hd_ir_block *hd_ir_new_block(hd_ir_function *function)
{
    hd_ir_block *block = HD_NEW(function->program->arena, hd_ir_block);
    block->function = function;
    block->index = function->blocks.count;
    HD_PUSH(function->program->arena, function->blocks, block);
    return block;
}

uint32_t hd_ir_new_variable(hd_ir_function *function, hd_ir_type type)
{
    HD_PUSH(function->program->arena, function->variables, type);
    return function->variables.count - 1;
}

hd_ir_inst *hd_ir_emit(hd_ir_builder *b, hd_ir_op op, hd_ir_type type, uint64_t imm,
                       uint32_t operand_count, hd_ir_inst *const *operands)
{
    hd_ir_function *function = b->block->function;
    size_t operand_bytes = operand_count * sizeof(hd_ir_inst *);
    hd_ir_inst *inst = hd_arena_alloc(function->program->arena, 1, sizeof *inst + operand_bytes);
    inst->operands = (hd_ir_inst **)(inst + 1);
    if (operands)
        memcpy(inst->operands, operands, operand_bytes);
    inst->operand_count = operand_count;
    inst->op = (uint8_t)op;
    inst->type = (uint8_t)type;
    inst->imm = imm;
    inst->id = function->inst_count++;
    inst->location = b->location;
    hd_ir_insert(b, inst);
    return inst;
}

hd_ir_inst *hd_ir_add_result(hd_ir_builder *b, hd_ir_inst *inst, hd_ir_type type)
{
    return hd_ir_emit(b, HD_IR_RESULT, type, inst->result_count++, 1, &inst);
}

hd_ir_inst *hd_ir_const(hd_ir_builder *b, hd_ir_type type, uint64_t bits)
{
    return hd_ir_emit(b, HD_IR_CONST, type, bits & hd_low_bits(hd_ir_bits(type)), 0, NULL);
}

hd_ir_inst *hd_ir_float(hd_ir_builder *b, hd_ir_type type, double value)
{
    uint64_t bits[3] = {0};
    memcpy(bits, &value, sizeof value);
    return hd_ir_const(b, type, hd_ir_evaluate(HD_IR_FCONVERT, type, HD_IR_F64, 0, bits));
}

hd_ir_inst *hd_ir_arg(hd_ir_builder *b, uint32_t index)
{
    return hd_ir_emit(b, HD_IR_ARG, b->block->function->parameters.items[index], index, 0, NULL);
}

hd_ir_inst *hd_ir_read_special(hd_ir_builder *b, hd_ir_special special)
{
    hd_ir_type type = special >= HD_IR_SHARED_BASE ? HD_IR_I64 : HD_IR_I32;
    return hd_ir_emit(b, HD_IR_SPECIAL, type, special, 0, NULL);
}

hd_ir_inst *hd_ir_get(hd_ir_builder *b, uint32_t variable)
{
    hd_ir_type type = b->block->function->variables.items[variable];
    return hd_ir_emit(b, HD_IR_GET, type, variable, 0, NULL);
}

void hd_ir_set(hd_ir_builder *b, uint32_t variable, hd_ir_inst *value)
{
    hd_ir_emit(b, HD_IR_SET, HD_IR_VOID, variable, 1, &value);
}

static hd_ir_inst *emit_typed(hd_ir_builder *b, hd_ir_op op, uint32_t count,
                              hd_ir_inst *const *operands)
{
    const hd_ir_op_info *info = &hd_ir_ops[op];
    hd_ir_type type;
    switch (info->result) {
    case '-': type = HD_IR_VOID; break;
    case 'p': type = HD_IR_I1; break;
    case 'h': type = HD_IR_I16; break;
    case 'w': type = HD_IR_I32; break;
    case 's': type = HD_IR_F32; break;
    default: type = operands[strchr(info->operands, info->result) - info->operands]->type;
    }
    return hd_ir_emit(b, op, type, 0, count, operands);
}

hd_ir_inst *hd_ir_unary(hd_ir_builder *b, hd_ir_op op, hd_ir_inst *x)
{
    return emit_typed(b, op, 1, &x);
}

hd_ir_inst *hd_ir_binary(hd_ir_builder *b, hd_ir_op op, hd_ir_inst *x, hd_ir_inst *y)
{
    return emit_typed(b, op, 2, (hd_ir_inst *[]){x, y});
}

hd_ir_inst *hd_ir_ternary(hd_ir_builder *b, hd_ir_op op, hd_ir_inst *x, hd_ir_inst *y,
                          hd_ir_inst *z)
{
    return emit_typed(b, op, 3, (hd_ir_inst *[]){x, y, z});
}

hd_ir_inst *hd_ir_binary_const(hd_ir_builder *b, hd_ir_op op, hd_ir_inst *x, uint64_t bits)
{
    char wanted = hd_ir_ops[op].operands[1];
    hd_ir_type type = wanted == 'w' ? HD_IR_I32 : wanted == 'p' ? HD_IR_I1 : x->type;
    return hd_ir_binary(b, op, x, hd_ir_const(b, type, bits));
}

hd_ir_inst *hd_ir_not(hd_ir_builder *b, hd_ir_inst *x)
{
    return hd_ir_binary_const(b, HD_IR_XOR, x, UINT64_MAX);
}

hd_ir_inst *hd_ir_fcmp(hd_ir_builder *b, unsigned relations, hd_ir_inst *x, hd_ir_inst *y)
{
    return hd_ir_emit(b, HD_IR_FCMP, HD_IR_I1, relations, 2, (hd_ir_inst *[]){x, y});
}

hd_ir_inst *hd_ir_convert(hd_ir_builder *b, hd_ir_op op, hd_ir_type type, hd_ir_inst *x)
{
    return x->type == type ? x : hd_ir_emit(b, op, type, 0, 1, &x);
}

hd_ir_inst *hd_ir_resize(hd_ir_builder *b, hd_ir_type type, bool is_signed, hd_ir_inst *x)
{
    hd_ir_op op = type < x->type ? HD_IR_TRUNC : is_signed ? HD_IR_SEXT : HD_IR_ZEXT;
    return hd_ir_convert(b, op, type, x);
}

hd_ir_inst *hd_ir_load(hd_ir_builder *b, hd_ir_space space, hd_ir_order order, hd_ir_inst *address,
                       hd_ir_type type, uint32_t count)
{
    hd_ir_inst *load = hd_ir_emit(b, HD_IR_LOAD, HD_IR_VOID, 0, 1, &address);
    load->space = (uint8_t)space;
    load->order = (uint8_t)order;
    while (count--)
        hd_ir_add_result(b, load, type);
    return load;
}

hd_ir_inst *hd_ir_store(hd_ir_builder *b, hd_ir_space space, hd_ir_order order, hd_ir_inst *address,
                        uint32_t count, hd_ir_inst *const *values)
{
    hd_ir_inst *store = hd_ir_emit(b, HD_IR_STORE, HD_IR_VOID, 0, 1 + count, NULL);
    store->space = (uint8_t)space;
    store->order = (uint8_t)order;
    store->operands[0] = address;
    memcpy(store->operands + 1, values, count * sizeof(hd_ir_inst *));
    return store;
}

hd_ir_inst *hd_ir_call(hd_ir_builder *b, const hd_ir_function *callee, hd_ir_inst *const *arguments)
{
    hd_ir_inst *call =
        hd_ir_emit(b, HD_IR_CALL, HD_IR_VOID, callee->index, callee->parameters.count, arguments);
    for (uint32_t i = 0; i < callee->results.count; i++)
        hd_ir_add_result(b, call, callee->results.items[i]);
    return call;
}

hd_ir_inst *hd_ir_call_helper(hd_ir_builder *b, hd_ir_helper helper, uint32_t modifier,
                              uint32_t operand_count, hd_ir_inst *const *operands,
                              hd_ir_type result_type, uint32_t result_count)
{
    hd_ir_inst *call = hd_ir_emit(b, HD_IR_HELPER, HD_IR_VOID, helper, operand_count, operands);
    call->modifier = modifier;
    while (result_count--)
        hd_ir_add_result(b, call, result_type);
    return call;
}

void hd_ir_jump(hd_ir_builder *b, hd_ir_block *target)
{
    hd_ir_emit(b, HD_IR_JUMP, HD_IR_VOID, 0, 0, NULL);
    hd_ir_add_edge(b->block, target);
}

void hd_ir_branch(hd_ir_builder *b, hd_ir_inst *condition, hd_ir_block *if_true,
                  hd_ir_block *if_false)
{
    if (if_true == if_false) {
        hd_ir_jump(b, if_true);
        return;
    }
    hd_ir_emit(b, HD_IR_BRANCH, HD_IR_VOID, 0, 1, &condition);
    hd_ir_add_edge(b->block, if_true);
    hd_ir_add_edge(b->block, if_false);
}
