/* A function's blocks, and the masks that lead from one to the next; see plan.h. */
#include "drivers/cpu/compiler/emit/emit.h"

#define NO_BLOCK UINT32_MAX

static const hd_block_plan *plan_of(const hd_emitter *e, const hd_ir_block *block)
{
    return &e->current->blocks[block->index];
}

static uint32_t first_waiting(const hd_emitter *e, const hd_ir_block *block)
{
    const hd_block_plan *plan = plan_of(e, block);
    return plan->frontier.count ? plan->frontier.items[0] : NO_BLOCK;
}

static LLVMBasicBlockRef check_of(const hd_emitter *e, uint32_t index)
{
    return index == NO_BLOCK ? e->done : e->blocks[index].check;
}

hd_ref hd_emit_reload_lanes(hd_emitter *e)
{
    const hd_block_plan *plan = plan_of(e, e->block);
    hd_ref owned = hd_load(e, e->i32, HD_WARP_FIELD(e, lanes)),
           mask = hd_binary(e, LLVMAnd, e->mask, owned);
    for (uint32_t i = 0; i < plan->frontier.count; i++) {
        hd_ref waiting = e->blocks[plan->frontier.items[i]].waiting;
        hd_write_slot(e, waiting, hd_binary(e, LLVMAnd, hd_read_slot(e, waiting), owned));
    }
    LLVMBasicBlockRef go_on = hd_new_block(e, "still_owned");
    hd_branch(e, hd_compare_const(e, LLVMIntNE, mask, 0), HD_USUALLY, go_on,
              check_of(e, first_waiting(e, e->block)));
    LLVMPositionBuilderAtEnd(e->b, go_on);
    return mask;
}

static void retire(hd_emitter *e, hd_ref lanes)
{
    hd_ref masks[] = {HD_WARP_FIELD(e, lanes), HD_WARP_FIELD(e, live),
                      HD_WARP_FIELD(e, ring_lanes)};
    for (size_t i = 0; e->tracks_lanes && i < HD_COUNT(masks); i++)
        hd_store(e, hd_and_not(e, hd_load(e, e->i32, masks[i]), lanes), masks[i]);
}

/* Returning from the kernel retires its last lanes. */
static void exit_all_active(hd_emitter *e)
{
    if (hd_jit_has_idle_lanes(e->current, e->block))
        retire(e, e->mask);
    LLVMBuildBr(e->b, check_of(e, first_waiting(e, e->block)));
}

/* Makes `lanes`, which may be none, wait at `target` with their values of its phis. */
static void send(hd_emitter *e, const hd_ir_block *target, hd_ref lanes)
{
    bool joins_others = hd_jit_may_wait_at(e->current, e->block, target);
    uint32_t edge = hd_ir_predecessor_index(target, e->block);
    HD_VECTOR(hd_value) incoming = {0}; /* all read first, since one phi may feed another */
    HD_IR_FOR_PHIS (phi, target)
        HD_PUSH(e->arena, incoming, hd_reshape(e, phi->operands[edge], phi));
    const hd_value *value = incoming.items;
    HD_IR_FOR_PHIS (phi, target)
        hd_assign(e, phi, *value++, joins_others ? lanes : NULL);
    hd_ref waiting = e->blocks[target->index].waiting;
    hd_write_slot(e, waiting,
                  joins_others ? hd_binary(e, LLVMOr, hd_read_slot(e, waiting), lanes) : lanes);
}

static void send_all_active(hd_emitter *e, const hd_ir_block *target)
{
    if (hd_jit_only_exits(target)) {
        exit_all_active(e);
        return;
    }
    const hd_ir_loop *loop = target->loop;
    /* A polling loop counts its rounds afresh each time that it is entered. */
    if (loop && loop->header == target && loop->last != e->block &&
        plan_of(e, loop->last)->polling) {
        hd_write_slot(e, e->blocks[loop->last->index].rounds, hd_word(0));
        hd_write_slot(e, e->blocks[loop->last->index].last_mask, hd_word(0));
    }
    send(e, target, e->mask);
    uint32_t waiting = first_waiting(e, e->block);
    LLVMBuildBr(e->b, target->index <= waiting || hd_jit_only_faults(target)
                          ? e->blocks[target->index].run
                          : e->blocks[waiting].check);
}

static void branch_divergently(hd_emitter *e, hd_ref true_lanes)
{
    hd_ref lanes[] = {hd_binary(e, LLVMAnd, e->mask, true_lanes),
                      hd_and_not(e, e->mask, true_lanes)};
    uint32_t next = first_waiting(e, e->block);
    for (int side = 0; side < 2; side++) {
        const hd_ir_block *target = e->block->successors[side];
        if (hd_jit_only_exits(target)) {
            retire(e, lanes[side]);
        } else if (hd_jit_only_faults(target)) {
            hd_conditional faults =
                hd_if(e, hd_compare_const(e, LLVMIntNE, lanes[side], 0), HD_RARELY);
            send(e, target, lanes[side]);
            LLVMBuildBr(e->b, e->blocks[target->index].run);
            hd_end_if(e, &faults);
        } else {
            send(e, target, lanes[side]);
            next = HD_MIN(next, target->index);
        }
    }
    LLVMBuildBr(e->b, check_of(e, next));
}

/* Guesses that a block with a helper or a trap seldom runs, as a printf or a math function's
 * slow path does. A call loses every vector register. Told that it is rare, LLVM saves them
 * beside the call, and not on the usual path. A loop's header is not rare, since every round
 * runs it. */
static bool seems_rare(const hd_ir_block *block)
{
    HD_IR_FOR_INSTS (inst, block)
        if (inst->op == HD_IR_HELPER || inst->op == HD_IR_TRAP)
            return !block->loop || block->loop->header != block;
    return false;
}

static void branch_uniformly(hd_emitter *e, hd_ref condition)
{
    LLVMBasicBlockRef edges[] = {hd_new_block(e, "true"), hd_new_block(e, "false")};
    bool rare[] = {seems_rare(e->block->successors[0]), seems_rare(e->block->successors[1])};
    hd_branch(e, condition,
              rare[0] == rare[1] ? HD_EVEN
              : rare[0]          ? HD_RARELY
                                 : HD_USUALLY,
              edges[0], edges[1]);
    for (int side = 0; side < 2; side++) {
        LLVMPositionBuilderAtEnd(e->b, edges[side]);
        send_all_active(e, e->block->successors[side]);
    }
}

static void emit_terminator(hd_emitter *e, const hd_ir_inst *inst)
{
    switch (inst->op) {
    case HD_IR_JUMP:
        if (hd_jit_is_latch(e->block))
            hd_emit_loop_checks(e);
        send_all_active(e, e->block->successors[0]);
        break;
    case HD_IR_BRANCH:
        if (plan_of(e, e->block)->diverges)
            branch_divergently(e, hd_true_lanes(e, inst->operands[0]));
        else
            branch_uniformly(e, hd_base_at(e, inst->operands[0], 0));
        break;
    case HD_IR_RETURN:
        hd_emit_results(e, inst);
        LLVMBuildBr(e->b, check_of(e, first_waiting(e, e->block)));
        break;
    case HD_IR_TRAP:
        hd_emit_runtime(
            e, HD_JIT_TRAP,
            (hd_ref[]){e->warp,
                       hd_binary(e, LLVMAdd, hd_first_thread(e), hd_lowest_lane(e, e->mask)),
                       hd_word(inst->location), hd_word((uint32_t)inst->imm)});
        LLVMBuildUnreachable(e->b);
        break;
    default: exit_all_active(e);
    }
}

static bool blends(const hd_emitter *e, const hd_ir_inst *inst)
{
    return inst->op == HD_IR_HOLD && hd_jit_hold_blends(e->current, inst);
}

static void emit_instruction(hd_emitter *e, const hd_ir_inst *inst)
{
    uint32_t flags = hd_ir_ops[inst->op].flags;
    hd_debug_locate(e, inst->location);
    switch (inst->op) {
    case HD_IR_HOLD:
        hd_assign(e, inst, hd_reshape(e, inst->operands[0], inst),
                  blends(e, inst) ? e->mask : NULL);
        break;
    case HD_IR_GUARD: hd_emit_guard(e, inst); break;
    case HD_IR_LOAD:
    case HD_IR_STORE: hd_emit_load_or_store(e, inst); break;
    case HD_IR_ATOMIC: hd_emit_atomic(e, inst); break;
    case HD_IR_FENCE: hd_emit_fence(e, inst); break;
    case HD_IR_ACTIVE_MASK: hd_define(e, inst, (hd_value){{e->mask}}); break;
    case HD_IR_BARRIER: hd_emit_barrier(e, inst); break;
    case HD_IR_CALL: hd_emit_call(e, inst); break;
    case HD_IR_HELPER: hd_emit_helper(e, inst); break;
    default: /* phis are written by their edges, and results by their instruction */
        if (flags & HD_IR_PURE)
            hd_emit_pure(e, inst);
        else if (flags & HD_IR_MEETS)
            hd_emit_exchange(e, inst);
        else if (flags & HD_IR_ENDS)
            emit_terminator(e, inst);
    }
}

/* A block is skipped when it has no lanes. Nothing then uses its values, but LLVM sees a path on
 * which their slots still hold the last round's, and would keep all those alive round the loop.
 * So at the header they are made undefined, apart from those that the loop really carries. */
static void forget_last_round(hd_emitter *e, const hd_ir_loop *loop)
{
    for (uint32_t i = loop->header->index; i <= loop->last->index; i++) {
        HD_IR_FOR_INSTS (inst, e->current->function->blocks.items[i]) {
            bool carried = inst->op == HD_IR_PHI ? inst->block == loop->header
                                                 : blends(e, inst) && inst->imm <= loop->depth;
            if (!carried)
                hd_forget(e, inst);
        }
    }
}

static void emit_block(hd_emitter *e, const hd_ir_block *block)
{
    const hd_block_code *code = &e->blocks[block->index];
    e->block = block;
    LLVMPositionBuilderAtEnd(e->b, code->check);
    hd_debug_locate(e, block->first->location);
    hd_ref lanes = hd_mask_is_full(e) ? hd_word(HD_ALL_LANES) : hd_read_slot(e, code->waiting);
    LLVMBasicBlockRef skip = hd_new_block(e, "skip");
    hd_branch(e, hd_compare_const(e, LLVMIntNE, lanes, 0),
              seems_rare(block) && plan_of(e, block)->frontier.count ? HD_RARELY : HD_EVEN,
              code->run, skip);
    LLVMPositionBuilderAtEnd(e->b, skip);
    hd_write_slot(e, code->waiting, hd_word(0));
    LLVMBuildBr(e->b, check_of(e, first_waiting(e, block)));

    LLVMPositionBuilderAtEnd(e->b, code->run);
    e->mask = hd_mask_is_full(e) ? hd_word(HD_ALL_LANES) : hd_read_slot(e, code->waiting);
    hd_write_slot(e, code->waiting, hd_word(0));
    if (block->loop && block->loop->header == block)
        forget_last_round(e, block->loop);
    HD_IR_FOR_INSTS (inst, block)
        emit_instruction(e, inst);
}

/* Starts at the builder's position, and leaves it where every lane has finished. */
void hd_emit_body(hd_emitter *e, hd_ref mask)
{
    const hd_ir_function *function = e->current->function;
    e->blocks = HD_NEW_ARRAY(e->arena, hd_block_code, function->blocks.count);
    hd_make_slots(e);
    hd_group_guards(e);
    HD_IR_FOR_BLOCKS (block, function) {
        hd_block_code *code = &e->blocks[block->index];
        code->check = hd_new_block(e, hd_arena_printf(e->arena, "check%u", block->index));
        code->run = hd_new_block(e, hd_arena_printf(e->arena, "block%u", block->index));
        code->waiting = hd_new_slot(e, e->i32);
        if (plan_of(e, block)->polling) {
            code->rounds = hd_new_slot(e, e->i32);
            code->last_mask = hd_new_slot(e, e->i32);
        }
        hd_write_slot(e, code->waiting, block->index ? hd_word(0) : mask);
        if (e->plan->waits || function->index)
            continue;
        HD_IR_FOR_INSTS (inst, block)
            hd_forget(e, inst); /* the last warp's */
    }
    e->done = hd_new_block(e, "done");
    LLVMBuildBr(e->b, e->blocks[0].run);
    HD_IR_FOR_BLOCKS (block, function)
        emit_block(e, block);
    LLVMPositionBuilderAtEnd(e->b, e->done);
}
