/* The earlier versions of graph calls, which binaries built against older headers still use. */
#include "cuda/entry.h"

#include <string.h>

static const CUDA_KERNEL_NODE_PARAMS *widen(CUDA_KERNEL_NODE_PARAMS *wide,
                                            const CUDA_KERNEL_NODE_PARAMS_v1 *parameters)
{
    *wide = (CUDA_KERNEL_NODE_PARAMS){0};
    return parameters ? memcpy(wide, parameters, sizeof *parameters) : NULL;
}

HD_OLDER(cuGraphAddKernelNode, CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
         size_t dependency_count, const CUDA_KERNEL_NODE_PARAMS_v1 *parameters)
{
    CUDA_KERNEL_NODE_PARAMS wide;
    return cuGraphAddKernelNode(node, graph, after, dependency_count, widen(&wide, parameters));
}

HD_OLDER(cuGraphKernelNodeSetParams, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1 *parameters)
{
    CUDA_KERNEL_NODE_PARAMS wide;
    return cuGraphKernelNodeSetParams(node, widen(&wide, parameters));
}

HD_OLDER(cuGraphExecKernelNodeSetParams, CUgraphExec executable, CUgraphNode node,
         const CUDA_KERNEL_NODE_PARAMS_v1 *parameters)
{
    CUDA_KERNEL_NODE_PARAMS wide;
    return cuGraphExecKernelNodeSetParams(executable, node, widen(&wide, parameters));
}

HD_OLDER(cuGraphKernelNodeGetParams, CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v1 *parameters)
{
    CUDA_KERNEL_NODE_PARAMS wide;
    CUresult status = cuGraphKernelNodeGetParams(node, parameters ? &wide : NULL);
    if (status == CUDA_SUCCESS)
        memcpy(parameters, &wide, sizeof *parameters);
    return status;
}

HD_OLDER(cuGraphAddNode, CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
         size_t dependency_count, CUgraphNodeParams *parameters)
{
    return cuGraphAddNode(node, graph, after, NULL, dependency_count, parameters);
}

HD_OLDER(cuGraphGetEdges, CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count)
{
    return cuGraphGetEdges(graph, from, to, NULL, count);
}

HD_OLDER(cuGraphNodeGetDependencies, CUgraphNode node, CUgraphNode *nodes, size_t *count)
{
    return cuGraphNodeGetDependencies(node, nodes, NULL, count);
}

HD_OLDER(cuGraphNodeGetDependentNodes, CUgraphNode node, CUgraphNode *nodes, size_t *count)
{
    return cuGraphNodeGetDependentNodes(node, nodes, NULL, count);
}

HD_OLDER(cuGraphAddDependencies, CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
         size_t count)
{
    return cuGraphAddDependencies(graph, from, to, NULL, count);
}

HD_OLDER(cuGraphRemoveDependencies, CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
         size_t count)
{
    return cuGraphRemoveDependencies(graph, from, to, NULL, count);
}

HD_OLDER(cuGraphInstantiate_v2, CUgraphExec *executable, CUgraph graph, CUgraphNode *error_node,
         char *log, size_t log_size)
{
    if (error_node)
        *error_node = NULL;
    if (log && log_size)
        log[0] = '\0';
    return cuGraphInstantiate(executable, graph, 0);
}

HD_OLDER(cuGraphInstantiate, CUgraphExec *executable, CUgraph graph, CUgraphNode *error_node,
         char *log, size_t log_size)
{
    return hd_older_cuGraphInstantiate_v2(executable, graph, error_node, log, log_size);
}

HD_OLDER(cuGraphExecUpdate, CUgraphExec executable, CUgraph graph, CUgraphNode *error_node,
         CUgraphExecUpdateResult *result)
{
    CUgraphExecUpdateResultInfo info = {.result = CU_GRAPH_EXEC_UPDATE_ERROR};
    CUresult status = cuGraphExecUpdate(executable, graph, &info);
    if (error_node)
        *error_node = info.errorNode;
    if (result)
        *result = info.result;
    return status;
}

HD_OLDER(cuStreamBeginCapture, CUstream stream)
{
    return cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED);
}

HD_OLDER(cuStreamGetCaptureInfo, CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id)
{
    return cuStreamGetCaptureInfo(stream, status, id, NULL, NULL, NULL, NULL);
}

HD_OLDER(cuStreamGetCaptureInfo_v2, CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id,
         CUgraph *graph, const CUgraphNode **after, size_t *count)
{
    return cuStreamGetCaptureInfo(stream, status, id, graph, after, NULL, count);
}

HD_OLDER(cuStreamUpdateCaptureDependencies, CUstream stream, CUgraphNode *after, size_t count,
         unsigned int flags)
{
    return cuStreamUpdateCaptureDependencies(stream, after, NULL, count, flags);
}
