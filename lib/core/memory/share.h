/* Memory that other processes can open. */
#ifndef HD_CORE_MEMORY_SHARE_H
#define HD_CORE_MEMORY_SHARE_H

#include "core/base/ticket.h"
#include "core/memory/pool.h"

/* Many allocations share a file, and many small ones a piece of it. */
typedef struct hd_memory_ticket {
    hd_ticket label;       /* leads to the piece */
    uint64_t offset, size; /* of the allocation in the piece */
} hd_memory_ticket;

/* The first export from a segment waits for the work that is running. May unlock. */
CUresult hd_memory_export(hd_allocation *allocation, void *handle);

/* Opening a handle again in one context gives the same allocation, to be closed once more.
 * It belongs to `context` or, if that is null, to `pool`. */
CUresult hd_memory_import(hd_context *context, hd_memory_pool *pool, const void *handle,
                          hd_allocation **allocation);
void hd_memory_close_import(hd_allocation *allocation);

#endif
