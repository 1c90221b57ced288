/* Fibers' stacks, switching between them, and telling debugging tools about both. */
#ifndef HD_SIMT_STACK_H
#define HD_SIMT_STACK_H

#include "simt/region.h"
#include "simt/warp.h"

/* For a function whose frame is copied or never returned from: a sanitizer would keep part of that
 * frame's state elsewhere. */
#if __has_attribute(disable_sanitizer_instrumentation)
#define HD_BARE_FRAME __attribute__((disable_sanitizer_instrumentation, no_sanitize("address")))
#else
#define HD_BARE_FRAME __attribute__((no_sanitize_address, no_sanitize_thread))
#endif
#define HD_BARE_INLINE static inline __attribute__((always_inline)) HD_BARE_FRAME

/* What a leaf function may use below the stack pointer. */
#define HD_RED_ZONE 128

/* Zero-initialise before use. */
typedef struct hd_stack {
    uint8_t *top; /* where the first frame goes; 16-byte aligned */
    hd_region region;
    void *asan_frames, *tsan_fiber;
    unsigned valgrind_id;
} hd_stack;

/* Whether a tool must be told of every switch. Set by hd_stack_setup. */
extern bool hd_stacks_watched __attribute__((visibility("hidden")));

void hd_stack_setup(void);

/* Describes the calling thread's own stack. */
void hd_stack_adopt(hd_stack *stack);

/* Makes room for at least `size` bytes, on a stack that is not in use. Stacks that take turns get
 * consecutive `position`s, which spread their frames over the cache's sets. */
bool hd_stack_reserve(hd_stack *stack, size_t size, uint32_t position);
void hd_stack_release(hd_stack *stack);

/* Whether stacks should be given back as soon as they fall idle. */
bool hd_stacks_scarce(void);

/* Forgets frames that will never be returned from. */
void hd_stack_abandon(hd_stack *stack);

/* Copies `size` bytes to or from the top of a stack that is not running. */
void hd_stack_save(const hd_stack *stack, void *copy, size_t size);
void hd_stack_restore(hd_stack *stack, const void *copy, size_t size);

void hd_stack_announce_leaving(hd_stack *from, const hd_stack *to);
void hd_stack_announce_arrival(const hd_stack *stack);

/* A context that runs `start` with the context's own address. `start` calls hd_stack_arrived first,
 * and never returns: the null return address above it ends a debugger's backtrace. */
static inline hd_fiber_context hd_stack_first_context(const hd_stack *stack,
                                                      void (*start)(hd_fiber_context *))
{
    return (hd_fiber_context){stack->top - sizeof(void *), NULL, (void *)start};
}

HD_BARE_INLINE void hd_stack_arrived(const hd_stack *stack)
{
    if (HD_UNLIKELY(hd_stacks_watched))
        hd_stack_announce_arrival(stack);
}

/* Switches are jumps, so calls and returns stay paired and the processor predicts every return. */

HD_BARE_INLINE _Noreturn void hd_context_jump(const hd_fiber_context *to)
{
    __asm__ volatile("mov (%0), %%rsp\n\t"
                     "mov 8(%0), %%rbp\n\t"
                     "jmp *16(%0)"
                     :
                     : "D"(to)
                     : "memory");
    __builtin_unreachable();
}

#ifdef __AVX512F__
#define HD_WIDE_CLOBBERS                                                                          \
    , "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25",   \
        "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k1", "k2", "k3", "k4", "k5", "k6", \
        "k7"
#else
#define HD_WIDE_CLOBBERS
#endif

HD_BARE_INLINE void hd_context_switch(hd_fiber_context *from, const hd_fiber_context *to)
{
    __asm__ volatile("lea 1f(%%rip), %%rax\n\t"
                     "mov %%rsp, (%0)\n\t"
                     "mov %%rbp, 8(%0)\n\t"
                     "mov %%rax, 16(%0)\n\t"
                     "mov (%1), %%rsp\n\t"
                     "mov 8(%1), %%rbp\n\t"
                     "jmp *16(%1)\n"
                     "1:"
                     : "+S"(from), "+D"(to)
                     :
                     : "memory", "cc", "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12",
                       "r13", "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6",
                       "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14",
                       "xmm15" HD_WIDE_CLOBBERS);
}

HD_BARE_INLINE void hd_stack_switch(hd_stack *from_stack, hd_fiber_context *from,
                                    const hd_stack *to_stack, const hd_fiber_context *to)
{
    if (HD_UNLIKELY(hd_stacks_watched))
        hd_stack_announce_leaving(from_stack, to_stack);
    hd_context_switch(from, to);
    hd_stack_arrived(from_stack);
}

/* `from_stack` may be null if its frames are abandoned. */
HD_BARE_INLINE _Noreturn void hd_stack_jump(hd_stack *from_stack, const hd_stack *to_stack,
                                            const hd_fiber_context *to)
{
    if (HD_UNLIKELY(hd_stacks_watched))
        hd_stack_announce_leaving(from_stack, to_stack);
    hd_context_jump(to);
}

#endif
