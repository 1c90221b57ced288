/* Each pass as a list of stages, and those of them that take all the rows at once. To the engine,
 * an array or a matrix is column-major, with each of our rows as a column. */
#include "libraries/common/matrix.h"
#include "libraries/dnn/rnn_cells.h"
#include "libraries/dnn/rnn_job.h"
#include "libraries/dnn/table.h"
#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>

static hd_gemm_matrix array_as_matrix(const hd_rnn_job *job, const hd_rnn_array *array,
                                      bool transposed)
{
    return (hd_gemm_matrix){array->first,
                            array->width,
                            array->per_direction,
                            .type = job->network.real,
                            .transposed = transposed,
                            .is_callers = true};
}

static hd_gemm_matrix weights_as_matrix(const hd_rnn_job *job, hd_rnn_weights place,
                                        bool transposed)
{
    const hd_rnn_network *network = &job->network;
    const bool are_widened = network->type != network->real && job->pass != HD_RNN_BACKWARD_WEIGHTS;
    const cudaDataType type = are_widened ? network->real : network->type;
    return (hd_gemm_matrix){(are_widened ? job->work.weights : job->weights) +
                                place.offset * (int64_t)hd_element_bytes(type),
                            place.columns,
                            place.stride,
                            .type = type,
                            .transposed = transposed,
                            .is_callers = true};
}

static int64_t first_lane(const hd_rnn_job *job)
{
    return job->layer * job->network.directions;
}

/* Its matrices were declared as a whole, so the engine is told that they need not be. */
static uint64_t begin_product(hd_host_run *run, hd_rnn_job *job, hd_gemm product, bool adds)
{
    hd_gemm *gemm = &job->gemm;
    *gemm = product;
    gemm->c = gemm->d;
    gemm->sum_type = gemm->scale_type = job->network.real;
    gemm->alpha = 1;
    gemm->beta = adds;
    const uint64_t parts = hd_gemm_cut(gemm);
    return hd_gemm_declare(run, gemm) ? parts : 0;
}

static void run_product(hd_host_run *run, const hd_rnn_job *job, int64_t part)
{
    hd_gemm_run_part(run, &job->gemm, (uint64_t)part);
}

static uint64_t go_on_with_product(hd_rnn_job *job)
{
    return hd_gemm_next_step(&job->gemm);
}

#define PRODUCT(begin)                         \
    &(const hd_rnn_stage)                      \
    {                                          \
        begin, run_product, go_on_with_product \
    }

static uint64_t multiply_inputs(hd_host_run *run, hd_rnn_job *job)
{
    const hd_rnn_weights place = hd_rnn_find_matrix(&job->network, first_lane(job), HD_RNN_INPUT);
    return begin_product(run, job,
                         (hd_gemm){place.rows, job->in.rows, place.columns, job->network.directions,
                                   weights_as_matrix(job, place, true),
                                   array_as_matrix(job, &job->input, false),
                                   .d = array_as_matrix(job, &job->record.gates, false)},
                         false);
}

static uint64_t multiply_gradients(hd_host_run *run, hd_rnn_job *job, int64_t direction)
{
    const hd_rnn_weights place =
        hd_rnn_find_matrix(&job->network, first_lane(job) + direction, HD_RNN_INPUT);
    if (direction == job->network.directions || !place.rows)
        return 0;
    hd_rnn_array gradients = job->record.gradients[HD_RNN_INPUT];
    gradients.first = hd_rnn_at(&gradients, direction, 0, 0);
    return begin_product(run, job,
                         (hd_gemm){place.columns, job->in.rows, place.rows, 1,
                                   weights_as_matrix(job, place, false),
                                   array_as_matrix(job, &gradients, false),
                                   .d = array_as_matrix(job, &job->input, false)},
                         direction);
}

static uint64_t multiply_first_gradients(hd_host_run *run, hd_rnn_job *job)
{
    return multiply_gradients(run, job, 0);
}

static uint64_t multiply_second_gradients(hd_host_run *run, hd_rnn_job *job)
{
    return multiply_gradients(run, job, 1);
}

/* The gradient of each of a layer's three matrices, and then of its two biases, which are matrices
 * whose input is 1. */
static uint64_t find_weight_gradients(hd_host_run *run, hd_rnn_job *job)
{
    const hd_rnn_record *record = &job->record;
    const bool is_bias = job->stage > HD_RNN_PROJECTION;
    const hd_rnn_matrix which =
        (hd_rnn_matrix)(is_bias ? job->stage - HD_RNN_PROJECTION - 1 : job->stage);
    const hd_rnn_weights place =
        (is_bias ? hd_rnn_find_bias : hd_rnn_find_matrix)(&job->network, first_lane(job), which);
    const hd_rnn_array inputs[] = {record->input, record->previous, record->unprojected},
                       ones = {(char *)job->ones, .width = 1};
    return begin_product(run, job,
                         (hd_gemm){place.columns, place.rows, job->in.rows, job->network.directions,
                                   array_as_matrix(job, is_bias ? &ones : inputs + which, false),
                                   array_as_matrix(job, record->gradients + which, true),
                                   .d = weights_as_matrix(job, place, false)},
                         job->adds_to_weights);
}

static int64_t rows_per_part(const hd_rnn_job *job)
{
    return HD_MAX(HD_DNN_PART_ELEMENTS / job->input.width, 1);
}

static uint64_t share_rows(const hd_rnn_job *job)
{
    return hd_parts_for((uint64_t)job->in.rows, (uint64_t)rows_per_part(job));
}

static uint64_t begin_dropping(hd_host_run *run, hd_rnn_job *job)
{
    (void)run;
    return job->layer && job->mask.probability > 0 ? share_rows(job) : 0;
}

/* The same mask serves for a layer's input and for its gradient. */
static void drop(hd_host_run *run, const hd_rnn_job *job, int64_t part)
{
    (void)run;
    const int64_t row = part * rows_per_part(job), width = job->input.width;
    const int64_t first = (job->layer * job->in.rows + row) * width,
                  count = HD_MIN(rows_per_part(job), job->in.rows - row) * width;
    void *const values = hd_rnn_at(&job->input, 0, row, 0);
    if (job->network.real == CUDA_R_64F)
        hd_drop(job->mask, first, values, count);
    else
        hd_drop_floats(job->mask, first, values, count);
}

static uint64_t begin_skipping(hd_host_run *run, hd_rnn_job *job)
{
    (void)run;
    return !job->layer && job->network.skips_input ? share_rows(job) : 0;
}

/* With no input matrix, each gate gets the input itself. */
static void skip(hd_host_run *run, const hd_rnn_job *job, int64_t part)
{
    (void)run;
    const hd_rnn_network *network = &job->network;
    const size_t bytes = (size_t)(network->hidden * job->input.unit);
    for (int64_t row = part * rows_per_part(job);
         row < HD_MIN((part + 1) * rows_per_part(job), job->in.rows); row++) {
        char *const input = hd_rnn_at(&job->input, 0, row, 0);
        if (job->pass == HD_RNN_BACKWARD_DATA)
            memset(input, 0, bytes);
        for (int64_t direction = 0; direction < network->directions; direction++)
            for (int64_t column = 0; column < network->gates * network->hidden;
                 column += network->hidden)
                if (job->pass == HD_RNN_BACKWARD_DATA)
                    hd_rnn_loops_for(network)->add(
                        input, hd_rnn_at(job->record.gradients, direction, row, column),
                        network->hidden);
                else
                    memcpy(hd_rnn_at(&job->record.gates, direction, row, column), input, bytes);
    }
}

static const hd_rnn_stage dropping = {begin_dropping, drop, NULL},
                          skipping = {begin_skipping, skip, NULL};

/* The stages from `repeated` to before `end_of_repeated` are taken for each layer. */
typedef struct program {
    const hd_rnn_stage *stages[12]; /* ended by null */
    int64_t repeated, end_of_repeated;
} program;

static const program forward = {{&hd_rnn_load_states, &hd_rnn_widen_weights, &hd_rnn_load_rows,
                                 &dropping, &skipping, PRODUCT(multiply_inputs), &hd_rnn_prepare,
                                 &hd_rnn_recur, &hd_rnn_store_rows, &hd_rnn_store_states},
                                3,
                                8};

static const program backward_data = {
    {&hd_rnn_load_states, &hd_rnn_widen_weights, &hd_rnn_load_rows, &hd_rnn_prepare, &hd_rnn_recur,
     PRODUCT(multiply_first_gradients), PRODUCT(multiply_second_gradients), &skipping, &dropping,
     &hd_rnn_store_rows, &hd_rnn_store_states},
    3,
    9};

static const program backward_weights = {
    {PRODUCT(find_weight_gradients), PRODUCT(find_weight_gradients), PRODUCT(find_weight_gradients),
     PRODUCT(find_weight_gradients), PRODUCT(find_weight_gradients)},
    0,
    5};

static const program *program_of(const hd_rnn_job *job)
{
    return job->pass == HD_RNN_BACKWARD_WEIGHTS ? &backward_weights
           : job->pass == HD_RNN_BACKWARD_DATA  ? &backward_data
                                                : &forward;
}

static void enter_layer(hd_rnn_job *job, int64_t layer)
{
    job->layer = layer;
    job->record = hd_rnn_find_record(job, layer);
    if (job->pass == HD_RNN_BACKWARD_DATA) {
        job->input = job->work.flow[layer % 2];
        job->output = job->work.flow[(layer + 1) % 2];
    } else {
        job->input = job->record.input;
        job->output = layer + 1 < job->network.layers ? hd_rnn_find_record(job, layer + 1).input
                                                      : job->work.flow[0];
    }
    job->input.width = hd_rnn_width(&job->network, layer);
    job->output.width = hd_rnn_width(&job->network, layer + 1);
}

static bool make_ones(hd_host_run *run, hd_rnn_job *job)
{
    const int64_t unit = hd_rnn_unit(job);
    char *const ones = hd_host_scratch(run, (size_t)job->in.rows, (size_t)unit);
    for (int64_t row = 0; ones && row < job->in.rows; row++)
        hd_store_element(ones + row * unit, job->network.real, 1);
    return (job->ones = ones);
}

static bool declare_array(hd_host_run *run, const void *address, int64_t count, cudaDataType type,
                          bool writes)
{
    const size_t bytes = hd_element_bytes(type);
    return !address ||
           hd_declare_elements(run, hd_array_range(address, count, bytes), bytes, writes);
}

static void declare(hd_host_run *run, void *arguments)
{
    hd_rnn_job *job = arguments;
    const hd_rnn_network *network = &job->network;
    const hd_rnn_sizes sizes = hd_rnn_measure(job);
    const bool is_for_weights = job->pass == HD_RNN_BACKWARD_WEIGHTS;
    if (!declare_array(run, job->weights, hd_rnn_weight_count(network), network->type,
                       is_for_weights) ||
        !declare_array(run, job->reserve, (int64_t)sizes.reserve / hd_rnn_unit(job), network->real,
                       !is_for_weights))
        return;
    if (is_for_weights) {
        make_ones(run, job);
        enter_layer(job, 0);
        return;
    }
    if (!declare_array(run, job->workspace, (int64_t)sizes.workspace / hd_rnn_unit(job),
                       network->real, true) ||
        !hd_rnn_declare_data(run, &job->in, false) || !hd_rnn_declare_data(run, &job->out, true) ||
        !hd_rnn_schedule(run, job))
        return;
    job->work = hd_rnn_find_workspace(job);
    for (int kind = 0; kind < 2; kind++) {
        const int64_t count =
            network->layers * network->directions * job->in.batch * job->work.states[kind].width;
        declare_array(run, job->first_states[kind], count, network->type, false);
        declare_array(run, job->last_states[kind], count, network->type, true);
    }
    if (job->pass == HD_RNN_BACKWARD_DATA) {
        memcpy(&job->mask, job->reserve, sizeof job->mask);
    } else if (job->pass == HD_RNN_TRAINING) {
        if (network->layers > 1)
            job->mask = hd_dropout_draw(run, &network->dropout);
        memcpy(job->reserve, &job->mask, sizeof job->mask);
    }
    enter_layer(job, job->pass == HD_RNN_BACKWARD_DATA ? network->layers - 1 : 0);
}

/* The first step is empty, since a stage cannot begin until the kernel's turn has come. */
enum { BEFORE_STAGES = -1 };

static void run_part(hd_host_run *run, void *arguments, uint64_t part)
{
    const hd_rnn_job *job = arguments;
    if (job->stage != BEFORE_STAGES)
        program_of(job)->stages[job->stage]->run_part(run, job, (int64_t)part);
}

static uint64_t next_step(hd_host_run *run, void *arguments)
{
    hd_rnn_job *job = arguments;
    const program *pass = program_of(job);
    const hd_rnn_stage *stage = job->stage == BEFORE_STAGES ? NULL : pass->stages[job->stage];
    uint64_t parts = stage && stage->go_on ? stage->go_on(job) : 0;
    while (!parts) {
        const int64_t layer = job->layer + (job->pass == HD_RNN_BACKWARD_DATA ? -1 : 1);
        if (++job->stage == pass->end_of_repeated && layer >= 0 && layer < job->network.layers) {
            enter_layer(job, layer);
            job->stage = pass->repeated;
        }
        if (!(stage = pass->stages[job->stage]))
            return 0;
        parts = stage->begin(run, job);
    }
    return parts;
}

cudnnStatus_t hd_rnn_launch(const hd_dnn_caller *caller, const hd_rnn_job *job, const int *lengths)
{
    static const hd_host_code code = {declare, run_part, .next_step = next_step};
    const size_t of_lengths = (size_t)job->in.batch * sizeof *lengths;
    hd_rnn_job *const whole = hd_calloc(1, sizeof *job + of_lengths);
    if (!whole)
        return CUDNN_STATUS_ALLOC_FAILED;
    *whole = *job;
    whole->stage = BEFORE_STAGES;
    memcpy(whole->lengths, lengths, of_lengths);
    const cudnnStatus_t status =
        hd_dnn_launch(caller, &code, 1, whole, sizeof *job + of_lengths,
                      2 * (double)job->in.rows * (double)hd_rnn_weight_count(&job->network));
    free(whole);
    return status;
}
