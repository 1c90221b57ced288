/* Helpers: C functions that do an intricate instruction for a whole warp, in both engines.
 * A helper never blocks. It may fault, by hd_warp_fault or by touching a bad address, so it holds
 * no lock while it uses a kernel's pointer. It leaves the floating-point mode as it found it. */
#ifndef HD_SIMT_HELPER_H
#define HD_SIMT_HELPER_H

#include "simt/warp.h"

/* Operands are garbage, and results are ignored, in lanes outside `mask`. */
typedef struct hd_helper_call {
    const hd_lanes *operands;
    hd_lanes *results;
    uint32_t mask, modifier, operand_count, result_count;
} hd_helper_call;

typedef void hd_helper_function(hd_warp *warp, const hd_helper_call *call);

#define HD_IR_HELPER(name, function, flags) hd_helper_function hd_helper_##function;
#include "ir/helpers.def"
#undef HD_IR_HELPER

extern hd_helper_function *const hd_helper_table[HD_HELPER_COUNT];

/* Call this before using a kernel's pointer, so that `heddle check` sees the access. */
static inline void hd_helper_touch(hd_warp *warp, uint32_t lane, const void *address, size_t bytes,
                                   bool is_write)
{
    if (HD_UNLIKELY(warp->block->touch))
        warp->block->touch(warp, lane, (uintptr_t)address, bytes, is_write);
}

/* Runs `function` on the worker's own stack, which is large, and where a bad access is not taken
 * for the kernel's. No other warp of this worker runs meanwhile. */
void hd_warp_call_on_worker(hd_warp *warp, void (*function)(void *), void *argument);

/* One lane's ATOMIC at a host address; `expected` is for CAS. Returns the old value. */
uint64_t hd_atomic_apply(void *address, hd_ir_combine kind, hd_ir_type type, uint64_t value,
                         uint64_t expected);

#endif
