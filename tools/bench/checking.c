/* `heddle check` against Oclgrind, which looks for the same bugs in OpenCL programs. */
#include "tools/bench/bench.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define OCLGRIND "/usr/bin/oclgrind"
#define SMALLEST_SHRINK 14
/* A problem grows until it takes Oclgrind about this long. */
#define SECONDS_WANTED 0.8

static bench_runtime checked_heddle(void)
{
    bench_runtime runtime = bench_variant(&bench.runtimes[0], "suite");
    bench_append(runtime.settings, "HEDDLE_JIT=auto");
    bench_append(runtime.wrapper, bench_format("%s/bin/heddle", bench.stage));
    bench_append(runtime.wrapper, "check");
    bench_append(runtime.wrapper, "--");
    return runtime;
}

static double time_once(bench_runtime *runtime)
{
    bench_load(runtime);
    double seconds = bench_launch(runtime, true);
    bench_ask(runtime, BENCH_UNLOAD, 0);
    return seconds;
}

static double compare_on(const bench_workload *workload, bench_runtime *ours, bench_runtime *theirs)
{
    double slow;
    for (int shrink = SMALLEST_SHRINK;;) {
        bench_problem_set(&bench.problem, workload, (unsigned)shrink);
        slow = time_once(theirs);
        int steps = isnan(slow) ? 0 : (int)fmin(round(log2(SECONDS_WANTED / slow)), 4);
        steps = HD_MIN(steps, shrink - (int)bench.shrink);
        if (steps <= 0)
            break;
        shrink -= steps;
    }
    double fast = fmin(time_once(ours), time_once(ours));
    printf("%-18s %10.1f %10.1f %9.1fx\n", workload->name, 1e3 * fast, 1e3 * slow, slow / fast);
    fflush(stdout);
    return slow / fast;
}

static void compare_speed(void)
{
    static const char *const usual[] = {"triad",      "reduce_tree", "matmul_tiled",
                                        "stencil_2d", "scan",        "mandelbrot"};
    const char *what = "heddle check against Oclgrind";
    if (access(OCLGRIND, X_OK) || access(bench_format("%s/runner-opencl", bench.tools), X_OK)) {
        bench_target(what, NAN, "x", BENCH_AT_LEAST, 10, "Oclgrind is not installed");
        return;
    }
    bench_runtime ours = checked_heddle();
    bench_runtime theirs = {.name = "oclgrind",
                            .family = BENCH_OTHER,
                            .wrapper = {OCLGRIND, "--data-races", "--uninitialized"},
                            .program = "suite"};
    printf("\n%-18s %10s %10s\n", "Checked, ms", "heddle", "oclgrind");
    size_t count = bench.chose_kernels ? bench.workload_count : HD_COUNT(usual);
    double sum = 0, worst = NAN;
    for (size_t k = 0; k < count; k++) {
        double ratio =
            compare_on(bench.chose_kernels ? bench.workloads[k] : bench_workload_named(usual[k]),
                       &ours, &theirs);
        sum += log(ratio);
        worst = fmin(worst, ratio);
    }
    bench_target(what, exp(sum / (double)count), "x", BENCH_AT_LEAST, 10,
                 bench_format("geometric mean; at worst %.1fx", worst));
    bench_stop(&ours);
    bench_stop(&theirs);
}

static void compare_memory(void)
{
    bench_runtime pair[] = {checked_heddle(), bench_variant(&bench.runtimes[0], "suite")};
    bench_problem_set(&bench.problem, bench_workload_named("triad"), HD_MAX(bench.shrink, 2));
    bool failed = isnan(time_once(&pair[0]) + time_once(&pair[1]));
    /* The runner's own copy of the data is left out, since no kernel touches that. */
    double data = 3.0 * (double)bench.problem.job->buffers[0].size;
    double checked = pair[0].peak_bytes - data, plain = pair[1].peak_bytes - data;
    bench_target("heddle check's memory against the program's", failed ? NAN : checked / plain, "x",
                 BENCH_AT_MOST, 10,
                 bench_format("triad: %.0f and %.0f MB", checked / 1e6, plain / 1e6));
    bench_stop(&pair[0]);
    bench_stop(&pair[1]);
}

void bench_check(void)
{
    compare_speed();
    compare_memory();
}
