/* The pass `inline` replaces calls with copies of their callees. Shapes are not followed across a
 * call, so its arguments and results are all varying, and nearly every call is worth inlining.
 *
 * Needs: variable form, with ordered blocks. Leaves: the same. A function that has lost its last
 * caller keeps its index, but only exits. */
#include "drivers/cpu/compiler/passes/passes.h"

/* In instructions. */
enum { SMALL_FUNCTION = 150, GROWTH_BUDGET = 20000, LARGEST_FUNCTION = 400000 };

typedef enum progress { UNSEEN, IN_PROGRESS, FINISHED } progress;

typedef struct callee_facts {
    uint32_t call_sites;
    progress progress;
    bool recursive;
} callee_facts;

typedef struct inliner {
    hd_ir_program *program;
    callee_facts *facts;
    uint32_t growth;
} inliner;

typedef struct copier {
    const hd_ir_inst *call;
    hd_ir_block **blocks, *after;
    hd_ir_inst **values;
    uint32_t first_variable, first_result;
} copier;

static void copy_instruction(copier *c, hd_ir_builder *b, const hd_ir_inst *inst)
{
    b->location = inst->location;
    if (inst->op == HD_IR_ARG) {
        c->values[inst->id] = c->call->operands[inst->imm];
    } else if (inst->op == HD_IR_RETURN) {
        for (uint32_t i = 0; i < inst->operand_count; i++)
            hd_ir_set(b, c->first_result + i, c->values[inst->operands[i]->id]);
        hd_ir_jump(b, c->after);
    } else {
        hd_ir_inst *copy = c->values[inst->id] = hd_ir_clone(b, inst);
        for (uint32_t i = 0; i < inst->operand_count; i++)
            copy->operands[i] = c->values[inst->operands[i]->id];
        if (inst->op == HD_IR_GET || inst->op == HD_IR_SET)
            copy->imm += c->first_variable;
    }
}

static void inline_call(hd_ir_inst *call, const hd_ir_function *callee)
{
    hd_ir_function *caller = call->block->function;
    hd_arena *arena = caller->program->arena;
    copier c = {.call = call,
                .blocks = HD_NEW_ARRAY(arena, hd_ir_block *, callee->blocks.count),
                .values = HD_NEW_ARRAY(arena, hd_ir_inst *, callee->inst_count),
                .first_variable = caller->variables.count,
                .first_result = caller->variables.count + callee->variables.count};
    HD_IR_FOR_BLOCKS (block, callee)
        c.blocks[block->index] = hd_ir_new_block(caller);
    c.after = hd_ir_new_block(caller);
    hd_ir_move_tail(call->next, c.after);

    /* In a loop, the callee's variables must start from zero each time. */
    hd_ir_builder b = {.block = call->block, .location = call->location};
    for (uint32_t i = 0; i < callee->variables.count; i++) {
        hd_ir_type type = callee->variables.items[i];
        hd_ir_set(&b, hd_ir_new_variable(caller, type), hd_ir_const(&b, type, 0));
    }
    hd_ir_jump(&b, c.blocks[0]);
    for (uint32_t i = 0; i < callee->results.count; i++) {
        hd_ir_inst *result = c.after->first;
        for (uint32_t earlier = 0; earlier < i; earlier++)
            result = result->next;
        result->op = HD_IR_GET;
        result->imm = hd_ir_new_variable(caller, result->type);
        result->operand_count = 0;
    }
    HD_IR_FOR_BLOCKS (block, callee) {
        b.block = c.blocks[block->index];
        HD_IR_FOR_INSTS (inst, block)
            copy_instruction(&c, &b, inst);
        for (uint32_t i = 0; i < block->successor_count; i++)
            hd_ir_add_edge(b.block, c.blocks[block->successors[i]->index]);
    }
    hd_ir_remove(call);
}

/* A callee that is small, or is called from one place, is always inlined. Each copy of any other
 * comes out of one budget for the program, while that lasts: of 30 calls to a function of 1,000
 * instructions, 20 are inlined. No function grows past LARGEST_FUNCTION, to bound LLVM's time. */
static bool worth_inlining(inliner *in, const hd_ir_function *caller, const hd_ir_function *callee)
{
    const callee_facts *facts = &in->facts[callee->index];
    if (facts->recursive || caller->inst_count + callee->inst_count > LARGEST_FUNCTION)
        return false;
    if (facts->call_sites == 1 || callee->inst_count <= SMALL_FUNCTION)
        return true;
    if (in->growth + callee->inst_count > GROWTH_BUDGET)
        return false;
    in->growth += callee->inst_count;
    return true;
}

/* Finishes each callee before copying it. A function that is reached again while it is in progress
 * is on a cycle of calls, and is never inlined: if f and g call each other, g is copied into f,
 * which then calls itself. */
static void inline_into(inliner *in, hd_ir_function *function)
{
    callee_facts *facts = &in->facts[function->index];
    facts->recursive |= facts->progress == IN_PROGRESS;
    if (facts->progress != UNSEEN)
        return;
    facts->progress = IN_PROGRESS;
    HD_VECTOR(hd_ir_inst *) calls = {0};
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            if (inst->op == HD_IR_CALL)
                HD_PUSH(in->program->arena, calls, inst);
    /* From the last, so that no instruction is moved to a new block twice. */
    while (calls.count) {
        hd_ir_inst *call = calls.items[--calls.count];
        hd_ir_function *callee = in->program->functions.items[call->imm];
        inline_into(in, callee);
        if (worth_inlining(in, function, callee))
            inline_call(call, callee);
    }
    hd_ir_order_blocks(function);
    facts->progress = FINISHED;
}

/* Counts the calls to each function from the code that the kernel can reach. */
static void count_calls(inliner *in, const hd_ir_function *function)
{
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            if (inst->op == HD_IR_CALL && !in->facts[inst->imm].call_sites++)
                count_calls(in, in->program->functions.items[inst->imm]);
}

void hd_jit_inline(hd_ir_program *program)
{
    inliner in = {program, HD_NEW_ARRAY(program->arena, callee_facts, program->functions.count), 0};
    count_calls(&in, program->functions.items[0]);
    inline_into(&in, program->functions.items[0]);

    in.facts = HD_NEW_ARRAY(program->arena, callee_facts, program->functions.count);
    count_calls(&in, program->functions.items[0]);
    for (uint32_t i = 1; i < program->functions.count; i++) {
        hd_ir_function *function = program->functions.items[i];
        if (in.facts[i].call_sites)
            continue;
        function->blocks.count = 0;
        hd_ir_builder b = {.block = hd_ir_new_block(function)};
        hd_ir_emit(&b, HD_IR_EXIT, HD_IR_VOID, 0, 0, NULL);
    }
}
