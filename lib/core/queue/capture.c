#include "core/queue/capture.h"
#include "util/log.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

static hd_list sessions = {&sessions, &sessions};
static uint64_t last_session_id;
static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

void hd_capture_session_begin(hd_capture_session *session, const hd_recorder *recorder,
                              CUstreamCaptureMode mode)
{
    hd_assert_locked();
    hd_list_init(&session->members);
    hd_list_append(&sessions, &session->link);
    session->recorder = recorder;
    session->id = ++last_session_id;
    session->mode = mode;
    session->thread = pthread_self();
}

CUresult hd_capture_spoil(hd_capture_session *session, CUresult error)
{
    session->spoiled |= error != CUDA_SUCCESS;
    return error;
}

CUresult hd_capture_check_stream(const hd_stream *stream)
{
    return stream->capture->session->spoiled ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult hd_capture_refuse_stream(hd_stream *stream)
{
    hd_capture_session *session = stream->capture->session;
    return hd_capture_spoil(session, session->spoiled ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED
                                                      : CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

CUresult hd_capture_refuse_event(hd_event *event)
{
    return hd_capture_spoil(event->captured->session, CUDA_ERROR_CAPTURED_EVENT);
}

CUresult hd_capture_refuse_context_wait(hd_event *event)
{
    hd_capture_session *session = event->captured->session;
    return hd_list_empty(&session->members)
               ? CUDA_ERROR_INVALID_VALUE
               : hd_capture_spoil(session, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

/* Spoils each capture that has a stream in the context; returns `error` if there was one. */
static CUresult spoil_context(const hd_context *context, bool blocking_only, CUresult error)
{
    CUresult status = CUDA_SUCCESS;
    HD_FOR_LIST (link, &sessions) {
        hd_capture_session *session = HD_CONTAINER(link, hd_capture_session, link);
        HD_FOR_LIST (member, &session->members) {
            const hd_stream *stream = HD_CONTAINER(member, hd_capture, link)->stream;
            if (stream->object.context == context &&
                (!blocking_only || hd_stream_is_blocking(stream)))
                status = hd_capture_spoil(session, error);
        }
    }
    return status;
}

CUresult hd_capture_refuse_legacy(hd_context *context)
{
    return spoil_context(context, true, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
}

CUresult hd_capture_check_context(hd_context *context)
{
    return spoil_context(context, false, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

static int is_pytorch(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    return strstr(object->dlpi_name, "/libc10_cuda.so") != NULL;
}

/* The user did not set this variable, and would not guess that it is the cause. */
static void explain_uncached_pytorch(void)
{
    const char *value = getenv("PYTORCH_NO_CUDA_MEMORY_CACHING");
    if (value && !strcmp(value, "1") && dl_iterate_phdr(is_pytorch, NULL))
        hd_log(HD_LOG_WARNING,
               "PyTorch cannot capture a graph without its cache of memory, which `heddle check` "
               "turns off. Set PYTORCH_NO_CUDA_MEMORY_CACHING=0");
}

CUresult hd_capture_check_unsafe_call(void)
{
    CUresult status = CUDA_SUCCESS;
    if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED)
        return status;
    HD_FOR_LIST (link, &sessions) {
        hd_capture_session *session = HD_CONTAINER(link, hd_capture_session, link);
        bool forbids = pthread_equal(session->thread, pthread_self())
                           ? session->mode != CU_STREAM_CAPTURE_MODE_RELAXED
                           : session->mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
                                 thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
        if (forbids)
            status = hd_capture_spoil(session, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    }
    if (status)
        explain_uncached_pytorch();
    return status;
}

CUstreamCaptureMode hd_capture_exchange_mode(CUstreamCaptureMode mode)
{
    CUstreamCaptureMode old = thread_mode;
    thread_mode = mode;
    return old;
}

CUresult hd_capture_submit(hd_stream *stream, const hd_work *work)
{
    return work->type->is_captured ? stream->capture->session->recorder->submit(stream, work)
                                   : hd_capture_refuse_stream(stream);
}
