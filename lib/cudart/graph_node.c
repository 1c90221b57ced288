/* Graph nodes of each kind. Most calls are ways of filling in a cudaGraphNodeParams. */
#include "cudart/copy.h"
#include "cudart/launch.h"
#include "cudart/omission.h"
#include "cudart/registry.h"

#include <string.h>

HD_RT_SAME_LAYOUT(struct cudaGraphNodeParams, CUgraphNodeParams);
HD_RT_SAME_LAYOUT(struct cudaMemsetParams, CUDA_MEMSET_NODE_PARAMS);
HD_RT_SAME_LAYOUT(struct cudaHostNodeParams, CUDA_HOST_NODE_PARAMS);
HD_RT_SAME_LAYOUT(struct cudaMemAllocNodeParams, CUDA_MEM_ALLOC_NODE_PARAMS);

/* The driver's structures are the runtime's with a context added, apart from kernels and copies. */
static cudaError_t convert(CUgraphNodeParams *converted, const struct cudaGraphNodeParams *params)
{
    CUcontext context;
    HD_RT_TRY(HD_RT_FORWARD(cuCtxGetCurrent(&context)));
    HD_RT_REQUIRE(params);
    memcpy(converted, params, sizeof *converted);
    switch (params->type) {
    case cudaGraphNodeTypeKernel: {
        converted->kernel.kern = NULL;
        converted->kernel.ctx = context;
        const cudaError_t error = hd_rt_find_kernel(params->kernel.func, &converted->kernel.func);
        return error ? hd_rt_launched(params->kernel.func, error) : cudaSuccess;
    }
    case cudaGraphNodeTypeMemcpy:
        converted->memcpy =
            (CUDA_MEMCPY_NODE_PARAMS){.flags = params->memcpy.flags, .copyCtx = context};
        return hd_rt_copy_to_driver(&converted->memcpy.copyParams, &params->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: converted->memset.ctx = context; break;
    case cudaGraphNodeTypeConditional: converted->conditional.ctx = context; break;
    default: break;
    }
    return cudaSuccess;
}

static cudaError_t node_result(CUresult status, const struct cudaGraphNodeParams *params)
{
    if (params->type == cudaGraphNodeTypeKernel)
        return hd_rt_launched(
            params->kernel.func,
            hd_rt_launch_result(status, params->kernel.gridDim, params->kernel.blockDim));
    return hd_rt_result(status);
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph,
                             const cudaGraphNode_t *dependencies, const cudaGraphEdgeData *edges,
                             size_t count, struct cudaGraphNodeParams *params)
{
    CUgraphNodeParams converted;
    HD_RT_TRY(convert(&converted, params));
    HD_RT_TRY(node_result(cuGraphAddNode(node, graph, dependencies, (const CUgraphEdgeData *)edges,
                                         count, &converted),
                          params));
    if (params->type == cudaGraphNodeTypeMemAlloc)
        params->alloc.dptr = hd_rt_pointer(converted.alloc.dptr);
    if (params->type == cudaGraphNodeTypeConditional)
        params->conditional.phGraph_out = converted.conditional.phGraph_out;
    return cudaSuccess;
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, struct cudaGraphNodeParams *params)
{
    CUgraphNodeParams converted;
    HD_RT_TRY(convert(&converted, params));
    return node_result(cuGraphNodeSetParams(node, &converted), params);
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                       struct cudaGraphNodeParams *params)
{
    CUgraphNodeParams converted;
    HD_RT_TRY(convert(&converted, params));
    return node_result(cuGraphExecNodeSetParams(exec, node, &converted), params);
}

static cudaError_t describe_kernel(struct cudaGraphNodeParams *general,
                                   const struct cudaKernelNodeParams *params)
{
    HD_RT_REQUIRE(params);
    memset(general, 0, sizeof *general);
    general->type = cudaGraphNodeTypeKernel;
    general->kernel = (struct cudaKernelNodeParamsV2){params->func,         params->gridDim,
                                                      params->blockDim,     params->sharedMemBytes,
                                                      params->kernelParams, params->extra};
    return cudaSuccess;
}

static cudaError_t describe_copy(struct cudaGraphNodeParams *general,
                                 const struct cudaMemcpy3DParms *params)
{
    HD_RT_REQUIRE(params);
    memset(general, 0, sizeof *general);
    general->type = cudaGraphNodeTypeMemcpy;
    general->memcpy.copyParams = *params;
    return cudaSuccess;
}

static cudaError_t describe_linear(struct cudaGraphNodeParams *general, void *to, const void *from,
                                   size_t bytes, enum cudaMemcpyKind kind)
{
    struct cudaMemcpy3DParms copy = {
        .srcPtr = {(void *)from, bytes, bytes, 1},
        .dstPtr = {to, bytes, bytes, 1},
        .extent = {bytes, 1, 1},
        .kind = kind,
    };
    return describe_copy(general, &copy);
}

static cudaError_t describe_to_symbol(struct cudaGraphNodeParams *general, const void *symbol,
                                      const void *from, size_t bytes, size_t offset,
                                      enum cudaMemcpyKind kind)
{
    void *to;
    HD_RT_TRY(hd_rt_symbol_part(&to, symbol, bytes, offset, kind, cudaMemcpyHostToDevice));
    return describe_linear(general, to, from, bytes, kind);
}

static cudaError_t describe_from_symbol(struct cudaGraphNodeParams *general, void *to,
                                        const void *symbol, size_t bytes, size_t offset,
                                        enum cudaMemcpyKind kind)
{
    void *from;
    HD_RT_TRY(hd_rt_symbol_part(&from, symbol, bytes, offset, kind, cudaMemcpyDeviceToHost));
    return describe_linear(general, to, from, bytes, kind);
}

static cudaError_t describe_fill(struct cudaGraphNodeParams *general,
                                 const struct cudaMemsetParams *params)
{
    HD_RT_REQUIRE(params);
    memset(general, 0, sizeof *general);
    general->type = cudaGraphNodeTypeMemset;
    general->memset =
        (struct cudaMemsetParamsV2){params->dst,         params->pitch, params->value,
                                    params->elementSize, params->width, params->height};
    return cudaSuccess;
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *dependencies, size_t count,
                                   const struct cudaKernelNodeParams *params)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_kernel(&general, params));
    return cudaGraphAddNode(node, graph, dependencies, NULL, count, &general);
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaKernelNodeParams *params)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_kernel(&general, params));
    return cudaGraphNodeSetParams(node, &general);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *params)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_kernel(&general, params));
    return cudaGraphExecNodeSetParams(exec, node, &general);
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *dependencies, size_t count,
                                   const struct cudaMemcpy3DParms *params)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_copy(&general, params));
    return cudaGraphAddNode(node, graph, dependencies, NULL, count, &general);
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaMemcpy3DParms *params)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_copy(&general, params));
    return cudaGraphNodeSetParams(node, &general);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const struct cudaMemcpy3DParms *params)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_copy(&general, params));
    return cudaGraphExecNodeSetParams(exec, node, &general);
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *dependencies, size_t count, void *to,
                                     const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_linear(&general, to, from, bytes, kind));
    return cudaGraphAddNode(node, graph, dependencies, NULL, count, &general);
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void *to, const void *from,
                                           size_t bytes, enum cudaMemcpyKind kind)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_linear(&general, to, from, bytes, kind));
    return cudaGraphNodeSetParams(node, &general);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t exec, cudaGraphNode_t node, void *to,
                                               const void *from, size_t bytes,
                                               enum cudaMemcpyKind kind)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_linear(&general, to, from, bytes, kind));
    return cudaGraphExecNodeSetParams(exec, node, &general);
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                           const cudaGraphNode_t *dependencies, size_t count,
                                           const void *symbol, const void *from, size_t bytes,
                                           size_t offset, enum cudaMemcpyKind kind)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_to_symbol(&general, symbol, from, bytes, offset, kind));
    return cudaGraphAddNode(node, graph, dependencies, NULL, count, &general);
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void *symbol,
                                                 const void *from, size_t bytes, size_t offset,
                                                 enum cudaMemcpyKind kind)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_to_symbol(&general, symbol, from, bytes, offset, kind));
    return cudaGraphNodeSetParams(node, &general);
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t exec, cudaGraphNode_t node,
                                                     const void *symbol, const void *from,
                                                     size_t bytes, size_t offset,
                                                     enum cudaMemcpyKind kind)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_to_symbol(&general, symbol, from, bytes, offset, kind));
    return cudaGraphExecNodeSetParams(exec, node, &general);
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                             const cudaGraphNode_t *dependencies, size_t count,
                                             void *to, const void *symbol, size_t bytes,
                                             size_t offset, enum cudaMemcpyKind kind)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_from_symbol(&general, to, symbol, bytes, offset, kind));
    return cudaGraphAddNode(node, graph, dependencies, NULL, count, &general);
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void *to,
                                                   const void *symbol, size_t bytes, size_t offset,
                                                   enum cudaMemcpyKind kind)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_from_symbol(&general, to, symbol, bytes, offset, kind));
    return cudaGraphNodeSetParams(node, &general);
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t exec, cudaGraphNode_t node,
                                                       void *to, const void *symbol, size_t bytes,
                                                       size_t offset, enum cudaMemcpyKind kind)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_from_symbol(&general, to, symbol, bytes, offset, kind));
    return cudaGraphExecNodeSetParams(exec, node, &general);
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *dependencies, size_t count,
                                   const struct cudaMemsetParams *params)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_fill(&general, params));
    return cudaGraphAddNode(node, graph, dependencies, NULL, count, &general);
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaMemsetParams *params)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_fill(&general, params));
    return cudaGraphNodeSetParams(node, &general);
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const struct cudaMemsetParams *params)
{
    struct cudaGraphNodeParams general;
    HD_RT_TRY(describe_fill(&general, params));
    return cudaGraphExecNodeSetParams(exec, node, &general);
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, struct cudaKernelNodeParams *params)
{
    CUDA_KERNEL_NODE_PARAMS found;
    HD_RT_REQUIRE(params);
    HD_RT_TRY(HD_RT_FORWARD_GLOBAL(cuGraphKernelNodeGetParams(node, &found)));
    /* A library's host kernel has no function, and no grid. */
    HD_RT_REQUIRE_OR(found.gridDimX, cudaErrorInvalidDeviceFunction);
    const void *stub = hd_rt_kernel_stub(found.kern);
    *params = (struct cudaKernelNodeParams){
        .func = stub ? (void *)stub : found.func,
        .gridDim = {found.gridDimX, found.gridDimY, found.gridDimZ},
        .blockDim = {found.blockDimX, found.blockDimY, found.blockDimZ},
        .sharedMemBytes = found.sharedMemBytes,
        .kernelParams = found.kernelParams,
        .extra = found.extra,
    };
    return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID attribute,
                                            cudaLaunchAttributeValue *value)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphKernelNodeGetAttribute(node, (CUkernelNodeAttrID)attribute,
                                                              (CUkernelNodeAttrValue *)value));
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID attribute,
                                            const cudaLaunchAttributeValue *value)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphKernelNodeSetAttribute(
        node, (CUkernelNodeAttrID)attribute, (const CUkernelNodeAttrValue *)value));
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphKernelNodeCopyAttributes(to, from));
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, struct cudaMemcpy3DParms *params)
{
    CUDA_MEMCPY3D found;
    HD_RT_REQUIRE(params);
    HD_RT_TRY(HD_RT_FORWARD_GLOBAL(cuGraphMemcpyNodeGetParams(node, &found)));
    return hd_rt_copy_from_driver(params, &found);
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, struct cudaMemsetParams *params)
{
    return HD_RT_FORWARD_GLOBAL(
        cuGraphMemsetNodeGetParams(node, (CUDA_MEMSET_NODE_PARAMS *)params));
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                 const cudaGraphNode_t *dependencies, size_t count,
                                 const struct cudaHostNodeParams *params)
{
    return HD_RT_FORWARD(cuGraphAddHostNode(node, graph, dependencies, count,
                                            (const CUDA_HOST_NODE_PARAMS *)params));
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, struct cudaHostNodeParams *params)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphHostNodeGetParams(node, (CUDA_HOST_NODE_PARAMS *)params));
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node,
                                       const struct cudaHostNodeParams *params)
{
    return HD_RT_FORWARD(cuGraphHostNodeSetParams(node, (const CUDA_HOST_NODE_PARAMS *)params));
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                           const struct cudaHostNodeParams *params)
{
    return HD_RT_FORWARD(
        cuGraphExecHostNodeSetParams(exec, node, (const CUDA_HOST_NODE_PARAMS *)params));
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *dependencies, size_t count,
                                       cudaGraph_t child)
{
    return HD_RT_FORWARD(cuGraphAddChildGraphNode(node, graph, dependencies, count, child));
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *child)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphChildGraphNodeGetGraph(node, child));
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                                 cudaGraph_t child)
{
    return HD_RT_FORWARD(cuGraphExecChildGraphNodeSetParams(exec, node, child));
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *dependencies, size_t count)
{
    return HD_RT_FORWARD(cuGraphAddEmptyNode(node, graph, dependencies, count));
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                        const cudaGraphNode_t *dependencies, size_t count,
                                        cudaEvent_t event)
{
    return HD_RT_FORWARD(cuGraphAddEventRecordNode(node, graph, dependencies, count, event));
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphEventRecordNodeGetEvent(node, event));
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event)
{
    return HD_RT_FORWARD(cuGraphEventRecordNodeSetEvent(node, event));
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t exec, cudaGraphNode_t node,
                                                 cudaEvent_t event)
{
    return HD_RT_FORWARD(cuGraphExecEventRecordNodeSetEvent(exec, node, event));
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                      const cudaGraphNode_t *dependencies, size_t count,
                                      cudaEvent_t event)
{
    return HD_RT_FORWARD(cuGraphAddEventWaitNode(node, graph, dependencies, count, event));
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphEventWaitNodeGetEvent(node, event));
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event)
{
    return HD_RT_FORWARD(cuGraphEventWaitNodeSetEvent(node, event));
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t exec, cudaGraphNode_t node,
                                               cudaEvent_t event)
{
    return HD_RT_FORWARD(cuGraphExecEventWaitNodeSetEvent(exec, node, event));
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *dependencies, size_t count,
                                     struct cudaMemAllocNodeParams *params)
{
    return HD_RT_FORWARD(cuGraphAddMemAllocNode(node, graph, dependencies, count,
                                                (CUDA_MEM_ALLOC_NODE_PARAMS *)params));
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node,
                                           struct cudaMemAllocNodeParams *params)
{
    return HD_RT_FORWARD_GLOBAL(
        cuGraphMemAllocNodeGetParams(node, (CUDA_MEM_ALLOC_NODE_PARAMS *)params));
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                    const cudaGraphNode_t *dependencies, size_t count,
                                    void *pointer)
{
    return HD_RT_FORWARD(
        cuGraphAddMemFreeNode(node, graph, dependencies, count, hd_rt_address(pointer)));
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *pointer)
{
    return HD_RT_FORWARD_GLOBAL(cuGraphMemFreeNodeGetParams(node, pointer));
}
