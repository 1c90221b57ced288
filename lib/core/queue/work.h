/* Descriptions of what a command does: plain values, which streams and graphs both keep. */
#ifndef HD_CORE_QUEUE_WORK_H
#define HD_CORE_QUEUE_WORK_H

#include "core/program/module.h"

typedef struct hd_command hd_command;

typedef struct hd_launch {
    hd_function *function;
    uint32_t grid[3], block[3];
    uint32_t dynamic_shared_bytes;
    uint32_t flags;    /* HEDDLE_LAUNCH_COOPERATIVE */
    bool has_priority; /* otherwise it takes its stream's */
    int32_t priority;
    const void *parameters;   /* function->kernel->parameter_bytes of them */
    uint32_t resident_blocks; /* set by hd_launch_check */
} hd_launch;

typedef struct hd_copy_side {
    uint8_t *address; /* of the first byte copied */
    size_t pitch, slice_pitch;
    hd_allocation *allocation; /* null for pageable host memory */
} hd_copy_side;

typedef struct hd_copy {
    hd_copy_side to, from;
    size_t row_bytes, rows, slices;
} hd_copy;

typedef struct hd_fill {
    uint8_t *address;
    size_t pitch, width, rows; /* width counts elements */
    uint32_t value, element_bytes;
    hd_allocation *allocation; /* set by hd_fill_check */
} hd_fill;

/* Runs on a thread of its own. Set one of the two functions. */
typedef struct hd_host_call {
    CUhostFn function;
    CUstreamCallback callback; /* also called after a fault */
    CUstream stream;           /* the callback's first argument */
    void *user_data;
} hd_host_call;

typedef struct hd_memory_ops {
    const CUstreamBatchMemOpParams *ops;
    uint32_t count;
} hd_memory_ops;

/* Anything else, such as a graph's launch. */
typedef struct hd_custom {
    /* Called with the lock, on any thread, even after a fault. It must not wait, and must see to
     * it that hd_command_finish is called, then or later. */
    void (*start)(hd_command *command);
    hd_object *object; /* may be null; kept alive with the work */
    uint64_t argument;
} hd_custom;

typedef enum hd_work_kind {
    HD_WORK_EMPTY,
    HD_WORK_LAUNCH,
    HD_WORK_COPY,
    HD_WORK_FILL,
    HD_WORK_HOST_CALL,
    HD_WORK_MEMORY_OPS,
    HD_WORK_CUSTOM
} hd_work_kind;

typedef struct hd_work {
    hd_work_kind kind;
    union {
        hd_launch launch;
        hd_copy copy;
        hd_fill fill;
        hd_host_call host_call;
        hd_memory_ops memory_ops;
        hd_custom custom;
    };
} hd_work;

/* A copy that owns its parameters or operations, and keeps alive the objects that it names. */
CUresult hd_work_clone(hd_work *copy, const hd_work *work);
void hd_work_release(hd_work *work);

/* The same, with hd_work_extra_bytes of storage from the caller. */
size_t hd_work_extra_bytes(const hd_work *work);
void hd_work_clone_into(hd_work *copy, const hd_work *work, void *extra);
void hd_work_release_objects(hd_work *work);

/* Work must pass its check before it is queued. Each gives the documented error code. */

/* Checks every limit, and readies the kernel in its back end. May unlock, the first time. */
CUresult hd_launch_check(hd_launch *launch);

/* Sets `parameters` from cuLaunchKernel's last two arguments, using `buffer`, which holds
 * HD_MAX_PARAMETER_BYTES. */
CUresult hd_launch_pack(hd_launch *launch, void **arguments, void **extra, void *buffer);

/* These resolve arrays and check the bounds. */
CUresult hd_copy_from_3d(hd_copy *copy, const CUDA_MEMCPY3D *description);
CUresult hd_copy_from_linear(hd_copy *copy, void *to, CUmemorytype to_type, const void *from,
                             CUmemorytype from_type, size_t size);

CUresult hd_fill_check(hd_fill *fill);
CUresult hd_memory_ops_check(const hd_memory_ops *ops);

#endif
