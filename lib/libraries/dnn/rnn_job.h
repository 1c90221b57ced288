/* One pass over a recurrent network, as a host kernel.
 *
 * Whatever the program's layout and type, a pass works on *rows* of floats or doubles: one for each
 * time of each sequence, in order of time. The sequences sit in *slots*, the longest first, so
 * those that are active at a time are the first few. All but the recurrence itself is then one
 * matrix product over all the rows. */
#ifndef HD_LIBRARIES_DNN_RNN_JOB_H
#define HD_LIBRARIES_DNN_RNN_JOB_H

#include "libraries/algebra/gemm.h"
#include "libraries/dnn/rnn_network.h"

typedef enum hd_rnn_pass {
    HD_RNN_INFERENCE,
    HD_RNN_TRAINING,
    HD_RNN_BACKWARD_DATA,
    HD_RNN_BACKWARD_WEIGHTS
} hd_rnn_pass;

/* Rows of `width` elements, of `unit` bytes, for each direction. */
typedef struct hd_rnn_array {
    char *first;
    int64_t width, per_direction, unit;
} hd_rnn_array;

static inline char *hd_rnn_at(const hd_rnn_array *array, int64_t direction, int64_t row,
                              int64_t column)
{
    return array->first +
           (direction * array->per_direction + row * array->width + column) * array->unit;
}

/* What a layer leaves for the next pass. The weights' gradients need nothing else. */
typedef struct hd_rnn_record {
    hd_rnn_array input; /* after dropout; both directions share it */
    hd_rnn_array gates;
    hd_rnn_array previous; /* the state that went into each row */
    /* For an LSTM, the cell that went in. For a GRU, the recurrent share of the candidate. */
    hd_rnn_array extra;
    hd_rnn_array unprojected;
    /* The gradients of each hd_rnn_matrix's products. The first two differ only in a GRU. */
    hd_rnn_array gradients[3];
} hd_rnn_record;

/* Only for one pass. */
typedef struct hd_rnn_workspace {
    char *weights;        /* as floats, if the program's are halves */
    hd_rnn_array flow[2]; /* the last layer's output, or in turn each layer's output's gradient */
    /* For each slot of each lane: the states h and c, or their gradients. */
    hd_rnn_array states[2];
    /* For each direction of the current layer. */
    hd_rnn_array biases, strips[2], unprojected_gradients;
} hd_rnn_workspace;

typedef struct hd_rnn_job {
    hd_rnn_pass pass;
    hd_rnn_network network;
    hd_rnn_data in, out; /* x and y, or dy and dx */
    char *first_states[2],
        *last_states[2]; /* the program's, in the pass's own order; may be null */
    char *weights;       /* or their gradients */
    bool adds_to_weights;
    char *workspace, *reserve;

    /* The rest is set as it runs. */
    int64_t times;
    int64_t *first_rows; /* of each time, and after the last */
    int *sequences;      /* in each slot */
    hd_dropout_mask mask;
    hd_rnn_workspace work;
    int64_t layer, stage;
    hd_rnn_record record;       /* of that layer */
    hd_rnn_array output, input; /* of that layer; going backward, their gradients */
    hd_gemm gemm;
    const void *ones;
    int64_t tick, phase; /* of the recurrence */

    int lengths[]; /* of each sequence */
} hd_rnn_job;

static inline int64_t hd_rnn_active(const hd_rnn_job *job, int64_t time)
{
    return time >= 0 && time < job->times ? job->first_rows[time + 1] - job->first_rows[time] : 0;
}

static inline int64_t hd_rnn_unit(const hd_rnn_job *job)
{
    return job->network.real == CUDA_R_64F ? sizeof(double) : sizeof(float);
}

/* Some steps of a pass. Each function but `run_part` gives a step's parts, or 0 if there is none.
 */
typedef struct hd_rnn_stage {
    uint64_t (*begin)(hd_host_run *run, hd_rnn_job *job);
    void (*run_part)(hd_host_run *run, const hd_rnn_job *job, int64_t part);
    uint64_t (*go_on)(hd_rnn_job *job); /* may be null */
} hd_rnn_stage;

/* rnn_memory.c */

typedef struct hd_rnn_sizes {
    size_t workspace, reserve;
} hd_rnn_sizes;

/* It needs only the pass, the network and `in`. All three passes of training have the same. */
hd_rnn_sizes hd_rnn_measure(const hd_rnn_job *job);
hd_rnn_workspace hd_rnn_find_workspace(const hd_rnn_job *job);
hd_rnn_record hd_rnn_find_record(const hd_rnn_job *job, int64_t layer);

/* rnn_transfer.c: between the program's tensors and the pass's arrays. */

/* Fills in the times, rows and slots. */
bool hd_rnn_schedule(hd_host_run *run, hd_rnn_job *job);
bool hd_rnn_declare_data(hd_host_run *run, const hd_rnn_data *data, bool writes);
extern const hd_rnn_stage hd_rnn_load_states, hd_rnn_store_states, hd_rnn_widen_weights,
    hd_rnn_load_rows, hd_rnn_store_rows;

/* rnn_recurrence.c */
extern const hd_rnn_stage hd_rnn_prepare, hd_rnn_recur;

/* rnn_passes.c */
cudnnStatus_t hd_rnn_launch(const hd_dnn_caller *caller, const hd_rnn_job *job, const int *lengths);

#endif
