/* A warp of a native kernel. Its fiber only dispatches. Lanes run one after another on a carrier,
 * which is a second stack; a lane that blocks keeps the carrier, and the next lane gets another. */
#include "simt/native/kernel.h"

#include "simt/slot.h"
#include "util/alloc.h"
#include "util/poison.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

/* On top of the context's stack limit: for the C library, and for unoptimized or sanitized frames.
 */
#define CARRIER_STACK_BYTES ((size_t)128 << 10)

typedef struct carrier {
    hd_fiber_context context;
    struct native_warp *warp;
    struct carrier *next, *next_spare;
    hd_stack stack;
} carrier;

typedef struct carrier_pool {
    hd_slot_extension extension;
    carrier *all, *spare;
    uint32_t count;
    uint32_t running_warps;
    const hd_block *block;
} carrier_pool;

typedef struct native_lane {
    heddle_thread thread;
    struct native_warp *warp;
    carrier *carrier;
    heddle_wait waits_for;
} native_lane;

typedef struct native_warp {
    hd_warp *warp;
    const hd_native_kernel *kernel;
    carrier_pool *pool;
    heddle_thread **current;
    hd_fiber_context dispatcher;
    carrier *running;
    bool carrier_is_free; /* it came back because it had no more lanes to run */
    uint32_t unstarted, ready, polling, meeting, at_barrier;
    hd_exchange exchange;
    native_lane lanes[HD_WARP_SIZE];
} native_warp;

/* Lets AddressSanitizer see an access just outside the block's shared memory. */
static void mark_margins(const carrier_pool *pool, bool poisoned)
{
    hd_set_poisoned(pool->block->shared - HD_SHARED_MARGIN, HD_SHARED_MARGIN, poisoned);
    hd_set_poisoned(pool->block->shared + pool->block->shared_bytes, HD_SHARED_MARGIN, poisoned);
}

static void abandon_pool(hd_slot_extension *extension)
{
    carrier_pool *pool = (carrier_pool *)extension;
    if (!pool->running_warps)
        return;
    mark_margins(pool, false);
    pool->running_warps = 0;
    pool->spare = pool->all;
    for (carrier *each = pool->all; each; each = each->next) {
        hd_stack_abandon(&each->stack);
        each->next_spare = each->next;
    }
}

static void free_carriers(carrier_pool *pool)
{
    while (pool->all) {
        carrier *first = pool->all;
        pool->all = first->next;
        hd_stack_release(&first->stack);
        free(first);
    }
    pool->spare = NULL;
    pool->count = 0;
}

static void release_pool(hd_slot_extension *extension)
{
    free_carriers((carrier_pool *)extension);
    free(extension);
}

static bool pool_guards(const hd_slot_extension *extension, const void *address)
{
    for (const carrier *each = ((const carrier_pool *)extension)->all; each; each = each->next)
        if (hd_region_guards(&each->stack.region, address))
            return true;
    return false;
}

static _Noreturn void out_of_stacks(hd_warp *warp)
{
    hd_warp_fault(warp, CUDA_ERROR_OUT_OF_MEMORY,
                  "no stack for another waiting thread of a native kernel");
}

static carrier_pool *pool_of(hd_warp *warp)
{
    hd_slot *slot = hd_slot_of(warp);
    if (!slot->extension) {
        carrier_pool *pool = hd_malloc(sizeof *pool);
        if (!pool)
            out_of_stacks(warp);
        *pool = (carrier_pool){{abandon_pool, release_pool, pool_guards}, .block = &slot->block};
        slot->extension = &pool->extension;
    }
    return (carrier_pool *)slot->extension;
}

static carrier *take_carrier(native_warp *self)
{
    carrier_pool *pool = self->pool;
    carrier *taken = pool->spare;
    if (taken) {
        pool->spare = taken->next_spare;
    } else {
        if (!(taken = hd_calloc(1, sizeof *taken)))
            out_of_stacks(self->warp);
        taken->next = pool->all;
        pool->all = taken;
        pool->count++;
    }
    size_t size = CARRIER_STACK_BYTES + pool->block->launch->stack_bytes;
    if (!hd_stack_reserve(&taken->stack, size + self->kernel->parameter_bytes, pool->count))
        out_of_stacks(self->warp);
    taken->warp = self;
    return taken;
}

HD_BARE_FRAME static uint64_t wait_in_lane(heddle_thread *thread, heddle_wait kind,
                                           uint32_t members, uint64_t value, uint32_t source)
{
    native_lane *lane = (native_lane *)thread;
    native_warp *self = lane->warp;
    uint32_t index = thread->lane, bit = 1U << index;
    switch (kind) {
    case HEDDLE_WAIT_BLOCK:
    case HEDDLE_WAIT_COUNT: self->at_barrier |= bit; break;
    case HEDDLE_WAIT_WARP:
    case HEDDLE_WAIT_SHUFFLE:
    case HEDDLE_WAIT_BALLOT: self->meeting |= bit; break;
    case HEDDLE_WAIT_YIELD: self->polling |= bit; break;
    default: hd_warp_fault(self->warp, CUDA_ERROR_LAUNCH_FAILED, "lane %u trapped", index);
    }
    lane->waits_for = kind;
    lane->carrier = self->running;
    self->exchange.members[index] = members;
    self->exchange.value[index] = value;
    self->exchange.source[index] = source;
    hd_stack_switch(&lane->carrier->stack, &lane->carrier->context, &hd_fiber_of(self->warp)->stack,
                    &self->dispatcher);
    return self->exchange.result[index];
}

static heddle_dim3 to_dim3(const uint32_t values[3])
{
    return (heddle_dim3){values[0], values[1], values[2]};
}

static void run_lane(native_warp *self, uint32_t index)
{
    hd_warp *warp = self->warp;
    const hd_block *block = warp->block;
    const hd_native_kernel *kernel = self->kernel;
    uint32_t rank = warp->index * HD_WARP_SIZE + index, row = rank / block->size[0];
    native_lane *lane = &self->lanes[index];
    lane->warp = self;
    lane->thread = (heddle_thread){
        .thread_index = {rank % block->size[0], row % block->size[1], row / block->size[1]},
        .block_index = to_dim3(block->index),
        .block_size = to_dim3(block->size),
        .grid_size = to_dim3(block->grid_size),
        .lane = index,
        .shared = block->shared,
        .wait = wait_in_lane};
    *self->current = &lane->thread;
    /* libffi may overwrite these. */
    void *arguments[HEDDLE_KERNEL_MAX_PARAMETERS];
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        arguments[i] = (char *)block->parameters + kernel->offsets[i];
    ffi_call((ffi_cif *)&kernel->call, kernel->info->function, NULL, arguments);
    warp->lanes = warp->live &= ~(1U << index);
    warp->ring_lanes &= warp->live;
}

HD_BARE_FRAME static void carry_lanes(hd_fiber_context *context)
{
    carrier *own = (carrier *)context;
    native_warp *self = own->warp;
    hd_stack_arrived(&own->stack);
    while (self->unstarted) {
        uint32_t index = (uint32_t)__builtin_ctz(self->unstarted);
        self->unstarted &= self->unstarted - 1;
        run_lane(self, index);
    }
    self->carrier_is_free = true;
    hd_stack_jump(&own->stack, &hd_fiber_of(self->warp)->stack, &self->dispatcher);
}

HD_BARE_FRAME static void run_carrier(native_warp *self, carrier *chosen)
{
    self->running = chosen;
    self->carrier_is_free = false;
    hd_stack_switch(&hd_fiber_of(self->warp)->stack, &self->dispatcher, &chosen->stack,
                    &chosen->context);
    if (self->carrier_is_free) {
        chosen->next_spare = self->pool->spare;
        self->pool->spare = chosen;
    }
}

/* With `forced`, the first meeting goes on without its absent members, as in compiled code. */
static void hold_meetings(native_warp *self, bool forced)
{
    hd_exchange *exchange = &self->exchange;
    for (uint32_t left = self->meeting, group; left; left &= ~group) {
        uint32_t first = (uint32_t)__builtin_ctz(left);
        heddle_wait kind = self->lanes[first].waits_for;
        group = 0;
        HD_FOR_LANES (lane, left)
            if (self->lanes[lane].waits_for == kind &&
                exchange->members[lane] == exchange->members[first])
                group |= 1U << lane;
        if (!forced && (exchange->members[first] & self->warp->live & ~group))
            continue;
        exchange->op = kind == HEDDLE_WAIT_SHUFFLE  ? HD_IR_SHUFFLE
                       : kind == HEDDLE_WAIT_BALLOT ? HD_IR_BALLOT
                                                    : HD_IR_WARP_SYNC;
        hd_exchange_evaluate(exchange, group);
        self->meeting &= ~group;
        self->ready |= group;
        if (forced)
            return;
    }
}

static void pass_barrier(native_warp *self)
{
    uint32_t lanes = self->at_barrier, true_lanes = 0;
    hd_ir_barrier kind = HD_IR_BARRIER_SYNC;
    HD_FOR_LANES (lane, lanes) {
        true_lanes |= (uint32_t)self->exchange.value[lane] << lane;
        if (self->lanes[lane].waits_for == HEDDLE_WAIT_COUNT)
            kind = HD_IR_BARRIER_COUNT;
    }
    uint32_t count = hd_warp_barrier(self->warp, lanes, 0, 0, kind, true_lanes);
    HD_FOR_LANES (lane, lanes)
        self->exchange.result[lane] = count;
    self->ready = lanes;
    self->at_barrier = 0;
}

/* Every live lane has blocked: makes at least one ready. */
static void unblock(native_warp *self)
{
    if (__atomic_load_n(self->warp->block->cancelled, __ATOMIC_RELAXED))
        hd_warp_abandon(self->warp);
    hold_meetings(self, false);
    if (self->polling) {
        hd_warp_idle(self->warp);
        self->ready |= self->polling;
        self->polling = 0;
    } else if (!self->ready && self->meeting) {
        hold_meetings(self, true);
    } else if (!self->ready) {
        pass_barrier(self);
    }
}

void hd_native_run_warp(hd_warp *warp)
{
    native_warp self;
    memset(&self, 0, offsetof(native_warp, exchange));
    self.warp = warp;
    self.kernel = warp->block->code->data;
    self.pool = pool_of(warp);
    self.current = self.kernel->info->current_thread();
    self.unstarted = warp->lanes;
    if (self.pool->running_warps++ == 0)
        mark_margins(self.pool, true);
    while (self.unstarted) {
        carrier *fresh = take_carrier(&self);
        fresh->context = hd_fiber_context_first(fresh->stack.top, carry_lanes);
        run_carrier(&self, fresh);
    }
    while (warp->live) {
        unblock(&self);
        uint32_t ready = self.ready;
        self.ready = 0;
        HD_FOR_LANES (lane, ready) {
            *self.current = &self.lanes[lane].thread;
            run_carrier(&self, self.lanes[lane].carrier);
        }
    }
    if (--self.pool->running_warps)
        return;
    mark_margins(self.pool, false);
    if (hd_stacks_scarce())
        free_carriers(self.pool);
}
