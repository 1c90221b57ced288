/* Streams, their callbacks and their memory operations. */
#include "cuda/entry.h"

#include "core/work/host_call.h"
#include "core/work/memory_ops.h"

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned int flags, int priority)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(stream && flags <= CU_STREAM_NON_BLOCKING);
    hd_stream *created;
    HD_TRY(hd_stream_create(context, flags, priority, &created));
    *stream = HD_HANDLE(CUstream, created);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned int flags)
{
    return cuStreamCreateWithPriority(stream, flags, HD_LOWEST_PRIORITY);
}

CUresult cuStreamDestroy(CUstream stream)
{
    HD_ENTER();
    HD_LOOK_UP(stream, found, stream);
    HD_REQUIRE_OR(!found->legacy && !found->per_thread, CUDA_ERROR_INVALID_HANDLE);
    hd_object_close(&found->object);
    return CUDA_SUCCESS;
}

/* The host asks about a stream's progress. */
static CUresult check_capture_allows(hd_stream *stream)
{
    if (stream->capture)
        return hd_capture_refuse_stream(stream);
    if (stream->legacy && stream->object.context->blocking_captures)
        return hd_capture_refuse_legacy(stream->object.context);
    return hd_capture_check_unsafe_call();
}

CUresult cuStreamSynchronize(CUstream stream)
{
    HD_ENTER_STREAM(found, stream);
    HD_TRY(check_capture_allows(found));
    return hd_stream_synchronize(found);
}

CUresult cuStreamQuery(CUstream stream)
{
    HD_ENTER_STREAM(found, stream);
    HD_TRY(check_capture_allows(found));
    HD_TRY(hd_stream_check(found));
    if (found->legacy ? !hd_stream_is_idle(found) : hd_stream_tail(found) != NULL)
        return CUDA_ERROR_NOT_READY;
    return hd_stream_synchronize(found);
}

CUresult cuStreamGetPriority(CUstream stream, int *priority)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(priority);
    *priority = found->priority;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetFlags(CUstream stream, unsigned int *flags)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(flags);
    *flags = found->flags;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetId(CUstream stream, unsigned long long *stream_id)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(stream_id);
    *stream_id = found->id;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice *device)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(device);
    *device = (CUdevice)found->object.context->device->info.ordinal;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext *context, CUgreenCtx *green)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(context || green);
    if (context)
        *context = found->object.context->handle;
    if (green)
        *green = NULL;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    return cuStreamGetCtx_v2(stream, context, NULL);
}

CUresult cuStreamGetAttribute(CUstream stream, CUstreamAttrID attribute, CUstreamAttrValue *value)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(value);
    switch (attribute) {
    case CU_STREAM_ATTRIBUTE_PRIORITY: value->priority = found->priority; break;
    case CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW:
        value->accessPolicyWindow = found->hints.window;
        break;
    case CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY: value->syncPolicy = found->hints.policy; break;
    case CU_STREAM_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
        value->memSyncDomainMap = found->hints.domain_map;
        break;
    case CU_STREAM_ATTRIBUTE_MEM_SYNC_DOMAIN: value->memSyncDomain = found->hints.domain; break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cuStreamSetAttribute(CUstream stream, CUstreamAttrID attribute,
                              const CUstreamAttrValue *value)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(value);
    switch (attribute) {
    case CU_STREAM_ATTRIBUTE_PRIORITY: found->priority = hd_clamp_priority(value->priority); break;
    case CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW:
        HD_REQUIRE(value->accessPolicyWindow.hitRatio >= 0 &&
                   value->accessPolicyWindow.hitRatio <= 1);
        found->hints.window = value->accessPolicyWindow;
        break;
    case CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY:
        HD_REQUIRE(value->syncPolicy >= CU_SYNC_POLICY_AUTO &&
                   value->syncPolicy <= CU_SYNC_POLICY_BLOCKING_SYNC);
        found->hints.policy = value->syncPolicy;
        break;
    case CU_STREAM_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
        found->hints.domain_map = value->memSyncDomainMap;
        break;
    case CU_STREAM_ATTRIBUTE_MEM_SYNC_DOMAIN:
        HD_REQUIRE((unsigned int)value->memSyncDomain <= CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE);
        found->hints.domain = value->memSyncDomain;
        break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cuStreamCopyAttributes(CUstream to, CUstream from)
{
    HD_ENTER_STREAM(source, from);
    hd_stream *target;
    HD_TRY(hd_stream_find(to, &target));
    HD_REQUIRE(source->object.context == target->object.context);
    target->hints = source->hints;
    target->priority = source->priority;
    return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn callback, void *user_data)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(callback);
    hd_host_call call = {
        .work.type = &hd_host_function_type, .function = callback, .user_data = user_data};
    return hd_stream_submit(found, &call.work);
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void *user_data,
                             unsigned int flags)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(callback && !flags);
    if (found->capture)
        return hd_capture_refuse_stream(found);
    hd_host_call call = {.work.type = &hd_callback_type,
                         .callback = callback,
                         .stream = stream,
                         .user_data = user_data};
    return hd_stream_submit(found, &call.work);
}

CUresult cuStreamBatchMemOp(CUstream stream, unsigned int count,
                            CUstreamBatchMemOpParams *param_array, unsigned int flags)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(!flags);
    hd_memory_ops batch = {{.type = &hd_memory_ops_type}, param_array, count};
    HD_TRY(hd_memory_ops_check(&batch));
    return hd_stream_submit(found, &batch.work);
}

CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value,
                             unsigned int flags)
{
    CUstreamBatchMemOpParams op = {
        .waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, address, {.value = value}, flags, 0}};
    return cuStreamBatchMemOp(stream, 1, &op, 0);
}

CUresult cuStreamWaitValue64(CUstream stream, CUdeviceptr address, cuuint64_t value,
                             unsigned int flags)
{
    CUstreamBatchMemOpParams op = {
        .waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_64, address, {.value64 = value}, flags, 0}};
    return cuStreamBatchMemOp(stream, 1, &op, 0);
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value,
                              unsigned int flags)
{
    CUstreamBatchMemOpParams op = {
        .writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, address, {.value = value}, flags, 0}};
    return cuStreamBatchMemOp(stream, 1, &op, 0);
}

CUresult cuStreamWriteValue64(CUstream stream, CUdeviceptr address, cuuint64_t value,
                              unsigned int flags)
{
    CUstreamBatchMemOpParams op = {
        .writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_64, address, {.value64 = value}, flags, 0}};
    return cuStreamBatchMemOp(stream, 1, &op, 0);
}
