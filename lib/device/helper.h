/* Helpers: C functions that do an intricate instruction for a whole warp, in both engines.
 * ir/helpers.def declares them, with their operands and results.
 *
 * A helper never blocks. It may fault, and then does not return, so it holds no lock while it
 * checks or uses a kernel's pointer. It leaves the floating-point mode as it found it. */
#ifndef HD_DEVICE_HELPER_H
#define HD_DEVICE_HELPER_H

#include "simt/confine.h"

/* Operands are garbage, and results are ignored, in lanes outside `mask`. */
typedef struct hd_helper_call {
    const hd_lanes *operands;
    hd_lanes *results;
    uint32_t mask, modifier, operand_count, result_count, location;
} hd_helper_call;

#define HD_HELPER_PARAMETERS hd_warp *, const hd_helper_call *
typedef void hd_helper_function(HD_HELPER_PARAMETERS);

#define HD_IR_HELPER(name, function, ...) hd_helper_function hd_helper_##function;
#include "ir/helpers.def"
#undef HD_IR_HELPER

extern hd_helper_function *const hd_helper_table[HD_HELPER_COUNT];

static inline hd_use hd_helper_use(const hd_helper_call *call, size_t bytes, bool is_write)
{
    return (hd_use){.bytes = bytes,
                    .location = call->location,
                    .alignment = 1,
                    .action = is_write ? HD_WRITES : HD_READS,
                    .window = call->location % HD_WINDOWS};
}

/* Whether a range is already known to be the kernel's to use. */
static inline bool hd_helper_knows(const hd_warp *warp, const hd_helper_call *call,
                                   const void *address, size_t bytes, bool is_write)
{
    return hd_window_covers(&warp->block->windows[is_write][call->location % HD_WINDOWS],
                            (uintptr_t)address, bytes);
}

/* Call this, or one of the next two, before following a kernel's pointer. It faults unless the
 * kernel may. */
static inline void hd_helper_confine(hd_warp *warp, const hd_helper_call *call, uint32_t lane,
                                     const void *address, size_t bytes, bool is_write)
{
    if (HD_UNLIKELY(!hd_helper_knows(warp, call, address, bytes, is_write))) {
        const hd_use use = hd_helper_use(call, bytes, is_write);
        hd_confine(warp, &use, warp->index * HD_WARP_SIZE + lane, (uintptr_t)address);
    }
}

/* These also show the access to `heddle check` and `heddle profile`. */
static inline void hd_helper_touch_as(hd_warp *warp, const hd_helper_call *call, hd_touch touch)
{
    if (HD_UNLIKELY(warp->block->touch)) {
        /* A copy, so that the usual path need not build the record in memory. */
        hd_touch shown = touch;
        warp->block->touch(warp, &shown);
    }
    hd_helper_confine(warp, call, touch.lane, touch.address, touch.bytes, touch.action != HD_READS);
}

/* For an access that must be aligned to its size. */
static inline void hd_helper_touch_aligned(hd_warp *warp, const hd_helper_call *call,
                                           hd_touch touch)
{
    if (HD_UNLIKELY((uintptr_t)touch.address % touch.bytes)) {
        hd_use use = hd_helper_use(call, touch.bytes, touch.action != HD_READS);
        use.alignment = (uint8_t)touch.bytes;
        hd_confine(warp, &use, warp->index * HD_WARP_SIZE + touch.lane, (uintptr_t)touch.address);
    }
    hd_helper_touch_as(warp, call, touch);
}

static inline void hd_helper_touch(hd_warp *warp, const hd_helper_call *call, uint32_t lane,
                                   const void *address, size_t bytes, bool is_write)
{
    hd_helper_touch_as(warp, call,
                       (hd_touch){.address = address,
                                  .bytes = bytes,
                                  .lane = lane,
                                  .action = is_write ? HD_WRITES : HD_READS});
}

/* One lane's ATOMIC at a host address; `expected` is for CAS. Returns the old value. It is
 * sequentially consistent, which serves for every order. */
uint64_t hd_atomic_apply(void *address, hd_ir_combine kind, hd_ir_type type, uint64_t value,
                         uint64_t expected);

#endif
