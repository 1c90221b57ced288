/* Gives each value of a function a slot in its frame. */
#ifndef HD_INTERP_SLOTS_H
#define HD_INTERP_SLOTS_H

#include "interp/constants.h"

typedef struct hd_value_slot {
    hd_slot slot;
    /* Lanes that are not running may hold something in the slot, so writes must spare them. */
    bool guarded;
    bool used;
} hd_value_slot;

/* The function is in SSA form, ordered and renumbered. Returns a table indexed by instruction id,
 * without constants and aliases. It lives in `arena`; call this inside hd_arena_try. */
hd_value_slot *hd_interp_assign_slots(const hd_ir_function *function,
                                      const hd_constant *const *constants, hd_arena *arena,
                                      uint32_t *frame_bytes);

/* Adds a slot to a frame or a pool of `*bytes`, and returns its offset. */
uint32_t hd_interp_add_slot(uint32_t *bytes, hd_slot_class class);

/* Looks through conversions that leave a slot's bits as they are. */
const hd_ir_inst *hd_interp_unalias(const hd_ir_inst *value);

/* Whether other lanes may run in the frame before this instruction is done. */
bool hd_interp_may_suspend(const hd_ir_inst *inst);

#endif
