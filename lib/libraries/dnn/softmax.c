/* Softmax. Each column of the tables is one distribution. */
#include "libraries/common/scratch.h"
#include "libraries/dnn/functions.h"
#include "libraries/dnn/table.h"

enum { WIDEST = 128 };

/* Going forward, `in` is x and `y` is not set. Going backward, it is dy. */
typedef struct softmax_job {
    hd_dnn_table in, out, y;
    hd_dnn_bands bands;
    hd_dnn_blend blend;
    bool is_backward, is_logarithm;
} softmax_job;

HD_FOR_EACH_LEVEL
static void go_forward(hd_dnn_block band, bool is_logarithm, double *values, double *spare)
{
    double most[WIDEST], sums[WIDEST], squares[WIDEST];
    for (int64_t c = 0; c < band.columns; c++)
        sums[c] = squares[c] = 0;
    hd_dnn_find_maxima(band, values, most);
    HD_DNN_EACH(band, spare[i] = hd_exp(values[i] -= most[c]));
    hd_dnn_add_columns(band, spare, spare, sums, squares);
#pragma omp simd
    for (int64_t c = 0; c < band.columns; c++)
        sums[c] = hd_choose(is_logarithm, hd_ln(sums[c]), 1 / sums[c]);
    if (is_logarithm)
        HD_DNN_EACH(band, values[i] -= sums[c]);
    else
        HD_DNN_EACH(band, values[i] = spare[i] * sums[c]);
}

HD_FOR_EACH_LEVEL
static void go_backward(hd_dnn_block band, bool is_logarithm, double *gradients, const double *y)
{
    double sums[WIDEST], products[WIDEST];
    for (int64_t c = 0; c < band.columns; c++)
        sums[c] = products[c] = 0;
    hd_dnn_add_columns(band, gradients, y, sums, products);
    if (is_logarithm)
        HD_DNN_EACH(band, gradients[i] -= hd_exp(y[i]) * sums[c]);
    else
        HD_DNN_EACH(band, gradients[i] = y[i] * (gradients[i] - products[c]));
}

static void declare(hd_host_run *run, void *arguments)
{
    const softmax_job *job = arguments;
    if (job->is_backward)
        hd_dnn_declare_table(run, &job->y, false);
    hd_dnn_declare_table(run, &job->in, false);
    hd_dnn_declare_table(run, &job->out, true);
}

static void run_part(hd_host_run *run, void *arguments, uint64_t part)
{
    const softmax_job *job = arguments;
    const int64_t size = job->bands.rows * job->bands.width;
    double *const values = hd_part_scratch(run, (size_t)size, 2 * sizeof(double));
    if (!values)
        return;
    HD_FOR_BANDS (number, &job->bands, part) {
        const hd_dnn_block band = hd_dnn_band(&job->bands, number);
        hd_dnn_load_block(&job->in, band, values);
        if (job->is_backward) {
            hd_dnn_load_block(&job->y, band, values + size);
            go_backward(band, job->is_logarithm, values, values + size);
        } else {
            go_forward(band, job->is_logarithm, values, values + size);
        }
        hd_dnn_store_block(&job->out, band, values, job->blend);
    }
}

static cudnnStatus_t lead(hd_dnn_form *form, const char *name, cudnnSoftmaxMode_t mode,
                          cudnnTensorDescriptor_t yDesc)
{
    HD_DNN_NEED(mode <= CUDNN_SOFTMAX_MODE_CHANNEL);
    return hd_dnn_lead(form, name, yDesc,
                       mode == CUDNN_SOFTMAX_MODE_CHANNEL ? HD_DNN_CHANNELS
                                                          : HD_DNN_ALL_AXES - HD_DNN_BATCH);
}

static cudnnStatus_t launch(const hd_dnn_caller *caller, cudnnSoftmaxAlgorithm_t algo,
                            const void *alpha, const void *beta, softmax_job *job)
{
    static const hd_host_code code = {.declare = declare, .run_part = run_part};
    const char *name = caller->name;
    HD_DNN_NEED(algo <= CUDNN_SOFTMAX_LOG);
    HD_DNN_TRY(hd_dnn_take_blend(name, alpha, beta, job->in.rows.type, &job->blend));
    job->is_logarithm = algo == CUDNN_SOFTMAX_LOG;
    job->bands =
        hd_dnn_cut_bands(&job->in, HD_MIN(HD_DNN_PART_ELEMENTS / hd_dnn_rows(&job->in), WIDEST));
    return hd_dnn_launch(caller, &code, hd_dnn_parts_of_bands(&job->bands), job, sizeof *job, 0);
}

cudnnStatus_t cudnnSoftmaxForward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algo,
                                  cudnnSoftmaxMode_t mode, const void *alpha,
                                  cudnnTensorDescriptor_t xDesc, const void *x, const void *beta,
                                  cudnnTensorDescriptor_t yDesc, void *y)
{
    HD_DNN_ENTER(handle);
    softmax_job job = {.is_backward = false};
    hd_dnn_form form;
    HD_DNN_TRY(lead(&form, name, mode, yDesc));
    HD_DNN_TRY(hd_dnn_input_table(&form, xDesc, x, &job.in));
    HD_DNN_TRY(hd_dnn_output_table(&form, yDesc, y, &job.out));
    return launch(&caller, algo, alpha, beta, &job);
}

cudnnStatus_t cudnnSoftmaxBackward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algo,
                                   cudnnSoftmaxMode_t mode, const void *alpha,
                                   cudnnTensorDescriptor_t yDesc, const void *y,
                                   cudnnTensorDescriptor_t dyDesc, const void *dy, const void *beta,
                                   cudnnTensorDescriptor_t dxDesc, void *dx)
{
    HD_DNN_ENTER(handle);
    softmax_job job = {.is_backward = true};
    hd_dnn_form form;
    HD_DNN_TRY(lead(&form, name, mode, yDesc));
    HD_DNN_TRY(hd_dnn_input_table(&form, yDesc, y, &job.y));
    HD_DNN_TRY(hd_dnn_input_table(&form, dyDesc, dy, &job.in));
    HD_DNN_TRY(hd_dnn_output_table(&form, dxDesc, dx, &job.out));
    return launch(&caller, algo, alpha, beta, &job);
}
