/* A host kernel is C code that a stream runs as it would a kernel: in its order, on the workers, in
 * a graph, under HEDDLE_TIMEOUT and before the eyes of `heddle check`. A library's call checks its
 * arguments and queues one:
 *
 *     const scale_arguments arguments = {x, count, factor};
 *     return hd_host_kernel_launch(stream, &scale, parts, &arguments, sizeof arguments);
 *
 * Choose the parts by the problem's size alone, so that results do not depend on the workers. */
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

/* It must last as long as the process. `arguments` is the kernel's own copy, 16-byte aligned. */
typedef struct hd_host_code {
    const char *name;
    /* Names all the memory that the parts will use, with the two functions below. It is called when
     * the kernel's turn has come, without the lock, so it may read a batch's table of pointers once
     * it has named that. It must be quick. */
    void (*declare)(hd_host_run *run, const void *arguments);
    /* Called once for each part, in any order and on many workers at once, without the lock. It
     * must not wait, or call the API. A failure becomes the context's sticky error. */
    CUresult (*run_part)(const void *arguments, uint64_t part);
    /* May be null. Called with the lock as each copy of the arguments is made and dropped, for what
     * they point to on the host, such as a plan that the program may destroy meanwhile. */
    void (*retain)(const void *arguments);
    void (*release)(const void *arguments);
} hd_host_code;

/* These return false, having faulted the context, unless its kernels may use the range so. No part
 * runs then. */
bool hd_host_reads(hd_host_run *run, hd_host_range range);
bool hd_host_writes(hd_host_run *run, hd_host_range range);

/* Queues or captures it, with a copy of the arguments. With no parts, it only takes its place in
 * the order. May unlock. */
CUresult hd_host_kernel_launch(hd_stream *stream, const hd_host_code *code, uint64_t parts,
                               const void *arguments, size_t argument_bytes);

#endif
