/* Memory and events that other processes can open. A handle names a descriptor of the exporting
 * process, which the importer reopens through /proc, so the kernel decides who may. */
#ifndef HD_CORE_SHARE_H
#define HD_CORE_SHARE_H

#include "core/command.h"

typedef struct hd_shared_event hd_shared_event;

/* Each handle is CU_IPC_HANDLE_SIZE bytes, of which only the first ones have meaning. */
enum { HD_SHARE_USED_BYTES = 40 };

/* The first export from a segment waits for all queued work. May unlock. */
CUresult hd_memory_export(hd_allocation *allocation, void *handle);

/* Opening a handle again in one context gives the same allocation, to be closed once more. */
CUresult hd_memory_import(hd_context *context, hd_device *device, const void *handle,
                          hd_allocation **allocation);
void hd_memory_close_import(hd_allocation *allocation);

/* An hd_shared_event begins with its hd_object. */
CUresult hd_shared_event_create(hd_shared_event **event);
CUresult hd_shared_event_export(const hd_shared_event *event, void *handle);
CUresult hd_shared_event_import(const void *handle, hd_shared_event **event);

/* Begins a record, and keeps the event alive until that is completed. */
uint64_t hd_shared_event_record(hd_shared_event *event);
void hd_shared_event_complete(hd_shared_event *event, uint64_t record);

bool hd_shared_event_pending(const hd_shared_event *event);

/* Makes `command`, which has not been let go, follow the latest record in any process. */
CUresult hd_shared_event_precede(hd_shared_event *event, hd_command *command);

#endif
