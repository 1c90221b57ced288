/* Switching between stacks. A switch is a jump, so calls and returns stay paired and the processor
 * predicts every return.
 *
 * Each header of lib/arch declares what an architecture provides, then includes its namesake from
 * the architecture's folder, to which configure links arch/host. They use nothing else of Heddle's.
 */
#ifndef HD_ARCH_FIBER_H
#define HD_ARCH_FIBER_H

#include <stdint.h>

/* For a function whose frame is copied or never returned from: a sanitizer would keep part of that
 * frame's state elsewhere. */
#if __has_attribute(disable_sanitizer_instrumentation)
#define HD_BARE_FRAME __attribute__((disable_sanitizer_instrumentation, no_sanitize("address")))
#else
#define HD_BARE_FRAME __attribute__((no_sanitize_address, no_sanitize_thread))
#endif
#define HD_BARE_INLINE static inline __attribute__((always_inline)) HD_BARE_FRAME

/* A fiber that is switched out: its stack pointer, its frame pointer and where it goes on. It
 * resumes with the context's address in the register of a function's first argument. No other
 * register is kept, so the compiler saves just the live values, in the fiber's own frame. */
typedef struct hd_fiber_context {
    void *sp, *fp, *resume;
} hd_fiber_context;

/* A context that calls `entry`, which never returns, on the stack below `top`. That is 16-byte
 * aligned. A debugger's backtrace ends at `entry`. */
static inline hd_fiber_context hd_fiber_context_first(uint8_t *top,
                                                      void (*entry)(hd_fiber_context *));

/* Saves the running fiber in `from`, and resumes `to`. */
HD_BARE_INLINE void hd_fiber_context_switch(hd_fiber_context *from, const hd_fiber_context *to);
HD_BARE_INLINE _Noreturn void hd_fiber_context_jump(const hd_fiber_context *to);

/* It also defines HD_RED_ZONE, the bytes that a leaf function may use below the stack pointer. */
#include "arch/host/fiber.h"

#endif
