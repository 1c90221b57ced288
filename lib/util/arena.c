#include "util/arena.h"

#include "util/alloc.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 16, SMALLEST_CHUNK = 8 << 10, LARGEST_CHUNK = 1 << 20 };

struct hd_arena_chunk {
    struct hd_arena_chunk *next;
    alignas(ALIGNMENT) char bytes[];
};

bool hd_arena_try(hd_arena *arena, void (*work)(void *), void *argument)
{
    jmp_buf exhausted;
    jmp_buf *outer = arena->on_exhaustion;
    arena->on_exhaustion = &exhausted;
    if (setjmp(exhausted)) {
        arena->on_exhaustion = outer;
        return false;
    }
    work(argument);
    arena->on_exhaustion = outer;
    return true;
}

static void *exhaust(hd_arena *arena)
{
    if (arena->on_exhaustion)
        longjmp(*arena->on_exhaustion, 1);
    return NULL;
}

void *hd_arena_alloc(hd_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return exhaust(arena);
    bytes = hd_round_up(bytes ? bytes : 1, ALIGNMENT);
    if (bytes > (size_t)(arena->end - arena->next)) {
        size_t usual = HD_MIN(HD_MAX(arena->reserved, SMALLEST_CHUNK), LARGEST_CHUNK);
        size_t capacity = HD_MAX(usual, bytes);
        struct hd_arena_chunk *chunk = hd_calloc(1, sizeof *chunk + capacity);
        if (!chunk)
            return exhaust(arena);
        chunk->next = arena->chunks;
        arena->chunks = chunk;
        arena->reserved += capacity;
        if (bytes >= usual) /* keep what is left of the current chunk */
            return chunk->bytes;
        arena->next = chunk->bytes;
        arena->end = chunk->bytes + capacity;
    }
    arena->next += bytes;
    return arena->next - bytes;
}

void *hd_arena_grow(hd_arena *arena, const void *items, uint32_t *capacity, size_t size)
{
    if (*capacity > UINT32_MAX / 2)
        return exhaust(arena);
    uint32_t larger = *capacity ? *capacity * 2 : 4;
    void *grown = hd_arena_alloc(arena, larger, size);
    if (!grown)
        return NULL;
    if (items)
        memcpy(grown, items, *capacity * size);
    *capacity = larger;
    return grown;
}

char *hd_arena_strndup(hd_arena *arena, const char *text, size_t length)
{
    char *copy = hd_arena_alloc(arena, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *hd_arena_strdup(hd_arena *arena, const char *text)
{
    return hd_arena_strndup(arena, text, strlen(text));
}

char *hd_arena_printf(hd_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = hd_arena_alloc(arena, size, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void hd_arena_free(hd_arena *arena)
{
    for (struct hd_arena_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *arena = (hd_arena){.on_exhaustion = arena->on_exhaustion};
}
