/* Turning a planned program into LLVM IR. Whatever crosses a block lives in a stack slot, and
 * LLVM's mem2reg makes the phis. A mask is an i32; a varying value is a vector of 32. */
#ifndef HD_JIT_EMIT_H
#define HD_JIT_EMIT_H

#include "drivers/cpu/compiler/plan/plan.h"
#include "drivers/cpu/compiler/target/target.h"
#include "util/map.h"

#include <llvm-c/Core.h>

typedef LLVMValueRef hd_ref;

/* The process's one context. LLVM 22 deprecates the calls that imply a global one. */
extern LLVMContextRef hd_llvm;

/* A value's bases, or its vector in parts[0]; after them, its mask of wrapped lanes. */
#define HD_WRAPPED HD_MOST_GROUPS
typedef struct hd_value {
    hd_ref parts[HD_MOST_GROUPS + 1];
} hd_value;

typedef struct hd_block_code {
    LLVMBasicBlockRef run, check; /* `check` runs the block if it has lanes, or else moves on */
    hd_ref waiting;               /* a slot with the lanes that wait here */
    hd_ref rounds, last_mask;     /* slots of a polling loop's latch */
} hd_block_code;

typedef struct hd_emitter {
    const hd_plan *plan;
    const hd_target *target;
    hd_arena *arena;
    LLVMModuleRef module;
    LLVMBuilderRef b, entry_builder;
    struct hd_debug_info *debug;
    hd_ref table, *functions;
    hd_map masks;       /* by a vector of i1: the mask that it was made from */
    hd_map lane_tables; /* by its bytes: a constant with a number for each lane */
    hd_ref preserving_calls[HD_JIT_FIRST_HELPER];
    uint32_t fitted_windows[2]; /* how many the vector form has taken, and the scalar one */
    LLVMTypeRef i1, i8, i32, i64, pointer;
    bool tracks_lanes; /* the warp's masks must be kept up to date */

    /* The function being emitted. */
    const hd_function_plan *current;
    hd_ref function, warp, block_state, warp_index, lane_index;
    hd_ref
        ring_warp; /* a slot with `warp` as the last switch gave it, which saves a chain of loads */
    hd_ref io;     /* a called function's arguments and results */
    hd_ref scratch;
    size_t scratch_bytes;
    hd_value *values, *slots;             /* by instruction id */
    struct hd_guard_group **guard_groups; /* by the id of the first guard in each */
    uint32_t guard_group_count;
    hd_block_code *blocks;
    LLVMBasicBlockRef done;

    /* The block being emitted. */
    const hd_ir_block *block;
    hd_ref mask; /* never empty */
} hd_emitter;

/* module.c */
LLVMModuleRef hd_emit_module(const hd_plan *plan, const hd_target *target);
/* Calls an entry of the table: an hd_jit_runtime, or HD_JIT_FIRST_HELPER plus a helper. */
hd_ref hd_emit_runtime(hd_emitter *e, uint32_t index, hd_ref *arguments);
/* The same, but it leaves nearly every register as it was, so that the code around a rare call is
 * as good as without it. The function must not switch fibers. It takes one pointer: LLVM 19 loses
 * track of a register that carries a narrower argument. */
void hd_emit_preserving_call(hd_emitter *e, hd_jit_runtime function, hd_ref pointer);
/* The rank in its block of the thread in lane 0. */
hd_ref hd_first_thread(hd_emitter *e);

/* signature.c */
LLVMTypeRef hd_table_entry_type(const hd_emitter *e, uint32_t index);
LLVMTypeRef hd_compiled_function_type(const hd_emitter *e, const hd_ir_function *function);

/* debug.c */
void hd_debug_begin(hd_emitter *e);
void hd_debug_begin_function(hd_emitter *e);
void hd_debug_locate(hd_emitter *e, uint32_t location);
void hd_debug_finish(hd_emitter *e);

/* basics.c: conveniences over LLVM's builder. */
LLVMTypeRef hd_scalar_type(hd_ir_type type);
LLVMTypeRef hd_vector_type(hd_ir_type type);
bool hd_is_vector(hd_ref value);
/* `element`, or a vector of it as long as `model`. */
LLVMTypeRef hd_type_like(hd_ref model, LLVMTypeRef element);
/* A constant with these bits, in every element if `type` is a vector. */
hd_ref hd_constant(LLVMTypeRef type, uint64_t bits);
hd_ref hd_constant_vector(LLVMTypeRef element, const int64_t *numbers, uint32_t count);
hd_ref hd_word(uint32_t bits);
hd_ref hd_binary(hd_emitter *e, LLVMOpcode op, hd_ref x, hd_ref y);
hd_ref hd_binary_const(hd_emitter *e, LLVMOpcode op, hd_ref x, uint64_t bits);
hd_ref hd_compare(hd_emitter *e, LLVMIntPredicate relation, hd_ref x, hd_ref y);
hd_ref hd_compare_const(hd_emitter *e, LLVMIntPredicate relation, hd_ref x, uint64_t bits);
hd_ref hd_select(hd_emitter *e, hd_ref condition, hd_ref x, hd_ref y);
hd_ref hd_and_not(hd_emitter *e, hd_ref x, hd_ref y);
hd_ref hd_splat(hd_emitter *e, hd_ref scalar, uint32_t count);
/* Picks elements; a negative index leaves the element undefined. */
hd_ref hd_permute(hd_emitter *e, hd_ref vector, const int64_t *indices, uint32_t count);
hd_ref hd_slice(hd_emitter *e, hd_ref vector, uint32_t first, uint32_t count);
/* Joins vectors of one type; the result may be padded at the end. */
hd_ref hd_concatenate(hd_emitter *e, const hd_ref *vectors, uint32_t count);
hd_ref hd_mask_to_lanes(hd_emitter *e, hd_ref mask);
hd_ref hd_lanes_to_mask(hd_emitter *e, hd_ref lanes);
hd_ref hd_lowest_lane(hd_emitter *e, hd_ref mask);
/* `overloads` are the types in the intrinsic's full name. */
hd_ref hd_intrinsic_of(hd_emitter *e, const char *name, LLVMTypeRef *overloads,
                       uint32_t overload_count, hd_ref *arguments, uint32_t count);
/* For one that is overloaded on its first argument's type alone. */
hd_ref hd_intrinsic(hd_emitter *e, const char *name, hd_ref *arguments, uint32_t count);
hd_ref hd_assembly(hd_emitter *e, const char *text, const char *constraints, hd_ref operand);
hd_ref hd_offset(hd_emitter *e, hd_ref pointer, int64_t bytes);
hd_ref hd_element(hd_emitter *e, LLVMTypeRef type, hd_ref array, hd_ref index);
/* These assume no alignment. */
hd_ref hd_load(hd_emitter *e, LLVMTypeRef type, hd_ref pointer);
hd_ref hd_store(hd_emitter *e, hd_ref value, hd_ref pointer);
/* `address` is the whole vector's, or a vector with each element's. Idle lanes load zero. */
hd_ref hd_masked_load(hd_emitter *e, LLVMTypeRef type, hd_ref address, hd_ref lanes);
void hd_masked_store(hd_emitter *e, hd_ref value, hd_ref address, hd_ref lanes);
/* For what stays the same while the function runs. */
hd_ref hd_load_invariant(hd_emitter *e, LLVMTypeRef type, hd_ref pointer);
hd_ref hd_new_slot(hd_emitter *e, LLVMTypeRef type);
hd_ref hd_read_slot(hd_emitter *e, hd_ref slot);
void hd_write_slot(hd_emitter *e, hd_ref slot, hd_ref value);
/* Stack memory that is free again after the current instruction. */
hd_ref hd_scratch(hd_emitter *e, size_t offset, size_t bytes);
#define HD_WARP_FIELD(e, field) hd_offset(e, (e)->warp, offsetof(hd_warp, field))
#define HD_BLOCK_FIELD(e, field) hd_offset(e, (e)->block_state, offsetof(hd_block, field))

typedef enum hd_odds { HD_EVEN, HD_RARELY, HD_USUALLY } hd_odds;
typedef struct hd_conditional {
    LLVMBasicBlockRef otherwise, end;
} hd_conditional;

LLVMBasicBlockRef hd_new_block(hd_emitter *e, const char *name);
void hd_branch(hd_emitter *e, hd_ref condition, hd_odds odds, LLVMBasicBlockRef if_true,
               LLVMBasicBlockRef if_false);
hd_conditional hd_if(hd_emitter *e, hd_ref condition, hd_odds odds);
void hd_else(hd_emitter *e, hd_conditional *conditional);
void hd_end_if(hd_emitter *e, hd_conditional *conditional);

/* A loop over the active lanes, lowest first. */
typedef struct hd_lane_loop {
    hd_ref lane, left;
} hd_lane_loop;
hd_lane_loop hd_for_lanes(hd_emitter *e);
void hd_end_for_lanes(hd_emitter *e, const hd_lane_loop *loop);

/* value.c */
static inline const hd_shape *hd_shape_of(const hd_emitter *e, const hd_ir_inst *inst)
{
    return &e->current->shapes[inst->id];
}
static inline bool hd_mask_is_full(const hd_emitter *e)
{
    return e->current->blocks[e->block->index].full;
}
void hd_make_slots(hd_emitter *e);
/* A regular value in one lane, leaving out any wrap. */
hd_ref hd_base_at(hd_emitter *e, const hd_ir_inst *inst, uint32_t lane);
hd_ref hd_wrapped_lanes(hd_emitter *e, const hd_ir_inst *inst);
hd_ref hd_vector_of(hd_emitter *e, const hd_ir_inst *inst);
/* Each group's scalar in all its lanes. */
hd_ref hd_spread(hd_emitter *e, const hd_ref *scalars, uint32_t group);
/* The lanes, active or not, in which an i1 is true. */
hd_ref hd_true_lanes(hd_emitter *e, const hd_ir_inst *inst);
hd_ref hd_value_in_lane(hd_emitter *e, const hd_ir_inst *inst, hd_ref lane);
void hd_define(hd_emitter *e, const hd_ir_inst *inst, hd_value value);
/* Defines a varying value, or a uniform one from its lowest active lane. */
void hd_define_from_vector(hd_emitter *e, const hd_ir_inst *inst, hd_ref vector);
/* `source` in the shape of `target`, which is a phi or a HOLD. */
hd_value hd_reshape(hd_emitter *e, const hd_ir_inst *source, const hd_ir_inst *target);
/* Writes the target's slots; only in `lanes`, unless that is null. */
void hd_assign(hd_emitter *e, const hd_ir_inst *target, hd_value value, hd_ref lanes);
void hd_forget(hd_emitter *e, const hd_ir_inst *inst);
/* To and from the 64 bits a lane of hd_lanes. */
void hd_store_lanes(hd_emitter *e, const hd_ir_inst *inst, hd_ref pointer);
hd_ref hd_load_lanes(hd_emitter *e, hd_ir_type type, hd_ref pointer);

/* arithmetic.c */
/* A pure operation on scalars or on vectors. */
hd_ref hd_operation(hd_emitter *e, hd_ir_op op, hd_ir_type type, uint64_t imm, hd_ref *in);
hd_ref hd_find_wrapped_lanes(hd_emitter *e, const hd_ir_inst *extension);
void hd_emit_pure(hd_emitter *e, const hd_ir_inst *inst);

/* predicate.c: a varying predicate's true lanes, or null if it takes vector code. */
hd_ref hd_predicate_as_mask(hd_emitter *e, const hd_ir_inst *inst);

/* address.c */
/* Each lane's address is base + scale * its signed index. */
typedef struct hd_addresses {
    hd_ref base, indices;
    uint64_t scale;
    const hd_ir_inst *source; /* what the indices are made from */
    bool base_varies;         /* within a launch */
} hd_addresses;
hd_ref hd_shared_base(hd_emitter *e);
/* Takes a small constant term out of an address, since a load or a store adds it for nothing. */
const hd_ir_inst *hd_split_constant(const hd_ir_inst *address, int64_t *constant);
/* The constant below 2^16 by which the value multiplies its first operand, or 0. */
uint64_t hd_small_factor(const hd_ir_inst *value);
hd_addresses hd_addresses_of(hd_emitter *e, const hd_ir_inst *access);
/* Takes a 64-bit value apart likewise, but leaves the base an integer. */
hd_addresses hd_split_address(hd_emitter *e, const hd_ir_inst *address);
hd_ref hd_address_at_index(hd_emitter *e, const hd_addresses *addresses, hd_ref index);
/* Where a regular address points in one lane, leaving out any wrap. */
hd_ref hd_pointer_at(hd_emitter *e, const hd_ir_inst *access, uint32_t lane);

/* guard_groups.c */
typedef struct hd_guard_group {
    const hd_ir_inst *first, *base;
    HD_VECTOR(hd_jit_guard_member) members;
    int64_t least, most;        /* of their offsets */
    hd_jit_guard_member widest; /* if this is aligned, so are the others */
    bool writes, tests_alignment;
    bool alignment_varies; /* within a launch */
    uint32_t window;
    HD_VECTOR(const hd_ir_inst *) addresses; /* the base, and the members' */
    hd_ref wrapped;  /* a slot with their wrapped lanes, if the guard finds those itself */
    uint32_t fitted; /* as in hd_jit_guard_site */
} hd_guard_group;
/* Call this before emitting a function's body. */
void hd_group_guards(hd_emitter *e);

/* guard.c */
void hd_emit_guard(hd_emitter *e, const hd_ir_inst *inst);

/* memory.c, atomic.c */
void hd_emit_load_or_store(hd_emitter *e, const hd_ir_inst *inst);
void hd_emit_atomic(hd_emitter *e, const hd_ir_inst *inst);
/* Combines the active lanes' integers. */
hd_ref hd_reduce(hd_emitter *e, hd_ir_combine kind, hd_ref vector);

/* ordering.c */
/* Keeps LLVM from moving accesses across this point. The processor still may. */
void hd_emit_compiler_barrier(hd_emitter *e);
/* Around a load or a store. */
void hd_emit_order_before(hd_emitter *e, const hd_ir_inst *access);
void hd_emit_order_after(hd_emitter *e, const hd_ir_inst *access);
void hd_emit_fence(hd_emitter *e, const hd_ir_inst *inst);
LLVMAtomicOrdering hd_llvm_ordering(const hd_ir_inst *inst);

/* warp.c */
void hd_emit_exchange(hd_emitter *e, const hd_ir_inst *inst);
void hd_emit_barrier(hd_emitter *e, const hd_ir_inst *inst);
/* At a loop's latch: sees to cancellation and to polling. */
void hd_emit_loop_checks(hd_emitter *e);

/* call.c */
void hd_emit_helper(hd_emitter *e, const hd_ir_inst *inst);
void hd_emit_call(hd_emitter *e, const hd_ir_inst *inst);
hd_ref hd_emit_argument(hd_emitter *e, const hd_ir_inst *inst);
void hd_emit_results(hd_emitter *e, const hd_ir_inst *inst);

/* control.c */
void hd_emit_body(hd_emitter *e, hd_ref mask);
/* After what may have split the warp or retired lanes: drops the lanes that this part no longer
 * owns, and leaves the block if that is all of them. Returns those that remain. */
hd_ref hd_emit_reload_lanes(hd_emitter *e);

#endif
