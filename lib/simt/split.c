/* Split warps. Each *part* has some of the lanes, and a copy of the stack. The parts take turns at
 * one stack address, so a copy needs no relocation.
 *
 * A *meeting* is an operation such as __shfl_sync, whose mask names the *members* that must all
 * reach it. They may be in different parts, and at different instructions of the same kind. */
#include "simt/slot.h"

#include "util/alloc.h"

#include <cuda.h>
#include <stdlib.h>

hd_part *hd_part_isolate(hd_slot *slot, hd_fiber *fiber, uint32_t mask)
{
    hd_part *running = fiber->part;
    if (mask == fiber->warp.lanes) {
        running->lanes = mask;
        return running;
    }
    hd_part *part = slot->spare_parts;
    if (part)
        slot->spare_parts = part->next;
    else if (!(part = hd_calloc(1, sizeof *part)))
        hd_warp_fault(&fiber->warp, CUDA_ERROR_OUT_OF_MEMORY, "no memory to split a warp");
    part->lanes = mask;
    part->state = HD_PART_READY;
    part->poll = running->poll;
    running->poll = (hd_poll_record){0};
    running->lanes = fiber->warp.lanes &= ~mask;
    part->next = running->next;
    running->next = part;
    slot->extra_parts++;
    slot->forked = part;
    return part;
}

static bool save(const hd_fiber *fiber, hd_part *part)
{
    size_t size = (size_t)(fiber->stack.top - (uint8_t *)fiber->warp.context.sp) + HD_RED_ZONE;
    if (size > part->copy_capacity) {
        uint8_t *copy = hd_malloc(size);
        if (!copy)
            return false;
        free(part->copy);
        part->copy = copy;
        part->copy_capacity = size;
    }
    hd_stack_save(&fiber->stack, part->copy, size);
    part->copy_size = size;
    part->context = fiber->warp.context;
    return true;
}

bool hd_part_finish_fork(hd_slot *slot, hd_fiber *fiber)
{
    hd_part *part = slot->forked;
    slot->forked = NULL;
    return save(fiber, part);
}

void hd_part_recycle(hd_slot *slot, hd_fiber *fiber, hd_part *part)
{
    hd_part *previous = part;
    while (previous->next != part)
        previous = previous->next;
    previous->next = part->next;
    slot->extra_parts--;
    if (part != &fiber->first_part) {
        part->next = slot->spare_parts;
        slot->spare_parts = part;
    }
}

bool hd_part_bring_in(hd_slot *slot, hd_fiber *fiber, hd_part *part)
{
    if (fiber->part->state == HD_PART_EXITED)
        hd_part_recycle(slot, fiber, fiber->part);
    else if (!save(fiber, fiber->part))
        return false;
    hd_stack_restore(&fiber->stack, part->copy, part->copy_size);
    fiber->warp.context = part->context;
    fiber->warp.lanes = part->lanes;
    fiber->part = part;
    return true;
}

static hd_exchange *exchange_of(const hd_fiber *fiber, const hd_part *part)
{
    if (part == fiber->part)
        return part->exchange;
    size_t depth = (size_t)(fiber->stack.top - (uint8_t *)part->exchange);
    return (hd_exchange *)(part->copy + part->copy_size - depth);
}

/* Whether one of the part's lanes gives the same mask as a lane that is present and names it. */
static bool shares_a_mask(const hd_exchange *exchange, uint32_t lanes, const uint32_t *masks,
                          uint32_t present)
{
    HD_FOR_LANES (lane, lanes) {
        uint32_t mask = (uint32_t)exchange->members[lane];
        HD_FOR_LANES (other, mask & present)
            if (masks[other] == mask)
                return true;
    }
    return false;
}

/* The lanes that have come to `first`'s meeting; `missing` gets the members that have not. A part
 * that joins may name further members, so this repeats until no more join. Lanes that give another
 * mask are at another meeting, and count only if this one is `forced`. */
static uint32_t attendance(const hd_fiber *fiber, const hd_part *first, bool forced,
                           uint32_t *missing)
{
    const hd_exchange *own = exchange_of(fiber, first);
    uint32_t present = first->lanes, members = first->members, before, masks[HD_WARP_SIZE];
    HD_FOR_LANES (lane, present)
        masks[lane] = (uint32_t)own->members[lane];
    do {
        before = present;
        HD_FOR_PARTS (part, fiber) {
            uint32_t named = part->lanes & members & ~present;
            if (part->state != HD_PART_MEETING || !named)
                continue;
            const hd_exchange *other = exchange_of(fiber, part);
            if (other->op != own->op || (own->op == HD_IR_REDUCE && other->imm != own->imm) ||
                !(forced || shares_a_mask(other, named, masks, present)))
                continue;
            present |= part->lanes;
            members |= part->members;
            HD_FOR_LANES (lane, part->lanes)
                masks[lane] = (uint32_t)other->members[lane];
        }
    } while (present != before);
    *missing = members & fiber->warp.live & ~present;
    return present;
}

static void hold_meeting(hd_fiber *fiber, const hd_part *first, uint32_t present)
{
    hd_exchange *joint = exchange_of(fiber, first);
    HD_FOR_PARTS (part, fiber) {
        if (part == first || !(part->lanes & present))
            continue;
        const hd_exchange *own = exchange_of(fiber, part);
        HD_FOR_LANES (lane, part->lanes) {
            joint->members[lane] = own->members[lane];
            joint->value[lane] = own->value[lane];
            joint->source[lane] = own->source[lane];
        }
    }
    hd_exchange_evaluate(joint, present);
    HD_FOR_PARTS (part, fiber) {
        if (!(part->lanes & present))
            continue;
        hd_exchange *own = exchange_of(fiber, part);
        HD_FOR_LANES (lane, part->lanes)
            own->result[lane] = joint->result[lane];
        part->state = HD_PART_READY;
    }
}

static void meet_if_complete(hd_fiber *fiber, const hd_part *part)
{
    if (part->state != HD_PART_MEETING)
        return;
    uint32_t missing;
    uint32_t present = attendance(fiber, part, false, &missing);
    if (!missing)
        hold_meeting(fiber, part, present);
}

/* Ends a stalemate: no part can run, and no barrier can release this warp while some of its lanes
 * are at a meeting. That is undefined, but common, as in `if (lane < 16) __shfl_sync(~0u, ...);
 * __syncthreads();`. A meeting that lacks only lanes which are at a barrier goes on without them.
 * If there is none such, the oldest meeting does. */
static void force_meeting(hd_fiber *fiber, uint32_t at_barriers)
{
    const hd_part *chosen = NULL;
    uint32_t chosen_present = 0;
    uint64_t best_rank = UINT64_MAX;
    HD_FOR_PARTS (part, fiber) {
        if (part->state != HD_PART_MEETING)
            continue;
        uint32_t missing;
        uint32_t present = attendance(fiber, part, true, &missing);
        uint64_t rank = missing & ~at_barriers ? part->meeting_order : 0;
        if (rank < best_rank) {
            best_rank = rank;
            chosen = part;
            chosen_present = present;
        }
    }
    if (chosen)
        hold_meeting(fiber, chosen, chosen_present);
}

void hd_part_complete_meetings(hd_fiber *fiber, hd_part *first)
{
    /* The part that came last is tried first. It may be at a meeting of a few lanes, and must not
     * be taken into a wider one that other parts already wait at. */
    meet_if_complete(fiber, first);
    HD_FOR_PARTS (part, fiber)
        if (part != first)
            meet_if_complete(fiber, part);
    uint32_t at_barriers = 0;
    HD_FOR_PARTS (part, fiber) {
        if (part->state == HD_PART_READY)
            return;
        if (part->state == HD_PART_AT_BARRIER)
            at_barriers |= part->lanes;
    }
    force_meeting(fiber, at_barriers);
}

HD_BARE_FRAME void hd_warp_meet(hd_warp *warp, uint32_t mask, hd_exchange *exchange)
{
    hd_slot *slot = hd_slot_of(warp);
    hd_fiber *fiber = hd_fiber_of(warp);
    mask &= warp->lanes;
    uint32_t members = 0;
    HD_FOR_LANES (lane, mask)
        members |= (uint32_t)exchange->members[lane];
    if (!(members & warp->live & ~mask)) {
        hd_exchange_evaluate(exchange, mask);
        return;
    }
    hd_ring_leave(slot, fiber);
    hd_part *part = hd_part_isolate(slot, fiber, mask);
    part->state = HD_PART_MEETING;
    part->exchange = exchange;
    part->members = members;
    part->meeting_order = ++slot->meetings;
    hd_fiber_suspend(slot, fiber);
}
