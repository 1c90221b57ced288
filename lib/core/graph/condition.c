#include "core/graph/condition.h"

#include "core/graph/graph.h"
#include "util/alloc.h"

typedef struct hd_condition_hold {
    struct hd_condition_hold *next;
    hd_condition *condition;
} hd_condition_hold;

static void destroy_condition(hd_object *object)
{
    free(object);
}

const hd_object_type hd_condition_type = {.destroy = destroy_condition};

static CUresult add_hold(hd_graph *graph, hd_condition *condition)
{
    hd_condition_hold *hold = hd_malloc(sizeof *hold);
    if (!hold)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *hold = (hd_condition_hold){graph->conditions, condition};
    graph->conditions = hold;
    condition->graphs++;
    return CUDA_SUCCESS;
}

CUresult hd_condition_create(hd_graph *graph, CUcontext context, uint32_t initial, bool resets,
                             hd_condition **condition)
{
    hd_condition *made = hd_calloc(1, sizeof *made);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&made->object, &hd_condition_type, NULL);
    made->context = context;
    made->graph = HD_HANDLE(CUgraph, graph);
    made->value = made->initial = initial;
    made->resets = resets;
    HD_TRY(hd_object_open(&made->object));
    CUresult status = add_hold(graph, made);
    if (status)
        hd_object_close(&made->object);
    else
        *condition = made;
    return status;
}

CUresult hd_conditions_copy(hd_graph *copy, const hd_graph *graph)
{
    for (const hd_condition_hold *hold = graph->conditions; hold; hold = hold->next)
        HD_TRY(add_hold(copy, hold->condition));
    return CUDA_SUCCESS;
}

void hd_conditions_drop(hd_graph *graph)
{
    while (graph->conditions) {
        hd_condition_hold *hold = graph->conditions;
        graph->conditions = hold->next;
        if (--hold->condition->graphs == 0)
            hd_object_close(&hold->condition->object);
        free(hold);
    }
}

static bool is_used(const hd_condition *condition)
{
    return HD_FIND(condition->node, hd_node_type) != NULL;
}

CUresult hd_condition_check_use(const hd_condition *condition, const hd_graph *graph)
{
    while (HD_HANDLE(CUgraph, graph) != condition->graph && graph->parent)
        graph = graph->parent->graph;
    return HD_HANDLE(CUgraph, graph) == condition->graph && !is_used(condition)
               ? CUDA_SUCCESS
               : CUDA_ERROR_INVALID_VALUE;
}

bool hd_conditions_all_used(const hd_graph *graph)
{
    for (const hd_condition_hold *hold = graph->conditions; hold; hold = hold->next)
        if (!is_used(hold->condition))
            return false;
    HD_FOR_NODES (node, graph)
        for (uint32_t body = 0; body < node->action.body_count; body++)
            if (!hd_conditions_all_used(node->action.bodies[body]))
                return false;
    return true;
}

void hd_conditions_reset(const hd_graph *graph)
{
    for (const hd_condition_hold *hold = graph->conditions; hold; hold = hold->next)
        if (hold->condition->resets)
            hold->condition->value = hold->condition->initial;
    HD_FOR_NODES (node, graph)
        for (uint32_t body = 0; body < node->action.body_count; body++)
            hd_conditions_reset(node->action.bodies[body]);
}

bool hd_graph_set_condition(uint64_t handle, uint32_t value)
{
    /* The running launch keeps its graph, and so its conditions, alive. */
    hd_condition *condition = hd_object_find(handle, &hd_condition_type);
    if (condition)
        condition->value = value;
    return condition != NULL;
}
