/* Giving a program back the parameters of a node. */
#include "core/graph/action.h"

#include "core/graph/memory.h"
#include "core/program/library.h"
#include "core/work/host_call.h"
#include "core/work/memory_ops.h"
#include "core/work/transfer.h"

#include <string.h>

static CUDA_KERNEL_NODE_PARAMS_v3 kernel_parameters(const hd_action *action)
{
    const hd_launch *launch = hd_as_launch(action->work);
    if (!launch) /* a host kernel, which like a GPU's library gives the program no function */
        return (CUDA_KERNEL_NODE_PARAMS_v3){.ctx = action->context->handle};
    hd_library *library = hd_library_of(launch->function->module);
    hd_kernel *kernel;
    if (!library || !library->object.handle ||
        hd_library_kernel(library, launch->function->kernel->name, &kernel))
        kernel = NULL;
    return (CUDA_KERNEL_NODE_PARAMS_v3){
        .func = HD_HANDLE(CUfunction, launch->function),
        .gridDimX = launch->grid[0],
        .gridDimY = launch->grid[1],
        .gridDimZ = launch->grid[2],
        .blockDimX = launch->block[0],
        .blockDimY = launch->block[1],
        .blockDimZ = launch->block[2],
        .sharedMemBytes = launch->dynamic_shared_bytes,
        .kernelParams = action->arguments,
        .kern = kernel ? HD_HANDLE(CUkernel, kernel) : NULL,
        .ctx = action->context->handle,
    };
}

void hd_action_parameters(const hd_action *action, CUgraphNodeParams *parameters)
{
    const hd_fill *fill = (const hd_fill *)action->work;
    const hd_host_call *call = (const hd_host_call *)action->work;
    const hd_memory_ops *batch = (const hd_memory_ops *)action->work;
    CUcontext context = action->context ? action->context->handle : NULL;
    memset(parameters, 0, sizeof *parameters);
    parameters->type = action->type;
    switch (action->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: parameters->kernel = kernel_parameters(action); break;
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        parameters->memcpy =
            (CUDA_MEMCPY_NODE_PARAMS){.copyCtx = context, .copyParams = *action->copy};
        break;
    case CU_GRAPH_NODE_TYPE_MEMSET:
        parameters->memset = (CUDA_MEMSET_NODE_PARAMS_v2){hd_address(fill->address),
                                                          fill->pitch,
                                                          fill->value,
                                                          fill->element_bytes,
                                                          fill->width,
                                                          fill->rows,
                                                          context};
        break;
    case CU_GRAPH_NODE_TYPE_HOST:
        parameters->host = (CUDA_HOST_NODE_PARAMS_v2){call->function, call->user_data};
        break;
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
        parameters->memOp = (CUDA_BATCH_MEM_OP_NODE_PARAMS_v2){
            context, batch->count, (CUstreamBatchMemOpParams *)batch->ops, 0};
        break;
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
        parameters->eventWait.event = HD_HANDLE(CUevent, action->event);
        break;
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
        parameters->eventRecord.event = HD_HANDLE(CUevent, action->event);
        break;
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC: parameters->alloc = action->memory->parameters; break;
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
        parameters->free.dptr = action->memory->parameters.dptr;
        break;
    default: break;
    }
}
