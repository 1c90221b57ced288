/* Executable graphs. A launch turns the nodes into commands there and then, so a later update does
 * not reach it. Only conditional bodies are read later, and an update leaves a graph that a launch
 * still holds as it is, changing a copy. */
#ifndef HD_CORE_GRAPH_EXEC_H
#define HD_CORE_GRAPH_EXEC_H

#include "core/graph/graph.h"

/* What a launch must know at once, so that it need not search the plan each time. */
typedef struct hd_exec_survey {
    bool is_valid;
    bool needs_plan; /* a launch must keep the plan: for conditional nodes, or user objects */
    const hd_action **events; /* of the nodes that record or await one, in the plan's order */
    size_t event_count;
} hd_exec_survey;

typedef struct hd_exec {
    hd_object object;
    hd_graph *plan; /* the private copy */
    CUgraph source;
    uint64_t flags;
    hd_map nodes_by_origin; /* of the plan and the graphs inside it; empty until it is needed */
    hd_command *last;       /* the end of the latest launch, which the next one follows */
    hd_command *inherited;  /* the source's last_use, until a launch has followed it */
    hd_exec_survey survey;
} hd_exec;

extern const hd_object_type hd_exec_type;

CUresult hd_exec_create(hd_graph *graph, uint64_t flags, hd_exec **exec,
                        CUgraphInstantiateResult *result);

/* The plan's copy of a node of the source graph. Say if it is going to be changed. */
CUresult hd_exec_node(hd_exec *exec, CUgraphNode handle, bool for_change, hd_node **node);

/* Gives a node a new action, if the change is one that CUDA allows. `action` gets the old one. */
CUresult hd_exec_set_action(hd_exec *exec, CUgraphNode handle, hd_action *action);

/* Takes every node's action from a graph of the same shape. */
CUresult hd_exec_update(hd_exec *exec, hd_graph *graph, CUgraphExecUpdateResultInfo *info);

/* Brings its survey up to date. */
CUresult hd_exec_make_survey(hd_exec *exec);

/* May unlock. */
CUresult hd_exec_launch(hd_exec *exec, hd_stream *stream);

#endif
