#include "core/queue/stream.h"

#include "core/base/backend.h"
#include "core/queue/capture.h"
#include "simt/signals.h"
#include "util/alloc.h"
#include "util/settings.h"

/* About 23,000 ordinary launches. */
#define STREAM_LIMIT_BYTES ((size_t)16 << 20)
#define CONTEXT_LIMIT_BYTES (4 * STREAM_LIMIT_BYTES)

static void report_join(const hd_stream *stream, uint64_t follower)
{
    HD_REPORT(stream->object.context, .kind = HEDDLE_EVENT_JOIN, .stream = follower,
              .other = stream->id);
}

static void closed(hd_object *object)
{
    hd_stream *stream = (hd_stream *)object;
    if (stream->capture)
        stream->capture->session->recorder->stream_closed(stream);
}

static void destroy(hd_object *object)
{
    hd_stream *stream = (hd_stream *)object;
    hd_context *context = object->context;
    if (context->active) {
        report_join(stream, context->id);
        if (!hd_list_empty(&stream->unjoined_link))
            report_join(stream, context->legacy_stream->id);
    }
    HD_REPORT(context, .kind = HEDDLE_EVENT_STREAM_DESTROY, .stream = stream->id);
    hd_list_remove(&stream->link);
    hd_list_remove(&stream->unjoined_link);
    free(stream);
}

const hd_object_type hd_stream_type = {.close = closed, .destroy = destroy};

CUresult hd_stream_create(hd_context *context, uint32_t flags, int32_t priority,
                          hd_stream **created)
{
    hd_stream *stream = hd_malloc(sizeof *stream);
    if (!stream)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *stream = (hd_stream){.id = hd_new_timeline_id(),
                          .flags = flags,
                          .priority = hd_clamp_priority(priority),
                          .hints = {.policy = CU_SYNC_POLICY_AUTO}};
    stream->hints.domain_map.remote = hd_model_sync_domains(context->device->model) > 1;
    hd_object_init(&stream->object, &hd_stream_type, context);
    hd_list_init(&stream->commands);
    hd_list_init(&stream->landmarks);
    hd_list_init(&stream->unjoined_link);
    hd_list_init(&stream->pending_frees);
    hd_list_append(&context->streams, &stream->link);
    HD_TRY(hd_object_open(&stream->object));
    *created = stream;
    return CUDA_SUCCESS;
}

bool hd_stream_is_blocking(const hd_stream *stream)
{
    return !stream->legacy && !(stream->flags & CU_STREAM_NON_BLOCKING);
}

void hd_stream_set_capture(hd_stream *stream, struct hd_capture *capture)
{
    if (hd_stream_is_blocking(stream))
        stream->object.context->blocking_captures += (capture != NULL) - (stream->capture != NULL);
    stream->capture = capture;
}

CUresult hd_stream_check(hd_stream *stream)
{
    hd_assert_locked();
    hd_context *context = stream->object.context;
    HD_TRY(hd_context_error(context));
    if (stream->capture)
        return hd_capture_check_stream(stream);
    return stream->legacy && context->blocking_captures ? hd_capture_refuse_legacy(context)
                                                        : CUDA_SUCCESS;
}

hd_command *hd_stream_tail(const hd_stream *stream)
{
    hd_assert_locked();
    return hd_list_empty(&stream->commands)
               ? NULL
               : HD_CONTAINER(stream->commands.previous, hd_command, stream_link);
}

bool hd_stream_is_idle(const hd_stream *stream)
{
    const hd_context *context = stream->object.context;
    if (hd_stream_tail(stream) || (context->gate && !context->gate->done))
        return false;
    if (!stream->legacy)
        return !hd_stream_is_blocking(stream) || !hd_stream_tail(context->legacy_stream);
    HD_FOR_LIST (link, &context->unjoined_streams)
        if (hd_stream_tail(HD_CONTAINER(link, hd_stream, unjoined_link)))
            return false;
    return true;
}

/* Only streams with new work are visited, so many idle streams cost the legacy one nothing. */
static CUresult follow_blocking_streams(hd_stream *legacy, hd_command *command)
{
    hd_list *unjoined = &legacy->object.context->unjoined_streams;
    while (!hd_list_empty(unjoined)) {
        hd_stream *other = HD_CONTAINER(unjoined->next, hd_stream, unjoined_link);
        HD_TRY(hd_command_after(command, hd_stream_tail(other)));
        hd_list_remove(&other->unjoined_link);
        report_join(other, legacy->id);
    }
    return CUDA_SUCCESS;
}

static CUresult follow_legacy_stream(hd_stream *stream, hd_command *command)
{
    hd_context *context = stream->object.context;
    hd_stream *legacy = context->legacy_stream;
    if (hd_list_empty(&stream->unjoined_link))
        hd_list_append(&context->unjoined_streams, &stream->unjoined_link);
    if (stream->followed_legacy_id == legacy->last_id)
        return CUDA_SUCCESS;
    HD_TRY(hd_command_after(command, hd_stream_tail(legacy)));
    stream->followed_legacy_id = legacy->last_id;
    report_join(legacy, stream->id);
    return CUDA_SUCCESS;
}

static CUresult order(hd_stream *stream, hd_command *command)
{
    hd_context *context = stream->object.context;
    HD_TRY(hd_command_after(command, hd_stream_tail(stream)));
    if (context->gate && context->gate->id > stream->last_id) {
        HD_TRY(hd_command_after(command, context->gate));
        HD_REPORT(context, .kind = HEDDLE_EVENT_JOIN, .stream = stream->id, .other = context->id);
    }
    if (stream->legacy)
        return follow_blocking_streams(stream, command);
    return hd_stream_is_blocking(stream) ? follow_legacy_stream(stream, command) : CUDA_SUCCESS;
}

CUresult hd_stream_append(hd_stream *stream, const hd_work *work, hd_command **appended)
{
    hd_command *command;
    HD_TRY(hd_command_create(stream->object.context, NULL, work, &command));
    hd_signals_note_submission();
    command->stream = stream;
    hd_object_retain(&stream->object);
    CUresult status = order(stream, command);
    hd_list_append(&stream->commands, &command->stream_link);
    hd_stream_account(stream, (ptrdiff_t)command->bytes);
    if (stream->bytes_since_landmark >= STREAM_LIMIT_BYTES / 4) {
        hd_list_append(&stream->landmarks, &command->landmark_link);
        stream->bytes_since_landmark = 0;
    }
    stream->last_id = command->id;
    HD_REPORT(command->context, .kind = HEDDLE_EVENT_SUBMIT, .stream = stream->id,
              .command = command->id);
    if (status)
        hd_command_abandon(command);
    else
        *appended = command;
    return status;
}

void hd_stream_account(hd_stream *stream, ptrdiff_t size)
{
    stream->queued_bytes += (size_t)size;
    stream->bytes_since_landmark += (size_t)HD_MAX(size, 0);
    stream->object.context->queued_bytes += (size_t)size;
}

/* A thread only ever waits for its own stream, since the others may be waiting for it. */
void hd_stream_throttle(hd_stream *stream)
{
    if (HD_LIKELY(stream->queued_bytes <= STREAM_LIMIT_BYTES &&
                  stream->object.context->queued_bytes <= CONTEXT_LIMIT_BYTES))
        return;
    /* Waiting for up to a quarter of the queue leaves it busy while this thread wakes and refills
     * it. Landmarks save walking a long one, which would hold up the workers. */
    if (stream->queued_bytes > STREAM_LIMIT_BYTES && !hd_list_empty(&stream->landmarks)) {
        hd_command_wait(HD_CONTAINER(stream->landmarks.next, hd_command, landmark_link));
        return;
    }
    size_t passed = 0;
    HD_FOR_LIST (link, &stream->commands) {
        hd_command *command = HD_CONTAINER(link, hd_command, stream_link);
        if ((passed += command->bytes + command->staged_bytes) >= stream->queued_bytes / 4) {
            hd_command_wait(command);
            return;
        }
    }
}

CUresult hd_stream_submit(hd_stream *stream, const hd_work *work)
{
    HD_TRY(hd_stream_check(stream));
    if (stream->capture)
        return hd_capture_submit(stream, work);
    hd_command *command;
    HD_TRY(hd_stream_append(stream, work, &command));
    hd_command_go(command);
    if (work->type->is_launch && hd_settings_get()->launch_blocking)
        return hd_stream_synchronize(stream);
    hd_stream_throttle(stream);
    return CUDA_SUCCESS;
}

CUresult hd_stream_submit_nothing(hd_stream *stream)
{
    bool orders_others = stream->legacy || hd_stream_is_blocking(stream);
    if (stream->capture || !orders_others || (hd_stream_is_idle(stream) && !hd_observed()))
        return hd_stream_check(stream);
    return hd_stream_submit(stream, &hd_no_work);
}

void hd_stream_report_seen(const hd_stream *stream)
{
    report_join(stream, 0);
}

CUresult hd_stream_synchronize(hd_stream *stream)
{
    hd_context *context = stream->object.context;
    if (stream->capture)
        return hd_capture_refuse_stream(stream);
    if (stream->legacy && context->blocking_captures)
        return hd_capture_refuse_legacy(context);
    hd_command *last = hd_stream_tail(stream);
    if (stream->legacy && !hd_list_empty(&context->unjoined_streams)) {
        HD_TRY(hd_stream_append(stream, &hd_no_work, &last));
        hd_command_go(last);
    }
    hd_object_retain(&stream->object);
    if (last)
        hd_command_wait(last);
    hd_stream_report_seen(stream);
    CUresult status = hd_context_gives_results(context);
    hd_object_release(&stream->object);
    return status;
}
