/* What each generation of x86 processors can do. */
#include "drivers/cpu/compiler/target/target.h"

#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>

static const hd_target capabilities[HD_LEVEL_COUNT] = {
    [HD_X86_SSE2] = {.vector_bytes = 16},
    [HD_X86_SSE4] = {.vector_bytes = 16},
    /* Its masks are vectors, which take work to make, and some processors' masked stores are very
     * slow. */
    [HD_X86_AVX2] = {.vector_bytes = 32,
                     .least_masked_bytes = 4,
                     .gathers = true,
                     .picks_words = true},
    [HD_X86_AVX512] = {.vector_bytes = 64,
                       .least_masked_bytes = 1,
                       .fast_masked_moves = true,
                       .mask_registers = true,
                       .gathers = true,
                       .scatters = true,
                       .picks_words = true},
};

const char *const *hd_target_initialize(void)
{
    static const char *const options[] = {
        /* Without AVX-512, four varying values fill the registers. These two have LLVM order the
         * instructions so as to spill least. */
        "-pre-RA-sched=list-burr", "-enable-misched=false",
        /* This takes quadratic time in the many masks of a large kernel. */
        "-disable-x86-domain-reassignment",
        /* The processor reorders instructions by itself. */
        "-disable-post-ra", NULL};
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    return options + (__builtin_cpu_supports("avx512f") ? 2 : 0);
}

hd_target hd_target_of_level(int level)
{
    hd_target target = capabilities[level];
    target.triple = "x86_64-unknown-linux-gnu";
    target.cpu = hd_level_name(level);
    target.features = "";
    return target;
}

/* This goes by the features that LLVM is given, since the emitter must not count on any other. */
hd_target hd_target_of_host(void)
{
    const char *features = LLVMGetHostCPUFeatures();
    hd_target target = hd_target_of_level(
        strstr(features, "+avx512bw") && strstr(features, "+avx512vl") ? HD_X86_AVX512
        : strstr(features, "+avx2")                                    ? HD_X86_AVX2
                                                                       : HD_X86_SSE2);
    target.cpu = LLVMGetHostCPUName();
    target.features = features;
    return target;
}
