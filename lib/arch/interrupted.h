/* What a handler of SIGSEGV or SIGBUS can learn of the interrupted thread, and do to it. */
#ifndef HD_ARCH_INTERRUPTED_H
#define HD_ARCH_INTERRUPTED_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* What the thread tried to reach, or UINTPTR_MAX where the processor does not say. */
static inline uintptr_t hd_interrupted_address(const siginfo_t *info);
static inline const void *hd_interrupted_instruction(const ucontext_t *thread);
static inline bool hd_interrupted_was_writing(const ucontext_t *thread);

/* When the handler returns, the thread calls `function`, which never returns, on the stack below
 * `top`. That is 16-byte aligned. */
static inline void hd_interrupted_redirect(ucontext_t *thread, uint8_t *top,
                                           void (*function)(void *), void *argument);

#include "arch/host/interrupted.h"

#endif
