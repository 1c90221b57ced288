#include "core/queue/event.h"

#include "core/base/backend.h"
#include "core/queue/capture.h"
#include "core/queue/shared_event.h"
#include "util/alloc.h"

static void closed(hd_object *object)
{
    hd_event_set_captured((hd_event *)object, NULL);
}

static void destroy(hd_object *object)
{
    hd_event *event = (hd_event *)object;
    hd_command_release(event->marker);
    hd_object_release((hd_object *)event->captured);
    hd_object_release((hd_object *)event->shared);
    free(event);
}

const hd_object_type hd_event_type = {.close = closed, .destroy = destroy};

CUresult hd_event_create(hd_context *context, uint32_t flags, hd_event **created)
{
    hd_event *event = hd_calloc(1, sizeof *event);
    if (!event)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&event->object, &hd_event_type, context);
    event->flags = flags;
    CUresult status =
        flags & CU_EVENT_INTERPROCESS ? hd_shared_event_create(&event->shared) : CUDA_SUCCESS;
    if (status) {
        hd_object_release(&event->object);
        return status;
    }
    HD_TRY(hd_object_open(&event->object));
    *created = event;
    return CUDA_SUCCESS;
}

void hd_event_set_captured(hd_event *event, hd_captured_record *captured)
{
    hd_object *before = (hd_object *)event->captured;
    hd_object_retain((hd_object *)captured);
    event->captured = captured;
    hd_object_release(before);
}

CUresult hd_event_mark(hd_event *event, hd_command *command)
{
    if (event->shared) {
        if (command->shared_event)
            return CUDA_ERROR_NOT_SUPPORTED;
        command->shared_event = event->shared;
        command->shared_record = hd_shared_event_record(event->shared);
    }
    command->timed |= !(event->flags & CU_EVENT_DISABLE_TIMING);
    command->is_mark = true;
    HD_REPORT(command->context, .kind = HEDDLE_EVENT_RECORD,
              .stream = hd_command_stream_id(command), .other = command->id);
    hd_command_retain(command);
    hd_command_release(event->marker);
    event->marker = command;
    hd_event_set_captured(event, NULL);
    return CUDA_SUCCESS;
}

static void report_wait(const hd_command *marker, uint64_t timeline)
{
    if (marker)
        HD_REPORT(marker->context, .kind = HEDDLE_EVENT_WAIT, .stream = timeline,
                  .other = marker->id);
}

/* After a fault or an omission, what the event stands for may never have run. */
static CUresult check_origin(const hd_event *event, const hd_context *follower)
{
    hd_context *origin = event->object.context;
    if (origin == follower)
        return CUDA_SUCCESS;
    HD_TRY(hd_context_error(origin));
    return hd_omission_error(origin);
}

CUresult hd_event_precede(hd_event *event, hd_command *command)
{
    HD_TRY(check_origin(event, command->context));
    report_wait(event->marker, hd_command_stream_id(command));
    if (event->shared)
        HD_TRY(hd_shared_event_precede(event->shared, command));
    return hd_command_after(command, event->marker);
}

/* Passes `status` on: an empty command is harmless whatever went wrong. */
static CUresult let_go(hd_command *command, CUresult status)
{
    hd_stream *stream = command->stream;
    hd_command_go(command);
    if (stream)
        hd_stream_throttle(stream);
    return status;
}

CUresult hd_event_record(hd_event *event, hd_stream *stream, uint32_t flags)
{
    if (event->object.context != stream->object.context)
        return CUDA_ERROR_INVALID_HANDLE;
    HD_TRY(hd_stream_check(stream));
    if (stream->capture)
        return stream->capture->session->recorder->record_event(stream, event, flags);
    if (flags & CU_EVENT_RECORD_EXTERNAL)
        return CUDA_ERROR_ILLEGAL_STATE;
    hd_command *command;
    HD_TRY(hd_stream_append(stream, &hd_no_work, &command));
    return let_go(command, hd_event_mark(event, command));
}

CUresult hd_event_wait(hd_event *event, hd_stream *stream, uint32_t flags)
{
    HD_TRY(hd_stream_check(stream));
    if (stream->capture)
        return stream->capture->session->recorder->wait_event(stream, event, flags);
    if (event->captured)
        return event->captured->session->recorder->wait_event(stream, event, flags);
    if (flags & CU_EVENT_WAIT_EXTERNAL)
        return CUDA_ERROR_ILLEGAL_STATE;
    HD_TRY(check_origin(event, stream->object.context));
    if (!event->shared && !hd_observed() && (!event->marker || event->marker->done))
        return hd_stream_submit_nothing(stream);
    hd_command *command;
    HD_TRY(hd_stream_append(stream, &hd_no_work, &command));
    return let_go(command, hd_event_precede(event, command));
}

CUresult hd_event_record_context(hd_event *event, hd_context *context)
{
    if (event->object.context != context)
        return CUDA_ERROR_INVALID_HANDLE;
    HD_TRY(hd_context_error(context));
    HD_TRY(hd_capture_check_context(context));
    hd_command *command;
    HD_TRY(hd_command_create(context, NULL, &hd_no_work, &command));
    CUresult status = hd_command_after(command, context->gate);
    HD_FOR_LIST (link, &context->streams) {
        hd_stream *stream = HD_CONTAINER(link, hd_stream, link);
        if (!status)
            status = hd_command_after(command, hd_stream_tail(stream));
        HD_REPORT(context, .kind = HEDDLE_EVENT_JOIN, .stream = context->id, .other = stream->id);
    }
    return let_go(command, status ? status : hd_event_mark(event, command));
}

CUresult hd_event_wait_context(hd_event *event, hd_context *context)
{
    HD_TRY(hd_context_error(context));
    CUresult refusal = event->captured ? hd_capture_refuse_context_wait(event) : CUDA_SUCCESS;
    HD_TRY(hd_capture_check_context(context));
    HD_TRY(refusal);
    hd_command *gate;
    HD_TRY(hd_command_create(context, NULL, &hd_no_work, &gate));
    hd_command_after(gate, context->gate);
    hd_context_set_gate(context, gate);
    return let_go(gate, hd_event_precede(event, gate));
}

bool hd_event_is_pending(const hd_event *event)
{
    return (event->marker && !event->marker->done) ||
           (event->shared && hd_shared_event_pending(event->shared));
}

CUresult hd_event_query(hd_event *event)
{
    if (event->captured)
        return hd_capture_refuse_event(event);
    HD_TRY(hd_capture_check_unsafe_call());
    hd_context *context = event->object.context;
    if (hd_event_is_pending(event))
        return context->error ? hd_context_error(context) : CUDA_ERROR_NOT_READY;
    report_wait(event->marker, 0);
    return hd_context_gives_results(context);
}

CUresult hd_event_synchronize(hd_event *event)
{
    if (event->captured)
        return hd_capture_refuse_event(event);
    HD_TRY(hd_capture_check_unsafe_call());
    hd_context *context = event->object.context;
    hd_command *awaited = event->marker;
    if (event->shared) {
        HD_TRY(hd_command_create(context, NULL, &hd_no_work, &awaited));
        HD_TRY(let_go(awaited, hd_event_precede(event, awaited)));
    }
    /* The host does nothing more until this returns, so an observer may be told now. */
    report_wait(event->marker, 0);
    hd_object_retain(&context->object);
    if (awaited)
        hd_command_wait(awaited);
    CUresult status = hd_context_gives_results(context);
    hd_object_release(&context->object);
    return status;
}

CUresult hd_event_elapsed(hd_event *start, hd_event *end, float *milliseconds)
{
    CUresult refusal = start->captured ? hd_capture_refuse_event(start) : CUDA_SUCCESS;
    HD_TRY(end->captured ? hd_capture_refuse_event(end) : refusal);
    if (!start->marker || !end->marker || ((start->flags | end->flags) & CU_EVENT_DISABLE_TIMING) ||
        start->object.context != end->object.context)
        return CUDA_ERROR_INVALID_HANDLE;
    HD_TRY(hd_context_error(end->object.context));
    if (hd_event_is_pending(start) || hd_event_is_pending(end))
        return CUDA_ERROR_NOT_READY;
    *milliseconds =
        (float)((double)(int64_t)(end->marker->ended_ns - start->marker->ended_ns) / 1e6);
    return CUDA_SUCCESS;
}
