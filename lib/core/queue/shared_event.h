/* Events that other processes can open. */
#ifndef HD_CORE_QUEUE_SHARED_EVENT_H
#define HD_CORE_QUEUE_SHARED_EVENT_H

#include "core/queue/command.h"

typedef struct hd_shared_event hd_shared_event;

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
