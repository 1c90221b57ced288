/* Where a graph's allocations begin and end, which says what may free one and what may reuse it. */
#ifndef HD_CORE_GRAPH_LIFETIME_H
#define HD_CORE_GRAPH_LIFETIME_H

#include "core/graph/action.h"
#include "util/clock.h"
#include "util/map.h"

struct hd_node;

/* These two are lifetime.c's own. Zero-initialise them. */
typedef struct hd_node_lifetime {
    hd_clock *follows;             /* for each chain, the last place at or before this node */
    struct hd_node *latest_memory; /* some memory node at or before it */
    uint64_t chain, place;         /* a memory node's own */
    bool is_continued;             /* it is no longer the last of its chain */
    hd_list shelved[2];            /* a free node's links, while its memory may be reused */
} hd_node_lifetime;

typedef struct hd_graph_lifetimes {
    hd_map shelves;       /* of freed memory, by its kind */
    hd_map foreign_frees; /* the handle of the node that frees another graph's memory, by that */
} hd_graph_lifetimes;

/* For a new node that has its edges and is about to get `action`; nothing may fail afterwards.
 * It checks a free. It gives an allocation the memory of a like one that has been freed by then, if
 * there is one, so that a captured loop needs no more than one of its rounds does. */
CUresult hd_lifetime_add_node(struct hd_node *node, hd_action *action);

/* For an edge that has been added later, and will stay. */
void hd_lifetime_add_edge(const struct hd_node *from, struct hd_node *to);

void hd_lifetimes_free(hd_graph_lifetimes *lifetimes);

#endif
