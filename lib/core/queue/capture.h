/* Stream capture as the queue sees it: which streams are capturing, and which calls that forbids.
 * What becomes of their work is up to each session's recorder; see graph/capture.h. */
#ifndef HD_CORE_QUEUE_CAPTURE_H
#define HD_CORE_QUEUE_CAPTURE_H

#include "core/queue/event.h"

/* What takes the place of queueing, in a stream whose `capture` is set. */
typedef struct hd_recorder {
    CUresult (*submit)(hd_stream *stream, const hd_work *work);
    CUresult (*record_event)(hd_stream *stream, hd_event *event, uint32_t flags);
    /* Also for any other stream, if the event's `captured` is set. */
    CUresult (*wait_event)(hd_stream *stream, hd_event *event, uint32_t flags);
    /* This must clear the stream's `capture`. */
    void (*stream_closed)(hd_stream *stream);
} hd_recorder;

/* From cuStreamBeginCapture to cuStreamEndCapture, over every stream that joins in. A recorder puts
 * each of these three structures first in one of its own. */
typedef struct hd_capture_session {
    hd_object object;
    const hd_recorder *recorder;
    hd_list link;    /* among those in progress */
    hd_list members; /* of hd_capture; the first is the origin's. Empty once it has ended. */
    uint64_t id;
    bool spoiled;
    CUstreamCaptureMode mode;
    pthread_t thread;
} hd_capture_session;

/* One stream's part in a session. */
typedef struct hd_capture {
    hd_capture_session *session;
    hd_list link;
    hd_stream *stream;
} hd_capture;

/* What an event remembers of a captured record. */
typedef struct hd_captured_record {
    hd_object object;
    hd_capture_session *session;
} hd_captured_record;

/* Puts a session among those in progress, until its `link` is removed. */
void hd_capture_session_begin(hd_capture_session *session, const hd_recorder *recorder,
                              CUstreamCaptureMode mode);

/* Returns `error`, having made the whole capture invalid if it is one. */
CUresult hd_capture_spoil(hd_capture_session *session, CUresult error);

/* These two are for a capturing stream. The first fails once its capture is spoiled. */
CUresult hd_capture_check_stream(const hd_stream *stream);
CUresult hd_capture_submit(hd_stream *stream, const hd_work *work);

/* The next six spoil the captures concerned, and return the error for the caller. */

/* A call that cannot be captured, such as a query, on a capturing stream. */
CUresult hd_capture_refuse_stream(hd_stream *stream);
/* A query or synchronize on an event whose `captured` is set. */
CUresult hd_capture_refuse_event(hd_event *event);
/* A whole context is to wait for such an event. */
CUresult hd_capture_refuse_context_wait(hd_event *event);
/* The legacy stream is used while the context has `blocking_captures`. */
CUresult hd_capture_refuse_legacy(hd_context *context);
/* The context is synchronized. Success if none of its streams is capturing. */
CUresult hd_capture_check_context(hd_context *context);
/* A call such as cuMemAlloc. Success if the capture modes allow it on this thread. */
CUresult hd_capture_check_unsafe_call(void);

/* Sets how strictly this thread's unsafe calls are refused, and returns the old mode. Needs no
 * lock. */
CUstreamCaptureMode hd_capture_exchange_mode(CUstreamCaptureMode mode);

#endif
