/* The interpreter: runs the per-thread IR, and is the reference for compiled code. */
#ifndef HD_INTERP_INTERP_H
#define HD_INTERP_INTERP_H

#include "device/helper.h"

/* Prepares a program in variable form, which it may change. The result does not refer to it.
 * Returns null if memory ran out. The code serves any block shape, on any number of workers, and
 * does not use `block->engine`. Its entry may also be called from another hd_warp_code that has the
 * same `data`, `whole_block` and `stack_bytes`. */
const hd_warp_code *hd_interp_prepare(hd_ir_program *program);
void hd_interp_free(const hd_warp_code *code);

/* An observer puts probes where it wants to look, so nobody else pays for its hooks. A probe is a
 * MARK with any operands, results and modifier, and runs as a call of `probe`, which may also
 * yield. One whose `order` is not WEAK polls: its first operand is an address, and its first result
 * what it found there. The program is in SSA form, and the code is never `whole_block`. */
const hd_warp_code *hd_interp_prepare_observed(hd_ir_program *program, hd_helper_function *probe);

#endif
