#include "core/driver/context.h"

#include "core/base/backend.h"
#include "core/base/usage.h"
#include "core/memory/memory.h"
#include "core/memory/peer.h"
#include "core/queue/stream.h"
#include "ptx/ptx.h"
#include "util/alloc.h"

enum { MAX_STACK_BYTES = 512 * 1024, MAX_SYNC_DEPTH = 24, MAX_FETCH_GRANULARITY = 128 };

static CUresult add_parts(hd_context *context)
{
    hd_context_memory *memory = context->memory = hd_malloc(sizeof *memory);
    if (!memory)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_heap_init(&memory->device, HD_ALLOCATION_ALIGNMENT, (hd_grant){.owner = context});
    hd_heap_init(&memory->managed, HD_ALLOCATION_ALIGNMENT, (hd_grant){0});
    hd_heap_init(&memory->pinned, HD_PAGE_BYTES, (hd_grant){0});
    hd_malloc_heap_init(&memory->malloc_heap, context->limits[CU_LIMIT_MALLOC_HEAP_SIZE]);
    HD_TRY(hd_stream_create(context, 0, HD_LOWEST_PRIORITY, &context->legacy_stream));
    context->legacy_stream->legacy = true;
    return CUDA_SUCCESS;
}

static void free_parts(hd_context *context)
{
    hd_context_memory *memory = context->memory;
    if (!memory)
        return;
    hd_heap_trim(&memory->device);
    hd_heap_trim(&memory->pinned);
    hd_heap_trim(&memory->managed);
    free(memory);
}

const hd_context_parts hd_parts_of_contexts = {.add = add_parts, .free = free_parts};

CUresult hd_context_destroy(hd_context *context)
{
    hd_object_retain(&context->object);
    hd_object_close(&context->object);
    if (context->primary)
        context->device->primary = NULL;
    /* It stays active meanwhile: a graph's loop or a kernel that launches queues more work. */
    hd_context_drain(context, hd_command_latest_id());
    context->active = false;
    hd_context_drain(context, UINT64_MAX);
    CUresult status = context->error_told ? CUDA_SUCCESS : context->error;
    hd_context_synchronize(context);
    hd_list_remove(&context->link);
    hd_usage_count_context(context->device->position, -1);
    HD_FOR_LIST (link, hd_contexts())
        hd_context_disable_peer(HD_CONTAINER(link, hd_context, link), context);

    HD_REPORT(context, .kind = HEDDLE_EVENT_CONTEXT_DESTROY);
    hd_context_set_gate(context, NULL);
    /* Newest first, so that an object goes before those that it was built on. */
    while (!hd_list_empty(&context->objects))
        hd_object_close(HD_CONTAINER(context->objects.previous, hd_object, link));
    hd_malloc_heap_clear(&context->memory->malloc_heap);
    hd_object_release(&context->object);
    return status;
}

CUresult hd_context_set_limit(hd_context *context, CUlimit limit, size_t value)
{
    int largest;
    switch (limit) {
    case CU_LIMIT_STACK_SIZE:
        if (value > MAX_STACK_BYTES)
            return CUDA_ERROR_INVALID_VALUE;
        value = hd_round_up(value, 16);
        /* A launch takes the size when it starts, and those already queued may need the old one. */
        if (value < context->limits[limit]) {
            hd_object_retain(&context->object);
            hd_context_wait(context);
            context->limits[limit] = value;
            hd_object_release(&context->object);
            return CUDA_SUCCESS;
        }
        break;
    case CU_LIMIT_PRINTF_FIFO_SIZE:
        if (context->services_used & HD_PTX_USES_PRINTF)
            return CUDA_ERROR_INVALID_VALUE;
        break;
    case CU_LIMIT_MALLOC_HEAP_SIZE:
        if (value > context->device->memory_bytes)
            return CUDA_ERROR_OUT_OF_MEMORY;
        if (context->services_used & HD_PTX_USES_HEAP ||
            !hd_malloc_heap_resize(&context->memory->malloc_heap, value))
            return CUDA_ERROR_INVALID_VALUE;
        break;
    case CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH:
        if (value > MAX_SYNC_DEPTH)
            return CUDA_ERROR_INVALID_VALUE;
        break;
    case CU_LIMIT_MAX_L2_FETCH_GRANULARITY:
        if (value > MAX_FETCH_GRANULARITY)
            return CUDA_ERROR_INVALID_VALUE;
        break;
    case CU_LIMIT_PERSISTING_L2_CACHE_SIZE:
        HD_TRY(hd_device_attribute(context->device,
                                   CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE, &largest));
        if (!largest)
            return CUDA_ERROR_UNSUPPORTED_LIMIT;
        value = HD_MIN(value, (size_t)largest);
        break;
    case CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT: break;
    default: return CUDA_ERROR_UNSUPPORTED_LIMIT;
    }
    context->limits[limit] = value;
    return CUDA_SUCCESS;
}
