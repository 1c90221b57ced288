/* Activation functions, softmax, local response normalization and dropout. */
#include "tests/libraries/dnn/approximate.h"

#include <malloc.h>

/* A layer whose output has its input's sizes. */
typedef struct layer {
    int mode, algorithm;
    void (*compute)(const struct layer *self, double *y);
    hd_operand *x, *y, *dy, *dx;
    double *results;
} layer;

/* Some in more than one part, and with long columns and with short ones. */
static const int shapes[][4] = {
    {2, 3, 4, 5}, {3, 70, 1, 1}, {2, 9, 45, 47}, {40, 10, 1, 1}, {1, 130, 3, 4}};

static layer new_layer(int row, void (*compute)(const layer *, double *))
{
    layer made = {.compute = compute};
    made.x = hd_fractions(hd_test_types[row % HD_TEST_TYPES], row / 2, 4,
                          shapes[row % HD_COUNT(shapes)], 3);
    made.y = hd_fractions_like(made.x, row / 3);
    made.dy = hd_fractions_like(made.x, row / 3);
    made.dx = hd_fractions_like(made.x, row / 2);
    made.results = hd_new_doubles(made.x->count);
    return made;
}

static double loss(const void *argument)
{
    const layer *self = argument;
    self->compute(self, self->results);
    return hd_weighted_sum(self->dy, self->results);
}

/* It also leaves y as the backward call needs it. */
static void check_forward(layer *self, double alpha)
{
    self->compute(self, self->results);
    hd_check_near(self->y, alpha, self->results, "y");
    memcpy(self->y->values, self->results, (size_t)self->y->count * sizeof(double));
    hd_round_operand(self->y);
}

#define ALPHA HD_FACTOR(self.x->type, 0.5)
#define BETA HD_FACTOR(self.x->type, beta)

static void activate(const layer *self, double *y)
{
    for (int i = 0; i < self->x->count; i++) {
        const double x = self->x->values[i];
        y[i] = self->mode == CUDNN_ACTIVATION_SIGMOID        ? 1 / (1 + exp(-x))
               : self->mode == CUDNN_ACTIVATION_RELU         ? fmax(x, 0)
               : self->mode == CUDNN_ACTIVATION_TANH         ? tanh(x)
               : self->mode == CUDNN_ACTIVATION_CLIPPED_RELU ? fmin(fmax(x, 0), 1.3)
               : self->mode == CUDNN_ACTIVATION_ELU          ? (x > 0 ? x : 1.3 * expm1(x))
                                                             : x / (1 + exp(-0.7 * x));
    }
}

static cudnnActivationDescriptor_t new_activation(int mode, cudnnNanPropagation_t nans)
{
    cudnnActivationDescriptor_t made;
    OK(cudnnCreateActivationDescriptor(&made));
    OK(cudnnSetActivationDescriptorSwishBeta(made, 0.7));
    OK(cudnnSetActivationDescriptor(made, (cudnnActivationMode_t)mode, nans, 1.3));
    double coefficient, beta;
    OK(cudnnGetActivationDescriptor(made, NULL, NULL, &coefficient));
    OK(cudnnGetActivationDescriptorSwishBeta(made, &beta));
    ck_assert(coefficient == 1.3 && beta == 0.7);
    return made;
}

START_TEST(activations_and_their_gradients)
{
    layer self = new_layer(_i, activate);
    self.mode = _i / HD_TEST_TYPES == CUDNN_ACTIVATION_IDENTITY ? CUDNN_ACTIVATION_SWISH
                                                                : _i / HD_TEST_TYPES;
    cudnnActivationDescriptor_t descriptor = new_activation(self.mode, CUDNN_PROPAGATE_NAN);
    const double beta = _i % 3;
    hd_prepare_result(self.y, beta);
    OK(cudnnActivationForward(hd_handle, descriptor, ALPHA, HD_TENSOR(self.x), BETA,
                              HD_TENSOR(self.y)));
    check_forward(&self, 0.5);
    hd_prepare_result(self.dx, beta);
    OK(cudnnActivationBackward(hd_handle, descriptor, ALPHA, HD_TENSOR(self.y), HD_TENSOR(self.dy),
                               HD_TENSOR(self.x), BETA, HD_TENSOR(self.dx)));
    OK(cudnnDestroyActivationDescriptor(descriptor));
    hd_check_gradient(self.dx, 0.5, self.x, loss, &self, "dx");
}
END_TEST

START_TEST(activations_are_accurate_at_the_extremes)
{
    const double x[] = {-INFINITY, -1e300, -700, -30, -1e-20,   0,  1e-200,
                        0.17,      0.35,   30,   800, INFINITY, NAN},
                 one = 1, zero = 0;
    const layer self = {
        _i, .x = hd_fractions(CUDNN_DATA_DOUBLE, 0, 4, (int[]){1, 1, 1, HD_COUNT(x)}, 1)};
    double wanted[HD_COUNT(x)], *const y = self.x->memory;
    memcpy(self.x->values, x, sizeof x);
    activate(&self, wanted);
    for (cudnnNanPropagation_t nans = CUDNN_NOT_PROPAGATE_NAN; nans <= CUDNN_PROPAGATE_NAN;
         nans++) {
        hd_write_operand(self.x);
        OK(cudnnActivationForward(hd_handle, new_activation(_i, nans), &one, HD_TENSOR(self.x),
                                  &zero, HD_TENSOR(self.x)));
        hd_end_calls(hd_stream);
        for (size_t i = 0; !isnan(x[i]); i++)
            ck_assert_msg(y[i] == wanted[i] || fabs(y[i] / wanted[i] - 1) < 1e-15, "%g gave %.17g",
                          x[i], y[i]);
        const bool rectifies = _i == CUDNN_ACTIVATION_RELU || _i == CUDNN_ACTIVATION_CLIPPED_RELU;
        ck_assert(rectifies && !nans ? y[HD_COUNT(x) - 1] == 0 : isnan(y[HD_COUNT(x) - 1]));
    }
}
END_TEST

static void take_softmax(const layer *self, double *y)
{
    const int *size = self->x->size,
              inner = self->mode == CUDNN_SOFTMAX_MODE_CHANNEL ? size[2] * size[3] : 1,
              count = self->x->count / size[0] / inner;
    for (int set = 0; set < size[0] * inner; set++) {
        const int first = set / inner * inner * count + set % inner;
        double sum = 0;
        for (int i = first; i < first + count * inner; i += inner)
            sum += y[i] = exp(self->x->values[i]);
        for (int i = first; i < first + count * inner; i += inner)
            y[i] = self->algorithm == CUDNN_SOFTMAX_LOG ? log(y[i] / sum) : y[i] / sum;
    }
}

START_TEST(softmax_and_its_gradient)
{
    layer self = new_layer(_i, take_softmax);
    const cudnnSoftmaxMode_t mode = self.mode = _i / 4 % 2;
    const cudnnSoftmaxAlgorithm_t algorithm = self.algorithm = _i / 8;
    const double beta = _i % 3;
    hd_prepare_result(self.y, beta);
    hd_begin_calls(hd_stream, _i % 2);
    OK(cudnnSoftmaxForward(hd_handle, algorithm, mode, ALPHA, HD_TENSOR(self.x), BETA,
                           HD_TENSOR(self.y)));
    hd_end_calls(hd_stream);
    check_forward(&self, 0.5);
    hd_prepare_result(self.dx, beta);
    OK(cudnnSoftmaxBackward(hd_handle, algorithm, mode, ALPHA, HD_TENSOR(self.y),
                            HD_TENSOR(self.dy), BETA, HD_TENSOR(self.dx)));
    hd_check_gradient(self.dx, 0.5, self.x, loss, &self, "dx");
}
END_TEST

START_TEST(softmax_takes_huge_and_masked_inputs)
{
    hd_operand *x = hd_fractions(CUDNN_DATA_FLOAT, 0, 4, (int[]){1, 4, 1, 1}, 1);
    memcpy(x->memory, (float[]){1e30f, -INFINITY, 1e30f, 0}, 4 * sizeof(float));
    memcpy(x->values, (double[]){0.5, 0, 0.5, 0}, 4 * sizeof(double));
    OK(cudnnSoftmaxForward(hd_handle, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_CHANNEL,
                           &(float){1}, HD_TENSOR(x), &(float){0}, HD_TENSOR(x)));
    hd_check_operand(x, "y");
}
END_TEST

static void normalize_locally(const layer *self, double *y)
{
    const int channels = self->x->size[1], inner = self->x->size[2] * self->x->size[3],
              window = self->mode;
    for (int i = 0; i < self->x->count; i++) {
        const int channel = i / inner % channels, first = channel - (window - 1) / 2;
        double sum = 0;
        for (int other = HD_MAX(first, 0); other < HD_MIN(first + window, channels); other++)
            sum += self->x->values[i + (other - channel) * inner] *
                   self->x->values[i + (other - channel) * inner];
        y[i] = self->x->values[i] / pow(0.5 + 0.3 / window * sum, 0.75);
    }
}

START_TEST(local_response_normalization_and_its_gradient)
{
    layer self = new_layer(_i, normalize_locally);
    self.mode = (int[]){1, 4, 5, 16}[_i / 3];
    cudnnLRNDescriptor_t descriptor;
    unsigned window;
    OK(cudnnCreateLRNDescriptor(&descriptor));
    OK(cudnnSetLRNDescriptor(descriptor, (unsigned)self.mode, 0.3, 0.75, 0.5));
    FAILS(cudnnSetLRNDescriptor(descriptor, 17, 0.3, 0.75, 0.5), CUDNN_STATUS_BAD_PARAM);
    OK(cudnnGetLRNDescriptor(descriptor, &window, NULL, NULL, NULL));
    ck_assert_int_eq(window, self.mode);
    const double beta = _i % 3;
    hd_prepare_result(self.y, beta);
    OK(cudnnLRNCrossChannelForward(hd_handle, descriptor, CUDNN_LRN_CROSS_CHANNEL_DIM1, ALPHA,
                                   HD_TENSOR(self.x), BETA, HD_TENSOR(self.y)));
    check_forward(&self, 0.5);
    hd_prepare_result(self.dx, beta);
    OK(cudnnLRNCrossChannelBackward(hd_handle, descriptor, CUDNN_LRN_CROSS_CHANNEL_DIM1, ALPHA,
                                    HD_TENSOR(self.y), HD_TENSOR(self.dy), HD_TENSOR(self.x), BETA,
                                    HD_TENSOR(self.dx)));
    OK(cudnnDestroyLRNDescriptor(descriptor));
    hd_check_gradient(self.dx, 0.5, self.x, loss, &self, "dx");
}
END_TEST

/* A bit for each of the first 64 elements that are kept. */
static uint64_t drop(cudnnDropoutDescriptor_t descriptor, double probability, layer *self,
                     bool as_graph)
{
    size_t bytes;
    OK(cudnnDropoutGetReserveSpaceSize(self->x->descriptor, &bytes));
    void *reserve = hd_new_managed(bytes, 1);
    hd_begin_calls(hd_stream, as_graph);
    OK(cudnnDropoutForward(hd_handle, descriptor, HD_TENSOR(self->x), HD_TENSOR(self->y), reserve,
                           bytes));
    OK(cudnnDropoutBackward(hd_handle, descriptor, HD_TENSOR(self->dy), HD_TENSOR(self->dx),
                            reserve, bytes));
    hd_end_calls(hd_stream);
    hd_read_operand(self->y, self->results);
    uint64_t mask = 0;
    double kept = 0, pairs = 0;
    for (int i = 0; i < self->x->count; i++) {
        const bool keeps = self->results[i] != 0;
        self->y->values[i] = keeps ? self->x->values[i] / (1 - probability) : 0;
        self->dx->values[i] = keeps ? self->dy->values[i] / (1 - probability) : 0;
        kept += keeps;
        pairs += keeps && i && self->results[i - 1] != 0;
        mask |= i < 64 ? (uint64_t)keeps << i : 0;
    }
    ck_assert_double_eq_tol(kept / self->x->count, 1 - probability, 0.01);
    ck_assert_double_eq_tol(pairs / self->x->count, (1 - probability) * (1 - probability), 0.01);
    hd_check_near(self->y, 0, self->results, "y");
    hd_check_near(self->dx, 0, self->results, "dx");
    return mask;
}

START_TEST(dropout_follows_its_states)
{
    layer self = new_layer(2 + 5 * _i, NULL);
    self.dy = hd_fractions_like(self.x, _i + 1);
    cudnnDropoutDescriptor_t descriptor, restored;
    size_t bytes;
    OK(cudnnCreateDropoutDescriptor(&descriptor));
    OK(cudnnCreateDropoutDescriptor(&restored));
    OK(cudnnDropoutGetStatesSize(hd_handle, &bytes));
    void *states = hd_new_managed(bytes, 1), *saved = hd_new_managed(bytes, 1);
    OK(cudnnSetDropoutDescriptor(descriptor, hd_handle, 0.25f, states, bytes, 7));
    const uint64_t first = drop(descriptor, 0.25, &self, false);
    float probability;
    void *given;
    unsigned long long seed;
    OK(cudnnGetDropoutDescriptor(descriptor, hd_handle, &probability, &given, &seed));
    ck_assert(probability == 0.25f && given == states && seed == 7);
    memcpy(saved, given, bytes);
    const uint64_t second = drop(descriptor, 0.25, &self, true);
    ck_assert_uint_ne(first, second);
    OK(cudnnRestoreDropoutDescriptor(restored, hd_handle, 0.25f, saved, bytes, 0));
    ck_assert_uint_eq(drop(restored, 0.25, &self, false), second);
    OK(cudnnSetDropoutDescriptor(descriptor, hd_handle, 0.25f, states, bytes, 7));
    ck_assert_uint_eq(drop(descriptor, 0.25, &self, false), first);
    OK(cudnnSetDropoutDescriptor(descriptor, hd_handle, 0.25f, states, bytes, 8));
    ck_assert_uint_ne(drop(descriptor, 0.25, &self, false), first);
    OK(cudnnSetDropoutDescriptor(descriptor, hd_handle, (float)(_i % 2), NULL, 0, 0));
    ck_assert_uint_eq(drop(descriptor, _i % 2, &self, false), _i % 2 ? 0 : UINT64_MAX);
}
END_TEST

START_TEST(wrong_arguments_are_rejected)
{
    const layer self = new_layer(0, NULL), other = new_layer(4, NULL), doubles = new_layer(5, NULL);
    const float one = 1;
    cudnnActivationDescriptor_t relu = new_activation(CUDNN_ACTIVATION_RELU, CUDNN_PROPAGATE_NAN);
    FAILS(
        cudnnActivationForward(hd_handle, relu, &one, HD_TENSOR(other.x), &one, HD_TENSOR(self.y)),
        CUDNN_STATUS_BAD_PARAM);
    FAILS(cudnnActivationForward(hd_handle, relu, &one, HD_TENSOR(doubles.x), &one,
                                 HD_TENSOR(self.y)),
          CUDNN_STATUS_BAD_PARAM);
    FAILS(cudnnActivationForward(hd_handle,
                                 new_activation(CUDNN_ACTIVATION_IDENTITY, CUDNN_PROPAGATE_NAN),
                                 &one, HD_TENSOR(self.x), &one, HD_TENSOR(self.y)),
          CUDNN_STATUS_BAD_PARAM);
    cudnnDropoutDescriptor_t dropout;
    OK(cudnnCreateDropoutDescriptor(&dropout));
    FAILS(cudnnSetDropoutDescriptor(dropout, hd_handle, 1.5f, NULL, 0, 0), CUDNN_STATUS_BAD_PARAM);
    FAILS(cudnnSetDropoutDescriptor(dropout, hd_handle, 0.5f, self.results, 1, 0),
          CUDNN_STATUS_BAD_PARAM);
    FAILS(cudnnDropoutForward(hd_handle, dropout, HD_TENSOR(self.x), HD_TENSOR(self.y),
                              self.results, 1),
          CUDNN_STATUS_BAD_PARAM);
    OK(cudnnSetDropoutDescriptor(dropout, hd_handle, 0.5f, NULL, 0, 0));
    FAILS(cudnnDropoutForward(hd_handle, dropout, HD_TENSOR(self.x), HD_TENSOR(self.y),
                              self.results, 64),
          CUDNN_STATUS_BAD_PARAM);
    hd_check_operand(self.y, "a rejected call");

    float on_host[2 * 3 * 4 * 5];
    OK(cudnnActivationForward(hd_handle, relu, &one, HD_TENSOR(self.x), &one, self.y->descriptor,
                              on_host));
    FAILS(cudaStreamSynchronize(hd_stream), cudaErrorIllegalAddress);
}
END_TEST

/* A worker needs 32 MiB for this one distribution. */
START_TEST(a_large_call_gives_its_memory_back)
{
    enum { COUNT = 1 << 21 };
    const float one = 1, zero = 0;
    float *x, last;
    cudnnTensorDescriptor_t tensor;
    OK(cudaMalloc((void **)&x, COUNT * sizeof *x));
    OK(cudnnCreateTensorDescriptor(&tensor));
    OK(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, COUNT, 1, 1));
    OK(cudnnSetTensor(hd_handle, tensor, x, &one));
    OK(cudaStreamSynchronize(hd_stream));
    const struct mallinfo2 before = mallinfo2();
    OK(cudnnSoftmaxForward(hd_handle, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_INSTANCE, &one,
                           tensor, x, &zero, tensor, x));
    OK(cudaStreamSynchronize(hd_stream));
    const struct mallinfo2 after = mallinfo2();
    ck_assert_uint_lt(after.hblkhd + after.uordblks, before.hblkhd + before.uordblks + (1 << 20));
    OK(cudaMemcpy(&last, x + COUNT - 1, sizeof last, cudaMemcpyDeviceToHost));
    ck_assert_float_eq(last, 1.0f / COUNT);
    OK(cudnnDestroyTensorDescriptor(tensor));
    OK(cudaFree(x));
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("activations");
    TCase *cases = hd_test_case(suite, "activations");
    tcase_add_checked_fixture(cases, hd_start_dnn, NULL);
    tcase_add_loop_test(cases, activations_and_their_gradients, 0, 6 * HD_TEST_TYPES);
    tcase_add_loop_test(cases, activations_are_accurate_at_the_extremes, 0,
                        CUDNN_ACTIVATION_IDENTITY);
    tcase_add_loop_test(cases, softmax_and_its_gradient, 0, 6 * HD_TEST_TYPES);
    tcase_add_test(cases, softmax_takes_huge_and_masked_inputs);
    tcase_add_test(cases, a_large_call_gives_its_memory_back);
    tcase_add_loop_test(cases, local_response_normalization_and_its_gradient, 0, 12);
    tcase_add_loop_test(cases, dropout_follows_its_states, 0, HD_TEST_TYPES);
    tcase_add_test(cases, wrong_arguments_are_rejected);
    return suite;
}
