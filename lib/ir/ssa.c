/* SSA construction, after Cytron et al., replaces each GET with the value that was last SET, and
 * puts a phi where paths with different values meet. A variable that every block sets before it
 * reads needs none. Phis that turn out to be unused are left to dead code removal.
 *
 * Needs: variable form. Leaves: SSA form, with ordered blocks. */
#include "ir/builder.h"
#include "ir/passes.h"

typedef HD_VECTOR(hd_ir_block *) block_list;

typedef struct variable {
    block_list setters;
    bool crosses_blocks;
    hd_ir_inst *value; /* while renaming */
} variable;

typedef struct shadowed {
    const hd_ir_block *by;
    variable *variable;
    hd_ir_inst *value;
} shadowed;

typedef struct converter {
    hd_ir_function *function;
    hd_arena *arena;
    variable *variables;
    block_list *frontiers;
    HD_VECTOR(shadowed) shadowed;
    hd_ir_inst *zeros[HD_IR_F64 + 1];
    uint32_t first_new_id;
} converter;

static bool ends_with(const block_list *list, const hd_ir_block *block)
{
    return list->count && list->items[list->count - 1] == block;
}

static void survey(converter *c, hd_ir_block *block)
{
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        hd_ir_block *runner = block->predecessors.items[i];
        for (; runner != block->dominator && !ends_with(&c->frontiers[runner->index], block);
             runner = runner->dominator)
            HD_PUSH(c->arena, c->frontiers[runner->index], block);
    }
    HD_IR_FOR_INSTS (inst, block) {
        if (inst->op != HD_IR_GET && inst->op != HD_IR_SET)
            continue;
        variable *v = &c->variables[inst->imm];
        if (ends_with(&v->setters, block))
            continue;
        if (inst->op == HD_IR_GET)
            v->crosses_blocks = true;
        else
            HD_PUSH(c->arena, v->setters, block);
    }
}

/* A new phi carries its variable in `imm` until renaming is over. */
static void place_phis(converter *c)
{
    uint32_t *has_phi_of = HD_NEW_ARRAY(c->arena, uint32_t, c->function->blocks.count);
    for (uint32_t index = 0; index < c->function->variables.count; index++) {
        block_list *work = &c->variables[index].setters;
        while (c->variables[index].crosses_blocks && work->count) {
            const block_list *frontier = &c->frontiers[work->items[--work->count]->index];
            for (uint32_t i = 0; i < frontier->count; i++) {
                hd_ir_block *join = frontier->items[i];
                if (has_phi_of[join->index] == index + 1)
                    continue;
                has_phi_of[join->index] = index + 1;
                hd_ir_builder b = {join, join->first, join->first->location};
                hd_ir_emit(&b, HD_IR_PHI, c->function->variables.items[index], index,
                           join->predecessors.count, NULL);
                HD_PUSH(c->arena, *work, join);
            }
        }
    }
}

static bool is_new_phi(const converter *c, const hd_ir_inst *inst)
{
    return inst->op == HD_IR_PHI && inst->id >= c->first_new_id;
}

/* The value of the variable that `reader`, a GET or a new phi, names. */
static hd_ir_inst *current_value(converter *c, const hd_ir_inst *reader)
{
    if (c->variables[reader->imm].value)
        return c->variables[reader->imm].value;
    if (!c->zeros[reader->type]) {
        hd_ir_block *entry = c->function->blocks.items[0];
        hd_ir_builder b = {.block = entry, .before = entry->first};
        c->zeros[reader->type] = hd_ir_const(&b, reader->type, 0);
    }
    return c->zeros[reader->type];
}

static void define(converter *c, const hd_ir_inst *writer, hd_ir_inst *value)
{
    variable *v = &c->variables[writer->imm];
    HD_PUSH(c->arena, c->shadowed, (shadowed){writer->block, v, v->value});
    v->value = value;
}

static void rename_block(converter *c, hd_ir_block *block)
{
    while (c->shadowed.count) {
        const shadowed *top = &c->shadowed.items[c->shadowed.count - 1];
        if (hd_ir_dominates(top->by, block))
            break;
        top->variable->value = top->value;
        c->shadowed.count--;
    }
    HD_IR_FOR_INSTS_SAFE (inst, block) {
        if (is_new_phi(c, inst)) {
            define(c, inst, inst);
        } else if (inst->op == HD_IR_GET) {
            hd_ir_replace(inst, current_value(c, inst));
        } else if (inst->op == HD_IR_SET) {
            hd_ir_resolve_operands(inst);
            define(c, inst, inst->operands[0]);
            hd_ir_remove(inst);
        }
    }
    for (uint32_t i = 0; i < block->successor_count; i++) {
        hd_ir_block *successor = block->successors[i];
        if (!is_new_phi(c, successor->first))
            continue;
        uint32_t edge = hd_ir_predecessor_index(successor, block);
        for (hd_ir_inst *phi = successor->first; is_new_phi(c, phi); phi = phi->next)
            phi->operands[edge] = current_value(c, phi);
    }
}

void hd_ir_to_ssa(hd_ir_function *function)
{
    hd_ir_order_blocks(function);
    hd_arena *arena = function->program->arena;
    converter c = {.function = function,
                   .arena = arena,
                   .variables = HD_NEW_ARRAY(arena, variable, function->variables.count),
                   .frontiers = HD_NEW_ARRAY(arena, block_list, function->blocks.count),
                   .first_new_id = function->inst_count};
    hd_ir_block **preorder = HD_NEW_ARRAY(arena, hd_ir_block *, function->blocks.count);
    HD_IR_FOR_BLOCKS (block, function) {
        survey(&c, block);
        preorder[block->tree_index] = block;
    }
    place_phis(&c);
    for (uint32_t i = 0; i < function->blocks.count; i++)
        rename_block(&c, preorder[i]);
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_PHIS (phi, block)
            phi->imm = 0;
    hd_ir_resolve_function(function);
    function->variables.count = 0;
}
