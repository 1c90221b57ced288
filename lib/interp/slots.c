/* Linear scan over live intervals (Poletto and Sarkar, 1999), with as many slots as it takes.
 *
 * Each lane is a thread with its own column of every slot, so one thread's liveness is all that
 * matters, provided that a write spares the idle lanes, which may be elsewhere in the function and
 * still need what the slot holds. Such a *guarded* write costs a blend.
 *
 * Most values live and die within a *stretch*: the steps between two control steps, where no other
 * lane runs. They share slots only with each other, so their writes can overwrite all 32 lanes. */
#include "interp/slots.h"

typedef struct slot_state {
    struct slot_state *next_free;
    uint32_t offset;
    bool taken, listed;
} slot_state;

/* Instruction n reads at position 2n and writes at 2n + 1. */
typedef struct interval {
    const hd_ir_inst *partner; /* a phi that this value feeds */
    struct interval *next_ending;
    slot_state *slot;
    slot_state *wanted; /* of a phi: a slot that one of its operands has had */
    uint32_t end, stretch;
} interval;

typedef struct allocator {
    hd_arena *arena;
    const hd_constant *const *constants;
    interval *intervals;
    hd_value_slot *values;
    interval **ending; /* by position */
    slot_state *free[2][HD_SLOT_LONGS + 1];
    uint32_t frame_bytes;
} allocator;

uint32_t hd_interp_add_slot(uint32_t *bytes, hd_slot_class class)
{
    const uint32_t size = hd_slot_bytes(class);
    const uint32_t offset = (uint32_t)hd_round_up(*bytes, HD_MIN(size, HD_SLOT_ALIGNMENT));
    *bytes = offset + size;
    return offset;
}

const hd_ir_inst *hd_interp_unalias(const hd_ir_inst *value)
{
    while ((value->op == HD_IR_BITCAST || value->op == HD_IR_ZEXT) &&
           hd_slot_class_of(value->type) == hd_slot_class_of(value->operands[0]->type))
        value = value->operands[0];
    return value;
}

bool hd_interp_may_suspend(const hd_ir_inst *inst)
{
    return inst->op == HD_IR_CALL || inst->op == HD_IR_BARRIER ||
           hd_ir_ops[inst->op].flags & (HD_IR_MEETS | HD_IR_ENDS);
}

static bool needs_slot(const allocator *a, const hd_ir_inst *inst)
{
    return inst->type != HD_IR_VOID && !a->constants[inst->id] && hd_interp_unalias(inst) == inst;
}

/* Arguments arrive together, and so do a block's phis. */
static uint32_t start_of(const hd_ir_inst *value)
{
    if (value->op == HD_IR_ARG || value->op == HD_IR_PHI)
        return 2 * value->block->first->id;
    return 2 * value->id + 1;
}

static void note_use(allocator *a, const hd_ir_inst *operand, const hd_ir_inst *user,
                     uint32_t position)
{
    const hd_ir_inst *value = hd_interp_unalias(operand);
    interval *range = &a->intervals[value->id];
    for (const hd_ir_loop *loop = user->block->loop;
         loop && !hd_ir_loop_contains(loop, value->block); loop = loop->parent)
        position = 2 * loop->last->last->id + 1;
    range->end = HD_MAX(range->end, position);
    a->values[value->id].used = true;
    /* A meeting reads its operands only after it has waited. */
    if (range->stretch != a->intervals[user->id].stretch || hd_ir_ops[user->op].flags & HD_IR_MEETS)
        a->values[value->id].guarded = true;
}

static void note_phi(allocator *a, const hd_ir_inst *phi)
{
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        const hd_ir_inst *edge = phi->block->predecessors.items[i]->last;
        const hd_ir_inst *value = hd_interp_unalias(phi->operands[i]);
        note_use(a, value, edge, 2 * edge->id);
        if (a->constants[value->id])
            continue;
        a->values[value->id].guarded = true;
        a->intervals[value->id].partner = phi;
        /* Keep a loop variable's slot for its next value, which then needs no move. */
        interval *range = &a->intervals[phi->id];
        if (start_of(value) > start_of(phi))
            range->end = HD_MAX(range->end, start_of(value) - 1);
    }
}

static void find_intervals(allocator *a, const hd_ir_function *function)
{
    uint32_t stretch = 0;
    HD_IR_FOR_BLOCKS (block, function) {
        HD_IR_FOR_INSTS (inst, block) {
            a->intervals[inst->id] = (interval){.end = 2 * inst->id + 1, .stretch = stretch};
            stretch += hd_interp_may_suspend(inst);
            /* Control steps write these, and other lanes may run before the next step does. */
            a->values[inst->id].guarded =
                inst->op == HD_IR_PHI || inst->op == HD_IR_ARG || hd_interp_may_suspend(inst) ||
                (inst->op == HD_IR_RESULT && inst->operands[0]->op == HD_IR_CALL);
        }
    }
    HD_IR_FOR_BLOCKS (block, function) {
        HD_IR_FOR_INSTS (inst, block) {
            if (inst->op == HD_IR_PHI) {
                note_phi(a, inst);
            } else if (inst->op == HD_IR_RESULT) {
                /* Results are written together, so even an unused one keeps its slot till then. */
                const hd_ir_inst *source = inst->operands[0];
                interval *range = &a->intervals[inst->id];
                range->end = HD_MAX(range->end, 2 * (source->id + source->result_count) + 1);
            } else if (hd_interp_unalias(inst) == inst) {
                /* Only a step that goes lane by lane may write over its operands. */
                const bool in_place = hd_ir_ops[inst->op].flags & HD_IR_PURE;
                const uint32_t position = 2 * (inst->id + inst->result_count) + !in_place;
                for (uint32_t i = 0; i < inst->operand_count; i++)
                    note_use(a, inst->operands[i], inst, position);
            }
        }
    }
}

static slot_state *take_free_slot(allocator *a, bool guarded, hd_slot_class class)
{
    slot_state **list = &a->free[guarded][class];
    while (*list) {
        slot_state *slot = *list;
        *list = slot->next_free;
        slot->listed = false;
        if (!slot->taken)
            return slot;
    }
    slot_state *slot = HD_NEW(a->arena, slot_state);
    slot->offset = hd_interp_add_slot(&a->frame_bytes, class);
    return slot;
}

static void assign(allocator *a, const hd_ir_inst *value)
{
    interval *range = &a->intervals[value->id];
    interval *partner = range->partner ? &a->intervals[range->partner->id] : NULL;
    const hd_slot_class class = hd_slot_class_of(value->type);
    slot_state *slot = range->wanted;
    if ((!slot || slot->taken) && partner)
        slot = partner->slot ? partner->slot : partner->wanted;
    if (!slot || slot->taken)
        slot = take_free_slot(a, a->values[value->id].guarded, class);
    if (partner)
        partner->wanted = slot;

    slot->taken = true;
    range->slot = slot;
    range->next_ending = a->ending[range->end];
    a->ending[range->end] = range;
    a->values[value->id].slot = (hd_slot){slot->offset, class};
}

static void expire(allocator *a, uint32_t position)
{
    for (const interval *range = a->ending[position]; range; range = range->next_ending) {
        const hd_value_slot *value = &a->values[range - a->intervals];
        slot_state *slot = range->slot, **list = &a->free[value->guarded][value->slot.class];
        slot->taken = false;
        if (!slot->listed) {
            slot->listed = true;
            slot->next_free = *list;
            *list = slot;
        }
    }
}

hd_value_slot *hd_interp_assign_slots(const hd_ir_function *function,
                                      const hd_constant *const *constants, hd_arena *arena,
                                      uint32_t *frame_bytes)
{
    allocator a = {.arena = arena,
                   .constants = constants,
                   .intervals = HD_NEW_ARRAY(arena, interval, function->inst_count),
                   .values = HD_NEW_ARRAY(arena, hd_value_slot, function->inst_count),
                   .ending = HD_NEW_ARRAY(arena, interval *, 2 * (size_t)function->inst_count)};
    find_intervals(&a, function);
    HD_IR_FOR_BLOCKS (block, function) {
        HD_IR_FOR_INSTS (inst, block)
            if (inst->op == HD_IR_ARG || inst->op == HD_IR_PHI)
                assign(&a, inst);
        HD_IR_FOR_INSTS (inst, block) {
            expire(&a, 2 * inst->id);
            if (needs_slot(&a, inst) && !a.intervals[inst->id].slot)
                assign(&a, inst);
            expire(&a, 2 * inst->id + 1);
        }
    }
    *frame_bytes = a.frame_bytes;
    return a.values;
}
