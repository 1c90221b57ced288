#include "simt/stack.h"

#include "util/poison.h"
#include "util/system.h"
#include "util/valgrind.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#if defined(__SANITIZE_THREAD__)
#define THREAD_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define THREAD_SANITIZER 1
#endif
#endif

#ifdef THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#else
#define THREAD_SANITIZER 0
#define __tsan_get_current_fiber() NULL
#define __tsan_create_fiber(flags) NULL
#define __tsan_destroy_fiber(fiber) ((void)(fiber))
#define __tsan_switch_to_fiber(fiber, flags) ((void)(fiber))
#endif

/* Weak, because the host program may use AddressSanitizer when Heddle was built without it. */
void __sanitizer_start_switch_fiber(void **frames, const void *base, size_t size)
    __attribute__((weak));
void __sanitizer_finish_switch_fiber(void *frames, const void **old_base, size_t *old_size)
    __attribute__((weak));

#define GUARD_BYTES ((size_t)32 << 10)
/* 39/64 is close to the golden ratio, so any number of stacks is spread evenly over the cache's
 * sets. */
#define STAGGER_LINES 39
/* More than a stack usually touches, so that a launch fails before the RAM runs out. */
#define RAM_PER_STACK ((size_t)16 << 10)
#define FEWEST_MAX_STACKS 26000
#define PLENTIFUL_STACKS 20000

bool hd_stacks_watched;
static atomic_uint stack_count;
static uint64_t max_stacks = FEWEST_MAX_STACKS;

void hd_stack_setup(void)
{
    hd_stacks_watched = THREAD_SANITIZER || __sanitizer_start_switch_fiber;
    max_stacks = HD_MAX(hd_usable_memory_bytes() / RAM_PER_STACK, FEWEST_MAX_STACKS);
}

void hd_stack_adopt(hd_stack *stack)
{
    *stack = (hd_stack){.tsan_fiber = __tsan_get_current_fiber()};
    if (!__sanitizer_start_switch_fiber)
        return;
    /* The sanitizer knows the bounds, and gives them to whoever pretends to leave. */
    const void *base;
    __sanitizer_start_switch_fiber(&stack->asan_frames, NULL, 0);
    __sanitizer_finish_switch_fiber(stack->asan_frames, &base, &stack->region.size);
    stack->region.base = (uint8_t *)base;
    __sanitizer_start_switch_fiber(&stack->asan_frames, base, stack->region.size);
    __sanitizer_finish_switch_fiber(stack->asan_frames, NULL, NULL);
}

bool hd_stack_reserve(hd_stack *stack, size_t size, uint32_t position)
{
    /* The stagger needs room too. An odd count spreads neighbouring stacks over the TLB's sets. */
    size_t pages = hd_round_up(size + HD_CACHE_WAY_BYTES, HD_PAGE_BYTES) / HD_PAGE_BYTES | 1;
    if (stack->region.size >= pages * HD_PAGE_BYTES)
        return true;
    hd_stack_release(stack);
    if (atomic_fetch_add(&stack_count, 1) >= max_stacks ||
        !hd_region_map(&stack->region, pages * HD_PAGE_BYTES, GUARD_BYTES)) {
        atomic_fetch_sub(&stack_count, 1);
        return false;
    }
    uint8_t *end = stack->region.base + stack->region.size;
    stack->top = end - HD_CACHE_LINE_BYTES -
                 position * STAGGER_LINES * HD_CACHE_LINE_BYTES % HD_CACHE_WAY_BYTES;
    stack->tsan_fiber = __tsan_create_fiber(0);
    stack->valgrind_id = VALGRIND_STACK_REGISTER(stack->region.base, end);
    return true;
}

/* AddressSanitizer frees a fiber's side frames only when that fiber leaves for good. */
HD_BARE_FRAME static void free_asan_frames(hd_stack *stack)
{
    void *own_frames;
    const void *own_base;
    size_t own_size;
    __sanitizer_start_switch_fiber(&own_frames, stack->region.base, stack->region.size);
    __sanitizer_finish_switch_fiber(stack->asan_frames, &own_base, &own_size);
    __sanitizer_start_switch_fiber(NULL, own_base, own_size);
    __sanitizer_finish_switch_fiber(own_frames, NULL, NULL);
    stack->asan_frames = NULL;
}

static void forget_frames(hd_stack *stack)
{
    if (stack->asan_frames)
        free_asan_frames(stack);
    hd_set_poisoned(stack->region.base, stack->region.size, false);
    __tsan_destroy_fiber(stack->tsan_fiber);
}

void hd_stack_release(hd_stack *stack)
{
    if (!stack->top)
        return;
    forget_frames(stack);
    VALGRIND_STACK_DEREGISTER(stack->valgrind_id);
    hd_region_unmap(&stack->region);
    atomic_fetch_sub(&stack_count, 1);
    *stack = (hd_stack){0};
}

bool hd_stacks_scarce(void)
{
    return atomic_load_explicit(&stack_count, memory_order_relaxed) > PLENTIFUL_STACKS;
}

void hd_stack_abandon(hd_stack *stack)
{
    if (!stack->top)
        return;
    forget_frames(stack);
    stack->tsan_fiber = __tsan_create_fiber(0);
}

void hd_stack_save(const hd_stack *stack, void *copy, size_t size)
{
    hd_set_poisoned(stack->top - size, size, false);
    memcpy(copy, stack->top - size, size);
}

void hd_stack_restore(hd_stack *stack, const void *copy, size_t size)
{
    hd_set_poisoned(stack->top - size, size, false);
    (void)VALGRIND_MAKE_MEM_UNDEFINED(stack->top - size, size);
    memcpy(stack->top - size, copy, size);
}

HD_BARE_FRAME void hd_stack_announce_leaving(hd_stack *from, const hd_stack *to)
{
    /* An abandoned fiber's side frames stay on record until hd_stack_abandon frees them. */
    void *ignored;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(from ? &from->asan_frames : &ignored, to->region.base,
                                       to->region.size);
    __tsan_switch_to_fiber(to->tsan_fiber, 0);
}

HD_BARE_FRAME void hd_stack_announce_arrival(const hd_stack *stack)
{
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(stack->asan_frames, NULL, NULL);
}
