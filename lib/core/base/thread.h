/* What each host thread has of its own. */
#ifndef HD_CORE_BASE_THREAD_H
#define HD_CORE_BASE_THREAD_H

#include "core/base/object.h"

typedef struct hd_handles {
    uint64_t *items;
    size_t count, capacity;
} hd_handles;

typedef struct hd_thread {
    hd_handles contexts; /* its stack */
    hd_handles streams;  /* its default one in each context; they are closed when it exits */
    bool default_per_thread;
} hd_thread;

extern HD_FAST_THREAD_LOCAL hd_thread hd_this_thread;

/* Makes room for one more in a list of this thread's. */
CUresult hd_handles_make_room(hd_handles *list);

#endif
