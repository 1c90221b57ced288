/* The work of writing words of memory, and of waiting for them to take a value. */
#ifndef HD_CORE_WORK_MEMORY_OPS_H
#define HD_CORE_WORK_MEMORY_OPS_H

#include "core/queue/work.h"

typedef struct hd_memory_ops {
    hd_work work;
    const CUstreamBatchMemOpParams *ops;
    uint32_t count;
} hd_memory_ops;

extern const hd_work_type hd_memory_ops_type;

/* It must pass this before it is queued. */
CUresult hd_memory_ops_check(const hd_memory_ops *ops);

#endif
