/* Decodes a program into steps, in time linear in its size. */
#include "interp/slots.h"
#include "ir/passes.h"
#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>

/* Address space for the frames of a recursive program; only what a warp uses costs memory. */
#define RECURSION_BYTES ((size_t)64 << 20)

/* An edge whose target has no address yet. */
typedef struct fixup {
    hd_edge *edge;
    const hd_ir_block *target;
    bool backward;
} fixup;

typedef struct decoder {
    hd_interp_code *code;
    hd_ir_program *program;
    hd_helper_function *probe;
    hd_arena scratch;
    hd_constant_pool pool;
    uint32_t helper_lanes; /* the most operands and results of any helper */
    bool waits;

    /* Of the function being decoded. */
    const hd_value_slot *values;
    const hd_constant **constants;
    hd_step *next_step;
    HD_VECTOR(fixup) fixups;
    uint32_t slot_bytes, frame_bytes;
    const hd_edge **overwritten_by; /* for each word of the slots, the last edge to move into it */
    /* Which access stored each of the machine's patterns, since the last control step. */
    const hd_ir_inst *pattern_owners[HD_PATTERNS];
    uint32_t next_pattern;
    bool exhausted;
} decoder;

/* Simplifying. */

static void fold_address(hd_ir_inst *access)
{
    hd_ir_inst *address = access->operands[0];
    const bool is_one_parameter = access->result_count == 1 && hd_ir_reads_a_parameter(access);
    access->imm = 0;
    while (address->op == HD_IR_ADD && address->operands[1]->op == HD_IR_CONST) {
        access->imm += address->operands[1]->imm;
        address = address->operands[0];
    }
    access->operands[0] = address;
    if (is_one_parameter)
        access->operand_count = 0;
}

static void simplify(void *argument)
{
    const decoder *d = argument;
    for (uint32_t i = 0; i < d->program->functions.count; i++) {
        hd_ir_function *function = d->program->functions.items[i];
        if (d->probe)
            hd_ir_order_blocks(function);
        else
            hd_ir_to_ssa(function);
        HD_IR_FOR_BLOCKS (block, function)
            HD_IR_FOR_INSTS (inst, block)
                if (inst->op == HD_IR_LOAD || inst->op == HD_IR_STORE)
                    fold_address(inst);
        hd_ir_remove_dead_code(function);
        hd_ir_renumber(function);
    }
}

/* Operands. */

static hd_slot slot_of(decoder *d, const hd_ir_inst *operand)
{
    const hd_ir_inst *value = hd_interp_unalias(operand);
    const hd_constant *constant = d->constants[value->id];
    return constant ? hd_interp_pool_slot(&d->pool, constant) : d->values[value->id].slot;
}

/* Whether a loop could be waiting on what this instruction reads. Any function but the kernel may
 * be called from a loop. */
static bool polls(const decoder *d, const hd_ir_inst *inst)
{
    const bool may_repeat = inst->block->loop || inst->block->function->index != 0;
    const bool only_writes =
        inst->op == HD_IR_STORE || (inst->op == HD_IR_ATOMIC && !d->values[inst->id].used);
    if (inst->op == HD_IR_MARK)
        return may_repeat && inst->order != HD_IR_WEAK;
    return may_repeat && !only_writes && hd_ir_flags(inst) & HD_IR_POLLS;
}

static hd_ir_type accessed_type(const hd_ir_inst *access)
{
    return access->op == HD_IR_LOAD ? access->next->type : access->operands[1]->type;
}

static hd_operation operation_of(const hd_ir_inst *inst)
{
    hd_operation operation = {.imm = inst->imm,
                              .location = inst->location,
                              .modifier = inst->modifier,
                              .operand_count = inst->operand_count,
                              .result_count = inst->result_count,
                              .op = inst->op,
                              .type = inst->type,
                              .space = inst->space,
                              .order = inst->order};
    if (inst->op == HD_IR_LOAD || inst->op == HD_IR_STORE || inst->op == HD_IR_ATOMIC) {
        operation.access_bytes = (uint16_t)hd_ir_access_bytes(inst);
        operation.host_order = (uint8_t)hd_ir_order_across_blocks(inst);
        operation.input_type = (uint8_t)accessed_type(inst);
    } else if (inst->operand_count) {
        operation.input_type = inst->operands[0]->type;
    }
    return operation;
}

static void describe(decoder *d, const hd_ir_inst *inst, hd_detail *detail)
{
    hd_slot *slots =
        HD_NEW_ARRAY(&d->code->arena, hd_slot, inst->operand_count + inst->result_count + 1);
    for (uint32_t i = 0; i < inst->operand_count; i++)
        slots[i] = slot_of(d, inst->operands[i]);
    hd_slot *results = slots + inst->operand_count;
    const hd_ir_inst *result = inst->next;
    for (uint32_t i = 0; i < inst->result_count; i++, result = result->next)
        results[i] = d->values[result->id].slot;
    if (inst->type != HD_IR_VOID)
        results[0] = d->values[inst->id].slot;

    const bool has_results = inst->result_count || d->values[inst->id].used;
    *detail =
        (hd_detail){operation_of(inst), slots, has_results ? results : NULL, NULL, polls(d, inst)};
    d->waits |= detail->polls || inst->op == HD_IR_BARRIER;
}

/* Steps. */

static hd_step *add_step(decoder *d, const hd_ir_inst *inst)
{
    hd_step *step = d->next_step++;
    for (uint32_t i = 0; i < HD_MIN(inst->operand_count, HD_COUNT(step->in)); i++)
        step->in[i] = slot_of(d, inst->operands[i]).operand;
    step->out = d->values[inst->result_count ? inst->next->id : inst->id].slot.operand;
    return step;
}

static hd_detail *add_detail(decoder *d, const hd_ir_inst *inst, hd_step *step)
{
    hd_detail *detail = HD_NEW(&d->code->arena, hd_detail);
    describe(d, inst, detail);
    step->detail = detail;
    return detail;
}

/* For a step that writes every lane of `value`. */
static void guard(const decoder *d, const hd_ir_inst *value, hd_step *step)
{
    if (d->values[value->id].guarded)
        step->out += hd_slot_class_of(value->type);
}

static hd_control *add_control(decoder *d, const hd_ir_inst *inst, hd_control_kind kind)
{
    hd_control *control = HD_NEW(&d->code->arena, hd_control);
    control->kind = kind;
    memset((void *)d->pattern_owners, 0, sizeof d->pattern_owners);
    describe(d, inst, &control->detail);
    add_step(d, inst)->control = control;
    return control;
}

/* The phis take their values at once, so a source that is also a target is saved first, beyond the
 * slots. */
static void add_moves(decoder *d, hd_edge *edge, const hd_ir_block *from, const hd_ir_block *to)
{
    uint32_t phis = 0, which = 0;
    HD_IR_FOR_PHIS (phi, to)
        phis++;
    if (!phis)
        return;
    while (to->predecessors.items[which] != from)
        which++;

    hd_move *moves = HD_NEW_ARRAY(&d->code->arena, hd_move, 2 * phis);
    hd_move *const middle = moves + phis, *first = middle, *end = middle;
    HD_IR_FOR_PHIS (phi, to) {
        const hd_slot target = slot_of(d, phi), source = slot_of(d, phi->operands[which]);
        if (target.operand != source.operand) {
            *end++ = (hd_move){target.operand, source.operand, target.class};
            d->overwritten_by[target.operand / 4] = edge;
        }
    }
    uint32_t bytes = d->slot_bytes;
    for (hd_move *move = middle; move < end; move++) {
        if (move->from & HD_CONSTANT || d->overwritten_by[move->from / 4] != edge)
            continue;
        *--first = (hd_move){hd_interp_add_slot(&bytes, move->class), move->from, move->class};
        move->from = first->to;
    }
    d->frame_bytes = HD_MAX(d->frame_bytes, bytes);
    edge->moves = first;
    edge->move_count = (uint32_t)(end - first);
}

static void add_edges(decoder *d, const hd_ir_inst *inst, hd_control_kind kind)
{
    const hd_ir_block *block = inst->block;
    hd_control *control = add_control(d, inst, kind);
    for (uint32_t i = 0; i < block->successor_count; i++) {
        const hd_ir_block *target = block->successors[i];
        if (target->first->op == HD_IR_EXIT)
            continue;
        add_moves(d, &control->edges[i], block, target);
        HD_PUSH(&d->scratch, d->fixups,
                (fixup){&control->edges[i], target, target->index <= block->index});
    }
}

static void add_helper(decoder *d, const hd_ir_inst *inst)
{
    hd_step *step = add_step(d, inst);
    step->run = hd_interp_call_helper;
    add_detail(d, inst, step)->helper =
        inst->op == HD_IR_MARK ? d->probe : hd_helper_table[inst->imm];
    d->helper_lanes = HD_MAX(d->helper_lanes, inst->operand_count + inst->result_count);
}

static void add_computation(decoder *d, const hd_ir_inst *inst)
{
    hd_step *step = add_step(d, inst);
    if (inst->operand_count == 0)
        hd_interp_choose_source(inst, step);
    else if (!hd_interp_choose_arithmetic(inst, step))
        add_detail(d, inst, step);
    guard(d, inst, step);
}

static uint32_t place_pattern(decoder *d, const hd_ir_inst *access)
{
    for (uint32_t i = 0; i < HD_PATTERNS; i++) {
        const hd_ir_inst *owner = d->pattern_owners[i];
        if (owner && owner->operands[0] == access->operands[0] && owner->space == access->space &&
            hd_ir_bits(accessed_type(owner)) == hd_ir_bits(accessed_type(access)))
            return i + HD_PATTERN_KNOWN;
    }
    d->next_pattern = (d->next_pattern + 1) % HD_PATTERNS;
    d->pattern_owners[d->next_pattern] = access;
    return d->next_pattern;
}

static void add_access(decoder *d, const hd_ir_inst *inst)
{
    hd_step *step = add_step(d, inst);
    if (!hd_interp_choose_access(inst, step))
        add_detail(d, inst, step);
    else if (inst->operand_count)
        step->in[2] = place_pattern(d, inst) + (inst->location << HD_LOCATION_SHIFT);
    else if (inst->op == HD_IR_LOAD)
        guard(d, inst->next, step);
}

static void decode_inst(decoder *d, const hd_ir_inst *inst)
{
    switch (inst->op) {
    case HD_IR_CONST:
    case HD_IR_ARG:
    case HD_IR_RESULT:
    case HD_IR_PHI: break;
    case HD_IR_MARK:
        if (d->probe)
            add_helper(d, inst);
        break;
    case HD_IR_LOAD:
    case HD_IR_STORE:
    case HD_IR_ATOMIC:
    case HD_IR_FENCE: add_access(d, inst); break;
    case HD_IR_HELPER: add_helper(d, inst); break;
    case HD_IR_JUMP: add_edges(d, inst, HD_CONTROL_JUMP); break;
    case HD_IR_BRANCH: add_edges(d, inst, HD_CONTROL_BRANCH); break;
    case HD_IR_CALL: add_control(d, inst, HD_CONTROL_CALL); break;
    case HD_IR_RETURN: add_control(d, inst, HD_CONTROL_RETURN); break;
    case HD_IR_BARRIER: add_control(d, inst, HD_CONTROL_BARRIER); break;
    case HD_IR_EXIT: add_control(d, inst, HD_CONTROL_EXIT); break;
    case HD_IR_TRAP: add_control(d, inst, HD_CONTROL_TRAP); break;
    default:
        if (hd_ir_ops[inst->op].flags & HD_IR_MEETS)
            add_control(d, inst, HD_CONTROL_MEET);
        else if (!d->constants[inst->id] && hd_interp_unalias(inst) == inst)
            add_computation(d, inst);
    }
}

static const hd_slot *find_parameters(decoder *d, const hd_ir_function *function)
{
    hd_slot *parameters = HD_NEW_ARRAY(&d->code->arena, hd_slot, function->parameters.count + 1);
    HD_IR_FOR_INSTS (inst, function->blocks.items[0])
        if (inst->op == HD_IR_ARG)
            parameters[inst->imm] = slot_of(d, inst);
    return parameters;
}

/* Arguments are passed to the first ARG that names them, so later ones become aliases of it. */
static void merge_arguments(decoder *d, const hd_ir_function *function)
{
    hd_ir_inst **first =
        HD_NEW_ARRAY(&d->code->arena, hd_ir_inst *, function->parameters.count + 1);
    HD_IR_FOR_INSTS (inst, function->blocks.items[0]) {
        if (inst->op != HD_IR_ARG)
            continue;
        if (!first[inst->imm]) {
            first[inst->imm] = inst;
        } else {
            inst->op = HD_IR_BITCAST;
            inst->operands = &first[inst->imm];
            inst->operand_count = 1;
        }
    }
}

static void decode_function(decoder *d, const hd_ir_function *function, hd_routine *routine)
{
    const uint32_t block_count = function->blocks.count;
    merge_arguments(d, function);
    d->constants = hd_interp_find_constants(&d->pool, function);
    d->values = hd_interp_assign_slots(function, d->constants, &d->scratch, &d->slot_bytes);
    d->frame_bytes = d->slot_bytes;
    d->overwritten_by = HD_NEW_ARRAY(&d->scratch, const hd_edge *, d->slot_bytes / 4 + 1);
    d->fixups.count = 0;

    size_t step_count = block_count; /* at most one REPEAT for each */
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            step_count += inst->op != HD_IR_CONST && inst->op != HD_IR_RESULT;
    routine->entry = d->next_step = HD_NEW_ARRAY(&d->code->arena, hd_step, step_count);

    const hd_step **starts = HD_NEW_ARRAY(&d->scratch, const hd_step *, block_count);
    const hd_step **repeats = HD_NEW_ARRAY(&d->scratch, const hd_step *, block_count);
    HD_IR_FOR_BLOCKS (block, function) {
        starts[block->index] = d->next_step;
        HD_IR_FOR_INSTS (inst, block)
            decode_inst(d, inst);
        for (const hd_ir_loop *loop = block->loop; loop && loop->last == block;
             loop = loop->parent) {
            hd_control *control = HD_NEW(&d->code->arena, hd_control);
            control->kind = HD_CONTROL_REPEAT;
            control->edges[0].target = starts[loop->header->index];
            repeats[loop->header->index] = d->next_step;
            d->next_step++->control = control;
        }
    }
    for (uint32_t i = 0; i < d->fixups.count; i++) {
        const fixup *fix = &d->fixups.items[i];
        fix->edge->target = (fix->backward ? repeats : starts)[fix->target->index];
    }
    routine->parameters = find_parameters(d, function);
    routine->frame_bytes = (uint32_t)hd_round_up(d->frame_bytes, HD_SLOT_ALIGNMENT);
}

/* The stack. */

enum visit { UNSEEN, OPEN, DONE };

static bool reaches_cycle(const hd_ir_function *function, uint8_t *visits)
{
    if (visits[function->index] != UNSEEN)
        return visits[function->index] == OPEN;
    visits[function->index] = OPEN;
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            if (inst->op == HD_IR_CALL &&
                reaches_cycle(function->program->functions.items[inst->imm], visits))
                return true;
    visits[function->index] = DONE;
    return false;
}

/* Without recursion, a function has at most one activation for each lane. */
static size_t find_frame_budget(decoder *d)
{
    const uint32_t count = d->program->functions.count;
    size_t budget = 0;
    for (uint32_t i = 0; i < count; i++)
        budget += (d->code->routines[i].frame_bytes + (size_t)3 * HD_SLOT_ALIGNMENT) *
                  (i ? HD_WARP_SIZE : 1);
    if (count > 1 &&
        reaches_cycle(d->program->functions.items[0], HD_NEW_ARRAY(&d->scratch, uint8_t, count)))
        budget += RECURSION_BYTES;
    return budget;
}

static void decode(void *argument)
{
    decoder *d = argument;
    hd_interp_code *code = d->code;
    const uint32_t count = d->program->functions.count;
    d->pool.arena = &d->scratch;
    code->routines = HD_NEW_ARRAY(&code->arena, hd_routine, count);
    for (uint32_t i = 0; i < count; i++)
        decode_function(d, d->program->functions.items[i], &code->routines[i]);
    code->constants = hd_interp_fill_pool(&d->pool, &code->arena);

    const bool whole_block = !d->waits && !d->probe;
    code->routine_count = count;
    code->frame_budget = find_frame_budget(d);
    code->code =
        (hd_warp_code){.entry = whole_block ? hd_interp_run_block : hd_interp_run_warp,
                       .whole_block = whole_block,
                       .stack_bytes = HD_INTERP_STACK_BYTES + code->frame_budget +
                                      d->helper_lanes * sizeof(hd_lanes) + count * sizeof(void *),
                       .data = code};
}

static void decode_with_scratch(void *argument)
{
    decoder *d = argument;
    d->exhausted = !hd_arena_try(&d->scratch, decode, d);
}

const hd_warp_code *hd_interp_prepare_observed(hd_ir_program *program, hd_helper_function *probe)
{
    decoder d = {.code = hd_calloc(1, sizeof(hd_interp_code)), .program = program, .probe = probe};
    if (!d.code)
        return NULL;
    const bool done = hd_arena_try(program->arena, simplify, &d) &&
                      hd_arena_try(&d.code->arena, decode_with_scratch, &d) && !d.exhausted;
    hd_arena_free(&d.scratch);
    if (done)
        return &d.code->code;
    hd_interp_free(&d.code->code);
    return NULL;
}

const hd_warp_code *hd_interp_prepare(hd_ir_program *program)
{
    return hd_interp_prepare_observed(program, NULL);
}

void hd_interp_free(const hd_warp_code *code)
{
    if (!code)
        return;
    hd_interp_code *whole = HD_CONTAINER(code, hd_interp_code, code);
    hd_arena_free(&whole->arena);
    free(whole);
}
