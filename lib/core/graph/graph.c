#include "core/graph/graph.h"

#include "core/graph/condition.h"
#include "core/graph/edge.h"
#include "core/graph/user_object.h"
#include "util/alloc.h"

static void destroy_node(hd_object *object)
{
    hd_node *node = (hd_node *)object;
    hd_action_release(&node->action);
    hd_clock_clear(&node->lifetime.follows);
    free(node);
}

const hd_object_type hd_node_type = {.destroy = destroy_node};

static void discard(hd_object *object)
{
    if (object->handle)
        hd_object_close(object);
    else
        hd_object_release(object);
}

static void empty_graph(hd_object *object)
{
    hd_graph *graph = (hd_graph *)object;
    while (graph->node_count)
        hd_graph_remove(HD_CONTAINER(graph->nodes.previous, hd_node, link));
    hd_user_objects_drop(graph);
    hd_conditions_drop(graph);
}

static void destroy_graph(hd_object *object)
{
    hd_graph *graph = (hd_graph *)object;
    empty_graph(object);
    hd_map_free(&graph->edges);
    hd_map_free(&graph->nodes_by_origin);
    hd_lifetimes_free(&graph->lifetimes);
    hd_command_release(graph->last_use);
    free(graph->order);
    free(graph);
}

const hd_object_type hd_graph_type = {.close = empty_graph, .destroy = destroy_graph};

static CUresult new_graph(bool with_handle, hd_graph **made)
{
    hd_graph *graph = hd_calloc(1, sizeof *graph);
    if (!graph)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&graph->object, &hd_graph_type, NULL);
    hd_list_init(&graph->nodes);
    hd_list_init(&graph->user_objects);
    if (with_handle)
        HD_TRY(hd_object_open(&graph->object));
    *made = graph;
    return CUDA_SUCCESS;
}

CUresult hd_graph_create(hd_graph **graph)
{
    return new_graph(true, graph);
}

CUresult hd_graph_create_private(hd_graph **graph)
{
    return new_graph(false, graph);
}

void hd_graph_discard(hd_graph *graph)
{
    if (graph) {
        graph->parent = NULL;
        discard(&graph->object);
    }
}

CUresult hd_node_create(hd_graph *graph, hd_node **node)
{
    hd_assert_locked();
    hd_node *made = hd_calloc(1, sizeof *made);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&made->object, &hd_node_type, NULL);
    made->action.type = CU_GRAPH_NODE_TYPE_EMPTY;
    if (graph->object.handle)
        HD_TRY(hd_object_open(&made->object));
    made->graph = graph;
    made->index = graph->node_count++;
    graph->root_count++;
    hd_list_init(&made->before.list);
    hd_list_init(&made->after.list);
    hd_list_append(&graph->nodes, &made->link);
    *node = made;
    return CUDA_SUCCESS;
}

void hd_graph_number_nodes(const hd_graph *graph)
{
    size_t count = 0;
    HD_FOR_NODES (node, graph)
        node->index = count++;
}

hd_node *hd_graph_node(const hd_graph *graph, CUgraphNode handle)
{
    hd_node *node = HD_FIND(handle, hd_node_type);
    return node && node->graph == graph ? node : NULL;
}

void hd_node_swap_action(hd_node *node, hd_action *action)
{
    hd_assert_locked();
    hd_action old = node->action;
    node->action = *action;
    *action = old;
    node->graph->memory_nodes += node->action.memory != NULL;
    node->graph->memory_nodes -= old.memory != NULL;
    for (uint32_t i = 0; i < node->action.body_count; i++)
        node->action.bodies[i]->parent = node;
}

void hd_graph_remove(hd_node *node)
{
    hd_graph *graph = node->graph;
    hd_node_isolate(node);
    hd_list_remove(&node->link);
    hd_map_remove(&graph->nodes_by_origin, node->origin);
    graph->memory_nodes -= node->action.memory != NULL;
    graph->node_count--;
    graph->root_count--;
    discard(&node->object);
}

static bool is_barred_from_bodies(const hd_node *node, const void *key)
{
    (void)key;
    return !hd_action_suits_body(&node->action);
}

CUresult hd_graph_check_placement(const hd_graph *graph, const hd_action *action)
{
    if (graph->parent && action->memory)
        return CUDA_ERROR_NOT_SUPPORTED;
    for (const hd_graph *outer = graph; outer;
         outer = outer->parent ? outer->parent->graph : NULL) {
        const hd_graph *child = action->type == CU_GRAPH_NODE_TYPE_GRAPH ? action->bodies[0] : NULL;
        if (child == outer)
            return CUDA_ERROR_INVALID_VALUE;
        if (outer->parent && outer->parent->action.condition &&
            (!hd_action_suits_body(action) ||
             (child && hd_graph_search(child, is_barred_from_bodies, NULL))))
            return CUDA_ERROR_NOT_SUPPORTED;
    }
    return action->condition ? hd_condition_check_use(action->condition, graph) : CUDA_SUCCESS;
}

CUresult hd_graph_add(hd_graph *graph, hd_action *action, const CUgraphNode *after,
                      const CUgraphEdgeData *edges, size_t count, hd_node **node)
{
    if (count && !after)
        return CUDA_ERROR_INVALID_VALUE;
    HD_TRY(hd_graph_check_placement(graph, action));
    hd_node *added;
    HD_TRY(hd_node_create(graph, &added));
    CUresult status = CUDA_SUCCESS;
    for (size_t i = 0; i < count && !status; i++)
        status = hd_node_connect(hd_graph_node(graph, after[i]), added, action->type,
                                 edges ? &edges[i] : NULL);
    if (!status)
        status = hd_lifetime_add_node(added, action);
    if (status) {
        hd_graph_remove(added);
        return status;
    }
    if (action->condition)
        action->condition->node = HD_HANDLE(CUgraphNode, added);
    action->borrowed_body = false;
    hd_node_swap_action(added, action);
    *node = added;
    return CUDA_SUCCESS;
}

hd_node *hd_graph_search(const hd_graph *graph,
                         bool (*matches)(const hd_node *node, const void *key), const void *key)
{
    HD_FOR_NODES (node, graph) {
        hd_node *found = matches(node, key) ? node : NULL;
        for (uint32_t body = 0; !found && body < node->action.body_count; body++)
            found = hd_graph_search(node->action.bodies[body], matches, key);
        if (found)
            return found;
    }
    return NULL;
}

static bool has_own_state(const hd_node *node, const void *key)
{
    (void)key;
    return node->action.memory || node->action.condition;
}

bool hd_graph_is_unique(const hd_graph *graph)
{
    return hd_graph_search(graph, has_own_state, NULL) != NULL;
}
