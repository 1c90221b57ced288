#include "core/queue/command.h"

#include "core/base/backend.h"
#include "core/queue/pause.h"
#include "core/queue/shared_event.h"
#include "core/queue/stream.h"
#include "core/work/child.h"
#include "util/alloc.h"
#include "util/system.h"

/* Most commands are one size, and are made on one thread and freed on another, which is malloc's
 * slow case. So some of that size are kept. */
enum { USUAL_EXTRA_BYTES = 128, SPARE_LIMIT = 256, PARAMETER_ALIGNMENT = 16 };
#define HEADER_BYTES hd_round_up(sizeof(hd_command), PARAMETER_ALIGNMENT)

static hd_command *spares[SPARE_LIMIT];
static size_t spare_count;
static uint64_t latest_id;

uint64_t hd_command_latest_id(void)
{
    return latest_id;
}

CUresult hd_command_create(hd_context *context, hd_command *parent, const hd_work *work,
                           hd_command **created)
{
    /* A context that is being destroyed still finishes what it has begun. */
    if (!context->active && !(parent && parent->context == context && !parent->done))
        return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    size_t extra = hd_work_extra_bytes(work);
    size_t bytes = HEADER_BYTES + HD_MAX(extra, USUAL_EXTRA_BYTES);
    hd_command *command =
        extra <= USUAL_EXTRA_BYTES && spare_count ? spares[--spare_count] : hd_malloc(bytes);
    if (!command)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *command = (hd_command){.context = context,
                            .stream = parent ? parent->stream : NULL,
                            .id = ++latest_id,
                            .is_part = parent != NULL,
                            .is_child = parent && parent->work.kind == HD_WORK_LAUNCH,
                            .unfinished = 1,
                            .references = 1,
                            .blockers = 1,
                            .bytes = bytes,
                            .last_follower = &command->followers};
    hd_work_clone_into(&command->work, work, (char *)command + HEADER_BYTES);
    if (work->kind == HD_WORK_LAUNCH)
        context->services_used |= work->launch.function->kernel->services;
    hd_object_retain(&context->object);
    hd_object_retain((hd_object *)command->stream);
    hd_list_append(&context->commands, &command->context_link);
    hd_list_init(&command->stream_link);
    hd_list_init(&command->running_link);
    hd_list_init(&command->landmark_link);
    if (parent)
        HD_REPORT(context, .kind = HEDDLE_EVENT_SUBMIT, .stream = hd_command_stream_id(command),
                  .command = command->id, .other = parent->id);
    *created = command;
    return CUDA_SUCCESS;
}

uint64_t hd_command_stream_id(const hd_command *command)
{
    return command->stream ? command->stream->id : command->context->id;
}

void hd_command_retain(hd_command *command)
{
    if (command)
        command->references++;
}

void hd_command_release(hd_command *command)
{
    if (!command || --command->references)
        return;
    if (command->is_mark)
        HD_REPORT(NULL, .kind = HEDDLE_EVENT_FORGET, .other = command->id);
    hd_object_release(&command->context->object);
    if (command->bytes == HEADER_BYTES + USUAL_EXTRA_BYTES && spare_count < SPARE_LIMIT)
        spares[spare_count++] = command;
    else
        free(command);
}

CUresult hd_command_after(hd_command *command, hd_command *before)
{
    if (before && command->is_part)
        HD_REPORT(command->context, .kind = HEDDLE_EVENT_AFTER, .command = command->id,
                  .other = before->id);
    if (!before || before->done)
        return CUDA_SUCCESS;
    hd_edge *edge = command->first_edge.waiting ? hd_malloc(sizeof *edge) : &command->first_edge;
    if (!edge)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *edge = (hd_edge){.waiting = command};
    *before->last_follower = edge;
    before->last_follower = &edge->next;
    command->blockers++;
    return CUDA_SUCCESS;
}

void hd_command_continue_on_task(hd_command *command, void (*run)(hd_task *task))
{
    if (hd_task_start(&command->task, run))
        return;
    hd_context_fail(command->context, CUDA_ERROR_OUT_OF_MEMORY,
                    "no thread could be started for a stream's work");
    hd_command_finish(command);
}

static void run_host_call(hd_task *task)
{
    hd_command *command = HD_CONTAINER(task, hd_command, task);
    const hd_host_call *call = &command->work.host_call;
    hd_services_print(&command->context->services);
    hd_driver_set_in_callback(true);
    if (call->callback)
        call->callback(call->stream, hd_context_error(command->context), call->user_data);
    else if (!command->context->error)
        call->function(call->user_data);
    hd_driver_set_in_callback(false);
    hd_command_finish(command);
}

static const char *name_of(const hd_work *work)
{
    switch (work->kind) {
    case HD_WORK_LAUNCH: return work->launch.function->kernel->name;
    case HD_WORK_COPY: return "copy";
    case HD_WORK_FILL: return "fill";
    case HD_WORK_HOST_CALL: return "host function";
    case HD_WORK_MEMORY_OPS: return "memory operations";
    default: return "other";
    }
}

/* A fault cancels the context's later work, except for what has someone to tell. */
static bool is_skipped(const hd_command *command)
{
    hd_work_kind kind = command->work.kind;
    return kind == HD_WORK_EMPTY ||
           (command->context->error && kind != HD_WORK_HOST_CALL && kind != HD_WORK_CUSTOM);
}

static void start(hd_deferred *call)
{
    hd_command *command = HD_CONTAINER(call, hd_command, starting);
    if (is_skipped(command)) {
        hd_command_finish(command);
        return;
    }
    HD_REPORT(command->context, .kind = HEDDLE_EVENT_BEGIN, .stream = hd_command_stream_id(command),
              .command = command->id, .other = command->work.kind == HD_WORK_LAUNCH,
              .name = name_of(&command->work));
    switch (command->work.kind) {
    case HD_WORK_LAUNCH: hd_launch_start(command); break;
    case HD_WORK_HOST_CALL: hd_command_continue_on_task(command, run_host_call); break;
    case HD_WORK_MEMORY_OPS: hd_memory_ops_start(command); break;
    case HD_WORK_CUSTOM:
        hd_lock();
        command->work.custom.start(command);
        hd_unlock();
        break;
    default: hd_transfer_start(command); break;
    }
}

void hd_command_go(hd_command *command)
{
    if (--command->blockers || hd_pause_holds(command))
        return;
    if (command->work.kind == HD_WORK_LAUNCH)
        hd_launch_admit(command);
    hd_after_unlock(&command->starting, start);
}

void hd_command_abandon(hd_command *command)
{
    hd_work_release_objects(&command->work);
    hd_command_go(command);
}

static void release_followers(hd_command *command)
{
    for (hd_edge *edge = command->followers, *next; edge; edge = next) {
        hd_command *follower = edge->waiting;
        next = edge->next;
        if (edge != &follower->first_edge)
            free(edge);
        if (command->context->error && follower->context != command->context)
            hd_context_fail(follower->context, command->context->error,
                            "a fault in another context cancelled work that this one waited for");
        hd_command_go(follower);
    }
}

static void end(hd_command *command)
{
    hd_stream *stream = command->stream;
    command->done = true;
    if (command->timed)
        command->ended_ns = hd_now_ns();
    if (command->work.kind == HD_WORK_LAUNCH)
        hd_launch_retire(command);
    if (command->shared_event)
        hd_shared_event_complete(command->shared_event, command->shared_record);
    if (stream || command->is_part)
        HD_REPORT(command->context, .kind = HEDDLE_EVENT_END,
                  .stream = hd_command_stream_id(command), .command = command->id);
    if (!hd_list_empty(&command->stream_link)) {
        hd_list_remove(&command->stream_link);
        hd_list_remove(&command->landmark_link);
        hd_stream_account(stream, -(ptrdiff_t)(command->bytes + command->staged_bytes));
    }
    hd_list_remove(&command->context_link);
    if (command->ended)
        command->ended(command);
    hd_command_wake_waiters(command);
    release_followers(command);

    hd_work_release_objects(&command->work);
    free(command->staging);
    command->stream = NULL;
    hd_object_release((hd_object *)stream);
    hd_object_collect(command->context);
    hd_command_release(command);
}

void hd_command_finish(hd_command *command)
{
    hd_lock();
    if (command->family && command->unfinished == 1)
        hd_family_continue(command);
    if (--command->unfinished == 0)
        end(command);
    hd_unlock();
}
