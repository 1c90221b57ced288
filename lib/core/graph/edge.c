#include "core/graph/edge.h"

#include "util/alloc.h"

#include <string.h>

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

hd_node_edge *hd_edge_between(hd_node *from, hd_node *to)
{
    const hd_node_pair ends = {from, to};
    return hd_map_get_text(&to->graph->edges, (const char *)&ends, sizeof ends);
}

CUresult hd_edge_create(hd_node *from, hd_node *to, CUgraphEdgeData data)
{
    hd_graph *graph = to->graph;
    hd_node_edge *edge = hd_malloc(sizeof *edge);
    if (!edge)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *edge = (hd_node_edge){.ends = {from, to}, .data = data};
    if (graph->object.handle &&
        !hd_map_put_text(&graph->edges, (const char *)&edge->ends, sizeof edge->ends, edge)) {
        free(edge);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    hd_list_append(&from->after.list, &edge->leaving);
    hd_list_append(&to->before.list, &edge->arriving);
    from->after.count++;
    graph->root_count -= to->before.count++ == 0;
    return CUDA_SUCCESS;
}

CUresult hd_node_connect(hd_node *from, hd_node *to, CUgraphNodeType type,
                         const CUgraphEdgeData *data)
{
    if (!from || !to || from == to || hd_edge_between(from, to) || !edge_is_valid(from, type, data))
        return CUDA_ERROR_INVALID_VALUE;
    return hd_edge_create(from, to, data ? *data : (CUgraphEdgeData){0});
}

void hd_edge_remove(hd_node_edge *edge)
{
    if (!edge)
        return;
    hd_graph *graph = edge->ends.to->graph;
    hd_map_remove_text(&graph->edges, (const char *)&edge->ends, sizeof edge->ends);
    hd_list_remove(&edge->leaving);
    hd_list_remove(&edge->arriving);
    edge->ends.from->after.count--;
    graph->root_count += --edge->ends.to->before.count == 0;
    free(edge);
}

void hd_node_isolate(hd_node *node)
{
    for (hd_list *link; (link = hd_list_pop(&node->before.list));)
        hd_edge_remove(HD_CONTAINER(link, hd_node_edge, arriving));
    for (hd_list *link; (link = hd_list_pop(&node->after.list));)
        hd_edge_remove(HD_CONTAINER(link, hd_node_edge, leaving));
}

void hd_ancestry_add(hd_ancestry *search, hd_node *node)
{
    static uint64_t last_id;
    if (!search->id)
        search->id = ++last_id;
    if (!node || node->found_by == search->id)
        return;
    node->found_by = search->id;
    node->next_found = NULL;
    *(search->first ? &search->last->next_found : &search->first) = node;
    search->last = node;
}

bool hd_ancestry_includes(hd_ancestry *search, const hd_node *node)
{
    while (search->first && node->found_by != search->id) {
        const hd_node *later = search->first;
        search->first = later->next_found;
        HD_FOR_EDGES_IN (edge, later)
            hd_ancestry_add(search, edge->ends.from);
    }
    return search->id && node->found_by == search->id;
}
