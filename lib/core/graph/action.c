#include "core/graph/action.h"

#include "core/graph/graph.h"
#include "core/work/transfer.h"
#include "util/alloc.h"

#include <string.h>

CUresult hd_action_take_work(hd_action *action, const hd_work *work)
{
    if (!(action->work = hd_work_clone(work)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    const hd_launch *launch = hd_as_launch(action->work);
    if (!launch)
        return CUDA_SUCCESS;
    const hd_ptx_kernel *kernel = launch->function->kernel;
    action->arguments = hd_calloc(kernel->parameter_count + 1, sizeof *action->arguments);
    if (!action->arguments)
        return CUDA_ERROR_OUT_OF_MEMORY;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        action->arguments[i] = (char *)launch->parameters + kernel->parameters[i].offset;
    return CUDA_SUCCESS;
}

CUresult hd_action_make_room_for_bodies(hd_action *action, uint32_t count)
{
    action->bodies = hd_calloc(count, sizeof *action->bodies);
    if (!action->bodies)
        return CUDA_ERROR_OUT_OF_MEMORY;
    action->body_count = count;
    return CUDA_SUCCESS;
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
    return hd_memdup(&description, sizeof description);
}

CUresult hd_action_from_work(hd_action *action, const hd_work *work, hd_context *context)
{
    *action = (hd_action){.type = work->type->node_type};
    if (action->type == CU_GRAPH_NODE_TYPE_EMPTY)
        return CUDA_SUCCESS;
    if (action->type != CU_GRAPH_NODE_TYPE_HOST)
        action->context = hd_retained(context);
    if (work->type == &hd_copy_type && !(action->copy = description_of((const hd_copy *)work)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    return hd_action_take_work(action, work);
}

static CUresult copy_parts(hd_action *copy, const hd_action *action)
{
    if (action->work)
        HD_TRY(hd_action_take_work(copy, action->work));
    if (action->copy && !(copy->copy = hd_memdup(action->copy, sizeof *action->copy)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (action->attributes)
        HD_TRY(hd_action_copy_attributes(copy, action));
    return action->body_count ? hd_action_make_room_for_bodies(copy, action->body_count)
                              : CUDA_SUCCESS;
}

CUresult hd_action_copy(hd_action *copy, const hd_action *action)
{
    *copy = (hd_action){
        .type = action->type,
        .context = hd_retained(action->context),
        .event = hd_retained(action->event),
        .memory = hd_retained(action->memory),
        .condition = hd_retained(action->condition),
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
    hd_work_free(action->work);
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

void hd_action_adopt_arguments(hd_action *action, hd_action *old)
{
    hd_launch *launch = hd_as_launch(action->work), *former = hd_as_launch(old->work);
    if (!launch || !former || launch->function->kernel != former->function->kernel)
        return;
    /* The two exchange contents, and then places. */
    const hd_launch fresh = *launch, stale = *former;
    *former = fresh;
    former->parameters =
        memcpy((void *)stale.parameters, fresh.parameters, fresh.function->kernel->parameter_bytes);
    *launch = stale;
    launch->parameters = fresh.parameters;
    void **arguments = action->arguments;
    action->work = &former->work;
    action->arguments = old->arguments;
    old->work = &launch->work;
    old->arguments = arguments;
}

bool hd_action_suits_body(const hd_action *action)
{
    return !action->event && !action->memory && action->type != CU_GRAPH_NODE_TYPE_HOST &&
           action->type != CU_GRAPH_NODE_TYPE_BATCH_MEM_OP;
}
