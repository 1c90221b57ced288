/* What the compiler needs from an architecture. Its folder here has processor.c and code.c, to
 * which configure links target/host/. Nothing else in the compiler asks which processor it is for.
 */
#ifndef HD_JIT_TARGET_H
#define HD_JIT_TARGET_H

#include "arch/processor.h"

#include <llvm-c/Types.h>
#include <stdbool.h>

/* No target's vector_bytes may be more. */
#define HD_WIDEST_VECTOR_BYTES 64

/* What a processor does well. The emitter has a slower way round each thing that it lacks. */
typedef struct hd_target {
    const char *triple, *cpu, *features; /* as LLVM names them */
    uint32_t vector_bytes;               /* in a register */
    /* The narrowest element that a load or a store can leave untouched under a mask, or 0 if there
     * are no masked moves. */
    uint32_t least_masked_bytes;
    bool fast_masked_moves; /* they cost about as much as whole ones, stores too */
    bool mask_registers;    /* a comparison gives a bit for each lane, and not a vector */
    bool gathers, scatters; /* of 4 and 8 bytes, and quicker than a loop over the lanes */
    bool picks_words;       /* hd_target_pick_words may be called */
} hd_target;

/* processor.c */

/* Registers the architecture with LLVM. Returns options for LLVM, which a null ends. */
const char *const *hd_target_initialize(void);
hd_target hd_target_of_level(int level);
hd_target hd_target_of_host(void);

/* code.c: what LLVM's portable IR cannot say, or turns into slow code. */
struct hd_emitter;

/* Gives a function of the kernel its "target-features", and any tuning. */
void hd_target_describe_function(struct hd_emitter *e, LLVMValueRef function);
/* The same for the function behind hd_emit_preserving_call, which must leave its caller's
 * registers as they were. This may set its calling convention, and begin its body. */
void hd_target_begin_preserver(struct hd_emitter *e, LLVMValueRef function);

/* Saves the fiber in `warp->context`, and resumes `warp->next`, as hd_fiber_context_switch would.
 * Gives the warp with which this fiber is resumed. LLVM must move no access across it. */
LLVMValueRef hd_target_switch_to_next(struct hd_emitter *e, LLVMValueRef warp);

/* A sequentially consistent fence. LLVM's own will do, unless there is a quicker one. */
void hd_target_full_fence(struct hd_emitter *e);

/* values[sources mod 32] in each lane, for vectors of 32 words. */
LLVMValueRef hd_target_pick_words(struct hd_emitter *e, LLVMValueRef values, LLVMValueRef sources);

#endif
