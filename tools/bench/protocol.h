/* Each runtime is measured in a process of its own, a runner, which knows nothing of the workloads.
 * The benchmark sends it requests on a socket, and shares with it an arena that begins with a job.
 */
#ifndef HD_BENCH_PROTOCOL_H
#define HD_BENCH_PROTOCOL_H

#include "util/base.h"

#define BENCH_SOCKET_FD 20
#define BENCH_ARENA_FD 21
#define BENCH_ARENA_BYTES ((size_t)256 << 20)
#define BENCH_MAX_BUFFERS 5
#define BENCH_MAX_SCALARS 4

typedef struct bench_span {
    size_t offset, size; /* in the arena */
} bench_span;

/* One launch. The kernel takes the buffers, of which the first is its output, then the scalars. */
typedef struct bench_job {
    char kernel[32];
    uint32_t grid[2], block[2];
    uint32_t buffer_count, scalar_count;
    bench_span buffers[BENCH_MAX_BUFFERS];
    int32_t scalars[BENCH_MAX_SCALARS];
} bench_job;

typedef enum bench_operation {
    BENCH_LOAD, /* the job, with its inputs */
    BENCH_UNLOAD,
    BENCH_CLEAR,  /* zeroes the output */
    BENCH_FETCH,  /* copies the output to its span */
    BENCH_QUEUE,  /* launches `count` times, then waits */
    BENCH_REPEAT, /* launches and waits, `count` times */
    /* The rest are for CUDA only. */
    BENCH_COPY,        /* the first input to the output */
    BENCH_ALLOCATIONS, /* makes `count`, then frees them */
    BENCH_STREAMS      /* makes `count`, launches in each, waits, and destroys them */
} bench_operation;

typedef struct bench_request {
    bench_operation operation;
    uint32_t count;
} bench_request;

/* A runner sends one unasked once it is ready, with the platform's version as its text. */
typedef struct bench_reply {
    bool ok;
    double seconds;
    double peak_bytes; /* resident, since the process began */
    char text[256];
} bench_reply;

#endif
