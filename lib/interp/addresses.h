/* The lanes' addresses at one access, and testing them; see simt/confine.h. */
#ifndef HD_INTERP_ADDRESSES_H
#define HD_INTERP_ADDRESSES_H

#include "interp/machine.h"

typedef enum hd_address_form { HD_AT_HOST, HD_AT_SHARED, HD_AT_LOCAL } hd_address_form;

typedef struct hd_addresses {
    hd_address_form form;
    const void *lanes;
    uint64_t offset;
    uintptr_t base;
    uint32_t stride;
} hd_addresses;

static inline hd_address_form hd_form_of(hd_ir_space space)
{
    return space == HD_IR_SHARED ? HD_AT_SHARED : space == HD_IR_LOCAL ? HD_AT_LOCAL : HD_AT_HOST;
}

HD_INLINE hd_addresses hd_locate(const hd_machine *machine, hd_address_form form,
                                 hd_operand operand, uint64_t offset)
{
    hd_addresses at = {.form = form, .lanes = hd_read(machine, operand), .offset = offset};
    if (form == HD_AT_SHARED) {
        at.base = (uintptr_t)machine->warp->block->shared;
    } else if (form == HD_AT_LOCAL) {
        at.base = (uintptr_t)machine->warp->local;
        at.stride = machine->warp->block->local_bytes;
    }
    return at;
}

/* A host address, or a signed offset in shared or local memory. */
HD_INLINE uint64_t hd_place_of(const hd_addresses *at, uint32_t lane)
{
    if (at->form == HD_AT_HOST)
        return ((const uint64_t *)at->lanes)[lane] + at->offset;
    return (uint64_t)(int32_t)(((const uint32_t *)at->lanes)[lane] + (uint32_t)at->offset);
}

HD_INLINE char *hd_address_of(const hd_addresses *at, uint32_t lane)
{
    return (char *)(at->base + (uintptr_t)lane * at->stride + hd_place_of(at, lane));
}

HD_INLINE hd_use hd_use_of(const hd_addresses *at, uint32_t bytes, hd_use_kind action,
                           uint32_t location)
{
    return (hd_use){.bytes = bytes,
                    .location = location,
                    .alignment = (uint8_t)bytes,
                    .space = at->form == HD_AT_HOST     ? HD_IR_GENERIC
                             : at->form == HD_AT_SHARED ? HD_IR_SHARED
                                                        : HD_IR_LOCAL,
                    .action = (uint8_t)action,
                    .window = location % HD_WINDOWS};
}

HD_INLINE hd_window hd_bounds_for(const hd_machine *machine, const hd_use *use)
{
    const hd_block *block = machine->warp->block;
    if (use->space == HD_IR_GENERIC)
        return block->windows[use->action != HD_READS][use->window];
    return hd_offset_bounds(use->space,
                            use->space == HD_IR_SHARED ? block->shared_bytes : block->local_bytes);
}

/* The quick tests, for one lane and for all that are running. */

HD_INLINE bool hd_is_doubtful(const hd_machine *machine, const hd_addresses *at, const hd_use *use,
                              uint32_t lane)
{
    const hd_window bounds = hd_bounds_for(machine, use);
    const uint64_t place = hd_place_of(at, lane);
    return (place & (use->alignment - 1u)) || (int64_t)place < bounds.start ||
           (int64_t)place >= bounds.end;
}

/* A place is within the bounds if neither `place - first` nor `last - place` is negative. So ORing
 * those over the running lanes leaves the sign bit clear only if all pass. ORing the places
 * likewise shows any misalignment. */
#define HD_GATHER_DOUBTS(type)                                                                \
    const type *lanes = at->lanes, first = (type)bounds.start, last = (type)(bounds.end - 1); \
    type signs = 0, low = 0;                                                                  \
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {                                    \
        const type place = lanes[lane] + (type)at->offset;                                    \
        const type running = -(type)((mask & hd_lane_bit[lane]) != 0);                        \
        signs |= ((place - first) | (last - place)) & running;                                \
        low |= place & running;                                                               \
    }                                                                                         \
    return signs >> (8 * sizeof(type) - 1) || (low & (use->alignment - 1u));

HD_INLINE bool hd_any_is_doubtful(const hd_machine *machine, const hd_addresses *at,
                                  const hd_use *use)
{
    const hd_window bounds = hd_bounds_for(machine, use);
    const uint32_t mask = machine->mask;
    if (at->form == HD_AT_HOST) {
        HD_GATHER_DOUBTS(uint64_t)
    }
    HD_GATHER_DOUBTS(uint32_t)
}

/* Returns unless a running lane may not make its access. */
void hd_confine_each_lane(const hd_machine *machine, const hd_addresses *at, const hd_use *use);

/* Locates and tests the addresses of a step that has an hd_detail. */
hd_addresses hd_confined_addresses(const hd_machine *machine, const hd_step *step);

#endif
