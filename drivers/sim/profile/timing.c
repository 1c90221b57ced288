/* The timing model, which replays the traces of blocks that have run.
 *
 * A block goes to the SM that first has room for it, the least busy if several have. Each cycle an
 * SM issues one instruction, from the next warp in turn whose operands its scoreboard shows to be
 * ready. Shared and device memory are each a unit that is busy for as long as a request's
 * transactions take. There are no caches, and SMs do not compete. */
#include "drivers/sim/profile/profile.h"

#include "drivers/sim/session.h"
#include "util/alloc.h"

#include <stdlib.h>

#define NEVER UINT64_MAX
enum { BARRIERS = 16 };

/* When an instruction's latest result arrives, and from where. */
typedef struct score {
    uint64_t ready_at : 61, unit : 3;
} score;

typedef struct timed_warp {
    /* Its next instruction. */
    uint64_t ready_at; /* NEVER while it is at a barrier, or has ended */
    hd_unit unit;
    uint32_t instruction, cost;
    uint32_t awaited; /* the instruction that it is, or was last, held up by */
    uint64_t free_since;

    hd_trace trace;
    uint32_t entry, position; /* in the trace, and among that entry's instructions */
    int32_t barrier;          /* the one that it waits at, or -1 */
    score *scoreboard;
} timed_warp;

typedef struct timed_block {
    uint32_t running; /* warps; 0 if the slot is free */
    uint32_t arrived[BARRIERS], expected[BARRIERS];
} timed_block;

typedef struct timed_sm {
    uint64_t now;
    uint64_t unit_free_at[HD_UNITS];
    uint32_t unit_user[HD_UNITS];
    uint32_t resident, turn;
    timed_block *blocks;
    timed_warp *warps;
} timed_sm;

typedef struct hd_timing {
    const hd_sim_kernel *kernel;
    const hd_instruction *instructions;
    hd_counts *lines;
    uint32_t warps_per_block, blocks_per_sm, sm_count;
    hd_arena arena;
    timed_sm *sms;
    hd_timing_result result;
} hd_timing;

static uint32_t latency_of(hd_unit unit)
{
    switch (unit) {
    case HD_UNIT_SPECIAL: return hd_timing_parameters.special_latency;
    case HD_UNIT_SHARED: return hd_timing_parameters.shared_latency;
    case HD_UNIT_MEMORY: return hd_timing_parameters.memory_latency;
    default: return hd_timing_parameters.alu_latency;
    }
}

static void charge(hd_timing *timing, uint32_t instruction, uint64_t cycles)
{
    timing->lines[timing->instructions[instruction].line][HD_COUNT_SM_CYCLES] += cycles;
}

static const hd_profile_site *site_of(const hd_timing *timing, hd_trace_entry entry)
{
    return (const hd_profile_site *)timing->kernel->sites.items[entry.site];
}

/* Moves to the next instruction that takes an issue slot. Returns false at the end of the trace. */
static bool step(const hd_timing *timing, timed_warp *warp)
{
    for (; warp->entry < warp->trace.count; warp->entry++, warp->position = 0) {
        const hd_trace_entry entry = warp->trace.entries[warp->entry];
        const hd_profile_site *site = site_of(timing, entry);
        while (warp->position < site->instruction_count) {
            warp->instruction = site->instructions[warp->position++];
            const hd_instruction *instruction = &timing->instructions[warp->instruction];
            warp->unit = instruction->unit;
            warp->cost = 1;
            if (warp->unit != HD_UNIT_NONE && !instruction->has_probe)
                return true;
        }
        if (warp->position++ == site->instruction_count && entry.unit != HD_UNIT_NONE) {
            warp->instruction = site->subject;
            warp->unit = entry.unit;
            warp->cost = entry.cost;
            return true;
        }
    }
    return false;
}

/* The warp is free to go on from `now`. Returns false if it has ended. */
static bool fetch(hd_timing *timing, timed_warp *warp, uint64_t now)
{
    warp->ready_at = NEVER;
    if (!step(timing, warp))
        return false;
    const hd_instruction *instruction = &timing->instructions[warp->instruction];
    score latest = {.ready_at = now};
    for (uint32_t i = 0; i < instruction->input_count; i++) {
        const score input = warp->scoreboard[instruction->inputs[i]];
        if (input.ready_at > latest.ready_at) {
            latest = input;
            warp->awaited = instruction->inputs[i];
        }
    }
    const hd_stall reason = latest.unit == HD_UNIT_MEMORY   ? HD_STALL_MEMORY
                            : latest.unit == HD_UNIT_SHARED ? HD_STALL_SHARED
                                                            : HD_STALL_ARITHMETIC;
    timing->result.stalls[reason] += (uint64_t)latest.ready_at - now;
    warp->ready_at = latest.ready_at;
    return true;
}

static void end_warp(timed_sm *sm, timed_block *block, timed_warp *warp)
{
    free(warp->trace.entries);
    warp->trace = (hd_trace){0};
    if (!--block->running)
        sm->resident--;
}

/* Lets go the warps of each complete barrier, or with `regardless`, of every barrier. */
static void release_barriers(hd_timing *timing, timed_sm *sm, uint32_t slot, bool regardless)
{
    timed_block *block = &sm->blocks[slot];
    timed_warp *warps = &sm->warps[slot * timing->warps_per_block];
    for (int32_t barrier = 0; barrier < BARRIERS; barrier++) {
        const uint32_t expected =
            block->expected[barrier] ? block->expected[barrier] : block->running;
        if (!block->arrived[barrier] || (block->arrived[barrier] < expected && !regardless))
            continue;
        block->arrived[barrier] = 0;
        for (timed_warp *warp = warps; warp < warps + timing->warps_per_block; warp++) {
            if (warp->barrier != barrier)
                continue;
            warp->barrier = -1;
            timing->result.stalls[HD_STALL_BARRIER] += sm->now - warp->free_since;
            if (!fetch(timing, warp, sm->now))
                end_warp(sm, block, warp);
        }
    }
}

static void issue(hd_timing *timing, timed_sm *sm, uint32_t index)
{
    timed_warp *warp = &sm->warps[index];
    const uint32_t slot = index / timing->warps_per_block;
    timed_block *block = &sm->blocks[slot];
    const uint64_t could_have = HD_MAX(warp->ready_at, sm->unit_free_at[warp->unit]);
    timing->result.stalls[HD_STALL_THROUGHPUT] += could_have - warp->ready_at;
    timing->result.stalls[HD_STALL_NOT_SELECTED] += sm->now - could_have;
    timing->result.stalls[HD_STALL_ISSUING]++;
    charge(timing, warp->instruction, 1);

    uint64_t done = sm->now;
    if (warp->unit == HD_UNIT_SHARED || warp->unit == HD_UNIT_MEMORY) {
        done += (uint64_t)warp->cost * (warp->unit == HD_UNIT_MEMORY
                                            ? hd_timing_parameters.sector_cycles
                                            : hd_timing_parameters.bank_cycles);
        sm->unit_free_at[warp->unit] = done;
        sm->unit_user[warp->unit] = warp->instruction;
    }
    warp->scoreboard[warp->instruction] = (score){done + latency_of(warp->unit), warp->unit};
    warp->free_since = ++sm->now;

    const bool arrives = warp->unit == HD_UNIT_BARRIER;
    if (arrives) {
        block->arrived[warp->cost % BARRIERS]++;
        block->expected[warp->cost % BARRIERS] = warp->cost / BARRIERS;
    }
    if (arrives && !site_of(timing, warp->trace.entries[warp->entry])->only_arrives) {
        warp->barrier = (int32_t)(warp->cost % BARRIERS);
        warp->ready_at = NEVER;
    } else if (!fetch(timing, warp, sm->now)) {
        end_warp(sm, block, warp);
    } else if (!arrives) {
        return;
    }
    release_barriers(timing, sm, slot, false);
}

/* Issues one instruction. If no warp is ready, the SM idles until one is, and those cycles are
 * charged to the cause: the instruction whose result that warp needs, or the one that keeps its
 * unit busy. So a slow load's own line is shown as costly, not the line that first uses the
 * value. */
static void advance(hd_timing *timing, timed_sm *sm)
{
    const uint32_t count = timing->blocks_per_sm * timing->warps_per_block;
    uint64_t earliest = NEVER;
    uint32_t chosen = 0;
    for (uint32_t i = 0, index = sm->turn; i < count && earliest > sm->now; i++) {
        index = index + 1 < count ? index + 1 : 0;
        const uint64_t ready_at =
            HD_MAX(sm->warps[index].ready_at, sm->unit_free_at[sm->warps[index].unit]);
        if (ready_at < earliest) {
            earliest = ready_at;
            chosen = index;
        }
    }
    if (earliest == NEVER) {
        /* The traces disagree about their barriers, as they do if one was cut short. */
        for (uint32_t slot = 0; slot < timing->blocks_per_sm; slot++)
            release_barriers(timing, sm, slot, true);
        return;
    }
    const timed_warp *warp = &sm->warps[chosen];
    if (earliest > sm->now) {
        charge(timing, earliest > warp->ready_at ? sm->unit_user[warp->unit] : warp->awaited,
               earliest - sm->now);
        sm->now = earliest;
    }
    sm->turn = chosen;
    issue(timing, sm, chosen);
}

void hd_timing_add_block(hd_timing *timing, hd_trace *traces)
{
    timed_sm *best = timing->sms;
    for (timed_sm *sm = timing->sms; sm < timing->sms + timing->sm_count; sm++) {
        while (sm->resident == timing->blocks_per_sm)
            advance(timing, sm);
        if (sm->now < best->now || (sm->now == best->now && sm->resident < best->resident))
            best = sm;
    }
    uint32_t slot = 0;
    while (best->blocks[slot].running)
        slot++;
    best->blocks[slot] = (timed_block){.running = timing->warps_per_block};
    best->resident++;
    for (uint32_t i = 0; i < timing->warps_per_block; i++) {
        timed_warp *warp = &best->warps[slot * timing->warps_per_block + i];
        *warp = (timed_warp){.trace = traces[i], .barrier = -1, .scoreboard = warp->scoreboard};
        if (!fetch(timing, warp, best->now))
            end_warp(best, &best->blocks[slot], warp);
    }
}

static void allocate(void *argument)
{
    hd_timing *timing = argument;
    const hd_profile_kernel *kernel = timing->kernel->tool;
    const uint32_t warp_count = timing->blocks_per_sm * timing->warps_per_block;
    timing->sms = HD_NEW_ARRAY(&timing->arena, timed_sm, timing->sm_count);
    for (timed_sm *sm = timing->sms; sm < timing->sms + timing->sm_count; sm++) {
        sm->blocks = HD_NEW_ARRAY(&timing->arena, timed_block, timing->blocks_per_sm);
        sm->warps = HD_NEW_ARRAY(&timing->arena, timed_warp, warp_count);
        for (uint32_t i = 0; i < warp_count; i++)
            sm->warps[i] = (timed_warp){
                .ready_at = NEVER,
                .barrier = -1,
                .scoreboard = HD_NEW_ARRAY(&timing->arena, score, kernel->instruction_count)};
    }
}

hd_timing *hd_timing_start(const hd_sim_grid *grid, uint32_t warps_per_block)
{
    const hd_profile_grid *profile = grid->tool;
    const uint32_t sm_count = (uint32_t)HD_MIN(grid->launch.device->sm_count, grid->block_count);
    hd_timing *timing = hd_malloc(sizeof *timing);
    if (!timing)
        return NULL;
    *timing = (hd_timing){
        .kernel = grid->kernel,
        .instructions = ((const hd_profile_kernel *)grid->kernel->tool)->instructions,
        .lines = profile->lines,
        .warps_per_block = warps_per_block,
        .blocks_per_sm = (uint32_t)HD_MIN(HD_MAX(profile->occupancy.blocks, 1),
                                          hd_round_up(grid->block_count, sm_count) / sm_count),
        .sm_count = sm_count};
    if (hd_arena_try(&timing->arena, allocate, timing))
        return timing;
    hd_arena_free(&timing->arena);
    free(timing);
    return NULL;
}

hd_timing_result hd_timing_finish(hd_timing *timing)
{
    for (timed_sm *sm = timing->sms; sm < timing->sms + timing->sm_count; sm++) {
        while (sm->resident)
            advance(timing, sm);
        /* The last stores have yet to leave. */
        const uint64_t end = HD_MAX(sm->now, sm->unit_free_at[HD_UNIT_MEMORY]);
        charge(timing, sm->unit_user[HD_UNIT_MEMORY], end - sm->now);
        timing->result.cycles = HD_MAX(timing->result.cycles, end);
    }
    const hd_timing_result result = timing->result;
    hd_arena_free(&timing->arena);
    free(timing);
    return result;
}
