#include "core/graph/user_object.h"

#include "util/alloc.h"

static void run_destructor(hd_deferred *call)
{
    hd_user_object *object = HD_CONTAINER(call, hd_user_object, destruction);
    object->destructor(object->data);
    free(object);
}

static void destroy_user_object(hd_object *base)
{
    hd_user_object *object = (hd_user_object *)base;
    if (object->destructor)
        hd_after_unlock(&object->destruction, run_destructor);
    else
        free(object);
}

const hd_object_type hd_user_object_type = {.destroy = destroy_user_object};

CUresult hd_user_object_create(CUhostFn destructor, void *data, uint32_t count,
                               hd_user_object **object)
{
    hd_user_object *made = hd_calloc(1, sizeof *made);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&made->object, &hd_user_object_type, NULL);
    HD_TRY(hd_object_open(&made->object));
    /* Only now: a failed creation leaves the resource with the program. */
    made->destructor = destructor;
    made->data = data;
    made->count = made->program_count = count;
    *object = made;
    return CUDA_SUCCESS;
}

void hd_user_object_release(hd_user_object *object, uint64_t count)
{
    object->count -= count;
    if (object->count == 0)
        hd_object_close(&object->object);
}

CUresult hd_user_object_give(hd_user_object *object, hd_graph *graph, uint32_t count, bool move)
{
    if (move && count > object->program_count)
        return CUDA_ERROR_INVALID_VALUE;
    HD_TRY(hd_graph_hold_add(&graph->user_objects, &object->object, count));
    if (move)
        object->program_count -= count;
    else
        object->count += count;
    return CUDA_SUCCESS;
}

CUresult hd_user_object_take_back(hd_user_object *object, hd_graph *graph, uint32_t count)
{
    hd_graph_hold **link = &graph->user_objects;
    while (*link && (*link)->object != &object->object)
        link = &(*link)->next;
    hd_graph_hold *hold = *link;
    if (!hold || hold->count < count)
        return CUDA_ERROR_INVALID_VALUE;
    hold->count -= count;
    if (hold->count == 0) {
        *link = hold->next;
        free(hold);
    }
    hd_user_object_release(object, count);
    return CUDA_SUCCESS;
}
