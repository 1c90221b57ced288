/* Changing instructions and edges that exist. */
#include "ir/builder.h"

void hd_ir_insert(hd_ir_builder *b, hd_ir_inst *inst)
{
    inst->block = b->block;
    inst->next = b->before;
    inst->prev = b->before ? b->before->prev : b->block->last;
    *(inst->prev ? &inst->prev->next : &b->block->first) = inst;
    *(inst->next ? &inst->next->prev : &b->block->last) = inst;
}

hd_ir_inst *hd_ir_clone(hd_ir_builder *b, const hd_ir_inst *inst)
{
    hd_ir_inst *copy =
        hd_ir_emit(b, inst->op, inst->type, inst->imm, inst->operand_count, inst->operands);
    copy->location = inst->location;
    copy->modifier = inst->modifier;
    copy->result_count = inst->result_count;
    copy->space = inst->space;
    copy->order = inst->order;
    return copy;
}

void hd_ir_remove(hd_ir_inst *inst)
{
    *(inst->prev ? &inst->prev->next : &inst->block->first) = inst->next;
    *(inst->next ? &inst->next->prev : &inst->block->last) = inst->prev;
    inst->block = NULL;
}

void hd_ir_replace(hd_ir_inst *inst, hd_ir_inst *with)
{
    hd_ir_remove(inst);
    inst->replacement = with;
}

void hd_ir_resolve_operands(hd_ir_inst *inst)
{
    for (uint32_t i = 0; i < inst->operand_count; i++)
        while (inst->operands[i]->replacement)
            inst->operands[i] = inst->operands[i]->replacement;
}

void hd_ir_resolve_function(hd_ir_function *function)
{
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            hd_ir_resolve_operands(inst);
}

void hd_ir_add_edge(hd_ir_block *from, hd_ir_block *to)
{
    from->successors[from->successor_count++] = to;
    HD_PUSH(to->function->program->arena, to->predecessors, from);
}

uint32_t hd_ir_predecessor_index(const hd_ir_block *block, const hd_ir_block *predecessor)
{
    uint32_t index = 0;
    while (index < block->predecessors.count && block->predecessors.items[index] != predecessor)
        index++;
    return index;
}

void hd_ir_remove_predecessor(hd_ir_block *block, const hd_ir_block *predecessor)
{
    uint32_t index = hd_ir_predecessor_index(block, predecessor);
    block->predecessors.items[index] = block->predecessors.items[--block->predecessors.count];
    HD_IR_FOR_PHIS (phi, block)
        phi->operands[index] = phi->operands[--phi->operand_count];
}

void hd_ir_reopen(hd_ir_block *block)
{
    while (block->successor_count)
        hd_ir_remove_predecessor(block->successors[--block->successor_count], block);
    hd_ir_remove(block->last);
}

hd_ir_block *hd_ir_split_edge(hd_ir_block *from, hd_ir_block *to)
{
    hd_ir_block *middle = hd_ir_new_block(from->function);
    hd_ir_builder b = {.block = middle, .location = from->last->location};
    hd_ir_emit(&b, HD_IR_JUMP, HD_IR_VOID, 0, 0, NULL);
    middle->successors[middle->successor_count++] = to;
    HD_PUSH(from->function->program->arena, middle->predecessors, from);
    to->predecessors.items[hd_ir_predecessor_index(to, from)] = middle;
    from->successors[from->successors[0] != to] = middle;
    return middle;
}

void hd_ir_move_tail(hd_ir_inst *first, hd_ir_block *to)
{
    hd_ir_block *from = first->block;
    hd_ir_builder b = {.block = to};
    for (hd_ir_inst *inst = first, *next; inst; inst = next) {
        next = inst->next;
        hd_ir_remove(inst);
        hd_ir_insert(&b, inst);
    }
    to->successor_count = from->successor_count;
    from->successor_count = 0;
    for (uint32_t i = 0; i < to->successor_count; i++) {
        hd_ir_block *successor = to->successors[i] = from->successors[i];
        successor->predecessors.items[hd_ir_predecessor_index(successor, from)] = to;
    }
}
