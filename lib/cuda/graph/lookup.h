/* Finding graphs and nodes. Their calls report a wrong handle as an invalid value. */
#ifndef HD_CUDA_GRAPH_LOOKUP_H
#define HD_CUDA_GRAPH_LOOKUP_H

#include "core/graph/graph.h"
#include "cuda/entry.h"

/* As HD_LOOK_UP. */
#define HD_GRAPH_LOOK_UP(kind, name, handle)             \
    hd_##kind *name = HD_FIND(handle, hd_##kind##_type); \
    HD_REQUIRE(name)

#endif
