/* A part takes one sample. Its *states* are its labels with a blank before, between and after them.
 * Probabilities are kept as logarithms: rescaling them at each step is not enough, since the paths
 * that will reach the last state may be any amount less likely than the best so far. */
#include "libraries/dnn/ctc.h"

#include "libraries/common/matrix.h"
#include "libraries/common/scratch.h"
#include "libraries/dnn/functions.h"
#include "libraries/dnn/table.h"
#include "util/alloc.h"

#include <stdlib.h>

typedef struct sample {
    int64_t first_label;
    int labels, steps;
} sample;

typedef struct ctc_job {
    hd_ctc ctc;
    /* Copies, since only what they held when they were checked is safe. */
    sample *samples;
    int *labels;
    sample from_host[]; /* the labels follow */
} ctc_job;

/* These two return what is wrong, or null. */

static const char *copy_lengths(const hd_ctc *ctc, sample *samples, int64_t *label_count)
{
    *label_count = 0;
    for (int64_t i = 0; i < ctc->inputs.size[1]; i++) {
        samples[i] = (sample){*label_count, ctc->label_lengths[i], ctc->input_lengths[i]};
        if (samples[i].labels < 0 || samples[i].steps < 0 || samples[i].steps > ctc->inputs.size[0])
            return "lengths that are not negative, and inputLengths within the first dimension";
        *label_count += samples[i].labels;
    }
    return *label_count && !ctc->labels ? "labels" : NULL;
}

static const char *copy_labels(const hd_ctc *ctc, int *labels, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        labels[i] = ctc->labels[i];
        if (labels[i] < 0 || labels[i] >= ctc->inputs.size[2])
            return "labels from 0 to below the alphabet's size";
    }
    return NULL;
}

static bool declare_ints(hd_host_run *run, const int *ints, int64_t count)
{
    return hd_declare_elements(run, hd_array_range(ints, count, sizeof *ints), sizeof *ints, false);
}

static void declare(hd_host_run *run, void *arguments)
{
    ctc_job *job = arguments;
    const hd_ctc *ctc = &job->ctc;
    const int64_t batch = ctc->inputs.size[1];
    hd_dnn_declare(run, &ctc->inputs, false);
    hd_dnn_declare(run, &ctc->costs, true);
    if (ctc->gradients.address)
        hd_dnn_declare(run, &ctc->gradients, true);
    if (ctc->are_on_host) {
        job->samples = job->from_host;
        job->labels = (int *)(job->from_host + batch);
        return;
    }
    if (!declare_ints(run, ctc->label_lengths, batch) ||
        !declare_ints(run, ctc->input_lengths, batch) ||
        !(job->samples = hd_host_scratch(run, (size_t)batch, sizeof(sample))))
        return;
    int64_t count;
    const char *need = copy_lengths(ctc, job->samples, &count);
    if (!need && declare_ints(run, ctc->labels, count) &&
        (job->labels = hd_host_scratch(run, (size_t)count, sizeof(int))))
        need = copy_labels(ctc, job->labels, count);
    if (need)
        hd_host_fail(run, CUDA_ERROR_ILLEGAL_ADDRESS, "it needs %s", need);
}

/* A row of states has this many impossible ones before and after it. */
enum { MARGIN = 2 };

typedef struct lattice {
    const hd_ctc *ctc;
    int64_t sample, steps, states, pitch;
    const int *labels;
    double *alphas;    /* for each step, and first for before them: of reaching each state */
    double *emissions; /* for each step: of each state's label */
    double *leaps;     /* 0 where a path may come from two states back, and otherwise -infinity */
    double *betas, *onward;
    double *totals;       /* for each step: what to subtract to normalize its inputs */
    double *row, *powers; /* for each label */
} lattice;

static hd_dnn_line line_of(const hd_dnn_tensor *tensor, int64_t step, int64_t number)
{
    return (hd_dnn_line){step * tensor->stride[0] + number * tensor->stride[1], tensor->stride[2],
                         tensor->size[2]};
}

static int label_of(const lattice *paths, int64_t state)
{
    return state % 2 ? paths->labels[state / 2] : 0;
}

/* ln(e^a + e^b + e^c) */
HD_INLINE double add_three(double a, double b, double c)
{
    const double greater = hd_choose(a > b, a, b), greatest = hd_choose(greater > c, greater, c);
    const double base = hd_choose(greatest > -INFINITY, greatest, 0);
    return base + hd_ln(hd_exp(a - base) + hd_exp(b - base) + hd_exp(c - base));
}

/* Returns the logarithm of the labels' probability. */
HD_FOR_EACH_LEVEL
static double go_forward(const lattice *paths)
{
    const hd_dnn_tensor *inputs = &paths->ctc->inputs;
    const hd_dnn_block alphabet = {0, inputs->size[2], 0, 1};
    double *const row = paths->row, *const powers = paths->powers, *alphas = paths->alphas;
    const double *const leaps = paths->leaps;
    alphas[0] = 0;
    for (int64_t step = 0; step < paths->steps; step++, alphas += paths->pitch) {
        double *const emissions = paths->emissions + step * paths->pitch, *const next =
                                                                              alphas + paths->pitch;
        hd_dnn_load(inputs, line_of(inputs, step, paths->sample), row);
        for (int64_t s = 0; s < paths->states; s++)
            emissions[s] = row[label_of(paths, s)];
        if (paths->ctc->takes_softmax) {
            double most, sum = 0, squares = 0;
            hd_dnn_find_maxima(alphabet, row, &most);
#pragma omp simd
            for (int64_t i = 0; i < alphabet.rows; i++)
                powers[i] = hd_exp(row[i] - most);
            hd_dnn_add_columns(alphabet, powers, powers, &sum, &squares);
            const double total = paths->totals[step] = most + hd_ln(sum);
#pragma omp simd
            for (int64_t s = 0; s < paths->states; s++)
                emissions[s] -= total;
        } else {
#pragma omp simd
            for (int64_t s = 0; s < paths->states; s++)
                emissions[s] = hd_ln(emissions[s]);
        }
#pragma omp simd
        for (int64_t s = 0; s < paths->states; s++)
            next[s] = emissions[s] + add_three(alphas[s], alphas[s - 1], alphas[s - 2] + leaps[s]);
    }
    return add_three(alphas[paths->states - 1], alphas[paths->states - 2], -INFINITY);
}

/* The gradient is with respect to what went into the softmax, whoever took that. It is a label's
 * probability, less the share of the paths that emit it at that step. */
HD_FOR_EACH_LEVEL
static void go_backward(const lattice *paths, double likelihood)
{
    const hd_dnn_tensor *inputs = &paths->ctc->inputs, *gradients = &paths->ctc->gradients;
    double *const row = paths->row, *const betas = paths->betas, *const onward = paths->onward;
    const double *const leaps = paths->leaps;
    betas[paths->states - 1] = betas[paths->states - 2] = 0;
    for (int64_t step = paths->steps - 1; step >= 0; step--) {
        double *const alphas = paths->alphas + (step + 1) * paths->pitch;
        const double *const emissions = paths->emissions + step * paths->pitch;
        hd_dnn_load(inputs, line_of(inputs, step, paths->sample), row);
        if (paths->ctc->takes_softmax) {
            const double total = paths->totals[step];
#pragma omp simd
            for (int64_t i = 0; i < inputs->size[2]; i++)
                row[i] = hd_exp(row[i] - total);
        }
#pragma omp simd
        for (int64_t s = 0; s < paths->states; s++) {
            alphas[s] = hd_exp(alphas[s] + betas[s] - likelihood);
            onward[s] = betas[s] + emissions[s];
        }
        for (int64_t s = 0; s < paths->states; s++)
            row[label_of(paths, s)] -= alphas[s];
        hd_dnn_store(gradients, line_of(gradients, step, paths->sample), row, HD_DNN_REPLACE);
#pragma omp simd
        for (int64_t s = 0; s < paths->states; s++)
            betas[s] = add_three(onward[s], onward[s + 1], onward[s + 2] + leaps[s + 2]);
    }
}

/* Equal neighbours need a blank between them. */
static bool can_align(const int *labels, sample lengths)
{
    int64_t needed = lengths.labels;
    for (int i = 1; i < lengths.labels; i++)
        needed += labels[i] == labels[i - 1];
    return needed <= lengths.steps;
}

static bool lay_out(hd_host_run *run, lattice *paths)
{
    const int64_t pitch = paths->pitch, alphabet = paths->ctc->inputs.size[2],
                  of_states = (2 * paths->steps + 4) * pitch;
    double *const memory =
        hd_part_scratch(run, (size_t)(of_states + paths->steps + 2 * alphabet), sizeof *memory);
    if (!memory)
        return false;
    for (int64_t i = 0; i < of_states; i++)
        memory[i] = -INFINITY;
    paths->leaps = memory + MARGIN;
    paths->betas = paths->leaps + pitch;
    paths->onward = paths->betas + pitch;
    paths->alphas = paths->onward + pitch;
    paths->emissions = paths->alphas + (paths->steps + 1) * pitch;
    paths->totals = memory + of_states;
    paths->row = paths->totals + paths->steps;
    paths->powers = paths->row + alphabet;
    for (int64_t s = 3; s < paths->states; s += 2)
        if (label_of(paths, s) != label_of(paths, s - 2))
            paths->leaps[s] = 0;
    return true;
}

static void run_part(hd_host_run *run, void *arguments, uint64_t part)
{
    const ctc_job *job = arguments;
    const hd_ctc *ctc = &job->ctc;
    const sample lengths = job->samples[part];
    const int *const labels = job->labels + lengths.first_label;
    /* A sample with no alignment costs 0, not infinity. PyTorch knows it by that. */
    const bool aligns = can_align(labels, lengths);
    const int64_t states = aligns ? 2 * (int64_t)lengths.labels + 1 : 1;
    lattice paths = {ctc,    (int64_t)part,       aligns ? lengths.steps : 0,
                     states, states + 2 * MARGIN, .labels = labels};
    if (!lay_out(run, &paths))
        return;
    const double likelihood = go_forward(&paths);
    hd_dnn_store(&ctc->costs, (hd_dnn_line){paths.sample, 1, 1}, &(double){0 - likelihood},
                 HD_DNN_REPLACE);
    if (!ctc->gradients.address || (!aligns && ctc->skips_unaligned))
        return;
    go_backward(&paths, likelihood);
    memset(paths.row, 0, (size_t)ctc->inputs.size[2] * sizeof(double));
    for (int64_t step = paths.steps; step < ctc->inputs.size[0]; step++)
        hd_dnn_store(&ctc->gradients, line_of(&ctc->gradients, step, paths.sample), paths.row,
                     HD_DNN_REPLACE);
}

cudnnStatus_t hd_ctc_launch(const hd_dnn_caller *caller, const hd_ctc *ctc)
{
    static const hd_host_code code = {.declare = declare, .run_part = run_part};
    const int64_t batch = ctc->inputs.size[1];
    size_t bytes = sizeof(ctc_job);
    for (int64_t i = 0; ctc->are_on_host && i < batch; i++)
        bytes += sizeof(sample) + (size_t)HD_MAX(ctc->label_lengths[i], 0) * sizeof(int);
    ctc_job *const job = hd_calloc(1, bytes);
    if (!job)
        return CUDNN_STATUS_ALLOC_FAILED;
    job->ctc = *ctc;
    const char *need = NULL;
    int64_t count;
    if (ctc->are_on_host && !(need = copy_lengths(ctc, job->from_host, &count)))
        need = copy_labels(ctc, (int *)(job->from_host + batch), count);
    const cudnnStatus_t status = need
                                     ? hd_dnn_reject(caller->name, need)
                                     : hd_dnn_launch(caller, &code, (uint64_t)batch, job, bytes, 0);
    free(job);
    return status;
}
