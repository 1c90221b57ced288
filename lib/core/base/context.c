/* A context's life, its limits and its peers. */
#include "core/base/context.h"

#include "core/base/backend.h"
#include "core/queue/stall.h"
#include "core/queue/stream.h"
#include "util/alloc.h"
#include "util/log.h"
#include "util/system.h"

/* How often destroying a context asks whether its work can still end. */
#define STALL_CHECK_NS UINT64_C(1000000000)

enum { MAX_STACK_BYTES = 512 * 1024, MAX_SYNC_DEPTH = 24, MAX_FETCH_GRANULARITY = 128 };

static hd_list contexts = {&contexts, &contexts};

uint64_t hd_synchronizations;
atomic_bool hd_any_context_has_failed;

static void destroy(hd_object *object)
{
    hd_context *context = (hd_context *)object;
    hd_heap_trim(&context->device_heap);
    hd_heap_trim(&context->host_heap);
    hd_heap_trim(&context->managed_heap);
    hd_map_free(&context->peers);
    free(context);
}

static void keep(hd_object *object)
{
    (void)object;
}

const hd_object_type hd_context_type = {.destroy = destroy};
static const hd_object_type primary_handle_type = {.destroy = keep};

uint64_t hd_new_timeline_id(void)
{
    static uint64_t last;
    return ++last;
}

hd_list *hd_contexts(void)
{
    return &contexts;
}

CUresult hd_context_create(hd_device *device, uint32_t flags, hd_context **created)
{
    hd_context *context = hd_malloc(sizeof *context);
    if (!context)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *context = (hd_context){.device = device,
                            .id = hd_new_timeline_id(),
                            .active = true,
                            .flags = flags,
                            .limits = {[CU_LIMIT_STACK_SIZE] = 1024,
                                       [CU_LIMIT_PRINTF_FIFO_SIZE] = 1 << 20,
                                       [CU_LIMIT_MALLOC_HEAP_SIZE] = 8 << 20,
                                       [CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH] = 2,
                                       [CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT] = 2048,
                                       [CU_LIMIT_MAX_L2_FETCH_GRANULARITY] = 64,
                                       [CU_LIMIT_SHMEM_SIZE] = device->model->shared_per_sm}};
    hd_object_init(&context->object, &hd_context_type, NULL);
    hd_list *lists[] = {&context->objects, &context->retired, &context->commands, &context->streams,
                        &context->unjoined_streams};
    for (size_t i = 0; i < HD_COUNT(lists); i++)
        hd_list_init(lists[i]);
    hd_heap_init(&context->device_heap, HD_ALLOCATION_ALIGNMENT, (hd_grant){.owner = context});
    hd_heap_init(&context->managed_heap, HD_ALLOCATION_ALIGNMENT, (hd_grant){0});
    hd_heap_init(&context->host_heap, HD_PAGE_BYTES, (hd_grant){0});
    hd_services_init(&context->services);
    hd_services_resize_heap(&context->services, context->limits[CU_LIMIT_MALLOC_HEAP_SIZE]);
    HD_TRY(hd_object_open(&context->object));
    CUresult status = hd_stream_create(context, 0, HD_LOWEST_PRIORITY, &context->legacy_stream);
    if (status) {
        hd_object_close(&context->object);
        return status;
    }
    context->legacy_stream->legacy = true;
    context->handle = HD_HANDLE(CUcontext, context);
    hd_list_append(&contexts, &context->link);
    *created = context;
    return CUDA_SUCCESS;
}

CUresult hd_context_activate_primary(hd_device *device, hd_context **context)
{
    if (!device->primary_handle.handle) {
        hd_object_init(&device->primary_handle, &primary_handle_type, NULL);
        HD_TRY(hd_object_open(&device->primary_handle));
    }
    if (!device->primary) {
        HD_TRY(hd_context_create(device, device->primary_flags, &device->primary));
        device->primary->primary = true;
        device->primary->handle = (CUcontext)(uintptr_t)device->primary_handle.handle;
    }
    *context = device->primary;
    return CUDA_SUCCESS;
}

bool hd_context_exists(CUcontext handle)
{
    return HD_FIND(handle, primary_handle_type) || HD_FIND(handle, hd_context_type);
}

hd_context *hd_context_if_active(CUcontext handle)
{
    hd_object *primary = HD_FIND(handle, primary_handle_type);
    return primary ? HD_CONTAINER(primary, hd_device, primary_handle)->primary
                   : HD_FIND(handle, hd_context_type);
}

CUresult hd_context_find(CUcontext handle, hd_context **context)
{
    hd_object *primary = HD_FIND(handle, primary_handle_type);
    if (!primary)
        return (*context = HD_FIND(handle, hd_context_type)) ? CUDA_SUCCESS
                                                             : CUDA_ERROR_INVALID_CONTEXT;
    hd_device *device = HD_CONTAINER(primary, hd_device, primary_handle);
    return device->primary_retains ? hd_context_activate_primary(device, context)
                                   : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult hd_context_current(hd_context **context)
{
    CUcontext handle = hd_context_stack_top();
    if (!handle)
        return CUDA_ERROR_INVALID_CONTEXT;
    CUresult status = hd_context_find(handle, context);
    return status == CUDA_ERROR_INVALID_CONTEXT ? CUDA_ERROR_CONTEXT_IS_DESTROYED : status;
}

CUresult hd_context_find_or_current(CUcontext handle, hd_context **context)
{
    return handle ? hd_context_find(handle, context) : hd_context_current(context);
}

static hd_command *oldest_command(const hd_context *context)
{
    return hd_list_empty(&context->commands)
               ? NULL
               : HD_CONTAINER(context->commands.next, hd_command, context_link);
}

void hd_context_set_gate(hd_context *context, hd_command *gate)
{
    hd_command_retain(gate);
    hd_command_release(context->gate);
    context->gate = gate;
}

void hd_context_report_streams(hd_context *context)
{
    HD_FOR_LIST (link, &context->streams)
        HD_REPORT(context, .kind = HEDDLE_EVENT_JOIN, .stream = context->id,
                  .other = HD_CONTAINER(link, hd_stream, link)->id);
}

void hd_context_wait(hd_context *context)
{
    uint64_t last = hd_command_latest_id();
    if (hd_observed())
        hd_context_report_streams(context);
    hd_object_retain(&context->object);
    for (hd_command *command; (command = oldest_command(context)) && command->id <= last;) {
        /* Waiting for a stream's last command saves waking for each one before it. */
        hd_command *tail = command->stream ? hd_stream_tail(command->stream) : NULL;
        hd_command_wait(tail && tail->context == context && tail->id <= last ? tail : command);
    }
    HD_REPORT(context, .kind = HEDDLE_EVENT_JOIN, .other = context->id);
    hd_object_release(&context->object);
}

void hd_context_wait_all(void)
{
    /* The list is in order of id, and may change during each wait. */
    for (uint64_t waited = 0;;) {
        hd_list *link = contexts.next;
        while (link != &contexts && HD_CONTAINER(link, hd_context, link)->id <= waited)
            link = link->next;
        if (link == &contexts)
            return;
        hd_context *context = HD_CONTAINER(link, hd_context, link);
        waited = context->id;
        hd_context_wait(context);
    }
}

CUresult hd_context_synchronized(hd_context *context)
{
    CUresult error = hd_context_error(context);
    hd_synchronizations++;
    if (context->services.has_output) {
        hd_object_retain(&context->object);
        uint32_t depth = hd_lock_suspend();
        hd_services_print(&context->services);
        hd_lock_resume(depth);
        hd_object_release(&context->object);
    }
    return error;
}

CUresult hd_context_synchronize(hd_context *context)
{
    hd_object_retain(&context->object);
    hd_context_wait(context);
    CUresult status = hd_context_synchronized(context);
    hd_object_release(&context->object);
    return status;
}

void hd_context_fail(hd_context *context, CUresult error, const char *message)
{
    CUresult none = CUDA_SUCCESS;
    hd_any_context_has_failed = true;
    if (atomic_compare_exchange_strong(&context->error, &none, error)) {
        if (message && *message)
            hd_log(HD_LOG_ERROR, "%s", message);
        HD_REPORT(context, .kind = HEDDLE_EVENT_FAULT, .other = error);
    }
    __atomic_store_n(&context->cancelled, 1, __ATOMIC_RELEASE);
}

/* Waits for the commands up to the id `last`, however long they take, since they may print or write
 * to the host. Only work that could never end is cancelled. */
static void drain(hd_context *context, uint64_t last)
{
    for (hd_command *command; (command = oldest_command(context)) && command->id <= last;)
        if (!hd_command_wait_until(command, hd_now_ns() + STALL_CHECK_NS) &&
            hd_context_is_stalled(context))
            hd_context_fail(context, CUDA_ERROR_LAUNCH_TIMEOUT,
                            "a context is being destroyed while a stream waits for a word of "
                            "memory that nothing is left to write; cancelling its work");
}

CUresult hd_context_destroy(hd_context *context)
{
    hd_object_retain(&context->object);
    hd_object_close(&context->object);
    if (context->primary)
        context->device->primary = NULL;
    /* It stays active meanwhile: a graph's loop or a kernel that launches queues more work. */
    drain(context, hd_command_latest_id());
    context->active = false;
    drain(context, UINT64_MAX);
    CUresult status = context->error_told ? CUDA_SUCCESS : context->error;
    hd_context_synchronize(context);
    hd_list_remove(&context->link);
    HD_FOR_LIST (link, &contexts)
        hd_context_disable_peer(HD_CONTAINER(link, hd_context, link), context);

    HD_REPORT(context, .kind = HEDDLE_EVENT_CONTEXT_DESTROY);
    hd_context_set_gate(context, NULL);
    /* Newest first, so that an object goes before those that it was built on. */
    while (!hd_list_empty(&context->objects))
        hd_object_close(HD_CONTAINER(context->objects.previous, hd_object, link));
    hd_services_clear(&context->services);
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
            !hd_services_resize_heap(&context->services, value))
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

bool hd_context_has_peer(const hd_context *context, const hd_context *peer)
{
    return hd_map_get(&context->peers, peer->id) != NULL;
}

CUresult hd_context_enable_peer(hd_context *context, hd_context *peer)
{
    if (context->device == peer->device)
        return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
    if (hd_context_has_peer(context, peer))
        return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    hd_reach_begin_change();
    bool added = hd_map_put(&context->peers, peer->id, peer);
    hd_reach_end_change();
    if (!added)
        return CUDA_ERROR_OUT_OF_MEMORY;
    HD_REPORT(context, .kind = HEDDLE_EVENT_PEER_ENABLE, .peer = peer);
    return CUDA_SUCCESS;
}

CUresult hd_context_disable_peer(hd_context *context, hd_context *peer)
{
    if (!hd_context_has_peer(context, peer))
        return CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
    hd_reach_begin_change();
    hd_map_remove(&context->peers, peer->id);
    hd_reach_end_change();
    HD_REPORT(context, .kind = HEDDLE_EVENT_PEER_DISABLE, .peer = peer);
    return CUDA_SUCCESS;
}
