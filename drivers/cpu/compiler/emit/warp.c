/* What involves other lanes or other warps: exchanges, barriers and polling. */
#include "drivers/cpu/compiler/emit/emit.h"

/* A loop that reads what other threads write, but seems to end by itself, yields this many times
 * less often than one that seems to be waiting. It must still yield, in case the guess is wrong. */
enum { UNLIKELY_POLL_FACTOR = 64 };

/* For source lanes that are known at compile time, as in __shfl_down_sync(mask, x, 16). A lane
 * that reads an idle one gets 0. That is done after the shuffle, since LLVM 19 can loop for ever
 * on a shuffle of a select. */
static hd_ref shuffle_in_pattern(hd_emitter *e, hd_ref values, const hd_shape *source)
{
    int64_t picks[HD_WARP_SIZE], picked_bits[HD_WARP_SIZE];
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
        picks[lane] = (int64_t)(hd_shape_lane_bits(source, lane) % HD_WARP_SIZE);
        picked_bits[lane] = (int64_t)1 << picks[lane];
    }
    hd_ref active = hd_binary(e, LLVMAnd, hd_splat(e, e->mask, HD_WARP_SIZE),
                              hd_constant_vector(e->i32, picked_bits, HD_WARP_SIZE));
    return hd_select(e, hd_compare_const(e, LLVMIntNE, active, 0),
                     hd_permute(e, values, picks, HD_WARP_SIZE), LLVMConstNull(LLVMTypeOf(values)));
}

/* Returns null where the processor has no short way. */
static hd_ref shuffle(hd_emitter *e, const hd_ir_inst *inst)
{
    const hd_ir_inst *source = inst->operands[2];
    hd_ref values = hd_vector_of(e, inst->operands[1]);
    if (hd_shape_is_uniform(hd_shape_of(e, source))) {
        hd_ref lane = hd_binary_const(e, LLVMURem, hd_base_at(e, source, 0), HD_WARP_SIZE);
        hd_ref active = LLVMBuildTrunc(e->b, hd_binary(e, LLVMLShr, e->mask, lane), e->i1, "");
        return hd_select(e, active, LLVMBuildExtractElement(e->b, values, lane, ""), hd_word(0));
    }
    if (hd_shape_is_constant(hd_shape_of(e, source)))
        return shuffle_in_pattern(e, values, hd_shape_of(e, source));
    if (!e->target->picks_words)
        return NULL;
    values = hd_select(e, hd_mask_to_lanes(e, e->mask), values, LLVMConstNull(LLVMTypeOf(values)));
    return hd_target_pick_words(e, values, hd_vector_of(e, source));
}

/* The result among the active lanes, in its own shape, or null if the runtime is to compute it. */
static hd_ref exchange_inline(hd_emitter *e, const hd_ir_inst *inst)
{
    const hd_ir_inst *members = inst->operands[0];
    bool uniform = hd_shape_is_uniform(hd_shape_of(e, members));
    if (inst->op == HD_IR_SHUFFLE)
        return shuffle(e, inst);
    if (inst->op == HD_IR_BALLOT) {
        hd_ref votes = hd_binary(e, LLVMAnd, hd_true_lanes(e, inst->operands[1]), e->mask);
        return uniform ? hd_binary(e, LLVMAnd, votes, hd_base_at(e, members, 0))
                       : hd_binary(e, LLVMAnd, hd_splat(e, votes, HD_WARP_SIZE),
                                   hd_vector_of(e, members));
    }
    if (inst->op != HD_IR_REDUCE || !uniform)
        return NULL;
    hd_ref mask = e->mask;
    e->mask = hd_binary(e, LLVMAnd, mask, hd_base_at(e, members, 0));
    hd_ref result = hd_reduce(e, (hd_ir_combine)inst->imm, hd_vector_of(e, inst->operands[1]));
    e->mask = mask;
    return result;
}

static hd_ref exchange_in_runtime(hd_emitter *e, const hd_ir_inst *inst, bool waits)
{
    static const size_t fields[] = {offsetof(hd_exchange, members), offsetof(hd_exchange, value),
                                    offsetof(hd_exchange, source)};
    hd_ref exchange = hd_scratch(e, 0, sizeof(hd_exchange));
    for (uint32_t i = 0; i < inst->operand_count; i++)
        hd_store_lanes(e, inst->operands[i], hd_offset(e, exchange, (int64_t)fields[i]));
    hd_store(e, hd_word(inst->op), hd_offset(e, exchange, offsetof(hd_exchange, op)));
    hd_store(e, hd_word((uint32_t)inst->imm), hd_offset(e, exchange, offsetof(hd_exchange, imm)));
    if (waits) {
        hd_emit_runtime(e, HD_JIT_MEET, (hd_ref[]){e->warp, e->mask, exchange});
        hd_emit_reload_lanes(e);
    } else {
        hd_emit_runtime(e, HD_JIT_EXCHANGE, (hd_ref[]){exchange, e->mask});
    }
    if (!inst->type)
        return NULL;
    hd_ref result =
        hd_load_lanes(e, HD_IR_I32, hd_offset(e, exchange, offsetof(hd_exchange, result)));
    if (hd_shape_is_regular(hd_shape_of(e, inst)))
        result = LLVMBuildExtractElement(e->b, result, hd_lowest_lane(e, e->mask), "");
    return result;
}

static hd_ref exchange_among_active(hd_emitter *e, const hd_ir_inst *inst)
{
    hd_ref result = inst->type ? exchange_inline(e, inst) : NULL;
    return result || !inst->type ? result : exchange_in_runtime(e, inst, false);
}

static hd_ref some_member_is_absent(hd_emitter *e, const hd_ir_inst *members)
{
    hd_ref absent = hd_and_not(e, hd_load(e, e->i32, HD_WARP_FIELD(e, live)), e->mask);
    if (hd_shape_is_uniform(hd_shape_of(e, members)))
        return hd_compare_const(e, LLVMIntNE,
                                hd_binary(e, LLVMAnd, absent, hd_base_at(e, members, 0)), 0);
    hd_ref missed =
        hd_binary(e, LLVMAnd, hd_splat(e, absent, HD_WARP_SIZE), hd_vector_of(e, members));
    hd_ref missing = hd_lanes_to_mask(e, hd_compare_const(e, LLVMIntNE, missed, 0));
    return hd_compare_const(e, LLVMIntNE, hd_binary(e, LLVMAnd, missing, e->mask), 0);
}

/* Nearly always the members are all active, and the exchange is a few instructions. If some are
 * on another path, the runtime splits the warp and waits for them. */
void hd_emit_exchange(hd_emitter *e, const hd_ir_inst *inst)
{
    hd_ref result;
    if (!e->plan->may_split || hd_mask_is_full(e)) {
        result = exchange_among_active(e, inst);
    } else {
        hd_ref slot = hd_new_slot(
            e, hd_shape_is_regular(hd_shape_of(e, inst)) ? e->i32 : hd_vector_type(HD_IR_I32));
        hd_conditional apart = hd_if(e, some_member_is_absent(e, inst->operands[0]), HD_RARELY);
        if ((result = exchange_in_runtime(e, inst, true)))
            hd_write_slot(e, slot, result);
        hd_else(e, &apart);
        if ((result = exchange_among_active(e, inst)))
            hd_write_slot(e, slot, result);
        hd_end_if(e, &apart);
        result = hd_read_slot(e, slot);
    }
    if (inst->type)
        hd_define(e, inst, (hd_value){{result}});
}

static hd_ref call_barrier(hd_emitter *e, const hd_ir_inst *inst)
{
    hd_ref lane = hd_lowest_lane(e, e->mask);
    hd_ref arguments[] = {e->warp,
                          e->mask,
                          hd_value_in_lane(e, inst->operands[0], lane),
                          hd_value_in_lane(e, inst->operands[1], lane),
                          hd_word((uint32_t)inst->imm),
                          hd_binary(e, LLVMAnd, hd_true_lanes(e, inst->operands[2]), e->mask)};
    hd_ref count = hd_emit_runtime(e, HD_JIT_BARRIER, arguments);
    if (hd_jit_has_idle_lanes(e->current, e->block))
        hd_emit_reload_lanes(e);
    return count;
}

/* __syncthreads() is inline while the block's warps take turns in a ring (see hd_warp): it
 * switches to the next warp, and a block of one warp has nothing to wait for. The runtime does
 * every other barrier. */
void hd_emit_barrier(hd_emitter *e, const hd_ir_inst *inst)
{
    hd_ref count = hd_word(0);
    if (inst->imm == HD_IR_BARRIER_SYNC && hd_jit_is_const(inst->operands[0], 0) &&
        hd_jit_is_const(inst->operands[1], 0)) {
        hd_ref ring_lanes = hd_load(
            e, e->i32, hd_offset(e, hd_read_slot(e, e->ring_warp), offsetof(hd_warp, ring_lanes)));
        hd_conditional in_ring =
            hd_if(e, hd_compare(e, LLVMIntEQ, ring_lanes, e->mask), HD_USUALLY);
        const uint32_t *size = e->plan->shape.block;
        if (size[0] * size[1] * size[2] > HD_WARP_SIZE)
            hd_write_slot(e, e->ring_warp,
                          hd_target_switch_to_next(e, hd_read_slot(e, e->ring_warp)));
        else
            hd_emit_compiler_barrier(e);
        hd_else(e, &in_ring);
        call_barrier(e, inst);
        hd_write_slot(e, e->ring_warp, e->warp);
        hd_end_if(e, &in_ring);
    } else if (inst->imm == HD_IR_BARRIER_COUNT) {
        count = call_barrier(e, inst);
    } else {
        call_barrier(e, inst);
    }
    hd_define(e, inst, (hd_value){{count}});
}

/* The idle lanes that could do more than reach a barrier. One of them may hold the lock that the
 * active lanes are polling, and then the warp must split to let it run. */
static hd_ref helpful_lanes(hd_emitter *e)
{
    const hd_block_plan *plan = &e->current->blocks[e->block->index];
    hd_ref lanes = hd_and_not(e, hd_load(e, e->i32, HD_WARP_FIELD(e, lanes)), e->mask);
    for (uint32_t i = 0; i < plan->frontier.count; i++) {
        uint32_t index = plan->frontier.items[i];
        if (hd_jit_leads_only_to_barrier(e->current->function->blocks.items[index]))
            lanes = hd_and_not(e, lanes, hd_read_slot(e, e->blocks[index].waiting));
    }
    return lanes;
}

/* Counts the rounds since a lane last left the loop, and now and then lets others run. While
 * lanes keep leaving, the loop is making progress. */
static void poll(hd_emitter *e, uint32_t factor)
{
    const hd_block_code *latch = &e->blocks[e->block->index];
    hd_ref unchanged = hd_compare(e, LLVMIntEQ, hd_read_slot(e, latch->last_mask), e->mask);
    hd_ref rounds = hd_binary_const(
        e, LLVMAdd, hd_select(e, unchanged, hd_read_slot(e, latch->rounds), hd_word(0)), 1);
    hd_write_slot(e, latch->rounds, rounds);
    hd_write_slot(e, latch->last_mask, e->mask);
    hd_ref phase = hd_binary_const(e, LLVMURem, rounds, HD_POLL_INTERVAL * factor);
    hd_conditional due = hd_if(e, hd_compare_const(e, LLVMIntEQ, phase, 0), HD_RARELY);
    hd_ref may_help =
        LLVMBuildZExt(e->b, hd_compare_const(e, LLVMIntNE, helpful_lanes(e), 0), e->i32, "");
    hd_emit_runtime(
        e, HD_JIT_POLL,
        (hd_ref[]){e->warp, e->mask, hd_binary_const(e, LLVMUDiv, rounds, factor), may_help});
    if (hd_jit_has_idle_lanes(e->current, e->block))
        hd_emit_reload_lanes(e);
    hd_end_if(e, &due);
}

void hd_emit_loop_checks(hd_emitter *e)
{
    hd_ref cancelled =
        hd_load(e, e->i32, hd_load_invariant(e, e->pointer, HD_BLOCK_FIELD(e, cancelled)));
    LLVMSetVolatile(cancelled, true);
    /* The call does not return, so it costs the loop no registers. */
    hd_conditional stop = hd_if(e, hd_compare_const(e, LLVMIntNE, cancelled, 0), HD_RARELY);
    hd_emit_runtime(e, HD_JIT_ABANDON, &e->warp);
    LLVMBuildUnreachable(e->b);
    hd_end_if(e, &stop);
    hd_polling polling = e->current->blocks[e->block->index].polling;
    if (polling)
        poll(e, polling == HD_POLLING_LIKELY ? 1 : UNLIKELY_POLL_FACTOR);
}
