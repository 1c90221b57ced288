#include "drivers/sim/check/byte_set.h"

#include "util/alloc.h"

#include <stdlib.h>

enum { PAGE_BYTES = 4096, WORD_BITS = 64 };

/* Stands for the bits of a page that is all in the set. */
static uint64_t whole_page;

static uint64_t end_of_unit(uint64_t at, uint64_t unit, uint64_t end)
{
    return HD_MIN(at - at % unit + unit, end);
}

static bool mark_in_page(hd_map *pages, uint64_t start, uint64_t end)
{
    uint64_t *bits = hd_map_get(pages, start / PAGE_BYTES);
    if (bits == &whole_page)
        return true;
    if (!bits && end - start == PAGE_BYTES)
        return hd_map_put(pages, start / PAGE_BYTES, &whole_page);
    if (!bits && !((bits = hd_calloc(PAGE_BYTES / WORD_BITS, sizeof *bits)) &&
                   hd_map_put(pages, start / PAGE_BYTES, bits))) {
        free(bits);
        return false;
    }
    for (uint64_t at = start, next; at < end; at = next) {
        next = end_of_unit(at, WORD_BITS, end);
        bits[at % PAGE_BYTES / WORD_BITS] |= hd_low_bits((unsigned)(next - at)) << at % WORD_BITS;
    }
    return true;
}

static bool mark(hd_map *pages, uint64_t start, uint64_t end)
{
    for (uint64_t at = start; at < end; at = end_of_unit(at, PAGE_BYTES, end))
        if (!mark_in_page(pages, at, end_of_unit(at, PAGE_BYTES, end)))
            return false;
    return true;
}

bool hd_byte_set_add(hd_byte_set *set, uint64_t start, uint64_t end)
{
    if (set->start == set->end)
        set->start = set->end = start;
    const bool had_gap = set->pages.count != 0;
    if ((had_gap || start > set->end || end < set->start) &&
        !((had_gap || mark(&set->pages, set->start, set->end)) && mark(&set->pages, start, end)))
        return false;
    set->start = HD_MIN(set->start, start);
    set->end = HD_MAX(set->end, end);
    return true;
}

uint64_t hd_byte_set_find(const hd_byte_set *set, uint64_t start, uint64_t end)
{
    const uint64_t limit = HD_MIN(end, set->end);
    for (uint64_t at = HD_MAX(start, set->start); at < limit;) {
        const uint64_t *bits =
            set->pages.count ? hd_map_get(&set->pages, at / PAGE_BYTES) : &whole_page;
        if (bits == &whole_page)
            return at;
        const uint64_t word = bits ? bits[at % PAGE_BYTES / WORD_BITS] >> at % WORD_BITS : 0;
        if (word)
            return HD_MIN(at + (uint64_t)__builtin_ctzll(word), end);
        at = end_of_unit(at, bits ? WORD_BITS : PAGE_BYTES, limit);
    }
    return end;
}

void hd_byte_set_clear(hd_byte_set *set)
{
    for (size_t i = 0; i < set->pages.capacity; i++)
        if (set->pages.slots[i].value != &whole_page)
            free(set->pages.slots[i].value);
    hd_map_free(&set->pages);
    *set = (hd_byte_set){0};
}
