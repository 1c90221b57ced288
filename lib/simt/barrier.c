/* The 16 barriers of a block. A warp's lanes gather first; once all that are alive have come, the
 * warp arrives, and counts as 32 threads. */
#include "simt/slot.h"

#include <cuda.h>

static void release_warp(hd_slot *slot, hd_fiber *fiber, uint32_t id, uint32_t true_count)
{
    hd_arrival *arrival = &fiber->arrivals[id];
    uint32_t lanes = arrival->held & ~arrival->gathered;
    if (!lanes)
        return;
    arrival->held &= ~lanes;
    HD_FOR_PARTS (part, fiber) {
        if (part->state == HD_PART_AT_BARRIER && part->barrier == id && (part->lanes & lanes)) {
            lanes &= ~part->lanes;
            part->result = true_count;
        } else if (part->state != HD_PART_WAITING) {
            continue;
        }
        part->state = HD_PART_READY;
        slot->ready_warps |= hd_fiber_bit(slot, fiber);
    }
    if (lanes) {
        arrival->released |= lanes;
        arrival->true_count = true_count;
        fiber->released |= 1U << id;
    }
}

static void release_if_complete(hd_slot *slot, uint32_t id)
{
    hd_barrier barrier = slot->barriers[id];
    if (!barrier.arrivals || (barrier.threads ? barrier.arrivals * HD_WARP_SIZE < barrier.threads
                                              : (slot->live_warps & ~barrier.warps) != 0))
        return;
    slot->barriers[id] = (hd_barrier){0};
    HD_FOR_FIBERS (fiber, slot, barrier.warps)
        release_warp(slot, fiber, id, barrier.true_count);
    slot->may_rejoin = id == 0 && !barrier.threads;
}

static void count_if_gathered(hd_slot *slot, hd_fiber *fiber, uint32_t id)
{
    hd_arrival *arrival = &fiber->arrivals[id];
    if (fiber->warp.live & ~arrival->gathered)
        return;
    hd_barrier *barrier = &slot->barriers[id];
    barrier->warps |= hd_fiber_bit(slot, fiber);
    barrier->arrivals++;
    barrier->threads = arrival->threads;
    if (arrival->true_lanes)
        barrier->true_count += (uint32_t)__builtin_popcount(arrival->true_lanes);
    arrival->gathered = arrival->true_lanes = 0;
    fiber->gathering &= ~(1U << id);
    release_if_complete(slot, id);
}

void hd_barrier_arrive(hd_slot *slot, hd_fiber *fiber, uint32_t mask, uint32_t barrier,
                       uint32_t threads, hd_ir_barrier kind, uint32_t true_lanes)
{
    hd_arrival *arrival = &fiber->arrivals[barrier];
    slot->used_barriers |= 1U << barrier;
    fiber->gathering |= 1U << barrier;
    arrival->gathered |= mask;
    arrival->threads = threads;
    if (kind != HD_IR_BARRIER_ARRIVE)
        arrival->held |= mask;
    if (kind == HD_IR_BARRIER_COUNT)
        arrival->true_lanes |= true_lanes & mask;
    count_if_gathered(slot, fiber, barrier);
}

void hd_barrier_notice_exits(hd_slot *slot, hd_fiber *fiber)
{
    HD_FOR_LANES (id, fiber->gathering)
        count_if_gathered(slot, fiber, id);
    if (!(slot->live_warps & hd_fiber_bit(slot, fiber)))
        HD_FOR_LANES (id, slot->used_barriers)
            release_if_complete(slot, id);
}

static void check_barrier(hd_warp *warp, uint32_t barrier)
{
    if (barrier >= HD_BARRIER_COUNT)
        hd_warp_fault(warp, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "there is no barrier %u; they are numbered from 0 to %d", barrier,
                      HD_BARRIER_COUNT - 1);
}

static inline bool ring_serves(const hd_warp *warp, uint32_t mask, uint32_t barrier,
                               uint32_t threads, hd_ir_barrier kind)
{
    return mask == warp->ring_lanes && !barrier && !threads && kind == HD_IR_BARRIER_SYNC;
}

void hd_warp_arrive(hd_warp *warp, uint32_t mask, uint32_t barrier, uint32_t threads,
                    hd_ir_barrier kind, uint32_t true_lanes)
{
    hd_slot *slot = hd_slot_of(warp);
    hd_fiber *fiber = hd_fiber_of(warp);
    if (!mask)
        return;
    if (ring_serves(warp, mask, barrier, threads, kind)) {
        fiber->ring_arrival = true;
        return;
    }
    check_barrier(warp, barrier);
    hd_ring_leave(slot, fiber);
    hd_barrier_arrive(slot, fiber, mask, barrier, threads, kind, true_lanes);
}

HD_BARE_FRAME uint32_t hd_warp_wait(hd_warp *warp, bool may_block, uint32_t *true_count)
{
    hd_slot *slot = hd_slot_of(warp);
    hd_fiber *fiber = hd_fiber_of(warp);
    *true_count = 0;
    if (fiber->ring_arrival) {
        if (!may_block)
            return 0;
        fiber->ring_arrival = false;
        hd_fiber_context_switch(&warp->context, &warp->next->context);
        return warp->live;
    }
    if (fiber->gathering)
        hd_barrier_notice_exits(slot, fiber);
    /* Even the warp that completed the barrier gives up its turn, so that the ring can start again
     * from its first warp. */
    if (slot->may_rejoin)
        hd_fiber_suspend(slot, fiber);
    while (!fiber->released) {
        if (!may_block)
            return 0;
        hd_ring_leave(slot, fiber);
        fiber->part->state = HD_PART_WAITING;
        hd_fiber_suspend(slot, fiber);
    }
    hd_arrival *arrival = &fiber->arrivals[__builtin_ctz(fiber->released)];
    uint32_t lanes = arrival->released;
    fiber->released &= fiber->released - 1;
    arrival->released = 0;
    *true_count = arrival->true_count;
    return lanes;
}

HD_BARE_FRAME uint32_t hd_warp_barrier(hd_warp *warp, uint32_t mask, uint32_t barrier,
                                       uint32_t threads, hd_ir_barrier kind, uint32_t true_lanes)
{
    hd_slot *slot = hd_slot_of(warp);
    hd_fiber *fiber = hd_fiber_of(warp);
    if (!(mask &= warp->lanes))
        return 0;
    if (ring_serves(warp, mask, barrier, threads, kind)) {
        hd_fiber_context_switch(&warp->context, &warp->next->context);
        return 0;
    }
    check_barrier(warp, barrier);
    hd_ring_leave(slot, fiber);
    if (kind == HD_IR_BARRIER_ARRIVE) {
        hd_barrier_arrive(slot, fiber, mask, barrier, threads, kind, 0);
        return 0;
    }
    fiber->part->result = 0;
    hd_part *part = hd_part_isolate(slot, fiber, mask);
    part->state = HD_PART_AT_BARRIER;
    part->barrier = (uint8_t)barrier;
    hd_barrier_arrive(slot, fiber, mask, barrier, threads, kind, true_lanes);
    hd_fiber_suspend(slot, fiber);
    return kind == HD_IR_BARRIER_COUNT ? fiber->part->result : 0;
}

/* As in "warps 0-2, 5". */
static void describe_warps(hd_text *text, uint64_t warps)
{
    const char *separator = hd_is_power_of_two(warps) ? "warp " : "warps ";
    for (unsigned first = 0; first < HD_MAX_WARPS; first++) {
        if (!(warps >> first & 1))
            continue;
        unsigned last = first;
        while (last + 1 < HD_MAX_WARPS && (warps >> (last + 1) & 1))
            last++;
        hd_text_printf(text, "%s%u", separator, first);
        if (last > first)
            hd_text_printf(text, "-%u", last);
        separator = ", ";
        first = last;
    }
}

void hd_barrier_describe_deadlock(const hd_slot *slot, hd_text *text)
{
    const char *separator = "deadlock: ";
    HD_FOR_LANES (id, slot->used_barriers) {
        const hd_barrier *barrier = &slot->barriers[id];
        uint64_t waiting = 0;
        HD_FOR_FIBERS (fiber, slot, slot->live_warps) {
            const hd_arrival *arrival = &fiber->arrivals[id];
            if (arrival->held & ~arrival->gathered) {
                waiting |= hd_fiber_bit(slot, fiber);
            } else if (arrival->held) {
                hd_text_printf(text,
                               "%slanes 0x%08x of warp %u wait at barrier %u for lanes 0x%08x",
                               separator, arrival->held, fiber->warp.index, id,
                               fiber->warp.live & ~arrival->gathered);
                separator = "; ";
            }
        }
        if (!waiting)
            continue;
        hd_text_puts(text, separator);
        describe_warps(text, waiting);
        hd_text_printf(text, " %s at barrier %u", hd_is_power_of_two(waiting) ? "waits" : "wait",
                       id);
        if (barrier->threads) {
            hd_text_printf(text, ", which %u of %u threads have reached",
                           barrier->arrivals * HD_WARP_SIZE, barrier->threads);
        } else {
            hd_text_puts(text, " for ");
            describe_warps(text, slot->live_warps & ~barrier->warps);
        }
        separator = "; ";
    }
    if (!text->length)
        hd_text_puts(text, "deadlock: lanes of a warp wait for each other");
}
