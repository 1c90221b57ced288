/* Loads and stores: choosing between scalars, spans, gathers and a lane at a time. */
#include "drivers/cpu/compiler/emit/access.h"

/* All of one lane's values. */
LLVMTypeRef hd_lane_type(const hd_vector_access *access)
{
    LLVMTypeRef element = hd_scalar_type(access->type);
    return access->count == 1 ? element : LLVMVectorType(element, access->count);
}

/* Other threads must see an ordered access whole. Marking it volatile keeps LLVM from dividing
 * what the processor can do in one piece. */
hd_ref hd_in_one_piece(const hd_vector_access *access, hd_ref instruction)
{
    LLVMSetVolatile(instruction, access->inst->order != HD_IR_WEAK);
    return instruction;
}

/* The address of a group with no active lane may be anything, so `harmless` takes its place. */
static hd_ref unless_idle(hd_emitter *e, uint32_t first, uint32_t group, hd_ref pointer,
                          hd_ref harmless)
{
    hd_ref lanes = hd_binary_const(e, LLVMAnd, e->mask, hd_low_bits(group) << first);
    return hd_select(e, hd_compare_const(e, LLVMIntNE, lanes, 0), pointer, harmless);
}

/* The address is the same within each group of lanes, so one scalar load serves a group. */
static void load_flat(hd_emitter *e, const hd_vector_access *access)
{
    const hd_ir_inst *inst = access->inst;
    uint32_t group = hd_shape_of(e, inst->next)->group;
    LLVMTypeRef element = hd_scalar_type(access->type);
    hd_value values[HD_WIDEST_ACCESS] = {{{0}}};
    for (uint32_t first = 0; first < HD_WARP_SIZE; first += group) {
        hd_ref pointer = hd_pointer_at(e, inst, first), whole = NULL;
        if (group < HD_WARP_SIZE && !hd_mask_is_full(e) &&
            !hd_is_all_readable(e, access, hd_shape_of(e, inst->operands[0])))
            pointer = unless_idle(e, first, group, pointer,
                                  hd_scratch(e, 0, access->size * access->count));
        if (inst->order != HD_IR_WEAK)
            whole = hd_in_one_piece(access, hd_load(e, hd_lane_type(access), pointer));
        for (uint32_t i = 0; i < access->count; i++) {
            hd_ref *part = &values[i].parts[first / group],
                   place = hd_offset(e, pointer, i * access->size);
            if (whole)
                *part = access->count == 1 ? whole
                                           : LLVMBuildExtractElement(e->b, whole, hd_word(i), "");
            else
                *part = inst->space == HD_IR_PARAM ? hd_load_invariant(e, element, place)
                                                   : hd_load(e, element, place);
        }
    }
    for (uint32_t i = 0; i < access->count; i++)
        hd_define(e, hd_ir_result(inst, i), values[i]);
}

/* All the lanes have one address, and the IR says that the highest active lane's value stays
 * there. */
static void store_uniform(hd_emitter *e, const hd_vector_access *access)
{
    hd_ref leading = hd_intrinsic(e, "llvm.ctlz", (hd_ref[]){e->mask, hd_constant(e->i1, 1)}, 2);
    hd_ref highest = hd_binary_const(e, LLVMXor, leading, HD_WARP_SIZE - 1);
    hd_ref data = LLVMGetPoison(hd_lane_type(access));
    for (uint32_t i = 0; i < access->count; i++) {
        hd_ref value = hd_value_in_lane(e, access->inst->operands[1 + i], highest);
        data =
            access->count == 1 ? value : LLVMBuildInsertElement(e->b, data, value, hd_word(i), "");
    }
    hd_in_one_piece(access, hd_store(e, data, hd_pointer_at(e, access->inst, 0)));
}

/* The lanes are too far apart for a span, as in a column of a matrix of known width. At constant
 * offsets, a load and an insertion for each lane beat a gather. */
static void load_strided(hd_emitter *e, const hd_vector_access *access)
{
    hd_ref vector = LLVMGetPoison(hd_vector_type(access->type));
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
        hd_ref value =
            hd_load(e, hd_scalar_type(access->type), hd_pointer_at(e, access->inst, lane));
        vector = LLVMBuildInsertElement(e->b, vector, value, hd_word(lane), "");
    }
    hd_write_slot(e, access->values[0], vector);
}

static hd_ref all_lanes_active(hd_emitter *e)
{
    return hd_compare_const(e, LLVMIntEQ, e->mask, HD_ALL_LANES);
}

bool hd_try_spans(hd_emitter *e, const hd_vector_access *access, const hd_spans *spans, hd_ref fit,
                  hd_odds odds, hd_conditional *otherwise)
{
    bool full = hd_mask_is_full(e);
    /* Spans that cannot be masked serve only when all the lanes turn out to be active. */
    if (!full && !hd_spans_take_mask(e, access, spans)) {
        fit = fit ? hd_binary(e, LLVMAnd, fit, all_lanes_active(e)) : all_lanes_active(e);
        full = true;
    }
    if (fit)
        *otherwise = hd_if(e, fit, odds);
    if (!full && (!spans->readable || access->stores) && !e->target->fast_masked_moves) {
        /* Masks are slow here, and most warps are whole, so those get code without one. */
        hd_conditional whole = hd_if(e, all_lanes_active(e), HD_USUALLY);
        hd_emit_spans(e, access, spans, true);
        hd_else(e, &whole);
        hd_emit_spans(e, access, spans, false);
        hd_end_if(e, &whole);
    } else {
        hd_emit_spans(e, access, spans, full);
    }
    if (fit)
        hd_else(e, otherwise);
    return fit != NULL;
}

/* Moves the spans, unless an index has wrapped in mid-warp (see shape.h), which breaks their
 * pattern. */
static void move_regular(hd_emitter *e, const hd_vector_access *access, hd_spans *spans)
{
    const hd_ir_inst *address = access->inst->operands[0];
    hd_ref unwrapped = NULL;
    hd_conditional otherwise;
    if (hd_shape_of(e, address)->wraps)
        unwrapped = hd_compare_const(
            e, LLVMIntEQ, hd_binary(e, LLVMAnd, hd_wrapped_lanes(e, address), e->mask), 0);
    const hd_shape *shape = hd_shape_of(e, address);
    bool may_stray = spans->readable && !hd_is_all_readable(e, access, shape);
    for (uint32_t first = 0; first < HD_WARP_SIZE; first += spans->group) {
        hd_ref pointer = hd_pointer_at(e, access->inst, first);
        if (may_stray)
            pointer = unless_idle(e, first - first % shape->group, shape->group, pointer,
                                  hd_shared_base(e));
        spans->pointers[first / spans->group] = pointer;
    }
    if (hd_try_spans(e, access, spans, unwrapped, HD_USUALLY, &otherwise)) {
        hd_addresses addresses = hd_addresses_of(e, access->inst);
        hd_move_by_lane(e, access, &addresses);
        hd_end_if(e, &otherwise);
    }
}

static void move_vectors(hd_emitter *e, hd_vector_access *access)
{
    const hd_ir_inst *inst = access->inst;
    const hd_shape *address = hd_shape_of(e, inst->operands[0]);
    /* An ordered access of several values must be seen whole, but a span could put a lane's
     * values in two registers. In shared memory nobody could notice. */
    bool indivisible =
        inst->order != HD_IR_WEAK && inst->space != HD_IR_SHARED && access->count > 1;
    for (uint32_t i = 0; i < access->count; i++)
        access->values[i] = access->stores ? hd_vector_of(e, inst->operands[1 + i])
                                           : hd_new_slot(e, hd_vector_type(access->type));
    hd_spans spans;
    if (!indivisible && !hd_shape_is_regular(address)) {
        hd_move_varying(e, access);
    } else if (!indivisible && hd_plan_spans(e, access, address, &spans)) {
        move_regular(e, access, &spans);
    } else if (hd_shape_is_regular(address) && !address->wraps && !access->stores &&
               access->count == 1 && hd_mask_is_full(e)) {
        load_strided(e, access);
    } else {
        hd_addresses addresses = hd_addresses_of(e, inst);
        hd_move_scattered(e, access, &addresses);
    }
    for (uint32_t i = 0; i < inst->result_count; i++)
        hd_define(e, hd_ir_result(inst, i), (hd_value){{hd_read_slot(e, access->values[i])}});
}

/* Code written before Volta expects a warp's lanes to keep in step over volatile shared memory,
 * as in a reduction's `s[t] += s[t + 16]; s[t] += s[t + 8];`. So the parts of a split warp take
 * turns at each such access. */
static void let_other_parts_run(hd_emitter *e)
{
    hd_ref lanes = hd_load(e, e->i32, HD_WARP_FIELD(e, lanes)),
           live = hd_load(e, e->i32, HD_WARP_FIELD(e, live));
    hd_conditional split = hd_if(e, hd_compare(e, LLVMIntNE, lanes, live), HD_RARELY);
    hd_emit_runtime(e, HD_JIT_YIELD, &e->warp);
    hd_end_if(e, &split);
}

void hd_emit_load_or_store(hd_emitter *e, const hd_ir_inst *inst)
{
    bool stores = inst->op == HD_IR_STORE;
    hd_ir_type type = stores ? inst->operands[1]->type : inst->next->type;
    hd_vector_access access = {
        inst,   type, hd_ir_bits(type) / 8, stores ? inst->operand_count - 1 : inst->result_count,
        stores, {0}};
    if (inst->order == HD_IR_VOLATILE && e->plan->may_split &&
        (inst->space == HD_IR_SHARED || inst->space == HD_IR_GENERIC))
        let_other_parts_run(e);
    hd_emit_order_before(e, inst);
    /* Running a thread at a time, a block with several rows reads a short piece of each, which
     * the processor does not recognize as a stream. */
    if (e->current->by_lane && e->plan->shape.block[1] > 1 && !e->block->loop)
        hd_prefetch_beyond(e, &access, hd_pointer_at(e, inst, 0), access.size);
    if (!stores && hd_shape_is_regular(hd_shape_of(e, inst->next)))
        load_flat(e, &access);
    else if (hd_shape_is_uniform(hd_shape_of(e, inst->operands[0])))
        store_uniform(e, &access);
    else
        move_vectors(e, &access);
    hd_emit_order_after(e, inst);
}
