#include "core/graph/condition.h"

#include "core/graph/graph.h"
#include "util/alloc.h"

static void destroy_condition(hd_object *object)
{
    free(object);
}

const hd_object_type hd_condition_type = {.destroy = destroy_condition};

CUresult hd_condition_create(hd_graph *graph, CUcontext context, uint32_t initial, bool resets,
                             hd_condition **condition)
{
    hd_condition *made = hd_calloc(1, sizeof *made);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&made->object, &hd_condition_type, NULL);
    made->context = context;
    made->value = made->initial = initial;
    made->resets = resets;
    HD_TRY(hd_object_open(&made->object));
    CUresult status = hd_condition_join(made, graph);
    if (status)
        hd_object_close(&made->object);
    else
        *condition = made;
    return status;
}

CUresult hd_condition_join(hd_condition *condition, hd_graph *graph)
{
    HD_TRY(hd_graph_hold_add(&graph->conditions, &condition->object, 1));
    condition->graphs++;
    return CUDA_SUCCESS;
}

void hd_condition_leave(hd_condition *condition)
{
    if (--condition->graphs == 0)
        hd_object_close(&condition->object);
}

static bool uses(const hd_node *node, const void *condition)
{
    return node->action.condition == condition;
}

CUresult hd_condition_check_use(const hd_condition *condition, const hd_graph *graph)
{
    bool in_scope = false;
    for (;; graph = graph->parent->graph) {
        for (const hd_graph_hold *hold = graph->conditions; hold; hold = hold->next)
            in_scope |= hold->object == &condition->object;
        if (!graph->parent)
            break;
    }
    return in_scope && !hd_graph_search(graph, uses, condition) ? CUDA_SUCCESS
                                                                : CUDA_ERROR_INVALID_VALUE;
}

bool hd_conditions_all_used(const hd_graph *graph)
{
    for (const hd_graph_hold *hold = graph->conditions; hold; hold = hold->next)
        if (!hd_graph_search(graph, uses, hold->object))
            return false;
    for (size_t i = 0; i < graph->node_count; i++)
        for (uint32_t body = 0; body < graph->nodes[i]->action.body_count; body++)
            if (!hd_conditions_all_used(graph->nodes[i]->action.bodies[body]))
                return false;
    return true;
}

void hd_conditions_reset(const hd_graph *graph)
{
    for (const hd_graph_hold *hold = graph->conditions; hold; hold = hold->next) {
        hd_condition *condition = (hd_condition *)hold->object;
        if (condition->resets)
            condition->value = condition->initial;
    }
    for (size_t i = 0; i < graph->node_count; i++)
        for (uint32_t body = 0; body < graph->nodes[i]->action.body_count; body++)
            hd_conditions_reset(graph->nodes[i]->action.bodies[body]);
}

bool hd_graph_set_condition(uint64_t handle, uint32_t value)
{
    /* The running launch keeps its graph, and so its conditions, alive. */
    hd_condition *condition = hd_object_find(handle, &hd_condition_type);
    if (condition)
        condition->value = value;
    return condition != NULL;
}
