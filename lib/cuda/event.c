/* Events. */
#include "cuda/entry.h"

#include "core/queue/shared_event.h"

CUresult cuEventCreate(CUevent *event, unsigned int flags)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(event &&
               flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS));
    HD_REQUIRE(!(flags & CU_EVENT_INTERPROCESS) || (flags & CU_EVENT_DISABLE_TIMING));
    hd_event *created;
    HD_TRY(hd_event_create(context, flags, &created));
    *event = HD_HANDLE(CUevent, created);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event)
{
    HD_ENTER();
    HD_LOOK_UP(event, found, event);
    hd_object_close(&found->object);
    return CUDA_SUCCESS;
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned int flags)
{
    HD_ENTER_STREAM(target, stream);
    HD_LOOK_UP(event, found, event);
    HD_REQUIRE(flags <= CU_EVENT_RECORD_EXTERNAL);
    return hd_event_record(found, target, flags);
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    return cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_DEFAULT);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned int flags)
{
    HD_ENTER_STREAM(target, stream);
    HD_LOOK_UP(event, found, event);
    HD_REQUIRE(flags <= CU_EVENT_WAIT_EXTERNAL);
    return hd_event_wait(found, target, flags);
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent event)
{
    HD_ENTER();
    hd_context *target;
    HD_TRY(hd_context_find(context, &target));
    HD_LOOK_UP(event, found, event);
    return hd_event_record_context(found, target);
}

CUresult cuCtxWaitEvent(CUcontext context, CUevent event)
{
    HD_ENTER();
    hd_context *target;
    HD_TRY(hd_context_find(context, &target));
    HD_LOOK_UP(event, found, event);
    return hd_event_wait_context(found, target);
}

CUresult cuEventQuery(CUevent event)
{
    HD_ENTER();
    HD_LOOK_UP(event, found, event);
    return hd_event_query(found);
}

CUresult cuEventSynchronize(CUevent event)
{
    HD_ENTER();
    HD_LOOK_UP(event, found, event);
    return hd_event_synchronize(found);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    HD_ENTER();
    HD_LOOK_UP(event, first, start);
    HD_LOOK_UP(event, last, end);
    HD_REQUIRE(milliseconds);
    return hd_event_elapsed(first, last, milliseconds);
}

CUresult cuIpcGetEventHandle(CUipcEventHandle *handle, CUevent event)
{
    HD_ENTER();
    HD_LOOK_UP(event, found, event);
    HD_REQUIRE(handle);
    HD_REQUIRE_OR(found->shared, CUDA_ERROR_INVALID_HANDLE);
    return hd_shared_event_export(found->shared, handle->reserved);
}

CUresult cuIpcOpenEventHandle(CUevent *event, CUipcEventHandle handle)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(event);
    hd_event *opened;
    HD_TRY(hd_event_create(context, CU_EVENT_DISABLE_TIMING, &opened));
    CUresult status = hd_shared_event_import(handle.reserved, &opened->shared);
    if (status)
        hd_object_close(&opened->object);
    else
        *event = HD_HANDLE(CUevent, opened);
    return status;
}
