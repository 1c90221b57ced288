/* The words of the IR's text form, which docs/architecture.md describes. Each list ends with null.
 */
#ifndef HD_IR_NAMES_H
#define HD_IR_NAMES_H

#include "ir/ir.h"
#include "util/text.h"

extern const char *const hd_ir_type_names[];
extern const char *const hd_ir_space_names[];
extern const char *const hd_ir_order_names[];
extern const char *const hd_ir_special_names[];

/* One instruction, with no newline. */
void hd_ir_print_inst(const hd_ir_inst *inst, hd_text *out);

#endif
