/* Graphs: nodes, the edges between them, and what a graph keeps alive. A graph may be executable,
 * in which case it is a private copy, and neither it nor its nodes have handles. */
#ifndef HD_CORE_GRAPH_GRAPH_H
#define HD_CORE_GRAPH_GRAPH_H

#include "core/graph/action.h"

typedef struct hd_node hd_node;

typedef struct hd_node_edge {
    hd_node *node; /* at the other end */
    CUgraphEdgeData data;
} hd_node_edge;

typedef struct hd_node_edges {
    hd_node_edge *items;
    size_t count, capacity;
} hd_node_edges;

struct hd_node {
    hd_object object;
    hd_graph *graph;
    size_t index;    /* in its graph's nodes */
    uint64_t origin; /* the handle of the node that it is a copy of, or 0 */
    bool disabled;
    hd_node_edges before, after;
    hd_action action;
};

/* References to a user object or a condition. */
typedef struct hd_graph_hold {
    struct hd_graph_hold *next;
    hd_object *object;
    uint64_t count;
} hd_graph_hold;

struct hd_graph {
    hd_object object;
    hd_node **nodes; /* in order of creation */
    size_t node_count, node_capacity;
    hd_node **order; /* in an executable graph: each node after those that it depends on */
    hd_graph_hold *user_objects, *conditions;
    hd_node *parent;     /* the child-graph or conditional node that owns it, or null */
    bool capturing;      /* streams are adding to it */
    size_t instances;    /* executable graphs made from it that still exist */
    size_t memory_nodes; /* of its own nodes, those that allocate or free */
};

extern const hd_object_type hd_graph_type, hd_node_type;

/* An empty graph with a handle. */
CUresult hd_graph_create(hd_graph **graph);

/* Closes its handle, or drops the reference to one that has none. Accepts null. */
void hd_graph_discard(hd_graph *graph);

typedef enum hd_copy_purpose {
    HD_GRAPH_CLONE,       /* with handles */
    HD_GRAPH_INSTANTIATE, /* executable; fails with CUDA_ERROR_INVALID_VALUE on a cycle */
    HD_GRAPH_REPLACE      /* of an executable graph, keeping its nodes' origins and states */
} hd_copy_purpose;

CUresult hd_graph_copy(const hd_graph *graph, hd_copy_purpose purpose, hd_graph **copy);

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

/* `data` may be null. Connecting refuses a second edge between the same nodes. */
CUresult hd_node_connect(hd_node *from, hd_node *to, const CUgraphEdgeData *data);
void hd_node_disconnect(hd_node *from, hd_node *to);
const hd_node_edge *hd_node_edge_between(const hd_node *from, const hd_node *to);
bool hd_edge_data_is_default(const CUgraphEdgeData *data);

/* Sets reached[index] for each node with one of these handles and for all that it depends on. */
CUresult hd_graph_mark_ancestors(const hd_graph *graph, const CUgraphNode *handles, size_t count,
                                 bool *reached);

/* Notes `count` more references in a graph's list. The caller takes them. */
CUresult hd_graph_hold_add(hd_graph_hold **holds, hd_object *object, uint64_t count);

/* Writes it in Graphviz's language, with the detail that CUgraphDebugDot_flags ask for. */
void hd_graph_print(const hd_graph *graph, uint32_t flags, hd_text *text);

#endif
