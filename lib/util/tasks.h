/* Threads for what may block: callbacks, waits on memory, timers. They start on demand, so that no
 * task waits for another, and end after a short idle spell. Computing belongs in simt/job.h. */
#ifndef HD_UTIL_TASKS_H
#define HD_UTIL_TASKS_H

#include "util/list.h"

typedef struct hd_task {
    hd_list link;
    void (*run)(struct hd_task *task);
} hd_task;

/* False, and the task never runs, if there is no thread and none can be started. */
bool hd_task_start(hd_task *task, void (*run)(hd_task *task));

#endif
