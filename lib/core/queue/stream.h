/* Streams: the order of commands, and the default streams' rules. */
#ifndef HD_CORE_QUEUE_STREAM_H
#define HD_CORE_QUEUE_STREAM_H

#include "core/queue/command.h"
#include "core/queue/synchronize.h"

/* Attributes that tune a GPU's caches and scheduling. They are only kept, to be read back. */
typedef struct hd_stream_hints {
    CUaccessPolicyWindow window;
    CUsynchronizationPolicy policy;
    CUlaunchMemSyncDomainMap domain_map;
    CUlaunchMemSyncDomain domain;
} hd_stream_hints;

struct hd_stream {
    hd_object object;
    uint64_t id; /* unique in the process, and never 0 */
    uint32_t flags;
    int32_t priority;
    bool legacy, per_thread;
    struct hd_capture *capture; /* set through hd_stream_set_capture */
    hd_list commands;           /* those that have not ended, in order */
    hd_list landmarks;          /* a few of them, far apart, for hd_stream_throttle */
    size_t queued_bytes, bytes_since_landmark;
    hd_list link, unjoined_link; /* in its context's lists */
    uint64_t last_id;            /* of its last command, ended or not */
    uint64_t followed_legacy_id; /* the last command of the legacy stream that it follows */
    hd_list pending_frees;       /* pool memory that its next allocation may reuse */
    hd_stream_hints hints;
};

extern const hd_object_type hd_stream_type;

static inline int32_t hd_clamp_priority(int32_t priority)
{
    return HD_MAX(HD_MIN(priority, HD_LOWEST_PRIORITY), HD_HIGHEST_PRIORITY);
}

CUresult hd_stream_create(hd_context *context, uint32_t flags, int32_t priority,
                          hd_stream **created);

/* Understands null, CU_STREAM_LEGACY and CU_STREAM_PER_THREAD, which need a current context. */
CUresult hd_stream_find(CUstream handle, hd_stream **stream);

/* Makes null mean this thread's own stream, or the legacy one; returns the old choice. The _ptsz
 * and _ptds entry points are the ordinary ones under this. Needs no lock. */
bool hd_stream_default_per_thread(bool per_thread);

/* Whether it is ordered with the legacy stream. */
bool hd_stream_is_blocking(const hd_stream *stream);

/* The context's sticky error, or what capture has against using the stream now. */
CUresult hd_stream_check(hd_stream *stream);

/* Queues checked work, or hands it to the stream's capture. May unlock, if the queue is long. */
CUresult hd_stream_submit(hd_stream *stream, const hd_work *work);

/* For a call that has nothing to do here, but on a GPU is work: like any, it orders the legacy
 * stream with the blocking ones. May unlock. */
CUresult hd_stream_submit_nothing(hd_stream *stream);

/* Queues a command that waits for hd_command_go, and ignores capture. Never unlocks. */
CUresult hd_stream_append(hd_stream *stream, const hd_work *work, hd_command **appended);

/* Accounts for memory that one of its commands takes, or with a negative size gives back. */
void hd_stream_account(hd_stream *stream, ptrdiff_t size);

/* Holds back a thread that queues faster than the stream runs. May unlock. */
void hd_stream_throttle(hd_stream *stream);

/* Its last command that has not ended, or null. */
hd_command *hd_stream_tail(const hd_stream *stream);

/* Whether a command queued now would start at once. */
bool hd_stream_is_idle(const hd_stream *stream);

/* Waits for the work queued so far, prints its output and returns the sticky error. May unlock. */
CUresult hd_stream_synchronize(hd_stream *stream);

void hd_stream_set_capture(hd_stream *stream, struct hd_capture *capture);

/* Tells an observer that the host has seen all the stream's work end. */
void hd_stream_report_seen(const hd_stream *stream);

#endif
