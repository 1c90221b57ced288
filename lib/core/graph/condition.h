/* The values that kernels set and that conditional nodes read. */
#ifndef HD_CORE_GRAPH_CONDITION_H
#define HD_CORE_GRAPH_CONDITION_H

#include "core/base/object.h"

#include <stdatomic.h>

struct hd_graph;

typedef struct hd_condition {
    hd_object object;
    CUcontext context;
    CUgraph graph;          /* that it was made for */
    CUgraphNode node;       /* that reads it; null or stale if none does */
    _Atomic uint32_t value; /* needs no lock */
    uint32_t initial;
    bool resets;   /* to `initial`, at each launch */
    size_t graphs; /* that hold it: its own, and executable copies. The last closes the handle. */
} hd_condition;

extern const hd_object_type hd_condition_type;

CUresult hd_condition_create(struct hd_graph *graph, CUcontext context, uint32_t initial,
                             bool resets, hd_condition **condition);

/* Has an executable copy hold its original's conditions, and lets go of all of a graph's. */
CUresult hd_conditions_copy(struct hd_graph *copy, const struct hd_graph *graph);
void hd_conditions_drop(struct hd_graph *graph);

/* A condition serves one node, in its own graph or in one nested with it. */
CUresult hd_condition_check_use(const hd_condition *condition, const struct hd_graph *graph);

/* Whether each condition of an outermost graph, and of those inside it, has its node. */
bool hd_conditions_all_used(const struct hd_graph *graph);

/* Gives the conditions that ask for it their initial values, as a launch begins. */
void hd_conditions_reset(const struct hd_graph *graph);

/* cudaGraphSetConditional. Needs no lock; false if the handle is not a condition's. */
bool hd_graph_set_condition(uint64_t handle, uint32_t value);

#endif
