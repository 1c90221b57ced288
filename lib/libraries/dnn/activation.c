#include "libraries/dnn/activation.h"

#include "libraries/dnn/functions.h"
#include "libraries/dnn/table.h"

typedef struct activation_descriptor {
    hd_object object;
    hd_dnn_activation activation;
    bool has_swish_beta;
} activation_descriptor;

static const hd_object_type activation_type = {.destroy = hd_handle_free};

HD_DNN_DESCRIPTOR(Activation, activation_descriptor, activation_type)

cudnnStatus_t cudnnSetActivationDescriptor(cudnnActivationDescriptor_t activationDesc,
                                           cudnnActivationMode_t mode,
                                           cudnnNanPropagation_t reluNanOpt, double coef)
{
    const char *name = __func__;
    activation_descriptor *found;
    HD_DNN_FIND(found, activationDesc, activation_type);
    HD_DNN_NEED(mode <= CUDNN_ACTIVATION_SWISH && reluNanOpt <= CUDNN_PROPAGATE_NAN);
    found->activation.mode = mode;
    found->activation.nans = reluNanOpt;
    found->activation.coefficient = coef;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetActivationDescriptorSwishBeta(cudnnActivationDescriptor_t activationDesc,
                                                    double swish_beta)
{
    const char *name = __func__;
    activation_descriptor *found;
    HD_DNN_FIND(found, activationDesc, activation_type);
    found->activation.swish_beta = swish_beta;
    found->has_swish_beta = true;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t hd_dnn_describe_activation(const char *name,
                                         cudnnActivationDescriptor_t activationDesc,
                                         hd_dnn_activation *activation)
{
    const activation_descriptor *found;
    HD_DNN_FIND(found, activationDesc, activation_type);
    *activation = found->activation;
    if (!found->has_swish_beta)
        activation->swish_beta = 1;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetActivationDescriptor(cudnnActivationDescriptor_t activationDesc,
                                           cudnnActivationMode_t *mode,
                                           cudnnNanPropagation_t *reluNanOpt, double *coef)
{
    hd_dnn_activation activation;
    HD_DNN_TRY(hd_dnn_describe_activation(__func__, activationDesc, &activation));
    HD_DNN_GIVE(mode, activation.mode);
    HD_DNN_GIVE(reluNanOpt, activation.nans);
    HD_DNN_GIVE(coef, activation.coefficient);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetActivationDescriptorSwishBeta(cudnnActivationDescriptor_t activationDesc,
                                                    double *swish_beta)
{
    hd_dnn_activation activation;
    HD_DNN_TRY(hd_dnn_describe_activation(__func__, activationDesc, &activation));
    HD_DNN_GIVE(swish_beta, activation.swish_beta);
    return CUDNN_STATUS_SUCCESS;
}

#define SET_EACH(array, value) \
    _Pragma("omp simd") for (int64_t i = 0; i < count; i++)(array)[i] = (value)

static double ceiling_of(const hd_dnn_activation *activation)
{
    return activation->mode == CUDNN_ACTIVATION_RELU ? INFINITY : activation->coefficient;
}

HD_FOR_EACH_LEVEL
void hd_dnn_activate(const hd_dnn_activation *activation, double *values, int64_t count)
{
    const double alpha = activation->coefficient, beta = activation->swish_beta,
                 ceiling = ceiling_of(activation);
    double *const x = values;
    switch (activation->mode) {
    case CUDNN_ACTIVATION_SIGMOID: SET_EACH(x, hd_sigmoid(x[i])); break;
    case CUDNN_ACTIVATION_TANH: SET_EACH(x, hd_tanh(x[i])); break;
    case CUDNN_ACTIVATION_ELU:
        SET_EACH(x, hd_choose(x[i] > 0, x[i], alpha * hd_decay(x[i])));
        break;
    case CUDNN_ACTIVATION_SWISH: SET_EACH(x, x[i] * hd_sigmoid(beta * x[i])); break;
    case CUDNN_ACTIVATION_RELU:
    case CUDNN_ACTIVATION_CLIPPED_RELU:
        if (activation->nans == CUDNN_PROPAGATE_NAN)
            SET_EACH(x, hd_choose(x[i] <= 0, 0, hd_choose(x[i] > ceiling, ceiling, x[i])));
        else
            SET_EACH(x, hd_choose(x[i] > 0, hd_choose(x[i] > ceiling, ceiling, x[i]), 0));
        break;
    case CUDNN_ACTIVATION_IDENTITY: break;
    }
}

HD_INLINE double swish_slope(double x)
{
    const double gate = hd_sigmoid(x);
    return gate * (1 + x * (1 - gate));
}

/* Programs that activate in place pass y for x too, which serves for all but swish. */
HD_FOR_EACH_LEVEL
void hd_dnn_activate_backward(const hd_dnn_activation *activation, const double *x, const double *y,
                              double *gradients, int64_t count)
{
    const double alpha = activation->coefficient, beta = activation->swish_beta;
    double *const g = gradients;
    switch (activation->mode) {
    case CUDNN_ACTIVATION_SIGMOID: SET_EACH(g, g[i] * y[i] * (1 - y[i])); break;
    case CUDNN_ACTIVATION_TANH: SET_EACH(g, g[i] * (1 - y[i] * y[i])); break;
    case CUDNN_ACTIVATION_ELU: SET_EACH(g, g[i] * hd_choose(x[i] > 0, 1, y[i] + alpha)); break;
    case CUDNN_ACTIVATION_SWISH: SET_EACH(g, g[i] * swish_slope(beta * x[i])); break;
    case CUDNN_ACTIVATION_RELU: SET_EACH(g, hd_choose(x[i] > 0, g[i], 0)); break;
    case CUDNN_ACTIVATION_CLIPPED_RELU:
        SET_EACH(g, hd_choose(x[i] > 0, hd_choose(x[i] < alpha, g[i], 0), 0));
        break;
    case CUDNN_ACTIVATION_IDENTITY: break;
    }
}

/* Each table is one column. Going forward, only `in` and `out` are set. */
typedef struct activation_job {
    hd_dnn_activation activation;
    hd_dnn_table in, out, x, y;
    hd_dnn_blend blend;
    bool is_backward;
} activation_job;

static void declare(hd_host_run *run, void *arguments)
{
    const activation_job *job = arguments;
    if (job->is_backward) {
        hd_dnn_declare_table(run, &job->x, false);
        hd_dnn_declare_table(run, &job->y, false);
    }
    hd_dnn_declare_table(run, &job->in, false);
    hd_dnn_declare_table(run, &job->out, true);
}

static void run_part(hd_host_run *run, void *arguments, uint64_t part)
{
    (void)run;
    enum { PIECE = 512 };
    const activation_job *job = arguments;
    const int64_t first = (int64_t)part * HD_DNN_PART_ELEMENTS,
                  end = HD_MIN(first + HD_DNN_PART_ELEMENTS, hd_dnn_rows(&job->in));
    _Alignas(64) double values[PIECE], x[PIECE], y[PIECE];
    for (int64_t row = first; row < end; row += PIECE) {
        const hd_dnn_block block = {row, HD_MIN(PIECE, end - row), 0, 1};
        hd_dnn_load_block(&job->in, block, values);
        if (job->is_backward) {
            hd_dnn_load_block(&job->x, block, x);
            hd_dnn_load_block(&job->y, block, y);
            hd_dnn_activate_backward(&job->activation, x, y, values, block.rows);
        } else {
            hd_dnn_activate(&job->activation, values, block.rows);
        }
        hd_dnn_store_block(&job->out, block, values, job->blend);
    }
}

static cudnnStatus_t launch(const hd_dnn_caller *caller, cudnnActivationDescriptor_t activationDesc,
                            const void *alpha, const void *beta, activation_job *job)
{
    static const hd_host_code code = {.declare = declare, .run_part = run_part};
    const char *name = caller->name;
    HD_DNN_TRY(hd_dnn_describe_activation(name, activationDesc, &job->activation));
    const cudnnActivationMode_t mode = job->activation.mode;
    HD_DNN_NEED(mode != CUDNN_ACTIVATION_IDENTITY);
    HD_DNN_TRY(hd_dnn_take_blend(name, alpha, beta, job->in.rows.type, &job->blend));
    return hd_dnn_launch(caller, &code,
                         hd_parts_for((uint64_t)hd_dnn_rows(&job->in), HD_DNN_PART_ELEMENTS), job,
                         sizeof *job, 0);
}

cudnnStatus_t cudnnActivationForward(cudnnHandle_t handle,
                                     cudnnActivationDescriptor_t activationDesc, const void *alpha,
                                     cudnnTensorDescriptor_t xDesc, const void *x, const void *beta,
                                     cudnnTensorDescriptor_t yDesc, void *y)
{
    HD_DNN_ENTER(handle);
    activation_job job = {.is_backward = false};
    hd_dnn_form form;
    HD_DNN_TRY(hd_dnn_lead(&form, name, xDesc, HD_DNN_ALL_AXES));
    HD_DNN_TRY(hd_dnn_input_table(&form, xDesc, x, &job.in));
    HD_DNN_TRY(hd_dnn_output_table(&form, yDesc, y, &job.out));
    return launch(&caller, activationDesc, alpha, beta, &job);
}

cudnnStatus_t cudnnActivationBackward(cudnnHandle_t handle,
                                      cudnnActivationDescriptor_t activationDesc, const void *alpha,
                                      cudnnTensorDescriptor_t yDesc, const void *y,
                                      cudnnTensorDescriptor_t dyDesc, const void *dy,
                                      cudnnTensorDescriptor_t xDesc, const void *x,
                                      const void *beta, cudnnTensorDescriptor_t dxDesc, void *dx)
{
    HD_DNN_ENTER(handle);
    activation_job job = {.is_backward = true};
    hd_dnn_form form;
    HD_DNN_TRY(hd_dnn_lead(&form, name, xDesc, HD_DNN_ALL_AXES));
    HD_DNN_TRY(hd_dnn_input_table(&form, xDesc, x, &job.x));
    HD_DNN_TRY(hd_dnn_input_table(&form, yDesc, y, &job.y));
    HD_DNN_TRY(hd_dnn_input_table(&form, dyDesc, dy, &job.in));
    HD_DNN_TRY(hd_dnn_output_table(&form, dxDesc, dx, &job.out));
    return launch(&caller, activationDesc, alpha, beta, &job);
}
