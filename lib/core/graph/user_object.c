#include "core/graph/user_object.h"

#include "util/alloc.h"

/* A graph's references to one object. */
typedef struct hold {
    hd_list link;
    hd_user_object *object;
    uint64_t count;
} hold;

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

static CUresult add_hold(hd_graph *graph, hd_user_object *object, uint64_t count)
{
    hold *held = hd_map_get(&graph->holds, (uintptr_t)object);
    if (!held) {
        held = hd_calloc(1, sizeof *held);
        if (!held || !hd_map_put(&graph->holds, (uintptr_t)object, held)) {
            free(held);
            return CUDA_ERROR_OUT_OF_MEMORY;
        }
        held->object = object;
        hd_list_append(&graph->user_objects, &held->link);
    }
    held->count += count;
    return CUDA_SUCCESS;
}

CUresult hd_user_object_give(hd_user_object *object, hd_graph *graph, uint32_t count, bool move)
{
    if (move && count > object->program_count)
        return CUDA_ERROR_INVALID_VALUE;
    HD_TRY(add_hold(graph, object, count));
    if (move)
        object->program_count -= count;
    else
        object->count += count;
    return CUDA_SUCCESS;
}

CUresult hd_user_object_take_back(hd_user_object *object, hd_graph *graph, uint32_t count)
{
    hold *held = hd_map_get(&graph->holds, (uintptr_t)object);
    if (!held || held->count < count)
        return CUDA_ERROR_INVALID_VALUE;
    held->count -= count;
    if (held->count == 0) {
        hd_list_remove(&held->link);
        free(hd_map_remove(&graph->holds, (uintptr_t)object));
    }
    hd_user_object_release(object, count);
    return CUDA_SUCCESS;
}

CUresult hd_user_objects_copy(hd_graph *copy, const hd_graph *graph)
{
    HD_FOR_ITEMS (hold, link, held, &graph->user_objects) {
        HD_TRY(add_hold(copy, held->object, held->count));
        held->object->count += held->count;
    }
    return CUDA_SUCCESS;
}

void hd_user_objects_drop(hd_graph *graph)
{
    for (hd_list *link; (link = hd_list_pop(&graph->user_objects));) {
        hold *held = HD_CONTAINER(link, hold, link);
        hd_user_object_release(held->object, held->count);
        free(held);
    }
    hd_map_free(&graph->holds);
}
