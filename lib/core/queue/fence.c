#include "core/queue/fence.h"

#include "core/base/backend.h"

static bool is_on_side(const hd_fence_side *side, const hd_context *context)
{
    return side->context ? side->context == context : side->device == context->device;
}

/* The next context after `previous`, which is null at first, that the fence spans. */
static hd_context *next_spanned(const hd_fence *fence, const hd_stream *stream,
                                const hd_context *previous)
{
    for (hd_list *link = previous ? previous->link.next : hd_contexts()->next;
         link != hd_contexts(); link = link->next) {
        hd_context *context = HD_CONTAINER(link, hd_context, link);
        if (context->active &&
            (context == stream->object.context || is_on_side(&fence->sides[0], context) ||
             is_on_side(&fence->sides[1], context)))
            return context;
    }
    return NULL;
}

static CUresult follow_context(hd_command *command, const hd_context *context)
{
    HD_TRY(hd_command_after(command, context->gate));
    HD_FOR_LIST (link, &context->streams) {
        const hd_stream *other = HD_CONTAINER(link, hd_stream, link);
        if (other != command->stream)
            HD_TRY(hd_command_after(command, hd_stream_tail(other)));
    }
    return CUDA_SUCCESS;
}

/* Another context gets a stand-in for the command, so that synchronizing there waits for it. */
static CUresult hold_back_context(hd_command *command, hd_context *context)
{
    hd_command *gate = command;
    CUresult status = CUDA_SUCCESS;
    if (context != command->context) {
        HD_REPORT(context, .kind = HEDDLE_EVENT_JOIN, .stream = context->legacy_stream->id,
                  .other = command->stream->id);
        HD_TRY(hd_stream_append(context->legacy_stream, &hd_no_work, &gate));
        status = hd_command_after(gate, command);
        hd_command_go(gate);
    }
    HD_REPORT(context, .kind = HEDDLE_EVENT_JOIN, .stream = context->id,
              .other = command->stream->id);
    hd_context_set_gate(context, gate);
    return status;
}

CUresult hd_fence_append(const hd_fence *fence, hd_stream *stream, const hd_work *work,
                         hd_command **appended)
{
    for (hd_context *context = NULL; (context = next_spanned(fence, stream, context));)
        HD_TRY(hd_stream_check(context->legacy_stream));
    for (hd_context *context = NULL;
         hd_observed() && (context = next_spanned(fence, stream, context));) {
        hd_context_report_streams(context);
        HD_REPORT(context, .kind = HEDDLE_EVENT_JOIN, .stream = stream->id, .other = context->id);
    }
    HD_TRY(hd_stream_append(stream, work, appended));
    CUresult status = CUDA_SUCCESS;
    for (hd_context *context = NULL; !status && (context = next_spanned(fence, stream, context));) {
        status = follow_context(*appended, context);
        if (!status)
            status = hold_back_context(*appended, context);
    }
    if (status)
        hd_command_abandon(*appended);
    return status;
}
