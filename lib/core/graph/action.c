#include "core/graph/action.h"

#include "core/graph/condition.h"
#include "core/graph/graph.h"
#include "core/graph/memory.h"
#include "core/program/library.h"
#include "util/alloc.h"

#include <string.h>

static void *duplicate(const void *bytes, size_t size)
{
    void *copy = hd_malloc(size);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

/* Every kind of object begins with its hd_object. */
static void *retained(void *object)
{
    hd_object_retain(object);
    return object;
}

static void point_at_parameters(hd_action *action)
{
    const hd_launch *launch = &action->work.launch;
    const hd_ptx_kernel *kernel = launch->function->kernel;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        action->arguments[i] = (char *)launch->parameters + kernel->parameters[i].offset;
}

static CUresult take_work(hd_action *action, const hd_work *work)
{
    hd_work clone;
    HD_TRY(hd_work_clone(&clone, work));
    action->work = clone;
    if (work->kind != HD_WORK_LAUNCH)
        return CUDA_SUCCESS;
    const hd_ptx_kernel *kernel = work->launch.function->kernel;
    action->arguments = hd_calloc(kernel->parameter_count + 1, sizeof *action->arguments);
    if (!action->arguments)
        return CUDA_ERROR_OUT_OF_MEMORY;
    point_at_parameters(action);
    return CUDA_SUCCESS;
}

static CUresult take_context(hd_action *action, CUcontext handle)
{
    hd_context *context;
    HD_TRY(hd_context_find_or_current(handle, &context));
    action->context = retained(context);
    return CUDA_SUCCESS;
}

static CUresult describe_kernel(hd_action *action, const CUDA_KERNEL_NODE_PARAMS_v3 *kernel)
{
    if (!kernel->func && !kernel->kern)
        return CUDA_ERROR_INVALID_VALUE;
    hd_function *function = HD_FIND(kernel->func, hd_function_type);
    if (function) {
        action->context = retained(function->module->object.context);
    } else {
        HD_TRY(take_context(action, kernel->ctx));
        HD_TRY(hd_function_find(action->context,
                                kernel->func ? (void *)kernel->func : (void *)kernel->kern,
                                &function));
    }
    hd_work work = {
        .kind = HD_WORK_LAUNCH,
        .launch =
            {
                .function = function,
                .grid = {kernel->gridDimX, kernel->gridDimY, kernel->gridDimZ},
                .block = {kernel->blockDimX, kernel->blockDimY, kernel->blockDimZ},
                .dynamic_shared_bytes = kernel->sharedMemBytes,
            },
    };
    hd_module *module = retained(function->module);
    _Alignas(16) char buffer[HD_MAX_PARAMETER_BYTES];
    CUresult status = hd_launch_pack(&work.launch, kernel->kernelParams, kernel->extra, buffer);
    if (!status)
        status = hd_launch_check(&work.launch);
    if (!status)
        status = take_work(action, &work);
    hd_object_release(&module->object);
    return status;
}

static CUresult describe_copy(hd_action *action, const CUDA_MEMCPY_NODE_PARAMS *node)
{
    const CUDA_MEMCPY3D *copy = &node->copyParams;
    if (node->flags || !copy->WidthInBytes || !copy->Height || !copy->Depth)
        return CUDA_ERROR_INVALID_VALUE;
    HD_TRY(take_context(action, node->copyCtx));
    hd_graph_memory_reveal(copy->srcDevice);
    hd_graph_memory_reveal(copy->dstDevice);
    hd_work work = {.kind = HD_WORK_COPY};
    HD_TRY(hd_copy_from_3d(&work.copy, copy));
    action->copy = duplicate(copy, sizeof *copy);
    return action->copy ? take_work(action, &work) : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult describe_fill(hd_action *action, const CUDA_MEMSET_NODE_PARAMS_v2 *fill)
{
    unsigned size = fill->elementSize;
    if ((size != 1 && size != 2 && size != 4) || !fill->width || !fill->height ||
        fill->width > SIZE_MAX / size)
        return CUDA_ERROR_INVALID_VALUE;
    HD_TRY(take_context(action, fill->ctx));
    hd_graph_memory_reveal(fill->dst);
    hd_work work = {
        .kind = HD_WORK_FILL,
        .fill =
            {
                .address = hd_pointer(fill->dst),
                .pitch = fill->height > 1 ? fill->pitch : fill->width * size,
                .width = fill->width,
                .rows = fill->height,
                .value = fill->value,
                .element_bytes = size,
            },
    };
    HD_TRY(hd_fill_check(&work.fill));
    work.fill.pitch = fill->height > 1 ? fill->pitch : HD_MAX(fill->pitch, work.fill.pitch);
    return take_work(action, &work);
}

static CUresult describe_memory_ops(hd_action *action,
                                    const CUDA_BATCH_MEM_OP_NODE_PARAMS_v2 *batch)
{
    if (batch->flags || !batch->paramArray)
        return CUDA_ERROR_INVALID_VALUE;
    HD_TRY(take_context(action, batch->ctx));
    hd_work work = {.kind = HD_WORK_MEMORY_OPS, .memory_ops = {batch->paramArray, batch->count}};
    HD_TRY(hd_memory_ops_check(&work.memory_ops));
    return take_work(action, &work);
}

static CUresult describe_event(hd_action *action, CUevent handle)
{
    action->event = retained(HD_FIND(handle, hd_event_type));
    return action->event ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult make_room_for_bodies(hd_action *action, uint32_t count)
{
    action->bodies = hd_calloc(count, sizeof *action->bodies);
    if (!action->bodies)
        return CUDA_ERROR_OUT_OF_MEMORY;
    action->body_count = count;
    return CUDA_SUCCESS;
}

static bool is_conditional(const hd_node *node, const void *key)
{
    (void)key;
    return node->action.condition != NULL;
}

static CUresult describe_child(hd_action *action, const CUDA_CHILD_GRAPH_NODE_PARAMS *node)
{
    hd_graph *child = HD_FIND(node->graph, hd_graph_type);
    if (!child || (unsigned)node->ownership > CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE)
        return CUDA_ERROR_INVALID_VALUE;
    HD_TRY(make_room_for_bodies(action, 1));
    if (node->ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE)
        return hd_graph_is_unique(child) ? CUDA_ERROR_NOT_SUPPORTED
                                         : hd_graph_copy(child, HD_GRAPH_CLONE, &action->bodies[0]);
    if (child->parent || child->capturing || (child->instances && hd_graph_is_unique(child)))
        return CUDA_ERROR_INVALID_VALUE;
    if (hd_graph_search(child, is_conditional, NULL))
        return CUDA_ERROR_NOT_SUPPORTED;
    action->bodies[0] = child;
    action->borrowed_body = true;
    return CUDA_SUCCESS;
}

static CUresult describe_conditional(hd_action *action, const CUDA_CONDITIONAL_NODE_PARAMS *node)
{
    static const uint32_t most_bodies[] = {
        [CU_GRAPH_COND_TYPE_IF] = 2,
        [CU_GRAPH_COND_TYPE_WHILE] = 1,
        [CU_GRAPH_COND_TYPE_SWITCH] = UINT32_MAX,
    };
    action->condition = retained(hd_object_find(node->handle, &hd_condition_type));
    if (!action->condition || (size_t)node->type >= HD_COUNT(most_bodies) || node->size == 0 ||
        node->size > most_bodies[node->type])
        return CUDA_ERROR_INVALID_VALUE;
    HD_TRY(take_context(action, node->ctx));
    if (action->context->handle != action->condition->context)
        return CUDA_ERROR_INVALID_VALUE;
    action->conditional_type = node->type;
    HD_TRY(make_room_for_bodies(action, node->size));
    action->body_handles = hd_calloc(node->size, sizeof *action->body_handles);
    if (!action->body_handles)
        return CUDA_ERROR_OUT_OF_MEMORY;
    for (uint32_t i = 0; i < node->size; i++) {
        HD_TRY(hd_graph_create(&action->bodies[i]));
        action->body_handles[i] = HD_HANDLE(CUgraph, action->bodies[i]);
    }
    return CUDA_SUCCESS;
}

CUresult hd_action_describe(hd_action *action, const CUgraphNodeParams *parameters)
{
    *action = (hd_action){.type = CU_GRAPH_NODE_TYPE_EMPTY};
    if (!parameters || parameters->reserved0[0] || parameters->reserved0[1] ||
        parameters->reserved0[2] || parameters->reserved2)
        return CUDA_ERROR_INVALID_VALUE;
    action->type = parameters->type;
    switch (parameters->type) {
    case CU_GRAPH_NODE_TYPE_EMPTY: return CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_KERNEL: return describe_kernel(action, &parameters->kernel);
    case CU_GRAPH_NODE_TYPE_MEMCPY: return describe_copy(action, &parameters->memcpy);
    case CU_GRAPH_NODE_TYPE_MEMSET: return describe_fill(action, &parameters->memset);
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP: return describe_memory_ops(action, &parameters->memOp);
    case CU_GRAPH_NODE_TYPE_GRAPH: return describe_child(action, &parameters->graph);
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
        return describe_conditional(action, &parameters->conditional);
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return describe_event(action, parameters->eventWait.event);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
        return describe_event(action, parameters->eventRecord.event);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
        return hd_graph_memory_create(&parameters->alloc, &action->memory);
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
        action->memory = retained(hd_graph_memory_at(parameters->free.dptr));
        return action->memory ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    case CU_GRAPH_NODE_TYPE_HOST:
        if (!parameters->host.fn)
            return CUDA_ERROR_INVALID_VALUE;
        return take_work(action, &(hd_work){.kind = HD_WORK_HOST_CALL,
                                            .host_call = {.function = parameters->host.fn,
                                                          .user_data = parameters->host.userData}});
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT: return CUDA_ERROR_NOT_SUPPORTED;
    }
    return CUDA_ERROR_INVALID_VALUE;
}

static CUmemorytype memory_type_of(const hd_copy_side *side)
{
    return !side->allocation || hd_memory_is_host(side->allocation) ? CU_MEMORYTYPE_HOST
                                                                    : CU_MEMORYTYPE_DEVICE;
}

/* A captured copy has been resolved to addresses, so an array in it reads back as pitched memory.
 */
static CUDA_MEMCPY3D *description_of(const hd_copy *copy)
{
    const hd_copy_side *from = &copy->from, *to = &copy->to;
    CUDA_MEMCPY3D description = {
        .srcMemoryType = memory_type_of(from),
        .srcHost = from->address,
        .srcDevice = hd_address(from->address),
        .srcPitch = HD_MAX(from->pitch, copy->row_bytes),
        .srcHeight = copy->slices > 1 ? from->slice_pitch / from->pitch : copy->rows,
        .dstMemoryType = memory_type_of(to),
        .dstHost = to->address,
        .dstDevice = hd_address(to->address),
        .dstPitch = HD_MAX(to->pitch, copy->row_bytes),
        .dstHeight = copy->slices > 1 ? to->slice_pitch / to->pitch : copy->rows,
        .WidthInBytes = copy->row_bytes,
        .Height = copy->rows,
        .Depth = copy->slices,
    };
    return duplicate(&description, sizeof description);
}

CUresult hd_action_from_work(hd_action *action, const hd_work *work, hd_context *context)
{
    /* Custom work, such as a prefetch, has no kind of node. It still runs, in an empty one. */
    static const CUgraphNodeType types[] = {
        [HD_WORK_EMPTY] = CU_GRAPH_NODE_TYPE_EMPTY,
        [HD_WORK_LAUNCH] = CU_GRAPH_NODE_TYPE_KERNEL,
        [HD_WORK_COPY] = CU_GRAPH_NODE_TYPE_MEMCPY,
        [HD_WORK_FILL] = CU_GRAPH_NODE_TYPE_MEMSET,
        [HD_WORK_HOST_CALL] = CU_GRAPH_NODE_TYPE_HOST,
        [HD_WORK_MEMORY_OPS] = CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
        [HD_WORK_CUSTOM] = CU_GRAPH_NODE_TYPE_EMPTY,
    };
    *action = (hd_action){.type = types[work->kind]};
    if (work->kind != HD_WORK_HOST_CALL && work->kind != HD_WORK_EMPTY)
        action->context = retained(context);
    if (work->kind == HD_WORK_COPY && !(action->copy = description_of(&work->copy)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    return take_work(action, work);
}

static CUresult copy_parts(hd_action *copy, const hd_action *action)
{
    HD_TRY(take_work(copy, &action->work));
    if (action->copy && !(copy->copy = duplicate(action->copy, sizeof *action->copy)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (action->attributes)
        HD_TRY(hd_action_copy_attributes(copy, action));
    return action->body_count ? make_room_for_bodies(copy, action->body_count) : CUDA_SUCCESS;
}

CUresult hd_action_copy(hd_action *copy, const hd_action *action)
{
    *copy = (hd_action){
        .type = action->type,
        .context = retained(action->context),
        .event = retained(action->event),
        .memory = retained(action->memory),
        .condition = retained(action->condition),
        .conditional_type = action->conditional_type,
    };
    CUresult status = copy_parts(copy, action);
    if (status)
        hd_action_release(copy);
    return status;
}

void hd_action_release(hd_action *action)
{
    for (uint32_t i = 0; i < action->body_count && !action->borrowed_body; i++)
        hd_graph_discard(action->bodies[i]);
    hd_work_release(&action->work);
    hd_object_release((hd_object *)action->event);
    hd_object_release((hd_object *)action->memory);
    hd_object_release((hd_object *)action->condition);
    hd_object_release((hd_object *)action->context);
    free(action->arguments);
    free(action->attributes);
    free(action->copy);
    free(action->bodies);
    free(action->body_handles);
    *action = (hd_action){.type = CU_GRAPH_NODE_TYPE_EMPTY};
}

static CUDA_KERNEL_NODE_PARAMS_v3 kernel_parameters(const hd_action *action)
{
    const hd_launch *launch = &action->work.launch;
    hd_library *library = launch->function->module->library;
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
    const hd_work *work = &action->work;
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
        parameters->memset = (CUDA_MEMSET_NODE_PARAMS_v2){hd_address(work->fill.address),
                                                          work->fill.pitch,
                                                          work->fill.value,
                                                          work->fill.element_bytes,
                                                          work->fill.width,
                                                          work->fill.rows,
                                                          context};
        break;
    case CU_GRAPH_NODE_TYPE_HOST:
        parameters->host =
            (CUDA_HOST_NODE_PARAMS_v2){work->host_call.function, work->host_call.user_data};
        break;
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
        parameters->memOp = (CUDA_BATCH_MEM_OP_NODE_PARAMS_v2){
            context, work->memory_ops.count, (CUstreamBatchMemOpParams *)work->memory_ops.ops, 0};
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

/* Attributes that are kept and read back, but that mean nothing on a CPU. */
static bool is_hint(CUlaunchAttributeID id)
{
    switch (id) {
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN:
    case CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
    case CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING: return true;
    default: return false;
    }
}

/* Attributes that no device model has, so they read as zero and can only be set to that. */
static bool is_absent(CUlaunchAttributeID id)
{
    return id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION ||
           id == CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION ||
           id == CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE;
}

CUresult hd_action_get_attribute(const hd_action *action, CUlaunchAttributeID id,
                                 CUlaunchAttributeValue *value)
{
    CUlaunchAttributeValue found = {0};
    if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        found.cooperative = (action->work.launch.flags & HEDDLE_LAUNCH_COOPERATIVE) != 0;
    else if (id == CU_LAUNCH_ATTRIBUTE_PRIORITY)
        found.priority = action->work.launch.priority;
    else if (!is_hint(id) && !is_absent(id))
        return CUDA_ERROR_INVALID_VALUE;
    else if (action->attributes)
        found = action->attributes[id];
    *value = found;
    return CUDA_SUCCESS;
}

/* The kernel has been checked before, so checking it again does not unlock. */
static CUresult set_launch_flags(hd_action *action, uint32_t flags)
{
    hd_launch launch = action->work.launch;
    if (launch.flags == flags)
        return CUDA_SUCCESS;
    launch.flags = flags;
    HD_TRY(hd_launch_check(&launch));
    action->work.launch = launch;
    return CUDA_SUCCESS;
}

CUresult hd_action_set_attribute(hd_action *action, CUlaunchAttributeID id,
                                 const CUlaunchAttributeValue *value)
{
    if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        return set_launch_flags(action, value->cooperative ? HEDDLE_LAUNCH_COOPERATIVE : 0);
    if (id == CU_LAUNCH_ATTRIBUTE_PRIORITY) {
        action->work.launch.has_priority = true;
        action->work.launch.priority =
            HD_MAX(HD_HIGHEST_PRIORITY, HD_MIN(value->priority, HD_LOWEST_PRIORITY));
        return CUDA_SUCCESS;
    }
    if (id == CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE)
        return value->deviceUpdatableKernelNode.deviceUpdatable ? CUDA_ERROR_NOT_SUPPORTED
                                                                : CUDA_SUCCESS;
    if (is_absent(id))
        return (value->clusterDim.x | value->clusterDim.y | value->clusterDim.z) > 1
                   ? CUDA_ERROR_NOT_SUPPORTED
                   : CUDA_SUCCESS;
    if (!is_hint(id))
        return CUDA_ERROR_INVALID_VALUE;
    if (!action->attributes &&
        !(action->attributes = hd_calloc(HD_NODE_ATTRIBUTE_COUNT, sizeof *value)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    action->attributes[id] = *value;
    return CUDA_SUCCESS;
}

CUresult hd_action_copy_attributes(hd_action *to, const hd_action *from)
{
    CUlaunchAttributeValue *hints = NULL;
    if (from->attributes &&
        !(hints = duplicate(from->attributes, HD_NODE_ATTRIBUTE_COUNT * sizeof *hints)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    CUresult status = set_launch_flags(to, from->work.launch.flags);
    if (status) {
        free(hints);
        return status;
    }
    free(to->attributes);
    to->attributes = hints;
    to->work.launch.has_priority = from->work.launch.has_priority;
    to->work.launch.priority = from->work.launch.priority;
    return CUDA_SUCCESS;
}

void hd_action_adopt_arguments(hd_action *action, hd_action *old)
{
    hd_launch *launch = &action->work.launch;
    const hd_ptx_kernel *kernel = launch->function->kernel;
    if (kernel != old->work.launch.function->kernel || kernel->parameter_bytes == 0)
        return;
    void *parameters = (void *)old->work.launch.parameters, **arguments = old->arguments;
    old->work.launch.parameters = launch->parameters;
    old->arguments = action->arguments;
    launch->parameters = memcpy(parameters, launch->parameters, kernel->parameter_bytes);
    action->arguments = arguments;
    point_at_parameters(action);
}

bool hd_action_suits_body(const hd_action *action)
{
    return !action->event && !action->memory && action->type != CU_GRAPH_NODE_TYPE_HOST &&
           action->type != CU_GRAPH_NODE_TYPE_BATCH_MEM_OP;
}
