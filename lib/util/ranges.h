/* Hands out parts of address ranges, best fit first, keeping its books outside them. */
#ifndef HD_UTIL_RANGES_H
#define HD_UTIL_RANGES_H

#include "util/tree.h"

typedef struct hd_range {
    uint64_t start, size;
    void *owner; /* as given to hd_ranges_add */
    struct hd_range *below, *above;
    hd_tree_node node; /* by size while free; its taker's to use otherwise */
    bool taken;
} hd_range;

/* Zero-initialise before use. One thread at a time. */
typedef struct hd_ranges {
    hd_tree free;
} hd_ranges;

/* Adds space, which never merges with other space. False if memory ran out. */
bool hd_ranges_add(hd_ranges *ranges, uint64_t start, uint64_t size, void *owner);

/* Null if nothing fits or memory ran out. Parts are as aligned as all starts and sizes are. */
hd_range *hd_ranges_take(hd_ranges *ranges, uint64_t size);

/* Returns the free range that it has become part of. */
hd_range *hd_ranges_give(hd_ranges *ranges, hd_range *range);

/* Takes a free range out for good. It must have no neighbours. */
void hd_ranges_forget(hd_ranges *ranges, hd_range *range);

#endif
