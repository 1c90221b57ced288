/* Beside each value that may be uninitialized goes a shadow: an integer of the same size, with a
 * bit set for each bit that is. Ordinary IR computes it, as in MemorySanitizer (Stepanov and
 * Serebryany, 2015), so it runs at the interpreter's speed. A null shadow stands for all bits
 * initialized. */
#ifndef HD_SIM_CHECK_TAINT_H
#define HD_SIM_CHECK_TAINT_H

#include "ir/builder.h"

static inline hd_ir_type hd_shadow_type(hd_ir_type type)
{
    return hd_ir_int_type(hd_ir_bits(type));
}

/* By id: whether the value may depend on memory, a call or another lane. */
bool *hd_find_tainted(const hd_ir_function *function);

/* The shadow of a pure operation, from those of its operands. */
hd_ir_inst *hd_propagate_shadow(hd_ir_builder *b, const hd_ir_inst *inst,
                                hd_ir_inst *const *shadows);

/* An i1 that says whether any bit of any of these is set; null if all are null. */
hd_ir_inst *hd_any_shadow(hd_ir_builder *b, hd_ir_inst *const *shadows, uint32_t count);
/* A shadow for `type` with every bit as `any` is, which may be null. */
hd_ir_inst *hd_whole_shadow(hd_ir_builder *b, hd_ir_type type, hd_ir_inst *any);
/* Turns a null shadow into a constant. */
hd_ir_inst *hd_explicit_shadow(hd_ir_builder *b, hd_ir_type type, hd_ir_inst *shadow);

#endif
