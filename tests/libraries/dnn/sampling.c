/* Pooling and the spatial transformer. */
#include "tests/libraries/dnn/approximate.h"

#define FACTOR(value) HD_FACTOR(type, value)

typedef struct pooling {
    int rank, size[5], window[3], padding[3], stride[3];
    int extra; /* outputs beyond the usual in each direction, as where Caffe rounds up */
} pooling;

static const pooling poolings[] = {
    {4, {2, 3, 8, 6}, {2, 2}, {0, 0}, {2, 2}, 0},
    {4, {2, 20, 61, 31}, {3, 3}, {1, 1}, {2, 2}, 0}, /* in slabs that overlap */
    {4, {3, 5, 8, 10}, {3, 3}, {0, 0}, {2, 2}, 1},
    {4, {1, 33, 7, 7}, {7, 7}, {0, 0}, {1, 1}, 0},
    {5, {2, 2, 5, 6, 7}, {2, 3, 2}, {1, 0, 1}, {1, 2, 3}, 0},
    {4, {1, 32, 1, 1100}, {1, 2}, {0, 0}, {1, 5}, 0}, /* in slabs, with inputs left out */
    {3, {2, 4, 11}, {4}, {2}, {1}, 0},
};

/* Adds each window's result to y, and what its dy gives to dx. */
static void pool(const pooling *shape, cudnnPoolingMode_t mode, const hd_operand *x,
                 const hd_operand *dy, double *y, double *dx)
{
    const bool is_max = mode == CUDNN_POOLING_MAX || mode == CUDNN_POOLING_MAX_DETERMINISTIC;
    int volume = 1;
    for (int axis = 2; axis < x->rank; axis++)
        volume *= shape->window[axis - 2];
    for (int output = 0; output < dy->count; output++) {
        int inputs[49] = {0}, count = 0;
        for (int tap = 0; tap < volume; tap++) {
            int input = 0, stride = 1, of_output = output, of_tap = tap;
            bool is_inside = true;
            for (int axis = x->rank - 1; axis >= 2; axis--) {
                const int at = of_output % dy->size[axis] * shape->stride[axis - 2] -
                               shape->padding[axis - 2] + of_tap % shape->window[axis - 2];
                is_inside &= at >= 0 && at < x->size[axis];
                input += at * stride;
                stride *= x->size[axis];
                of_output /= dy->size[axis];
                of_tap /= shape->window[axis - 2];
            }
            input += of_output * stride;
            if (is_inside && (!is_max || !count))
                inputs[count++] = input;
            else if (is_inside && x->values[input] > x->values[inputs[0]])
                inputs[0] = input;
        }
        const int divisor = mode == CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING ? volume : count;
        for (int i = 0; i < count; i++) {
            y[output] += x->values[inputs[i]] / divisor;
            dx[inputs[i]] += dy->values[output] / divisor;
        }
    }
}

START_TEST(pooling_and_its_gradient)
{
    const pooling *shape = poolings + _i / 4;
    const cudnnPoolingMode_t mode = (cudnnPoolingMode_t)(_i % 4);
    const cudnnDataType_t type = hd_test_types[(_i + _i / 4) % HD_TEST_TYPES];
    hd_operand *x = hd_fractions(type, _i, shape->rank, shape->size, 4),
               *dx = hd_fractions_like(x, _i / 2);
    for (int i = 0; i < x->count; i++)
        x->values[i] = round(x->values[i]); /* so that many are equal */
    hd_round_operand(x);
    cudnnPoolingDescriptor_t descriptor;
    int size[5];
    OK(cudnnCreatePoolingDescriptor(&descriptor));
    OK(cudnnSetPoolingNdDescriptor(descriptor, mode, (cudnnNanPropagation_t)(_i % 2),
                                   shape->rank - 2, shape->window, shape->padding, shape->stride));
    OK(cudnnGetPoolingNdForwardOutputDim(descriptor, x->descriptor, shape->rank, size));
    for (int i = 0; i < shape->rank - 2; i++) {
        const int room = shape->size[i + 2] + 2 * shape->padding[i] - shape->window[i];
        ck_assert((size[i + 2] - 1) * shape->stride[i] <= room &&
                  size[i + 2] * shape->stride[i] > room);
        size[i + 2] += shape->extra;
    }
    hd_operand *y = hd_fractions(type, _i / 3, shape->rank, size, 1),
               *dy = hd_fractions_like(y, _i);
    const double beta = _i % 3;
    hd_prepare_result(y, beta);
    hd_prepare_result(dx, beta);
    hd_begin_calls(hd_stream, _i % 2);
    OK(cudnnPoolingForward(hd_handle, descriptor, FACTOR(2), HD_TENSOR(x), FACTOR(beta),
                           HD_TENSOR(y)));
    OK(cudnnPoolingBackward(hd_handle, descriptor, FACTOR(2), HD_TENSOR(y), HD_TENSOR(dy),
                            HD_TENSOR(x), FACTOR(beta), HD_TENSOR(dx)));
    OK(cudnnDestroyPoolingDescriptor(descriptor));
    hd_end_calls(hd_stream);
    double *const of_y = hd_new_doubles(y->count), *const of_dx = hd_new_doubles(x->count);
    pool(shape, mode, x, dy, of_y, of_dx);
    hd_check_near(y, 2, of_y, "y");
    hd_check_near(dx, 2, of_dx, "dx");
}
END_TEST

START_TEST(a_maximum_keeps_nans_if_asked)
{
    const cudnnDataType_t type = CUDNN_DATA_DOUBLE;
    hd_operand *x = hd_fractions(type, 0, 4, (int[]){1, 1, 3, 3}, 1),
               *y = hd_fractions(type, 0, 4, (int[]){1, 1, 3, 1}, 1);
    memcpy(x->memory, (double[]){NAN, -2, -3, 1, NAN, 2, 5, 4, NAN}, 9 * sizeof(double));
    memcpy(y->values, _i ? (double[]){NAN, NAN, NAN} : (double[]){-2, 2, 5}, 3 * sizeof(double));
    cudnnPoolingDescriptor_t descriptor;
    int width;
    OK(cudnnCreatePoolingDescriptor(&descriptor));
    FAILS(cudnnPoolingForward(hd_handle, descriptor, FACTOR(1), HD_TENSOR(x), FACTOR(0),
                              HD_TENSOR(y)),
          CUDNN_STATUS_BAD_PARAM);
    FAILS(cudnnSetPooling2dDescriptor(descriptor, CUDNN_POOLING_MAX, CUDNN_PROPAGATE_NAN, 1, 3, 0,
                                      0, 0, 1),
          CUDNN_STATUS_BAD_PARAM);
    OK(cudnnSetPooling2dDescriptor(descriptor, CUDNN_POOLING_MAX, (cudnnNanPropagation_t)_i, 1, 3,
                                   0, 0, 1, 1));
    OK(cudnnGetPooling2dDescriptor(descriptor, NULL, NULL, NULL, &width, NULL, NULL, NULL, NULL));
    int rank, window[2], padding[2], stride[2];
    OK(cudnnGetPoolingNdDescriptor(descriptor, 2, NULL, NULL, &rank, window, padding, stride));
    ck_assert(width == 3 && rank == 2 && window[1] == 3 && padding[1] == 0 && stride[1] == 1);
    OK(cudnnGetPooling2dForwardOutputDim(descriptor, x->descriptor, NULL, NULL, NULL, &width));
    ck_assert_int_eq(width, 1);
    OK(cudnnPoolingForward(hd_handle, descriptor, FACTOR(1), HD_TENSOR(x), FACTOR(0),
                           HD_TENSOR(y)));
    hd_check_operand(y, "y");
}
END_TEST

typedef struct transformer {
    hd_operand *theta, *grid, *dgrid, *x, *dy;
    double *results;
} transformer;

static double make_grid(const void *argument)
{
    const transformer *self = argument;
    const int height = self->grid->size[1], width = self->grid->size[2];
    for (int i = 0; i < self->grid->count; i++) {
        const double *const row = self->theta->values + i / (2 * width * height) * 6 + i % 2 * 3;
        const int across = i / 2 % width, down = i / 2 / width % height;
        self->results[i] = row[0] * (-1 + 2.0 * across / (width - 1)) +
                           row[1] * (-1 + 2.0 * down / (height - 1)) + row[2];
    }
    return hd_weighted_sum(self->dgrid, self->results);
}

/* Each pixel counts for a tent around its middle. */
static double sample(const void *argument)
{
    const transformer *self = argument;
    const int channels = self->x->size[1], height = self->x->size[2], width = self->x->size[3],
              points = self->dy->size[2] * self->dy->size[3];
    for (int i = 0; i < self->dy->count; i++) {
        const double *const point =
            self->grid->values + 2 * (i / points / channels * points + i % points);
        const double x = (point[0] + 1) * (width - 1) / 2, y = (point[1] + 1) * (height - 1) / 2;
        self->results[i] = 0;
        for (int row = 0; row < height; row++)
            for (int column = 0; fabs(y - row) < 1 && column < width; column++)
                self->results[i] += (1 - fabs(y - row)) * HD_MAX(1 - fabs(x - column), 0) *
                                    self->x->values[(i / points * height + row) * width + column];
    }
    return hd_weighted_sum(self->dy, self->results);
}

static void transform(int row)
{
    const cudnnDataType_t type = hd_test_types[row % HD_TEST_TYPES];
    const int size[] = {2, row % 3 ? 19 : 2, 11, 14};
    transformer self = {.theta = hd_fractions(type, 0, 3, (int[]){2, 2, 3}, 1),
                        .grid = hd_fractions(type, 0, 4, (int[]){2, 11, 14, 2}, 1)};
    self.dgrid = hd_fractions_like(self.grid, 0);
    self.x = hd_fractions(type, row, 4, (int[]){2, size[1], 4, 6}, 1);
    self.dy = hd_fractions(type, row / 2, 4, size, 1);
    self.results = hd_new_doubles(self.dy->count);
    hd_operand *dtheta = hd_fractions_like(self.theta, 0), *y = hd_fractions_like(self.dy, row),
               *dx = hd_fractions_like(self.x, row / 2);
    cudnnSpatialTransformerDescriptor_t descriptor;
    OK(cudnnCreateSpatialTransformerDescriptor(&descriptor));
    FAILS(cudnnSpatialTfGridGeneratorForward(hd_handle, descriptor, self.theta->memory,
                                             self.grid->memory),
          CUDNN_STATUS_BAD_PARAM);
    FAILS(cudnnSetSpatialTransformerNdDescriptor(descriptor, CUDNN_SAMPLER_BILINEAR, type, 3, size),
          CUDNN_STATUS_NOT_SUPPORTED);
    OK(cudnnSetSpatialTransformerNdDescriptor(descriptor, CUDNN_SAMPLER_BILINEAR, type, 4, size));

    hd_prepare_result(self.grid, 0);
    hd_prepare_result(dtheta, 0);
    OK(cudnnSpatialTfGridGeneratorForward(hd_handle, descriptor, self.theta->memory,
                                          self.grid->memory));
    OK(cudnnSpatialTfGridGeneratorBackward(hd_handle, descriptor, self.dgrid->memory,
                                           dtheta->memory));
    make_grid(&self);
    hd_check_near(self.grid, 1, self.results, "the grid");
    hd_check_gradient(dtheta, 1, self.theta, make_grid, &self, "dtheta");

    /* Some are outside, and none is on a pixel's middle, where the gradient jumps. */
    for (int i = 0; i < self.grid->count; i++)
        self.grid->values[i] = (2 * round(60 * hd_random()) + 1) / 64;
    hd_round_operand(self.grid);
    const double beta = row % 2;
    hd_prepare_result(y, beta);
    hd_prepare_result(dx, beta);
    hd_prepare_result(self.dgrid, 1 - beta);
    FAILS(cudnnSpatialTfSamplerForward(hd_handle, descriptor, FACTOR(2), HD_TENSOR(self.x),
                                       self.grid->memory, FACTOR(beta), HD_TENSOR(dx)),
          CUDNN_STATUS_BAD_PARAM);
    hd_begin_calls(hd_stream, row % 2);
    OK(cudnnSpatialTfSamplerForward(hd_handle, descriptor, FACTOR(2), HD_TENSOR(self.x),
                                    self.grid->memory, FACTOR(beta), HD_TENSOR(y)));
    OK(cudnnSpatialTfSamplerBackward(hd_handle, descriptor, FACTOR(2), HD_TENSOR(self.x),
                                     FACTOR(beta), HD_TENSOR(dx), FACTOR(3), HD_TENSOR(self.dy),
                                     self.grid->memory, FACTOR(1 - beta), self.dgrid->memory));
    OK(cudnnDestroySpatialTransformerDescriptor(descriptor));
    hd_end_calls(hd_stream);
    sample(&self);
    hd_check_near(y, 2, self.results, "y");
    hd_check_gradient(dx, 2, self.x, sample, &self, "dx");
    hd_check_gradient(self.dgrid, 3, self.grid, sample, &self, "dgrid");
}

START_TEST(the_transformer_and_its_gradients)
{
    transform(_i);
}
END_TEST

START_TEST(the_number_of_workers_changes_no_bit)
{
    hd_check_any_workers(transform, 1);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("sampling");
    TCase *cases = hd_test_case(suite, "sampling");
    tcase_add_checked_fixture(cases, hd_start_dnn, NULL);
    tcase_add_loop_test(cases, pooling_and_its_gradient, 0, 4 * HD_COUNT(poolings));
    tcase_add_loop_test(cases, a_maximum_keeps_nans_if_asked, 0, 2);
    tcase_add_loop_test(cases, the_transformer_and_its_gradients, 0, 8);
    TCase *workers = hd_test_case(suite, "workers");
    tcase_add_test(workers, the_number_of_workers_changes_no_bit);
    return suite;
}
