/* See arch/fiber.h. The compiler's target puts the same instructions in compiled kernels. */
#include <stddef.h>

#define HD_RED_ZONE 128

_Static_assert(offsetof(hd_fiber_context, sp) == 0 && offsetof(hd_fiber_context, fp) == 8 &&
                   offsetof(hd_fiber_context, resume) == 16,
               "the instructions below have these offsets");

/* Resumes the context at rdi. A percent sign is doubled, as both asm and printf want it. */
#define HD_X86_RESUME        \
    "movq (%%rdi), %%rsp\n"  \
    "movq 8(%%rdi), %%rbp\n" \
    "jmpq *16(%%rdi)\n"

/* Saves a context at the register `from`, runs the instructions `choose`, and resumes rdi's. */
#define HD_X86_SWITCH(from, choose) \
    "leaq 1f(%%rip), %%rax\n"       \
    "movq %%rsp, (%%" from ")\n"    \
    "movq %%rbp, 8(%%" from ")\n"   \
    "movq %%rax, 16(%%" from ")\n" choose HD_X86_RESUME "1:"

/* What a switch loses, besides rsi and rdi; then what only AVX-512 has. */
#define HD_X86_LOST_REGISTERS                                                                     \
    "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",     \
        "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", \
        "xmm12", "xmm13", "xmm14", "xmm15"
#define HD_X86_LOST_AVX512_REGISTERS                                                              \
    "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25",     \
        "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", "k5", \
        "k6", "k7"

/* The word that is left free is where a call would have put its return address, and is null. */
static inline hd_fiber_context hd_fiber_context_first(uint8_t *top,
                                                      void (*entry)(hd_fiber_context *))
{
    return (hd_fiber_context){top - sizeof(void *), NULL, (void *)entry};
}

HD_BARE_INLINE void hd_fiber_context_switch(hd_fiber_context *from, const hd_fiber_context *to)
{
    __asm__ volatile(HD_X86_SWITCH("rsi", "")
                     : "+S"(from), "+D"(to)
                     :
                     : "memory", "cc",
#ifdef __AVX512F__
                       HD_X86_LOST_AVX512_REGISTERS,
#endif
                       HD_X86_LOST_REGISTERS);
}

HD_BARE_INLINE _Noreturn void hd_fiber_context_jump(const hd_fiber_context *to)
{
    __asm__ volatile(HD_X86_RESUME : : "D"(to) : "memory");
    __builtin_unreachable();
}
