/* Batch normalization, against the textbook's two passes. */
#include "tests/libraries/dnn/approximate.h"

#define EPSILON 1e-3

typedef struct layer {
    cudnnBatchNormMode_t mode;
    cudnnBatchNormOps_t fused;
    hd_operand *x, *z, *dy, *scale, *bias;
    double *y, *mean, *variance;
} layer;

static void measure(const layer *self)
{
    const int features = self->scale->count, count = self->x->count / features;
    const int inner = self->x->count / self->x->size[0] / features;
    for (int feature = 0; feature < features; feature++) {
#define VALUE(i) self->x->values[((i) / inner * features + feature) * inner + (i) % inner]
        long double sum = 0, squares = 0;
        for (int i = 0; i < count; i++)
            sum += VALUE(i);
        for (int i = 0; i < count; i++)
            squares += (VALUE(i) - sum / count) * (VALUE(i) - sum / count);
        self->mean[feature] = (double)(sum / count);
        self->variance[feature] = (double)(squares / count);
    }
}

static void normalize(const layer *self, const double *mean, const double *variance)
{
    const int features = self->scale->count, inner = self->x->count / self->x->size[0] / features;
    for (int i = 0; i < self->x->count; i++) {
        const int f = i / inner % features;
        const double y =
            (self->x->values[i] - mean[f]) / sqrt(variance[f] + EPSILON) * self->scale->values[f] +
            self->bias->values[f] +
            (self->fused == CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION ? self->z->values[i] : 0);
        self->y[i] = self->fused && y < 0 ? 0 : y;
    }
}

static double loss(const void *argument)
{
    const layer *self = argument;
    measure(self);
    normalize(self, self->mean, self->variance);
    return hd_weighted_sum(self->dy, self->y);
}

static const struct {
    int rank, size[5];
} shapes[] = {
    {4, {5, 3, 4, 6}},   {5, {4, 10, 2, 3, 5}}, {4, {4, 2, 70, 130}}, /* in slices */
    {4, {6, 300, 1, 1}}, {4, {5, 12, 23, 29}},  /* in slices, if channels are last */
    {3, {7, 40, 65}},    {4, {130, 300, 1, 1}}, /* in bands and slices */
};

static layer new_layer(int row)
{
    layer self = {(cudnnBatchNormMode_t)(row % 3), .fused = (cudnnBatchNormOps_t)(row / 7 % 3)};
    const int shape = row % (int)HD_COUNT(shapes);
    self.x = hd_fractions(hd_test_types[row % HD_TEST_TYPES], row, shapes[shape].rank,
                          shapes[shape].size, 2);
    self.z = hd_fractions_like(self.x, row);
    self.dy = hd_fractions_like(self.x, row / 2);
    cudnnTensorDescriptor_t derived;
    cudnnDataType_t type;
    int rank, size[5];
    OK(cudnnCreateTensorDescriptor(&derived));
    OK(cudnnDeriveBNTensorDescriptor(derived, self.x->descriptor, self.mode));
    OK(cudnnGetTensorNdDescriptor(derived, 5, &type, &rank, size, NULL));
    OK(cudnnDestroyTensorDescriptor(derived));
    self.scale = hd_fractions(type, row / 3, rank, size, 2);
    self.bias = hd_fractions_like(self.scale, row / 3);
    ck_assert_int_eq(self.scale->count,
                     self.mode ? self.x->size[1] : self.x->count / self.x->size[0]);
    self.y = hd_new_doubles(self.x->count);
    self.mean = hd_new_doubles(self.scale->count);
    self.variance = hd_new_doubles(self.scale->count);
    return self;
}

#define FACTOR(value) HD_FACTOR(self.x->type, value)

static void train(int row)
{
    const layer self = new_layer(row);
    hd_operand *y = hd_fractions_like(self.x, row / 2), *dx = hd_fractions_like(self.x, row),
               *dz = hd_fractions_like(self.x, row), *of_features[6];
    for (size_t i = 0; i < HD_COUNT(of_features); i++)
        of_features[i] = hd_fractions_like(self.scale, row / 3);
    hd_operand *mean = of_features[0], *variance = of_features[1], *saved_mean = of_features[2],
               *saved_inverse = of_features[3], *dscale = of_features[4], *dbias = of_features[5];
    cudnnActivationDescriptor_t relu;
    OK(cudnnCreateActivationDescriptor(&relu));
    OK(cudnnSetActivationDescriptor(relu, CUDNN_ACTIVATION_RELU, CUDNN_PROPAGATE_NAN, 0));
    /* Going back through the activation needs y as it is. */
    const double beta = self.fused ? 0 : row % 2 * 0.5, factor = row % 5 ? 0.25 : 1;
    hd_prepare_result(y, beta);
    hd_prepare_result(dx, beta);
    hd_prepare_result(mean, 1 - factor);
    hd_prepare_result(variance, 1 - factor);
    hd_prepare_result(dscale, 2 * beta);
    hd_prepare_result(dbias, 2 * beta);
    hd_prepare_result(saved_mean, 0);
    hd_prepare_result(saved_inverse, 0);
    hd_prepare_result(dz, 0);
    const void *mean_again = row % 4 < 2 ? saved_mean->memory : NULL,
               *inverse_again = mean_again ? saved_inverse->memory : NULL;

    hd_begin_calls(hd_stream, row % 2);
    if (self.fused) {
        OK(cudnnBatchNormalizationForwardTrainingEx(
            hd_handle, self.mode, self.fused, FACTOR(2), FACTOR(beta), HD_TENSOR(self.x),
            HD_TENSOR(self.z), HD_TENSOR(y), HD_TENSOR(self.scale), self.bias->memory, factor,
            mean->memory, variance->memory, EPSILON, saved_mean->memory, saved_inverse->memory,
            relu, NULL, 0, NULL, 0));
        OK(cudnnBatchNormalizationBackwardEx(
            hd_handle, self.mode, self.fused, FACTOR(3), FACTOR(beta), FACTOR(-1), FACTOR(2 * beta),
            HD_TENSOR(self.x), HD_TENSOR(y), HD_TENSOR(self.dy), HD_TENSOR(dz), HD_TENSOR(dx),
            HD_TENSOR(self.scale), self.bias->memory, dscale->memory, dbias->memory, EPSILON,
            mean_again, inverse_again, relu, NULL, 0, NULL, 0));
    } else {
        OK(cudnnBatchNormalizationForwardTraining(
            hd_handle, self.mode, FACTOR(2), FACTOR(beta), HD_TENSOR(self.x), HD_TENSOR(y),
            HD_TENSOR(self.scale), self.bias->memory, factor, mean->memory, variance->memory,
            EPSILON, saved_mean->memory, saved_inverse->memory));
        OK(cudnnBatchNormalizationBackward(
            hd_handle, self.mode, FACTOR(3), FACTOR(beta), FACTOR(-1), FACTOR(2 * beta),
            HD_TENSOR(self.x), HD_TENSOR(self.dy), HD_TENSOR(dx), HD_TENSOR(self.scale),
            dscale->memory, dbias->memory, EPSILON, mean_again, inverse_again));
    }
    OK(cudnnDestroyActivationDescriptor(relu));
    hd_end_calls(hd_stream);

    loss(&self);
    const double count = (double)self.x->count / self.scale->count;
    hd_check_near(y, 2, self.y, "y");
    hd_check_near(mean, factor, self.mean, "the running mean");
    hd_check_near(variance, factor * count / (count - 1), self.variance, "the running variance");
    hd_check_near(saved_mean, 1, self.mean, "the saved mean");
    for (int i = 0; i < self.scale->count; i++)
        self.variance[i] = 1 / sqrt(self.variance[i] + EPSILON);
    hd_check_near(saved_inverse, 1, self.variance, "the saved inverse");
    hd_check_gradient(dx, 3, self.x, loss, &self, "dx");
    hd_check_gradient(dscale, -1, self.scale, loss, &self, "the scale's gradient");
    hd_check_gradient(dbias, -1, self.bias, loss, &self, "the bias's gradient");
    if (self.fused == CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION)
        hd_check_gradient(dz, 1, self.z, loss, &self, "dz");
}

START_TEST(training_and_its_gradients)
{
    train(_i);
}
END_TEST

START_TEST(the_number_of_workers_changes_no_bit)
{
    hd_check_any_workers(train, 13);
}
END_TEST

START_TEST(inference_in_place)
{
    const layer self = new_layer(_i);
    hd_operand *mean = hd_fractions_like(self.scale, _i / 3),
               *variance = hd_fractions_like(self.scale, _i / 3);
    for (int i = 0; i < variance->count; i++)
        variance->values[i] += 1;
    hd_round_operand(variance);
    normalize(&self, mean->values, variance->values);
    OK(cudnnBatchNormalizationForwardInference(
        hd_handle, self.mode, FACTOR(2), FACTOR(1), HD_TENSOR(self.x), HD_TENSOR(self.x),
        HD_TENSOR(self.scale), self.bias->memory, mean->memory, variance->memory, EPSILON));
    hd_check_near(self.x, 2, self.y, "y");
    hd_check_operand(mean, "the mean");
    hd_check_operand(variance, "the variance");
}
END_TEST

/* The mean of the squares less the square of the mean would keep no digit of this variance. */
START_TEST(a_large_mean_does_not_drown_the_variance)
{
    const layer self = new_layer(_i ? 37 : 16);
    hd_operand *mean = hd_fractions_like(self.scale, 0),
               *variance = hd_fractions_like(self.scale, 0),
               *scale = hd_fractions_like(self.scale, 0);
    for (int i = 0; i < self.x->count; i++)
        self.x->values[i] += _i ? 1e9 : 1e5;
    hd_round_operand(self.x);
    measure(&self);
    hd_prepare_result(variance, 0);
    OK(cudnnBatchNormalizationForwardTraining(
        hd_handle, self.mode, FACTOR(1), FACTOR(0), HD_TENSOR(self.x), HD_TENSOR(self.x),
        HD_TENSOR(scale), scale->memory, 1, mean->memory, variance->memory, EPSILON, NULL, NULL));
    const double count = (double)self.x->count / self.scale->count;
    hd_check_near(variance, count / (count - 1), self.variance, "the variance");
}
END_TEST

START_TEST(wrong_arguments_are_rejected)
{
    const layer self = new_layer(4);
    void *const scale = self.scale->memory;
#define TRAIN(mode, parameters, mean, epsilon)                                       \
    cudnnBatchNormalizationForwardTraining(                                          \
        hd_handle, mode, FACTOR(1), FACTOR(0), HD_TENSOR(self.x), HD_TENSOR(self.z), \
        (parameters)->descriptor, scale, scale, 1, mean, NULL, epsilon, NULL, NULL)
    FAILS(TRAIN(CUDNN_BATCHNORM_PER_ACTIVATION, self.scale, NULL, EPSILON), CUDNN_STATUS_BAD_PARAM);
    FAILS(TRAIN(self.mode, hd_fractions(CUDNN_DATA_HALF, 0, 4, self.scale->size, 1), NULL, EPSILON),
          CUDNN_STATUS_BAD_PARAM);
    FAILS(TRAIN(self.mode, self.scale, scale, EPSILON), CUDNN_STATUS_BAD_PARAM);
    FAILS(TRAIN(self.mode, self.scale, NULL, -1), CUDNN_STATUS_BAD_PARAM);
    hd_check_operand(self.z, "a rejected call");
    OK(TRAIN(self.mode, self.scale, NULL, 0));
    hd_end_calls(hd_stream);
}
END_TEST

START_TEST(the_ex_calls_need_no_memory)
{
    const layer self = new_layer(0);
    cudnnTensorDescriptor_t x = self.x->descriptor, scale = self.scale->descriptor;
    size_t bytes[] = {1, 1, 1};
    OK(cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(hd_handle, self.mode, self.fused, x,
                                                                NULL, x, scale, NULL, bytes));
    OK(cudnnGetBatchNormalizationBackwardExWorkspaceSize(hd_handle, self.mode, self.fused, x, NULL,
                                                         x, NULL, x, scale, NULL, bytes + 1));
    OK(cudnnGetBatchNormalizationTrainingExReserveSpaceSize(hd_handle, self.mode, self.fused, NULL,
                                                            x, bytes + 2));
    ck_assert(!bytes[0] && !bytes[1] && !bytes[2]);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("batch_norm");
    TCase *cases = hd_test_case(suite, "batch_norm");
    tcase_add_checked_fixture(cases, hd_start_dnn, NULL);
    tcase_add_test(cases, the_ex_calls_need_no_memory);
    tcase_add_loop_test(cases, training_and_its_gradients, 0, 28);
    tcase_add_loop_test(cases, inference_in_place, 0, 7);
    tcase_add_loop_test(cases, a_large_mean_does_not_drown_the_variance, 0, 2);
    tcase_add_test(cases, wrong_arguments_are_rejected);
    TCase *workers = hd_test_case(suite, "workers");
    tcase_add_test(workers, the_number_of_workers_changes_no_bit);
    return suite;
}
