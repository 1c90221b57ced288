#include "core/graph/lifetime.h"

#include "core/graph/memory.h"
#include "util/alloc.h"

static bool frees(const hd_node *node, const void *memory)
{
    return node->action.memory == memory && node->action.type == CU_GRAPH_NODE_TYPE_MEM_FREE;
}

/* An allocation is freed once: after its node in its own graph, or else in other graphs. */
static bool may_free(const hd_graph *graph, const hd_graph_memory *memory, const bool *reached)
{
    if (memory->freed_by_owner)
        return false;
    if (memory->owner != HD_HANDLE(CUgraph, graph))
        return !hd_graph_search(graph, frees, memory);
    return !memory->freed_elsewhere && reached[hd_graph_node(graph, memory->latest_node)->index];
}

static bool are_alike(const hd_graph_memory *a, const hd_graph_memory *b)
{
    return a->device == b->device && a->parameters.bytesize == b->parameters.bytesize &&
           !a->parameters.accessDescCount && !b->parameters.accessDescCount;
}

static void reuse_memory(const hd_graph *graph, hd_action *action, const bool *reached)
{
    for (size_t i = graph->node_count; i-- > 0;) {
        const hd_node *node = graph->nodes[i];
        hd_graph_memory *memory = node->action.memory;
        if (reached[i] && memory && memory->freed_by_owner &&
            memory->latest_node == HD_HANDLE(CUgraphNode, node) &&
            are_alike(memory, action->memory)) {
            hd_object_release(&action->memory->object);
            hd_object_retain(&memory->object);
            action->memory = memory;
            hd_graph_memory_reveal(memory->parameters.dptr);
            return;
        }
    }
}

CUresult hd_lifetime_plan(const hd_graph *graph, hd_action *action, const CUgraphNode *after,
                          size_t count)
{
    bool *reached = hd_calloc(graph->node_count + 1, sizeof *reached);
    CUresult status =
        reached ? hd_graph_mark_ancestors(graph, after, count, reached) : CUDA_ERROR_OUT_OF_MEMORY;
    if (!status && action->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
        reuse_memory(graph, action, reached);
    else if (!status && !may_free(graph, action->memory, reached))
        status = CUDA_ERROR_INVALID_VALUE;
    free(reached);
    return status;
}

void hd_lifetime_note(const hd_node *node)
{
    hd_graph_memory *memory = node->action.memory;
    bool allocates = node->action.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC;
    if (allocates)
        memory->owner = HD_HANDLE(CUgraph, node->graph);
    if (memory->owner == HD_HANDLE(CUgraph, node->graph)) {
        memory->latest_node = HD_HANDLE(CUgraphNode, node);
        memory->freed_by_owner = !allocates;
    } else {
        memory->freed_elsewhere = true;
    }
}
