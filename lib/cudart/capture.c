/* Capturing streams into graphs. */
#include "cudart/state.h"

HD_RT_SAME_LAYOUT(cudaGraphEdgeData, CUgraphEdgeData);
HD_RT_SAME_LAYOUT(unsigned long long, cuuint64_t);

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    return HD_RT_FORWARD(cuStreamBeginCapture(hd_rt_stream(stream), (CUstreamCaptureMode)mode));
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t *dependencies,
                                          const cudaGraphEdgeData *edges, size_t count,
                                          enum cudaStreamCaptureMode mode)
{
    return HD_RT_FORWARD(cuStreamBeginCaptureToGraph(hd_rt_stream(stream), graph, dependencies,
                                                     (const CUgraphEdgeData *)edges, count,
                                                     (CUstreamCaptureMode)mode));
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph)
{
    return HD_RT_FORWARD(cuStreamEndCapture(hd_rt_stream(stream), graph));
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status)
{
    return HD_RT_FORWARD(
        cuStreamIsCapturing(hd_rt_stream(stream), (CUstreamCaptureStatus *)status));
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **dependencies,
                                     const cudaGraphEdgeData **edges, size_t *count)
{
    return HD_RT_FORWARD(cuStreamGetCaptureInfo(
        hd_rt_stream(stream), (CUstreamCaptureStatus *)status, (cuuint64_t *)id, graph,
        dependencies, (const CUgraphEdgeData **)edges, count));
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *dependencies,
                                                const cudaGraphEdgeData *edges, size_t count,
                                                unsigned int flags)
{
    return HD_RT_FORWARD(cuStreamUpdateCaptureDependencies(
        hd_rt_stream(stream), dependencies, (const CUgraphEdgeData *)edges, count, flags));
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
    return HD_RT_FORWARD_GLOBAL(cuThreadExchangeStreamCaptureMode((CUstreamCaptureMode *)mode));
}
