/* Graphs as a whole: their edges, their executable forms, their memory and their user objects. */
#include "cudart/state.h"

HD_RT_SAME_LAYOUT(cudaGraphExecUpdateResultInfo, CUgraphExecUpdateResultInfo);

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned int flags)
{
    return HD_RT_FORWARD(cuGraphCreate(graph, flags));
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphDestroy(graph));
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph)
{
    return HD_RT_FORWARD(cuGraphClone(clone, graph));
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *found, cudaGraphNode_t original,
                                     cudaGraph_t clone)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphNodeFindInClone(found, original, clone));
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned int flags)
{
    return HD_RT_FORWARD_GLOBAL(
        cuGraphDebugDotPrint(graph, path, flags | CU_GRAPH_DEBUG_DOT_FLAGS_RUNTIME_TYPES));
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphNodeGetType(node, (CUgraphNodeType *)type));
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphDestroyNode(node));
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphGetNodes(graph, nodes, count));
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphGetRootNodes(graph, nodes, count));
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              cudaGraphEdgeData *edges, size_t *count)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphGetEdges(graph, from, to, (CUgraphEdgeData *)edges, count));
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                         cudaGraphEdgeData *edges, size_t *count)
{
    return HD_RT_FORWARD_GLOBAL(
        cuGraphNodeGetDependencies(node, nodes, (CUgraphEdgeData *)edges, count));
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                           cudaGraphEdgeData *edges, size_t *count)
{
    return HD_RT_FORWARD_GLOBAL(
        cuGraphNodeGetDependentNodes(node, nodes, (CUgraphEdgeData *)edges, count));
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                     size_t count)
{
    return HD_RT_FORWARD_GLOBAL(
        cuGraphAddDependencies(graph, from, to, (const CUgraphEdgeData *)edges, count));
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                        size_t count)
{
    return HD_RT_FORWARD_GLOBAL(
        cuGraphRemoveDependencies(graph, from, to, (const CUgraphEdgeData *)edges, count));
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                             unsigned int default_value, unsigned int flags)
{
    CUcontext context;
    HD_RT_TRY(HD_RT_FORWARD(cuCtxGetCurrent(&context)));
    return hd_rt_result(cuGraphConditionalHandleCreate((CUgraphConditionalHandle *)handle, graph,
                                                       context, default_value, flags));
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph, unsigned long long flags)
{
    return HD_RT_FORWARD(cuGraphInstantiate(exec, graph, flags));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph,
                                          unsigned long long flags)
{
    return cudaGraphInstantiate(exec, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *exec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *params)
{
    HD_RT_ENTER();
    HD_RT_REQUIRE(params);
    CUDA_GRAPH_INSTANTIATE_PARAMS converted = {.flags = params->flags,
                                               .hUploadStream = hd_rt_stream(params->uploadStream)};
    CUresult status = cuGraphInstantiateWithParams(exec, graph, &converted);
    params->errNode_out = converted.hErrNode_out;
    params->result_out = (cudaGraphInstantiateResult)converted.result_out;
    return hd_rt_result(status);
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t exec, unsigned long long *flags)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphExecGetFlags(exec, (cuuint64_t *)flags));
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *info)
{
    return HD_RT_FORWARD(cuGraphExecUpdate(exec, graph, (CUgraphExecUpdateResultInfo *)info));
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node,
                                    unsigned int enabled)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphNodeSetEnabled(exec, node, enabled));
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node,
                                    unsigned int *enabled)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphNodeGetEnabled(exec, node, enabled));
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream)
{
    return HD_RT_FORWARD(cuGraphUpload(exec, hd_rt_stream(stream)));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream)
{
    return HD_RT_FORWARD(cuGraphLaunch(exec, hd_rt_stream(stream)));
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphExecDestroy(exec));
}

cudaError_t cudaDeviceGraphMemTrim(int device)
{
    return HD_RT_FORWARD_GLOBAL(cuDeviceGraphMemTrim(device));
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void *value)
{
    return HD_RT_FORWARD_GLOBAL(
        cuDeviceGetGraphMemAttribute(device, (CUgraphMem_attribute)attribute, value));
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void *value)
{
    return HD_RT_FORWARD_GLOBAL(
        cuDeviceSetGraphMemAttribute(device, (CUgraphMem_attribute)attribute, value));
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy,
                                 unsigned int references, unsigned int flags)
{
    return HD_RT_FORWARD_GLOBAL(cuUserObjectCreate(object, data, destroy, references, flags));
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned int count)
{
    return HD_RT_FORWARD_GLOBAL(cuUserObjectRetain(object, count));
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned int count)
{
    return HD_RT_FORWARD_GLOBAL(cuUserObjectRelease(object, count));
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object,
                                      unsigned int count, unsigned int flags)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphRetainUserObject(graph, object, count, flags));
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object,
                                       unsigned int count)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphReleaseUserObject(graph, object, count));
}
