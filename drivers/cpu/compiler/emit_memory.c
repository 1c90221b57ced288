/* Loads and stores: choosing between scalars, spans, gathers and a lane at a time. */
#include "drivers/cpu/compiler/emit_access.h"

void hd_emit_ordering(hd_emitter *e)
{
    hd_assembly(e, "", "~{memory}", NULL);
}

/* x86 keeps every order but a store before a later load, and a block has one host thread. */
void hd_emit_fence(hd_emitter *e, const hd_ir_inst *inst)
{
    if (inst->imm != HD_IR_SCOPE_BLOCK &&
        (inst->order == HD_IR_SEQ_CST || inst->order == HD_IR_WEAK))
        hd_assembly(e, "lock orl $$0, -8(%rsp)", "~{memory},~{flags}", NULL);
    else
        hd_emit_ordering(e);
}

/* All of one lane's values. */
static LLVMTypeRef lane_type(const hd_access *access)
{
    LLVMTypeRef element = hd_scalar_type(access->type);
    return access->count == 1 ? element : LLVMVectorType(element, access->count);
}

/* LLVM does not divide a volatile access that the processor can make in one piece. */
static hd_ref in_one_piece(const hd_access *access, hd_ref instruction)
{
    LLVMSetVolatile(instruction, access->inst->order != HD_IR_WEAK);
    return instruction;
}

static void load_flat(hd_emitter *e, const hd_access *access)
{
    const hd_ir_inst *inst = access->inst;
    uint32_t group = hd_shape_of(e, inst->next)->group;
    LLVMTypeRef element = hd_scalar_type(access->type);
    hd_value values[HD_WIDEST_ACCESS] = {{{0}}};
    for (uint32_t first = 0; first < HD_WARP_SIZE; first += group) {
        hd_ref pointer = hd_pointer_at(e, inst, first), whole = NULL;
        if (group < HD_WARP_SIZE && !hd_mask_is_full(e) &&
            !hd_is_all_readable(e, access, hd_shape_of(e, inst->operands[0]))) {
            hd_ref lanes = hd_binary_const(e, LLVMAnd, e->mask, hd_low_bits(group) << first);
            pointer = hd_select(e, hd_compare_const(e, LLVMIntNE, lanes, 0), pointer,
                                hd_scratch(e, 0, access->size * access->count));
        }
        if (inst->order != HD_IR_WEAK)
            whole = in_one_piece(access, hd_load(e, lane_type(access), pointer));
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

static void store_uniform(hd_emitter *e, const hd_access *access)
{
    hd_ref leading = hd_intrinsic(e, "llvm.ctlz", (hd_ref[]){e->mask, hd_constant(e->i1, 1)}, 2);
    hd_ref highest = hd_binary_const(e, LLVMXor, leading, HD_WARP_SIZE - 1);
    hd_ref data = LLVMGetPoison(lane_type(access));
    for (uint32_t i = 0; i < access->count; i++) {
        hd_ref value = hd_value_in_lane(e, access->inst->operands[1 + i], highest);
        data =
            access->count == 1 ? value : LLVMBuildInsertElement(e->b, data, value, hd_word(i), "");
    }
    in_one_piece(access, hd_store(e, data, hd_pointer_at(e, access->inst, 0)));
}

static hd_spans evenly_spaced(uint32_t stride, uint32_t group)
{
    hd_spans spans = {.group = group};
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
        spans.offsets[lane] = lane % group * stride;
    return spans;
}

static void move_by_lane(hd_emitter *e, const hd_access *access, const hd_addresses *addresses)
{
    uint32_t lane_bytes = access->size * access->count;
    LLVMTypeRef index_type = LLVMGetElementType(LLVMTypeOf(addresses->indices));
    hd_ref indices = hd_scratch(e, 0, sizeof(hd_lanes));
    hd_spans buffer = evenly_spaced(lane_bytes, HD_WARP_SIZE);
    buffer.pointers[0] = hd_scratch(e, sizeof(hd_lanes), HD_WARP_SIZE * lane_bytes + 64);
    buffer.readable = true;
    hd_store(e, addresses->indices, indices);
    if (access->stores)
        hd_emit_spans(e, access, &buffer, true);
    hd_lane_loop loop = hd_for_lanes(e);
    hd_ref far = hd_address_at_index(
        e, addresses, hd_load(e, index_type, hd_element(e, index_type, indices, loop.lane)));
    hd_ref near = hd_element(e, LLVMArrayType2(e->i8, lane_bytes), buffer.pointers[0], loop.lane);
    if (access->stores)
        in_one_piece(access, hd_store(e, hd_load(e, lane_type(access), near), far));
    else
        hd_store(e, in_one_piece(access, hd_load(e, lane_type(access), far)), near);
    hd_end_for_lanes(e, &loop);
    if (!access->stores)
        hd_emit_spans(e, access, &buffer, true);
}

static hd_ref gather(hd_emitter *e, LLVMTypeRef type, hd_ref pointers)
{
    hd_ref arguments[] = {pointers, hd_word(1), hd_mask_to_lanes(e, e->mask), LLVMConstNull(type)};
    return hd_intrinsic_of(e, "llvm.masked.gather", (LLVMTypeRef[]){type, LLVMTypeOf(pointers)}, 2,
                           arguments, 4);
}

static void gather_or_scatter(hd_emitter *e, const hd_access *access, const hd_addresses *addresses)
{
    LLVMTypeRef type = hd_vector_type(access->type);
    hd_ref pointers = hd_address_at_index(e, addresses, addresses->indices);
    if (access->stores)
        hd_intrinsic_of(
            e, "llvm.masked.scatter", (LLVMTypeRef[]){type, LLVMTypeOf(pointers)}, 2,
            (hd_ref[]){access->values[0], pointers, hd_word(1), hd_mask_to_lanes(e, e->mask)}, 4);
    else
        hd_write_slot(e, access->values[0], gather(e, type, pointers));
}

static void move_scattered(hd_emitter *e, const hd_access *access, const hd_addresses *addresses)
{
    /* The instructions take as long for one lane as for all. */
    enum { MOST_LANES_ONE_BY_ONE = 8 };
    if (access->count > 1 || access->size < 4 || !e->target->avx512) {
        move_by_lane(e, access, addresses);
    } else if (hd_mask_is_full(e)) {
        gather_or_scatter(e, access, addresses);
    } else {
        hd_ref active = hd_intrinsic(e, "llvm.ctpop", &e->mask, 1);
        hd_conditional many =
            hd_if(e, hd_compare_const(e, LLVMIntUGT, active, MOST_LANES_ONE_BY_ONE), HD_EVEN);
        gather_or_scatter(e, access, addresses);
        hd_else(e, &many);
        move_by_lane(e, access, addresses);
        hd_end_if(e, &many);
    }
}

/* At constant offsets, a load and an insertion for each lane beat a gather. */
static void load_strided(hd_emitter *e, const hd_access *access)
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

/* Moves the spans if `fit` holds, which may be null for always. If there is an other case, that is
 * left open in `otherwise`, and the result is true. */
static bool try_spans(hd_emitter *e, const hd_access *access, const hd_spans *spans, hd_ref fit,
                      hd_odds odds, hd_conditional *otherwise)
{
    bool full = hd_mask_is_full(e);
    if (!full && !hd_spans_take_mask(e, access, spans)) {
        fit = fit ? hd_binary(e, LLVMAnd, fit, all_lanes_active(e)) : all_lanes_active(e);
        full = true;
    }
    if (fit)
        *otherwise = hd_if(e, fit, odds);
    if (!full && !spans->readable && !e->target->avx512) {
        /* AVX2's masks take work to make, and its masked stores are very slow on some processors.
         */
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

static void move_regular(hd_emitter *e, const hd_access *access, hd_spans *spans)
{
    const hd_ir_inst *address = access->inst->operands[0];
    hd_ref unwrapped = NULL;
    hd_conditional otherwise;
    if (hd_shape_of(e, address)->wraps)
        unwrapped = hd_compare_const(
            e, LLVMIntEQ, hd_binary(e, LLVMAnd, hd_wrapped_lanes(e, address), e->mask), 0);
    for (uint32_t first = 0; first < HD_WARP_SIZE; first += spans->group)
        spans->pointers[first / spans->group] = hd_pointer_at(e, access->inst, first);
    if (try_spans(e, access, spans, unwrapped, HD_USUALLY, &otherwise)) {
        hd_addresses addresses = hd_addresses_of(e, access->inst);
        move_by_lane(e, access, &addresses);
        hd_end_if(e, &otherwise);
    }
}

/* Whether the active lanes' indices rise by `step` from their group's first lane. */
static hd_ref indices_rise(hd_emitter *e, const hd_addresses *addresses, uint32_t group,
                           uint64_t step, hd_ref *firsts)
{
    LLVMTypeRef index_type = LLVMGetElementType(LLVMTypeOf(addresses->indices));
    int64_t steps[HD_WARP_SIZE];
    hd_ref fit = hd_constant(e->i1, 1);
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
        steps[lane] = (int64_t)(lane % group * step);
    for (uint32_t i = 0; i < HD_WARP_SIZE / group; i++) {
        firsts[i] = LLVMBuildExtractElement(e->b, addresses->indices, hd_word(i * group), "");
        if (step && index_type == e->i32)
            fit = hd_binary(
                e, LLVMAnd,
                hd_compare_const(e, LLVMIntSLE, firsts[i], INT32_MAX - (group - 1) * step), fit);
    }
    hd_ref expected = hd_binary(e, LLVMAdd, hd_spread(e, firsts, group),
                                hd_constant_vector(index_type, steps, HD_WARP_SIZE));
    hd_ref misfits = hd_lanes_to_mask(e, hd_compare(e, LLVMIntNE, addresses->indices, expected));
    return hd_binary(e, LLVMAnd,
                     hd_compare_const(e, LLVMIntEQ, hd_binary(e, LLVMAnd, misfits, e->mask), 0),
                     fit);
}

static void load_same_or_scattered(hd_emitter *e, const hd_access *access,
                                   const hd_addresses *addresses)
{
    hd_ref first;
    hd_conditional same = hd_if(e, indices_rise(e, addresses, HD_WARP_SIZE, 0, &first), HD_EVEN);
    hd_ref pointer = hd_address_at_index(e, addresses, first);
    for (uint32_t i = 0; i < access->count; i++) {
        hd_ref value =
            hd_load(e, hd_scalar_type(access->type), hd_offset(e, pointer, i * access->size));
        hd_write_slot(e, access->values[i], hd_splat(e, value, HD_WARP_SIZE));
    }
    hd_else(e, &same);
    move_scattered(e, access, addresses);
    hd_end_if(e, &same);
}

/* Loads from a window of 64 words near the first lane's, and picks each lane's word by a shuffle.
 */
static void load_nearby_or_scattered(hd_emitter *e, const hd_access *access,
                                     const hd_addresses *addresses)
{
    enum { WORDS = 2 * HD_WARP_SIZE, BYTES = 4 * WORDS };
    uint64_t per_word = 4 / addresses->scale;
    hd_ref first = LLVMBuildExtractElement(e->b, addresses->indices, hd_word(0), ""), lead, fit;
    if (access->inst->space == HD_IR_SHARED) {
        lead = hd_binary_const(e, LLVMURem, first, BYTES / 2);
        fit = hd_constant(e->i1, 1);
    } else {
        /* An aligned window lies in one page with the lanes' own words. The indices must not wrap
         * in it. */
        hd_ref address =
            LLVMBuildPtrToInt(e->b, hd_address_at_index(e, addresses, first), e->i32, "");
        lead = hd_binary_const(e, LLVMUDiv, hd_binary_const(e, LLVMURem, address, BYTES),
                               addresses->scale);
        fit =
            hd_compare_const(e, LLVMIntSLE, hd_binary(e, LLVMSub, first, lead), INT32_MAX - BYTES);
    }
    hd_ref start = hd_binary(e, LLVMSub, first, lead);
    hd_ref places = hd_binary(e, LLVMSub, addresses->indices, hd_splat(e, start, HD_WARP_SIZE));
    hd_ref strays = hd_binary_const(e, LLVMAnd, places, ~((WORDS - 1) * per_word));
    strays = hd_binary(e, LLVMAnd, hd_lanes_to_mask(e, hd_compare_const(e, LLVMIntNE, strays, 0)),
                       e->mask);
    hd_conditional near =
        hd_if(e, hd_binary(e, LLVMAnd, hd_compare_const(e, LLVMIntEQ, strays, 0), fit), HD_EVEN);
    hd_ref window = hd_address_at_index(e, addresses, start), halves[2];
    places = hd_binary_const(e, LLVMUDiv, places, per_word);
    for (int half = 0; half < 2; half++)
        halves[half] = hd_pick_words(
            e, hd_load(e, hd_vector_type(HD_IR_I32), hd_offset(e, window, half * BYTES / 2)),
            places);
    hd_ref words =
        hd_select(e, hd_compare_const(e, LLVMIntULT, places, HD_WARP_SIZE), halves[0], halves[1]);
    hd_write_slot(e, access->values[0],
                  LLVMBuildBitCast(e->b, words, hd_vector_type(access->type), ""));
    hd_else(e, &near);
    move_scattered(e, access, addresses);
    hd_end_if(e, &near);
}

/* What the analysis could not prove often holds all the same, and is cheap to test. */
static void move_varying(hd_emitter *e, const hd_access *access)
{
    hd_addresses addresses = hd_addresses_of(e, access->inst);
    uint32_t row = e->plan->shape.block[0], lane_bytes = access->size * access->count;
    hd_conditional otherwise;
    /* Consecutive indices may pick a field from each of a row of structures. */
    uint64_t stride = HD_MAX(lane_bytes, addresses.scale);
    hd_spans spans = evenly_spaced((uint32_t)stride, row == 8 || row == 16 ? row : HD_WARP_SIZE);
    bool tested = stride % addresses.scale == 0 && hd_spans_are_possible(e, access, &spans);
    if (tested) {
        hd_ref fit =
            indices_rise(e, &addresses, spans.group, stride / addresses.scale, spans.pointers);
        for (uint32_t i = 0; i < HD_WARP_SIZE / spans.group; i++)
            spans.pointers[i] = hd_address_at_index(e, &addresses, spans.pointers[i]);
        try_spans(e, access, &spans, fit, HD_EVEN, &otherwise);
    }
    if (access->stores)
        move_scattered(e, access, &addresses);
    else if (e->target->avx2 && lane_bytes == 4 && access->count == 1 && 4 % addresses.scale == 0 &&
             LLVMTypeOf(addresses.indices) == hd_vector_type(HD_IR_I32))
        load_nearby_or_scattered(e, access, &addresses);
    else
        load_same_or_scattered(e, access, &addresses);
    if (tested)
        hd_end_if(e, &otherwise);
}

static void move_vectors(hd_emitter *e, hd_access *access)
{
    const hd_ir_inst *inst = access->inst;
    const hd_shape *address = hd_shape_of(e, inst->operands[0]);
    /* A span's registers may divide a lane's values. */
    bool indivisible =
        inst->order != HD_IR_WEAK && inst->space != HD_IR_SHARED && access->count > 1;
    for (uint32_t i = 0; i < access->count; i++)
        access->values[i] = access->stores ? hd_vector_of(e, inst->operands[1 + i])
                                           : hd_new_slot(e, hd_vector_type(access->type));
    hd_spans spans;
    if (!indivisible && !hd_shape_is_regular(address)) {
        move_varying(e, access);
    } else if (!indivisible && hd_plan_spans(e, access, address, &spans)) {
        move_regular(e, access, &spans);
    } else if (hd_shape_is_regular(address) && !address->wraps && !access->stores &&
               access->count == 1 && hd_mask_is_full(e)) {
        load_strided(e, access);
    } else {
        hd_addresses addresses = hd_addresses_of(e, inst);
        move_scattered(e, access, &addresses);
    }
    for (uint32_t i = 0; i < inst->result_count; i++)
        hd_define(e, hd_ir_result(inst, i), (hd_value){{hd_read_slot(e, access->values[i])}});
}

/* Old warp-synchronous code expects the parts of a split warp to keep in step. */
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
    hd_access access = {
        inst,   type, hd_ir_bits(type) / 8, stores ? inst->operand_count - 1 : inst->result_count,
        stores, {0}};
    if (inst->order == HD_IR_VOLATILE && e->plan->may_split &&
        (inst->space == HD_IR_SHARED || inst->space == HD_IR_GENERIC))
        let_other_parts_run(e);
    if (inst->order != HD_IR_WEAK)
        hd_emit_ordering(e);
    if (!stores && hd_shape_is_regular(hd_shape_of(e, inst->next)))
        load_flat(e, &access);
    else if (hd_shape_is_uniform(hd_shape_of(e, inst->operands[0])))
        store_uniform(e, &access);
    else
        move_vectors(e, &access);
    if (inst->order != HD_IR_WEAK)
        hd_emit_ordering(e);
}
