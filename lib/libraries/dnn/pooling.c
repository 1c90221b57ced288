/* A part takes some columns, which are the lanes of its vector code, and a *slab* of the first
 * axis. Going backward it alone writes that slab of dx, so it also pools the windows that reach in.
 */
#include "libraries/dnn/pooling.h"

#include "libraries/common/scratch.h"
#include "libraries/dnn/functions.h"

enum { WIDEST = 32, MOST_LOADED = 1 << 20 };

typedef struct pooling_job {
    hd_pooling pooling;
    int64_t width, slab_outputs, slabs;
    int64_t inner_inputs, inner_outputs; /* for each index of the first axis */
} pooling_job;

typedef struct span {
    int64_t first, end;
} span;

/* The inputs that some outputs' windows cover. */
HD_INLINE span covered(const hd_pooling_axis *axis, span outputs)
{
    const int64_t first =
        HD_MIN(HD_MAX(outputs.first * axis->stride - axis->padding, 0), axis->inputs);
    const int64_t end = (outputs.end - 1) * axis->stride - axis->padding + axis->window;
    return (span){first, HD_MAX(HD_MIN(end, axis->inputs), first)};
}

static span covering(const hd_pooling_axis *axis, span inputs)
{
    const int64_t before = inputs.first + axis->padding - axis->window;
    const int64_t end = HD_MIN((inputs.end - 1 + axis->padding) / axis->stride + 1, axis->outputs);
    return (span){HD_MIN(before < 0 ? 0 : before / axis->stride + 1, end), end};
}

/* A part's values. `x` and `dx` begin at index `first` of the first axis. */
typedef struct slab {
    int64_t first, width;
    double *x, *y, *dx;
    int64_t *taps; /* where a window's rows begin among them */
} slab;

HD_INLINE int64_t find_taps(const hd_pooling_axis *axes, const slab *values,
                            const span window[HD_POOLING_AXES])
{
    int64_t count = 0;
    for (int64_t i = window[0].first; i < window[0].end; i++)
        for (int64_t j = window[1].first; j < window[1].end; j++)
            for (int64_t k = window[2].first; k < window[2].end; k++)
                values->taps[count++] =
                    (((i - values->first) * axes[1].inputs + j) * axes[2].inputs + k) *
                    values->width;
    return count;
}

/* Of equal values, the first wins. */
HD_INLINE void take_maxima(const hd_pooling *pooling, const slab *values, int64_t width,
                           int64_t taps, double *y)
{
    double best[WIDEST];
    int64_t where[WIDEST];
    const bool nans_win = pooling->nans == CUDNN_PROPAGATE_NAN;
    for (int64_t c = 0; c < width; c++) {
        best[c] = taps ? values->x[values->taps[0] + c] : -INFINITY;
        where[c] = values->taps[0];
    }
    for (int64_t number = 1; number < taps; number++) {
        const int64_t tap = values->taps[number];
        const double *const x = values->x + tap;
#pragma omp simd
        for (int64_t c = 0; c < width; c++) {
            const double decider = hd_choose(nans_win, x[c], best[c]);
            const bool wins = (x[c] > best[c]) | (decider != decider);
            where[c] = wins ? tap : where[c];
            best[c] = hd_choose(wins, x[c], best[c]);
        }
    }
    if (!pooling->is_backward)
        memcpy(y, best, (size_t)width * sizeof *y);
    else if (taps)
        for (int64_t c = 0; c < width; c++)
            values->dx[where[c] + c] += y[c];
}

HD_INLINE void take_means(const hd_pooling *pooling, const slab *values, int64_t width,
                          int64_t taps, double *y)
{
    const hd_pooling_axis *axes = pooling->axes;
    const double share =
        1 / (pooling->mode == CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING
                 ? (double)taps
                 : (double)axes[0].window * (double)axes[1].window * (double)axes[2].window);
    if (!pooling->is_backward)
        memset(y, 0, (size_t)width * sizeof *y);
    for (int64_t number = 0; number < taps; number++) {
        double *const to = pooling->is_backward ? values->dx + values->taps[number] : y;
        const double *const from = pooling->is_backward ? y : values->x + values->taps[number];
#pragma omp simd
        for (int64_t c = 0; c < width; c++)
            to[c] += share * from[c];
    }
}

static bool takes_maxima(const hd_pooling *pooling)
{
    return pooling->mode == CUDNN_POOLING_MAX || pooling->mode == CUDNN_POOLING_MAX_DETERMINISTIC;
}

HD_INLINE void pool_lanes(const hd_pooling *pooling, const slab *values, int64_t width,
                          span outputs)
{
    const hd_pooling_axis *axes = pooling->axes;
    const bool is_max = takes_maxima(pooling);
    double *y = values->y;
    for (int64_t i = outputs.first; i < outputs.end; i++)
        for (int64_t j = 0; j < axes[1].outputs; j++)
            for (int64_t k = 0; k < axes[2].outputs; k++, y += width) {
                const span window[] = {covered(axes, (span){i, i + 1}),
                                       covered(axes + 1, (span){j, j + 1}),
                                       covered(axes + 2, (span){k, k + 1})};
                const int64_t taps = find_taps(axes, values, window);
                if (is_max)
                    take_maxima(pooling, values, width, taps, y);
                else
                    take_means(pooling, values, width, taps, y);
            }
}

HD_FOR_EACH_LEVEL
static void pool(const hd_pooling *pooling, const slab *values, span outputs)
{
    /* Loops of a known length are much the faster. */
    if (values->width == WIDEST)
        pool_lanes(pooling, values, WIDEST, outputs);
    else
        pool_lanes(pooling, values, values->width, outputs);
}

static bool reads_x(const hd_pooling *pooling)
{
    return !pooling->is_backward || takes_maxima(pooling);
}

static void declare(hd_host_run *run, void *arguments)
{
    const hd_pooling *pooling = &((const pooling_job *)arguments)->pooling;
    if (reads_x(pooling))
        hd_dnn_declare_table(run, &pooling->x, false);
    hd_dnn_declare_table(run, &pooling->y, !pooling->is_backward);
    if (pooling->is_backward)
        hd_dnn_declare_table(run, &pooling->dx, true);
}

static void run_part(hd_host_run *run, void *arguments, uint64_t part)
{
    const pooling_job *job = arguments;
    const hd_pooling *pooling = &job->pooling;
    const hd_pooling_axis *axis = pooling->axes;
    const int64_t start = (int64_t)part % job->slabs * job->slab_outputs,
                  column = (int64_t)part / job->slabs * job->width,
                  width = HD_MIN(job->width, hd_dnn_columns(&pooling->x) - column);
    span outputs = {start, HD_MIN(start + job->slab_outputs, axis->outputs)},
         inputs = covered(axis, outputs), own = inputs;
    if (pooling->is_backward) {
        own = (span){start * axis->stride,
                     HD_MIN((start + job->slab_outputs) * axis->stride, axis->inputs)};
        outputs = covering(axis, own);
        inputs = outputs.first < outputs.end ? covered(axis, outputs) : own;
        inputs = (span){HD_MIN(inputs.first, own.first), HD_MAX(inputs.end, own.end)};
    }
#define BLOCK(indices, inner)                                                               \
    ((hd_dnn_block){(indices).first * (inner), ((indices).end - (indices).first) * (inner), \
                    column, width})
    const hd_dnn_block x = BLOCK(inputs, job->inner_inputs), y = BLOCK(outputs, job->inner_outputs),
                       dx = BLOCK(own, job->inner_inputs);
    double *const memory =
        hd_part_scratch(run, (size_t)((2 * x.rows + y.rows) * width + x.rows + 1), sizeof(double));
    if (!memory)
        return;
    slab values = {inputs.first, width, .x = memory, .dx = memory + x.rows * width,
                   .y = memory + 2 * x.rows * width};
    values.taps = (int64_t *)(values.y + y.rows * width);
    if (reads_x(pooling))
        hd_dnn_load_block(&pooling->x, x, values.x);
    if (pooling->is_backward) {
        hd_dnn_load_block(&pooling->y, y, values.y);
        memset(values.dx, 0, (size_t)(x.rows * width) * sizeof(double));
    }
    pool(pooling, &values, outputs);
    if (pooling->is_backward)
        hd_dnn_store_block(&pooling->dx, dx, values.dx + (dx.row - x.row) * width, pooling->blend);
    else
        hd_dnn_store_block(&pooling->y, y, values.y, pooling->blend);
}

cudnnStatus_t hd_pooling_launch(const hd_dnn_caller *caller, const hd_pooling *pooling)
{
    static const hd_host_code code = {.declare = declare, .run_part = run_part};
    const hd_pooling_axis *axes = pooling->axes;
    const int64_t columns = hd_dnn_columns(&pooling->x),
                  stride = HD_MIN(axes->stride, axes->inputs),
                  window = HD_MIN(axes->window, axes->inputs);
    pooling_job job = {*pooling, .inner_inputs = axes[1].inputs * axes[2].inputs,
                       .inner_outputs = axes[1].outputs * axes[2].outputs};
    job.width =
        HD_MAX(HD_MIN(HD_MIN(columns, WIDEST), MOST_LOADED / (window * job.inner_inputs)), 1);
    /* Neighbouring slabs load some of the same inputs, which should be the lesser part. */
    job.slab_outputs = HD_MAX(HD_DNN_PART_ELEMENTS / (stride * job.inner_inputs * job.width),
                              (window - 1) / stride * 2 + 1);
    job.slabs = (int64_t)(pooling->is_backward
                              ? hd_parts_for((uint64_t)axes->inputs,
                                             (uint64_t)(job.slab_outputs * axes->stride))
                              : hd_parts_for((uint64_t)axes->outputs, (uint64_t)job.slab_outputs));
    return hd_dnn_launch(caller, &code,
                         (uint64_t)job.slabs * hd_parts_for((uint64_t)columns, (uint64_t)job.width),
                         &job, sizeof job, 0);
}
