/* The memory of allocation nodes. Its address is fixed when the node is made. It counts against the
 * device from its first launch until it is trimmed, or until nothing can use it any more. */
#ifndef HD_CORE_GRAPH_MEMORY_H
#define HD_CORE_GRAPH_MEMORY_H

#include "core/memory/memory.h"
#include "core/queue/stream.h"
#include "util/tree.h"

typedef struct hd_graph_memory {
    hd_object object; /* it has no handle; nodes, and each of its `uses`, hold a reference */
    hd_tree_node by_address;
    hd_list idle; /* among the reserved memory that has no uses */
    CUDA_MEM_ALLOC_NODE_PARAMS_v2 parameters;
    hd_device *device;
    hd_allocation *allocation;
    bool reserved; /* charged to the device */
    bool live;     /* of the calls made so far, the last one to concern it allocates */
    size_t uses;   /* allocations queued, less frees that have run */

    /* Kept by lifetime.c, as nodes are added. */
    CUgraph owner;
    CUgraphNode allocating_node; /* the latest */
    bool freed_by_owner;         /* a node after that one frees it */
    bool freed_elsewhere;        /* another graph has a node that frees it */
} hd_graph_memory;

CUresult hd_graph_memory_create(const CUDA_MEM_ALLOC_NODE_PARAMS_v2 *parameters,
                                hd_graph_memory **memory);

/* Null unless the address is the start of a graph's memory, or the allocation is one's. */
hd_graph_memory *hd_graph_memory_at(CUdeviceptr address);
hd_graph_memory *hd_graph_memory_of(const hd_allocation *allocation);

/* Lets a node that is being described name memory that its last launch has freed. */
void hd_graph_memory_reveal(CUdeviceptr address);

/* Charges the device, after trimming if need be. Call hd_graph_memory_acquire before the next. */
CUresult hd_graph_memory_reserve(hd_graph_memory *memory);

/* Begins a use of reserved memory, and ends one. */
void hd_graph_memory_acquire(hd_graph_memory *memory);
void hd_graph_memory_relinquish(hd_graph_memory *memory);

/* The chore that ends a use. */
void hd_graph_memory_run_free(hd_command *command, hd_object *memory);

/* cuMemFreeAsync; or, with a null stream, cuMemFree. */
CUresult hd_graph_memory_free(hd_graph_memory *memory, hd_stream *stream);

void hd_graph_memory_trim(const hd_device *device);

/* Only the high-water marks can be reset. */
CUresult hd_graph_memory_statistic(const hd_device *device, CUgraphMem_attribute attribute,
                                   uint64_t *value);
CUresult hd_graph_memory_reset_statistic(const hd_device *device, CUgraphMem_attribute attribute);

#endif
