#include "interp/vectorize.h"

#include "interp/addresses.h"

void hd_confine_each_lane(const hd_machine *machine, const hd_addresses *at, const hd_use *use)
{
    hd_warp *warp = machine->warp;
    uint32_t lanes = machine->mask;
    if (hd_confined_to_cluster(warp, use, at->lanes, at->offset, lanes))
        lanes &= -lanes; /* the window still follows the first */
    HD_FOR_LANES (lane, lanes)
        if (hd_is_doubtful(machine, at, use, lane))
            hd_confine(warp, use, warp->index * HD_WARP_SIZE + lane, hd_place_of(at, lane));
}

HD_VECTORIZED static bool any_is_doubtful(const hd_machine *machine, const hd_addresses *at,
                                          const hd_use *use)
{
    return hd_any_is_doubtful(machine, at, use);
}

hd_addresses hd_confined_addresses(const hd_machine *machine, const hd_step *step)
{
    const hd_operation *operation = &step->detail->operation;
    const bool updates = operation->op == HD_IR_ATOMIC;
    const hd_addresses at =
        hd_locate(machine, hd_form_of(operation->space), step->in[0], updates ? 0 : operation->imm);
    const hd_use use = hd_use_of(&at, operation->access_bytes,
                                 updates                        ? HD_UPDATES
                                 : operation->op == HD_IR_STORE ? HD_WRITES
                                                                : HD_READS,
                                 operation->location);
    if (any_is_doubtful(machine, &at, &use))
        hd_confine_each_lane(machine, &at, &use);
    return at;
}
