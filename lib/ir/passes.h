/* The analyses and passes that every user of the IR needs. Call them inside hd_arena_try. */
#ifndef HD_IR_PASSES_H
#define HD_IR_PASSES_H

#include "ir/ir.h"
#include "util/text.h"

/* Drops unreachable blocks and sorts the rest in reverse postorder with each loop contiguous, so
 * that an edge goes backwards only to the header of a loop around it. Sets loops and dominators. */
void hd_ir_order_blocks(hd_ir_function *function);

/* Variable form to SSA form. Leaves the blocks ordered. */
void hd_ir_to_ssa(hd_ir_function *function);

/* Removes what has no effect and no use, in SSA form. Returns whether there was any. */
bool hd_ir_remove_dead_code(hd_ir_function *function);

/* In variable form: has warps yield where running ahead would lose a race that a GPU wins. */
void hd_ir_pace_warps(hd_ir_function *function);

/* Makes instruction ids dense and rising in block order. */
void hd_ir_renumber(hd_ir_function *function);

/* Checks types, edges and dominance, and describes each fault in `log`. Orders the blocks. */
bool hd_ir_validate(hd_ir_program *program, hd_text *log);

/* The text parses back to the same program. The parser returns null after explaining in `log`. */
void hd_ir_print(const hd_ir_program *program, hd_text *out);
hd_ir_program *hd_ir_parse(hd_arena *arena, const char *text, hd_text *log);

#endif
