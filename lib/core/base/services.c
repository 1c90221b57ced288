#include "core/base/services.h"

#include "core/base/backend.h"
#include "util/alloc.h"
#include "util/log.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    OUTPUT_LIMIT = 1 << 20, /* a GPU drops older output when its buffer fills; we print it early */
    MALLOC_ALIGNMENT = 16,
    OBSERVED_GAP = 32
};

void hd_services_init(hd_services *services)
{
    *services = (hd_services){.output_lock = PTHREAD_MUTEX_INITIALIZER,
                              .heap_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
}

static void write_output(hd_services *services)
{
    fwrite(hd_text_string(&services->output), 1, services->output.length, stdout);
    hd_text_free(&services->output);
    services->output = (hd_text){0};
}

void hd_services_print(hd_services *services)
{
    if (!services->has_output)
        return;
    pthread_mutex_lock(&services->output_lock);
    write_output(services);
    fflush(stdout);
    services->has_output = false;
    pthread_mutex_unlock(&services->output_lock);
}

static void buffer_output(hd_services *services, const char *text, size_t length)
{
    pthread_mutex_lock(&services->output_lock);
    hd_text_append(&services->output, text, length);
    bool dropped = services->output.failed;
    if (dropped || services->output.length > OUTPUT_LIMIT)
        write_output(services);
    if (dropped)
        fwrite(text, 1, length, stdout);
    services->has_output = true;
    pthread_mutex_unlock(&services->output_lock);
}

/* A block at either end of the heap has the same slack beside it as any other allocation. */
static bool map_heap(hd_context *context)
{
    hd_services *services = &context->services;
    size_t size = services->heap_bytes / MALLOC_ALIGNMENT * MALLOC_ALIGNMENT;
    hd_extent *heap = hd_space_take(size + 2 * HD_PAGE_BYTES, 0);
    if (!heap)
        return false;
    if (!hd_ranges_add(&services->heap_ranges, (uintptr_t)heap->start + HD_PAGE_BYTES, size,
                       NULL)) {
        hd_space_give(heap);
        return false;
    }
    hd_zone_set_grant(&heap->zone, &context->device_heap.grant);
    services->heap = heap;
    return true;
}

static uint64_t allocate(hd_context *context, uint64_t size, uint64_t alignment)
{
    hd_services *services = &context->services;
    hd_range *range = NULL;
    if (!hd_is_power_of_two(alignment))
        return 0;
    uint64_t slack = HD_MAX(alignment, MALLOC_ALIGNMENT) - MALLOC_ALIGNMENT;
    pthread_mutex_lock(&services->heap_lock);
    if (HD_MAX(size, slack) <= services->heap_bytes && (services->heap || map_heap(context)))
        range =
            hd_ranges_take(&services->heap_ranges, hd_round_up(HD_MAX(size, 1), MALLOC_ALIGNMENT) +
                                                       slack + (hd_observed() ? OBSERVED_GAP : 0));
    uint64_t address = range ? hd_round_up(range->start, alignment) : 0;
    if (range) {
        range->node.key = address;
        hd_tree_insert(&services->heap_blocks, &range->node);
        HD_REPORT(context, .kind = HEDDLE_EVENT_ALLOCATE, .memory = HEDDLE_MEMORY_HEAP,
                  .address = address, .bytes = size);
    }
    pthread_mutex_unlock(&services->heap_lock);
    return address;
}

static void give_back(hd_services *services, hd_tree_node *node)
{
    hd_tree_remove(&services->heap_blocks, node);
    hd_ranges_give(&services->heap_ranges, HD_CONTAINER(node, hd_range, node));
}

static CUresult release(hd_context *context, uint64_t address)
{
    hd_services *services = &context->services;
    pthread_mutex_lock(&services->heap_lock);
    hd_tree_node *node = hd_tree_at_or_below(&services->heap_blocks, address);
    bool found = node && node->key == address;
    if (found) {
        const hd_range *range = HD_CONTAINER(node, hd_range, node);
        HD_REPORT(context, .kind = HEDDLE_EVENT_FREE, .memory = HEDDLE_MEMORY_HEAP,
                  .address = address, .bytes = range->start + range->size - OBSERVED_GAP - address);
        give_back(services, node);
    }
    pthread_mutex_unlock(&services->heap_lock);
    if (found)
        return CUDA_SUCCESS;
    char message[128];
    snprintf(message, sizeof message,
             "a kernel freed 0x%" PRIx64 ", which is not a live block from device malloc", address);
    hd_context_fail(context, CUDA_ERROR_LAUNCH_FAILED, message);
    return CUDA_ERROR_LAUNCH_FAILED;
}

heddle_status hd_service(const heddle_launch *launch, heddle_service service,
                         const uint64_t *arguments, uint64_t *result)
{
    hd_context *context = launch->context;
    switch (service) {
    case HEDDLE_SERVICE_PRINT:
        buffer_output(&context->services, (const char *)(uintptr_t)arguments[0], arguments[1]);
        return CUDA_SUCCESS;
    case HEDDLE_SERVICE_MALLOC:
        *result = allocate(context, arguments[0], MALLOC_ALIGNMENT);
        return CUDA_SUCCESS;
    case HEDDLE_SERVICE_ALIGNED_MALLOC:
        *result = allocate(context, arguments[0], arguments[1]);
        return CUDA_SUCCESS;
    case HEDDLE_SERVICE_FREE: return arguments[0] ? release(context, arguments[0]) : CUDA_SUCCESS;
    }
    return CUDA_ERROR_NOT_SUPPORTED;
}

bool hd_services_resize_heap(hd_services *services, size_t size)
{
    pthread_mutex_lock(&services->heap_lock);
    bool unused = !services->heap;
    if (unused)
        services->heap_bytes = size;
    pthread_mutex_unlock(&services->heap_lock);
    return unused;
}

void hd_services_clear(hd_services *services)
{
    hd_text_free(&services->output);
    if (!services->heap)
        return;
    while (services->heap_blocks.root)
        give_back(services, services->heap_blocks.root);
    hd_ranges_forget(&services->heap_ranges,
                     HD_CONTAINER(services->heap_ranges.free.root, hd_range, node));
    hd_space_give(services->heap);
    services->heap = NULL;
}
