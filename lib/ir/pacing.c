/* Keeps a warp from overwriting shared words that the block's other warps have yet to read.
 *
 * Many reductions over a block end like this, and are then used again with no barrier between:
 *
 *     if (lane == 0) partial[warp] = value;
 *     __syncthreads();
 *     value = partial[lane];
 *
 * That is a race, but one that a GPU all but always wins: its warps leave the barrier together, and
 * have read long before any stores again. Here a warp runs on until it must wait, so the race would
 * always be lost. A warp therefore yields between the load and such a store.
 *
 * Yielding is always allowed, but slow. So this looks only for a load that every warp makes after a
 * barrier, at the same addresses, and a store to the start of the same array that can follow it
 * before the next barrier. Correct kernels have those too, so it never yields in a loop that has no
 * barrier. */
#include "ir/builder.h"
#include "ir/passes.h"

/* These bound the work. Past them, a race is left to be lost. */
enum { DEEPEST_EXPRESSION = 8, MOST_LOADS = 32, MOST_STORES = 8 };

typedef struct pacer {
    hd_arena *arena;
    hd_ir_inst **assignments; /* each variable's only SET, or `several` */
    hd_ir_inst several;
    uint32_t *visits, walks; /* for each block, the latest walk that entered it */
    HD_VECTOR(hd_ir_inst *) pending;
    HD_VECTOR(hd_ir_inst *) loads;
    HD_VECTOR(hd_ir_inst *) stores; /* the first on each path that may overwrite one load's words */
    const hd_ir_inst *origin;       /* where the walk began; `repeats` clears it on coming back */
} pacer;

static const hd_ir_inst *definition(const pacer *p, const hd_ir_inst *value)
{
    for (int copies = 0; value->op == HD_IR_GET && copies < DEEPEST_EXPRESSION; copies++) {
        const hd_ir_inst *set = p->assignments[value->imm];
        if (!set || set == &p->several)
            break;
        value = set->operands[0];
    }
    return value;
}

static bool is_special(const hd_ir_inst *value, hd_ir_special which)
{
    return value->op == HD_IR_SPECIAL && value->imm == which;
}

/* Compilers write a lane's number as tid.x & 31, and four times it as (tid.x << 2) & 124. */
static bool is_made_from_lane(const pacer *p, const hd_ir_inst *value)
{
    if (value->op != HD_IR_AND)
        return false;
    const hd_ir_inst *source = definition(p, value->operands[0]);
    const hd_ir_inst *mask = definition(p, value->operands[1]);
    uint64_t lanes = HD_WARP_SIZE - 1;
    if (source->op == HD_IR_SHL && definition(p, source->operands[1])->op == HD_IR_CONST) {
        lanes <<= definition(p, source->operands[1])->imm % 32;
        source = definition(p, source->operands[0]);
    }
    return is_special(source, HD_IR_TID_X) && mask->op == HD_IR_CONST && !(mask->imm & ~lanes);
}

/* Whether it is surely the same in the same lane of each warp. */
static bool is_alike_in_warps(const pacer *p, const hd_ir_inst *value, unsigned depth)
{
    value = definition(p, value);
    if (value->op == HD_IR_SPECIAL)
        return value->imm > HD_IR_TID_Z && value->imm != HD_IR_WARP;
    if (value->op == HD_IR_RESULT)
        return value->operands[0]->op == HD_IR_LOAD && value->operands[0]->space == HD_IR_PARAM;
    if (is_made_from_lane(p, value))
        return true;
    bool is_alike = depth && hd_ir_flags(value) & HD_IR_PURE && value->op != HD_IR_ARG;
    for (uint32_t i = 0; is_alike && i < value->operand_count; i++)
        is_alike = is_alike_in_warps(p, value->operands[i], depth - 1);
    return is_alike;
}

/* The constants that an address adds up, which tell its array from the others. */
static uint32_t start_of(const pacer *p, const hd_ir_inst *address, unsigned depth)
{
    address = definition(p, address);
    if (address->op == HD_IR_CONST)
        return (uint32_t)address->imm;
    if (!depth || (address->op != HD_IR_ADD && address->op != HD_IR_TRUNC))
        return 0;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < address->operand_count; i++)
        sum += start_of(p, address->operands[i], depth - 1);
    return sum;
}

static bool is_shared(const hd_ir_inst *inst, hd_ir_op op)
{
    return inst->op == op && inst->space == HD_IR_SHARED;
}

/* Visits what can follow the pending instructions, as far as any barrier or call. */
static void walk(pacer *p, bool (*visit)(pacer *p, hd_ir_inst *inst))
{
    p->walks++;
    while (p->pending.count) {
        hd_ir_inst *inst = p->pending.items[--p->pending.count];
        const hd_ir_block *block = inst->block;
        while (inst && inst->op != HD_IR_BARRIER && inst->op != HD_IR_CALL && visit(p, inst))
            inst = inst->next;
        for (uint32_t i = 0; !inst && i < block->successor_count; i++) {
            const hd_ir_block *next = block->successors[i];
            if (p->visits[next->index] != p->walks && next->first)
                HD_PUSH(p->arena, p->pending, next->first);
            p->visits[next->index] = p->walks;
        }
    }
}

/* Goes no further than all warps go together. */
static bool note_load(pacer *p, hd_ir_inst *inst)
{
    if (is_shared(inst, HD_IR_LOAD) && p->loads.count < MOST_LOADS &&
        is_alike_in_warps(p, inst->operands[0], DEEPEST_EXPRESSION))
        HD_PUSH(p->arena, p->loads, inst);
    return inst->op != HD_IR_BRANCH || is_alike_in_warps(p, inst->operands[0], DEEPEST_EXPRESSION);
}

static void walk_from(pacer *p, const hd_ir_inst *origin, bool (*visit)(pacer *p, hd_ir_inst *inst))
{
    p->origin = origin;
    HD_PUSH(p->arena, p->pending, origin->next);
    walk(p, visit);
}

static bool note_store(pacer *p, hd_ir_inst *inst)
{
    if (inst->op == HD_IR_HELPER && inst->imm == HD_HELPER_YIELD)
        return false;
    if (!is_shared(inst, HD_IR_STORE) ||
        start_of(p, inst->operands[0], DEEPEST_EXPRESSION) !=
            start_of(p, p->origin->operands[0], DEEPEST_EXPRESSION))
        return true;
    HD_PUSH(p->arena, p->stores, inst);
    return false;
}

static bool note_return_to_origin(pacer *p, hd_ir_inst *inst)
{
    if (inst == p->origin)
        p->origin = NULL;
    return p->origin != NULL;
}

/* Whether it can run again with no barrier between. */
static bool repeats(pacer *p, const hd_ir_inst *inst)
{
    walk_from(p, inst, note_return_to_origin);
    return !p->origin;
}

static void yield_before(hd_ir_inst *inst, uint32_t location)
{
    hd_ir_builder b = {.block = inst->block, .before = inst, .location = location};
    hd_ir_call_helper(&b, HD_HELPER_YIELD, 0, 0, NULL, HD_IR_VOID, 0);
}

/* It is best to yield at the stores, which most warps skip. */
static void protect(pacer *p, hd_ir_inst *load)
{
    p->stores.count = 0;
    walk_from(p, load, note_store);
    bool stores_suit = p->stores.count <= MOST_STORES;
    for (uint32_t i = 0; stores_suit && i < p->stores.count; i++)
        stores_suit = !repeats(p, p->stores.items[i]);
    if (stores_suit) {
        for (uint32_t i = 0; i < p->stores.count; i++)
            yield_before(p->stores.items[i], p->stores.items[i]->location);
    } else if (!repeats(p, load)) {
        yield_before(hd_ir_result(load, load->result_count - 1)->next, load->location);
    }
}

void hd_ir_pace_warps(hd_ir_function *function)
{
    pacer p = {.arena = function->program->arena};
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            if (inst->op == HD_IR_BARRIER && inst->next)
                HD_PUSH(p.arena, p.pending, inst->next);
    if (!p.pending.count)
        return;

    p.visits = HD_NEW_ARRAY(p.arena, uint32_t, function->blocks.count);
    p.assignments = HD_NEW_ARRAY(p.arena, hd_ir_inst *, function->variables.count + 1);
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            if (inst->op == HD_IR_SET)
                p.assignments[inst->imm] = p.assignments[inst->imm] ? &p.several : inst;

    walk(&p, note_load);
    for (uint32_t i = 0; i < p.loads.count; i++)
        protect(&p, p.loads.items[i]);
}
