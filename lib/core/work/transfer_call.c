/* Queueing copies and fills, and the rules for when their caller waits. */
#include "core/work/transfer.h"

#include "core/memory/virtual.h"
#include "core/queue/capture.h"
#include "core/queue/fence.h"

static bool starts_at_once(const hd_command *command)
{
    return command->blockers == 1;
}

/* With `wait`, the caller is promised the result. Otherwise an observer is not told that the host
 * has seen it, even if the caller does the work because that is quickest. */
static CUresult run(hd_stream *stream, hd_command *command, bool on_caller, bool wait)
{
    if (on_caller && starts_at_once(command))
        hd_transfer_offer_help(command);
    hd_object_retain(&stream->object);
    hd_command_go(command);
    CUresult status = CUDA_SUCCESS;
    if (on_caller)
        hd_command_wait(command);
    else
        hd_stream_throttle(stream);
    if (wait) {
        hd_stream_report_seen(stream);
        status = hd_context_synchronized(stream->object.context);
    }
    hd_object_release(&stream->object);
    return status;
}

/* Null stands for pageable memory. */
static bool is_on_host(const hd_allocation *allocation)
{
    return !allocation || hd_memory_is_host(allocation) ||
           (allocation->kind == HEDDLE_MEMORY_MAPPED &&
            hd_mapping_physical(allocation)->properties.location.type !=
                CU_MEM_LOCATION_TYPE_DEVICE);
}

static bool is_on_device(const hd_allocation *allocation)
{
    return !is_on_host(allocation) && !hd_memory_is_managed(allocation);
}

/* Whether a synchronous call that touches the allocation returns only once it is done. */
static bool makes_caller_wait(const hd_stream *stream, const hd_allocation *allocation)
{
    return !is_on_device(allocation) || allocation->sync_memops ||
           stream->object.context->flags & CU_CTX_SYNC_MEMOPS;
}

/* A copy between devices is ordered with all the work of both, unless the program gave it a stream
 * of its own or used one of the asynchronous calls for peers. */
static CUresult append_copy(hd_stream *stream, const hd_copy *copy, const hd_copy_call *call,
                            hd_command **command)
{
    const hd_work *work = &copy->work;
    const hd_allocation *to = copy->to.allocation, *from = copy->from.allocation;
    hd_fence fence = {{{.context = call->to_context}, {.context = call->from_context}}};
    if (call->asynchronous && (call->between_peers || !stream->legacy))
        return hd_stream_append(stream, work, command);
    if (is_on_device(to) && is_on_device(from) && to->device != from->device)
        fence =
            (hd_fence){{{to->object.context, to->device}, {from->object.context, from->device}}};
    else if (!call->between_peers)
        return hd_stream_append(stream, work, command);
    return hd_fence_append(&fence, stream, work, command);
}

static bool promises_result(const hd_stream *stream, const hd_copy *copy, const hd_copy_call *call)
{
    const hd_allocation *to = copy->to.allocation, *from = copy->from.allocation;
    if (!to || (is_on_host(to) && is_on_host(from)))
        return true;
    if (call->asynchronous)
        return from && call->source_order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL;
    return makes_caller_wait(stream, to) || makes_caller_wait(stream, from);
}

/* A copy of what kernels may have written would pass their omissions on. That includes pinned
 * memory, unless it is on its way to a device. */
static CUresult check_source(const hd_stream *stream, const hd_copy *copy)
{
    const hd_allocation *from = copy->from.allocation;
    if (HD_LIKELY(!hd_any_omission) || !from ||
        (is_on_host(from) && !is_on_host(copy->to.allocation)))
        return CUDA_SUCCESS;
    return hd_omission_error(from->object.context ? from->object.context : stream->object.context);
}

CUresult hd_stream_copy(hd_stream *stream, const hd_copy *copy, const hd_copy_call *call)
{
    HD_TRY(hd_stream_check(stream));
    /* A graph would read the source long after the call. */
    if (stream->capture &&
        (!call->asynchronous || call->source_order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL))
        return hd_capture_refuse_stream(stream);
    if (hd_copy_is_empty(copy))
        return CUDA_SUCCESS;
    if (stream->capture)
        return hd_capture_submit(stream, &copy->work);
    HD_TRY(check_source(stream, copy));
    hd_command *command;
    HD_TRY(append_copy(stream, copy, call, &command));
    if (promises_result(stream, copy, call))
        return run(stream, command, true, true);
    if (copy->from.allocation)
        return run(stream, command, !call->asynchronous && starts_at_once(command), false);
    /* The caller may reuse a pageable source as soon as this returns. */
    bool staged = !starts_at_once(command) &&
                  call->source_order != CU_MEMCPY_SRC_ACCESS_ORDER_STREAM &&
                  hd_transfer_stage(command);
    return run(stream, command, !staged, false);
}

CUresult hd_stream_fill(hd_stream *stream, const hd_fill *fill, bool asynchronous)
{
    HD_TRY(hd_stream_check(stream));
    if (stream->capture && !asynchronous)
        return hd_capture_refuse_stream(stream);
    if (!fill->allocation)
        return CUDA_SUCCESS;
    if (stream->capture)
        return hd_capture_submit(stream, &fill->work);
    hd_command *command;
    HD_TRY(hd_stream_append(stream, &fill->work, &command));
    bool wait = !asynchronous && makes_caller_wait(stream, fill->allocation);
    return run(stream, command, wait || (!asynchronous && starts_at_once(command)), wait);
}
