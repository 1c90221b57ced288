/* The work of calling the program's own function, on a thread that it may block. */
#ifndef HD_CORE_WORK_HOST_CALL_H
#define HD_CORE_WORK_HOST_CALL_H

#include "core/queue/work.h"

typedef struct hd_host_call {
    hd_work work;
    CUhostFn function;         /* for hd_host_function_type */
    CUstreamCallback callback; /* for hd_callback_type, which is also called after a fault */
    CUstream stream;           /* the callback's first argument */
    void *user_data;
} hd_host_call;

extern const hd_work_type hd_host_function_type, hd_callback_type;

#endif
