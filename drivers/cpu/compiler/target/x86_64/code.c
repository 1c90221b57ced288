/* The x86 instructions and attributes that compiled kernels use by name. */
#include "drivers/cpu/compiler/emit/emit.h"

static void describe(hd_emitter *e, hd_ref function, const char *tuning)
{
    const char *features = e->target->features;
    LLVMAddTargetDependentFunctionAttr(
        function, "target-features",
        hd_arena_printf(e->arena, "%s%s%s", tuning, *features ? "," : "", features));
    /* For most processors with AVX-512, LLVM would use only half of each register. */
    LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
    LLVMAddTargetDependentFunctionAttr(function, "min-legal-vector-width", "512");
}

/* Where LLVM thinks gathers slow, it makes a branch for each lane, which is slower. */
void hd_target_describe_function(hd_emitter *e, hd_ref function)
{
    describe(e, function, "+fast-gather");
}

/* The runtime's SSE code is slow while the upper halves of the vector registers are in use. So they
 * are cleared here, once they have been saved. Left to itself, LLVM would also clear them after
 * restoring them. */
void hd_target_begin_preserver(hd_emitter *e, hd_ref function)
{
    describe(e, function, "-vzeroupper");
    LLVMAddTargetDependentFunctionAttr(function, "no_caller_saved_registers", "");
    if (e->target->vector_bytes > 16)
        hd_intrinsic_of(e, "llvm.x86.avx.vzeroupper", NULL, 0, NULL, 0);
}

hd_ref hd_target_switch_to_next(hd_emitter *e, hd_ref warp)
{
    static const char *const lost[] = {"memory", "flags", "rsi", HD_X86_LOST_REGISTERS,
                                       HD_X86_LOST_AVX512_REGISTERS};
    const char *constraints = "={rdi},0";
    for (size_t i = 0; i < HD_COUNT(lost); i++)
        constraints = hd_arena_printf(e->arena, "%s,~{%s}", constraints, lost[i]);
    const char *code = hd_arena_printf(e->arena, HD_X86_SWITCH("rdi", "movq %zu(%%rdi), %%rdi\n"),
                                       offsetof(hd_warp, next));
    return hd_assembly(e, code, constraints, warp);
}

/* Any locked instruction is a full fence, and quicker than the mfence that LLVM 19 would choose.
 * This one changes nothing, in a word that no other thread has. */
void hd_target_full_fence(hd_emitter *e)
{
    hd_assembly(e, "lock orl $$0, -8(%rsp)", "~{memory},~{flags}", NULL);
}

/* AVX-512 picks from two registers at once, which hold all 32 words. AVX2 picks from one, so each
 * register of the result is picked from all four, and bits 3 and 4 of a source choose among those.
 */
hd_ref hd_target_pick_words(hd_emitter *e, hd_ref values, hd_ref sources)
{
    uint32_t width = e->target->vector_bytes / sizeof(uint32_t), count = HD_WARP_SIZE / width;
    hd_ref in[4], out[4];
    for (uint32_t i = 0; i < count; i++)
        in[i] = hd_slice(e, values, i * width, width);
    for (uint32_t i = 0; i < count; i++) {
        hd_ref picks = hd_slice(e, sources, i * width, width);
        if (count == 2) {
            out[i] = hd_intrinsic_of(e, "llvm.x86.avx512.vpermi2var.d.512", NULL, 0,
                                     (hd_ref[]){in[0], picks, in[1]}, 3);
            continue;
        }
        hd_ref which = hd_binary_const(e, LLVMAnd, picks, HD_WARP_SIZE - width);
        for (uint32_t from = 0; from < count; from++) {
            hd_ref picked =
                hd_intrinsic_of(e, "llvm.x86.avx2.permd", NULL, 0, (hd_ref[]){in[from], picks}, 2);
            out[i] = from ? hd_select(e, hd_compare_const(e, LLVMIntEQ, which, from * width),
                                      picked, out[i])
                          : picked;
        }
    }
    return hd_concatenate(e, out, count);
}
