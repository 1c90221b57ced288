/* The happens-before relation among threads.
 *
 * A block has a counter, its *clock*, which ticks whenever some of its threads synchronize. An
 * access is stamped with its warp's *segment*, which has the time at which it began. The usual
 * cases are then one comparison: an access comes before all that its block does now if its time is
 * before the last __syncthreads, and before what a lane does if the two lanes have met since.
 *
 * Flags, named barriers and streams need vector clocks: maps from a warp, a whole block or a stream
 * to the time up to which its accesses are known to be over. Take this signal:
 *
 *     data = 1; __threadfence(); *flag = 1;          while (!*flag); use(data);
 *
 * The fence saves a vector clock of all that the writer has done or knows of. The volatile or
 * atomic write *releases* it, by attaching it to the flag's address. The read *acquires* it, by
 * merging it into the reader's own. Without the fence, or a releasing order, nothing is released.
 * The reader needs no fence, since CUDA's own idioms have none there.
 *
 * To save memory, these vector clocks belong to warps, not lanes. So if lane 0 waits for a flag and
 * lane 5 then reads the data with no __syncwarp between, that race is missed. Likewise one lane's
 * fence covers the earlier writes of its whole warp. Neither can invent a race. */
#include "drivers/sim/check/check.h"

#include "drivers/sim/session.h"
#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>

#define WHOLE_BLOCK 127 /* in a key, in place of a warp's index */

static hd_map device_flags; /* what has been released to all: an hd_clock for each address */

static uint64_t key_of(uint64_t block_serial, uint32_t warp)
{
    return block_serial * (WHOLE_BLOCK + 1) + warp;
}

hd_segment *hd_order_segment(hd_sim_warp *warp)
{
    hd_check_warp *state = hd_check_warp_of(warp);
    const hd_check_block *block = hd_check_block_of(warp);
    hd_segment *segment = state->segment;
    if (segment && segment->time >= HD_MAX(state->synced_at, block->united_at))
        return segment;
    if (segment)
        hd_segment_release(segment);
    if ((segment = state->segment = hd_segment_new(warp->block->grid->command))) {
        segment->block_serial = block->serial;
        segment->block_number = warp->block->number;
        segment->warp = warp->index;
        segment->time = block->clock;
    }
    return segment;
}

bool hd_order_covers(const hd_clock *clock, const hd_segment *segment)
{
    return clock &&
           (hd_clock_get(clock, key_of(segment->block_serial, segment->warp)) > segment->time ||
            hd_clock_get(clock, key_of(segment->block_serial, WHOLE_BLOCK)) > segment->time);
}

bool hd_order_follows_command(const hd_sim_warp *warp, const hd_sim_command *earlier)
{
    const hd_sim_command *command = warp->block->grid->command;
    return hd_sim_ordered(earlier, command, command->clock) ||
           hd_sim_ordered(earlier, command, hd_check_block_of(warp)->acquired) ||
           hd_sim_ordered(earlier, command, hd_check_warp_of(warp)->acquired);
}

hd_verdict hd_order_compare(const hd_sim_warp *warp, const hd_segment *earlier)
{
    const hd_check_warp *state = hd_check_warp_of(warp);
    const hd_check_block *block = hd_check_block_of(warp);
    const hd_sim_command *command = warp->block->grid->command;
    const bool same_block = earlier->block_serial == block->serial;
    const bool same_warp = same_block && earlier->warp == warp->index;
    if (same_block && earlier->time < HD_MAX(block->united_at, same_warp ? state->united_at : 0))
        return HD_ORDERED;
    if (earlier->command != command && (hd_order_follows_command(warp, earlier->command) ||
                                        hd_order_covers(command->clock, earlier)))
        return HD_ORDERED;
    if (hd_order_covers(state->acquired, earlier) || hd_order_covers(block->acquired, earlier))
        return HD_ORDERED;
    return same_warp ? HD_DEPENDS_ON_LANE : HD_CONCURRENT;
}

bool hd_order_lanes(const hd_sim_warp *warp, const hd_segment *earlier, uint32_t earlier_lane,
                    uint32_t lane)
{
    const hd_check_warp *state = hd_check_warp_of(warp);
    return lane == earlier_lane ||
           (state->met_at && earlier->time < state->met_at[lane][earlier_lane]);
}

static uint32_t tick(hd_sim_warp *warp)
{
    return hd_check_warp_of(warp)->synced_at = ++hd_check_block_of(warp)->clock;
}

/* Adds all that has happened before this point of the warp. */
static void publish(hd_sim_warp *warp, hd_clock **clock)
{
    const hd_check_block *block = hd_check_block_of(warp);
    hd_sim_clock_join(clock, hd_check_warp_of(warp)->acquired);
    hd_sim_clock_advance(clock, key_of(block->serial, warp->index), tick(warp));
}

/* A fence that reaches beyond the block also covers what the whole block did before its last
 * barrier. So one thread can signal for all: `__syncthreads(); if (t == 0) { __threadfence();
 * atomicAdd(&done, 1); }`. */
void hd_order_fence(hd_sim_warp *warp, hd_ir_scope scope)
{
    const bool beyond_block = scope != HD_IR_SCOPE_BLOCK;
    hd_check_warp *state = hd_check_warp_of(warp);
    const hd_check_block *block = hd_check_block_of(warp);
    hd_clock **fenced = &state->fenced[beyond_block];
    publish(warp, fenced);
    state->fenced_for_host |= scope == HD_IR_SCOPE_SYSTEM;
    if (!beyond_block)
        return;
    hd_sim_clock_join(fenced, block->acquired);
    hd_sim_clock_join(fenced, warp->block->grid->command->clock);
    hd_sim_clock_advance(fenced, key_of(block->serial, WHOLE_BLOCK), block->united_at);
}

static void raise_flag(hd_map *flags, uint64_t address, hd_clock *released)
{
    if (!released)
        return;
    hd_clock *clock = hd_map_get(flags, address);
    hd_sim_clock_join(&clock, released);
    /* Only a new entry can fail. */
    if (!hd_map_put(flags, address, clock)) {
        hd_clock_clear(&clock);
        hd_sim_exhausted();
    }
}

static uint64_t flag_address(const hd_checked_access *access)
{
    return access->address - access->address % HD_CELL_BYTES;
}

/* sim cannot see the host read or write pinned and managed memory, so it assumes the best. If a
 * kernel calls __threadfence_system and then writes a flag there, the host is taken to have seen
 * it, and all that the host queues afterwards is ordered after the fence. A kernel that polls a
 * flag there is ordered after all that the host has waited for. */
static bool host_may_watch(const hd_checked_access *access)
{
    return access->allocation && hd_sim_is_host_visible(access->allocation) &&
           (access->site->order == HD_IR_VOLATILE || access->site->scope == HD_IR_SCOPE_SYSTEM);
}

void hd_order_release(const hd_checked_access *access)
{
    const hd_check_warp *state = hd_check_warp_of(access->warp);
    hd_map *block_flags = &hd_check_block_of(access->warp)->flags;
    const bool stays_in_block =
        access->target == HD_TARGET_SHARED || access->site->strength == HD_STRENGTH_BLOCK;
    raise_flag(block_flags, flag_address(access), state->fenced[0]);
    raise_flag(stays_in_block ? block_flags : &device_flags, flag_address(access),
               state->fenced[1]);
    const bool tells_host = state->fenced_for_host && host_may_watch(access);
    hd_clock **host = tells_host ? hd_sim_stream_clock(0) : NULL;
    if (host)
        hd_sim_clock_join(host, state->fenced[1]);
}

void hd_order_learn(hd_sim_warp *warp, hd_clock *clock)
{
    if (clock) {
        hd_sim_clock_join(&hd_check_warp_of(warp)->acquired, clock);
        hd_check_warp_of(warp)->compared = NULL;
    }
}

void hd_order_acquire(const hd_checked_access *access)
{
    hd_sim_warp *warp = access->warp;
    hd_order_learn(warp, hd_map_get(&hd_check_block_of(warp)->flags, flag_address(access)));
    if (access->target != HD_TARGET_SHARED)
        hd_order_learn(warp, hd_map_get(&device_flags, flag_address(access)));
    hd_clock **host =
        access->site->is_flag && host_may_watch(access) ? hd_sim_stream_clock(0) : NULL;
    if (host)
        hd_order_learn(warp, *host);
}

void hd_order_arrive(hd_sim_warp *warp, hd_clock **barrier)
{
    if (barrier)
        publish(warp, barrier);
    else
        hd_sim_clock_join(&hd_check_block_of(warp)->arriving, hd_check_warp_of(warp)->acquired);
}

void hd_order_unite_block(hd_check_block *block)
{
    block->united_at = ++block->clock;
    hd_sim_clock_join(&block->acquired, block->arriving);
    hd_clock_clear(&block->arriving);
}

/* Lanes meet at __syncwarp, and at every shuffle and vote. If all the live ones do, one time
 * records it. Otherwise met_at[a][b] is the time up to which lane a knows b's accesses to be over,
 * and the lanes that meet pool their rows: if 0 meets 1 and then 1 meets 2, lane 2 comes after lane
 * 0. */
void hd_order_meet(hd_sim_warp *warp, const uint32_t *members, uint32_t mask)
{
    hd_check_warp *state = hd_check_warp_of(warp);
    const uint32_t now = tick(warp), live = warp->warp->live;
    while (mask) {
        const uint32_t first = (uint32_t)__builtin_ctz(mask);
        const uint32_t group = members[first] | 1u << first;
        mask &= ~group;
        if (!(live & ~group)) {
            state->united_at = now;
            return;
        }
        if (!state->met_at && !(state->met_at = hd_calloc(HD_WARP_SIZE, sizeof *state->met_at))) {
            hd_sim_exhausted();
            return;
        }
        uint32_t heard[HD_WARP_SIZE] = {0};
        HD_FOR_LANES (lane, group)
            for (uint32_t other = 0; other < HD_WARP_SIZE; other++)
                heard[other] = HD_MAX(heard[other], state->met_at[lane][other]);
        HD_FOR_LANES (lane, group)
            heard[lane] = now;
        HD_FOR_LANES (lane, group)
            memcpy(state->met_at[lane], heard, sizeof heard);
    }
}

static void clear_flags(hd_map *flags)
{
    for (size_t i = 0; i < flags->capacity; i++) {
        hd_clock *clock = flags->slots[i].value;
        hd_clock_clear(&clock);
    }
    hd_map_free(flags);
    *flags = (hd_map){0};
}

void hd_order_end_block(hd_sim_block *block)
{
    hd_check_block *state = block->tool;
    hd_clock **learnt = &((hd_check_grid *)block->grid->tool)->learnt;
    for (uint32_t i = 0; i < block->warp_count; i++) {
        hd_check_warp *warp = &state->warps[i];
        hd_sim_clock_join(learnt, warp->acquired);
        hd_clock_clear(&warp->acquired);
        hd_clock_clear(&warp->fenced[0]);
        hd_clock_clear(&warp->fenced[1]);
        if (warp->segment)
            hd_segment_release(warp->segment);
        free(warp->met_at);
    }
    for (uint32_t i = 0; i < HD_BARRIERS; i++)
        hd_clock_clear(&state->at_barrier[i]);
    hd_clock_clear(&state->acquired);
    hd_clock_clear(&state->arriving);
    clear_flags(&state->flags);
}

void hd_order_forget_flags(void)
{
    clear_flags(&device_flags);
}
