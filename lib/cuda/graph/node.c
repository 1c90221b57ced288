/* Nodes of each kind. The calls for one kind are ways of filling in a CUgraphNodeParams. */
#include "core/graph/exec.h"
#include "core/graph/memory.h"
#include "cuda/graph/lookup.h"

#include <string.h>

/* Declares `name` as the checked form of `parameters`, released when the scope ends. */
#define DESCRIBE(name, parameters)                              \
    __attribute__((cleanup(hd_action_release))) hd_action name; \
    HD_TRY(hd_action_describe(&name, parameters))

CUresult cuGraphAddNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                        const CUgraphEdgeData *edges, size_t dependency_count,
                        CUgraphNodeParams *parameters)
{
    HD_ENTER();
    HD_REQUIRE(node);
    DESCRIBE(action, parameters);
    HD_GRAPH_LOOK_UP(graph, found, graph);
    hd_node *added;
    HD_TRY(hd_graph_add(found, &action, after, edges, dependency_count, &added));
    if (parameters->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
        parameters->alloc.dptr = added->action.memory->parameters.dptr;
    if (parameters->type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
        parameters->conditional.phGraph_out = added->action.body_handles;
    *node = HD_HANDLE(CUgraphNode, added);
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams *parameters)
{
    HD_ENTER();
    DESCRIBE(action, parameters);
    HD_GRAPH_LOOK_UP(node, found, node);
    HD_REQUIRE(found->action.type == action.type);
    HD_REQUIRE_OR(!action.memory && !action.condition && !action.borrowed_body,
                  CUDA_ERROR_NOT_SUPPORTED);
    HD_TRY(hd_graph_check_placement(found->graph, &action));
    if (action.type == CU_GRAPH_NODE_TYPE_KERNEL) {
        HD_TRY(hd_action_copy_attributes(&action, &found->action));
        hd_action_adopt_arguments(&action, &found->action);
    }
    hd_node_swap_action(found, &action);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                  CUgraphNodeParams *parameters)
{
    HD_ENTER();
    DESCRIBE(action, parameters);
    HD_GRAPH_LOOK_UP(exec, exec, executable);
    return hd_exec_set_action(exec, node, &action);
}

static CUresult get_parameters(CUgraphNode node, CUgraphNodeType type, const void *wanted,
                               CUgraphNodeParams *parameters)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(node, found, node);
    HD_REQUIRE(wanted && found->action.type == type);
    hd_action_parameters(&found->action, parameters);
    return CUDA_SUCCESS;
}

/* Each of these fills in `general` and returns it; or returns null, which is refused, for null. */

static CUgraphNodeParams *from_kernel(CUgraphNodeParams *general,
                                      const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    if (!kernel)
        return NULL;
    *general = (CUgraphNodeParams){
        .type = CU_GRAPH_NODE_TYPE_KERNEL,
        .kernel = {kernel->func, kernel->gridDimX, kernel->gridDimY, kernel->gridDimZ,
                   kernel->blockDimX, kernel->blockDimY, kernel->blockDimZ, kernel->sharedMemBytes,
                   kernel->kernelParams, kernel->extra, kernel->kern, kernel->ctx}};
    return general;
}

static CUgraphNodeParams *from_copy(CUgraphNodeParams *general, const CUDA_MEMCPY3D *copy,
                                    CUcontext context)
{
    if (!copy)
        return NULL;
    *general = (CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_MEMCPY,
                                   .memcpy = {.copyCtx = context, .copyParams = *copy}};
    return general;
}

static CUgraphNodeParams *from_fill(CUgraphNodeParams *general, const CUDA_MEMSET_NODE_PARAMS *fill,
                                    CUcontext context)
{
    if (!fill)
        return NULL;
    *general =
        (CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_MEMSET,
                            .memset = {fill->dst, fill->pitch, fill->value, fill->elementSize,
                                       fill->width, fill->height, context}};
    return general;
}

static CUgraphNodeParams *from_host(CUgraphNodeParams *general, const CUDA_HOST_NODE_PARAMS *host)
{
    if (!host)
        return NULL;
    *general =
        (CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_HOST, .host = {host->fn, host->userData}};
    return general;
}

static CUgraphNodeParams *from_batch(CUgraphNodeParams *general,
                                     const CUDA_BATCH_MEM_OP_NODE_PARAMS *batch)
{
    if (!batch)
        return NULL;
    *general =
        (CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
                            .memOp = {batch->ctx, batch->count, batch->paramArray, batch->flags}};
    return general;
}

static CUgraphNodeParams *from_allocation(CUgraphNodeParams *general,
                                          const CUDA_MEM_ALLOC_NODE_PARAMS *allocation)
{
    if (!allocation)
        return NULL;
    *general = (CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC,
                                   .alloc = {allocation->poolProps, allocation->accessDescs,
                                             allocation->accessDescCount, allocation->bytesize, 0}};
    return general;
}

/* The getters rely on each older structure being the start of the one in CUgraphNodeParams. */

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t dependency_count, const CUDA_KERNEL_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    return cuGraphAddNode(node, graph, after, NULL, dependency_count,
                          from_kernel(&general, parameters));
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    HD_TRY(get_parameters(node, CU_GRAPH_NODE_TYPE_KERNEL, parameters, &general));
    memcpy(parameters, &general.kernel, sizeof *parameters);
    return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    return cuGraphNodeSetParams(node, from_kernel(&general, parameters));
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    return cuGraphExecNodeSetParams(executable, node, from_kernel(&general, parameters));
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t dependency_count, const CUDA_MEMCPY3D *copy, CUcontext context)
{
    CUgraphNodeParams general;
    return cuGraphAddNode(node, graph, after, NULL, dependency_count,
                          from_copy(&general, copy, context));
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D *parameters)
{
    CUgraphNodeParams general;
    HD_TRY(get_parameters(node, CU_GRAPH_NODE_TYPE_MEMCPY, parameters, &general));
    memcpy(parameters, &general.memcpy.copyParams, sizeof *parameters);
    return CUDA_SUCCESS;
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D *parameters)
{
    CUgraphNodeParams general;
    HD_TRY(get_parameters(node, CU_GRAPH_NODE_TYPE_MEMCPY, parameters, &general));
    return cuGraphNodeSetParams(node, from_copy(&general, parameters, general.memcpy.copyCtx));
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMCPY3D *copy, CUcontext context)
{
    CUgraphNodeParams general;
    return cuGraphExecNodeSetParams(executable, node, from_copy(&general, copy, context));
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t dependency_count, const CUDA_MEMSET_NODE_PARAMS *parameters,
                              CUcontext context)
{
    CUgraphNodeParams general;
    return cuGraphAddNode(node, graph, after, NULL, dependency_count,
                          from_fill(&general, parameters, context));
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    HD_TRY(get_parameters(node, CU_GRAPH_NODE_TYPE_MEMSET, parameters, &general));
    memcpy(parameters, &general.memset, sizeof *parameters);
    return CUDA_SUCCESS;
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    HD_TRY(get_parameters(node, CU_GRAPH_NODE_TYPE_MEMSET, parameters, &general));
    return cuGraphNodeSetParams(node, from_fill(&general, parameters, general.memset.ctx));
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS *parameters,
                                        CUcontext context)
{
    CUgraphNodeParams general;
    return cuGraphExecNodeSetParams(executable, node, from_fill(&general, parameters, context));
}

CUresult cuGraphAddHostNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                            size_t dependency_count, const CUDA_HOST_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    return cuGraphAddNode(node, graph, after, NULL, dependency_count,
                          from_host(&general, parameters));
}

CUresult cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    HD_TRY(get_parameters(node, CU_GRAPH_NODE_TYPE_HOST, parameters, &general));
    memcpy(parameters, &general.host, sizeof *parameters);
    return CUDA_SUCCESS;
}

CUresult cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    return cuGraphNodeSetParams(node, from_host(&general, parameters));
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                      const CUDA_HOST_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    return cuGraphExecNodeSetParams(executable, node, from_host(&general, parameters));
}

CUresult cuGraphAddBatchMemOpNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                  size_t dependency_count,
                                  const CUDA_BATCH_MEM_OP_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    return cuGraphAddNode(node, graph, after, NULL, dependency_count,
                          from_batch(&general, parameters));
}

CUresult cuGraphBatchMemOpNodeGetParams(CUgraphNode node, CUDA_BATCH_MEM_OP_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    HD_TRY(get_parameters(node, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, parameters, &general));
    memcpy(parameters, &general.memOp, sizeof *parameters);
    return CUDA_SUCCESS;
}

CUresult cuGraphBatchMemOpNodeSetParams(CUgraphNode node,
                                        const CUDA_BATCH_MEM_OP_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    return cuGraphNodeSetParams(node, from_batch(&general, parameters));
}

CUresult cuGraphExecBatchMemOpNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                            const CUDA_BATCH_MEM_OP_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    return cuGraphExecNodeSetParams(executable, node, from_batch(&general, parameters));
}

CUresult cuGraphAddEventRecordNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                   size_t dependency_count, CUevent event)
{
    CUgraphNodeParams general = {.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD, .eventRecord = {event}};
    return cuGraphAddNode(node, graph, after, NULL, dependency_count, &general);
}

CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent *event)
{
    CUgraphNodeParams general;
    HD_TRY(get_parameters(node, CU_GRAPH_NODE_TYPE_EVENT_RECORD, event, &general));
    *event = general.eventRecord.event;
    return CUDA_SUCCESS;
}

CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode node, CUevent event)
{
    CUgraphNodeParams general = {.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD, .eventRecord = {event}};
    return cuGraphNodeSetParams(node, &general);
}

CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec executable, CUgraphNode node, CUevent event)
{
    CUgraphNodeParams general = {.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD, .eventRecord = {event}};
    return cuGraphExecNodeSetParams(executable, node, &general);
}

CUresult cuGraphAddEventWaitNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                 size_t dependency_count, CUevent event)
{
    CUgraphNodeParams general = {.type = CU_GRAPH_NODE_TYPE_WAIT_EVENT, .eventWait = {event}};
    return cuGraphAddNode(node, graph, after, NULL, dependency_count, &general);
}

CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode node, CUevent *event)
{
    CUgraphNodeParams general;
    HD_TRY(get_parameters(node, CU_GRAPH_NODE_TYPE_WAIT_EVENT, event, &general));
    *event = general.eventWait.event;
    return CUDA_SUCCESS;
}

CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode node, CUevent event)
{
    CUgraphNodeParams general = {.type = CU_GRAPH_NODE_TYPE_WAIT_EVENT, .eventWait = {event}};
    return cuGraphNodeSetParams(node, &general);
}

CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec executable, CUgraphNode node, CUevent event)
{
    CUgraphNodeParams general = {.type = CU_GRAPH_NODE_TYPE_WAIT_EVENT, .eventWait = {event}};
    return cuGraphExecNodeSetParams(executable, node, &general);
}

CUresult cuGraphAddEmptyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                             size_t dependency_count)
{
    CUgraphNodeParams general = {.type = CU_GRAPH_NODE_TYPE_EMPTY};
    return cuGraphAddNode(node, graph, after, NULL, dependency_count, &general);
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                  size_t dependency_count, CUgraph child)
{
    CUgraphNodeParams general = {.type = CU_GRAPH_NODE_TYPE_GRAPH, .graph = {.graph = child}};
    return cuGraphAddNode(node, graph, after, NULL, dependency_count, &general);
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec executable, CUgraphNode node, CUgraph child)
{
    CUgraphNodeParams general = {.type = CU_GRAPH_NODE_TYPE_GRAPH, .graph = {.graph = child}};
    return cuGraphExecNodeSetParams(executable, node, &general);
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph *graph)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(node, found, node);
    HD_REQUIRE(graph && found->action.type == CU_GRAPH_NODE_TYPE_GRAPH);
    *graph = HD_HANDLE(CUgraph, found->action.bodies[0]);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddMemAllocNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                size_t dependency_count, CUDA_MEM_ALLOC_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    HD_TRY(cuGraphAddNode(node, graph, after, NULL, dependency_count,
                          from_allocation(&general, parameters)));
    parameters->dptr = general.alloc.dptr;
    return CUDA_SUCCESS;
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS *parameters)
{
    CUgraphNodeParams general;
    HD_TRY(get_parameters(node, CU_GRAPH_NODE_TYPE_MEM_ALLOC, parameters, &general));
    memcpy(parameters, &general.alloc, sizeof *parameters);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddMemFreeNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                               size_t dependency_count, CUdeviceptr address)
{
    CUgraphNodeParams general = {.type = CU_GRAPH_NODE_TYPE_MEM_FREE, .free = {address}};
    return cuGraphAddNode(node, graph, after, NULL, dependency_count, &general);
}

CUresult cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr *dptr)
{
    CUgraphNodeParams general;
    HD_TRY(get_parameters(node, CU_GRAPH_NODE_TYPE_MEM_FREE, dptr, &general));
    *dptr = general.free.dptr;
    return CUDA_SUCCESS;
}

static hd_action *kernel_action(CUgraphNode node)
{
    hd_node *found = HD_FIND(node, hd_node_type);
    return found && found->action.type == CU_GRAPH_NODE_TYPE_KERNEL ? &found->action : NULL;
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                       CUkernelNodeAttrValue *value)
{
    HD_ENTER();
    const hd_action *action = kernel_action(node);
    HD_REQUIRE(action && value);
    return hd_action_get_attribute(action, attribute, value);
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                       const CUkernelNodeAttrValue *value)
{
    HD_ENTER();
    hd_action *action = kernel_action(node);
    HD_REQUIRE(action && value);
    return hd_action_set_attribute(action, attribute, value);
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from)
{
    HD_ENTER();
    hd_action *target = kernel_action(to), *source = kernel_action(from);
    HD_REQUIRE(target && source);
    HD_REQUIRE_OR(target->context == source->context, CUDA_ERROR_INVALID_CONTEXT);
    return hd_action_copy_attributes(target, source);
}
