/* Convolutions and their gradients, against the definition. */
#include "tests/libraries/dnn/operands.h"

#include <math.h>
#include <stdio.h>

typedef struct shape {
    int images, groups, inputs, outputs; /* the last two are for each group */
    int axes, size[3], taps[3], pad[3], stride[3], dilation[3]; /* a stride or dilation of 0 is 1 */
} shape;

typedef struct problem {
    shape shape;
    bool flips;
    hd_operand x, w, y;
    cudnnHandle_t handle;
    cudaStream_t stream;
    cudnnFilterDescriptor_t filter;
    cudnnConvolutionDescriptor_t convolution;
} problem;

enum { FORWARD, DATA, FILTER, PASSES };

static problem new_problem(shape s, cudnnDataType_t type, hd_test_layout of_x, hd_test_layout of_y,
                           bool filter_is_last, bool flips)
{
    int x[5] = {s.images, s.groups * s.inputs}, w[5] = {s.groups * s.outputs, s.inputs},
        y[5] = {s.images, w[0]}, reported[5];
    for (int i = 0; i < 3; i++) {
        x[2 + i] = s.size[i] = HD_MAX(s.size[i], 1);
        w[2 + i] = s.taps[i] = HD_MAX(s.taps[i], 1);
        s.stride[i] = HD_MAX(s.stride[i], 1);
        s.dilation[i] = HD_MAX(s.dilation[i], 1);
        for (int at = -s.pad[i]; at + (s.taps[i] - 1) * s.dilation[i] < s.size[i] + s.pad[i];
             at += s.stride[i])
            y[2 + i]++;
    }
    const int rank = 2 + s.axes;
    problem p = {
        s,
        flips,
        hd_new_operand(type, of_x, rank, x),
        hd_new_operand(type, filter_is_last ? HD_CHANNELS_LAST : HD_CHANNELS_FIRST, rank, w),
        hd_new_operand(type, of_y, rank, y),
        .stream = hd_new_stream(0)};
    OK(cudnnCreate(&p.handle));
    OK(cudnnSetStream(p.handle, p.stream));
    OK(cudnnCreateFilterDescriptor(&p.filter));
    OK(cudnnSetFilterNdDescriptor(p.filter, type,
                                  filter_is_last ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW, rank, w));
    OK(cudnnCreateConvolutionDescriptor(&p.convolution));
    OK(cudnnSetConvolutionGroupCount(p.convolution, s.groups));
    OK(cudnnSetConvolutionNdDescriptor(p.convolution, s.axes, s.pad, s.stride, s.dilation,
                                       flips ? CUDNN_CONVOLUTION : CUDNN_CROSS_CORRELATION,
                                       type == CUDNN_DATA_DOUBLE ? type : CUDNN_DATA_FLOAT));
    OK(cudnnGetConvolutionNdForwardOutputDim(p.convolution, p.x.descriptor, p.filter, rank,
                                             reported));
    ck_assert_mem_eq(reported, y, (size_t)rank * sizeof *y);
    return p;
}

static void free_problem(problem *p)
{
    hd_free_operand(&p->x);
    hd_free_operand(&p->w);
    hd_free_operand(&p->y);
    OK(cudnnDestroyFilterDescriptor(p->filter));
    OK(cudnnDestroyConvolutionDescriptor(p->convolution));
    OK(cudnnDestroy(p->handle));
    OK(cudaStreamDestroy(p->stream));
}

/* Where a tap lies in a channel of x at a position of y, or -1 in the padding. */
static int element_under(const problem *p, int position, int tap)
{
    const shape *s = &p->shape;
    int element = 0;
    for (int i = s->axes - 1, stride = 1; i >= 0; stride *= s->size[i--]) {
        const int t = p->flips ? s->taps[i] - 1 - tap % s->taps[i] : tap % s->taps[i],
                  at = position % p->y.size[2 + i] * s->stride[i] - s->pad[i] + t * s->dilation[i];
        if (at < 0 || at >= s->size[i])
            return -1;
        element += at * stride;
        position /= p->y.size[2 + i];
        tap /= s->taps[i];
    }
    return element;
}

/* Each product of an x, a w and a y that meet adds two of them to the values of the third. */
static void add_terms(problem *p, int pass, double alpha)
{
    const shape *s = &p->shape;
    const int channels = s->groups * s->inputs, filters = s->groups * s->outputs,
              elements = p->x.count / s->images / channels,
              positions = p->y.count / s->images / filters, taps = p->w.count / filters / s->inputs;
    for (int meeting = 0; meeting < positions * taps; meeting++) {
        const int position = meeting / taps, tap = meeting % taps,
                  element = element_under(p, position, tap);
        for (int row = 0; element >= 0 && row < s->images * filters; row++) {
            const int filter = row % filters,
                      first = row / filters * channels + filter / s->outputs * s->inputs;
            double *y = &p->y.values[row * positions + position];
            for (int c = 0; c < s->inputs; c++) {
                double *x = &p->x.values[(first + c) * elements + element],
                       *w = &p->w.values[(filter * s->inputs + c) * taps + tap];
                if (pass == FORWARD)
                    *y += alpha * *x * *w;
                else if (pass == DATA)
                    *x += alpha * *w * *y;
                else
                    *w += alpha * *x * *y;
            }
        }
    }
}

static hd_operand *result_of(problem *p, int pass)
{
    return pass == FORWARD ? &p->y : pass == DATA ? &p->x : &p->w;
}

static cudnnStatus_t call(const problem *p, int pass, double alpha, double beta, int algo)
{
    const void *a = HD_FACTOR(p->x.type, alpha), *b = HD_FACTOR(p->x.type, beta);
    if (pass == FORWARD)
        return cudnnConvolutionForward(p->handle, a, p->x.descriptor, p->x.memory, p->filter,
                                       p->w.memory, p->convolution, (cudnnConvolutionFwdAlgo_t)algo,
                                       NULL, 0, b, p->y.descriptor, p->y.memory);
    if (pass == DATA)
        return cudnnConvolutionBackwardData(
            p->handle, a, p->filter, p->w.memory, p->y.descriptor, p->y.memory, p->convolution,
            (cudnnConvolutionBwdDataAlgo_t)algo, NULL, 0, b, p->x.descriptor, p->x.memory);
    return cudnnConvolutionBackwardFilter(
        p->handle, a, p->x.descriptor, p->x.memory, p->y.descriptor, p->y.memory, p->convolution,
        (cudnnConvolutionBwdFilterAlgo_t)algo, NULL, 0, b, p->filter, p->w.memory);
}

static void check_passes(shape s, cudnnDataType_t type, hd_test_layout of_x, hd_test_layout of_y,
                         int variant)
{
    const double alpha = variant & 1 ? -0.5 : 1, beta = variant & 2 ? 2 : 0;
    for (int pass = 0; pass < PASSES; pass++) {
        problem p = new_problem(s, type, of_x, of_y,
                                (of_x == HD_CHANNELS_LAST) != (variant % 5 == 4), variant % 3 == 2);
        char what[80];
        snprintf(what, sizeof what, "pass %d, layouts %d and %d, variant %d", pass, of_x, of_y,
                 variant);
        hd_prepare_result(result_of(&p, pass), beta);
        hd_begin_calls(p.stream, variant % 7 == 3);
        OK(call(&p, pass, alpha, beta, variant % 6));
        hd_end_calls(p.stream);
        add_terms(&p, pass, alpha);
        hd_check_operand(result_of(&p, pass), what);
        free_problem(&p);
    }
}

/* Each is large in one way, so as to be cut into several tiles there. */
static const shape shapes[] = {
    {2, 1, 3, 5, 2, .size = {23, 29}, {3, 3}, {1, 1}},
    {37, 1, 5, 4, 2, .size = {4, 5}, {3, 3}, {1, 1}},
    {1, 1, 70, 36, 2, .size = {9, 8}, {3, 3}, {1, 1}},
    {1, 1, 3, 270, 2, .size = {5, 9}, {1, 2}},
    {1, 1, 270, 3, 2, .size = {5, 9}, {2, 1}},
    {2, 1, 40, 34, 2, .size = {17, 18}, {1, 1}},
    {3, 2, 8, 6, 2, .size = {19, 40}, {1, 1}, {0, 0}, {2, 2}},
    {2, 1, 3, 4, 2, .size = {33, 38}, {7, 7}, {3, 3}, {2, 2}},
    {2, 1, 3, 4, 2, .size = {16, 17}, {4, 4}, {0, 0}, {4, 4}},
    {1, 1, 2, 3, 1, .size = {900}, {600}, {20}},
    {1, 1, 2, 1, 1, .size = {2000}, {40}, {0}, {10}},
    {2, 2, 4, 3, 3, .size = {6, 7, 11}, {3, 2, 3}, {1, 0, 2}, {1, 2, 1}, {2, 1, 2}},
    {2, 1, 4, 4, 2, .size = {300, 1}, {5, 1}, {2, 0}},
    {5, 1, 9, 7, 2, .size = {1, 1}, {1, 1}},
    {2, 80, 1, 1, 2, .size = {9, 10}, {3, 3}, {1, 1}},
    {1, 6, 1, 1, 2, .size = {21, 37}, {7, 7}, {3, 3}, {2, 2}},
    {1, 67, 1, 1, 1, .size = {30}, {4}, {3}},
    {1, 2, 1, 1, 2, .size = {26, 26}, {25, 25}, {2, 2}},
    {2, 12, 1, 2, 2, .size = {9, 10}, {3, 3}, {1, 1}},
    {1, 16, 4, 4, 2, .size = {10, 14}, {3, 3}, {1, 1}},
    {40, 1, 2, 2, 2, .size = {24, 24}, {3, 3}, {1, 1}},
};

START_TEST(large_shapes_agree_with_the_definition)
{
    check_passes(shapes[_i], CUDNN_DATA_FLOAT, HD_CHANNELS_FIRST, HD_CHANNELS_FIRST, 0);
    check_passes(shapes[_i], CUDNN_DATA_FLOAT, HD_CHANNELS_LAST, HD_CHANNELS_LAST, 3);
    check_passes(shapes[_i], hd_test_types[1 + _i % 3], (hd_test_layout)(_i % HD_TEST_LAYOUTS),
                 (hd_test_layout)(_i / 2 % HD_TEST_LAYOUTS), _i);
}
END_TEST

static int below(int count)
{
    return (int)((hd_random() + 1) / 2 * count);
}

START_TEST(random_shapes_agree_with_the_definition)
{
    for (int round = 0; round < 75; round++) {
        const bool is_depthwise = round % 4 == 3;
        shape s = {1 + below(3), 1 + below(is_depthwise ? 9 : 3), is_depthwise ? 1 : 1 + below(5),
                   is_depthwise ? 1 : 1 + below(5), .axes = 1 + below(3)};
        for (int i = 0; i < s.axes; i++) {
            s.taps[i] = 1 + below(4);
            s.pad[i] = below(2) * below(5);
            s.stride[i] = 1 + below(2) * below(6);
            s.dilation[i] = 1 + below(2) * below(4);
            s.size[i] = HD_MAX((s.taps[i] - 1) * s.dilation[i] + 1 - 2 * s.pad[i], 1);
            s.size[i] += below(2) * below(s.axes == 3 ? 4 : 12);
        }
        check_passes(s, hd_test_types[_i], (hd_test_layout)(round % HD_TEST_LAYOUTS),
                     (hd_test_layout)(round / HD_TEST_LAYOUTS % HD_TEST_LAYOUTS), below(420));
    }
}
END_TEST

START_TEST(a_bias_and_an_activation_are_fused)
{
    const cudnnDataType_t type = hd_test_types[_i % HD_TEST_TYPES];
    const hd_test_layout layout = _i & 4 ? HD_CHANNELS_LAST : HD_CHANNELS_FIRST;
    const bool rectifies = _i % 3, is_in_place = _i % 5 == 1;
    const double alpha2 = _i % 5 ? 3 : 0;
    problem p = new_problem(shapes[_i < 8   ? 11
                                   : _i % 2 ? 3
                                            : 14],
                            type, layout, layout, _i & 4, false);
    hd_operand z = hd_new_operand(type, (hd_test_layout)(_i % HD_TEST_LAYOUTS), p.y.rank, p.y.size),
               bias = hd_new_operand(type, HD_FIRST_WITH_GAPS, p.y.rank,
                                     (int[]){1, p.y.size[1], 1, 1, 1});
    const hd_operand *added = is_in_place ? &p.y : &z;
    hd_prepare_result(is_in_place ? &p.y : &z, alpha2);
    cudnnActivationDescriptor_t activation;
    OK(cudnnCreateActivationDescriptor(&activation));
#define FUSED()                                                                                  \
    cudnnConvolutionBiasActivationForward(                                                       \
        p.handle, HD_FACTOR(type, 0.5), p.x.descriptor, p.x.memory, p.filter, p.w.memory,        \
        p.convolution, CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM, NULL, 0,                \
        HD_FACTOR(type, alpha2), added->descriptor, added->memory, bias.descriptor, bias.memory, \
        activation, p.y.descriptor, p.y.memory)
    OK(cudnnSetActivationDescriptor(activation, CUDNN_ACTIVATION_TANH, CUDNN_PROPAGATE_NAN, 0));
    FAILS(FUSED(), CUDNN_STATUS_NOT_SUPPORTED);
    OK(cudnnSetActivationDescriptor(activation,
                                    rectifies ? CUDNN_ACTIVATION_RELU : CUDNN_ACTIVATION_IDENTITY,
                                    _i & 1 ? CUDNN_PROPAGATE_NAN : CUDNN_NOT_PROPAGATE_NAN, 0));
    bias.values[1] = NAN;
    hd_write_operand(&bias);
    OK(FUSED());
    for (int i = 0; i < p.y.count; i++)
        p.y.values[i] = added->values[i] + bias.values[hd_repeated_index(&bias, &p.y, i)];
    add_terms(&p, FORWARD, 0.5);
    for (int i = 0; rectifies && i < p.y.count; i++)
        if (!(isnan(p.y.values[i]) && _i & 1))
            p.y.values[i] = fmax(p.y.values[i], 0);
    hd_check_operand(&p.y, "the fused call");
    OK(cudnnDestroyActivationDescriptor(activation));
    hd_free_operand(&z);
    hd_free_operand(&bias);
    free_problem(&p);
}
END_TEST

START_TEST(sums_of_bfloat16_take_doubles_as_pytorch_gives_them)
{
    problem p = new_problem(shapes[0], CUDNN_DATA_BFLOAT16, HD_CHANNELS_FIRST, HD_CHANNELS_FIRST,
                            false, false);
    OK(cudnnSetConvolution2dDescriptor(p.convolution, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                       CUDNN_DATA_BFLOAT16));
    OK(cudnnConvolutionForward(p.handle, &(double){2}, p.x.descriptor, p.x.memory, p.filter,
                               p.w.memory, p.convolution, CUDNN_CONVOLUTION_FWD_ALGO_GEMM, NULL, 0,
                               &(double){1}, p.y.descriptor, p.y.memory));
    add_terms(&p, FORWARD, 2);
    hd_check_operand(&p.y, "the result");
    free_problem(&p);
}
END_TEST

#define CHECK_OFFERS(Long, Short, COUNT, descriptors, operands)                                   \
    do {                                                                                          \
        cudnnConvolution##Short##AlgoPerf_t offers[3][10];                                        \
        int most, counts[3], seen = 0;                                                            \
        OK(cudnnGetConvolution##Long##AlgorithmMaxCount(p.handle, &most));                        \
        OK(cudnnGetConvolution##Long##Algorithm_v7(p.handle, descriptors, 10, &counts[0],         \
                                                   offers[0]));                                   \
        OK(cudnnFindConvolution##Long##Algorithm(p.handle, descriptors, 1, &counts[1],            \
                                                 offers[1]));                                     \
        OK(cudnnFindConvolution##Long##AlgorithmEx(p.handle, operands, 2, &counts[2], offers[2],  \
                                                   NULL, 0));                                     \
        ck_assert(most == (COUNT) && counts[0] == most && counts[1] == 1 && counts[2] == 2);      \
        for (int i = 0; i < most; i++) {                                                          \
            size_t bytes = 1;                                                                     \
            OK(cudnnGetConvolution##Long##WorkspaceSize(p.handle, descriptors, offers[0][i].algo, \
                                                        &bytes));                                 \
            ck_assert(!offers[0][i].status && offers[0][i].memory == bytes && !bytes);            \
            ck_assert(offers[0][i].determinism &&offers[0][i].mathType == CUDNN_FMA_MATH);        \
            seen |= 1 << offers[0][i].algo;                                                       \
        }                                                                                         \
        ck_assert_int_eq(seen, (1 << most) - 1);                                                  \
        ck_assert(offers[1][0].algo == offers[0][0].algo && offers[2][0].time > 0);               \
        FAILS(                                                                                    \
            cudnnGetConvolution##Long##Algorithm_v7(p.handle, descriptors, 0, counts, offers[0]), \
            CUDNN_STATUS_BAD_PARAM);                                                              \
    } while (0)
#define LIST(...) __VA_ARGS__
#define BOTH(operand) (operand).descriptor, (operand).memory

START_TEST(every_algorithm_is_offered)
{
    problem p = new_problem(shapes[0], CUDNN_DATA_FLOAT, HD_CHANNELS_FIRST, HD_CHANNELS_FIRST,
                            false, false);
    OK(cudnnSetConvolutionMathType(p.convolution, CUDNN_FMA_MATH));
    CHECK_OFFERS(Forward, Fwd, 8, LIST(p.x.descriptor, p.filter, p.convolution, p.y.descriptor),
                 LIST(BOTH(p.x), p.filter, p.w.memory, p.convolution, BOTH(p.y)));
    CHECK_OFFERS(BackwardData, BwdData, 6,
                 LIST(p.filter, p.y.descriptor, p.convolution, p.x.descriptor),
                 LIST(p.filter, p.w.memory, BOTH(p.y), p.convolution, BOTH(p.x)));
    CHECK_OFFERS(BackwardFilter, BwdFilter, 7,
                 LIST(p.x.descriptor, p.y.descriptor, p.convolution, p.filter),
                 LIST(BOTH(p.x), BOTH(p.y), p.convolution, p.filter, p.w.memory));
    free_problem(&p);
}
END_TEST

START_TEST(the_descriptor_keeps_its_settings)
{
    problem p =
        new_problem(shapes[6], CUDNN_DATA_HALF, HD_CHANNELS_FIRST, HD_CHANNELS_FIRST, false, false);
    int n[6], axes, groups;
    cudnnConvolutionMode_t mode;
    cudnnDataType_t type;
    cudnnMathType_t math;
    OK(cudnnSetConvolutionMathType(p.convolution, CUDNN_TENSOR_OP_MATH));
    OK(cudnnSetConvolution2dDescriptor(p.convolution, 1, 2, 3, 4, 5, 6, CUDNN_CONVOLUTION,
                                       CUDNN_DATA_HALF));
    FAILS(cudnnSetConvolution2dDescriptor(p.convolution, 9, 9, 9, 0, 9, 9, CUDNN_CONVOLUTION,
                                          CUDNN_DATA_HALF),
          CUDNN_STATUS_BAD_PARAM);
    FAILS(cudnnSetConvolutionGroupCount(p.convolution, 0), CUDNN_STATUS_BAD_PARAM);
    OK(cudnnGetConvolution2dDescriptor(p.convolution, n, n + 1, n + 2, n + 3, n + 4, n + 5, &mode,
                                       &type));
    ck_assert_mem_eq(n, ((int[]){1, 2, 3, 4, 5, 6}), sizeof n);
    OK(cudnnGetConvolutionNdDescriptor(p.convolution, 1, &axes, n + 4, n + 2, n, NULL, NULL));
    ck_assert_mem_eq(n, ((int[]){5, 2, 3, 4, 1, 6}), sizeof n);
    OK(cudnnGetConvolutionGroupCount(p.convolution, &groups));
    OK(cudnnGetConvolutionMathType(p.convolution, &math));
    ck_assert(axes == 2 && groups == 2 && mode == CUDNN_CONVOLUTION && type == CUDNN_DATA_HALF &&
              math == CUDNN_TENSOR_OP_MATH);
    OK(cudnnGetConvolution2dForwardOutputDim(p.convolution, p.x.descriptor, p.filter, n, n + 1,
                                             n + 2, n + 3));
    ck_assert_mem_eq(n, ((int[]){3, 12, 7, 11}), 4 * sizeof *n);
    free_problem(&p);
}
END_TEST

START_TEST(a_wrong_call_writes_nothing)
{
    for (int fault = 0; fault < 8; fault++) {
        problem p = new_problem(shapes[0], CUDNN_DATA_FLOAT, HD_CHANNELS_FIRST, HD_CHANNELS_FIRST,
                                false, false),
                wrong = p;
        switch (fault) {
        case 0: wrong.w.memory = NULL; break;
        case 1: wrong.handle = (cudnnHandle_t)p.filter; break;
        case 2: OK(cudnnSetConvolutionGroupCount(p.convolution, 3)); break;
        case 3:
            OK(cudnnSetTensor4dDescriptor(p.y.descriptor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 2, 5,
                                          23, 28));
            break;
        case 4:
            OK(cudnnSetFilter4dDescriptor(p.filter, CUDNN_DATA_HALF, CUDNN_TENSOR_NCHW, 5, 3, 3,
                                          3));
            break;
        case 5:
            OK(cudnnSetConvolution2dDescriptor(p.convolution, 1, 1, 1, 1, 13, 1, CUDNN_CONVOLUTION,
                                               CUDNN_DATA_FLOAT));
            break;
        case 6:
            OK(cudnnSetConvolution2dDescriptor(p.convolution, 1, 1, 1, 1, 1, 1, CUDNN_CONVOLUTION,
                                               CUDNN_DATA_DOUBLE));
            break;
        default: break;
        }
        FAILS(call(&wrong, _i, 1, 0, fault == 7 ? 8 : 0),
              fault < 6 ? CUDNN_STATUS_BAD_PARAM : CUDNN_STATUS_NOT_SUPPORTED);
        hd_check_operand(result_of(&p, _i), "a wrong call");
        free_problem(&p);
    }
}
END_TEST

START_TEST(memory_that_a_kernel_could_not_use_faults)
{
    static float of_the_host[4];
    static problem p; /* which a failed context cannot free */
    p = new_problem(shapes[0], CUDNN_DATA_FLOAT, HD_CHANNELS_FIRST, HD_CHANNELS_FIRST, false,
                    false);
    result_of(&p, _i / PASSES)->memory = of_the_host;
    OK(call(&p, _i % PASSES, 1, 0, 0));
    FAILS(cudaStreamSynchronize(p.stream), cudaErrorIllegalAddress);
    FAILS(call(&p, FORWARD, 1, 0, 0), CUDNN_STATUS_EXECUTION_FAILED);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("convolutions");
    TCase *cases = hd_test_case(suite, "convolutions");
    tcase_add_loop_test(cases, large_shapes_agree_with_the_definition, 0, HD_COUNT(shapes));
    tcase_add_loop_test(cases, random_shapes_agree_with_the_definition, 0, HD_TEST_TYPES);
    tcase_add_loop_test(cases, a_bias_and_an_activation_are_fused, 0, 14);
    tcase_add_test(cases, sums_of_bfloat16_take_doubles_as_pytorch_gives_them);
    tcase_add_test(cases, every_algorithm_is_offered);
    tcase_add_test(cases, the_descriptor_keeps_its_settings);
    tcase_add_loop_test(cases, a_wrong_call_writes_nothing, 0, PASSES);
    tcase_add_loop_test(cases, memory_that_a_kernel_could_not_use_faults, 0, PASSES * PASSES);
    return suite;
}
