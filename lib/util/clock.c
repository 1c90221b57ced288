/* Big-endian Patricia trees (Okasaki and Gill, "Fast Mergeable Integer Maps", 1998). */
#include "util/clock.h"

#include "util/alloc.h"

#include <stdlib.h>

struct hd_clock {
    uint32_t references;
    uint32_t level; /* how many low bits of `key` vary beneath it; 0 in a leaf */
    uint64_t key;
    double greatest; /* negative until it is known */
    union {
        uint64_t time;
        hd_clock *children[2];
    };
};

static hd_clock *retain(hd_clock *clock)
{
    if (clock)
        clock->references++;
    return clock;
}

static void release(hd_clock *clock)
{
    if (!clock || --clock->references)
        return;
    if (clock->level) {
        release(clock->children[0]);
        release(clock->children[1]);
    }
    free(clock);
}

static hd_clock *new_node(uint64_t key, uint32_t level)
{
    hd_clock *node = hd_malloc(sizeof *node);
    if (node)
        *node = (hd_clock){.references = 1, .level = level, .key = key, .greatest = -1};
    return node;
}

static unsigned side_of(uint64_t key, uint32_t level)
{
    return key >> (level - 1) & 1;
}

/* Takes over both references, either of which may be a failure's null. */
static hd_clock *new_branch(uint32_t level, hd_clock *low, hd_clock *high)
{
    hd_clock *node = low && high ? new_node(low->key, level) : NULL;
    if (node) {
        node->children[0] = low;
        node->children[1] = high;
    } else {
        release(low);
        release(high);
    }
    return node;
}

static hd_clock *joined(hd_clock *a, hd_clock *b)
{
    if (a == b)
        return retain(a);
    if (a->level < b->level)
        return joined(b, a);
    if ((a->key ^ b->key) >> a->level) {
        const uint32_t level = 64 - (uint32_t)__builtin_clzll(a->key ^ b->key);
        return a->key < b->key ? new_branch(level, retain(a), retain(b))
                               : new_branch(level, retain(b), retain(a));
    }
    if (!a->level)
        return retain(a->time > b->time ? a : b);

    hd_clock *children[2];
    for (unsigned side = 0; side < 2; side++) {
        if (a->level == b->level)
            children[side] = joined(a->children[side], b->children[side]);
        else if (side == side_of(b->key, a->level))
            children[side] = joined(a->children[side], b);
        else
            children[side] = retain(a->children[side]);
    }
    /* Keeping a node that has not changed is what lets later joins stop early. */
    hd_clock *const candidates[] = {b, a};
    for (size_t i = 0; i < HD_COUNT(candidates); i++) {
        hd_clock *same = candidates[i];
        if (same->level == a->level && same->children[0] == children[0] &&
            same->children[1] == children[1]) {
            release(children[0]);
            release(children[1]);
            return retain(same);
        }
    }
    return new_branch(a->level, children[0], children[1]);
}

uint64_t hd_clock_get(const hd_clock *clock, uint64_t key)
{
    while (clock && clock->level)
        clock = clock->children[side_of(key, clock->level)];
    return clock && clock->key == key ? clock->time : 0;
}

bool hd_clock_join(hd_clock **clock, hd_clock *other)
{
    if (!other)
        return true;
    hd_clock *result = *clock ? joined(*clock, other) : retain(other);
    if (!result)
        return false;
    release(*clock);
    *clock = result;
    return true;
}

bool hd_clock_advance(hd_clock **clock, uint64_t key, uint64_t time)
{
    if (hd_clock_get(*clock, key) >= time)
        return true;
    hd_clock *leaf = new_node(key, 0);
    if (!leaf)
        return false;
    leaf->time = time;
    const bool advanced = hd_clock_join(clock, leaf);
    release(leaf);
    return advanced;
}

void hd_clock_clear(hd_clock **clock)
{
    release(*clock);
    *clock = NULL;
}

double hd_clock_greatest(hd_clock *clock, double (*measure)(uint64_t time))
{
    if (!clock || !clock->level)
        return clock ? measure(clock->time) : 0;
    if (clock->greatest < 0) {
        const double low = hd_clock_greatest(clock->children[0], measure),
                     high = hd_clock_greatest(clock->children[1], measure);
        clock->greatest = HD_MAX(low, high);
    }
    return clock->greatest;
}
