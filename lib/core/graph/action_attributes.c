/* The attributes of a kernel's node. */
#include "core/graph/action.h"

#include "util/alloc.h"

uint32_t hd_action_launch_flags(const hd_action *action)
{
    const hd_launch *launch = hd_as_launch(action->work);
    return launch ? launch->flags : 0;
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
        found.cooperative = (hd_action_launch_flags(action) & HEDDLE_LAUNCH_COOPERATIVE) != 0;
    else if (id == CU_LAUNCH_ATTRIBUTE_PRIORITY)
        found.priority = action->work->priority;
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
    if (hd_action_launch_flags(action) == flags)
        return CUDA_SUCCESS;
    hd_launch *launch = hd_as_launch(action->work);
    if (!launch)
        return CUDA_ERROR_INVALID_VALUE;
    hd_launch changed = *launch;
    changed.flags = flags;
    HD_TRY(hd_launch_check(&changed));
    *launch = changed;
    return CUDA_SUCCESS;
}

CUresult hd_action_set_attribute(hd_action *action, CUlaunchAttributeID id,
                                 const CUlaunchAttributeValue *value)
{
    if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        return set_launch_flags(action, value->cooperative ? HEDDLE_LAUNCH_COOPERATIVE : 0);
    if (id == CU_LAUNCH_ATTRIBUTE_PRIORITY) {
        action->work->has_priority = true;
        action->work->priority = hd_clamp_priority(value->priority);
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
        !(hints = hd_memdup(from->attributes, HD_NODE_ATTRIBUTE_COUNT * sizeof *hints)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    CUresult status = set_launch_flags(to, hd_action_launch_flags(from));
    if (status) {
        free(hints);
        return status;
    }
    free(to->attributes);
    to->attributes = hints;
    to->work->has_priority = from->work->has_priority;
    to->work->priority = from->work->priority;
    return CUDA_SUCCESS;
}
