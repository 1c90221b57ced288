#include "util/ranges.h"

#include "util/alloc.h"

#include <stdlib.h>

static hd_range *offer(hd_ranges *ranges, hd_range *range)
{
    range->taken = false;
    range->node.key = range->size;
    hd_tree_insert(&ranges->free, &range->node);
    return range;
}

bool hd_ranges_add(hd_ranges *ranges, uint64_t start, uint64_t size, void *owner)
{
    hd_range *range = hd_malloc(sizeof *range);
    if (!range)
        return false;
    *range = (hd_range){.start = start, .size = size, .owner = owner};
    offer(ranges, range);
    return true;
}

hd_range *hd_ranges_take(hd_ranges *ranges, uint64_t size)
{
    hd_tree_node *node = hd_tree_at_or_above(&ranges->free, size);
    if (!node)
        return NULL;
    hd_range *range = HD_CONTAINER(node, hd_range, node), *rest = NULL;
    if (range->size > size && !(rest = hd_malloc(sizeof *rest)))
        return NULL;
    hd_tree_remove(&ranges->free, node);
    if (rest) {
        *rest = (hd_range){.start = range->start + size,
                           .size = range->size - size,
                           .owner = range->owner,
                           .below = range,
                           .above = range->above};
        if (rest->above)
            rest->above->below = rest;
        range->above = offer(ranges, rest);
        range->size = size;
    }
    range->taken = true;
    return range;
}

static void absorb_above(hd_range *range)
{
    hd_range *above = range->above;
    range->size += above->size;
    range->above = above->above;
    if (range->above)
        range->above->below = range;
    free(above);
}

hd_range *hd_ranges_give(hd_ranges *ranges, hd_range *range)
{
    if (range->above && !range->above->taken) {
        hd_tree_remove(&ranges->free, &range->above->node);
        absorb_above(range);
    }
    if (range->below && !range->below->taken) {
        range = range->below;
        hd_tree_remove(&ranges->free, &range->node);
        absorb_above(range);
    }
    return offer(ranges, range);
}

void hd_ranges_forget(hd_ranges *ranges, hd_range *range)
{
    hd_tree_remove(&ranges->free, &range->node);
    free(range);
}
