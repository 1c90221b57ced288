/* Local response normalization: y = x s^-beta, where s is k plus alpha times the mean of the
 * squares in a window of channels. Those are the tables' rows. */
#include "libraries/common/scratch.h"
#include "libraries/dnn/functions.h"
#include "libraries/dnn/table.h"

typedef struct lrn_settings {
    unsigned window;
    double alpha, beta, k;
} lrn_settings;

typedef struct lrn_descriptor {
    hd_object object;
    lrn_settings settings;
} lrn_descriptor;

static const hd_object_type lrn_type = {.destroy = hd_handle_free};

HD_DNN_DESCRIPTOR(LRN, lrn_descriptor, lrn_type)

cudnnStatus_t cudnnSetLRNDescriptor(cudnnLRNDescriptor_t normDesc, unsigned lrnN, double lrnAlpha,
                                    double lrnBeta, double lrnK)
{
    const char *name = __func__;
    lrn_descriptor *found;
    HD_DNN_FIND(found, normDesc, lrn_type);
    HD_DNN_NEED(lrnN >= CUDNN_LRN_MIN_N && lrnN <= CUDNN_LRN_MAX_N);
    HD_DNN_NEED(lrnK >= CUDNN_LRN_MIN_K && lrnBeta >= CUDNN_LRN_MIN_BETA);
    found->settings = (lrn_settings){lrnN, lrnAlpha, lrnBeta, lrnK};
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t describe(const char *name, cudnnLRNDescriptor_t normDesc,
                              lrn_settings *settings)
{
    static const lrn_settings defaults = {5, 1e-4, 0.75, 2};
    const lrn_descriptor *found;
    HD_DNN_FIND(found, normDesc, lrn_type);
    *settings = found->settings.window ? found->settings : defaults;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetLRNDescriptor(cudnnLRNDescriptor_t normDesc, unsigned *lrnN, double *lrnAlpha,
                                    double *lrnBeta, double *lrnK)
{
    lrn_settings settings;
    HD_DNN_TRY(describe(__func__, normDesc, &settings));
    HD_DNN_GIVE(lrnN, settings.window);
    HD_DNN_GIVE(lrnAlpha, settings.alpha);
    HD_DNN_GIVE(lrnBeta, settings.beta);
    HD_DNN_GIVE(lrnK, settings.k);
    return CUDNN_STATUS_SUCCESS;
}

typedef struct lrn_job {
    lrn_settings settings;
    hd_dnn_table x, dy, out;
    hd_dnn_bands bands;
    hd_dnn_blend blend;
    bool is_backward;
} lrn_job;

/* For each row, the sum of a b over `window` rows that begin `behind` before it. */
HD_INLINE void add_windows(hd_dnn_block band, int64_t behind, int64_t window, const double *a,
                           const double *b, double *sums)
{
    const int64_t count = band.rows * band.columns;
    memset(sums, 0, (size_t)count * sizeof *sums);
    for (int64_t row = -behind; row < window - behind; row++) {
        const int64_t shift = row * band.columns, end = HD_MIN(count, count - shift);
#pragma omp simd
        for (int64_t i = HD_MAX(-shift, 0); i < end; i++)
            sums[i] += a[i + shift] * b[i + shift];
    }
}

/* Turns x into y, or into dx if there is a dy. */
HD_FOR_EACH_LEVEL
static void normalize(lrn_settings settings, hd_dnn_block band, double *x, double *dy,
                      double *scales, double *sums)
{
    const int64_t count = band.rows * band.columns, window = settings.window,
                  behind = (window - 1) / 2;
    const double factor = settings.alpha / (double)window, beta = settings.beta, k = settings.k;
    add_windows(band, behind, window, x, x, scales);
    double *const scaled = dy ? dy : x;
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        scales[i] = k + factor * scales[i];
        scaled[i] *= hd_exp(-beta * hd_ln(scales[i]));
    }
    if (!dy)
        return;
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        scales[i] = x[i] / scales[i];
    /* These are the rows in whose windows a row lies. */
    add_windows(band, window - 1 - behind, window, dy, scales, sums);
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        x[i] = dy[i] - 2 * factor * beta * x[i] * sums[i];
}

static void declare(hd_host_run *run, void *arguments)
{
    const lrn_job *job = arguments;
    if (job->is_backward)
        hd_dnn_declare_table(run, &job->dy, false);
    hd_dnn_declare_table(run, &job->x, false);
    hd_dnn_declare_table(run, &job->out, true);
}

static void run_part(hd_host_run *run, void *arguments, uint64_t part)
{
    const lrn_job *job = arguments;
    const int64_t size = job->bands.rows * job->bands.width;
    double *const x = hd_part_scratch(run, (size_t)size, 4 * sizeof(double));
    if (!x)
        return;
    double *const dy = job->is_backward ? x + 3 * size : NULL;
    HD_FOR_BANDS (number, &job->bands, part) {
        const hd_dnn_block band = hd_dnn_band(&job->bands, number);
        hd_dnn_load_block(&job->x, band, x);
        if (dy)
            hd_dnn_load_block(&job->dy, band, dy);
        normalize(job->settings, band, x, dy, x + size, x + 2 * size);
        hd_dnn_store_block(&job->out, band, x, job->blend);
    }
}

static cudnnStatus_t launch(const hd_dnn_caller *caller, cudnnLRNDescriptor_t normDesc,
                            cudnnLRNMode_t lrnMode, const void *alpha, const void *beta,
                            lrn_job *job)
{
    static const hd_host_code code = {.declare = declare, .run_part = run_part};
    const char *name = caller->name;
    HD_DNN_NEED(lrnMode == CUDNN_LRN_CROSS_CHANNEL_DIM1);
    HD_DNN_TRY(describe(name, normDesc, &job->settings));
    HD_DNN_TRY(hd_dnn_take_blend(name, alpha, beta, job->x.rows.type, &job->blend));
    job->bands = hd_dnn_cut_bands(&job->x, HD_MIN(HD_DNN_PART_ELEMENTS / hd_dnn_rows(&job->x), 32));
    return hd_dnn_launch(caller, &code, hd_dnn_parts_of_bands(&job->bands), job, sizeof *job, 0);
}

cudnnStatus_t cudnnLRNCrossChannelForward(cudnnHandle_t handle, cudnnLRNDescriptor_t normDesc,
                                          cudnnLRNMode_t lrnMode, const void *alpha,
                                          cudnnTensorDescriptor_t xDesc, const void *x,
                                          const void *beta, cudnnTensorDescriptor_t yDesc, void *y)
{
    HD_DNN_ENTER(handle);
    lrn_job job = {.is_backward = false};
    hd_dnn_form form;
    HD_DNN_TRY(hd_dnn_lead(&form, name, xDesc, HD_DNN_CHANNELS));
    HD_DNN_TRY(hd_dnn_input_table(&form, xDesc, x, &job.x));
    HD_DNN_TRY(hd_dnn_output_table(&form, yDesc, y, &job.out));
    return launch(&caller, normDesc, lrnMode, alpha, beta, &job);
}

cudnnStatus_t cudnnLRNCrossChannelBackward(cudnnHandle_t handle, cudnnLRNDescriptor_t normDesc,
                                           cudnnLRNMode_t lrnMode, const void *alpha,
                                           cudnnTensorDescriptor_t yDesc, const void *y,
                                           cudnnTensorDescriptor_t dyDesc, const void *dy,
                                           cudnnTensorDescriptor_t xDesc, const void *x,
                                           const void *beta, cudnnTensorDescriptor_t dxDesc,
                                           void *dx)
{
    HD_DNN_ENTER(handle);
    lrn_job job = {.is_backward = true};
    hd_dnn_form form;
    hd_dnn_table unread; /* y is worked out again, which loses less than reading it */
    HD_DNN_TRY(hd_dnn_lead(&form, name, xDesc, HD_DNN_CHANNELS));
    HD_DNN_TRY(hd_dnn_input_table(&form, xDesc, x, &job.x));
    HD_DNN_TRY(hd_dnn_input_table(&form, yDesc, y, &unread));
    HD_DNN_TRY(hd_dnn_input_table(&form, dyDesc, dy, &job.dy));
    HD_DNN_TRY(hd_dnn_output_table(&form, dxDesc, dx, &job.out));
    return launch(&caller, normDesc, lrnMode, alpha, beta, &job);
}
