/* The edges of a graph, and searching back along them. */
#ifndef HD_CORE_GRAPH_EDGE_H
#define HD_CORE_GRAPH_EDGE_H

#include "core/graph/graph.h"

typedef struct hd_node_pair {
    hd_node *from, *to;
} hd_node_pair;

typedef struct hd_node_edge {
    hd_node_pair ends;
    CUgraphEdgeData data;
    hd_list leaving, arriving; /* in its source's `after`, and in its target's `before` */
} hd_node_edge;

/* These go in the order that the edges were added. The body must not remove one. */
#define HD_FOR_EDGES_IN(edge, node) \
    HD_FOR_ITEMS (hd_node_edge, arriving, edge, &(node)->before.list)
#define HD_FOR_EDGES_OUT(edge, node) HD_FOR_ITEMS (hd_node_edge, leaving, edge, &(node)->after.list)

/* Refuses null, a second edge between the same nodes, and data that does not suit them. `data` may
 * be null. `type` is that of `to`, which may not have its action yet. */
CUresult hd_node_connect(hd_node *from, hd_node *to, CUgraphNodeType type,
                         const CUgraphEdgeData *data);

/* For a copy of an edge that has passed those checks. */
CUresult hd_edge_create(hd_node *from, hd_node *to, CUgraphEdgeData data);

/* Null if there is none. Not for an executable graph. */
hd_node_edge *hd_edge_between(hd_node *from, hd_node *to);

/* Accepts null. */
void hd_edge_remove(hd_node_edge *edge);
void hd_node_isolate(hd_node *node);

bool hd_edge_data_is_default(const CUgraphEdgeData *data);

/* A breadth-first search for what some nodes depend on, which goes only as far as it is asked to.
 * Its queue runs through the nodes, so only one may be in use at a time. Zero-initialise it. */
typedef struct hd_ancestry {
    uint64_t id;
    hd_node *first, *last; /* found, but their dependencies are not yet */
} hd_ancestry;

/* Adds a node to start from. Accepts null. */
void hd_ancestry_add(hd_ancestry *search, hd_node *node);

/* Whether `node` was added, or one that was added depends on it. */
bool hd_ancestry_includes(hd_ancestry *search, const hd_node *node);

#endif
