/* The rows that time everything but kernels: launches, starting up, and growth. */
#include "tools/bench/bench.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define MEGABYTE 1e6

static void compare_launches(bench_runtime *runtimes, const char *what, bench_operation operation,
                             uint32_t count)
{
    double ours = NAN, theirs = NAN;
    const char *peer = "no peer";
    for (unsigned round = 0; round < bench.rounds; round++) {
        for (size_t i = bench.heddle_count - 1; i < bench.runtime_count; i++) {
            usleep(3000);
            double each = bench_ask(&runtimes[i], operation, count) / count;
            if (i < bench.heddle_count) {
                ours = fmin(ours, each);
            } else if (!isnan(each) && !(each >= theirs)) {
                theirs = each;
                peer = runtimes[i].name;
            }
        }
    }
    bench_target(what, theirs / ours, "x", BENCH_AT_LEAST, 1,
                 bench_format("%.2f us; %s: %.2f us", 1e6 * ours, peer, 1e6 * theirs));
}

/* An empty kernel is the same from either compiler, so one of Heddle's runtimes stands for both. */
void bench_launches(void)
{
    bench_runtime runtimes[BENCH_MAX_RUNTIMES];
    bench_problem_set(&bench.problem, &bench_empty, 0);
    for (size_t i = bench.heddle_count - 1; i < bench.runtime_count; i++) {
        runtimes[i] = bench_variant(&bench.runtimes[i], "small");
        bench_load(&runtimes[i]);
        bench_launch(&runtimes[i], true);
    }
    compare_launches(runtimes, "launch and synchronize, against the best peer", BENCH_REPEAT,
                     HD_MAX(1000U >> bench.shrink, 1));
    compare_launches(runtimes, "10,000 queued launches, against the best peer", BENCH_QUEUE, 10000);
    for (size_t i = bench.heddle_count - 1; i < bench.runtime_count; i++)
        bench_stop(&runtimes[i]);
}

/* Each pair of runs has new processes, since where the system puts their threads sways the time. */
static void race_launches(const char *what, bench_operation operation, uint32_t count)
{
    enum { MAX_PAIRS = 201 };
    const unsigned pairs = HD_MIN(20 * bench.rounds + 1, MAX_PAIRS);
    double ours[MAX_PAIRS], ratios[MAX_PAIRS];
    count = HD_MAX(count >> bench.shrink, 1);
    for (unsigned pair = 0; pair < pairs; pair++) {
        double seconds[2];
        for (unsigned turn = 0; turn < 2; turn++) {
            const bool is_baseline = (pair + turn) % 2;
            bench_runtime runtime = bench_variant(&bench.runtimes[0], "small");
            if (is_baseline)
                runtime.tools = bench.baseline;
            bench_load(&runtime);
            bench_ask(&runtime, operation, count);
            seconds[is_baseline] = bench_ask(&runtime, operation, count);
            bench_stop(&runtime);
        }
        ours[pair] = seconds[0] / count;
        ratios[pair] = seconds[0] / seconds[1];
    }
    bench_target(what, 100 * bench_median(ratios, pairs), "%", BENCH_AT_MOST, 105,
                 bench_format("%.2f us", 1e6 * bench_median(ours, pairs)));
}

void bench_baseline_launches(void)
{
    if (!bench.baseline)
        return;
    bench_problem_set(&bench.problem, &bench_empty, 0);
    race_launches("launch and synchronize, against the baseline", BENCH_REPEAT, 2000);
    race_launches("10,000 queued launches, against the baseline", BENCH_QUEUE, 10000);
}

static double time_to_first_result(const bench_runtime *original, double *peak_bytes)
{
    bench_runtime runtime = bench_variant(original, "small");
    bench_use_empty_cache(runtime.settings);
    bench_append(runtime.settings, "HEDDLE_JIT=auto");
    double start = bench_now();
    bench_load(&runtime);
    double seconds = isnan(bench_launch(&runtime, true)) ? NAN : bench_now() - start;
    *peak_bytes = fmax(*peak_bytes, runtime.peak_bytes);
    bench_stop(&runtime);
    return seconds;
}

void bench_startup(void)
{
    double seconds[BENCH_MAX_RUNTIMES], peaks[BENCH_MAX_RUNTIMES] = {0}, intel = NAN;
    bench_problem_set(&bench.problem, &bench_squares, 0);
    for (size_t i = 0; i < bench.runtime_count; i++) {
        seconds[i] = NAN;
        if (i < bench.heddle_count)
            bench_ptx(bench.runtimes[i].compiler, "small");
    }
    for (unsigned round = 0; round < (bench.rounds + 1) / 2; round++) {
        for (size_t i = 0; i < bench.runtime_count; i++) {
            if (i < bench.heddle_count)
                seconds[i] = fmin(seconds[i], time_to_first_result(&bench.runtimes[i], &peaks[i]));
            else if (bench.runtimes[i].family == BENCH_INTEL)
                intel = fmin(intel, time_to_first_result(&bench.runtimes[i], &peaks[i]));
        }
    }
    for (size_t h = 0; h < bench.heddle_count; h++) {
        const char *name = bench.runtimes[h].name;
        bench_target(
            bench_format("first result, sooner than Intel's runtime, %s", name), intel / seconds[h],
            "x", BENCH_AT_LEAST, 20,
            bench_format("%.1f ms; Intel's: %s", 1e3 * seconds[h],
                         isnan(intel) ? "not found" : bench_format("%.0f ms", 1e3 * intel)));
        bench_target(bench_format("resident memory by then, %s", name),
                     isnan(seconds[h]) ? NAN : peaks[h] / MEGABYTE, " MB", BENCH_AT_MOST, 40, "");
    }
}

void bench_thrust(void)
{
    for (size_t h = 0; h < bench.heddle_count; h++) {
        bench_runtime *runtime = &bench.runtimes[h];
        const char *program = bench_executable(runtime->compiler, "thrust_sort");
        double seconds = NAN;
        for (unsigned round = 0; program && round < (bench.rounds + 1) / 2; round++) {
            const char *settings[BENCH_MAX_WORDS] = {
                bench_format("LD_LIBRARY_PATH=%s/lib/heddle", bench.stage), "HEDDLE_JIT=auto"};
            bench_use_empty_cache(settings);
            double start = bench_now();
            if (!bench_command((const char *[]){program, NULL}, settings)) {
                bench_fail(runtime, "the Thrust sort failed");
                seconds = NAN;
                break;
            }
            seconds = fmin(seconds, bench_now() - start);
        }
        bench_target(bench_format("a Thrust sort's whole run, cache empty, %s", runtime->name),
                     seconds, " s", BENCH_AT_MOST, 1,
                     program ? "" : "it did not compile; is Thrust installed?");
    }
}

typedef struct growth_case {
    const char *things;
    bench_operation operation;
    uint32_t count;
    bool grows_grid;
} growth_case;

static double time_growth(bench_runtime *runtime, const growth_case *row, uint32_t count)
{
    bench.problem.job->grid[0] = row->grows_grid ? count : 1;
    bench_load(runtime);
    double seconds = bench_ask(runtime, row->operation, row->grows_grid ? 1 : count);
    bench_ask(runtime, BENCH_UNLOAD, 0);
    return seconds;
}

/* Medians, because a short run's best time is luckier than a long one's. Each ratio is of two
 * neighbouring runs, because a shared machine's speed drifts. */
static void measure_growth(const growth_case *row)
{
    enum { MAX_SAMPLES = 31 };
    bench_runtime runtime = bench_variant(&bench.runtimes[0], "small");
    uint32_t count = HD_MAX(row->count >> bench.shrink, 10),
             samples = HD_MIN(2 * bench.rounds + 1, MAX_SAMPLES);
    double few[MAX_SAMPLES], ratios[MAX_SAMPLES];
    time_growth(&runtime, row, count);
    double peak_before = runtime.peak_bytes;
    for (uint32_t i = 0; i < samples; i++) {
        double many = time_growth(&runtime, row, 10 * count);
        few[i] = time_growth(&runtime, row, count);
        ratios[i] = many / few[i];
    }
    bench_target(bench_format("time for 10 times the %s", row->things),
                 bench_median(ratios, samples), "x", BENCH_AT_MOST, 11,
                 bench_format("%u in %.2f ms", count, 1e3 * bench_median(few, samples)));
    if (row->grows_grid)
        bench_target("resident memory for 10 times the blocks",
                     runtime.pid ? runtime.peak_bytes / peak_before : NAN, "x", BENCH_AT_MOST, 1.05,
                     bench_format("%.1f MB", runtime.peak_bytes / MEGABYTE));
    bench_stop(&runtime);
}

void bench_growth(void)
{
    static const growth_case cases[] = {{"blocks", BENCH_QUEUE, 2000000, true},
                                        {"launches", BENCH_QUEUE, 10000, false},
                                        {"allocations", BENCH_ALLOCATIONS, 10000, false},
                                        {"streams", BENCH_STREAMS, 1000, false}};
    bench_problem_set(&bench.problem, &bench_empty, 0);
    for (size_t i = 0; i < HD_COUNT(cases); i++)
        measure_growth(&cases[i]);
}
