/* Loads and stores whose lanes are far apart, or whose pattern is known only at run time. */
#include "drivers/cpu/compiler/emit/access.h"

static hd_spans evenly_spaced(uint32_t stride, uint32_t group)
{
    hd_spans spans = {.group = group};
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
        spans.offsets[lane] = lane % group * stride;
    return spans;
}

/* The way that always works: a loop copies each active lane's bytes between its address and a
 * buffer on the stack, and the buffer is moved as one span. */
void hd_move_by_lane(hd_emitter *e, const hd_vector_access *access, const hd_addresses *addresses)
{
    uint32_t lane_bytes = access->size * access->count;
    LLVMTypeRef index_type = LLVMGetElementType(LLVMTypeOf(addresses->indices));
    hd_ref indices = hd_scratch(e, 0, sizeof(hd_lanes));
    hd_spans buffer = evenly_spaced(lane_bytes, HD_WARP_SIZE);
    buffer.pointers[0] =
        hd_scratch(e, sizeof(hd_lanes), HD_WARP_SIZE * lane_bytes + HD_WIDEST_VECTOR_BYTES);
    buffer.readable = true;
    hd_store(e, addresses->indices, indices);
    if (access->stores)
        hd_emit_spans(e, access, &buffer, true);
    hd_lane_loop loop = hd_for_lanes(e);
    hd_ref far = hd_address_at_index(
        e, addresses, hd_load(e, index_type, hd_element(e, index_type, indices, loop.lane)));
    hd_ref near = hd_element(e, LLVMArrayType2(e->i8, lane_bytes), buffer.pointers[0], loop.lane);
    if (access->stores)
        hd_in_one_piece(access, hd_store(e, hd_load(e, hd_lane_type(access), near), far));
    else
        hd_store(e, hd_in_one_piece(access, hd_load(e, hd_lane_type(access), far)), near);
    hd_end_for_lanes(e, &loop);
    if (!access->stores)
        hd_emit_spans(e, access, &buffer, true);
}

/* How many operations deep the guesses below look into an index. */
enum { MOST_DEPTH = 8 };

/* Whether each row of a two-dimensional block has the same values as the others in its warp, as
 * an index that depends on threadIdx.x but not on threadIdx.y does. */
static bool repeats_by_row(const hd_emitter *e, const hd_ir_inst *value, uint32_t row,
                           unsigned depth)
{
    const hd_shape *shape = hd_shape_of(e, value);
    if (hd_shape_is_regular(shape)) {
        bool repeats = shape->group == HD_WARP_SIZE && !shape->wraps;
        for (uint32_t lane = row; lane < HD_WARP_SIZE; lane++)
            repeats &= hd_shape_offset(shape, lane) == hd_shape_offset(shape, lane - row);
        return repeats;
    }
    bool repeats = depth && value->operand_count && (hd_ir_ops[value->op].flags & HD_IR_PURE) &&
                   value->op != HD_IR_PHI && value->op != HD_IR_HOLD && value->op != HD_IR_RESULT;
    for (uint32_t i = 0; repeats && i < value->operand_count; i++)
        repeats = repeats_by_row(e, value->operands[i], row, depth - 1);
    return repeats;
}

/* A gather's time goes by its length, so this makes it short where it can. If the rows repeat,
 * it gathers one row, for the lanes that are active in any row, and copies that to the others. A
 * block of up to 16 threads needs only half a warp. */
static void gather(hd_emitter *e, const hd_vector_access *access, const hd_addresses *addresses)
{
    const uint32_t *size = e->plan->shape.block;
    uint32_t row = size[0], threads = size[0] * size[1] * size[2];
    if ((row != 8 && row != 16) || !repeats_by_row(e, addresses->source, row, MOST_DEPTH))
        row = threads <= HD_WARP_SIZE / 2 ? HD_WARP_SIZE / 2 : HD_WARP_SIZE;
    hd_ref mask = e->mask;
    for (uint32_t distance = row; distance < HD_WARP_SIZE; distance *= 2)
        mask = hd_binary(e, LLVMOr, mask, hd_binary_const(e, LLVMLShr, mask, distance));
    LLVMTypeRef type = LLVMVectorType(hd_scalar_type(access->type), row);
    hd_ref pointers = hd_address_at_index(e, addresses, hd_slice(e, addresses->indices, 0, row));
    hd_ref values =
        hd_masked_load(e, type, pointers, hd_slice(e, hd_mask_to_lanes(e, mask), 0, row));
    hd_write_slot(
        e, access->values[0],
        hd_concatenate(e, (hd_ref[]){values, values, values, values}, HD_WARP_SIZE / row));
}

static void scatter(hd_emitter *e, const hd_vector_access *access, const hd_addresses *addresses)
{
    hd_ref pointers = hd_address_at_index(e, addresses, addresses->indices);
    hd_masked_store(e, access->values[0], pointers, hd_mask_to_lanes(e, e->mask));
}

/* For a whole warp, on a processor that cannot scatter: 32 stores in a row. That is quicker than
 * a loop, but slower to compile. */
static void store_unrolled(hd_emitter *e, const hd_vector_access *access,
                           const hd_addresses *addresses)
{
    const hd_shape *shape = hd_shape_of(e, access->inst->operands[0]);
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
        hd_ref pointer = hd_shape_is_regular(shape) && !shape->wraps
                             ? hd_pointer_at(e, access->inst, lane)
                             : hd_address_at_index(e, addresses,
                                                   LLVMBuildExtractElement(e->b, addresses->indices,
                                                                           hd_word(lane), ""));
        hd_store(e, LLVMBuildExtractElement(e->b, access->values[0], hd_word(lane), ""), pointer);
    }
}

static void move_together(hd_emitter *e, const hd_vector_access *access,
                          const hd_addresses *addresses)
{
    if (!access->stores)
        gather(e, access, addresses);
    else if (e->target->scatters)
        scatter(e, access, addresses);
    else
        store_unrolled(e, access, addresses);
}

void hd_move_scattered(hd_emitter *e, const hd_vector_access *access, const hd_addresses *addresses)
{
    /* A gather or a scatter takes as long for one lane as for all, so a loop is quicker for a
     * few. Stores are unrolled only for a whole warp, since they have no mask, and only in a
     * function of up to so many instructions, where compile time is of little concern. */
    enum { MOST_LANES_ONE_BY_ONE = 8, SMALL_FUNCTION = 1000 };
    bool unrolls = access->stores && !e->target->scatters;
    if (access->count > 1 || access->size < 4 || !e->target->gathers ||
        (unrolls && e->current->function->inst_count > SMALL_FUNCTION)) {
        hd_move_by_lane(e, access, addresses);
    } else if (hd_mask_is_full(e)) {
        move_together(e, access, addresses);
    } else {
        hd_ref active = hd_intrinsic(e, "llvm.ctpop", &e->mask, 1);
        hd_conditional many =
            hd_if(e,
                  hd_compare_const(e, LLVMIntUGT, active,
                                   unrolls ? HD_WARP_SIZE - 1 : MOST_LANES_ONE_BY_ONE),
                  HD_EVEN);
        move_together(e, access, addresses);
        hd_else(e, &many);
        hd_move_by_lane(e, access, addresses);
        hd_end_if(e, &many);
    }
}

/* Whether the index has a term such as threadIdx.x * width, with a factor that is known only at
 * run time. Its lanes are hardly ever equal or close, so testing for that would waste time. */
static bool seems_strided(const hd_emitter *e, const hd_ir_inst *index, unsigned depth)
{
    bool sums = index->op == HD_IR_ADD || index->op == HD_IR_SEXT || index->op == HD_IR_ZEXT;
    for (uint32_t i = 0; depth && i < index->operand_count; i++) {
        const hd_shape *shape = hd_shape_of(e, index->operands[i]);
        if (sums ? !hd_shape_is_regular(shape) && seems_strided(e, index->operands[i], depth - 1)
                 : index->op == HD_IR_MUL && hd_shape_offset(shape, 1) &&
                       hd_shape_is_uniform(hd_shape_of(e, index->operands[!i])))
            return true;
    }
    return false;
}

/* Whether the active lanes' indices rise by `step` from their group's first lane, without
 * wrapping. Leaves those first indices in `firsts`. */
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

/* Where all the lanes turn out to have one address, as in the first steps of a binary search,
 * one load serves. */
static void load_same_or_scattered(hd_emitter *e, const hd_vector_access *access,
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
    hd_move_scattered(e, access, addresses);
    hd_end_if(e, &same);
}

/* The bits that may be set in a value. */
static uint64_t possible_bits(const hd_ir_inst *value)
{
    hd_ir_inst *const *in = value->operands;
    bool by_constant = value->operand_count == 2 && in[1]->op == HD_IR_CONST;
    if (value->op == HD_IR_ZEXT)
        return possible_bits(in[0]);
    if (by_constant && value->op == HD_IR_AND)
        return in[1]->imm;
    return hd_low_bits(hd_ir_bits(value->type));
}

/* Whether an index can be only one of two things in a warp, as `c ? 8 : 0` and `n & 8` can. */
static bool has_two_values(const hd_emitter *e, const hd_ir_inst *index)
{
    if (index->op != HD_IR_SELECT)
        return hd_is_power_of_two(possible_bits(index));
    return hd_shape_is_uniform(hd_shape_of(e, index->operands[1])) &&
           hd_shape_is_uniform(hd_shape_of(e, index->operands[2]));
}

/* Loads from the first active lane's address and from the first that differs, and selects. Math
 * libraries do this to choose between two rows of coefficients, such as the sine's and the
 * cosine's. */
static void load_one_of_two(hd_emitter *e, const hd_vector_access *access,
                            const hd_addresses *addresses)
{
    hd_ref indices = addresses->indices, pointers[2];
    hd_ref first = LLVMBuildExtractElement(e->b, indices, hd_lowest_lane(e, e->mask), "");
    hd_ref differs = hd_compare(e, LLVMIntNE, indices, hd_splat(e, first, HD_WARP_SIZE));
    hd_ref others = hd_binary(e, LLVMAnd, hd_lanes_to_mask(e, differs), e->mask);
    others = hd_select(e, hd_compare_const(e, LLVMIntNE, others, 0), others, e->mask);
    pointers[0] = hd_address_at_index(e, addresses, first);
    pointers[1] = hd_address_at_index(
        e, addresses, LLVMBuildExtractElement(e->b, indices, hd_lowest_lane(e, others), ""));
    for (uint32_t i = 0; i < access->count; i++) {
        hd_ref values[2];
        for (int n = 0; n < 2; n++)
            values[n] = hd_splat(e,
                                 hd_load(e, hd_scalar_type(access->type),
                                         hd_offset(e, pointers[n], i * access->size)),
                                 HD_WARP_SIZE);
        hd_write_slot(e, access->values[i], hd_select(e, differs, values[1], values[0]));
    }
}

/* A lookup in a small table, or a[i ^ j], keeps all its lanes close together. So this takes a
 * window of 64 words around the first lane's, and if every active lane is in it, loads it whole
 * and picks each lane's word by a shuffle, which is quicker than a gather. `lead` is the
 * distance from the window's start to the first lane, in indices. */
static void load_nearby_or_scattered(hd_emitter *e, const hd_vector_access *access,
                                     const hd_addresses *addresses)
{
    enum { WORDS = 2 * HD_WARP_SIZE, BYTES = 4 * WORDS };
    uint64_t per_word = 4 / addresses->scale;
    hd_ref first = LLVMBuildExtractElement(e->b, addresses->indices, hd_word(0), ""), lead, fit;
    if (access->inst->space == HD_IR_SHARED) {
        /* The margins make any window safe. One that starts at a multiple of half its size
         * leaves at least 32 words from the first lane's on. */
        lead = hd_binary_const(e, LLVMURem, first, BYTES / 2);
        fit = hd_constant(e->i1, 1);
    } else {
        /* A window that is aligned to its size lies in one page with the lanes' own words, so
         * reading it cannot fault. The indices must not wrap in it. */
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
        halves[half] = hd_target_pick_words(
            e, hd_load(e, hd_vector_type(HD_IR_I32), hd_offset(e, window, half * BYTES / 2)),
            places);
    hd_ref words =
        hd_select(e, hd_compare_const(e, LLVMIntULT, places, HD_WARP_SIZE), halves[0], halves[1]);
    hd_write_slot(e, access->values[0],
                  LLVMBuildBitCast(e->b, words, hd_vector_type(access->type), ""));
    hd_else(e, &near);
    hd_move_scattered(e, access, addresses);
    hd_end_if(e, &near);
}

/* What the analysis could not prove often holds all the same, and is cheap to test. So the code
 * tries, in this order: consecutive addresses, as in a[index[i]] where the indices count up;
 * nearby or equal ones, for a load; and last a gather, a scatter or a loop. */
void hd_move_varying(hd_emitter *e, const hd_vector_access *access)
{
    hd_addresses addresses = hd_addresses_of(e, access->inst);
    if (!access->stores && has_two_values(e, addresses.source)) {
        load_one_of_two(e, access, &addresses);
        return;
    }
    uint32_t row = e->plan->shape.block[0], lane_bytes = access->size * access->count;
    hd_conditional otherwise;
    /* Consecutive indices may pick a field from each of a row of structures, and then step by
     * the structure's size. In a block that is 8 or 16 wide, each row is tested by itself. */
    uint64_t stride = HD_MAX(lane_bytes, addresses.scale);
    hd_spans spans = evenly_spaced((uint32_t)stride, row == 8 || row == 16 ? row : HD_WARP_SIZE);
    spans.readable = spans.group == HD_WARP_SIZE && hd_is_within_margins(e, access, spans.offsets);
    bool tested = stride % addresses.scale == 0 && hd_spans_are_possible(e, access, &spans);
    if (tested) {
        hd_ref fit =
            indices_rise(e, &addresses, spans.group, stride / addresses.scale, spans.pointers);
        for (uint32_t i = 0; i < HD_WARP_SIZE / spans.group; i++)
            spans.pointers[i] = hd_address_at_index(e, &addresses, spans.pointers[i]);
        hd_try_spans(e, access, &spans, fit, HD_EVEN, &otherwise);
    }
    if (access->stores || seems_strided(e, addresses.source, MOST_DEPTH))
        hd_move_scattered(e, access, &addresses);
    else if (e->target->picks_words && lane_bytes == 4 && access->count == 1 &&
             4 % addresses.scale == 0 && LLVMTypeOf(addresses.indices) == hd_vector_type(HD_IR_I32))
        load_nearby_or_scattered(e, access, &addresses);
    else
        load_same_or_scattered(e, access, &addresses);
    if (tested)
        hd_end_if(e, &otherwise);
}
