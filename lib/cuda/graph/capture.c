/* Stream capture. */
#include "core/graph/capture.h"
#include "core/graph/edge.h"
#include "cuda/graph/lookup.h"

static bool is_mode(CUstreamCaptureMode mode)
{
    return (unsigned int)mode <= CU_STREAM_CAPTURE_MODE_RELAXED;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(is_mode(mode));
    HD_TRY(hd_context_error(found->object.context));
    return hd_capture_begin(found, mode, NULL, NULL, NULL, 0);
}

CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph, const CUgraphNode *after,
                                     const CUgraphEdgeData *edges, size_t dependency_count,
                                     CUstreamCaptureMode mode)
{
    HD_ENTER_STREAM(found, stream);
    HD_GRAPH_LOOK_UP(graph, target, graph);
    HD_REQUIRE(is_mode(mode));
    HD_TRY(hd_context_error(found->object.context));
    return hd_capture_begin(found, mode, target, after, edges, dependency_count);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    HD_ENTER_STREAM(found, stream);
    /* A program that brought its own graph need not ask for it back. */
    CUgraph unwanted;
    HD_REQUIRE(graph || (found->capture && !hd_capture_owns_graph(found->capture)));
    return hd_capture_end(found, graph ? graph : &unwanted);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    HD_TRY(hd_driver_status());
    HD_REQUIRE(mode && is_mode(*mode));
    *mode = hd_capture_exchange_mode(*mode);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus *capture_status,
                                cuuint64_t *id, CUgraph *graph, const CUgraphNode **after,
                                const CUgraphEdgeData **edges, size_t *dependency_count)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(capture_status && (after || !edges));
    HD_REQUIRE_OR(!found->legacy || !found->object.context->blocking_captures,
                  CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    const hd_capture *capture = found->capture;
    bool active = capture && !capture->session->spoiled;
    *capture_status = active    ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                      : capture ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                : CU_STREAM_CAPTURE_STATUS_NONE;

    hd_frontier frontier = active ? *hd_capture_frontier(capture) : (hd_frontier){0};
    for (size_t i = 0; after && !edges && i < frontier.count; i++)
        HD_REQUIRE_OR(hd_edge_data_is_default(&frontier.edges[i]), CUDA_ERROR_LOSSY_QUERY);
    if (id && capture)
        *id = capture->session->id;
    if (graph)
        *graph = active ? hd_capture_graph(capture) : NULL;
    if (after)
        *after = frontier.count ? frontier.nodes : NULL;
    if (edges)
        *edges = frontier.count ? frontier.edges : NULL;
    if (dependency_count)
        *dependency_count = frontier.count;
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *capture_status)
{
    return cuStreamGetCaptureInfo(stream, capture_status, NULL, NULL, NULL, NULL, NULL);
}

CUresult cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode *after,
                                           const CUgraphEdgeData *edges, size_t dependency_count,
                                           unsigned int flags)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(flags <= CU_STREAM_SET_CAPTURE_DEPENDENCIES);
    HD_REQUIRE_OR(found->capture, CUDA_ERROR_ILLEGAL_STATE);
    return hd_capture_set_frontier(found->capture, after, edges, dependency_count,
                                   flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES);
}
