/* The interpreter: runs the per-thread IR, and is the reference for compiled code. */
#ifndef HD_INTERP_INTERP_H
#define HD_INTERP_INTERP_H

#include "simt/warp.h"

/* Prepares a program in variable form, which it may change, and which must outlive the result.
 * Returns null if memory ran out. The code serves any block shape, on any number of workers, and
 * does not use `block->engine`. Its entry may also be called from another hd_warp_code that has the
 * same `data`, `whole_block` and `stack_bytes`. */
const hd_warp_code *hd_interp_prepare(hd_ir_program *program);
void hd_interp_free(const hd_warp_code *code);

#endif
