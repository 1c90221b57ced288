/* What a helper takes and gives, from its row in helpers.def. */
#ifndef HD_IR_HELPERS_SIGNATURE_H
#define HD_IR_HELPERS_SIGNATURE_H

#include "ir/ir.h"

/* From `fewest` to `most` values in a row. */
typedef struct hd_ir_run {
    const char *name;
    uint32_t types; /* a bit for each hd_ir_type that they may have */
    uint32_t fewest, most;
} hd_ir_run;

typedef struct hd_ir_signature {
    hd_ir_run operands[8], results; /* a run that is not needed is all zeros */
} hd_ir_signature;

/* Returns false if there is no such helper, or it has no such modifier. */
bool hd_ir_helper_signature(uint64_t helper, uint32_t modifier, hd_ir_signature *signature);

/* The run that holds the operand at `index`, or null if there cannot be that many. */
const hd_ir_run *hd_ir_operand_run(const hd_ir_signature *signature, uint32_t index);

bool hd_ir_takes_operand_count(const hd_ir_signature *signature, uint32_t count);

/* The first of the run's types; VOID for an empty run. */
static inline hd_ir_type hd_ir_run_type(const hd_ir_run *run)
{
    return run->types ? (hd_ir_type)__builtin_ctz(run->types) : HD_IR_VOID;
}

#endif
