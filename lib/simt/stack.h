/* Fibers' stacks, switching between them, and telling debugging tools about both. */
#ifndef HD_SIMT_STACK_H
#define HD_SIMT_STACK_H

#include "simt/region.h"
#include "simt/warp.h"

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

/* A fiber calls this first of all. */
HD_BARE_INLINE void hd_stack_arrived(const hd_stack *stack)
{
    if (HD_UNLIKELY(hd_stacks_watched))
        hd_stack_announce_arrival(stack);
}

HD_BARE_INLINE void hd_stack_switch(hd_stack *from_stack, hd_fiber_context *from,
                                    const hd_stack *to_stack, const hd_fiber_context *to)
{
    if (HD_UNLIKELY(hd_stacks_watched))
        hd_stack_announce_leaving(from_stack, to_stack);
    hd_fiber_context_switch(from, to);
    hd_stack_arrived(from_stack);
}

/* `from_stack` may be null if its frames are abandoned. */
HD_BARE_INLINE _Noreturn void hd_stack_jump(hd_stack *from_stack, const hd_stack *to_stack,
                                            const hd_fiber_context *to)
{
    if (HD_UNLIKELY(hd_stacks_watched))
        hd_stack_announce_leaving(from_stack, to_stack);
    hd_fiber_context_jump(to);
}

#endif
