/* The rows that time kernels and copies. */
#include "tools/bench/bench.h"

#include "util/system.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef double time_table[BENCH_WORKLOAD_COUNT][BENCH_MAX_RUNTIMES];

static void print_cell(double value, const char *unit)
{
    printf(" %10s", isnan(value) ? "failed" : bench_format("%.2f%s", value, unit));
}

static double best_peer(const double *seconds)
{
    double best = NAN;
    for (size_t i = bench.heddle_count; i < bench.runtime_count; i++)
        best = fmin(best, seconds[i]);
    return best;
}

/* Over the kernels that the peer got right. A failure of Heddle's makes it NaN. */
static double mean_speedup(time_table seconds, size_t heddle, const size_t *peer)
{
    double sum = 0, count = 0;
    for (size_t k = 0; k < bench.workload_count; k++) {
        double theirs = peer ? seconds[k][*peer] : best_peer(seconds[k]);
        if (!isnan(theirs)) {
            sum += log(theirs / seconds[k][heddle]);
            count++;
        }
    }
    return count > 0 ? exp(sum / count) : NAN;
}

static void judge(time_table seconds, double speedups[][2], size_t heddle)
{
    const char *name = bench.runtimes[heddle].name, *pocl_name = "no PoCL", *worst_name = "no peer";
    double pocl = NAN, worst = NAN;
    printf("%-*s", 18 + 11 * (int)bench.heddle_count, bench_format("%s against each", name));
    for (size_t i = bench.heddle_count; i < bench.runtime_count; i++) {
        double mean = mean_speedup(seconds, heddle, &i);
        print_cell(mean, "x");
        if (bench.runtimes[i].family == BENCH_POCL && !(mean >= pocl)) {
            pocl = mean;
            pocl_name = bench.runtimes[i].name;
        }
    }
    putchar('\n');
    for (size_t k = 0; k < bench.workload_count; k++) {
        if (!isnan(speedups[k][heddle]) && !(speedups[k][heddle] >= worst)) {
            worst = speedups[k][heddle];
            worst_name = bench.workloads[k]->name;
        }
    }
    bench_target(bench_format("geometric mean against the best peer, %s", name),
                 mean_speedup(seconds, heddle, NULL), "x", BENCH_AT_LEAST, 1.2,
                 bench_format("%zu kernels", bench.workload_count));
    bench_target(bench_format("geometric mean against the faster PoCL, %s", name), pocl, "x",
                 BENCH_AT_LEAST, 3, pocl_name);
    bench_target(bench_format("worst kernel against its best peer, %s", name), worst, "x",
                 BENCH_AT_LEAST, 0.5, worst_name);
}

void bench_kernels(void)
{
    static time_table seconds;
    static double speedups[BENCH_WORKLOAD_COUNT][2];
    bool has_peers = bench.runtime_count > bench.heddle_count;
    printf("\n%-18s", "Best time, ms");
    for (size_t i = 0; i < bench.runtime_count; i++)
        printf(" %10s", bench.runtimes[i].name);
    puts(has_peers ? "  against the best peer" : "");
    for (size_t k = 0; k < bench.workload_count; k++) {
        bench_problem_set(&bench.problem, bench.workloads[k], bench.shrink);
        bench_race(bench.runtimes, bench.runtime_count, bench.rounds, seconds[k]);
        printf("%-18s", bench.workloads[k]->name);
        for (size_t i = 0; i < bench.runtime_count; i++)
            print_cell(1e3 * seconds[k][i], "");
        for (size_t h = 0; h < bench.heddle_count && has_peers; h++)
            print_cell(speedups[k][h] = best_peer(seconds[k]) / seconds[k][h], "x");
        putchar('\n');
        fflush(stdout);
    }
    for (size_t i = 0; i < bench.runtime_count; i++)
        bench_stop(&bench.runtimes[i]);
    for (size_t h = 0; h < bench.heddle_count && has_peers; h++)
        judge(seconds, speedups, h);
    if (bench.chart && has_peers && !bench_write_chart(bench.chart, speedups)) {
        perror(bench.chart);
        bench.failures++;
    }
}

/* Two runners of one compiler's PTX that differ in a setting. */
static void make_pair(bench_runtime pair[2], size_t heddle, const char *first, const char *second)
{
    pair[0] = pair[1] = bench_variant(&bench.runtimes[heddle], "suite");
    bench_append(pair[0].settings, first);
    bench_append(pair[1].settings, second);
}

/* A few percent are lost in the noise of one race, whose buffers may also lie well or badly. */
enum { BASELINE_RACES = 11 };

/* Races a pair of runtimes for each compiler, and prints the first's time and its median ratio to
 * the second's. Gives the ratios' geometric means. */
static void race_pairs(bench_runtime *pairs, size_t races, unsigned rounds, const char *title,
                       const char *against, double *means)
{
    const size_t count = 2 * bench.heddle_count;
    double seconds[4], ratios[2][BASELINE_RACES], sums[2] = {0};
    printf("\n%-18s", title);
    for (size_t h = 0; h < bench.heddle_count; h++)
        printf(" %10s %10s", bench.runtimes[h].name, against);
    putchar('\n');
    for (size_t k = 0; k < bench.workload_count; k++) {
        bench_problem_set(&bench.problem, bench.workloads[k], bench.shrink);
        for (size_t race = 0; race < races; race++) {
            bench_race(pairs, count, rounds, seconds);
            for (size_t i = 0; i < count; i += 2)
                ratios[i / 2][race] = seconds[i] / seconds[i + 1];
        }
        printf("%-18s", bench.workloads[k]->name);
        for (size_t i = 0; i < count; i += 2) {
            print_cell(1e3 * seconds[i], "");
            const double ratio = bench_median(ratios[i / 2], races);
            print_cell(ratio, "x");
            sums[i / 2] += log(ratio);
        }
        putchar('\n');
    }
    for (size_t i = 0; i < count; i++)
        bench_stop(&pairs[i]);
    for (size_t h = 0; h < bench.heddle_count; h++)
        means[h] = exp(sums[h] / (double)bench.workload_count);
}

void bench_interpreter(void)
{
    bench_runtime pairs[4];
    double means[2];
    for (size_t h = 0; h < bench.heddle_count; h++)
        make_pair(pairs + 2 * h, h, "HEDDLE_JIT=never", "HEDDLE_JIT=always");
    race_pairs(pairs, 1, (bench.rounds + 3) / 4, "Interpreted, ms", "of the JIT", means);
    for (size_t h = 0; h < bench.heddle_count; h++)
        bench_target(
            bench_format("interpreter's time against the JIT's, %s", bench.runtimes[h].name),
            means[h], "x", BENCH_AT_MOST, 15, "geometric mean");
}

void bench_baseline(void)
{
    bench_runtime pairs[4];
    double means[2];
    if (!bench.baseline)
        return;
    for (size_t h = 0; h < bench.heddle_count; h++) {
        make_pair(pairs + 2 * h, h, "HEDDLE_JIT=always", "HEDDLE_JIT=always");
        pairs[2 * h + 1].tools = bench.baseline;
    }
    race_pairs(pairs, BASELINE_RACES, bench.rounds, "This build, ms", "of other", means);
    for (size_t h = 0; h < bench.heddle_count; h++)
        bench_target(bench_format("time against the baseline's, %s", bench.runtimes[h].name),
                     100 * means[h], "%", BENCH_AT_MOST, 105, "geometric mean");
}

void bench_scaling(void)
{
    bench_problem_set(&bench.problem, bench_workload_named("nbody"), bench.shrink);
    for (size_t h = 0; h < bench.heddle_count; h++) {
        bench_runtime pair[2];
        double seconds[2] = {NAN, NAN};
        make_pair(pair, h, "HEDDLE_THREADS=1", "HEDDLE_THREADS=2");
        if (hd_usable_cores() > 1)
            bench_race(pair, 2, 3 * bench.rounds, seconds);
        bench_target(bench_format("2 workers against 1, %s", pair[0].name), seconds[0] / seconds[1],
                     "x", BENCH_AT_LEAST, 1.9,
                     hd_usable_cores() > 1 ? bench_format("nbody: %.2f and %.2f ms",
                                                          1e3 * seconds[1], 1e3 * seconds[0])
                                           : "one core");
        bench_stop(&pair[0]);
        bench_stop(&pair[1]);
    }
}

/* The plain C that Heddle's bandwidth is held against. It gets huge pages and wide vectors too. */
typedef struct plain_loop {
    float *arrays[3];
    size_t length;
    unsigned threads;
    enum { LOOP_CLEAR, LOOP_TRIAD, LOOP_COPY, LOOP_END } task;
    pthread_barrier_t gate;
} plain_loop;

typedef struct plain_thread {
    plain_loop *loop;
    unsigned index;
    pthread_t id;
} plain_thread;

__attribute__((target_clones("avx512f", "avx2", "default"))) static void
plain_triad(float *restrict out, const float *a, const float *b, size_t count)
{
    for (size_t i = 0; i < count; i += 16)
        for (size_t j = i; j != i + 16; j++)
            out[j] = a[j] + 3 * b[j];
}

static void *run_share(void *argument)
{
    const plain_thread *self = argument;
    plain_loop *loop = self->loop;
    size_t first = loop->length / 16 * self->index / loop->threads * 16;
    size_t count = loop->length / 16 * (self->index + 1) / loop->threads * 16 - first;
    float *out = loop->arrays[0] + first, *a = loop->arrays[1] + first;
    for (pthread_barrier_wait(&loop->gate); loop->task != LOOP_END;
         pthread_barrier_wait(&loop->gate)) {
        if (loop->task == LOOP_TRIAD)
            plain_triad(out, a, loop->arrays[2] + first, count);
        else if (loop->task == LOOP_COPY)
            memcpy(out, a, count * sizeof *out);
        else
            memset(out, 0, count * sizeof *out);
        pthread_barrier_wait(&loop->gate);
    }
    return NULL;
}

static double time_loop(plain_loop *loop, unsigned task)
{
    loop->task = task;
    double start = bench_now();
    pthread_barrier_wait(&loop->gate);
    if (task != LOOP_END)
        pthread_barrier_wait(&loop->gate);
    return bench_now() - start;
}

static plain_thread *start_loop(plain_loop *loop)
{
    const bench_span *spans = bench.problem.job->buffers;
    size_t huge_page = (size_t)2 << 20, size = hd_round_up(spans[0].size + 4096, huge_page);
    *loop = (plain_loop){.length = spans[0].size / sizeof(float), .threads = hd_usable_cores()};
    plain_thread *threads = calloc(loop->threads, sizeof *threads);
    bool ready = threads && !pthread_barrier_init(&loop->gate, NULL, loop->threads + 1);
    for (size_t i = 0; i < 3 && ready; i++) {
        if ((ready = (loop->arrays[i] = aligned_alloc(huge_page, size)))) {
            madvise(loop->arrays[i], size, MADV_HUGEPAGE);
            memcpy(loop->arrays[i], bench.problem.arena + spans[i].offset, spans[i].size);
        }
    }
    for (unsigned i = 0; i < loop->threads && ready; i++) {
        threads[i] = (plain_thread){.loop = loop, .index = i};
        ready = !pthread_create(&threads[i].id, NULL, run_share, &threads[i]);
    }
    if (!ready) {
        fputs("heddle-bench: no memory or threads for the plain loop\n", stderr);
        exit(1);
    }
    return threads;
}

static void stop_loop(plain_loop *loop, plain_thread *threads)
{
    time_loop(loop, LOOP_END);
    for (unsigned i = 0; i < loop->threads; i++)
        pthread_join(threads[i].id, NULL);
    for (size_t i = 0; i < 3; i++)
        free(loop->arrays[i]);
    pthread_barrier_destroy(&loop->gate);
    free(threads);
}

static void compare_bandwidth(plain_loop *loop, bench_runtime *runtime, bool copy)
{
    const bench_span *spans = bench.problem.job->buffers;
    double ours = NAN, plain = NAN;
    for (unsigned round = 0; round < 3 * bench.rounds; round++) {
        bench_ask(runtime, BENCH_CLEAR, 0);
        ours = fmin(ours, bench_ask(runtime, copy ? BENCH_COPY : BENCH_QUEUE, 1));
        usleep(1000);
        time_loop(loop, LOOP_CLEAR);
        plain = fmin(plain, time_loop(loop, copy ? LOOP_COPY : LOOP_TRIAD));
    }
    if (!isnan(bench_ask(runtime, BENCH_FETCH, 0)) &&
        memcmp(bench.problem.arena + spans[0].offset, loop->arrays[0], spans[0].size) != 0)
        bench_fail(runtime, "the result differs from the plain loop's");
    double gigabytes = 1e-9 * (double)spans[0].size * (copy ? 2 : 3);
    bench_target(copy ? "a large copy against threaded memcpy"
                      : bench_format("triad against a threaded C loop, %s", runtime->name),
                 runtime->pid ? 100 * plain / ours : NAN, "%", BENCH_AT_LEAST, 85,
                 bench_format("%.1f and %.1f GB/s", gigabytes / ours, gigabytes / plain));
}

void bench_bandwidth(void)
{
    bench_problem_set(&bench.problem, bench_workload_named("triad"), bench.shrink);
    plain_loop loop;
    plain_thread *threads = start_loop(&loop);
    for (size_t h = 0; h < bench.heddle_count; h++) {
        bench_runtime *runtime = &bench.runtimes[h];
        bench_load(runtime);
        compare_bandwidth(&loop, runtime, false);
        if (h + 1 == bench.heddle_count)
            compare_bandwidth(&loop, runtime, true);
        bench_stop(runtime);
    }
    stop_loop(&loop, threads);
}
