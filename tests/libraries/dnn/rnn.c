/* Recurrent networks, against one sequence at a time on the host. */
#include "tests/libraries/dnn/approximate.h"

enum { WIDEST = 400, LONGEST = 9, MOST_LANES = 6, MOST_SEQUENCES = 20, PADDING = 7 };

typedef struct shape {
    cudnnRNNMode_t mode;
    int inputs, hidden, outputs, layers, directions, batch, longest;
    cudnnRNNBiasMode_t biases;
    bool skips_input, clips;
} shape;

static const shape shapes[] = {
    {CUDNN_LSTM, 3, 5, 5, 2, 2, 4, 5, CUDNN_RNN_DOUBLE_BIAS, false, false},
    {CUDNN_LSTM, 4, 6, 3, 3, 2, 18, 9, CUDNN_RNN_SINGLE_REC_BIAS, false, true},
    {CUDNN_GRU, 7, 18, 18, 2, 2, 3, 9, CUDNN_RNN_DOUBLE_BIAS, false, false},
    {CUDNN_GRU, 4, 4, 4, 2, 2, 5, 4, CUDNN_RNN_SINGLE_INP_BIAS, true, false},
    {CUDNN_RNN_TANH, 9, 70, 70, 1, 1, 2, 8, CUDNN_RNN_NO_BIAS, false, false},
    {CUDNN_RNN_RELU, 5, 5, 5, 3, 1, 1, 3, CUDNN_RNN_DOUBLE_BIAS, true, false},
    {CUDNN_LSTM, 1, 1, 1, 1, 1, 6, 1, CUDNN_RNN_NO_BIAS, false, false},
    /* As doubles, these are too large for one part. */
    {CUDNN_LSTM, 2, 280, 100, 1, 1, 2, 8, CUDNN_RNN_DOUBLE_BIAS, false, false},
    {CUDNN_GRU, 2, 215, 215, 1, 2, 2, 3, CUDNN_RNN_DOUBLE_BIAS, false, false},
};
enum { SMALL_SHAPES = 7 };
#define CLIP 0.6

typedef struct network {
    shape shape;
    cudnnRNNDataLayout_t layout;
    int lengths[MOST_SEQUENCES], gates;
    cudnnRNNDescriptor_t descriptor;
    cudnnRNNDataDescriptor_t of_x, of_y;
    int matrices[MOST_LANES][9], biases[MOST_LANES][9]; /* offsets, or -1 */
    hd_operand *weights, *x, *first[2], *dy, *dlast[2];
    double *y, *last[2];
    size_t weight_bytes, work_bytes, reserve_bytes;
    void *work, *reserve;
} network;

static int row_of(const network *self, int time, int sequence)
{
    if (self->layout == CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED)
        return sequence * self->shape.longest + time;
    int row = sequence;
    for (int i = 0; i < self->shape.batch; i++)
        row += self->layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED
                   ? HD_MIN(time, self->lengths[i])
                   : time;
    return row;
}

/* One element of a matrix times a vector, plus its bias. With no matrix, it is the vector's own. */
static double linear(const network *self, int lane, int id, int unit, const double *vector,
                     int width)
{
    const int matrix = self->matrices[lane][id], bias = self->biases[lane][id];
    double sum = matrix < 0 ? vector[unit] : 0;
    for (int i = 0; matrix >= 0 && i < width; i++)
        sum += self->weights->values[matrix + unit * width + i] * vector[i];
    return sum + (bias < 0 ? 0 : self->weights->values[bias + unit]);
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static void step(const network *self, int lane, const double *x, int width, double *h, double *c)
{
    const shape *s = &self->shape;
    double next[WIDEST];
    for (int unit = 0; unit < s->hidden; unit++) {
        double of_x[4] = {0}, of_h[4] = {0};
        for (int gate = 0; gate < self->gates; gate++) {
            of_x[gate] = linear(self, lane, gate, unit, x, width);
            of_h[gate] = linear(self, lane, self->gates + gate, unit, h, s->outputs);
        }
        const double first = of_x[0] + of_h[0], second = sigmoid(of_x[1] + of_h[1]);
        if (s->mode == CUDNN_LSTM) {
            c[unit] = second * c[unit] + sigmoid(first) * tanh(of_x[2] + of_h[2]);
            c[unit] = s->clips ? fmin(fmax(c[unit], -CLIP), CLIP) : c[unit];
            next[unit] = sigmoid(of_x[3] + of_h[3]) * tanh(c[unit]);
        } else if (s->mode == CUDNN_GRU) {
            next[unit] = (1 - second) * tanh(of_x[2] + sigmoid(first) * of_h[2]) + second * h[unit];
        } else {
            next[unit] = s->mode == CUDNN_RNN_TANH ? tanh(first) : fmax(first, 0);
        }
    }
    for (int unit = 0; unit < s->outputs; unit++)
        h[unit] =
            s->outputs < s->hidden ? linear(self, lane, 8, unit, next, s->hidden) : next[unit];
}

static void run_sequence(const network *self, int sequence)
{
    const shape *s = &self->shape;
    const int length = self->lengths[sequence];
    static double values[2][LONGEST][2 * WIDEST];
    int width = s->inputs;
    for (int time = 0; time < length; time++)
        memcpy(values[0][time], self->x->values + row_of(self, time, sequence) * width,
               (size_t)width * sizeof(double));
    for (int layer = 0; layer < s->layers; layer++, width = s->directions * s->outputs)
        for (int direction = 0; direction < s->directions; direction++) {
            const int lane = layer * s->directions + direction, slot = lane * s->batch + sequence;
            double *const h = self->last[0] + slot * s->outputs, *const c = self->last[1] +
                                                                            slot * s->hidden;
            for (int i = 0; i < length; i++) {
                const int time = direction ? length - 1 - i : i;
                step(self, lane, values[layer % 2][time], width, h, c);
                memcpy(values[1 - layer % 2][time] + direction * s->outputs, h,
                       (size_t)s->outputs * sizeof *h);
            }
        }
    for (int time = 0; time < length; time++)
        memcpy(self->y + row_of(self, time, sequence) * width, values[s->layers % 2][time],
               (size_t)width * sizeof(double));
}

static double loss(const void *argument)
{
    const network *self = argument;
    for (int i = 0; i < self->dy->count; i++)
        self->y[i] = PADDING;
    for (int kind = 0; kind < 2; kind++)
        memcpy(self->last[kind], self->first[kind]->values,
               (size_t)self->first[kind]->count * sizeof(double));
    for (int sequence = 0; sequence < self->shape.batch; sequence++)
        run_sequence(self, sequence);
    return hd_weighted_sum(self->dy, self->y) + hd_weighted_sum(self->dlast[0], self->last[0]) +
           (self->shape.mode == CUDNN_LSTM ? hd_weighted_sum(self->dlast[1], self->last[1]) : 0);
}

static size_t bytes_of(cudnnDataType_t type)
{
    return type == CUDNN_DATA_DOUBLE ? 8 : type == CUDNN_DATA_FLOAT ? 4 : 2;
}

/* All the matrices must come in order, and then all the biases, with no gaps. */
static void find_weights(network *self, cudnnDataType_t type)
{
    const shape *s = &self->shape;
    cudnnTensorDescriptor_t descriptor;
    OK(cudnnCreateTensorDescriptor(&descriptor));
    int next = 0;
    for (int is_bias = 0; is_bias < 2; is_bias++)
        for (int lane = 0; lane < s->layers * s->directions; lane++)
            for (int id = 0; id < 2 * self->gates + (s->mode == CUDNN_LSTM); id++) {
                const bool of_input = id < self->gates, is_first = lane < s->directions;
                const bool exists =
                    is_bias   ? id < 8 && (s->biases == CUDNN_RNN_DOUBLE_BIAS ||
                                         s->biases == (of_input ? CUDNN_RNN_SINGLE_INP_BIAS
                                                                  : CUDNN_RNN_SINGLE_REC_BIAS))
                    : id == 8 ? s->outputs < s->hidden
                              : !(of_input && is_first && s->skips_input);
                const int rows = id == 8 ? s->outputs : s->hidden;
                const int columns = is_bias     ? 1
                                    : id == 8   ? s->hidden
                                    : !of_input ? s->outputs
                                    : is_first  ? s->inputs
                                                : s->directions * s->outputs;
                void *address[2];
                int rank, size[3];
                OK(cudnnGetRNNWeightParams(hd_handle, self->descriptor, lane, self->weight_bytes,
                                           self->weights->memory, id, is_bias ? NULL : descriptor,
                                           address, is_bias ? descriptor : NULL, address + 1));
                OK(cudnnGetTensorNdDescriptor(descriptor, 3, NULL, &rank, size, NULL));
                ck_assert_ptr_eq(address[is_bias], exists ? (char *)self->weights->memory +
                                                                (size_t)next * bytes_of(type)
                                                          : NULL);
                ck_assert(exists
                              ? rank == 3 && size[0] == 1 && size[1] == rows && size[2] == columns
                              : !rank);
                (is_bias ? self->biases : self->matrices)[lane][id] = exists ? next : -1;
                next += exists * rows * columns;
            }
    ck_assert_int_eq(next, self->weights->count);
    OK(cudnnDestroyTensorDescriptor(descriptor));
}

static hd_operand *new_array(cudnnDataType_t type, int a, int b, int c, double spread)
{
    return hd_fractions(type, HD_CHANNELS_FIRST, 3, (int[]){a, b, c}, spread);
}

static void make_spaces(network *self, cudnnForwardMode_t mode)
{
    OK(cudnnGetRNNTempSpaceSizes(hd_handle, self->descriptor, mode, self->of_x, &self->work_bytes,
                                 &self->reserve_bytes));
    self->work = memset(hd_new_managed(self->work_bytes, 1), 0xFF, self->work_bytes);
    self->reserve = memset(hd_new_managed(self->reserve_bytes, 1), 0xFF, self->reserve_bytes);
}

static network new_network(shape s, cudnnDataType_t type, cudnnRNNDataLayout_t layout,
                           cudnnDropoutDescriptor_t dropout)
{
    network self = {s, layout, .gates = s.mode == CUDNN_LSTM ? 4 : s.mode == CUDNN_GRU ? 3 : 1};
    const bool is_packed = layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED;
    int rows = 0;
    for (int i = 0; i < s.batch; i++) {
        self.lengths[i] = s.longest - (is_packed ? i * s.longest / s.batch
                                                 : (s.batch - 1 - i) * 3 % (s.longest + 1));
        rows += is_packed ? self.lengths[i] : s.longest;
    }
    OK(cudnnCreateRNNDescriptor(&self.descriptor));
    OK(cudnnSetRNNDescriptor_v8(
        self.descriptor, CUDNN_RNN_ALGO_STANDARD, s.mode, s.biases,
        (cudnnDirectionMode_t)(s.directions - 1), (cudnnRNNInputMode_t)s.skips_input, type,
        type == CUDNN_DATA_DOUBLE ? type : CUDNN_DATA_FLOAT, CUDNN_DEFAULT_MATH, s.inputs, s.hidden,
        s.outputs, s.layers, dropout, !is_packed));
    OK(cudnnRNNSetClip_v9(self.descriptor, (cudnnRNNClipMode_t)s.clips, -CLIP, CLIP));
    hd_operand *padding = new_array(type, 1, 1, 1, 0);
    padding->values[0] = PADDING;
    hd_write_operand(padding);
    OK(cudnnCreateRNNDataDescriptor(&self.of_x));
    OK(cudnnCreateRNNDataDescriptor(&self.of_y));
    OK(cudnnSetRNNDataDescriptor(self.of_x, type, layout, s.longest, s.batch, s.inputs,
                                 self.lengths, NULL));
    OK(cudnnSetRNNDataDescriptor(self.of_y, type, layout, s.longest, s.batch,
                                 s.directions * s.outputs, self.lengths, padding->memory));
    OK(cudnnGetRNNWeightSpaceSize(hd_handle, self.descriptor, &self.weight_bytes));
    self.weights =
        new_array(type, 1, 1, (int)(self.weight_bytes / bytes_of(type)), 1.5 / sqrt(s.hidden));
    find_weights(&self, type);
    self.x = new_array(type, 1, rows, s.inputs, 2);
    self.dy = new_array(type, 1, rows, s.directions * s.outputs, 1);
    self.y = hd_new_doubles(self.dy->count);
    for (int kind = 0; kind < 2; kind++) {
        self.first[kind] =
            new_array(type, s.layers * s.directions, s.batch, kind ? s.hidden : s.outputs, 1);
        self.dlast[kind] = hd_fractions_like(self.first[kind], 0);
        self.last[kind] = hd_new_doubles(self.first[kind]->count);
    }
    make_spaces(&self, CUDNN_FWD_MODE_TRAINING);
    return self;
}

static hd_operand *new_result(const hd_operand *model)
{
    hd_operand *made = hd_fractions_like(model, HD_CHANNELS_FIRST);
    hd_prepare_result(made, 0);
    return made;
}

#define SPACES(self) (self)->work_bytes, (self)->work, (self)->reserve_bytes, (self)->reserve

/* The states may be null. */
static cudnnStatus_t go_forward(const network *self, cudnnForwardMode_t mode, hd_operand *y,
                                hd_operand *const first[2], hd_operand *const last[2])
{
#define STATES(kind)                                                   \
    self->first[kind]->descriptor, first ? first[kind]->memory : NULL, \
        last ? last[kind]->memory : NULL
    return cudnnRNNForward(hd_handle, self->descriptor, mode, NULL, self->of_x, self->x->memory,
                           self->of_y, y->memory, STATES(0), STATES(1), self->weight_bytes,
                           self->weights->memory, SPACES(self));
}

static void go_backward(const network *self, const hd_operand *y, hd_operand *dx,
                        hd_operand *const dfirst[2], cudnnWgradMode_t mode, hd_operand *dweights)
{
#define GRADIENTS(kind)                                                                  \
    self->first[kind]->descriptor, self->first[kind]->memory, self->dlast[kind]->memory, \
        dfirst ? dfirst[kind]->memory : NULL
    OK(cudnnRNNBackwardData_v8(hd_handle, self->descriptor, NULL, self->of_y, y->memory,
                               self->dy->memory, self->of_x, dx->memory, GRADIENTS(0), GRADIENTS(1),
                               self->weight_bytes, self->weights->memory, SPACES(self)));
    OK(cudnnRNNBackwardWeights_v8(hd_handle, self->descriptor, mode, NULL, self->of_x,
                                  self->x->memory, self->first[0]->descriptor,
                                  self->first[0]->memory, self->of_y, y->memory, self->weight_bytes,
                                  dweights->memory, SPACES(self)));
}

static void destroy_descriptors(const network *self)
{
    OK(cudnnDestroyRNNDescriptor(self->descriptor));
    OK(cudnnDestroyRNNDataDescriptor(self->of_x));
    OK(cudnnDestroyRNNDataDescriptor(self->of_y));
}

static void train(int row)
{
    const int number = row / HD_TEST_TYPES;
    const network self = new_network(shapes[number], hd_test_types[row % HD_TEST_TYPES],
                                     (cudnnRNNDataLayout_t)(row % 3), NULL);
    hd_operand *y = new_result(self.dy), *dx = new_result(self.x),
               *dweights = hd_fractions_like(self.weights, 0);
    hd_operand *last[] = {new_result(self.first[0]), new_result(self.first[1])},
               *dfirst[] = {new_result(self.first[0]), new_result(self.first[1])};
    const cudnnWgradMode_t mode = (cudnnWgradMode_t)((row + number) % 2);
    hd_prepare_result(dweights, mode == CUDNN_WGRAD_MODE_ADD);
    hd_begin_calls(hd_stream, number % 2);
    OK(go_forward(&self, CUDNN_FWD_MODE_TRAINING, y, self.first, last));
    go_backward(&self, y, dx, dfirst, mode, dweights);
    destroy_descriptors(&self);
    hd_end_calls(hd_stream);

    const int kinds = self.shape.mode == CUDNN_LSTM ? 2 : 1;
    loss(&self);
    hd_check_near(y, 1, self.y, "y");
    for (int kind = 0; kind < kinds; kind++)
        hd_check_near(last[kind], 1, self.last[kind], kind ? "cy" : "hy");
    hd_check_gradient(dx, 1, self.x, loss, &self, "dx");
    hd_check_gradient(dweights, 1, self.weights, loss, &self, "the weights' gradient");
    for (int kind = 0; kind < kinds; kind++)
        hd_check_gradient(dfirst[kind], 1, self.first[kind], loss, &self, kind ? "dcx" : "dhx");
}

START_TEST(training_and_its_gradients)
{
    train(_i);
}
END_TEST

START_TEST(large_networks_give_the_same_bits_on_any_workers)
{
    hd_check_any_workers(train, _i * HD_TEST_TYPES + 1);
}
END_TEST

START_TEST(inference_from_no_states)
{
    network self = new_network(shapes[_i], hd_test_types[_i % HD_TEST_TYPES],
                               (cudnnRNNDataLayout_t)(_i % 3), NULL);
    hd_operand *y = new_result(self.dy);
    make_spaces(&self, CUDNN_FWD_MODE_INFERENCE);
    ck_assert_uint_eq(self.reserve_bytes, 0);
    self.reserve = NULL;
    OK(go_forward(&self, CUDNN_FWD_MODE_INFERENCE, y, NULL, NULL));
    hd_prepare_result(self.first[0], 0);
    hd_prepare_result(self.first[1], 0);
    loss(&self);
    hd_check_near(y, 1, self.y, "y");
}
END_TEST

/* The host cannot know the masks, so here the loss comes from the library, seeded afresh. */
static cudnnDropoutDescriptor_t dropout;
static void *states;
static size_t state_bytes;

static double loss_with_dropout(const void *argument)
{
    const network *self = argument;
    hd_operand *y = new_result(self->dy);
    hd_write_operand(self->x);
    hd_write_operand(self->weights);
    OK(cudnnSetDropoutDescriptor(dropout, hd_handle, 0.5f, states, state_bytes, 3));
    OK(go_forward(self, CUDNN_FWD_MODE_TRAINING, y, self->first, NULL));
    hd_end_calls(hd_stream);
    return hd_weighted_sum(self->dy, y->memory);
}

START_TEST(dropout_between_layers)
{
    OK(cudnnCreateDropoutDescriptor(&dropout));
    OK(cudnnDropoutGetStatesSize(hd_handle, &state_bytes));
    states = hd_new_managed(state_bytes, 1);
    const network self =
        new_network(shapes[_i], CUDNN_DATA_DOUBLE, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, dropout);
    hd_operand *y = new_result(self.dy), *dx = new_result(self.x),
               *dweights = new_result(self.weights);
    for (int kind = 0; kind < 2; kind++) {
        hd_prepare_result(self.dlast[kind], 0);
        hd_write_operand(self.dlast[kind]);
    }
    const double first = loss_with_dropout(&self);
    ck_assert_double_gt(fabs(first - loss(&self)), 1e-3);
    go_backward(&self, y, dx, NULL, CUDNN_WGRAD_MODE_SET, dweights);
    OK(go_forward(&self, CUDNN_FWD_MODE_INFERENCE, y, self.first, NULL));
    hd_check_near(y, 1, self.y, "inference");

    cudaGraph_t graph;
    cudaGraphExec_t exec;
    OK(cudaStreamBeginCapture(hd_stream, cudaStreamCaptureModeGlobal));
    OK(go_forward(&self, CUDNN_FWD_MODE_TRAINING, y, self.first, NULL));
    OK(cudaStreamEndCapture(hd_stream, &graph));
    OK(cudaGraphInstantiate(&exec, graph, 0));
    double previous = first;
    for (int launch = 0; launch < 2; launch++) {
        OK(cudaGraphLaunch(exec, hd_stream));
        hd_end_calls(hd_stream);
        ck_assert_double_ne(hd_weighted_sum(self.dy, y->memory), previous);
        previous = hd_weighted_sum(self.dy, y->memory);
    }
    hd_check_gradient(dx, 1, self.x, loss_with_dropout, &self, "dx");
    hd_check_gradient(dweights, 1, self.weights, loss_with_dropout, &self, "the weights' gradient");
}
END_TEST

START_TEST(wrong_arguments_are_rejected)
{
    const network right =
        new_network(shapes[0], CUDNN_DATA_FLOAT, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED, NULL);
    const network packed =
        new_network(shapes[0], CUDNN_DATA_FLOAT, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, NULL);
    hd_operand *y = hd_fractions_like(right.dy, 0);
    for (int fault = 0; fault < 6; fault++) {
        network self = right;
        self.weight_bytes -= fault == 0;
        self.work_bytes = fault == 1 ? 64 : self.work_bytes;
        self.reserve_bytes = fault == 2 ? 64 : self.reserve_bytes;
        self.of_x = fault == 3 ? right.of_y : self.of_x;
        self.of_y = fault == 4 ? packed.of_y : self.of_y;
        self.first[1] = fault == 5 ? right.x : self.first[1];
        FAILS(go_forward(&self, CUDNN_FWD_MODE_TRAINING, y, self.first, NULL),
              CUDNN_STATUS_BAD_PARAM);
    }
    hd_check_operand(y, "a rejected call");
    FAILS(cudnnSetRNNDataDescriptor(packed.of_x, CUDNN_DATA_FLOAT, packed.layout, 5, 2, 3,
                                    (int[]){2, 3}, NULL),
          CUDNN_STATUS_BAD_PARAM);
    FAILS(cudnnSetRNNDataDescriptor(packed.of_x, CUDNN_DATA_FLOAT, packed.layout, 5, 2, 3,
                                    (int[]){6, 3}, NULL),
          CUDNN_STATUS_BAD_PARAM);
    FAILS(cudnnGetRNNWeightParams(hd_handle, right.descriptor, 4, right.weight_bytes, NULL, 0, NULL,
                                  NULL, NULL, NULL),
          CUDNN_STATUS_BAD_PARAM);
    FAILS(cudnnSetRNNDescriptor_v8(packed.descriptor, CUDNN_RNN_ALGO_STANDARD, CUDNN_GRU,
                                   CUDNN_RNN_NO_BIAS, CUDNN_UNIDIRECTIONAL, CUDNN_LINEAR_INPUT,
                                   CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT, CUDNN_DEFAULT_MATH, 4, 4, 2,
                                   1, NULL, 0),
          CUDNN_STATUS_NOT_SUPPORTED);
    int batch, lengths[4];
    float padding;
    OK(cudnnGetRNNDataDescriptor(packed.of_y, NULL, NULL, NULL, &batch, NULL, 4, lengths,
                                 &padding));
    ck_assert(batch == 4 && padding == PADDING && !memcmp(lengths, packed.lengths, sizeof lengths));

    network self = right;
    self.reserve = &self;
    OK(go_forward(&self, CUDNN_FWD_MODE_TRAINING, y, NULL, NULL));
    FAILS(cudaStreamSynchronize(hd_stream), cudaErrorIllegalAddress);
}
END_TEST

START_TEST(the_descriptor_gives_back_its_settings)
{
    const network self =
        new_network(shapes[1], CUDNN_DATA_HALF, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED, NULL);
    cudnnRNNMode_t mode;
    cudnnRNNBiasMode_t biases;
    cudnnDirectionMode_t directions;
    cudnnDataType_t types[2];
    int32_t sizes[4];
    uint32_t flags;
    OK(cudnnBuildRNNDynamic(hd_handle, self.descriptor, self.shape.batch));
    OK(cudnnGetRNNDescriptor_v8(self.descriptor, NULL, &mode, &biases, &directions, NULL, types,
                                types + 1, NULL, sizes, sizes + 1, sizes + 2, sizes + 3, NULL,
                                &flags));
    ck_assert(mode == CUDNN_LSTM && biases == self.shape.biases &&
              directions == CUDNN_BIDIRECTIONAL);
    ck_assert(types[0] == CUDNN_DATA_HALF && types[1] == CUDNN_DATA_FLOAT &&
              flags == CUDNN_RNN_PADDED_IO_ENABLED);
    ck_assert(sizes[0] == 4 && sizes[1] == 6 && sizes[2] == 3 && sizes[3] == 3);
    cudnnRNNClipMode_t clips;
    cudnnNanPropagation_t nans;
    double least, most;
    OK(cudnnRNNGetClip_v8(self.descriptor, &clips, &nans, &least, &most));
    ck_assert(clips && nans && least == -CLIP && most == CLIP);
    FAILS(cudnnRNNSetClip_v8(self.descriptor, clips, nans, 2, 1), CUDNN_STATUS_BAD_PARAM);
    OK(cudnnRNNSetClip_v8(self.descriptor, clips, nans, 1, 2));
    OK(cudnnRNNGetClip_v9(self.descriptor, NULL, &least, &most));
    ck_assert(least == 1 && most == 2);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("rnn");
    TCase *cases = hd_test_case(suite, "rnn");
    tcase_add_checked_fixture(cases, hd_start_dnn, NULL);
    tcase_add_test(cases, the_descriptor_gives_back_its_settings);
    tcase_add_loop_test(cases, training_and_its_gradients, 0, SMALL_SHAPES * HD_TEST_TYPES);
    tcase_add_loop_test(cases, inference_from_no_states, 0, SMALL_SHAPES);
    tcase_add_loop_test(cases, dropout_between_layers, 0, 3);
    tcase_add_test(cases, wrong_arguments_are_rejected);
    TCase *workers = hd_test_case(suite, "workers");
    tcase_add_loop_test(workers, large_networks_give_the_same_bits_on_any_workers, SMALL_SHAPES,
                        HD_COUNT(shapes));
    return suite;
}
