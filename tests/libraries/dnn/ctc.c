/* The CTC loss, against a sum over every path. */
#include "tests/libraries/dnn/approximate.h"

enum { STEPS = 6, BATCH = 6, ALPHABET = 4, UNALIGNED = 3 };

/* The UNALIGNED sample's repeated label needs one more step than it has. */
static const int labels[] = {1, 2, 3, 2, 2, 1, 3, 3, 1, 2, 1, 3},
                 label_lengths[BATCH] = {3, 3, 0, 2, 4, 0},
                 input_lengths[BATCH] = {6, 5, 3, 2, 4, 0};

typedef struct problem {
    hd_operand *logits;
    double *probabilities, *costs;
} problem;

static double sum_paths(const double *probabilities, int sample, const int *wanted)
{
    double sum = 0;
    for (int path = 0; path < 1 << 2 * input_lengths[sample]; path++) {
        double product = 1;
        int count = 0;
        for (int step = 0, previous = 0; step < input_lengths[sample]; step++) {
            const int label = path >> 2 * step & 3;
            product *= probabilities[(step * BATCH + sample) * ALPHABET + label];
            if (label && label != previous) {
                product *= count < label_lengths[sample] && wanted[count] == label;
                count++;
            }
            previous = label;
        }
        sum += count == label_lengths[sample] ? product : 0;
    }
    return sum;
}

static double loss(const void *argument)
{
    const problem *self = argument;
    for (int row = 0; row < self->logits->count; row += ALPHABET) {
        double sum = 0;
        for (int i = row; i < row + ALPHABET; i++)
            sum += exp(self->logits->values[i]);
        for (int i = row; i < row + ALPHABET; i++)
            self->probabilities[i] = exp(self->logits->values[i]) / sum;
    }
    double total = 0;
    for (int sample = 0, first = 0; sample < BATCH; first += label_lengths[sample++])
        total += self->costs[sample] =
            sample == UNALIGNED ? 0 : -log(sum_paths(self->probabilities, sample, labels + first));
    return total;
}

static int *on_device(const int *numbers, size_t count)
{
    return memcpy(hd_new_ints(count), numbers, count * sizeof *numbers);
}

static cudnnCTCLossDescriptor_t new_descriptor(cudnnDataType_t type, bool takes_softmax, bool skips)
{
    cudnnCTCLossDescriptor_t made;
    OK(cudnnCreateCTCLossDescriptor(&made));
    OK(cudnnSetCTCLossDescriptor_v9(made, type, (cudnnLossNormalizationMode_t)takes_softmax,
                                    (cudnnCTCGradMode_t)skips, 255));
    return made;
}

START_TEST(costs_and_gradients)
{
    const bool takes_softmax = _i & 2, skips = _i & 4, are_on_host = _i & 8;
    const cudnnDataType_t type = hd_test_types[_i % 2];
    const problem self = {hd_fractions(type, _i, 3, (int[]){STEPS, BATCH, ALPHABET}, 3),
                          hd_new_doubles(STEPS * BATCH * ALPHABET), hd_new_doubles(BATCH)};
    hd_operand *inputs = hd_fractions_like(self.logits, _i),
               *gradients = hd_fractions_like(self.logits, _i / 2),
               *costs = hd_fractions(type, 0, 3, (int[]){1, 1, BATCH}, 1);
    loss(&self);
    memcpy(inputs->values, takes_softmax ? self.logits->values : self.probabilities,
           (size_t)inputs->count * sizeof(double));
    hd_round_operand(inputs);
    hd_prepare_result(costs, 0);
    for (int i = 0; i < gradients->count; i++)
        gradients->values[i] *= skips && i / ALPHABET % BATCH == UNALIGNED;
    cudnnCTCLossDescriptor_t descriptor = new_descriptor(type, takes_softmax, skips);
    int *const given = on_device(labels, HD_COUNT(labels)),
               *const of_labels = on_device(label_lengths, BATCH),
               *const of_inputs = on_device(input_lengths, BATCH);
    hd_begin_calls(hd_stream, true);
    if (are_on_host) {
        OK(cudnnCTCLoss(hd_handle, HD_TENSOR(inputs), given, of_labels, of_inputs, costs->memory,
                        HD_TENSOR(gradients), CUDNN_CTC_LOSS_ALGO_DETERMINISTIC, descriptor, NULL,
                        0));
        memset(given, 0, sizeof labels);
    } else {
        memset(given, 0, sizeof labels);
        OK(cudnnCTCLoss_v8(hd_handle, CUDNN_CTC_LOSS_ALGO_NON_DETERMINISTIC, descriptor,
                           HD_TENSOR(inputs), given, of_labels, of_inputs, costs->memory,
                           HD_TENSOR(gradients), 0, NULL));
        memcpy(given, labels, sizeof labels);
    }
    OK(cudnnDestroyCTCLossDescriptor(descriptor));
    hd_end_calls(hd_stream);
    hd_check_near(costs, 1, self.costs, "the costs");
    hd_check_gradient(gradients, 1, self.logits, loss, &self, "the gradients");
}
END_TEST

/* There is one path, and it is e^-12000 times as likely as the blanks alone. */
START_TEST(an_unlikely_labelling_does_not_underflow)
{
    enum { LENGTH = 300 };
    hd_operand *logits = hd_fractions(CUDNN_DATA_FLOAT, 0, 3, (int[]){LENGTH, 1, 3}, 0),
               *gradients = hd_fractions(CUDNN_DATA_FLOAT, 0, 3, logits->size, 0);
    float *const cost = hd_new_managed(1, sizeof *cost);
    int given[LENGTH];
    double wanted[LENGTH][3] = {{0}};
    for (int i = 0; i < LENGTH; i++) {
        given[i] = 1 + i % 2;
        logits->values[3 * i] = 40;
        wanted[i][0] = 1;
        wanted[i][given[i]] = -1;
    }
    hd_write_operand(logits);
    cudnnCTCLossDescriptor_t descriptor = new_descriptor(CUDNN_DATA_FLOAT, true, false);
    for (int asks = 0; asks < 2; asks++) {
        *cost = 0;
        OK(cudnnCTCLoss(hd_handle, HD_TENSOR(logits), given, &(int){LENGTH}, &(int){LENGTH}, cost,
                        asks ? gradients->descriptor : NULL, asks ? gradients->memory : NULL,
                        CUDNN_CTC_LOSS_ALGO_DETERMINISTIC, descriptor, NULL, 0));
        hd_check_near(gradients, asks, (const double *)wanted, "the gradients");
        ck_assert_float_eq(*cost, 40 * LENGTH);
    }
}
END_TEST

START_TEST(wrong_labels_and_lengths_are_caught)
{
    static const int rows[][3] = {{4, 1, 2}, {-1, 1, 2}, {1, -1, 2}, {1, 1, 3}, {1, 1, -1}};
    hd_operand *logits = hd_fractions(CUDNN_DATA_FLOAT, 0, 3, (int[]){2, 1, 4}, 1);
    const int *const row = on_device(rows[_i], 3);
    cudnnCTCLossDescriptor_t descriptor = new_descriptor(CUDNN_DATA_FLOAT, true, false);
    FAILS(cudnnCTCLoss(hd_handle, HD_TENSOR(logits), row, row + 1, row + 2, hd_new_ints(1), NULL,
                       NULL, CUDNN_CTC_LOSS_ALGO_DETERMINISTIC, descriptor, NULL, 0),
          CUDNN_STATUS_BAD_PARAM);
    OK(cudnnCTCLoss_v8(hd_handle, CUDNN_CTC_LOSS_ALGO_DETERMINISTIC, descriptor, HD_TENSOR(logits),
                       row, row + 1, row + 2, hd_new_ints(1), NULL, NULL, 0, NULL));
    FAILS(cudaStreamSynchronize(hd_stream), cudaErrorIllegalAddress);
}
END_TEST

START_TEST(every_version_of_the_descriptor_agrees)
{
    cudnnCTCLossDescriptor_t descriptor = new_descriptor(CUDNN_DATA_DOUBLE, false, true);
    cudnnDataType_t type;
    cudnnLossNormalizationMode_t normalization;
    cudnnNanPropagation_t nans;
    cudnnCTCGradMode_t unaligned;
    int longest;
    OK(cudnnGetCTCLossDescriptor_v8(descriptor, &type, &normalization, &nans, &longest));
    ck_assert(type == CUDNN_DATA_DOUBLE && !normalization && nans == CUDNN_PROPAGATE_NAN &&
              longest == 255);
    OK(cudnnSetCTCLossDescriptor_v8(descriptor, type, CUDNN_LOSS_NORMALIZATION_SOFTMAX,
                                    CUDNN_NOT_PROPAGATE_NAN, 9));
    OK(cudnnGetCTCLossDescriptor_v9(descriptor, NULL, &normalization, &unaligned, &longest));
    ck_assert(normalization && unaligned == CUDNN_CTC_ZERO_OOB_GRADIENTS && longest == 9);
    OK(cudnnSetCTCLossDescriptorEx(descriptor, CUDNN_DATA_FLOAT, normalization,
                                   CUDNN_PROPAGATE_NAN));
    OK(cudnnGetCTCLossDescriptor(descriptor, &type));
    ck_assert_int_eq(type, CUDNN_DATA_FLOAT);
    OK(cudnnSetCTCLossDescriptor(descriptor, type));
    OK(cudnnGetCTCLossDescriptorEx(descriptor, NULL, &normalization, &nans));
    ck_assert(!normalization && !nans);
    FAILS(cudnnSetCTCLossDescriptor(descriptor, CUDNN_DATA_HALF), CUDNN_STATUS_BAD_PARAM);

    cudnnTensorDescriptor_t probs =
        hd_fractions(type, 0, 3, (int[]){STEPS, BATCH, ALPHABET}, 1)->descriptor;
    size_t bytes[] = {1, 1};
    OK(cudnnGetCTCLossWorkspaceSize(hd_handle, probs, probs, labels, label_lengths, input_lengths,
                                    CUDNN_CTC_LOSS_ALGO_DETERMINISTIC, descriptor, bytes));
    OK(cudnnGetCTCLossWorkspaceSize_v8(hd_handle, CUDNN_CTC_LOSS_ALGO_DETERMINISTIC, descriptor,
                                       probs, probs, bytes + 1));
    ck_assert(!bytes[0] && !bytes[1]);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("ctc");
    TCase *cases = hd_test_case(suite, "ctc");
    tcase_add_checked_fixture(cases, hd_start_dnn, NULL);
    tcase_add_test(cases, every_version_of_the_descriptor_agrees);
    tcase_add_loop_test(cases, costs_and_gradients, 0, 16);
    tcase_add_test(cases, an_unlikely_labelling_does_not_underflow);
    tcase_add_loop_test(cases, wrong_labels_and_lengths_are_caught, 0, 5);
    return suite;
}
