#include "core/queue/command.h"

#include "core/base/backend.h"
#include "core/base/usage.h"
#include "core/queue/pause.h"
#include "core/queue/retire.h"
#include "core/queue/shared_event.h"
#include "core/queue/stream.h"
#include "util/alloc.h"
#include "util/system.h"

#include <string.h>

/* Most commands are one size, and are made on one thread and freed on another, which is malloc's
 * slow case. So some of that size are kept. It holds a launch with 128 bytes of parameters. */
enum { USUAL_BYTES = 720, SPARE_LIMIT = 256 };
#define HEADER_BYTES hd_round_up(sizeof(hd_command), HD_WORK_ALIGNMENT)

enum { FIRST_NAP_NS = 2000, LONGEST_NAP_NS = 500000 };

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
    hd_assert_locked();
    /* A context that is being destroyed still finishes what it has begun. */
    if (!context->active && !(parent && parent->context == context && !parent->done))
        return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    const hd_work_type *type = work->type;
    size_t state_offset = HEADER_BYTES + hd_work_bytes(work);
    size_t bytes = HD_MAX(state_offset + type->state_bytes, USUAL_BYTES);
    hd_command *command =
        bytes == USUAL_BYTES && spare_count ? spares[--spare_count] : hd_malloc(bytes);
    if (!command)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *command = (hd_command){.context = context,
                            .stream = parent ? parent->stream : NULL,
                            .id = ++latest_id,
                            .is_part = parent != NULL,
                            .is_child = parent && parent->work->type->is_grid,
                            .unfinished = 1,
                            .references = 1,
                            .blockers = 1,
                            .bytes = bytes,
                            .last_follower = &command->followers};
    command->work = hd_work_clone_into((char *)command + HEADER_BYTES, work);
    command->state = memset((char *)command + state_offset, 0, type->state_bytes);
    if (type->created)
        type->created(command);
    hd_object_retain(&context->object);
    hd_object_retain((hd_object *)command->stream);
    hd_list_append(&context->commands, &command->context_link);
    hd_list_init(&command->stream_link);
    hd_list_init(&command->paused_link);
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

int32_t hd_command_priority(const hd_command *command)
{
    const hd_work *work = command->work;
    return work->has_priority || !command->stream ? work->priority : command->stream->priority;
}

void hd_command_retain(hd_command *command)
{
    if (!command)
        return;
    hd_assert_locked();
    assert(command->references > 0);
    command->references++;
}

void hd_command_release(hd_command *command)
{
    if (!command)
        return;
    hd_assert_locked();
    assert(command->references > 0);
    if (--command->references)
        return;
    assert(command->done); /* until then it holds a reference to itself */
    if (command->is_mark)
        HD_REPORT(NULL, .kind = HEDDLE_EVENT_FORGET, .other = command->id);
    hd_object_release(&command->context->object);
    if (command->bytes == USUAL_BYTES && spare_count < SPARE_LIMIT)
        spares[spare_count++] = command;
    else
        free(command);
}

CUresult hd_command_after(hd_command *command, hd_command *before)
{
    hd_assert_locked();
    assert(command->blockers > 0);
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

static void keep_polling(hd_task *task)
{
    hd_command *command = HD_CONTAINER(task, hd_command, task);
    for (uint64_t nap = FIRST_NAP_NS;
         !command->context->error && !command->work->type->poll(command);
         nap = HD_MIN(nap + nap / 4, LONGEST_NAP_NS))
        hd_sleep_ns(nap);
    hd_command_finish(command);
}

void hd_command_poll(hd_command *command)
{
    if (command->work->type->poll(command))
        hd_command_finish(command);
    else
        hd_command_continue_on_task(command, keep_polling);
}

static void start(hd_deferred *call)
{
    hd_assert_unlocked();
    hd_command *command = HD_CONTAINER(call, hd_command, starting);
    const hd_work_type *type = command->work->type;
    if (!type->start || (command->context->error && !type->runs_after_fault)) {
        hd_command_finish(command);
        return;
    }
    HD_REPORT(command->context, .kind = HEDDLE_EVENT_BEGIN, .stream = hd_command_stream_id(command),
              .command = command->id, .other = type->is_grid, .name = hd_work_name(command->work));
    type->start(command);
}

static void count_activity(const hd_command *command, int change)
{
    uint32_t position = command->context->device->position;
    if (command->work->type->is_launch)
        hd_usage_count_activity(position, HD_ACTIVITY_KERNELS, change);
    if (command->work->type->uses_memory)
        hd_usage_count_activity(position, HD_ACTIVITY_MEMORY, change);
}

void hd_command_go(hd_command *command)
{
    hd_assert_locked();
    assert(command->blockers > 0);
    if (--command->blockers || hd_pause_holds(command))
        return;
    count_activity(command, 1);
    if (command->work->type->admit)
        command->work->type->admit(command);
    hd_after_unlock(&command->starting, start);
}

void hd_command_abandon(hd_command *command)
{
    hd_work_release(command->work);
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
    count_activity(command, -1);
    if (command->work->type->retire)
        command->work->type->retire(command);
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

    hd_work_release(command->work);
    command->stream = NULL;
    hd_object_release((hd_object *)stream);
    hd_object_collect(command->context);
    hd_command_release(command);
}

void hd_command_finish(hd_command *command)
{
    hd_lock();
    assert(command->unfinished > 0);
    if (command->unfinished == 1 && command->work->type->ending)
        command->work->type->ending(command);
    if (--command->unfinished == 0)
        end(command);
    hd_unlock();
}
