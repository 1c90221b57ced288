/* Kernels that a host compiler built into a shared object; see heddle/kernel.h. */
#ifndef HD_SIMT_NATIVE_KERNEL_H
#define HD_SIMT_NATIVE_KERNEL_H

#include "simt/warp.h"
#include "util/text.h"

#include <ffi.h>
#include <heddle/kernel.h>

typedef struct hd_native_kernel {
    const char *name;
    const heddle_kernel_info *info;
    ffi_cif call;
    ffi_type *types[HEDDLE_KERNEL_MAX_PARAMETERS];
    uint32_t offsets[HEDDLE_KERNEL_MAX_PARAMETERS]; /* in a launch's parameters */
    uint32_t parameter_count, parameter_bytes;
    hd_warp_code code;
    _Atomic(const hd_warp_code *) current_code;
} hd_native_kernel;

/* Fills in all that follows from `info`, or explains in `log` why that makes no sense. Call it
 * inside hd_arena_try. */
bool hd_native_read_signature(hd_native_kernel *kernel, hd_arena *arena, hd_text *log);

/* The body of a warp, whose code's `data` is the kernel. */
void hd_native_run_warp(hd_warp *warp);

#endif
