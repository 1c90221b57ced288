/* Graphs: nodes, the edges between them, and what a graph keeps alive. A graph may be executable,
 * in which case it is a private copy, and neither it nor its nodes have handles. */
#ifndef HD_CORE_GRAPH_GRAPH_H
#define HD_CORE_GRAPH_GRAPH_H

#include "core/graph/action.h"
#include "core/graph/lifetime.h"

typedef struct hd_node hd_node;

typedef struct hd_node_edges {
    hd_list list; /* see edge.h */
    size_t count;
} hd_node_edges;

struct hd_node {
    hd_object object;
    hd_graph *graph;
    hd_list link;
    size_t index;    /* its place in the graph; after a removal, see hd_graph_number_nodes */
    uint64_t origin; /* the handle of the node that it is a copy of, or 0 */
    bool disabled;
    hd_node_edges before, after;
    hd_action action;
    hd_node_lifetime lifetime;
    uint64_t found_by; /* these two belong to the latest hd_ancestry */
    hd_node *next_found;
};

/* In order of creation. The body must not remove the node. */
#define HD_FOR_NODES(node, graph) HD_FOR_ITEMS (hd_node, link, node, &(graph)->nodes)

struct hd_graph {
    hd_object object;
    hd_list nodes;
    size_t node_count, root_count;
    hd_map edges;           /* by their ends; empty in an executable graph */
    hd_map nodes_by_origin; /* in a clone */
    hd_node **order;        /* in an executable graph: each node after those that it depends on */
    hd_list user_objects;   /* what it holds of them */
    hd_map holds;           /* the same, by user object */
    struct hd_condition_hold *conditions;
    hd_graph_lifetimes lifetimes;
    hd_node *parent;      /* the child-graph or conditional node that owns it, or null */
    bool capturing;       /* streams are adding to it */
    size_t instances;     /* executable graphs made from it that still exist */
    hd_command *last_use; /* the latest launch with its state, while it has no instance */
    size_t memory_nodes;  /* of its own nodes, those that allocate or free */
};

extern const hd_object_type hd_graph_type, hd_node_type;

/* An empty graph, with a handle or without. */
CUresult hd_graph_create(hd_graph **graph);
CUresult hd_graph_create_private(hd_graph **graph);

/* An empty node with no edges. It has a handle if its graph has. */
CUresult hd_node_create(hd_graph *graph, hd_node **node);

/* Makes the nodes' indices count from 0 again. */
void hd_graph_number_nodes(const hd_graph *graph);

/* Closes its handle, or drops the reference to one that has none. Accepts null. */
void hd_graph_discard(hd_graph *graph);

typedef enum hd_copy_purpose {
    HD_GRAPH_CLONE,       /* with handles */
    HD_GRAPH_INSTANTIATE, /* executable; fails with CUDA_ERROR_INVALID_VALUE on a cycle */
    HD_GRAPH_REPLACE      /* of an executable graph, keeping its nodes' origins and states */
} hd_copy_purpose;

CUresult hd_graph_copy(const hd_graph *graph, hd_copy_purpose purpose, hd_graph **copy);

/* The copy of `original` in a clone of its graph, or of a graph around that; or null. */
hd_node *hd_graph_find_clone(const hd_graph *clone, const hd_node *original);

/* The first node that `matches`, in the graph or in any graph inside it; or null. */
hd_node *hd_graph_search(const hd_graph *graph,
                         bool (*matches)(const hd_node *node, const void *key), const void *key);

/* Whether it has memory or conditional nodes, whose state a second copy could not share. */
bool hd_graph_is_unique(const hd_graph *graph);

/* What a graph may hold depends on what holds the graph. */
CUresult hd_graph_check_placement(const hd_graph *graph, const hd_action *action);

/* Adds a node after those with the given handles; `edges` may be null. On success the node has
 * taken over what `action` owned, and `action` is empty. On failure nothing has changed. */
CUresult hd_graph_add(hd_graph *graph, hd_action *action, const CUgraphNode *after,
                      const CUgraphEdgeData *edges, size_t count, hd_node **node);
void hd_graph_remove(hd_node *node);

/* Exchanges the node's action with `action`. */
void hd_node_swap_action(hd_node *node, hd_action *action);

/* Null unless `handle` names a node of that graph. */
hd_node *hd_graph_node(const hd_graph *graph, CUgraphNode handle);

/* Writes it in Graphviz's language, with the detail that CUgraphDebugDot_flags ask for. */
void hd_graph_print(const hd_graph *graph, uint32_t flags, hd_text *text);

#endif
