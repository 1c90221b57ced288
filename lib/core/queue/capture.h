/* Where stream capture hooks into the core. Each hook is called with the lock. */
#ifndef HD_CORE_QUEUE_CAPTURE_H
#define HD_CORE_QUEUE_CAPTURE_H

#include "core/queue/event.h"

struct hd_memory_pool;

typedef struct hd_capture_hooks {
    /* In place of queueing, in a stream whose `capture` is set. */
    CUresult (*submit)(hd_stream *stream, const hd_work *work);
    CUresult (*record_event)(hd_stream *stream, hd_event *event, uint32_t flags);
    CUresult (*allocate)(hd_stream *stream, const struct hd_memory_pool *pool, size_t size,
                         CUdeviceptr *address);
    CUresult (*free)(hd_stream *stream, CUdeviceptr address);
    /* In place of waiting, if the stream's `capture` or the event's `captured` is set. */
    CUresult (*wait_event)(hd_stream *stream, hd_event *event, uint32_t flags);

    /* For any use of a stream whose `capture` is set: an error once that capture is spoiled. */
    CUresult (*check_stream)(const hd_stream *stream);

    /* The rest spoil the captures concerned, and return the error for the caller. */

    /* A call that cannot be captured, such as a query, on a capturing stream. */
    CUresult (*refuse_stream)(hd_stream *stream);
    /* A query or synchronize on an event whose `captured` is set. */
    CUresult (*refuse_event)(hd_event *event);
    /* A whole context is to wait for such an event. */
    CUresult (*refuse_context_wait)(hd_event *event);
    /* The legacy stream is used while the context has `blocking_captures`. */
    CUresult (*refuse_legacy)(hd_context *context);
    /* The context is synchronized. Success if none of its streams is capturing. */
    CUresult (*check_context)(hd_context *context);
    /* A call such as cuMemAlloc. Success if the capture modes allow it on this thread. */
    CUresult (*check_unsafe_call)(void);

    /* A capturing stream is being closed; this must clear its `capture`. */
    void (*stream_closed)(hd_stream *stream);
} hd_capture_hooks;

/* Null until the first capture begins, which sets it. */
extern const hd_capture_hooks *hd_capturing;

static inline CUresult hd_capture_check_unsafe_call(void)
{
    return hd_capturing ? hd_capturing->check_unsafe_call() : CUDA_SUCCESS;
}

static inline CUresult hd_capture_check_context(hd_context *context)
{
    return hd_capturing ? hd_capturing->check_context(context) : CUDA_SUCCESS;
}

#endif
