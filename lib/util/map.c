#include "util/map.h"

#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static size_t home_of(const hd_map *map, uint64_t key)
{
    return (size_t)((key * UINT64_C(0x9E3779B97F4A7C15)) >> (64 - __builtin_ctzll(map->capacity)));
}

/* The slot that holds the key, or the empty one where it belongs. */
static hd_map_slot *probe(const hd_map *map, const hd_map_slot *wanted)
{
    for (size_t at = home_of(map, wanted->key);; at = (at + 1) & (map->capacity - 1)) {
        hd_map_slot *slot = &map->slots[at];
        if (!slot->value || (slot->key == wanted->key && slot->length == wanted->length &&
                             (!slot->length || !memcmp(slot->text, wanted->text, slot->length))))
            return slot;
    }
}

static bool grow(hd_map *map)
{
    hd_map larger = *map;
    larger.capacity = map->capacity ? map->capacity * 2 : 16;
    larger.slots = map->arena ? HD_NEW_ARRAY(map->arena, hd_map_slot, larger.capacity)
                              : hd_calloc(larger.capacity, sizeof(hd_map_slot));
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            *probe(&larger, &map->slots[i]) = map->slots[i];
    hd_map_free(map);
    *map = larger;
    return true;
}

static void *get(const hd_map *map, hd_map_slot wanted)
{
    return map->count ? probe(map, &wanted)->value : NULL;
}

static bool put(hd_map *map, hd_map_slot entry)
{
    if (map->count * 2 >= map->capacity && !grow(map))
        return false;
    hd_map_slot *slot = probe(map, &entry);
    map->count += !slot->value;
    *slot = entry;
    return true;
}

static void *take(hd_map *map, hd_map_slot wanted)
{
    hd_map_slot *slot = map->count ? probe(map, &wanted) : NULL;
    if (!slot || !slot->value)
        return NULL;
    void *value = slot->value;
    /* Close the gap, so that every later entry is still reached from its home. */
    size_t wrap = map->capacity - 1, gap = (size_t)(slot - map->slots);
    for (size_t at = (gap + 1) & wrap; map->slots[at].value; at = (at + 1) & wrap) {
        if (((at - home_of(map, map->slots[at].key)) & wrap) >= ((at - gap) & wrap)) {
            map->slots[gap] = map->slots[at];
            gap = at;
        }
    }
    map->slots[gap].value = NULL;
    map->count--;
    return value;
}

static hd_map_slot text_entry(const char *text, size_t length, void *value)
{
    return (hd_map_slot){XXH3_64bits(text, length), text, length, value};
}

void *hd_map_get(const hd_map *map, uint64_t key)
{
    return get(map, (hd_map_slot){.key = key});
}

bool hd_map_put(hd_map *map, uint64_t key, void *value)
{
    return put(map, (hd_map_slot){.key = key, .value = value});
}

void *hd_map_remove(hd_map *map, uint64_t key)
{
    return take(map, (hd_map_slot){.key = key});
}

void *hd_map_get_text(const hd_map *map, const char *text, size_t length)
{
    return get(map, text_entry(text, length, NULL));
}

bool hd_map_put_text(hd_map *map, const char *text, size_t length, void *value)
{
    return put(map, text_entry(text, length, value));
}

void *hd_map_remove_text(hd_map *map, const char *text, size_t length)
{
    return take(map, text_entry(text, length, NULL));
}

void hd_map_free(hd_map *map)
{
    if (!map->arena)
        free(map->slots);
    *map = (hd_map){.arena = map->arena};
}
