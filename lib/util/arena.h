/* An arena owns all the memory of one piece of work, such as a parse or a compilation. */
#ifndef HD_UTIL_ARENA_H
#define HD_UTIL_ARENA_H

#include "util/base.h"

#include <setjmp.h>

/* Zero-initialise before use. One thread at a time. */
typedef struct hd_arena {
    struct hd_arena_chunk *chunks;
    char *next, *end;
    size_t reserved;
    jmp_buf *on_exhaustion; /* set by hd_arena_try */
} hd_arena;

/* Runs `work`, and returns false if the arena ran out of memory, which abandons `work` at once.
 * So allocations inside it need no checks, and it must own nothing but arena memory. */
bool hd_arena_try(hd_arena *arena, void (*work)(void *), void *argument);

/* Zeroed and 16-byte aligned. Outside hd_arena_try these return null on failure. */
void *hd_arena_alloc(hd_arena *arena, size_t count, size_t size);
char *hd_arena_strndup(hd_arena *arena, const char *text, size_t length);
char *hd_arena_strdup(hd_arena *arena, const char *text);
char *hd_arena_printf(hd_arena *arena, const char *format, ...) HD_PRINTF(2, 3);
void hd_arena_free(hd_arena *arena);

#define HD_NEW(arena, type) ((type *)hd_arena_alloc(arena, 1, sizeof(type)))
#define HD_NEW_ARRAY(arena, type, count) ((type *)hd_arena_alloc(arena, count, sizeof(type)))

/* A growing array in an arena. Push only inside hd_arena_try. */
#define HD_VECTOR(type)           \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }
#define HD_PUSH(arena, vector, ...)                                                                \
    do {                                                                                           \
        if ((vector).count == (vector).capacity)                                                   \
            (vector).items =                                                                       \
                hd_arena_grow(arena, (vector).items, &(vector).capacity, sizeof(*(vector).items)); \
        (vector).items[(vector).count] = (__VA_ARGS__);                                            \
        (vector).count++;                                                                          \
    } while (0)
void *hd_arena_grow(hd_arena *arena, const void *items, uint32_t *capacity, size_t size);

#endif
