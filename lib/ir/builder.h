/* Building and editing the IR. Call these inside hd_arena_try. Nothing is folded or checked here.
 */
#ifndef HD_IR_BUILDER_H
#define HD_IR_BUILDER_H

#include "ir/ir.h"

/* A cursor: instructions go into `block`, ahead of `before`, or at its end if that is null. */
typedef struct hd_ir_builder {
    hd_ir_block *block;
    hd_ir_inst *before;
    uint32_t location;
} hd_ir_builder;

hd_ir_program *hd_ir_new_program(hd_arena *arena);
/* Comes with its entry block. Push its parameter and result types afterwards. */
hd_ir_function *hd_ir_new_function(hd_ir_program *program, const char *name);
hd_ir_block *hd_ir_new_block(hd_ir_function *function);
uint32_t hd_ir_new_variable(hd_ir_function *function, hd_ir_type type);

/* The general form. It copies `operands`, or leaves them null if that is null. */
hd_ir_inst *hd_ir_emit(hd_ir_builder *b, hd_ir_op op, hd_ir_type type, uint64_t imm,
                       uint32_t operand_count, hd_ir_inst *const *operands);
/* Appends a RESULT to `inst`; the cursor must be just after it and its earlier results. */
hd_ir_inst *hd_ir_add_result(hd_ir_builder *b, hd_ir_inst *inst, hd_ir_type type);

hd_ir_inst *hd_ir_const(hd_ir_builder *b, hd_ir_type type, uint64_t bits);
hd_ir_inst *hd_ir_float(hd_ir_builder *b, hd_ir_type type, double value);
hd_ir_inst *hd_ir_arg(hd_ir_builder *b, uint32_t index); /* in the entry block only */
hd_ir_inst *hd_ir_read_special(hd_ir_builder *b, hd_ir_special special);
hd_ir_inst *hd_ir_get(hd_ir_builder *b, uint32_t variable);
void hd_ir_set(hd_ir_builder *b, uint32_t variable, hd_ir_inst *value);

/* For operations whose result type follows from their operands. Set `imm` afterwards if needed. */
hd_ir_inst *hd_ir_unary(hd_ir_builder *b, hd_ir_op op, hd_ir_inst *x);
hd_ir_inst *hd_ir_binary(hd_ir_builder *b, hd_ir_op op, hd_ir_inst *x, hd_ir_inst *y);
hd_ir_inst *hd_ir_ternary(hd_ir_builder *b, hd_ir_op op, hd_ir_inst *x, hd_ir_inst *y,
                          hd_ir_inst *z);
/* The second operand is a constant with these bits, of the type that `op` needs. */
hd_ir_inst *hd_ir_binary_const(hd_ir_builder *b, hd_ir_op op, hd_ir_inst *x, uint64_t bits);
hd_ir_inst *hd_ir_not(hd_ir_builder *b, hd_ir_inst *x);
hd_ir_inst *hd_ir_fcmp(hd_ir_builder *b, unsigned relations, hd_ir_inst *x, hd_ir_inst *y);

/* These two return `x` itself if it already has the type. */
hd_ir_inst *hd_ir_convert(hd_ir_builder *b, hd_ir_op op, hd_ir_type type, hd_ir_inst *x);
hd_ir_inst *hd_ir_resize(hd_ir_builder *b, hd_ir_type type, bool is_signed, hd_ir_inst *x);

/* These return the instruction itself; take its values with hd_ir_result. */
hd_ir_inst *hd_ir_load(hd_ir_builder *b, hd_ir_space space, hd_ir_order order, hd_ir_inst *address,
                       hd_ir_type type, uint32_t count);
hd_ir_inst *hd_ir_store(hd_ir_builder *b, hd_ir_space space, hd_ir_order order, hd_ir_inst *address,
                        uint32_t count, hd_ir_inst *const *values);
hd_ir_inst *hd_ir_call(hd_ir_builder *b, const hd_ir_function *callee,
                       hd_ir_inst *const *arguments);
hd_ir_inst *hd_ir_call_helper(hd_ir_builder *b, hd_ir_helper helper, uint32_t modifier,
                              uint32_t operand_count, hd_ir_inst *const *operands,
                              hd_ir_type result_type, uint32_t result_count);

/* These end the block and record its edges. A branch with one target becomes a jump. */
void hd_ir_jump(hd_ir_builder *b, hd_ir_block *target);
void hd_ir_branch(hd_ir_builder *b, hd_ir_inst *condition, hd_ir_block *if_true,
                  hd_ir_block *if_false);

/* Editing. */

/* Puts an instruction that is in no block at the cursor. */
void hd_ir_insert(hd_ir_builder *b, hd_ir_inst *inst);
/* Copies all but the operands' definitions and a terminator's edges. */
hd_ir_inst *hd_ir_clone(hd_ir_builder *b, const hd_ir_inst *inst);
void hd_ir_remove(hd_ir_inst *inst);

/* There are no use lists. Replacing removes `inst` and leaves a forwarding pointer, which its users
 * follow when they are resolved. A pass ends by resolving the whole function. */
void hd_ir_replace(hd_ir_inst *inst, hd_ir_inst *with);
void hd_ir_resolve_operands(hd_ir_inst *inst);
void hd_ir_resolve_function(hd_ir_function *function);

void hd_ir_add_edge(hd_ir_block *from, hd_ir_block *to);
uint32_t hd_ir_predecessor_index(const hd_ir_block *block, const hd_ir_block *predecessor);
/* Also drops that operand from the block's phis. The predecessor itself is left alone. */
void hd_ir_remove_predecessor(hd_ir_block *block, const hd_ir_block *predecessor);
/* Removes the terminator and its edges. */
void hd_ir_reopen(hd_ir_block *block);
/* Puts a new block, holding only a jump, on an edge. */
hd_ir_block *hd_ir_split_edge(hd_ir_block *from, hd_ir_block *to);
/* Moves the instructions from `first` on, with their block's outgoing edges, to the end of `to`. */
void hd_ir_move_tail(hd_ir_inst *first, hd_ir_block *to);

#endif
