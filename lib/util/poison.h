/* Marks memory that a host program built with AddressSanitizer must not touch. The sanitizer's
 * functions are weak, because Heddle itself is usually built without it. */
#ifndef HD_UTIL_POISON_H
#define HD_UTIL_POISON_H

#include "util/base.h"

void __asan_poison_memory_region(const volatile void *address, size_t size) __attribute__((weak));
void __asan_unpoison_memory_region(const volatile void *address, size_t size) __attribute__((weak));

static inline bool hd_can_poison(void)
{
    return __asan_poison_memory_region;
}

static inline void hd_set_poisoned(const void *address, size_t size, bool poisoned)
{
    if (hd_can_poison())
        (poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region)(address, size);
}

#endif
