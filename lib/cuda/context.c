/* Contexts: creating them, the thread's stack, limits and peers. */
#include "core/driver/context.h"
#include "core/memory/peer.h"
#include "cuda/entry.h"

enum { API_VERSION = 3020 };

static bool are_valid(unsigned int flags)
{
    unsigned int schedule = flags & CU_CTX_SCHED_MASK;
    return flags <= CU_CTX_FLAGS_MASK && (!schedule || hd_is_power_of_two(schedule));
}

CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *ctx_create_parameters,
                     unsigned int flags, CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(context && are_valid(flags));
    if (ctx_create_parameters && ctx_create_parameters->cigParams)
        return hd_unsupported("a context that shares a graphics queue");
    if (ctx_create_parameters && ctx_create_parameters->execAffinityParams &&
        ctx_create_parameters->numExecAffinityParams)
        return CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY;
    hd_context *created;
    HD_TRY(hd_context_create(found, flags, &created));
    CUresult status = hd_context_stack_push(created->handle);
    if (status)
        hd_context_destroy(created);
    else
        *context = created->handle;
    return status;
}

CUresult cuCtxDestroy(CUcontext context)
{
    HD_ENTER();
    HD_REQUIRE(context);
    hd_context *found = HD_FIND(context, hd_context_type);
    HD_REQUIRE_OR(found, CUDA_ERROR_INVALID_CONTEXT);
    if (hd_context_stack_top() == context)
        hd_context_stack_pop();
    return hd_context_destroy(found);
}

CUresult cuCtxAttach(CUcontext *context, unsigned int flags)
{
    HD_ENTER_CONTEXT(current);
    HD_REQUIRE(context && !flags);
    current->attachments++;
    *context = current->handle;
    return CUDA_SUCCESS;
}

CUresult cuCtxDetach(CUcontext context)
{
    HD_ENTER();
    hd_context *current;
    HD_TRY(hd_context_current(&current));
    HD_REQUIRE_OR(current->handle == context, CUDA_ERROR_INVALID_CONTEXT);
    if (!current->attachments)
        return cuCtxDestroy(context);
    current->attachments--;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    HD_ENTER();
    HD_REQUIRE(context);
    HD_REQUIRE_OR(hd_context_exists(context), CUDA_ERROR_INVALID_CONTEXT);
    return hd_context_stack_push(context);
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    HD_TRY(hd_driver_status());
    CUcontext popped = hd_context_stack_pop();
    if (context)
        *context = popped;
    return popped ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    HD_ENTER();
    HD_REQUIRE_OR(!context || hd_context_exists(context), CUDA_ERROR_INVALID_CONTEXT);
    hd_context_stack_pop();
    return context ? hd_context_stack_push(context) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    HD_TRY(hd_driver_status());
    HD_REQUIRE(context);
    *context = hd_context_stack_top();
    return CUDA_SUCCESS;
}

/* Older Numba calls the _v2 forms below with the arguments of the first ones, so their context may
 * be any garbage. One that names no context is therefore taken to mean the current one. */
static CUresult find_leniently(CUcontext handle, hd_context **context)
{
    return hd_context_find_or_current(hd_context_exists(handle) ? handle : NULL, context);
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context)
{
    HD_ENTER();
    hd_context *found;
    HD_TRY(find_leniently(context, &found));
    HD_REQUIRE(device);
    *device = (CUdevice)found->device->info.ordinal;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    return cuCtxGetDevice_v2(device, NULL);
}

CUresult cuCtxSynchronize_v2(CUcontext context)
{
    HD_ENTER();
    hd_context *found;
    HD_TRY(find_leniently(context, &found));
    HD_TRY(hd_capture_check_context(found));
    HD_TRY(hd_context_synchronize(found));
    found = hd_context_if_active(context ? context : hd_context_stack_top()); /* it may be gone */
    return found ? hd_omission_error(found) : CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    return cuCtxSynchronize_v2(NULL);
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *ctx_id)
{
    HD_ENTER();
    hd_context *found;
    HD_TRY(hd_context_find_or_current(context, &found));
    HD_REQUIRE(ctx_id);
    *ctx_id = found->id;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned int *version)
{
    HD_ENTER();
    hd_context *found;
    HD_TRY(hd_context_find_or_current(context, &found));
    HD_REQUIRE(version);
    *version = API_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetFlags(unsigned int *flags)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(flags);
    *flags = context->flags;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetFlags(unsigned int flags)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(are_valid(flags));
    context->flags = flags;
    if (context->primary)
        context->device->primary_flags = flags;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    HD_ENTER_CONTEXT(context);
    return hd_context_set_limit(context, limit, value);
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(value);
    HD_REQUIRE_OR((unsigned int)limit < CU_LIMIT_MAX, CUDA_ERROR_UNSUPPORTED_LIMIT);
    *value = context->limits[limit];
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCacheConfig(CUfunc_cache *pconfig)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(pconfig);
    *pconfig = context->cache_config;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCacheConfig(CUfunc_cache config)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE((unsigned int)config <= CU_FUNC_CACHE_PREFER_EQUAL);
    context->cache_config = config;
    return CUDA_SUCCESS;
}

/* Every model has banks of a fixed size, where setting it is documented to do nothing. */
CUresult cuCtxGetSharedMemConfig(CUsharedconfig *config)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(config);
    *config = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetSharedMemConfig(CUsharedconfig config)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE((unsigned int)config <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
    return CUDA_SUCCESS;
}

CUresult cuCtxGetStreamPriorityRange(int *least_priority, int *greatest_priority)
{
    HD_ENTER_CONTEXT(context);
    if (least_priority)
        *least_priority = HD_LOWEST_PRIORITY;
    if (greatest_priority)
        *greatest_priority = HD_HIGHEST_PRIORITY;
    return CUDA_SUCCESS;
}

/* No line of the host's caches ever persists, so there is none to reset. */
CUresult cuCtxResetPersistingL2Cache(void)
{
    HD_ENTER_CONTEXT(context);
    return CUDA_SUCCESS;
}

CUresult cuCtxGetExecAffinity(CUexecAffinityParam *exec_affinity, CUexecAffinityType type)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(exec_affinity);
    HD_REQUIRE_OR(type == CU_EXEC_AFFINITY_TYPE_SM_COUNT, CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY);
    *exec_affinity = (CUexecAffinityParam){type, {.smCount = {context->device->info.sm_count}}};
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned int flags)
{
    HD_ENTER_CONTEXT(context);
    hd_context *found;
    HD_REQUIRE(!flags);
    HD_TRY(hd_context_find(peer, &found));
    HD_REQUIRE_OR(found != context, CUDA_ERROR_INVALID_CONTEXT);
    return hd_context_enable_peer(context, found);
}

CUresult cuCtxDisablePeerAccess(CUcontext peer)
{
    HD_ENTER_CONTEXT(context);
    hd_context *found;
    HD_TRY(hd_context_find(peer, &found));
    HD_REQUIRE_OR(hd_context_has_peer(context, found), CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
    /* Kernels that were launched with access keep it. Either context may go meanwhile. */
    hd_object_retain(&context->object);
    hd_context_wait(context);
    CUresult status = hd_context_find(peer, &found);
    if (!status)
        status = hd_context_disable_peer(context, found);
    hd_object_release(&context->object);
    return status;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(context);
    hd_context *primary;
    HD_TRY(hd_context_activate_primary(found, &primary));
    found->primary_retains++;
    *context = primary->handle;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE_OR(found->primary_retains, CUDA_ERROR_INVALID_CONTEXT);
    return --found->primary_retains || !found->primary ? CUDA_SUCCESS
                                                       : hd_context_destroy(found->primary);
}

CUresult cuDevicePrimaryCtxReset(CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    found->primary_flags = 0;
    return found->primary ? hd_context_destroy(found->primary) : CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned int flags)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(are_valid(flags));
    found->primary_flags = flags;
    if (found->primary)
        found->primary->flags = flags;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned int *flags, int *active)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(flags && active);
    *flags = found->primary_flags;
    *active = found->primary != NULL;
    return CUDA_SUCCESS;
}
