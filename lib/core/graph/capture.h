/* Stream capture: while a stream captures, the work given to it becomes nodes of a graph. */
#ifndef HD_CORE_GRAPH_CAPTURE_H
#define HD_CORE_GRAPH_CAPTURE_H

#include "core/graph/frontier.h"
#include "core/graph/graph.h"

/* From cuStreamBeginCapture to cuStreamEndCapture, over every stream that joins in. */
typedef struct hd_capture_session {
    hd_object object;
    hd_list link;         /* among those in progress */
    hd_list members;      /* of hd_capture; the first is the origin's. Empty once it has ended. */
    hd_frontier departed; /* the last nodes of members that have been destroyed */
    uint64_t id;
    CUgraph graph;
    bool owns_graph, spoiled;
    CUstreamCaptureMode mode;
    pthread_t thread;
} hd_capture_session;

/* One stream's part in a session. */
typedef struct hd_capture {
    hd_capture_session *session;
    hd_list link;
    hd_stream *stream;
    hd_frontier frontier;
} hd_capture;

/* With a null `graph`, it captures into a new one. */
CUresult hd_capture_begin(hd_stream *stream, CUstreamCaptureMode mode, hd_graph *graph,
                          const CUgraphNode *after, const CUgraphEdgeData *edges, size_t count);

/* Sets `*graph` to null on failure. */
CUresult hd_capture_end(hd_stream *stream, CUgraph *graph);

CUresult hd_capture_set_frontier(hd_capture *capture, const CUgraphNode *nodes,
                                 const CUgraphEdgeData *edges, size_t count, bool replace);

/* Sets how strictly this thread's unsafe calls are refused, and returns the old mode. */
CUstreamCaptureMode hd_capture_exchange_mode(CUstreamCaptureMode mode);

#endif
