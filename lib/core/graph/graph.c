#include "core/graph/graph.h"

#include "core/graph/condition.h"
#include "core/graph/lifetime.h"
#include "core/graph/user_object.h"
#include "util/alloc.h"

#include <string.h>

static void destroy_node(hd_object *object)
{
    hd_node *node = (hd_node *)object;
    hd_action_release(&node->action);
    free(node->before.items);
    free(node->after.items);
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
        discard(&graph->nodes[--graph->node_count]->object);
    while (graph->user_objects) {
        hd_graph_hold *hold = graph->user_objects;
        graph->user_objects = hold->next;
        hd_user_object_release((hd_user_object *)hold->object, hold->count);
        free(hold);
    }
    while (graph->conditions) {
        hd_graph_hold *hold = graph->conditions;
        graph->conditions = hold->next;
        hd_condition_leave((hd_condition *)hold->object);
        free(hold);
    }
}

static void destroy_graph(hd_object *object)
{
    hd_graph *graph = (hd_graph *)object;
    empty_graph(object);
    free(graph->nodes);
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
    if (with_handle)
        HD_TRY(hd_object_open(&graph->object));
    *made = graph;
    return CUDA_SUCCESS;
}

CUresult hd_graph_create(hd_graph **graph)
{
    return new_graph(true, graph);
}

void hd_graph_discard(hd_graph *graph)
{
    if (graph) {
        graph->parent = NULL;
        discard(&graph->object);
    }
}

/* Returns the array with room for one more item, or null. */
static void *with_room(void *items, size_t count, size_t *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    size_t larger = HD_MAX(2 * *capacity, 2);
    items = hd_realloc(items, larger * item_bytes);
    if (items)
        *capacity = larger;
    return items;
}

/* An empty node with no edges. It has a handle if its graph has. */
static CUresult new_node(hd_graph *graph, hd_node **made)
{
    hd_node **nodes =
        with_room(graph->nodes, graph->node_count, &graph->node_capacity, sizeof *nodes);
    if (!nodes)
        return CUDA_ERROR_OUT_OF_MEMORY;
    graph->nodes = nodes;
    hd_node *node = hd_calloc(1, sizeof *node);
    if (!node)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&node->object, &hd_node_type, NULL);
    node->action.type = CU_GRAPH_NODE_TYPE_EMPTY;
    if (graph->object.handle)
        HD_TRY(hd_object_open(&node->object));
    node->graph = graph;
    node->index = graph->node_count;
    *made = nodes[graph->node_count++] = node;
    return CUDA_SUCCESS;
}

static bool push_edge(hd_node_edges *edges, hd_node *node, CUgraphEdgeData data)
{
    hd_node_edge *items = with_room(edges->items, edges->count, &edges->capacity, sizeof *items);
    if (!items)
        return false;
    edges->items = items;
    items[edges->count++] = (hd_node_edge){node, data};
    return true;
}

static hd_node_edge *find_edge(const hd_node_edges *edges, const hd_node *node)
{
    for (size_t i = edges->count; i-- > 0;)
        if (edges->items[i].node == node)
            return &edges->items[i];
    return NULL;
}

static void drop_edge(hd_node_edges *edges, const hd_node *node)
{
    hd_node_edge *edge = find_edge(edges, node);
    if (edge)
        memmove(edge, edge + 1, (size_t)(edges->items + --edges->count - edge) * sizeof *edge);
}

const hd_node_edge *hd_node_edge_between(const hd_node *from, const hd_node *to)
{
    return from->after.count < to->before.count ? find_edge(&from->after, to)
                                                : find_edge(&to->before, from);
}

bool hd_edge_data_is_default(const CUgraphEdgeData *data)
{
    return !data || !memcmp(data, &(CUgraphEdgeData){0}, sizeof *data);
}

/* Only kernels have ports. Such an edge lets its target start early, which it need not do. */
static bool edge_is_valid(const hd_node *from, CUgraphNodeType to, const CUgraphEdgeData *data)
{
    if (hd_edge_data_is_default(data))
        return true;
    CUgraphEdgeData known = {.from_port = data->from_port, .type = data->type};
    if (memcmp(data, &known, sizeof known) != 0 || from->action.type != CU_GRAPH_NODE_TYPE_KERNEL ||
        data->from_port > CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER)
        return false;
    if (data->type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC)
        return to == CU_GRAPH_NODE_TYPE_KERNEL;
    return data->type == CU_GRAPH_DEPENDENCY_TYPE_DEFAULT &&
           data->from_port != CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC;
}

static CUresult connect_as(hd_node *from, hd_node *to, CUgraphNodeType type,
                           const CUgraphEdgeData *data)
{
    if (!from || !to || from == to || hd_node_edge_between(from, to) ||
        !edge_is_valid(from, type, data))
        return CUDA_ERROR_INVALID_VALUE;
    CUgraphEdgeData value = data ? *data : (CUgraphEdgeData){0};
    if (!push_edge(&from->after, to, value))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (!push_edge(&to->before, from, value)) {
        from->after.count--;
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    return CUDA_SUCCESS;
}

CUresult hd_node_connect(hd_node *from, hd_node *to, const CUgraphEdgeData *data)
{
    return to ? connect_as(from, to, to->action.type, data) : CUDA_ERROR_INVALID_VALUE;
}

void hd_node_disconnect(hd_node *from, hd_node *to)
{
    drop_edge(&from->after, to);
    drop_edge(&to->before, from);
}

hd_node *hd_graph_node(const hd_graph *graph, CUgraphNode handle)
{
    hd_node *node = HD_FIND(handle, hd_node_type);
    return node && node->graph == graph ? node : NULL;
}

void hd_node_swap_action(hd_node *node, hd_action *action)
{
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
    while (node->before.count)
        hd_node_disconnect(node->before.items[node->before.count - 1].node, node);
    while (node->after.count)
        hd_node_disconnect(node, node->after.items[node->after.count - 1].node);
    graph->memory_nodes -= node->action.memory != NULL;
    graph->node_count--;
    for (size_t i = node->index; i < graph->node_count; i++) {
        graph->nodes[i] = graph->nodes[i + 1];
        graph->nodes[i]->index = i;
    }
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
    if (action->memory)
        HD_TRY(hd_lifetime_plan(graph, action, after, count));
    hd_node *added;
    HD_TRY(new_node(graph, &added));
    for (size_t i = 0; i < count; i++) {
        CUresult status = connect_as(hd_graph_node(graph, after[i]), added, action->type,
                                     edges ? &edges[i] : NULL);
        if (status) {
            hd_graph_remove(added);
            return status;
        }
    }
    action->borrowed_body = false;
    hd_node_swap_action(added, action);
    if (added->action.memory)
        hd_lifetime_note(added);
    *node = added;
    return CUDA_SUCCESS;
}

CUresult hd_graph_mark_ancestors(const hd_graph *graph, const CUgraphNode *handles, size_t count,
                                 bool *reached)
{
    const hd_node **pending = hd_calloc(graph->node_count + 1, sizeof *pending);
    if (!pending)
        return CUDA_ERROR_OUT_OF_MEMORY;
    size_t depth = 0;
    for (size_t i = 0; i < count; i++) {
        const hd_node *node = hd_graph_node(graph, handles[i]);
        if (node && !reached[node->index]) {
            reached[node->index] = true;
            pending[depth++] = node;
        }
    }
    while (depth) {
        const hd_node_edges *before = &pending[--depth]->before;
        for (size_t i = 0; i < before->count; i++) {
            const hd_node *node = before->items[i].node;
            if (!reached[node->index]) {
                reached[node->index] = true;
                pending[depth++] = node;
            }
        }
    }
    free(pending);
    return CUDA_SUCCESS;
}

hd_node *hd_graph_search(const hd_graph *graph,
                         bool (*matches)(const hd_node *node, const void *key), const void *key)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        hd_node *node = graph->nodes[i], *found = matches(node, key) ? node : NULL;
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

CUresult hd_graph_hold_add(hd_graph_hold **holds, hd_object *object, uint64_t count)
{
    while (*holds && (*holds)->object != object)
        holds = &(*holds)->next;
    if (!*holds && !(*holds = hd_calloc(1, sizeof **holds)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    (*holds)->object = object;
    (*holds)->count += count;
    return CUDA_SUCCESS;
}

/* Kahn's algorithm, with `order` as its queue. */
static CUresult sort_nodes(hd_graph *graph)
{
    graph->order = hd_calloc(graph->node_count + 1, sizeof *graph->order);
    size_t *arrivals = graph->order ? hd_calloc(graph->node_count + 1, sizeof *arrivals) : NULL;
    if (!arrivals)
        return CUDA_ERROR_OUT_OF_MEMORY;
    size_t sorted = 0;
    for (size_t i = 0; i < graph->node_count; i++)
        if (graph->nodes[i]->before.count == 0)
            graph->order[sorted++] = graph->nodes[i];
    for (size_t i = 0; i < sorted; i++) {
        const hd_node_edges *after = &graph->order[i]->after;
        for (size_t j = 0; j < after->count; j++) {
            hd_node *next = after->items[j].node;
            if (++arrivals[next->index] == next->before.count)
                graph->order[sorted++] = next;
        }
    }
    free(arrivals);
    return sorted == graph->node_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult copy_node(hd_graph *copy, const hd_node *node, hd_copy_purpose purpose)
{
    hd_node *added;
    HD_TRY(new_node(copy, &added));
    added->origin = purpose == HD_GRAPH_REPLACE ? node->origin : node->object.handle;
    added->disabled = node->disabled;
    hd_action action;
    HD_TRY(hd_action_copy(&action, &node->action));
    CUresult status = CUDA_SUCCESS;
    for (uint32_t i = 0; i < action.body_count && !status; i++)
        status = hd_graph_copy(node->action.bodies[i], purpose, &action.bodies[i]);
    if (!status)
        hd_node_swap_action(added, &action);
    hd_action_release(&action);
    return status;
}

static CUresult fill_copy(hd_graph *copy, const hd_graph *graph, hd_copy_purpose purpose)
{
    for (size_t i = 0; i < graph->node_count; i++)
        HD_TRY(copy_node(copy, graph->nodes[i], purpose));
    for (size_t i = 0; i < graph->node_count; i++) {
        const hd_node_edges *before = &graph->nodes[i]->before;
        for (size_t j = 0; j < before->count; j++)
            HD_TRY(hd_node_connect(copy->nodes[before->items[j].node->index], copy->nodes[i],
                                   &before->items[j].data));
    }
    for (const hd_graph_hold *hold = graph->user_objects; hold; hold = hold->next) {
        HD_TRY(hd_graph_hold_add(&copy->user_objects, hold->object, hold->count));
        ((hd_user_object *)hold->object)->count += hold->count;
    }
    /* A clone cannot have conditional nodes, so it has no use for conditions. */
    if (purpose == HD_GRAPH_CLONE)
        return CUDA_SUCCESS;
    for (const hd_graph_hold *hold = graph->conditions; hold; hold = hold->next)
        HD_TRY(hd_condition_join((hd_condition *)hold->object, copy));
    return sort_nodes(copy);
}

CUresult hd_graph_copy(const hd_graph *graph, hd_copy_purpose purpose, hd_graph **copy)
{
    hd_graph *made;
    HD_TRY(new_graph(purpose == HD_GRAPH_CLONE, &made));
    CUresult status = fill_copy(made, graph, purpose);
    if (status)
        hd_graph_discard(made);
    else
        *copy = made;
    return status;
}
