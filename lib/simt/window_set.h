/* The windows that the core has given, in order of address. Asking it again takes a lock that all
 * workers share, and a kernel that follows pointers may change allocations with every lane. */
#ifndef HD_SIMT_WINDOW_SET_H
#define HD_SIMT_WINDOW_SET_H

#include "simt/warp.h"

/* Starts as zeros. Its windows do not overlap. */
typedef struct hd_window_set {
    hd_window *items;
    uint32_t count, capacity;
} hd_window_set;

/* Null if no window holds the address. The search has no branch to mispredict. */
static inline const hd_window *hd_window_set_find(const hd_window_set *set, int64_t address)
{
    if (!set->count)
        return NULL;
    const hd_window *first = set->items;
    for (uint32_t left = set->count; left > 1; left -= left / 2)
        first += (size_t)(first[left / 2].start <= address) * (left / 2);
    return address >= first->start && address < first->end ? first : NULL;
}

/* Replaces the windows that it overlaps. If the set cannot grow, it forgets the others. */
void hd_window_set_add(hd_window_set *set, hd_window window);

void hd_window_set_free(hd_window_set *set);

#endif
