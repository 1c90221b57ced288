/* Operations across a warp, whose lanes may come from different branches. */
#include "interp/vectorize.h"

#include "interp/machine.h"

HD_VECTORIZED static uint32_t union_of(const uint32_t *members, uint32_t mask)
{
    uint32_t all = 0;
    HD_EACH_LANE (lane)
        all |= members[lane] & -(uint32_t)((mask & hd_lane_bit[lane]) != 0);
    return all;
}

/* `out` is neither operand, as a meeting's result has a slot of its own. */
HD_VECTORIZED static void shuffle(uint32_t *restrict out, const uint32_t *values,
                                  const uint32_t *sources, uint32_t mask)
{
#ifndef __clang__
    if (mask == HD_ALL_LANES) {
        typedef uint32_t half_warp __attribute__((vector_size(HD_SLOT_ALIGNMENT), may_alias));
        const half_warp *from = (const half_warp *)values;
        for (size_t half = 0; half < 2; half++)
            ((half_warp *)out)[half] =
                __builtin_shuffle(from[0], from[1], ((const half_warp *)sources)[half]);
        return;
    }
#endif
    HD_EACH_LANE (lane) {
        const uint32_t source = sources[lane] % HD_WARP_SIZE;
        out[lane] = values[source] & -(mask >> source & 1);
    }
}

HD_VECTORIZED static void ballot(uint32_t *restrict out, const uint32_t *members, uint32_t votes)
{
    HD_EACH_LANE (lane)
        out[lane] = members[lane] & votes;
}

/* Adds the operands of the lanes in `mask`, which stand at `step` in the current frame. */
static void contribute(const hd_machine *machine, const hd_step *step, uint32_t mask,
                       hd_exchange *exchange)
{
    const hd_detail *detail = &step->control->detail;
    uint64_t *const fields[] = {exchange->members, exchange->value, exchange->source};
    exchange->op = detail->operation.op;
    exchange->imm = (uint32_t)detail->operation.imm;
    for (uint32_t i = 0; i < detail->operation.operand_count; i++) {
        hd_lanes lanes;
        hd_interp_widen(lanes, hd_read(machine, step->in[i]), detail->operands[i].class);
        hd_interp_blend(fields[i], lanes, HD_SLOT_LONGS, mask);
    }
}

static void deliver(const hd_machine *machine, const hd_step *step, uint32_t mask,
                    const hd_exchange *exchange)
{
    if (exchange->op != HD_IR_WARP_SYNC)
        hd_interp_narrow(hd_write(machine, step->out), exchange->result, HD_SLOT_WORDS, mask);
}

bool hd_interp_meet_at_once(hd_machine *machine, const hd_step *step)
{
    const uint32_t mask = machine->mask, others = machine->warp->live & ~mask;
    const uint32_t *members = hd_read(machine, step->in[0]);
    if (others && union_of(members, mask) & others)
        return false;

    _Alignas(HD_SLOT_ALIGNMENT) uint32_t spare[HD_WARP_SIZE];
    uint32_t *result = others ? spare : hd_write(machine, step->out);
    switch (step->control->detail.operation.op) {
    case HD_IR_WARP_SYNC: return true;
    case HD_IR_SHUFFLE:
        shuffle(result, hd_read(machine, step->in[1]), hd_read(machine, step->in[2]), mask);
        break;
    case HD_IR_BALLOT:
        ballot(result, members, *(const uint32_t *)hd_read(machine, step->in[1]) & mask);
        break;
    default: {
        hd_exchange exchange = {0};
        contribute(machine, step, mask, &exchange);
        hd_exchange_evaluate(&exchange, mask);
        deliver(machine, step, mask, &exchange);
        return true;
    }
    }
    if (others)
        hd_interp_blend(hd_write(machine, step->out), result, HD_SLOT_WORDS, mask);
    return true;
}

static bool same_operation(const hd_group *group, const hd_group *other)
{
    const hd_operation *x = &group->step->control->detail.operation;
    const hd_operation *y = &other->step->control->detail.operation;
    return x->op == y->op && x->imm == y->imm;
}

/* The waiting lanes that may go on. A lane may once each live member of its mask is in its
 * `company`, or waits at the same operation with the same mask. */
static uint32_t find_complete(const hd_exchange *exchange, const uint32_t *company,
                              uint32_t waiting, uint32_t live)
{
    uint32_t complete = 0;
    HD_FOR_LANES (lane, waiting) {
        uint32_t missing = (uint32_t)exchange->members[lane] & live & ~company[lane];
        HD_FOR_LANES (other, missing & waiting)
            if (exchange->members[other] == exchange->members[lane])
                missing &= ~hd_lane_bit[other];
        if (!missing)
            complete |= hd_lane_bit[lane];
    }
    return complete;
}

/* Meets among the groups that wait at the same operation as `leader`, and adds them to `seen`. */
static uint32_t meet_like(hd_machine *machine, const hd_group *leader, bool forced, uint32_t *seen)
{
    const hd_group *const begin = machine->meeting.items, *const end =
                                                              begin + machine->meeting.count;
    hd_exchange exchange = {0};
    uint32_t company[HD_WARP_SIZE] = {0}, waiting = 0;
    for (const hd_group *group = leader; group < end; group++) {
        if (!same_operation(group, leader))
            continue;
        hd_enter_frame(machine, group->frame);
        contribute(machine, group->step, group->mask, &exchange);
        waiting |= group->mask;
        /* Lanes that came separately, with another mask, may be in another round of a loop. */
        uint32_t together = group->mask;
        for (const hd_group *other = begin; forced && other < end; other++)
            together |= other->step == group->step ? other->mask : 0;
        HD_FOR_LANES (lane, group->mask)
            company[lane] = together;
    }
    *seen |= waiting;

    const uint32_t complete = find_complete(&exchange, company, waiting, machine->warp->live);
    if (!complete)
        return 0;
    hd_exchange_evaluate(&exchange, complete);
    for (const hd_group *group = leader; group < end; group++) {
        if (group->mask & complete) {
            hd_enter_frame(machine, group->frame);
            deliver(machine, group->step, group->mask & complete, &exchange);
        }
    }
    return complete;
}

uint32_t hd_interp_meet_waiting(hd_machine *machine, bool forced)
{
    uint32_t seen = 0, complete = 0;
    for (uint32_t i = 0; i < machine->meeting.count; i++)
        if (!(machine->meeting.items[i].mask & seen))
            complete |= meet_like(machine, &machine->meeting.items[i], forced, &seen);
    return complete;
}
