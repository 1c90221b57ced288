/* The heap behind malloc in device code. Workers use it at any rate, so it has a lock of its own,
 * and none of this needs the core's. */
#ifndef HD_CORE_MEMORY_DEVICE_MALLOC_H
#define HD_CORE_MEMORY_DEVICE_MALLOC_H

#include "core/memory/space.h"

#define HD_MALLOC_ALIGNMENT 16

typedef struct hd_malloc_heap {
    pthread_mutex_t lock;
    hd_extent *extent; /* mapped by the first malloc */
    size_t bytes;      /* the limit, until it is mapped */
    hd_ranges ranges;
    hd_tree blocks; /* of hd_range, by address */
} hd_malloc_heap;

void hd_malloc_heap_init(hd_malloc_heap *heap, size_t size);

/* False once device code has called malloc, which fixes the size. */
bool hd_malloc_heap_resize(hd_malloc_heap *heap, size_t size);

/* Gives back its memory, once no kernel can run. */
void hd_malloc_heap_clear(hd_malloc_heap *heap);

bool hd_malloc_heap_holds(hd_malloc_heap *heap, const void *address, size_t size);

/* Returns 0 on failure. */
uint64_t hd_device_malloc(hd_context *context, uint64_t size, uint64_t alignment);

/* Faults the context unless `address` is a live block. */
CUresult hd_device_free(hd_context *context, uint64_t address);

#endif
