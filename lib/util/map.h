/* A hash map to non-null pointers. One map takes either integer keys or string keys. */
#ifndef HD_UTIL_MAP_H
#define HD_UTIL_MAP_H

#include "util/arena.h"

typedef struct hd_map_slot {
    uint64_t key;     /* the integer, or the string's hash */
    const char *text; /* a string key, which the caller keeps alive */
    size_t length;
    void *value; /* null in an empty slot */
} hd_map_slot;

/* Zero-initialise before use, setting `arena` if the table should live there. */
typedef struct hd_map {
    hd_arena *arena;
    hd_map_slot *slots;
    size_t count, capacity;
} hd_map;

/* Putting replaces an earlier value, and returns false if memory ran out. */
void *hd_map_get(const hd_map *map, uint64_t key);
bool hd_map_put(hd_map *map, uint64_t key, void *value);
void *hd_map_remove(hd_map *map, uint64_t key);

void *hd_map_get_text(const hd_map *map, const char *text, size_t length);
bool hd_map_put_text(hd_map *map, const char *text, size_t length, void *value);
void *hd_map_remove_text(hd_map *map, const char *text, size_t length);

void hd_map_free(hd_map *map);

#endif
