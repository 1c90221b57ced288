/* Spans (see access.h). For a[2 * threadIdx.x] with floats, the warp's span is 63 elements,
 * rounded up to 64: a load reads them with a few wide instructions, and a constant shuffle keeps
 * the even ones. */
#include "drivers/cpu/compiler/emit/access.h"

#include <stdlib.h>

/* A span may hold up to this many elements for each that is wanted. So a[4 * threadIdx.x] is a
 * span, and a[8 * threadIdx.x] is not: its loads and shuffles would mostly move gaps. */
enum { MOST_SPREAD = 4, LONGEST_SPAN = HD_WARP_SIZE * HD_WIDEST_ACCESS };

/* One group's span, in elements. */
typedef struct span {
    int64_t start;                /* in bytes, from the group's first lane */
    uint32_t length;              /* rounded up to whole registers */
    bool dense;                   /* a full warp may touch every element */
    bool overlaps;                /* some element is several lanes' */
    bool in_order;                /* element n is lane n's */
    int64_t owners[LONGEST_SPAN]; /* a mask of lanes for each element */
} span;

static bool has_masked_moves(const hd_emitter *e, const hd_vector_access *access)
{
    return e->target->least_masked_bytes && access->size >= e->target->least_masked_bytes;
}

static uint32_t element_of(const hd_vector_access *access, const hd_spans *spans, const span *s,
                           uint32_t lane)
{
    return (uint32_t)((spans->offsets[lane] - s->start) / access->size);
}

/* Describes the span of the group that begins at lane `first`, or returns false if it is too
 * long. */
static bool measure(const hd_emitter *e, const hd_vector_access *access, const hd_spans *spans,
                    uint32_t first, span *s)
{
    int64_t most = 0,
            reach = (int64_t)HD_MIN(spans->group * access->count * MOST_SPREAD, LONGEST_SPAN) *
                    access->size;
    *s = (span){.dense = true, .in_order = access->count == 1};
    for (uint32_t lane = first; lane < first + spans->group; lane++) {
        int64_t offset = spans->offsets[lane];
        if (offset % access->size || offset > reach || offset < -reach)
            return false;
        s->start = HD_MIN(s->start, offset);
        most = HD_MAX(most, offset);
    }
    int64_t bytes = most - s->start + access->count * access->size;
    if (bytes > reach)
        return false;
    /* A short span takes the smallest part of a register that holds it. */
    uint32_t unit = e->target->vector_bytes;
    while (unit / 2 >= bytes)
        unit /= 2;
    /* With no way to mask them, a load reads the gaps between its lanes, which cannot fault
     * while all the lanes are active. It must not be rounded up past the last lane, where a page
     * may end. */
    bool reads_gaps = !access->stores && !spans->readable && !has_masked_moves(e, access);
    s->length = (uint32_t)hd_round_up((uint64_t)bytes, reads_gaps ? 1 : unit) / access->size;
    for (uint32_t lane = first; lane < first + spans->group; lane++) {
        uint32_t element = element_of(access, spans, s, lane);
        s->in_order &= element == lane - first;
        for (uint32_t i = 0; i < access->count; i++) {
            s->overlaps |= s->owners[element + i] != 0;
            s->owners[element + i] |= (int64_t)1 << lane;
        }
    }
    for (uint32_t i = 0; !reads_gaps && i < s->length; i++)
        s->dense &= s->owners[i] != 0;
    return s->length <= LONGEST_SPAN;
}

/* In registers moved, or 0 if the spans cannot be used. One store cannot give an element two
 * lanes' values, and gaps need a mask unless they may be read and written back. */
static uint32_t cost_of(const hd_emitter *e, const hd_vector_access *access, const hd_spans *spans)
{
    uint32_t cost = 0;
    for (uint32_t first = 0; first < HD_WARP_SIZE; first += spans->group) {
        span s;
        if (!measure(e, access, spans, first, &s) || (access->stores && s.overlaps) ||
            !(s.dense || spans->readable || has_masked_moves(e, access)))
            return 0;
        cost += (s.length * access->size + e->target->vector_bytes - 1) / e->target->vector_bytes;
    }
    return cost;
}

bool hd_spans_are_possible(const hd_emitter *e, const hd_vector_access *access,
                           const hd_spans *spans)
{
    return cost_of(e, access, spans) != 0;
}

/* Shared memory has margins, so whatever is near an active lane's address can be read. A lane is
 * near if it is within a quarter of a margin of its group's first: any two are then within half
 * of one, which leaves room for rounding up to registers.
 *
 * Only the running warp can change shared memory, so a store may load the span, blend its lanes
 * in and store it all. That is done unless masked stores are fast. */
bool hd_is_within_margins(const hd_emitter *e, const hd_vector_access *access,
                          const int64_t *offsets)
{
    bool near = true;
    for (uint32_t lane = 0; offsets && lane < HD_WARP_SIZE; lane++)
        near &= (uint64_t)(offsets[lane] + HD_SHARED_MARGIN / 4) < HD_SHARED_MARGIN / 2;
    return access->inst->space == HD_IR_SHARED &&
           !(access->stores && e->target->fast_masked_moves) && (near || hd_mask_is_full(e));
}

/* With several groups, one may have no active lane, and then its address may be anything. */
bool hd_is_all_readable(const hd_emitter *e, const hd_vector_access *access,
                        const hd_shape *address)
{
    return !address->wraps && hd_is_within_margins(e, access, address->offsets) &&
           (address->group == HD_WARP_SIZE || hd_mask_is_full(e));
}

/* Smaller groups can be cheaper. In tile[threadIdx.y][threadIdx.x] of a 16x16 block with rows of
 * 48 floats, one span of 64 floats covers the warp, but two of 16 move half as much. */
bool hd_plan_spans(const hd_emitter *e, const hd_vector_access *access, const hd_shape *address,
                   hd_spans *spans)
{
    uint32_t best = 0;
    /* Where masks are slow, it pays to point an idle group somewhere harmless (see
     * move_regular), so that no group needs one. */
    hd_spans trial = {.readable = e->target->fast_masked_moves
                                      ? hd_is_all_readable(e, access, address)
                                      : !address->wraps &&
                                            hd_is_within_margins(e, access, address->offsets)};
    for (trial.group = address->group; trial.group >= HD_SMALLEST_SPAN_GROUP; trial.group /= 2) {
        for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
            trial.offsets[lane] =
                hd_sign_extend((uint64_t)hd_shape_offset(address, lane) -
                                   (uint64_t)hd_shape_offset(address, lane - lane % trial.group),
                               address->bits);
        uint32_t cost = cost_of(e, access, &trial);
        if (cost && (!best || cost < best)) {
            best = cost;
            *spans = trial;
        }
    }
    return best != 0;
}

bool hd_spans_take_mask(const hd_emitter *e, const hd_vector_access *access, const hd_spans *spans)
{
    return spans->readable || has_masked_moves(e, access);
}

/* The elements that may be touched, or null for all. An element is in use if one of its owners
 * is active. Where each has just one owner, testing for equality says the same, and takes one
 * instruction less. */
static hd_ref elements_in_use(hd_emitter *e, const hd_vector_access *access, const hd_spans *spans,
                              const span *s, uint32_t first, bool full)
{
    if ((spans->readable && !access->stores) || (full && s->dense))
        return NULL;
    if (s->in_order && s->dense && e->target->mask_registers)
        return hd_slice(e, hd_mask_to_lanes(e, e->mask), first, s->length);
    hd_ref mask = hd_splat(e, full ? hd_word(HD_ALL_LANES) : e->mask, s->length);
    hd_ref owners = hd_constant_vector(e->i32, s->owners, s->length);
    if (s->dense && !s->overlaps)
        return hd_compare(e, LLVMIntEQ, hd_binary(e, LLVMAnd, mask, owners), owners);
    return hd_compare_const(e, LLVMIntNE, hd_binary(e, LLVMAnd, mask, owners), 0);
}

static void store_span(hd_emitter *e, const hd_vector_access *access, const hd_spans *spans,
                       const span *s, uint32_t first, hd_ref pointer, hd_ref in_use)
{
    int64_t picks[LONGEST_SPAN];
    for (uint32_t i = 0; i < s->length; i++)
        picks[i] = -1;
    for (uint32_t lane = first; lane < first + spans->group; lane++)
        for (uint32_t i = 0; i < access->count; i++)
            picks[element_of(access, spans, s, lane) + i] = i * HD_WARP_SIZE + lane;
    hd_ref data = hd_permute(e, hd_concatenate(e, access->values, access->count), picks, s->length);
    if (in_use && spans->readable) {
        hd_ref old = hd_load(e, LLVMTypeOf(data), pointer);
        hd_store(e, hd_select(e, in_use, data, old), pointer);
    } else if (in_use) {
        hd_masked_store(e, data, pointer, in_use);
    } else {
        hd_store(e, data, pointer);
    }
}

static hd_ref load_span(hd_emitter *e, const hd_vector_access *access, const span *s,
                        hd_ref pointer, hd_ref in_use)
{
    LLVMTypeRef type = LLVMVectorType(hd_scalar_type(access->type), s->length);
    if (!in_use)
        return hd_load(e, type, pointer);
    return hd_masked_load(e, type, pointer, in_use);
}

/* Whether the block's accesses probably meet new memory. Straight-line code and outermost loops
 * do. A nested loop mostly goes over data that it has just used, unless it is copying a tile to
 * shared memory. */
static bool seems_to_stream(const hd_ir_block *block)
{
    bool fills_tile = false;
    HD_IR_FOR_INSTS (inst, block)
        fills_tile |= inst->op == HD_IR_STORE && inst->space == HD_IR_SHARED;
    return fills_tile || !block->loop || block->loop->depth == 1;
}

/* Whether an earlier load in the block is less than a cache line away, as a[i - 1] is from a[i].
 * Its prefetch serves for this access too. The search is short, to keep compile time linear. */
static bool follows_a_neighbour(const hd_ir_inst *access)
{
    enum { LOOK_BACK = 64 };
    int64_t offset, other;
    const hd_ir_inst *base = hd_split_constant(access->operands[0], &offset), *inst = access->prev;
    for (int i = 0; inst && i < LOOK_BACK; i++, inst = inst->prev)
        if (inst->op == HD_IR_LOAD && hd_split_constant(inst->operands[0], &other) == base &&
            llabs(offset - other) < HD_CACHE_LINE_BYTES)
            return true;
    return false;
}

/* The next warps and blocks nearly always want the memory just beyond. A processor follows only
 * a few streams by itself, fewer than a tile's rows or a grid-stride loop make. So this fetches
 * what the third warp from now will want. For narrow spans that would be too close to arrive in
 * time, so the distance has a minimum. */
void hd_prefetch_beyond(hd_emitter *e, const hd_vector_access *access, hd_ref pointer,
                        uint32_t bytes)
{
    enum { LEAST_DISTANCE = 256 };
    uint32_t distance = HD_MAX(LEAST_DISTANCE, 3 * bytes);
    if (access->inst->space != HD_IR_GLOBAL || !seems_to_stream(e->block) ||
        follows_a_neighbour(access->inst))
        return;
    /* The constants ask for a read of data, into every level of the cache. */
    for (uint32_t at = 0; at < bytes; at += HD_CACHE_LINE_BYTES)
        hd_intrinsic(
            e, "llvm.prefetch",
            (hd_ref[]){hd_offset(e, pointer, distance + at), hd_word(0), hd_word(3), hd_word(1)},
            4);
}

void hd_emit_spans(hd_emitter *e, const hd_vector_access *access, const hd_spans *spans, bool full)
{
    hd_ref pieces[HD_WIDEST_ACCESS][HD_COUNT(spans->pointers)];
    for (uint32_t first = 0; first < HD_WARP_SIZE; first += spans->group) {
        span s;
        measure(e, access, spans, first, &s);
        hd_ref pointer = hd_offset(e, spans->pointers[first / spans->group], s.start);
        if (!spans->readable)
            hd_prefetch_beyond(e, access, pointer, s.length * access->size);
        hd_ref in_use = elements_in_use(e, access, spans, &s, first, full);
        if (access->stores) {
            store_span(e, access, spans, &s, first, pointer, in_use);
            continue;
        }
        hd_ref data = load_span(e, access, &s, pointer, in_use);
        for (uint32_t i = 0; i < access->count; i++) {
            int64_t picks[HD_WARP_SIZE];
            for (uint32_t lane = 0; lane < spans->group; lane++)
                picks[lane] = element_of(access, spans, &s, first + lane) + i;
            pieces[i][first / spans->group] = hd_permute(e, data, picks, spans->group);
        }
    }
    for (uint32_t i = 0; !access->stores && i < access->count; i++)
        hd_write_slot(e, access->values[i],
                      hd_concatenate(e, pieces[i], HD_WARP_SIZE / spans->group));
}
