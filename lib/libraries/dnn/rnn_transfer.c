#include "libraries/common/matrix.h"
#include "libraries/dnn/rnn_job.h"
#include "libraries/dnn/table.h"

#include <string.h>

bool hd_rnn_schedule(hd_host_run *run, hd_rnn_job *job)
{
    const int64_t batch = job->in.batch;
    for (int64_t i = 0; i < batch; i++)
        job->times = HD_MAX(job->times, job->lengths[i]);
    const size_t count = (size_t)job->times + 1;
    if (!(job->first_rows = hd_host_scratch(run, 2 * count, sizeof(int64_t))) ||
        !(job->sequences = hd_host_scratch(run, (size_t)batch, sizeof(int))))
        return false;
    /* The number of sequences that are longer than n is both the first slot for those of length n,
     * and how many are active at time n. */
    int64_t *const longer = memset(job->first_rows + count, 0, count * sizeof(int64_t));
    for (int64_t i = 0; i < batch; i++)
        if (job->lengths[i])
            longer[job->lengths[i] - 1]++;
    for (int64_t time = job->times - 1; time >= 0; time--)
        longer[time] += longer[time + 1];
    job->first_rows[0] = 0;
    for (int64_t time = 0; time < job->times; time++)
        job->first_rows[time + 1] = job->first_rows[time] + longer[time];
    for (int i = 0; i < batch; i++)
        job->sequences[longer[job->lengths[i]]++] = i;
    return true;
}

static bool is_packed(const hd_rnn_data *data)
{
    return data->layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED;
}

bool hd_rnn_declare_data(hd_host_run *run, const hd_rnn_data *data, bool writes)
{
    const size_t bytes = hd_element_bytes(data->type);
    const int64_t rows = is_packed(data) ? data->rows : data->longest * data->batch;
    return hd_declare_elements(run, hd_array_range(data->address, rows * data->width, bytes), bytes,
                               writes);
}

static void transfer(const hd_rnn_network *network, char *theirs, char *ours, int64_t count,
                     bool stores)
{
    if (network->type == network->real)
        memcpy(stores ? theirs : ours, stores ? ours : theirs,
               (size_t)count * hd_element_bytes(network->type));
    else if (stores)
        hd_from_floats(theirs, (const float *)ours, network->type, (size_t)count);
    else
        hd_to_floats((float *)ours, theirs, network->type, (size_t)count);
}

static uint64_t count_lanes(hd_host_run *run, hd_rnn_job *job)
{
    (void)run;
    return (uint64_t)(job->network.layers * job->network.directions);
}

static void transfer_states(const hd_rnn_job *job, int64_t lane, bool stores)
{
    const int64_t bytes = (int64_t)hd_element_bytes(job->network.type);
    for (int kind = 0; kind < 2; kind++) {
        const hd_rnn_array *states = job->work.states + kind;
        char *const theirs = stores ? job->last_states[kind] : job->first_states[kind];
        if (!theirs && !stores)
            memset(hd_rnn_at(states, lane, 0, 0), 0,
                   (size_t)(job->in.batch * states->width * states->unit));
        for (int64_t slot = 0; theirs && slot < job->in.batch; slot++)
            transfer(&job->network,
                     theirs + (lane * job->in.batch + job->sequences[slot]) * states->width * bytes,
                     hd_rnn_at(states, lane, slot, 0), states->width, stores);
    }
}

static void load_states(hd_host_run *run, const hd_rnn_job *job, int64_t lane)
{
    (void)run;
    transfer_states(job, lane, false);
}

static void store_states(hd_host_run *run, const hd_rnn_job *job, int64_t lane)
{
    (void)run;
    transfer_states(job, lane, true);
}

const hd_rnn_stage hd_rnn_load_states = {count_lanes, load_states, NULL},
                   hd_rnn_store_states = {count_lanes, store_states, NULL};

static uint64_t begin_widening(hd_host_run *run, hd_rnn_job *job)
{
    (void)run;
    return job->network.type == job->network.real
               ? 0
               : hd_parts_for((uint64_t)hd_rnn_weight_count(&job->network), HD_DNN_PART_ELEMENTS);
}

static void widen(hd_host_run *run, const hd_rnn_job *job, int64_t part)
{
    (void)run;
    const int64_t first = part * HD_DNN_PART_ELEMENTS,
                  count = hd_rnn_weight_count(&job->network) - first;
    hd_to_floats((float *)job->work.weights + first, (const uint16_t *)job->weights + first,
                 job->network.type, (size_t)HD_MIN(count, HD_DNN_PART_ELEMENTS));
}

const hd_rnn_stage hd_rnn_widen_weights = {begin_widening, widen, NULL};

static int64_t times_per_part(const hd_rnn_data *data)
{
    return HD_MAX(HD_DNN_PART_ELEMENTS / (data->batch * data->width), 1);
}

static void transfer_rows(const hd_rnn_job *job, const hd_rnn_data *data, const hd_rnn_array *ours,
                          int64_t part, bool stores)
{
    const int64_t bytes = (int64_t)hd_element_bytes(data->type), each = times_per_part(data);
    const bool pads = stores && !is_packed(data);
    for (int64_t time = part * each; time < HD_MIN((part + 1) * each, data->longest); time++) {
        const int64_t active = hd_rnn_active(job, time);
        for (int64_t slot = 0; slot < (pads ? data->batch : active); slot++) {
            const int64_t sequence = job->sequences[slot];
            const int64_t row = is_packed(data) ? job->first_rows[time] + slot
                                : data->layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED
                                    ? time * data->batch + sequence
                                    : sequence * data->longest + time;
            char *const theirs = data->address + row * data->width * bytes;
            if (slot < active)
                transfer(&job->network, theirs, hd_rnn_at(ours, 0, job->first_rows[time] + slot, 0),
                         data->width, stores);
            else
                for (int64_t i = 0; i < data->width * bytes; i++)
                    theirs[i] = data->padding[i & (bytes - 1)];
        }
    }
}

static uint64_t begin_loading(hd_host_run *run, hd_rnn_job *job)
{
    (void)run;
    return hd_parts_for((uint64_t)job->times, (uint64_t)times_per_part(&job->in));
}

static uint64_t begin_storing(hd_host_run *run, hd_rnn_job *job)
{
    (void)run;
    return hd_parts_for((uint64_t)job->out.longest, (uint64_t)times_per_part(&job->out));
}

static void load_rows(hd_host_run *run, const hd_rnn_job *job, int64_t part)
{
    (void)run;
    transfer_rows(job, &job->in, job->pass == HD_RNN_BACKWARD_DATA ? &job->output : &job->input,
                  part, false);
}

static void store_rows(hd_host_run *run, const hd_rnn_job *job, int64_t part)
{
    (void)run;
    transfer_rows(job, &job->out, job->pass == HD_RNN_BACKWARD_DATA ? &job->input : &job->output,
                  part, true);
}

const hd_rnn_stage hd_rnn_load_rows = {begin_loading, load_rows, NULL},
                   hd_rnn_store_rows = {begin_storing, store_rows, NULL};
