/* Graphs as a whole, and their edges. */
#include "core/graph/condition.h"
#include "core/graph/edge.h"
#include "cuda/graph/lookup.h"
#include "util/descriptor.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

CUresult cuGraphCreate(CUgraph *graph, unsigned int flags)
{
    HD_ENTER();
    HD_REQUIRE(graph && flags == 0);
    hd_graph *made;
    HD_TRY(hd_graph_create(&made));
    *graph = HD_HANDLE(CUgraph, made);
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(graph, found, graph);
    HD_REQUIRE(!found->parent);
    HD_REQUIRE_OR(!found->capturing, CUDA_ERROR_ILLEGAL_STATE);
    hd_graph_discard(found);
    return CUDA_SUCCESS;
}

CUresult cuGraphClone(CUgraph *clone, CUgraph original)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(graph, found, original);
    HD_REQUIRE(clone);
    HD_REQUIRE_OR(!hd_graph_is_unique(found), CUDA_ERROR_NOT_SUPPORTED);
    hd_graph *made;
    HD_TRY(hd_graph_copy(found, HD_GRAPH_CLONE, &made));
    *clone = HD_HANDLE(CUgraph, made);
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeFindInClone(CUgraphNode *node, CUgraphNode original, CUgraph graph)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(graph, clone, graph);
    HD_GRAPH_LOOK_UP(node, wanted, original);
    const hd_node *found = hd_graph_find_clone(clone, wanted);
    HD_REQUIRE(node && found);
    *node = HD_HANDLE(CUgraphNode, found);
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(node, found, node);
    HD_REQUIRE(type);
    *type = found->action.type;
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroyNode(CUgraphNode node)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(node, found, node);
    HD_REQUIRE(!found->graph->memory_nodes);
    HD_REQUIRE_OR(!found->graph->capturing, CUDA_ERROR_ILLEGAL_STATE);
    hd_graph_remove(found);
    return CUDA_SUCCESS;
}

/* The answer to a query. With no arrays it only counts; otherwise it fills in as many entries as
 * `*count` allows, and clears those left over. */
typedef struct listing {
    CUgraphNode *first, *second;
    CUgraphEdgeData *data;
    size_t *count;
    size_t total, filled;
    bool lossy; /* it has left out an edge's data */
} listing;

static bool wants_more(const listing *list)
{
    return list->first && list->filled < HD_MIN(*list->count, list->total);
}

static void list_entry(listing *list, const hd_node *first, const hd_node *second,
                       const CUgraphEdgeData *data)
{
    const size_t at = list->filled++;
    list->first[at] = first ? HD_HANDLE(CUgraphNode, first) : NULL;
    if (list->second)
        list->second[at] = second ? HD_HANDLE(CUgraphNode, second) : NULL;
    if (list->data)
        list->data[at] = data ? *data : (CUgraphEdgeData){0};
    else
        list->lossy |= !hd_edge_data_is_default(data);
}

static CUresult finish_listing(listing *list)
{
    const size_t reported = list->first ? list->filled : list->total;
    while (list->first && list->filled < *list->count)
        list_entry(list, NULL, NULL, NULL);
    *list->count = reported;
    return list->lossy ? CUDA_ERROR_LOSSY_QUERY : CUDA_SUCCESS;
}

/* Lists a node's edges by their other ends, or with `second` by both. */
static void list_edges_in(listing *list, const hd_node *node)
{
    HD_FOR_EDGES_IN (edge, node) {
        if (!wants_more(list))
            break;
        list_entry(list, edge->ends.from, node, &edge->data);
    }
}

static void list_edges_out(listing *list, const hd_node *node)
{
    HD_FOR_EDGES_OUT (edge, node) {
        if (!wants_more(list))
            break;
        list_entry(list, edge->ends.to, node, &edge->data);
    }
}

static CUresult list_nodes(CUgraph graph, bool roots_only, CUgraphNode *nodes, size_t *count)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(graph, found, graph);
    HD_REQUIRE(count);
    listing list = {.first = nodes,
                    .count = count,
                    .total = roots_only ? found->root_count : found->node_count};
    HD_FOR_NODES (node, found) {
        if (!wants_more(&list))
            break;
        if (!roots_only || node->before.count == 0)
            list_entry(&list, node, NULL, NULL);
    }
    return finish_listing(&list);
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *node_count)
{
    return list_nodes(graph, false, nodes, node_count);
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode *root_nodes, size_t *root_node_count)
{
    return list_nodes(graph, true, root_nodes, root_node_count);
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *edges,
                         size_t *edge_count)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(graph, found, graph);
    HD_REQUIRE(edge_count && !from == !to && (from || !edges));
    listing list = {.first = from,
                    .second = to,
                    .data = edges,
                    .count = edge_count,
                    .total = found->edges.count};
    HD_FOR_NODES (node, found) {
        if (!wants_more(&list))
            break;
        list_edges_in(&list, node);
    }
    return finish_listing(&list);
}

static CUresult list_neighbours(CUgraphNode node, bool later, CUgraphNode *nodes,
                                CUgraphEdgeData *data, size_t *count)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(node, found, node);
    HD_REQUIRE(count && (nodes || !data));
    listing list = {.first = nodes,
                    .data = data,
                    .count = count,
                    .total = later ? found->after.count : found->before.count};
    (later ? list_edges_out : list_edges_in)(&list, found);
    return finish_listing(&list);
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode *after, CUgraphEdgeData *edges,
                                    size_t *dependency_count)
{
    return list_neighbours(node, false, after, edges, dependency_count);
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode *dependents,
                                      CUgraphEdgeData *edges, size_t *dependent_node_count)
{
    return list_neighbours(node, true, dependents, edges, dependent_node_count);
}

static hd_node_edge *find_edge(const hd_graph *graph, CUgraphNode from, CUgraphNode to)
{
    hd_node *source = hd_graph_node(graph, from), *target = hd_graph_node(graph, to);
    return source && target ? hd_edge_between(source, target) : NULL;
}

CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                const CUgraphEdgeData *edges, size_t dependency_count)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(graph, found, graph);
    HD_REQUIRE(dependency_count == 0 || (from && to));
    for (size_t i = 0; i < dependency_count; i++) {
        hd_node *target = hd_graph_node(found, to[i]);
        CUresult status = target ? hd_node_connect(hd_graph_node(found, from[i]), target,
                                                   target->action.type, edges ? &edges[i] : NULL)
                                 : CUDA_ERROR_INVALID_VALUE;
        if (status) {
            while (i-- > 0)
                hd_edge_remove(find_edge(found, from[i], to[i]));
            return status;
        }
    }
    for (size_t i = 0; i < dependency_count; i++)
        hd_lifetime_add_edge(hd_graph_node(found, from[i]), hd_graph_node(found, to[i]));
    return CUDA_SUCCESS;
}

CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                   const CUgraphEdgeData *edges, size_t dependency_count)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(graph, found, graph);
    HD_REQUIRE(dependency_count == 0 || (from && to && !found->memory_nodes));
    for (size_t i = 0; i < dependency_count; i++) {
        const hd_node_edge *edge = find_edge(found, from[i], to[i]);
        HD_REQUIRE(edge);
        HD_REQUIRE(edges ? !memcmp(&edge->data, &edges[i], sizeof edge->data)
                         : hd_edge_data_is_default(&edge->data));
    }
    for (size_t i = 0; i < dependency_count; i++)
        hd_edge_remove(find_edge(found, from[i], to[i]));
    return CUDA_SUCCESS;
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle *handle, CUgraph graph,
                                        CUcontext context, unsigned int default_launch_value,
                                        unsigned int flags)
{
    HD_ENTER();
    hd_context *owner;
    HD_TRY(hd_context_find_or_current(context, &owner));
    HD_GRAPH_LOOK_UP(graph, found, graph);
    HD_REQUIRE(handle && !(flags & ~CU_GRAPH_COND_ASSIGN_DEFAULT));
    hd_condition *condition;
    HD_TRY(hd_condition_create(found, owner->handle, flags ? default_launch_value : 0, flags != 0,
                               &condition));
    *handle = condition->object.handle;
    return CUDA_SUCCESS;
}

static CUresult print_graph(CUgraph graph, unsigned int flags, hd_text *text)
{
    HD_ENTER();
    HD_GRAPH_LOOK_UP(graph, found, graph);
    hd_graph_print(found, flags, text);
    return text->failed ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

static CUresult write_file(const char *path, const hd_text *text)
{
    int fd = hd_open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (fd < 0)
        return CUDA_ERROR_OPERATING_SYSTEM;
    bool written = hd_write_all(fd, text->data, text->length);
    return close(fd) == 0 && written ? CUDA_SUCCESS : CUDA_ERROR_OPERATING_SYSTEM;
}

CUresult cuGraphDebugDotPrint(CUgraph graph, const char *path, unsigned int flags)
{
    hd_text text = {0};
    CUresult status = print_graph(graph, flags, &text);
    if (!status)
        status = path ? write_file(path, &text) : CUDA_ERROR_INVALID_VALUE;
    hd_text_free(&text);
    return status;
}
