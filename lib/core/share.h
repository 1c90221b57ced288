/* Memory that other processes can open. */
#ifndef HD_CORE_SHARE_H
#define HD_CORE_SHARE_H

#include "core/command.h"
#include "core/ticket.h"

/* The first export from a segment waits for all queued work. May unlock. */
CUresult hd_memory_export(hd_allocation *allocation, void *handle);

/* Opening a handle again in one context gives the same allocation, to be closed once more. */
CUresult hd_memory_import(hd_context *context, hd_device *device, const void *handle,
                          hd_allocation **allocation);
void hd_memory_close_import(hd_allocation *allocation);

#endif
