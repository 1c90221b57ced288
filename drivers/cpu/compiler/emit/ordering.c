/* The order of accesses. The IR says what an instruction needs (hd_ir_order_across_blocks), and
 * that is passed on to LLVM, whose target knows the price: where the processor keeps an order
 * anyway, a fence makes no instruction.
 *
 * LLVM has no atomic vectors, so an ordered load or store is a plain one beside a fence. And LLVM
 * sees one thread where the kernel has many, so a compiler barrier on each side stops it from
 * moving, merging or dropping accesses that other lanes and warps rely on. */
#include "drivers/cpu/compiler/emit/emit.h"

LLVMAtomicOrdering hd_llvm_ordering(const hd_ir_inst *inst)
{
    switch (hd_ir_order_across_blocks(inst)) {
    case HD_IR_ACQUIRE: return LLVMAtomicOrderingAcquire;
    case HD_IR_RELEASE: return LLVMAtomicOrderingRelease;
    case HD_IR_ACQ_REL: return LLVMAtomicOrderingAcquireRelease;
    case HD_IR_SEQ_CST: return LLVMAtomicOrderingSequentiallyConsistent;
    default: return LLVMAtomicOrderingMonotonic;
    }
}

void hd_emit_compiler_barrier(hd_emitter *e)
{
    hd_assembly(e, "", "~{memory}", NULL);
}

void hd_emit_order_before(hd_emitter *e, const hd_ir_inst *access)
{
    if (access->order != HD_IR_WEAK)
        hd_emit_compiler_barrier(e);
    if (hd_ir_order_across_blocks(access) == HD_IR_RELEASE)
        LLVMBuildFence(e->b, LLVMAtomicOrderingRelease, false, "");
}

void hd_emit_order_after(hd_emitter *e, const hd_ir_inst *access)
{
    if (hd_ir_order_across_blocks(access) == HD_IR_ACQUIRE)
        LLVMBuildFence(e->b, LLVMAtomicOrderingAcquire, false, "");
    if (access->order != HD_IR_WEAK)
        hd_emit_compiler_barrier(e);
}

void hd_emit_fence(hd_emitter *e, const hd_ir_inst *inst)
{
    const LLVMAtomicOrdering ordering = hd_llvm_ordering(inst);
    if (ordering == LLVMAtomicOrderingSequentiallyConsistent) {
        hd_target_full_fence(e);
        return;
    }
    if (ordering != LLVMAtomicOrderingMonotonic)
        LLVMBuildFence(e->b, ordering, false, "");
    hd_emit_compiler_barrier(e);
}
