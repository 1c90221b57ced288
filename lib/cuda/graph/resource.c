/* What graphs own: memory and user objects. */
#include "core/graph/memory.h"
#include "core/graph/user_object.h"
#include "cuda/graph/lookup.h"

#include <limits.h>

CUresult cuDeviceGraphMemTrim(CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    hd_graph_memory_trim(found);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, void *value)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(value);
    return hd_graph_memory_statistic(found, attribute, value);
}

CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, void *value)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(value && *(const cuuint64_t *)value == 0);
    return hd_graph_memory_reset_statistic(found, attribute);
}

static bool is_count(unsigned int count)
{
    return count > 0 && count <= INT_MAX;
}

CUresult cuUserObjectCreate(CUuserObject *object, void *address, CUhostFn callback,
                            unsigned int initial_refcount, unsigned int flags)
{
    HD_ENTER();
    HD_REQUIRE(object && callback && is_count(initial_refcount) &&
               flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    hd_user_object *made;
    HD_TRY(hd_user_object_create(callback, address, initial_refcount, &made));
    *object = HD_HANDLE(CUuserObject, made);
    return CUDA_SUCCESS;
}

CUresult cuUserObjectRetain(CUuserObject object, unsigned int count)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(user_object, found, object);
    HD_REQUIRE(is_count(count));
    found->count += count;
    found->program_count += count;
    return CUDA_SUCCESS;
}

CUresult cuUserObjectRelease(CUuserObject object, unsigned int count)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(user_object, found, object);
    HD_REQUIRE(is_count(count) && count <= found->program_count);
    found->program_count -= count;
    hd_user_object_release(found, count);
    return CUDA_SUCCESS;
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned int count,
                                 unsigned int flags)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(graph, holder, graph);
    HD_GRAPH_LOOK_UP(user_object, found, object);
    HD_REQUIRE(is_count(count) && !(flags & ~CU_GRAPH_USER_OBJECT_MOVE));
    return hd_user_object_give(found, holder, count, flags != 0);
}

CUresult cuGraphReleaseUserObject(CUgraph graph, CUuserObject object, unsigned int count)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(graph, holder, graph);
    HD_GRAPH_LOOK_UP(user_object, found, object);
    HD_REQUIRE(is_count(count));
    return hd_user_object_take_back(found, holder, count);
}
