/* Each kernel's launch, its inputs, and its result as plain C computes it. */
#ifndef HD_BENCH_WORKLOADS_H
#define HD_BENCH_WORKLOADS_H

#include "tools/bench/protocol.h"

typedef struct bench_problem {
    uint8_t *arena;
    bench_job *job; /* the start of the arena */
    size_t used;
    void *expected;
    /* A float may be off by `relative` times the expected value, plus `absolute`. With both 0, the
     * bytes must be equal. */
    double relative, absolute;
    uint64_t random;
} bench_problem;

typedef struct bench_workload {
    const char *name, *summary;
    /* Each step of `shrink` about halves the work, down to a block or so. */
    void (*define)(bench_problem *problem, unsigned shrink);
} bench_workload;

#define BENCH_WORKLOAD_COUNT 24
extern const bench_workload bench_workloads[BENCH_WORKLOAD_COUNT];

/* The kernels of small.cu. The empty one has one block, and allows any number. */
extern const bench_workload bench_empty, bench_squares;

const bench_workload *bench_workload_named(const char *name);
void bench_problem_set(bench_problem *problem, const bench_workload *workload, unsigned shrink);

/* Compares the output's span with what is expected, and describes the first difference. */
bool bench_problem_solved(const bench_problem *problem, char *difference, size_t size);

#endif
