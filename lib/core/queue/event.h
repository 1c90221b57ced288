/* Events: each names the command that its latest record put in a stream. */
#ifndef HD_CORE_QUEUE_EVENT_H
#define HD_CORE_QUEUE_EVENT_H

#include "core/queue/stream.h"

typedef struct hd_event {
    hd_object object;
    uint32_t flags;
    hd_command *marker;                  /* null before the first record */
    struct hd_captured_record *captured; /* its latest record, if that was captured */
    struct hd_shared_event *shared;      /* set for an interprocess event */
} hd_event;

extern const hd_object_type hd_event_type;

CUresult hd_event_create(hd_context *context, uint32_t flags, hd_event **created);

/* These two go through capture where it applies. They may unlock. */
CUresult hd_event_record(hd_event *event, hd_stream *stream, uint32_t flags);
CUresult hd_event_wait(hd_event *event, hd_stream *stream, uint32_t flags);

/* The same for all of a context at once. */
CUresult hd_event_record_context(hd_event *event, hd_context *context);
CUresult hd_event_wait_context(hd_event *event, hd_context *context);

/* Makes the end of `command`, which has not been let go, the event's latest record. */
CUresult hd_event_mark(hd_event *event, hd_command *command);

/* Makes `command`, which has not been let go, follow the event's latest record. */
CUresult hd_event_precede(hd_event *event, hd_command *command);

/* Retains `captured`, which may be null, until the next record or the event's end. */
void hd_event_set_captured(hd_event *event, struct hd_captured_record *captured);

/* Whether the work of its latest record, in this process or another, has yet to end. */
bool hd_event_is_pending(const hd_event *event);

/* These may unlock. */
CUresult hd_event_query(hd_event *event);
CUresult hd_event_synchronize(hd_event *event);

CUresult hd_event_elapsed(hd_event *start, hd_event *end, float *milliseconds);

#endif
