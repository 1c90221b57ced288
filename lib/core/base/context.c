#include "core/base/context.h"

#include "core/base/backend.h"
#include "core/base/usage.h"
#include "util/alloc.h"
#include "util/log.h"

static hd_list contexts = {&contexts, &contexts};
static const hd_context_parts *parts;

atomic_bool hd_any_context_has_failed;

static void destroy(hd_object *object)
{
    hd_context *context = (hd_context *)object;
    parts->free(context);
    hd_text_free(&context->output.text);
    hd_map_free(&context->peers);
    free(context);
}

static void keep(hd_object *object)
{
    (void)object;
}

const hd_object_type hd_context_type = {.destroy = destroy};
static const hd_object_type primary_handle_type = {.destroy = keep};

void hd_context_set_parts(const hd_context_parts *upper_parts)
{
    parts = upper_parts;
}

uint64_t hd_new_timeline_id(void)
{
    static uint64_t last;
    hd_assert_locked();
    return ++last;
}

hd_list *hd_contexts(void)
{
    hd_assert_locked();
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
    hd_output_init(&context->output);
    HD_TRY(hd_object_open(&context->object));
    CUresult status = parts->add(context);
    if (status) {
        hd_object_close(&context->object);
        return status;
    }
    context->handle = HD_HANDLE(CUcontext, context);
    hd_list_append(&contexts, &context->link);
    hd_usage_count_context(device->position, 1);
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

bool hd_context_has_peer(const hd_context *context, const hd_context *peer)
{
    return hd_map_get(&context->peers, peer->id) != NULL;
}
