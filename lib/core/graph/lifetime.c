/* Both questions here ask whether one memory node follows another, and searching the graph each
 * time would be quadratic. So memory nodes are strung into chains, in which each follows the one
 * before, and every node keeps a vector clock over the chains. A captured stream makes one chain.
 *
 * Nothing can be removed from a graph with memory nodes, so a clock never says too much. It may say
 * too little: an edge that is added later reaches its target's clock, but not those of the nodes
 * already after that. Then a chance of reuse is missed, and a free is checked by searching. */
#include "core/graph/lifetime.h"

#include "core/graph/edge.h"
#include "core/graph/memory.h"
#include "util/alloc.h"

/* Beyond its own chain, an allocation looks at this many of the latest like frees. */
enum { MOST_CANDIDATES = 64 };

/* A free node lies on two shelves: that of its chain, and that of all chains. */
enum { OWN_CHAIN, ALL_CHAINS, SHELVES };

/* It has no padding, as it is compared as bytes. */
typedef struct shelf_key {
    uint64_t device, bytes, chain;
} shelf_key;

typedef struct shelf {
    shelf_key key;
    hd_list nodes; /* oldest first */
} shelf;

void hd_lifetimes_free(hd_graph_lifetimes *lifetimes)
{
    for (size_t i = 0; i < lifetimes->shelves.capacity; i++)
        free(lifetimes->shelves.slots[i].value);
    hd_map_free(&lifetimes->shelves);
    hd_map_free(&lifetimes->foreign_frees);
}

static void inherit_latest(hd_node_lifetime *later, const hd_node_lifetime *earlier)
{
    if (earlier->latest_memory &&
        (!later->latest_memory || later->latest_memory->lifetime.is_continued))
        later->latest_memory = earlier->latest_memory;
}

void hd_lifetime_add_edge(const hd_node *from, hd_node *to)
{
    /* If memory runs out, the clock only says too little. */
    hd_clock_join(&to->lifetime.follows, from->lifetime.follows);
    inherit_latest(&to->lifetime, &from->lifetime);
}

/* Takes in the `count` edges after `*link`. It goes by halves, as joining costs what the clocks
 * differ by, and a running total would differ more and more from each next one. */
static bool join_edges(hd_node *node, const hd_list **link, size_t count, hd_clock **clock)
{
    if (count == 1) {
        *link = (*link)->next;
        const hd_node *from = HD_CONTAINER(*link, hd_node_edge, arriving)->ends.from;
        inherit_latest(&node->lifetime, &from->lifetime);
        return hd_clock_join(clock, from->lifetime.follows);
    }
    hd_clock *second = NULL;
    const bool joined = join_edges(node, link, count / 2, clock) &&
                        join_edges(node, link, count - count / 2, &second) &&
                        hd_clock_join(clock, second);
    hd_clock_clear(&second);
    return joined;
}

static bool is_known_to_follow(const hd_node *node, const hd_node *memory_node)
{
    return hd_clock_get(node->lifetime.follows, memory_node->lifetime.chain) >=
           memory_node->lifetime.place;
}

static bool follows(hd_node *node, const hd_node *memory_node)
{
    if (is_known_to_follow(node, memory_node))
        return true;
    hd_ancestry search = {0};
    hd_ancestry_add(&search, node);
    return hd_ancestry_includes(&search, memory_node);
}

static shelf_key key_of(const hd_node *node, const hd_graph_memory *memory, int which)
{
    return (shelf_key){memory->device->info.ordinal, memory->parameters.bytesize,
                       which == OWN_CHAIN ? node->lifetime.chain : 0};
}

static shelf *find_shelf(const hd_graph *graph, shelf_key key)
{
    return hd_map_get_text(&graph->lifetimes.shelves, (const char *)&key, sizeof key);
}

static shelf *make_shelf(hd_graph *graph, shelf_key key)
{
    shelf *found = find_shelf(graph, key);
    if (found || !(found = hd_malloc(sizeof *found)))
        return found;
    found->key = key;
    hd_list_init(&found->nodes);
    if (hd_map_put_text(&graph->lifetimes.shelves, (const char *)&found->key, sizeof key, found))
        return found;
    free(found);
    return NULL;
}

static CUresult shelve(hd_node *node, const hd_graph_memory *memory)
{
    shelf *shelves[SHELVES];
    for (int which = 0; which < SHELVES; which++)
        if (!(shelves[which] = make_shelf(node->graph, key_of(node, memory, which))))
            return CUDA_ERROR_OUT_OF_MEMORY;
    for (int which = 0; which < SHELVES; which++)
        hd_list_append(&shelves[which]->nodes, &node->lifetime.shelved[which]);
    return CUDA_SUCCESS;
}

static hd_node *find_earlier_free(const hd_node *node, const hd_graph_memory *memory)
{
    for (int which = 0; which < SHELVES; which++) {
        shelf *like = find_shelf(node->graph, key_of(node, memory, which));
        hd_list *link = like ? like->nodes.previous : NULL;
        for (int tried = 0; like && link != &like->nodes && tried < MOST_CANDIDATES; tried++) {
            hd_node *candidate = HD_CONTAINER(link - which, hd_node, lifetime.shelved);
            if (is_known_to_follow(node, candidate))
                return candidate;
            link = link->previous;
        }
    }
    return NULL;
}

static void add_allocation(const hd_node *node, hd_action *action)
{
    hd_node *freer =
        action->memory->parameters.accessDescCount ? NULL : find_earlier_free(node, action->memory);
    if (freer) {
        for (int which = 0; which < SHELVES; which++)
            hd_list_remove(&freer->lifetime.shelved[which]);
        hd_object_release(&action->memory->object);
        action->memory = freer->action.memory;
        hd_object_retain(&action->memory->object);
        hd_graph_memory_reveal(action->memory->parameters.dptr);
    }
    action->memory->owner = HD_HANDLE(CUgraph, node->graph);
    action->memory->allocating_node = HD_HANDLE(CUgraphNode, node);
    action->memory->freed_by_owner = false;
}

/* An allocation is freed once: after its node in its own graph, or else in other graphs. */
static CUresult add_free(hd_node *node, hd_graph_memory *memory)
{
    hd_graph *graph = node->graph;
    if (memory->freed_by_owner)
        return CUDA_ERROR_INVALID_VALUE;
    if (memory->owner != HD_HANDLE(CUgraph, graph)) {
        hd_map *frees = &graph->lifetimes.foreign_frees;
        if (HD_FIND(hd_map_get(frees, (uintptr_t)memory), hd_node_type))
            return CUDA_ERROR_INVALID_VALUE;
        if (!hd_map_put(frees, (uintptr_t)memory, HD_HANDLE(CUgraphNode, node)))
            return CUDA_ERROR_OUT_OF_MEMORY;
        memory->freed_elsewhere = true;
        return CUDA_SUCCESS;
    }
    if (memory->freed_elsewhere || !follows(node, hd_graph_node(graph, memory->allocating_node)))
        return CUDA_ERROR_INVALID_VALUE;
    if (!memory->parameters.accessDescCount)
        HD_TRY(shelve(node, memory));
    memory->freed_by_owner = true;
    return CUDA_SUCCESS;
}

/* What a child graph frees, its parent may not free again. */
static CUresult add_child(hd_graph *graph, const hd_graph *child)
{
    const hd_map *frees = &child->lifetimes.foreign_frees;
    for (size_t i = 0; i < frees->capacity; i++) {
        const hd_map_slot *slot = &frees->slots[i];
        if (slot->value && !hd_map_put(&graph->lifetimes.foreign_frees, slot->key, slot->value))
            return CUDA_ERROR_OUT_OF_MEMORY;
    }
    return CUDA_SUCCESS;
}

CUresult hd_lifetime_add_node(hd_node *node, hd_action *action)
{
    hd_node_lifetime *own = &node->lifetime;
    const hd_list *link = &node->before.list;
    if (node->graph->memory_nodes && node->before.count &&
        !join_edges(node, &link, node->before.count, &own->follows))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (action->type == CU_GRAPH_NODE_TYPE_GRAPH)
        return add_child(node->graph, action->bodies[0]);
    if (!action->memory)
        return CUDA_SUCCESS;

    hd_node_lifetime *previous = own->latest_memory && !own->latest_memory->lifetime.is_continued
                                     ? &own->latest_memory->lifetime
                                     : NULL;
    own->chain = previous ? previous->chain : node->graph->memory_nodes + 1;
    own->place = previous ? previous->place + 1 : 1;
    own->latest_memory = node;
    if (!hd_clock_advance(&own->follows, own->chain, own->place))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (action->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
        add_allocation(node, action);
    else
        HD_TRY(add_free(node, action->memory));
    if (previous)
        previous->is_continued = true;
    return CUDA_SUCCESS;
}
