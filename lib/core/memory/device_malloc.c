#include "core/memory/device_malloc.h"

#include "core/base/backend.h"
#include "core/memory/memory.h"
#include "util/alloc.h"
#include "util/log.h"

#include <inttypes.h>
#include <stdio.h>

/* Under an observer, this much after each block is in no block, so that an overrun is seen. */
enum { OBSERVED_GAP = 32 };

void hd_malloc_heap_init(hd_malloc_heap *heap, size_t size)
{
    *heap = (hd_malloc_heap){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, .bytes = size};
}

/* A block at either end of the heap has the same slack beside it as any other allocation. */
static bool map_heap(hd_context *context)
{
    hd_malloc_heap *heap = &context->memory->malloc_heap;
    size_t size = heap->bytes / HD_MALLOC_ALIGNMENT * HD_MALLOC_ALIGNMENT;
    hd_extent *extent = hd_space_take(size + 2 * HD_PAGE_BYTES, 0);
    if (!extent)
        return false;
    if (!hd_ranges_add(&heap->ranges, (uintptr_t)extent->start + HD_PAGE_BYTES, size, NULL)) {
        hd_space_give(extent);
        return false;
    }
    hd_zone_set_grant(&extent->zone, &context->memory->device.grant);
    heap->extent = extent;
    return true;
}

uint64_t hd_device_malloc(hd_context *context, uint64_t size, uint64_t alignment)
{
    hd_malloc_heap *heap = &context->memory->malloc_heap;
    hd_range *range = NULL;
    if (!hd_is_power_of_two(alignment))
        return 0;
    uint64_t slack = HD_MAX(alignment, HD_MALLOC_ALIGNMENT) - HD_MALLOC_ALIGNMENT;
    pthread_mutex_lock(&heap->lock);
    if (HD_MAX(size, slack) <= heap->bytes && (heap->extent || map_heap(context)))
        range = hd_ranges_take(&heap->ranges, hd_round_up(HD_MAX(size, 1), HD_MALLOC_ALIGNMENT) +
                                                  slack + (hd_observed() ? OBSERVED_GAP : 0));
    uint64_t address = range ? hd_round_up(range->start, alignment) : 0;
    if (range) {
        range->node.key = address;
        hd_tree_insert(&heap->blocks, &range->node);
        HD_REPORT(context, .kind = HEDDLE_EVENT_ALLOCATE, .memory = HEDDLE_MEMORY_HEAP,
                  .address = address, .bytes = size);
    }
    pthread_mutex_unlock(&heap->lock);
    return address;
}

static void give_back(hd_malloc_heap *heap, hd_tree_node *node)
{
    hd_tree_remove(&heap->blocks, node);
    hd_ranges_give(&heap->ranges, HD_CONTAINER(node, hd_range, node));
}

CUresult hd_device_free(hd_context *context, uint64_t address)
{
    hd_malloc_heap *heap = &context->memory->malloc_heap;
    pthread_mutex_lock(&heap->lock);
    hd_tree_node *node = hd_tree_at_or_below(&heap->blocks, address);
    bool found = node && node->key == address;
    if (found) {
        const hd_range *range = HD_CONTAINER(node, hd_range, node);
        HD_REPORT(context, .kind = HEDDLE_EVENT_FREE, .memory = HEDDLE_MEMORY_HEAP,
                  .address = address, .bytes = range->start + range->size - OBSERVED_GAP - address);
        give_back(heap, node);
    }
    pthread_mutex_unlock(&heap->lock);
    if (found)
        return CUDA_SUCCESS;
    char message[128];
    snprintf(message, sizeof message,
             "a kernel freed 0x%" PRIx64 ", which is not a live block from device malloc", address);
    hd_context_fail(context, CUDA_ERROR_LAUNCH_FAILED, message);
    return CUDA_ERROR_LAUNCH_FAILED;
}

bool hd_malloc_heap_resize(hd_malloc_heap *heap, size_t size)
{
    pthread_mutex_lock(&heap->lock);
    bool unused = !heap->extent;
    if (unused)
        heap->bytes = size;
    pthread_mutex_unlock(&heap->lock);
    return unused;
}

void hd_malloc_heap_clear(hd_malloc_heap *heap)
{
    if (!heap->extent)
        return;
    while (heap->blocks.root)
        give_back(heap, heap->blocks.root);
    hd_ranges_forget(&heap->ranges, HD_CONTAINER(heap->ranges.free.root, hd_range, node));
    hd_space_give(heap->extent);
    heap->extent = NULL;
}

bool hd_malloc_heap_holds(hd_malloc_heap *heap, const void *address, size_t size)
{
    pthread_mutex_lock(&heap->lock);
    const hd_extent *extent = heap->extent;
    size_t offset = (uintptr_t)address - (extent ? (uintptr_t)extent->start : 0);
    bool holds = extent && offset < extent->size && size <= extent->size - offset;
    pthread_mutex_unlock(&heap->lock);
    return holds;
}
