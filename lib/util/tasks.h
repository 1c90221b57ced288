/* Threads for host-side jobs that may block: callbacks, large copies, waits on memory. They start
 * on demand, so that no task waits for another, and end after a short idle spell. */
#ifndef HD_UTIL_TASKS_H
#define HD_UTIL_TASKS_H

#include "util/list.h"

typedef struct hd_task {
    hd_list link;
    void (*run)(struct hd_task *task);
} hd_task;

/* False, and the task never runs, if there is no thread and none can be started. */
bool hd_task_start(hd_task *task, void (*run)(hd_task *task));

/* Calls `run` for each index below `count`, on this thread and up to `threads` - 1 others. */
void hd_parallel_for(size_t count, uint32_t threads, void (*run)(void *data, size_t index),
                     void *data);

#endif
