/* How the workspace and the reserve are divided. The reserve begins with the dropout's mask, and
 * then has a record for each layer. Inference has two records, in its workspace, and uses them in
 * turn. */
#include "libraries/dnn/rnn_job.h"

enum { ALIGNMENT = 64 };
_Static_assert(sizeof(hd_dropout_mask) <= ALIGNMENT, "the mask comes before the first record");

/* With no base, it only measures. */
typedef struct carver {
    char *base;
    int64_t used, unit;
} carver;

static hd_rnn_array carve(carver *memory, int64_t directions, int64_t rows, int64_t width)
{
    const int64_t bytes = (int64_t)hd_round_up((uint64_t)(rows * width * memory->unit), ALIGNMENT);
    const hd_rnn_array array = {memory->base ? memory->base + memory->used : NULL, width,
                                directions > 1 ? bytes / memory->unit : 0, memory->unit};
    memory->used += directions * bytes;
    return array;
}

static hd_rnn_record carve_record(carver *memory, const hd_rnn_job *job, int64_t layer)
{
    const hd_rnn_network *network = &job->network;
    const int64_t rows = job->in.rows, directions = network->directions,
                  all_gates = network->gates * network->hidden;
    const bool projects = hd_rnn_projects(network);
    hd_rnn_record record = {0};
    record.input = carve(memory, 1, rows, hd_rnn_width(network, layer));
    record.gates = carve(memory, directions, rows, all_gates);
    record.previous = carve(memory, directions, rows, network->outputs);
    record.extra = carve(memory, directions, rows, network->gates > 1 ? network->hidden : 0);
    record.unprojected = carve(memory, directions, rows, projects ? network->hidden : 0);
    if (job->pass == HD_RNN_INFERENCE)
        return record;
    record.gradients[HD_RNN_INPUT] = carve(memory, directions, rows, all_gates);
    record.gradients[HD_RNN_RECURRENT] = network->mode == CUDNN_GRU
                                             ? carve(memory, directions, rows, all_gates)
                                             : record.gradients[HD_RNN_INPUT];
    record.gradients[HD_RNN_PROJECTION] =
        carve(memory, directions, rows, projects ? network->outputs : 0);
    return record;
}

static int64_t bytes_of_record(const hd_rnn_job *job, int64_t layer)
{
    carver memory = {.unit = hd_rnn_unit(job)};
    carve_record(&memory, job, layer);
    return memory.used;
}

static int64_t bytes_of_records(const hd_rnn_job *job, int64_t count)
{
    const int64_t first = bytes_of_record(job, 0), later = bytes_of_record(job, 1);
    if (job->pass == HD_RNN_INFERENCE)
        return count * HD_MAX(first, later);
    return count ? first + (count - 1) * later : 0;
}

static hd_rnn_workspace carve_workspace(carver *memory, const hd_rnn_job *job)
{
    const hd_rnn_network *network = &job->network;
    const int64_t directions = network->directions, lanes = network->layers * directions,
                  batch = job->in.batch, all_gates = network->gates * network->hidden,
                  projected = hd_rnn_projects(network) ? network->hidden : 0;
    const bool infers = job->pass == HD_RNN_INFERENCE;
    const int64_t widest = HD_MAX(infers ? 0 : network->inputs, hd_rnn_width(network, 1));
    hd_rnn_workspace work;
    memory->used = infers ? bytes_of_records(job, HD_MIN(network->layers, 2)) : 0;
    work.weights =
        carve(memory, 1, 1, network->type != network->real ? hd_rnn_weight_count(network) : 0)
            .first;
    work.flow[0] = carve(memory, 1, job->in.rows, widest);
    work.flow[1] = carve(memory, 1, job->in.rows, infers ? 0 : widest);
    work.states[0] = carve(memory, lanes, batch, network->outputs);
    work.states[1] = carve(memory, lanes, batch, network->mode == CUDNN_LSTM ? network->hidden : 0);
    work.biases = carve(memory, directions, 2, all_gates);
    work.strips[0] = carve(memory, directions, all_gates, network->outputs);
    work.strips[1] = carve(memory, directions, projected, network->outputs);
    work.unprojected_gradients = carve(memory, directions, batch, projected);
    return work;
}

hd_rnn_sizes hd_rnn_measure(const hd_rnn_job *job)
{
    carver memory = {.unit = hd_rnn_unit(job)};
    carve_workspace(&memory, job);
    return (hd_rnn_sizes){(size_t)memory.used,
                          job->pass == HD_RNN_INFERENCE
                              ? 0
                              : (size_t)(ALIGNMENT + bytes_of_records(job, job->network.layers))};
}

hd_rnn_workspace hd_rnn_find_workspace(const hd_rnn_job *job)
{
    return carve_workspace(&(carver){job->workspace, 0, hd_rnn_unit(job)}, job);
}

hd_rnn_record hd_rnn_find_record(const hd_rnn_job *job, int64_t layer)
{
    const bool infers = job->pass == HD_RNN_INFERENCE;
    carver memory = {infers ? job->workspace : job->reserve + ALIGNMENT,
                     bytes_of_records(job, infers ? layer % 2 : layer), hd_rnn_unit(job)};
    return carve_record(&memory, job, layer);
}
