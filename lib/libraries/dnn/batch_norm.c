/* A band of features is summed, its sums become coefficients, and those are applied. One part does
 * all three while the band is in its cache, unless the bands are too few to share out. Then they
 * are cut into *slices* of rows, and each of the three is a step.
 *
 * The sums are doubles, and are of each value's distance from a *centre* that lies among the
 * values. So a large mean does not drown the variance. */
#include "libraries/dnn/batch_norm.h"

#include "arch/vectors.h"

#include <math.h>
#include <string.h>

enum { WIDEST = 256, PIECE = 1024, ENOUGH_PARTS = 64 };

/* A band's figures are these arrays, each as long as the band is wide. `settle` turns the sums into
 * the coefficients of: out = OF_DY dy + OF_X (x - CENTRE) + CONSTANT. */
enum { CENTRE, SUM_X, SUM_XX, SUM_DY, SUM_DY_X, FIGURES, OF_X = SUM_X, OF_DY, CONSTANT };

typedef struct norm_job {
    hd_batch_norm norm;
    hd_dnn_bands bands;
    int64_t slices, slice_rows;
    enum { SUMMING, SETTLING, APPLYING } step;
    double *figures; /* of each slice of each band, if there are several slices */
} norm_job;

static hd_dnn_table parameter_table(const hd_batch_norm *norm, hd_norm_parameter which)
{
    hd_dnn_table table = norm->parameter_layout;
    table.rows.address = table.columns.address = (char *)norm->parameters[which];
    return table;
}

static void load_parameter(const hd_batch_norm *norm, hd_norm_parameter which, hd_dnn_block band,
                           double *to)
{
    const hd_dnn_table table = parameter_table(norm, which);
    hd_dnn_load_block(&table, (hd_dnn_block){0, 1, band.column, band.columns}, to);
}

static void store_parameter(const hd_batch_norm *norm, hd_norm_parameter which, hd_dnn_block band,
                            const double *from, hd_dnn_blend blend)
{
    const hd_dnn_table table = parameter_table(norm, which);
    if (norm->parameters[which])
        hd_dnn_store_block(&table, (hd_dnn_block){0, 1, band.column, band.columns}, from, blend);
}

static bool measures(const hd_batch_norm *norm)
{
    return norm->pass == HD_NORM_TRAINING ||
           (norm->pass == HD_NORM_BACKWARD && !norm->parameters[HD_NORM_SAVED_MEAN]);
}

/* Loads dy as it is before the activation. */
static void load_gradients(const hd_batch_norm *norm, hd_dnn_block piece, double *dy, double *spare)
{
    hd_dnn_load_block(&norm->dy, piece, dy);
    if (norm->y.rows.address) {
        hd_dnn_load_block(&norm->y, piece, spare);
        hd_dnn_activate_backward(&norm->activation, spare, spare, dy, piece.rows * piece.columns);
    }
}

#define FOR_PIECES(piece, block)                                                                   \
    for (hd_dnn_block piece = {(block).row, 0, (block).column, (block).columns};                   \
         (piece.rows = HD_MIN(PIECE / piece.columns, (block).row + (block).rows - piece.row)) > 0; \
         piece.row += piece.rows)

HD_FOR_EACH_LEVEL
static void sum(const hd_batch_norm *norm, hd_dnn_block slice, double *figures)
{
    const int64_t width = slice.columns;
    double *const centre = figures + CENTRE * width;
    _Alignas(64) double x[PIECE], dy[PIECE];
    memset(figures, 0, FIGURES * (size_t)width * sizeof *figures);
    if (measures(norm)) {
        hd_dnn_load_block(&norm->x, (hd_dnn_block){0, 1, slice.column, width}, centre);
        for (int64_t c = 0; c < width; c++)
            centre[c] = isfinite(centre[c]) ? centre[c] : 0;
    } else {
        load_parameter(norm,
                       norm->pass == HD_NORM_BACKWARD ? HD_NORM_SAVED_MEAN : HD_NORM_RUNNING_MEAN,
                       slice, centre);
    }
    if (norm->pass == HD_NORM_INFERENCE)
        return;
    FOR_PIECES (piece, slice) {
        if (norm->pass == HD_NORM_BACKWARD)
            load_gradients(norm, piece, dy, x);
        hd_dnn_load_block(&norm->x, piece, x);
        HD_DNN_EACH(piece, x[i] -= centre[c]);
        if (measures(norm))
            hd_dnn_add_columns(piece, x, x, figures + SUM_X * width, figures + SUM_XX * width);
        if (norm->pass == HD_NORM_BACKWARD)
            hd_dnn_add_columns(piece, dy, x, figures + SUM_DY * width, figures + SUM_DY_X * width);
    }
}

/* Moves the centres to the means, and gives the inverses of the deviations. */
static void find_statistics(const hd_batch_norm *norm, hd_dnn_block band, double *figures,
                            double *inverse)
{
    const int64_t width = band.columns;
    const double count = (double)band.rows;
    double *const centre = figures + CENTRE * width, *const variance = figures + SUM_XX * width;
    if (measures(norm)) {
        for (int64_t c = 0; c < width; c++) {
            const double shift = figures[SUM_X * width + c] / count,
                         spread = variance[c] / count - shift * shift;
            variance[c] = spread < 0 ? 0 : spread;
            centre[c] += shift;
            figures[SUM_DY_X * width + c] -= shift * figures[SUM_DY * width + c];
        }
    } else if (norm->pass == HD_NORM_INFERENCE) {
        load_parameter(norm, HD_NORM_RUNNING_VARIANCE, band, variance);
    } else {
        load_parameter(norm, HD_NORM_SAVED_INVERSE, band, inverse);
        return;
    }
    for (int64_t c = 0; c < width; c++)
        inverse[c] = 1 / sqrt(variance[c] + norm->epsilon);
    if (norm->pass == HD_NORM_TRAINING) {
        hd_dnn_blend unbiased = norm->parameter_blend;
        unbiased.alpha *= count / HD_MAX(count - 1, 1);
        store_parameter(norm, HD_NORM_RUNNING_MEAN, band, centre, norm->parameter_blend);
        store_parameter(norm, HD_NORM_RUNNING_VARIANCE, band, variance, unbiased);
        store_parameter(norm, HD_NORM_SAVED_MEAN, band, centre, HD_DNN_REPLACE);
        store_parameter(norm, HD_NORM_SAVED_INVERSE, band, inverse, HD_DNN_REPLACE);
    }
}

static void settle(const hd_batch_norm *norm, hd_dnn_block band, double *figures)
{
    const int64_t width = band.columns;
    double inverse[WIDEST], scale[WIDEST];
    find_statistics(norm, band, figures, inverse);
    load_parameter(norm, HD_NORM_SCALE, band, scale);
    if (norm->pass != HD_NORM_BACKWARD) {
        for (int64_t c = 0; c < width; c++)
            figures[OF_X * width + c] = scale[c] * inverse[c];
        load_parameter(norm, HD_NORM_BIAS, band, figures + CONSTANT * width);
        return;
    }
    double *const of_scale = figures + SUM_DY_X * width, *const of_bias = figures + SUM_DY * width;
    for (int64_t c = 0; c < width; c++)
        of_scale[c] *= inverse[c];
    store_parameter(norm, HD_NORM_SCALE_GRADIENT, band, of_scale, norm->parameter_blend);
    store_parameter(norm, HD_NORM_BIAS_GRADIENT, band, of_bias, norm->parameter_blend);
    for (int64_t c = 0; c < width; c++) {
        const double slope = scale[c] * inverse[c], share = -slope / (double)band.rows;
        figures[OF_X * width + c] = share * inverse[c] * of_scale[c];
        figures[OF_DY * width + c] = slope;
        figures[CONSTANT * width + c] = share * of_bias[c];
    }
}

HD_FOR_EACH_LEVEL
static void apply(const hd_batch_norm *norm, hd_dnn_block slice, const double *figures)
{
    const int64_t width = slice.columns;
    const double *const centre = figures + CENTRE * width, *const of_x = figures + OF_X * width,
                        *const of_dy = figures + OF_DY * width,
                        *const constant = figures + CONSTANT * width;
    _Alignas(64) double x[PIECE], other[PIECE];
    FOR_PIECES (piece, slice) {
        if (norm->pass == HD_NORM_BACKWARD) {
            load_gradients(norm, piece, other, x);
            hd_dnn_load_block(&norm->x, piece, x);
            HD_DNN_EACH(piece,
                        x[i] = of_dy[c] * other[i] + (of_x[c] * (x[i] - centre[c]) + constant[c]));
            if (norm->z.rows.address)
                hd_dnn_store_block(&norm->z, piece, other, HD_DNN_REPLACE);
        } else {
            hd_dnn_load_block(&norm->x, piece, x);
            HD_DNN_EACH(piece, x[i] = of_x[c] * (x[i] - centre[c]) + constant[c]);
            if (norm->z.rows.address) {
                hd_dnn_load_block(&norm->z, piece, other);
#pragma omp simd
                for (int64_t i = 0; i < piece.rows * width; i++)
                    x[i] += other[i];
            }
            hd_dnn_activate(&norm->activation, x, piece.rows * width);
        }
        hd_dnn_store_block(&norm->out, piece, x, norm->blend);
    }
}

static void declare(hd_host_run *run, void *arguments)
{
    norm_job *job = arguments;
    const hd_batch_norm *norm = &job->norm;
    const hd_dnn_table *const tables[] = {&norm->x, &norm->dy, &norm->y, &norm->z, &norm->out};
    for (size_t i = 0; i < HD_COUNT(tables); i++)
        if (tables[i]->rows.address)
            hd_dnn_declare_table(run, tables[i],
                                 tables[i] == &norm->out ||
                                     (tables[i] == &norm->z && norm->pass == HD_NORM_BACKWARD));
    const hd_norm_parameter first_written =
        norm->pass == HD_NORM_TRAINING ? HD_NORM_RUNNING_MEAN : HD_NORM_SCALE_GRADIENT;
    for (hd_norm_parameter which = 0; which < HD_NORM_PARAMETERS; which++) {
        const hd_dnn_table table = parameter_table(norm, which);
        if (norm->parameters[which])
            hd_dnn_declare_table(run, &table, which >= first_written);
    }
    if (job->slices > 1)
        job->figures =
            hd_host_scratch(run, (size_t)(job->bands.count * job->slices * job->bands.width),
                            FIGURES * sizeof(double));
}

static double *figures_of(const norm_job *job, int64_t band, int64_t slice)
{
    return job->figures + (band * job->slices + slice) * job->bands.width * FIGURES;
}

static void settle_slices(const norm_job *job, int64_t number)
{
    const hd_dnn_block band = hd_dnn_band(&job->bands, number);
    double *const total = figures_of(job, number, 0);
    for (int64_t slice = 1; slice < job->slices; slice++) {
        const double *const figures = figures_of(job, number, slice);
        for (int64_t i = SUM_X * band.columns; i < FIGURES * band.columns; i++)
            total[i] += figures[i];
    }
    settle(&job->norm, band, total);
}

static void run_part(hd_host_run *run, void *arguments, uint64_t part)
{
    (void)run;
    const norm_job *job = arguments;
    if (job->slices == 1) {
        _Alignas(64) double figures[FIGURES * WIDEST];
        HD_FOR_BANDS (number, &job->bands, part) {
            const hd_dnn_block band = hd_dnn_band(&job->bands, number);
            sum(&job->norm, band, figures);
            settle(&job->norm, band, figures);
            apply(&job->norm, band, figures);
        }
    } else if (job->step == SETTLING) {
        settle_slices(job, (int64_t)part);
    } else {
        const int64_t band = (int64_t)part / job->slices, number = (int64_t)part % job->slices;
        hd_dnn_block slice = hd_dnn_band(&job->bands, band);
        slice.row = number * job->slice_rows;
        slice.rows = HD_MIN(job->slice_rows, slice.rows - slice.row);
        if (job->step == APPLYING) {
            apply(&job->norm, slice, figures_of(job, band, 0));
        } else {
            /* Summed apart, since neighbouring slices' figures may share a cache line. */
            _Alignas(64) double figures[FIGURES * WIDEST];
            sum(&job->norm, slice, figures);
            memcpy(figures_of(job, band, number), figures,
                   FIGURES * (size_t)slice.columns * sizeof *figures);
        }
    }
}

static uint64_t next_step(hd_host_run *run, void *arguments)
{
    (void)run;
    norm_job *job = arguments;
    if (job->slices == 1 || job->step == APPLYING)
        return 0;
    return (uint64_t)(job->bands.count * (++job->step == APPLYING ? job->slices : 1));
}

cudnnStatus_t hd_batch_norm_launch(const hd_dnn_caller *caller, const hd_batch_norm *norm)
{
    static const hd_host_code code = {declare, run_part, .next_step = next_step};
    norm_job job = {*norm, .bands = hd_dnn_cut_bands(&norm->x, WIDEST)};
    const uint64_t rows = (uint64_t)job.bands.rows, bands = (uint64_t)job.bands.count;
    const uint64_t wanted =
        HD_MIN(hd_parts_for(ENOUGH_PARTS, bands),
               hd_parts_for(rows * (uint64_t)job.bands.width, HD_DNN_PART_ELEMENTS));
    job.slice_rows = (int64_t)hd_parts_for(rows, wanted);
    job.slices = (int64_t)hd_parts_for(rows, (uint64_t)job.slice_rows);
    return hd_dnn_launch(caller, &code,
                         job.slices > 1 ? bands * (uint64_t)job.slices
                                        : hd_dnn_parts_of_bands(&job.bands),
                         &job, sizeof job, 0);
}
