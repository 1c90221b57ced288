#include "simt/window_set.h"

#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>

/* Adding a window moves those above it, so the capacity is bounded. */
enum { FIRST_CAPACITY = 16, MOST_CAPACITY = 4096 };

static bool grow(hd_window_set *set)
{
    const uint32_t capacity = set->capacity ? 2 * set->capacity : FIRST_CAPACITY;
    hd_window *items =
        capacity <= MOST_CAPACITY ? hd_realloc(set->items, capacity * sizeof *items) : NULL;
    if (items)
        *set = (hd_window_set){items, set->count, capacity};
    return items != NULL;
}

void hd_window_set_add(hd_window_set *set, hd_window window)
{
    if (set->count == set->capacity && !grow(set))
        set->count = 0;
    if (!set->capacity)
        return;
    uint32_t above = set->count;
    while (above && set->items[above - 1].start >= window.end)
        above--;
    uint32_t place = above;
    while (place && set->items[place - 1].end > window.start)
        place--;
    memmove(&set->items[place + 1], &set->items[above], (set->count - above) * sizeof window);
    set->items[place] = window;
    set->count = place + 1 + (set->count - above);
}

void hd_window_set_free(hd_window_set *set)
{
    free(set->items);
    *set = (hd_window_set){0};
}
