/* Scheduling a warp's lanes. Those that are furthest behind run first, so that lanes which have
 * parted rejoin: deeper calls come first, then earlier steps. */
#include "interp/machine.h"

#include <alloca.h>
#include <cuda.h>
#include <string.h>

/* See is_stuck. */
#define ROUNDS_BEFORE_IDLING 256
#define ROUNDS_BEFORE_DEFERRING 4096

static bool is_behind(const hd_group *group, const hd_group *other)
{
    if (group->frame == other->frame)
        return group->step < other->step;
    if (group->frame->depth != other->frame->depth)
        return group->frame->depth > other->frame->depth;
    return (uintptr_t)group->frame < (uintptr_t)other->frame;
}

static void append(hd_group_list *list, hd_group group)
{
    list->items[list->count++] = group;
}

static void make_ready(hd_machine *machine, hd_group group)
{
    hd_group_list *ready = &machine->ready;
    uint32_t at = ready->count;
    while (at && is_behind(&ready->items[at - 1], &group))
        at--;
    if (at && ready->items[at - 1].step == group.step &&
        ready->items[at - 1].frame == group.frame) {
        ready->items[at - 1].mask |= group.mask;
        return;
    }
    for (uint32_t i = ready->count++; i > at; i--)
        ready->items[i] = ready->items[i - 1];
    ready->items[at] = group;
}

/* Sends those of a list's lanes that are in `mask` on to their next step. */
static void release(hd_machine *machine, hd_group_list *list, uint32_t mask)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        hd_group group = list->items[i];
        if (group.mask & mask)
            make_ready(machine, (hd_group){group.step + 1, group.frame, group.mask & mask});
        group.mask &= ~mask;
        if (group.mask)
            list->items[kept++] = group;
    }
    list->count = kept;
}

static void release_meetings(hd_machine *machine)
{
    if (machine->meeting.count)
        release(machine, &machine->meeting, hd_interp_meet_waiting(machine, false));
}

/* For when no lane can run. Returns whether some now can. */
static bool force_meetings(hd_machine *machine)
{
    if (machine->meeting.count)
        release(machine, &machine->meeting, hd_interp_meet_waiting(machine, true));
    return machine->ready.count != 0;
}

static void set_barrier_result(hd_machine *machine, const hd_group *group, uint32_t mask,
                               uint32_t true_count)
{
    const hd_detail *detail = &group->step->control->detail;
    if (!detail->results)
        return;
    hd_enter_frame(machine, group->frame);
    uint32_t *out = hd_write(machine, group->step->out);
    HD_FOR_LANES (lane, group->mask & mask)
        out[lane] = detail->operation.imm == HD_IR_BARRIER_COUNT ? true_count : 0;
}

static void wait_at_barriers(hd_machine *machine, bool may_block)
{
    uint32_t true_count = 0;
    const uint32_t released = hd_warp_wait(machine->warp, may_block, &true_count);
    for (uint32_t i = 0; i < machine->at_barrier.count; i++)
        set_barrier_result(machine, &machine->at_barrier.items[i], released, true_count);
    release(machine, &machine->at_barrier, released);
}

static const hd_ir_location *location_of(const hd_machine *machine, const hd_step *step)
{
    return &machine->warp->block->locations[step->control->detail.operation.location];
}

static _Noreturn void report_stalemate(hd_machine *machine)
{
    const hd_group *group = &machine->meeting.items[0];
    hd_warp_fault(
        machine->warp, CUDA_ERROR_LAUNCH_FAILED,
        "deadlock: lanes 0x%08x wait at PTX line %u for members of their mask that wait at "
        "another warp operation",
        group->mask, location_of(machine, group->step)->ptx_line);
}

/* Takes the group that should run next, waiting if need be. Its mask is 0 once all have exited. */
static hd_group take_next(hd_machine *machine)
{
    while (!machine->ready.count) {
        if (machine->deferred.count) {
            /* The warp's other lanes have run, and may have written what these wait for. */
            while (machine->deferred.count)
                make_ready(machine, machine->deferred.items[--machine->deferred.count]);
        } else if (force_meetings(machine)) {
            break;
        } else if (machine->at_barrier.count) {
            wait_at_barriers(machine, true);
        } else if (machine->meeting.count) {
            report_stalemate(machine);
        } else {
            return (hd_group){0};
        }
    }
    return machine->ready.items[--machine->ready.count];
}

/* Sets a polling group aside until no other lane of the warp can run. If none can already, other
 * warps get a turn. */
static void give_way(hd_machine *machine, hd_group group)
{
    append(&machine->deferred, group);
    if (machine->at_barrier.count)
        wait_at_barriers(machine, false);
    if (!machine->ready.count)
        hd_warp_idle(machine->warp);
}

/* Ends a round of a loop that has polled, and returns whether the group should let its warp's other
 * lanes run.
 *
 * A loop that reads the same values at the same addresses for HD_POLL_INTERVAL rounds is waiting,
 * as on a lock, and does. One whose values vary is probably at work, as in a reduction over
 * volatile memory, and may rely on its lanes staying together. It lets other warps run every
 * ROUNDS_BEFORE_IDLING rounds, which keeps the lanes together, and its own warp's other lanes only
 * every ROUNDS_BEFORE_DEFERRING, in case it is waiting after all. */
static bool is_stuck(hd_machine *machine, uint32_t mask)
{
    const uint64_t polled = machine->polled + ((uint64_t)mask << 1);
    machine->unchanged_rounds = polled == machine->last_polled ? machine->unchanged_rounds + 1 : 0;
    machine->last_polled = polled;
    machine->polled = 0;
    if (machine->unchanged_rounds == HD_POLL_INTERVAL ||
        ++machine->polling_rounds % ROUNDS_BEFORE_DEFERRING == 0) {
        machine->unchanged_rounds = 0;
        return true;
    }
    if (machine->polling_rounds % ROUNDS_BEFORE_IDLING == 0)
        hd_warp_idle(machine->warp);
    return false;
}

/* Returns the caller's frame, and keeps this one for reuse if it is now empty. */
static hd_frame *leave_frame(hd_machine *machine, hd_frame *frame, uint32_t mask)
{
    hd_frame *caller = frame->caller;
    frame->lanes &= ~mask;
    if (!frame->lanes) {
        hd_frame **spare = &machine->spare_frames[frame->call->control->detail.operation.imm];
        frame->caller = *spare;
        *spare = frame;
    }
    return caller;
}

static void retire(hd_machine *machine, hd_frame *frame, uint32_t mask)
{
    while (frame->depth)
        frame = leave_frame(machine, frame, mask);
    machine->warp->lanes &= ~mask;
    machine->warp->live &= ~mask;
    machine->warp->ring_lanes &= ~mask;
    release_meetings(machine);
}

static void make_moves(const hd_machine *machine, const hd_edge *edge, uint32_t mask)
{
    for (const hd_move *move = edge->moves; move < edge->moves + edge->move_count; move++)
        hd_interp_blend(hd_write(machine, move->to), hd_read(machine, move->from), move->class,
                        mask);
}

static void follow(hd_machine *machine, const hd_edge *edge, hd_frame *frame, uint32_t mask)
{
    if (!edge->target) {
        retire(machine, frame, mask);
        return;
    }
    hd_enter_frame(machine, frame);
    make_moves(machine, edge, mask);
    make_ready(machine, (hd_group){edge->target, frame, mask});
}

/* Copies values of the current frame to slots of another. */
static void pass(const hd_machine *machine, const hd_detail *from, hd_frame *frame,
                 const hd_slot *to)
{
    for (uint32_t i = 0; i < from->operation.operand_count; i++)
        if (to[i].class != HD_SLOT_NONE)
            hd_interp_blend((char *)frame + HD_SLOT_ALIGNMENT + to[i].operand,
                            hd_read(machine, from->operands[i].operand), to[i].class,
                            machine->mask);
}

static void call(hd_machine *machine, hd_group group)
{
    const hd_detail *detail = &group.step->control->detail;
    const hd_routine *callee = &machine->code->routines[detail->operation.imm];
    hd_frame **spare = &machine->spare_frames[detail->operation.imm], *frame = *spare;
    *spare = frame->caller;
    *frame = (hd_frame){group.frame, group.step, group.frame->depth + 1, group.mask};
    pass(machine, detail, frame, callee->parameters);
    make_ready(machine, (hd_group){callee->entry, frame, group.mask});
}

static void return_to_caller(hd_machine *machine, hd_group group)
{
    const hd_step *site = group.frame->call;
    pass(machine, &group.step->control->detail, group.frame->caller, site->control->detail.results);
    make_ready(machine,
               (hd_group){site + 1, leave_frame(machine, group.frame, group.mask), group.mask});
}

static void arrive(hd_machine *machine, hd_group group)
{
    const hd_step *step = group.step;
    const hd_ir_barrier kind = (hd_ir_barrier)step->control->detail.operation.imm;
    const int lane = __builtin_ctz(group.mask);
    const uint32_t *barrier = hd_read(machine, step->in[0]),
                   *threads = hd_read(machine, step->in[1]);
    const uint32_t *predicate = hd_read(machine, step->in[2]);
    hd_warp_arrive(machine->warp, group.mask, barrier[lane], threads[lane], kind,
                   *predicate & group.mask);
    if (!hd_ir_barrier_waits(kind)) {
        set_barrier_result(machine, &group, group.mask, 0);
        make_ready(machine, (hd_group){step + 1, group.frame, group.mask});
    } else {
        append(&machine->at_barrier, group);
    }
}

static _Noreturn void trap(hd_machine *machine, const hd_step *step)
{
    const hd_operation *operation = &step->control->detail.operation;
    hd_thread_trap(machine->warp,
                   machine->warp->index * HD_WARP_SIZE + (uint32_t)__builtin_ctz(machine->mask),
                   operation->location, (heddle_status)operation->imm);
}

static void check_cancelled(hd_warp *warp)
{
    if (HD_UNLIKELY(__atomic_load_n(warp->block->cancelled, __ATOMIC_RELAXED)))
        hd_warp_abandon(warp);
}

/* Runs up to the next control step, and returns it. */
static inline const hd_step *run_straight(hd_machine *machine, const hd_step *step, bool alone)
{
    char *const slots = hd_write(machine, 0);
    if (alone) {
        for (; step->run; step++)
            step->run(slots + (step->out & ~HD_STEP_CLASS_BITS), step, machine);
        return step;
    }
    for (; step->run; step++) {
        _Alignas(HD_SLOT_ALIGNMENT) hd_lanes result;
        const hd_slot_class class = step->out & HD_STEP_CLASS_BITS;
        step->run(class ? (void *)result : slots + step->out, step, machine);
        if (class)
            hd_interp_blend(slots + (step->out - class), result, class, machine->mask);
    }
    return step;
}

/* Runs a group until it parts, waits, or passes another. It ends up in one of the machine's lists,
 * unless it stands at a call that needs a new frame: then this returns that step. */
static const hd_step *run_group(hd_machine *machine, hd_group group)
{
    const bool alone = group.mask == machine->warp->lanes;
    machine->mask = group.mask;
    hd_enter_frame(machine, group.frame);
    for (;;) {
        group.step = run_straight(machine, group.step, alone);
        const hd_control *control = group.step->control;
        const hd_edge *edge = &control->edges[0];
        switch (control->kind) {
        case HD_CONTROL_JUMP: break;
        case HD_CONTROL_BRANCH: {
            const uint32_t taken =
                *(const uint32_t *)hd_read(machine, group.step->in[0]) & group.mask;
            if (taken && taken != group.mask) {
                follow(machine, edge, group.frame, taken);
                follow(machine, edge + 1, group.frame, group.mask & ~taken);
                return NULL;
            }
            edge += !taken;
            break;
        }
        case HD_CONTROL_REPEAT:
            check_cancelled(machine->warp);
            if (machine->polled && is_stuck(machine, group.mask)) {
                give_way(machine, (hd_group){edge->target, group.frame, group.mask});
                return NULL;
            }
            break;
        case HD_CONTROL_MEET:
            if (hd_interp_meet_at_once(machine, group.step)) {
                group.step++;
                if (alone)
                    continue;
                make_ready(machine, group);
            } else {
                append(&machine->meeting, group);
                release_meetings(machine);
            }
            return NULL;
        case HD_CONTROL_CALL:
            check_cancelled(machine->warp);
            if (!machine->spare_frames[control->detail.operation.imm]) {
                make_ready(machine, group);
                return group.step;
            }
            call(machine, group);
            return NULL;
        case HD_CONTROL_RETURN: return_to_caller(machine, group); return NULL;
        case HD_CONTROL_BARRIER: arrive(machine, group); return NULL;
        case HD_CONTROL_EXIT: retire(machine, group.frame, group.mask); return NULL;
        case HD_CONTROL_TRAP: trap(machine, group.step);
        }

        group.step = edge->target;
        const hd_group_list *ready = &machine->ready;
        if (!group.step || (ready->count && !is_behind(&group, &ready->items[ready->count - 1]))) {
            follow(machine, edge, group.frame, group.mask);
            return NULL;
        }
        make_moves(machine, edge, group.mask);
    }
}

static size_t frame_size(const hd_routine *routine)
{
    return routine->frame_bytes + 2 * HD_SLOT_ALIGNMENT;
}

static hd_frame *place_frame(void *memory)
{
    hd_frame *frame = (hd_frame *)hd_round_up((uintptr_t)memory, HD_SLOT_ALIGNMENT);
    *frame = (hd_frame){0};
    return frame;
}

/* Frames live on the fiber's stack, so that a fault, which never returns here, leaks nothing. */
void hd_interp_run_warp(hd_warp *warp)
{
    const hd_interp_code *code = warp->block->code->data;
    hd_frame *spare_frames[code->routine_count];
    memset((void *)spare_frames, 0, sizeof spare_frames);

    /* An initializer would also clear the lists' items, which a short kernel would feel. */
    hd_machine machine;
    machine.bases[HD_CONSTANT] = (uintptr_t)code->constants - HD_CONSTANT;
    machine.warp = warp;
    machine.code = code;
    machine.polled = machine.last_polled = 0;
    machine.polling_rounds = machine.unchanged_rounds = 0;
    machine.ready.count = machine.deferred.count = 0;
    machine.at_barrier.count = machine.meeting.count = 0;
    machine.spare_frames = spare_frames;

    size_t used = frame_size(&code->routines[0]);
    hd_group group = {code->routines[0].entry, place_frame(alloca(used)), warp->lanes};
    for (; group.mask; group = take_next(&machine)) {
        const hd_step *site = run_group(&machine, group);
        if (!site)
            continue;
        const uint64_t callee = site->control->detail.operation.imm;
        const size_t size = frame_size(&code->routines[callee]);
        used += size + HD_SLOT_ALIGNMENT;
        if (used > code->frame_budget)
            hd_warp_fault(warp, CUDA_ERROR_HARDWARE_STACK_ERROR,
                          "stack overflow: calls nest %u deep",
                          machine.ready.items[machine.ready.count - 1].frame->depth);
        spare_frames[callee] = place_frame(alloca(size));
    }
}

void hd_interp_run_block(hd_warp *warp)
{
    const hd_block *block = warp->block;
    const uint32_t threads = block->size[0] * block->size[1] * block->size[2];
    for (uint32_t index = 0; index < block->warp_count; index++) {
        warp->index = index;
        warp->lanes = warp->live =
            (uint32_t)hd_low_bits(HD_MIN(threads - index * HD_WARP_SIZE, HD_WARP_SIZE));
        hd_interp_run_warp(warp);
    }
}
