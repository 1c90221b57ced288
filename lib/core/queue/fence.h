/* Work that is ordered with all the streams of several contexts, as a copy between devices is. */
#ifndef HD_CORE_QUEUE_FENCE_H
#define HD_CORE_QUEUE_FENCE_H

#include "core/queue/stream.h"

/* A context, or where that is null every context of the device. */
typedef struct hd_fence_side {
    const hd_context *context;
    const hd_device *device;
} hd_fence_side;

/* It spans both sides, and the context of the stream that the work is given to. */
typedef struct hd_fence {
    hd_fence_side sides[2];
} hd_fence;

/* As hd_stream_append, but the command also follows all earlier work of those contexts, and all
 * their later work follows it. It fails where their legacy streams could not be used. */
CUresult hd_fence_append(const hd_fence *fence, hd_stream *stream, const hd_work *work,
                         hd_command **appended);

#endif
