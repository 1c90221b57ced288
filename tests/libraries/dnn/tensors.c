/* cuDNN's handle, its descriptors of tensors, and its arithmetic on them. */
#include "tests/libraries/dnn/operands.h"

#include <limits.h>
#include <math.h>

/* Programs that were built with NVIDIA's header call it. */
cudnnStatus_t cudnnBackendCreateDescriptor(int kind, void **descriptor);

static cudnnHandle_t handle;

static void create(void)
{
    OK(cudnnCreate(&handle));
}

static void destroy(void)
{
    OK(cudnnDestroy(handle));
}

START_TEST(it_answers_questions_about_itself)
{
    int major, minor, patch;
    OK(cudnnGetProperty(MAJOR_VERSION, &major));
    OK(cudnnGetProperty(MINOR_VERSION, &minor));
    OK(cudnnGetProperty(PATCH_LEVEL, &patch));
    ck_assert_int_eq(major, 9);
    ck_assert_int_eq((int)cudnnGetVersion(), 90000 + 100 * minor + patch);
    ck_assert_str_eq(cudnnGetErrorString((cudnnStatus_t)2000), "CUDNN_STATUS_BAD_PARAM");
    ck_assert_str_eq(cudnnGetErrorString((cudnnStatus_t)3), "CUDNN_UNKNOWN_STATUS");

    cudaStream_t stream = hd_new_stream(0), kept;
    OK(cudnnSetStream(handle, stream));
    OK(cudnnGetStream(handle, &kept));
    ck_assert_ptr_eq(kept, stream);
}
END_TEST

START_TEST(a_failure_says_why)
{
    char text[512];
    void *descriptor;
    FAILS(cudnnBackendCreateDescriptor(0, &descriptor), CUDNN_STATUS_NOT_SUPPORTED);
    cudnnGetLastErrorString(text, sizeof text);
    ck_assert(strstr(text, "cudnnBackendCreateDescriptor") &&
              strstr(text, "TORCH_CUDNN_V8_API_DISABLED=1"));
    cudnnGetLastErrorString(text, sizeof text);
    ck_assert_str_eq(text, "");
    FAILS(cudnnGetStream(handle, NULL), CUDNN_STATUS_BAD_PARAM);
    cudnnGetLastErrorString(text, 21);
    ck_assert_str_eq(text, "cudnnGetStream needs");
}
END_TEST

START_TEST(descriptors_keep_their_layouts)
{
    cudnnTensorDescriptor_t tensor;
    cudnnFilterDescriptor_t filter;
    cudnnDataType_t type;
    cudnnTensorFormat_t format;
    int n[8], rank;
    size_t bytes;
    OK(cudnnCreateTensorDescriptor(&tensor));
    FAILS(cudnnGetTensorSizeInBytes(tensor, &bytes), CUDNN_STATUS_BAD_PARAM);
    OK(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NHWC, CUDNN_DATA_HALF, 2, 3, 5, 7));
    FAILS(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 0, 1, 1),
          CUDNN_STATUS_BAD_PARAM);
    FAILS(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_INT8, 1, 1, 1, 1),
          CUDNN_STATUS_NOT_SUPPORTED);
    FAILS(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, INT_MAX, INT_MAX,
                                     INT_MAX, INT_MAX),
          CUDNN_STATUS_NOT_SUPPORTED);
    FAILS(cudnnSetTensor4dDescriptorEx(tensor, CUDNN_DATA_FLOAT, 1, 1, 1, 2, 1, 1, 1, -1),
          CUDNN_STATUS_BAD_PARAM);
    OK(cudnnGetTensor4dDescriptor(tensor, &type, n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6,
                                  n + 7));
    ck_assert_mem_eq(n, ((int[]){2, 3, 5, 7, 105, 1, 21, 3}), sizeof n);
    ck_assert_int_eq(type, CUDNN_DATA_HALF);

    OK(cudnnSetTensorNdDescriptorEx(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_DOUBLE, 5,
                                    (int[]){2, 3, 4, 5, 6}));
    OK(cudnnGetTensorNdDescriptor(tensor, 3, &type, &rank, n, n + 4));
    ck_assert_mem_eq(n, ((int[]){2, 3, 4, 7, 360, 120, 30, 3}), sizeof n);
    ck_assert(rank == 5 && type == CUDNN_DATA_DOUBLE);
    OK(cudnnSetTensor4dDescriptorEx(tensor, CUDNN_DATA_FLOAT, 2, 1, 1, 3, 100, 9, 9, 2));
    OK(cudnnGetTensorSizeInBytes(tensor, &bytes));
    ck_assert_uint_eq(bytes, 420);

    OK(cudnnCreateFilterDescriptor(&filter));
    OK(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_BFLOAT16, CUDNN_TENSOR_NHWC, 2, 3, 5, 7));
    OK(cudnnGetFilter4dDescriptor(filter, NULL, NULL, n, n + 1, n + 2, n + 3));
    OK(cudnnGetFilterNdDescriptor(filter, 8, &type, &format, &rank, n + 4));
    ck_assert_mem_eq(n, ((int[]){2, 3, 5, 7, 2, 3, 5, 7}), sizeof n);
    OK(cudnnGetFilterSizeInBytes(filter, &bytes));
    ck_assert(rank == 4 && type == CUDNN_DATA_BFLOAT16 && format == CUDNN_TENSOR_NHWC &&
              bytes == 420);

    FAILS(cudnnDestroyTensorDescriptor((cudnnTensorDescriptor_t)filter), CUDNN_STATUS_BAD_PARAM);
    OK(cudnnDestroyFilterDescriptor(filter));
    OK(cudnnDestroyTensorDescriptor(tensor));
    FAILS(cudnnDestroyTensorDescriptor(tensor), CUDNN_STATUS_BAD_PARAM);
    OK(cudnnDestroyTensorDescriptor(NULL));
}
END_TEST

/* The last round's is large enough for several parts. */
static const int *sizes_for(int round, int rounds)
{
    static const int sizes[2][4] = {{3, 4, 2, 5}, {2, 3, 11, 1100}};
    return sizes[round == rounds - 1];
}

/* With only the axes whose bits are in `kept`. */
static hd_operand new_part(cudnnDataType_t type, int layout, const int *size, int kept)
{
    int part[4];
    for (int i = 0; i < 4; i++)
        part[i] = kept >> i & 1 ? size[i] : 1;
    return hd_new_operand(type, (hd_test_layout)(layout % HD_TEST_LAYOUTS), 4, part);
}

START_TEST(tensors_are_set_scaled_added_and_transformed)
{
    const cudnnDataType_t type = hd_test_types[_i],
                          other = hd_test_types[_i == 1             ? 1
                                                : (_i + 2) % 4 == 1 ? 0
                                                                    : (_i + 2) % 4];
    for (int round = 0; round < 25; round++) {
        const int *size = sizes_for(round, 25);
        const double beta = round % 3 ? 2 : 0;
        hd_operand c = new_part(type, round, size, 15), x = new_part(other, round / 5, size, 15),
                   a = new_part(type, round / 5, size, round + 2);
        hd_prepare_result(&c, beta);
        OK(cudnnTransformTensor(handle, HD_FACTOR(type, 3), x.descriptor, x.memory,
                                HD_FACTOR(type, beta), c.descriptor, c.memory));
        OK(cudnnAddTensor(handle, HD_FACTOR(type, -2), a.descriptor, a.memory, HD_FACTOR(type, 1),
                          c.descriptor, c.memory));
        OK(cudnnScaleTensor(handle, c.descriptor, c.memory, HD_FACTOR(type, 0.25)));
        for (int i = 0; i < c.count; i++)
            c.values[i] =
                (c.values[i] + 3 * x.values[i] - 2 * a.values[hd_repeated_index(&a, &c, i)]) / 4;
        hd_check_operand(&c, "adding");
        OK(cudnnSetTensor(handle, c.descriptor, c.memory, a.memory));
        for (int i = 0; i < c.count; i++)
            c.values[i] = a.values[0];
        if (a.count < c.count) {
            FAILS(cudnnAddTensor(handle, HD_FACTOR(type, 1), c.descriptor, c.memory,
                                 HD_FACTOR(type, 1), a.descriptor, a.memory),
                  CUDNN_STATUS_BAD_PARAM);
            FAILS(cudnnTransformTensor(handle, HD_FACTOR(type, 1), a.descriptor, a.memory,
                                       HD_FACTOR(type, 1), c.descriptor, c.memory),
                  CUDNN_STATUS_BAD_PARAM);
        }
        OK(cudnnSetTensor4dDescriptorEx(c.descriptor, type, 2, 2, 1, 1, 1, 1, 1, 1));
        FAILS(cudnnScaleTensor(handle, c.descriptor, c.memory, HD_FACTOR(type, 7)),
              CUDNN_STATUS_NOT_SUPPORTED);
        hd_check_operand(&c, "setting");
        hd_free_operand(&a);
        hd_free_operand(&x);
        hd_free_operand(&c);
    }
}
END_TEST

static double apply(cudnnOpTensorOp_t op, double a, double b, bool keeps_nan)
{
    switch (op) {
    case CUDNN_OP_TENSOR_ADD: return a + b;
    case CUDNN_OP_TENSOR_MUL: return a * b;
    case CUDNN_OP_TENSOR_MIN: return keeps_nan && isnan(a + b) ? NAN : fmin(a, b);
    case CUDNN_OP_TENSOR_MAX: return keeps_nan && isnan(a + b) ? NAN : fmax(a, b);
    case CUDNN_OP_TENSOR_SQRT: return sqrt(a);
    default: return 1 - a;
    }
}

START_TEST(two_tensors_are_combined)
{
    cudnnOpTensorDescriptor_t operation;
    OK(cudnnCreateOpTensorDescriptor(&operation));
    for (int round = 0; round < 16; round++) {
        const cudnnDataType_t type = hd_test_types[round % HD_TEST_TYPES];
        const double beta = round % 3 && _i != CUDNN_OP_TENSOR_SQRT ? -1 : 0;
        const int *size = sizes_for(round, 17);
        hd_operand a = new_part(type, round, size, 15), b = new_part(type, round + 1, size, round),
                   c = new_part(type, round / 2, size, 15);
        a.values[7] = b.values[b.count / 2] = NAN;
        hd_write_operand(&a);
        hd_write_operand(&b);
        hd_prepare_result(&c, beta);
        cudnnOpTensorOp_t op;
        cudnnNanPropagation_t nan;
        OK(cudnnSetOpTensorDescriptor(operation, (cudnnOpTensorOp_t)_i,
                                      type == CUDNN_DATA_DOUBLE ? type : CUDNN_DATA_FLOAT,
                                      (cudnnNanPropagation_t)(round / 4 % 2)));
        OK(cudnnGetOpTensorDescriptor(operation, &op, NULL, &nan));
        ck_assert((int)op == _i && (int)nan == round / 4 % 2);
        OK(cudnnOpTensor(handle, operation, HD_FACTOR(type, 2), a.descriptor, a.memory,
                         HD_FACTOR(type, -3), b.descriptor, b.memory, HD_FACTOR(type, beta),
                         c.descriptor, c.memory));
        for (int i = 0; i < c.count; i++)
            c.values[i] +=
                apply(op, 2 * a.values[i], -3 * b.values[hd_repeated_index(&b, &c, i)], nan);
        hd_check_operand(&c, "combining");
        hd_free_operand(&a);
        hd_free_operand(&b);
        hd_free_operand(&c);
    }
    OK(cudnnDestroyOpTensorDescriptor(operation));
}
END_TEST

typedef struct outcome {
    double value;
    unsigned terms, picked;
} outcome;

static void take_term(cudnnReduceTensorOp_t op, outcome *so_far, double x, bool keeps_nan)
{
    const double before = so_far->value;
    if (op == CUDNN_REDUCE_TENSOR_AMAX || op == CUDNN_REDUCE_TENSOR_NORM1)
        x = fabs(x);
    if (op == CUDNN_REDUCE_TENSOR_NORM2)
        x *= x;
    if (op == CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS && x == 0)
        x = 1;
    const cudnnOpTensorOp_t joining =
        op == CUDNN_REDUCE_TENSOR_MUL || op == CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS
            ? CUDNN_OP_TENSOR_MUL
        : op == CUDNN_REDUCE_TENSOR_MIN                                   ? CUDNN_OP_TENSOR_MIN
        : op == CUDNN_REDUCE_TENSOR_MAX || op == CUDNN_REDUCE_TENSOR_AMAX ? CUDNN_OP_TENSOR_MAX
                                                                          : CUDNN_OP_TENSOR_ADD;
    so_far->value = so_far->terms ? apply(joining, before, x, keeps_nan) : x;
    if (so_far->value != before && !(isnan(before) && isnan(so_far->value)))
        so_far->picked = so_far->terms;
    so_far->terms++;
}

static void check_reduction(cudnnReduceTensorOp_t op, cudnnDataType_t type, int layout,
                            const int *size, int kept)
{
    const bool picks = op >= CUDNN_REDUCE_TENSOR_MIN && op <= CUDNN_REDUCE_TENSOR_AMAX,
               keeps_nan = kept % 3 == 1,
               is_whole = op != CUDNN_REDUCE_TENSOR_AVG && op != CUDNN_REDUCE_TENSOR_NORM2;
    const double beta = is_whole && kept % 2 ? 2 : 0;
    hd_operand a = new_part(type, layout, size, 15), c = new_part(type, layout + kept, size, kept);
    for (int i = 0;
         (op == CUDNN_REDUCE_TENSOR_MUL || op == CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS) && i < a.count;
         i++)
        a.values[i] = i == 9 ? 0 : i < 30 ? 2 : copysign(1, a.values[i]);
    if (picks) {
        a.values[0] = a.values[a.count - 9] = NAN;
        a.values[a.count - 2] = op == CUDNN_REDUCE_TENSOR_MAX ? 16384 : -16384;
    }
    hd_write_operand(&a);
    hd_prepare_result(&c, beta);

    cudnnReduceTensorDescriptor_t reduction;
    size_t bytes, workspace;
    unsigned *indices = hd_new_managed((size_t)c.count, sizeof *indices);
    OK(cudnnCreateReduceTensorDescriptor(&reduction));
    OK(cudnnSetReduceTensorDescriptor(
        reduction, op, type == CUDNN_DATA_DOUBLE ? type : CUDNN_DATA_FLOAT,
        (cudnnNanPropagation_t)keeps_nan, (cudnnReduceTensorIndices_t)picks, CUDNN_32BIT_INDICES));
    OK(cudnnGetReductionIndicesSize(handle, reduction, a.descriptor, c.descriptor, &bytes));
    OK(cudnnGetReductionWorkspaceSize(handle, reduction, a.descriptor, c.descriptor, &workspace));
    ck_assert_uint_eq(bytes, picks ? (size_t)c.count * sizeof *indices : 0);
#define REDUCE(room)                                                                            \
    cudnnReduceTensor(handle, reduction, indices, room, NULL, workspace, HD_FACTOR(type, -0.5), \
                      a.descriptor, a.memory, HD_FACTOR(type, beta), c.descriptor, c.memory)
    if (picks)
        FAILS(REDUCE(bytes - 1), CUDNN_STATUS_BAD_PARAM);
    OK(REDUCE(bytes));
    OK(cudnnDestroyReduceTensorDescriptor(reduction));

    outcome *outcomes = calloc((size_t)c.count, sizeof *outcomes);
    ck_assert_ptr_nonnull(outcomes);
    for (int i = 0; i < a.count; i++)
        take_term(op, &outcomes[hd_repeated_index(&c, &a, i)], a.values[i], keeps_nan);
    for (int i = 0; i < c.count; i++)
        c.values[i] -=
            0.5 * (is_whole                        ? outcomes[i].value
                   : op == CUDNN_REDUCE_TENSOR_AVG ? outcomes[i].value / outcomes[i].terms
                                                   : sqrt(outcomes[i].value));
    hd_check_operand(&c, "reducing");
    for (int i = 0; picks && i < c.count; i++)
        if (indices[i] != outcomes[i].picked)
            ck_abort_msg("result %d picked %u, not %u", i, indices[i], outcomes[i].picked);
    free(outcomes);
    OK(cudaFree(indices));
    hd_free_operand(&a);
    hd_free_operand(&c);
}

START_TEST(tensors_are_reduced)
{
    for (int kept = 0; kept < 16; kept++)
        check_reduction((cudnnReduceTensorOp_t)_i, hd_test_types[(kept + _i) % HD_TEST_TYPES],
                        kept / 2, sizes_for(0, 2), kept);
    /* Slices that are read along their terms and across them, and several runs of results. */
    for (int i = 0; i < 3; i++)
        check_reduction((cudnnReduceTensorOp_t)_i, hd_test_types[_i % 2], i == 1, sizes_for(1, 2),
                        (int[]){0, 2, 9}[i]);
}
END_TEST

START_TEST(a_bias_has_its_gradient)
{
    const cudnnDataType_t type = hd_test_types[_i % HD_TEST_TYPES];
    hd_operand dy = new_part(type, _i, sizes_for(_i % 2, 2), 15),
               db = new_part(type, _i, dy.size, 2);
    hd_prepare_result(&db, _i % 3);
    FAILS(cudnnConvolutionBackwardBias(handle, HD_FACTOR(type, 2), dy.descriptor, dy.memory,
                                       HD_FACTOR(type, 0), dy.descriptor, dy.memory),
          CUDNN_STATUS_BAD_PARAM);
    OK(cudnnConvolutionBackwardBias(handle, HD_FACTOR(type, 2), dy.descriptor, dy.memory,
                                    HD_FACTOR(type, _i % 3), db.descriptor, db.memory));
    for (int i = 0; i < dy.count; i++)
        db.values[hd_repeated_index(&db, &dy, i)] += 2 * dy.values[i];
    hd_check_operand(&db, "the bias");
    hd_free_operand(&dy);
    hd_free_operand(&db);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("tensors");
    TCase *cases = hd_test_case(suite, "tensors");
    tcase_add_checked_fixture(cases, create, destroy);
    tcase_add_test(cases, it_answers_questions_about_itself);
    tcase_add_test(cases, a_failure_says_why);
    tcase_add_test(cases, descriptors_keep_their_layouts);
    tcase_add_loop_test(cases, tensors_are_set_scaled_added_and_transformed, 0, HD_TEST_TYPES);
    tcase_add_loop_test(cases, two_tensors_are_combined, 0, CUDNN_OP_TENSOR_NOT + 1);
    tcase_add_loop_test(cases, tensors_are_reduced, 0, CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS + 1);
    tcase_add_loop_test(cases, a_bias_has_its_gradient, 0, HD_TEST_LAYOUTS);
    return suite;
}
