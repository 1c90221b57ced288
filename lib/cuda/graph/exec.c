/* Executable graphs. */
#include "core/graph/exec.h"
#include "cuda/graph/lookup.h"
#include "util/settings.h"

static CUresult instantiate(CUgraphExec *executable, CUgraph graph, uint64_t flags,
                            CUgraphInstantiateResult *result)
{
    const uint64_t known = CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH |
                           CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH |
                           CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY;
    HD_GRAPH_LOOK_UP(graph, found, graph);
    HD_REQUIRE(executable && !(flags & ~known));
    if (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH)
        return hd_unsupported("launching a graph from a kernel");
    hd_exec *exec;
    HD_TRY(hd_exec_create(found, flags, &exec, result));
    *executable = HD_HANDLE(CUgraphExec, exec);
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiate(CUgraphExec *executable, CUgraph graph, unsigned long long flags)
{
    HD_ENTER();
    CUgraphInstantiateResult result;
    return instantiate(executable, graph, flags, &result);
}

CUresult cuGraphInstantiateWithParams(CUgraphExec *executable, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS *instantiate_parameters)
{
    HD_ENTER();
    CUDA_GRAPH_INSTANTIATE_PARAMS *parameters = instantiate_parameters;
    HD_REQUIRE(parameters);
    parameters->hErrNode_out = NULL;
    parameters->result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
    hd_stream *stream;
    if (parameters->flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD)
        HD_TRY(hd_stream_find(parameters->hUploadStream, &stream));
    return instantiate(executable, graph,
                       parameters->flags & ~(uint64_t)CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD,
                       &parameters->result_out);
}

CUresult cuGraphExecGetFlags(CUgraphExec executable, cuuint64_t *flags)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(exec, exec, executable);
    HD_REQUIRE(flags);
    *flags = exec->flags;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(exec, exec, executable);
    hd_object_close(&exec->object);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph,
                           CUgraphExecUpdateResultInfo *result_info)
{
    HD_ENTER();
    HD_REQUIRE(result_info);
    *result_info = (CUgraphExecUpdateResultInfo){.result = CU_GRAPH_EXEC_UPDATE_ERROR};
    HD_GRAPH_LOOK_UP(exec, exec, executable);
    HD_GRAPH_LOOK_UP(graph, found, graph);
    return hd_exec_update(exec, found, result_info);
}

static CUresult find_switchable(CUgraphExec executable, CUgraphNode node, bool for_change,
                                hd_node **found)
{
    HD_GRAPH_LOOK_UP(exec, exec, executable);
    HD_TRY(hd_exec_node(exec, node, for_change, found));
    CUgraphNodeType type = (*found)->action.type;
    HD_REQUIRE(type == CU_GRAPH_NODE_TYPE_KERNEL || type == CU_GRAPH_NODE_TYPE_MEMCPY ||
               type == CU_GRAPH_NODE_TYPE_MEMSET);
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode node, unsigned int is_enabled)
{
    HD_ENTER();
    hd_node *found;
    HD_TRY(find_switchable(executable, node, true, &found));
    found->disabled = !is_enabled;
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetEnabled(CUgraphExec executable, CUgraphNode node, unsigned int *is_enabled)
{
    HD_ENTER();
    hd_node *found;
    HD_TRY(find_switchable(executable, node, false, &found));
    HD_REQUIRE(is_enabled);
    *is_enabled = !found->disabled;
    return CUDA_SUCCESS;
}

static CUresult check_launch(CUgraphExec executable, hd_stream *stream, hd_exec **exec)
{
    *exec = HD_FIND(executable, hd_exec_type);
    HD_REQUIRE(*exec);
    return stream->capture ? hd_capture_refuse_stream(stream) : hd_stream_check(stream);
}

/* A graph is already where it will run, and its kernels were readied as its nodes were added. */
CUresult cuGraphUpload(CUgraphExec executable, CUstream stream)
{
    HD_ENTER_STREAM(found, stream);
    hd_exec *exec;
    HD_TRY(check_launch(executable, found, &exec));
    return hd_stream_submit_nothing(found);
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
    HD_ENTER_STREAM(found, stream);
    hd_exec *exec;
    HD_TRY(check_launch(executable, found, &exec));
    hd_object_retain(&found->object);
    CUresult status = hd_exec_launch(exec, found);
    if (!status && hd_settings_get()->launch_blocking)
        status = hd_stream_synchronize(found);
    hd_object_release(&found->object);
    return status;
}
