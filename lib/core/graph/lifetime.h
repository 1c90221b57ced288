/* Where a graph's allocations begin and end, which says what may free one and what may reuse it. */
#ifndef HD_CORE_GRAPH_LIFETIME_H
#define HD_CORE_GRAPH_LIFETIME_H

#include "core/graph/graph.h"

/* For a memory node that is to follow `after`. It checks a free. It gives an allocation the memory
 * of a like one that has been freed by then, if there is one, so that a captured loop needs no more
 * than one of its rounds does. */
CUresult hd_lifetime_plan(const hd_graph *graph, hd_action *action, const CUgraphNode *after,
                          size_t count);

/* Once that node has been added. */
void hd_lifetime_note(const hd_node *node);

#endif
