#include "core/queue/synchronize.h"

#include "core/base/backend.h"
#include "core/queue/stall.h"
#include "core/queue/stream.h"
#include "util/system.h"

/* How often destroying a context asks whether its work can still end. */
#define STALL_CHECK_NS UINT64_C(1000000000)

uint64_t hd_synchronizations;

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
        hd_list *link = hd_contexts()->next;
        while (link != hd_contexts() && HD_CONTAINER(link, hd_context, link)->id <= waited)
            link = link->next;
        if (link == hd_contexts())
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
    if (context->output.is_waiting) {
        hd_object_retain(&context->object);
        uint32_t depth = hd_lock_suspend();
        hd_output_print(&context->output);
        hd_lock_resume(depth);
        hd_object_release(&context->object);
    }
    return error;
}

CUresult hd_context_gives_results(hd_context *context)
{
    const CUresult omitted = hd_omission_error(context), error = hd_context_synchronized(context);
    return error ? error : omitted;
}

CUresult hd_context_synchronize(hd_context *context)
{
    hd_object_retain(&context->object);
    hd_context_wait(context);
    CUresult status = hd_context_synchronized(context);
    hd_object_release(&context->object);
    return status;
}

void hd_context_drain(hd_context *context, uint64_t last)
{
    for (hd_command *command; (command = oldest_command(context)) && command->id <= last;)
        if (!hd_command_wait_until(command, hd_now_ns() + STALL_CHECK_NS) &&
            hd_context_is_stalled(context))
            hd_context_fail(context, CUDA_ERROR_LAUNCH_TIMEOUT,
                            "a context is being destroyed while a stream waits for a word of "
                            "memory that nothing is left to write; cancelling its work");
}
