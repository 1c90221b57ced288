/* A host kernel is C code that a stream runs as it would a kernel: in its order, on the workers, in
 * a graph, under HEDDLE_TIMEOUT and before the eyes of `heddle check`. A library's call checks its
 * arguments and queues one.
 *
 * It runs in *steps*, one after another, and a step's *parts* run at once. Choose both by the
 * problem alone, so that results do not depend on the workers. */
#ifndef HD_CORE_WORK_HOST_KERNEL_H
#define HD_CORE_WORK_HOST_KERNEL_H

#include "core/queue/stream.h"

/* One run of a host kernel. */
typedef struct hd_host_run hd_host_run;

/* `rows` runs of `bytes`, each `pitch` after the one before. With 0 rows, there is one run. */
typedef struct hd_host_range {
    const void *address;
    size_t bytes, rows, pitch;
} hd_host_range;

/* It must last as long as the process. Each run, and so each launch of a graph, has a fresh copy of
 * the `arguments`, 16-byte aligned, in which it may keep its state. The first three functions are
 * called without the lock. They must not wait, or call the API. */
typedef struct hd_host_code {
    /* Names the memory that the parts will use, with hd_host_reads and hd_host_writes. It is called
     * when the kernel's turn has come, so it may read a scalar or a batch's table of pointers once
     * it has named that. It must be quick. */
    void (*declare)(hd_host_run *run, void *arguments);
    /* Called once for each of a step's parts, in any order and on many workers at once. */
    void (*run_part)(hd_host_run *run, void *arguments, uint64_t part);
    /* May be null. Called on a worker when a step has ended, unless the context has failed. Returns
     * the next step's number of parts, or 0 at the end. It may name more memory. */
    uint64_t (*next_step)(hd_host_run *run, void *arguments);
    /* May be null. Called with the lock as each copy of the arguments is made and dropped, for what
     * they point to on the host, such as a plan that the program may destroy meanwhile. */
    void (*retain)(const void *arguments);
    void (*release)(const void *arguments);
} hd_host_code;

typedef struct hd_host_kernel {
    const char *name; /* for messages and tools; it must last as long as the process */
    const hd_host_code *code;
    uint64_t parts; /* of the first step */
    const void *arguments;
    size_t argument_bytes;
    double flops; /* roughly, for `heddle profile`; 0 if moving its bytes takes a GPU longer */
} hd_host_kernel;

/* Queues or captures it, with a copy of the arguments. With no parts, it only takes its place in
 * the order. May unlock. */
CUresult hd_host_kernel_launch(hd_stream *stream, const hd_host_kernel *kernel);

/* Makes `error` the context's sticky error, and logs the text after the kernel's name. Parts that
 * have not begun are left out. Returns false. */
bool hd_host_fail(hd_host_run *run, CUresult error, const char *format, ...) HD_PRINTF(3, 4);

/* The next three are for `declare` and `next_step` alone. */

/* These return false, having faulted the context, unless its kernels may use the range so. A range
 * that is both read and written need only be named as written. */
bool hd_host_reads(hd_host_run *run, hd_host_range range);
bool hd_host_writes(hd_host_run *run, hd_host_range range);

/* Unset memory for `count` things, aligned for any vector, that lasts until the run ends. Returns
 * null, having faulted the context, if there is none. */
void *hd_host_scratch(hd_host_run *run, size_t count, size_t size);

/* Has this worker make the call once its part has returned. Ask only once in a part. */
typedef struct hd_host_cleanup {
    void (*call)(void);
    struct hd_host_cleanup *next;
} hd_host_cleanup;
void hd_host_after_part(hd_host_cleanup *cleanup);

/* What a kernel that waits for others, such as a collective, does next. */
typedef enum hd_host_turn {
    HD_HOST_ENDS,
    HD_HOST_COMPUTES,
    /* It waits for hd_host_resume, holding no worker. HEDDLE_TIMEOUT does not count that time. */
    HD_HOST_AWAITS_STREAMS, /* only other work of this process can let it go on */
    HD_HOST_AWAITS_PROCESSES,
    HD_HOST_AWAITS_WRITES /* something else is writing to its memory */
} hd_host_turn;

/* It must last as long as the process. Both are called with the lock. */
typedef struct hd_host_turns {
    /* A run has been queued, by a call or by a graph's launch. */
    void (*queued)(void *arguments);
    /* Takes the place of `next_step` and of the kernel's `parts`, and sets `*parts` if it computes.
     * It is called after `declare`, each step and each wait, until it ends: even once the context
     * has failed, when parts are left out, so that it can let the others go. */
    hd_host_turn (*take)(hd_host_run *run, void *arguments, uint64_t *parts);
} hd_host_turns;

/* CUDA_LAUNCH_BLOCKING does not wait for such a kernel, whose partners the same thread may have yet
 * to launch. May unlock. */
CUresult hd_host_kernel_launch_waiting(hd_stream *stream, const hd_host_kernel *kernel,
                                       const hd_host_turns *turns);

/* Ends the run's wait, if it is waiting. Needs the lock. */
void hd_host_resume(hd_host_run *run);

/* For `heddle check`: whatever follows the run that hears a mark also follows all that came before
 * the run that told it. A mark is heard once, and is 0 if nothing observes. Both need the lock. */
uint64_t hd_host_tell(const hd_host_run *run);
void hd_host_hear(const hd_host_run *run, uint64_t mark);

/* Whether the context has failed. */
bool hd_host_has_failed(const hd_host_run *run);

#endif
