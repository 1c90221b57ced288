/* The table of targets, and the chart. */
#include "tools/bench/bench.h"

#include "util/system.h"
#include "util/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static hd_text targets;

void bench_target(const char *what, double value, const char *unit, bench_bound bound,
                  double target, const char *detail)
{
    bool met = bound == BENCH_AT_LEAST ? value >= target : value <= target;
    bench.missed += !met && !isnan(value);
    hd_text_printf(&targets, "%-56s %9s  %-9s %-7s %s\n", what,
                   isnan(value) ? "-" : bench_format("%.*f%s", value < 10 ? 2 : 1, value, unit),
                   bench_format("%s %g%s", bound == BENCH_AT_LEAST ? ">=" : "<=", target, unit),
                   isnan(value) ? "skipped"
                   : met        ? "met"
                                : "MISSED",
                   detail);
}

void bench_print_targets(void)
{
    if (targets.length)
        printf("\n%-56s %9s  %s\n%s", "What", "Measured", "Target", hd_text_string(&targets));
    hd_text_free(&targets);
}

const char *bench_processor(void)
{
    hd_text text = {0};
    hd_text_read_file(&text, "/proc/cpuinfo");
    const char *line = strstr(hd_text_string(&text), "model name");
    const char *name = line && strchr(line, ':') ? strchr(line, ':') + 2 : "an unknown processor";
    const char *result =
        bench_format("%u cores of %.*s, %s", hd_usable_cores(), (int)strcspn(name, "\n<&"), name,
                     __builtin_cpu_supports("avx512f") ? "AVX-512"
                     : __builtin_cpu_supports("avx2")  ? "AVX2"
                                                       : "SSE");
    hd_text_free(&text);
    return result;
}

enum { CHART_WIDTH = 720, CHART_LEFT = 170, CHART_RIGHT = 670, CHART_TOP = 84, CHART_ROW = 26 };

/* The axis is logarithmic, from 2^low to 2^high. */
typedef struct axis {
    int low, high;
} axis;

static double position(axis scale, double ratio)
{
    return CHART_LEFT +
           (log2(ratio) - scale.low) / (scale.high - scale.low) * (CHART_RIGHT - CHART_LEFT);
}

static void draw_bars(FILE *file, axis scale, double speedups[][2], size_t series)
{
    static const char *const colours[] = {"#1f6fb2", "#e08a1e"};
    int legend = CHART_LEFT + 170 * (int)series;
    fprintf(file,
            "<rect x='%d' y='56' width='10' height='10' fill='%s'/>"
            "<text x='%d' y='65'>PTX from %s</text>\n",
            legend, colours[series], legend + 15, bench.runtimes[series].compiler);
    for (size_t k = 0; k < bench.workload_count; k++) {
        double ratio = speedups[k][series];
        if (isnan(ratio))
            continue;
        double end = position(scale, ratio), even = position(scale, 1);
        size_t y = CHART_TOP + k * CHART_ROW + series * 11;
        fprintf(file,
                "<rect x='%.1f' y='%zu' width='%.1f' height='10' fill='%s'/>"
                "<text x='%.1f' y='%zu' font-size='10'>%.2f</text>\n",
                fmin(end, even), y, fabs(end - even), colours[series], fmax(end, even) + 4, y + 9,
                ratio);
    }
}

bool bench_write_chart(const char *path, double speedups[][2])
{
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    axis scale = {-1, 1};
    for (size_t k = 0; k < bench.workload_count; k++) {
        for (size_t h = 0; h < bench.heddle_count; h++) {
            scale.low = (int)fmin(scale.low, floor(log2(speedups[k][h])));
            scale.high = (int)fmax(scale.high, ceil(log2(speedups[k][h])));
        }
    }
    size_t bottom = CHART_TOP + bench.workload_count * CHART_ROW;
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%zu' "
            "font-family='sans-serif' font-size='12' fill='#222'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n"
            "<text x='16' y='24' font-size='15' font-weight='bold'>"
            "Heddle's speed against the fastest OpenCL CPU runtime for each kernel</text>\n"
            "<text x='16' y='42' fill='#555'>Right of 1&#215; is faster. %s.</text>\n",
            CHART_WIDTH, bottom + 30, bench_processor());
    for (int power = scale.low; power <= scale.high; power++) {
        double x = position(scale, exp2(power));
        fprintf(file,
                "<path d='M%.1f %dV%zu' stroke='%s'/>"
                "<text x='%.1f' y='%zu' text-anchor='middle'>%g&#215;</text>\n",
                x, CHART_TOP - 6, bottom, power ? "#ddd" : "#222", x, bottom + 16, exp2(power));
    }
    for (size_t k = 0; k < bench.workload_count; k++)
        fprintf(file, "<text x='16' y='%zu'>%s</text>\n", CHART_TOP + k * CHART_ROW + 14,
                bench.workloads[k]->name);
    for (size_t h = 0; h < bench.heddle_count; h++)
        draw_bars(file, scale, speedups, h);
    fputs("</svg>\n", file);
    return fclose(file) == 0;
}
