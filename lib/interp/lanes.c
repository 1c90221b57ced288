/* Moving lanes between slots and to helpers, and the steps that read the warp's own state. */
#include "interp/vectorize.h"

#include "interp/machine.h"

#include <string.h>

#define BLEND(type, to, from, mask)                                      \
    HD_EACH_LANE (lane) {                                                \
        const type old = ((type *)(to))[lane], new = (type)(from)[lane]; \
        ((type *)(to))[lane] = (mask) & hd_lane_bit[lane] ? new : old;   \
    }

static void blend_masks(uint32_t *to, uint32_t from, uint32_t mask)
{
    *to = (*to & ~mask) | (from & mask);
}

HD_VECTORIZED static void blend(void *to, const void *from, hd_slot_class class, uint32_t mask)
{
    if (class == HD_SLOT_WORDS) {
        BLEND(uint32_t, to, (const uint32_t *)from, mask)
    } else if (class == HD_SLOT_LONGS) {
        BLEND(uint64_t, to, (const uint64_t *)from, mask)
    } else {
        blend_masks(to, *(const uint32_t *)from, mask);
    }
}

HD_VECTORIZED static void widen(uint64_t *to, const void *from, hd_slot_class class)
{
    if (class == HD_SLOT_WORDS) {
        HD_EACH_LANE (lane)
            to[lane] = ((const uint32_t *)from)[lane];
    } else if (class == HD_SLOT_LONGS) {
        memcpy(to, from, sizeof(hd_lanes));
    } else {
        const uint32_t mask = *(const uint32_t *)from;
        HD_EACH_LANE (lane)
            to[lane] = (mask & hd_lane_bit[lane]) != 0;
    }
}

HD_VECTORIZED static void narrow(void *to, const uint64_t *from, hd_slot_class class, uint32_t mask)
{
    if (class == HD_SLOT_WORDS) {
        BLEND(uint32_t, to, from, mask)
    } else if (class == HD_SLOT_LONGS) {
        BLEND(uint64_t, to, from, mask)
    } else {
        uint32_t bits = 0;
        HD_EACH_LANE (lane)
            bits |= -((uint32_t)from[lane] & 1) & hd_lane_bit[lane];
        blend_masks(to, bits, mask);
    }
}

/* Plain entry points for other files: GCC and clang differ in how a function that is cloned for
 * each processor may be called from outside its file. */

void hd_interp_blend(void *to, const void *from, hd_slot_class class, uint32_t mask)
{
    blend(to, from, class, mask);
}

void hd_interp_widen(hd_lanes to, const void *from, hd_slot_class class)
{
    widen(to, from, class);
}

void hd_interp_narrow(void *to, const hd_lanes from, hd_slot_class class, uint32_t mask)
{
    narrow(to, from, class, mask);
}

void hd_interp_call_helper(void *out, const hd_step *step, hd_machine *machine)
{
    (void)out;
    const hd_detail *detail = step->detail;
    const hd_operation *operation = &detail->operation;
    _Alignas(HD_SLOT_ALIGNMENT)
        hd_lanes lanes[operation->operand_count + operation->result_count + 1];
    const hd_helper_call call = {.operands = lanes,
                                 .results = lanes + operation->operand_count,
                                 .mask = machine->mask,
                                 .modifier = operation->modifier,
                                 .operand_count = operation->operand_count,
                                 .result_count = operation->result_count,
                                 .location = operation->location};
    for (uint32_t i = 0; i < call.operand_count; i++)
        widen(lanes[i], hd_read(machine, detail->operands[i].operand), detail->operands[i].class);
    detail->helper(machine->warp, &call);
    for (uint32_t i = 0; i < call.result_count; i++)
        narrow(hd_write(machine, detail->results[i].operand), call.results[i],
               detail->results[i].class, call.mask);

    if (!detail->polls)
        return;
    /* A probe that polls stands for an access, so its address and value go into the digest. Another
     * helper, such as a clock, may give a new value each time while the loop only waits, so it
     * counts as unchanged. */
    const int lane = __builtin_ctz(call.mask);
    if (operation->op == HD_IR_MARK && call.operand_count && call.result_count)
        hd_note_poll(machine, lanes[0][lane], call.results[0][lane]);
    else
        hd_note_poll(machine, 0, 0);
}

HD_VECTORIZED static void thread_index(void *out, const hd_step *step, hd_machine *machine)
{
    const uint32_t *size = machine->warp->block->size;
    const uint32_t first = machine->warp->index * HD_WARP_SIZE, axis = (uint32_t)step->imm;
    uint32_t *index = out;
    if (axis == 0 && size[1] * size[2] == 1) {
        HD_EACH_LANE (lane)
            index[lane] = first + lane;
        return;
    }
    /* Integer division does not vectorize, so this multiplies by a float reciprocal. Adding 0.5
     * keeps the quotient away from whole numbers by more than its rounding error, since a block is
     * small, so truncating it is exact. */
    const uint32_t stride = axis == 0 ? 1 : axis == 1 ? size[0] : size[0] * size[1];
    const uint32_t extent = size[axis];
    const float per_stride = 1.0f / (float)stride, per_span = 1.0f / (float)(stride * extent);
    HD_EACH_LANE (lane) {
        const float thread = (float)(int32_t)(first + lane) + 0.5f;
        index[lane] = (uint32_t)(int32_t)(thread * per_stride) -
                      (uint32_t)(int32_t)(thread * per_span) * extent;
    }
}

HD_INLINE void fill_words(uint32_t *out, uint32_t first, uint32_t stride)
{
    HD_EACH_LANE (lane)
        out[lane] = first + lane * stride;
}

HD_INLINE void fill_longs(uint64_t *out, uint64_t first, uint32_t stride)
{
    HD_EACH_LANE (lane)
        out[lane] = first + (uint64_t)lane * stride;
}

HD_VECTORIZED static void special(void *out, const hd_step *step, hd_machine *machine)
{
    const hd_warp *warp = machine->warp;
    const hd_block *block = warp->block;
    const uint64_t which = step->imm;
    if (which <= HD_IR_NTID_Z)
        fill_words(out, block->size[which - HD_IR_NTID_X], 0);
    else if (which <= HD_IR_CTAID_Z)
        fill_words(out, block->index[which - HD_IR_CTAID_X], 0);
    else if (which <= HD_IR_NCTAID_Z)
        fill_words(out, block->grid_size[which - HD_IR_NCTAID_X], 0);
    else if (which == HD_IR_LANE)
        fill_words(out, 0, 1);
    else if (which == HD_IR_WARP)
        fill_words(out, warp->index, 0);
    else if (which <= HD_IR_CLUSTER_SIZE_Z)
        fill_words(out, block->cluster_size[which - HD_IR_CLUSTER_SIZE_X], 0);
    else if (which == HD_IR_CLUSTER_RANK)
        fill_words(out, block->cluster_rank, 0);
    else if (which == HD_IR_SHARED_BYTES)
        fill_words(out, block->shared_bytes, 0);
    else if (which == HD_IR_LOCAL_BYTES)
        fill_words(out, block->local_bytes, 0);
    else if (which == HD_IR_SHARED_BASE)
        fill_longs(out, (uintptr_t)block->shared, 0);
    else if (which == HD_IR_CLUSTER_BASE)
        fill_longs(out, (uintptr_t)block->cluster_base, 0);
    else if (which == HD_IR_LOCAL_BASE)
        fill_longs(out, (uintptr_t)warp->local, block->local_bytes);
    else
        fill_longs(out, (uintptr_t)block->parameters, 0);
}

HD_VECTORIZED static void symbol(void *out, const hd_step *step, hd_machine *machine)
{
    fill_longs(out, machine->warp->block->symbols[step->imm], 0);
}

HD_VECTORIZED static void active_mask(void *out, const hd_step *step, hd_machine *machine)
{
    (void)step;
    fill_words(out, machine->mask, 0);
}

void hd_interp_choose_source(const hd_ir_inst *inst, hd_step *step)
{
    step->imm = inst->imm;
    if (inst->op == HD_IR_SPECIAL)
        step->run = inst->imm <= HD_IR_TID_Z ? thread_index : special;
    else
        step->run = inst->op == HD_IR_SYMBOL ? symbol : active_mask;
}
