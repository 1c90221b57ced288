/* A layer's recurrence, forward or backward. It goes in *ticks*, one for each time, and a tick has
 * a second *phase* if the network projects.
 *
 * A part takes one direction and a *group* of slots. Those never depend on each other, so it goes
 * through many ticks in one step. But where the matrices are too large for a core's cache, a part
 * also takes only a *share* of the units, and then each phase of each tick is a step. */
#include "libraries/algebra/gemm_call.h"
#include "libraries/dnn/rnn_cells.h"
#include "libraries/dnn/rnn_job.h"

#include <string.h>

enum {
    CACHED_BYTES = 1 << 20,
    SHARE_BYTES = CACHED_BYTES / 2,
    CACHED_GROUP = 16,
    SHARED_GROUP = 64,
    /* A step should end this soon, in multiply-adds, so that a timeout can stop the kernel. */
    STEP_COST = 1 << 27,
    /* OpenBLAS would pack a matrix again at each tick. So, given enough ticks, it is copied once
     * into *strips*, each with a few of the product's results side by side. On some processors,
     * OpenBLAS multiplies a piece of one as it lies. */
    STRIP_BYTES = 256,
    STRIP_DEPTH = 128,
    TICKS_FOR_STRIPS = 8,
};

typedef struct cuts {
    int64_t strip, group, groups, shares, ticks, ticks_per_step;
    bool has_strips;
} cuts;

static int64_t count_of(int64_t length, int64_t each)
{
    return (int64_t)hd_parts_for((uint64_t)length, (uint64_t)each);
}

static bool is_backward(const hd_rnn_job *job)
{
    return job->pass == HD_RNN_BACKWARD_DATA;
}

static cuts cut(const hd_rnn_job *job)
{
    const hd_rnn_network *network = &job->network;
    const int64_t elements = (network->gates + hd_rnn_projects(network)) * network->hidden *
                             network->outputs,
                  bytes = elements * hd_rnn_unit(job), batch = job->in.batch;
    cuts made = {.strip = STRIP_BYTES / hd_rnn_unit(job),
                 .has_strips = batch > 1 && job->times >= TICKS_FOR_STRIPS};
    made.shares = bytes <= CACHED_BYTES
                      ? 1
                      : HD_MIN(count_of(bytes, SHARE_BYTES), count_of(network->hidden, made.strip));
    made.groups = count_of(batch, made.shares > 1 ? SHARED_GROUP : CACHED_GROUP);
    made.group = count_of(batch, made.groups);
    /* Going backward, a tick begins with the product that the time before it left. */
    made.ticks = job->times + is_backward(job);
    made.ticks_per_step =
        made.shares > 1 ? 1 : count_of(STEP_COST, made.group * HD_MAX(elements, 4096));
    return made;
}

/* The recurrent matrix or the projection, as this pass multiplies by it: by rows going forward, and
 * by columns going backward. Its results come in `gates` runs of `units`. */
typedef struct factor {
    hd_gemm_block matrix;
    char *strips; /* may be null */
    int64_t gates, units, depth;
} factor;

static const char *weights_of(const hd_rnn_job *job, hd_rnn_weights place)
{
    return (job->network.type == job->network.real ? job->weights : job->work.weights) +
           place.offset * hd_rnn_unit(job);
}

static int64_t lane_of(const hd_rnn_job *job, int64_t direction)
{
    return job->layer * job->network.directions + direction;
}

static factor find_factor(const hd_rnn_job *job, const cuts *how, int64_t direction,
                          hd_rnn_matrix which)
{
    const hd_rnn_weights place = hd_rnn_find_matrix(&job->network, lane_of(job, direction), which);
    const bool by_rows = !is_backward(job);
    const int64_t gates = by_rows && which == HD_RNN_RECURRENT ? job->network.gates : 1;
    return (factor){{weights_of(job, place), place.columns, .transposed = by_rows},
                    how->has_strips
                        ? hd_rnn_at(&job->work.strips[which - HD_RNN_RECURRENT], direction, 0, 0)
                        : NULL,
                    gates,
                    !place.rows ? 0
                    : by_rows   ? place.rows / gates
                                : place.columns,
                    by_rows ? place.columns : place.rows};
}

typedef struct span {
    int64_t first, count;
} span;

/* It is made of whole strips, and may be empty. */
static span share_of(const cuts *how, const factor *matrix, int64_t share)
{
    const int64_t strips = count_of(matrix->units, how->strip),
                  first = share * strips / how->shares * how->strip;
    return (span){first,
                  HD_MIN((share + 1) * strips / how->shares * how->strip, matrix->units) - first};
}

static hd_gemm_block block_from(const factor *matrix, int64_t result, int64_t unit)
{
    hd_gemm_block block = matrix->matrix;
    block.first += result * (block.transposed ? block.leading : 1) * unit;
    return block;
}

static void copy_strips(const hd_rnn_job *job, const cuts *how, const factor *matrix, span units)
{
    const int64_t unit = hd_rnn_unit(job);
    for (int64_t gate = 0; gate < matrix->gates; gate++)
        for (int64_t done = 0; done < units.count; done += how->strip) {
            const int64_t result = gate * matrix->units + units.first + done,
                          width = HD_MIN(how->strip, units.count - done);
            const hd_gemm_block from = block_from(matrix, result, unit);
            char *const to = matrix->strips + result * matrix->depth * unit;
            if (from.transposed)
                hd_gemm_untranspose(job->network.real, from, width, matrix->depth, to);
            else
                for (int64_t k = 0; k < matrix->depth; k++)
                    memcpy(to + k * width * unit, from.first + k * from.leading * unit,
                           (size_t)(width * unit));
        }
}

/* One part's place. */
typedef struct worker {
    const hd_rnn_job *job;
    const hd_rnn_loops *loops;
    cuts cuts;
    int64_t direction, lane, share, first_slot;
    factor recurrent, projection;
} worker;

static worker place_part(const hd_rnn_job *job, int64_t part)
{
    worker at = {job, hd_rnn_loops_for(&job->network), .cuts = cut(job)};
    at.share = part % at.cuts.shares;
    at.direction = part / at.cuts.shares % job->network.directions;
    at.first_slot = part / at.cuts.shares / job->network.directions * at.cuts.group;
    at.lane = lane_of(job, at.direction);
    at.recurrent = find_factor(job, &at.cuts, at.direction, HD_RNN_RECURRENT);
    at.projection = find_factor(job, &at.cuts, at.direction, HD_RNN_PROJECTION);
    return at;
}

static uint64_t begin_preparing(hd_host_run *run, hd_rnn_job *job)
{
    (void)run;
    return (uint64_t)(job->network.directions * cut(job).shares);
}

/* Each sequence's first row gets its first state. */
static void prepare_forward(const worker *at)
{
    const hd_rnn_job *job = at->job;
    const hd_rnn_array *biases = &job->work.biases, *previous = &job->record.previous;
    for (hd_rnn_matrix which = HD_RNN_INPUT; which <= HD_RNN_RECURRENT; which++) {
        const hd_rnn_weights place = hd_rnn_find_bias(&job->network, at->lane, which);
        char *const to = hd_rnn_at(biases, at->direction, which, 0);
        if (place.rows)
            memcpy(to, weights_of(job, place), (size_t)(biases->width * biases->unit));
        else
            memset(to, 0, (size_t)(biases->width * biases->unit));
    }
    for (int64_t slot = 0; slot < hd_rnn_active(job, 0); slot++) {
        const int64_t time = at->direction ? job->lengths[job->sequences[slot]] - 1 : 0;
        memcpy(hd_rnn_at(previous, at->direction, job->first_rows[time] + slot, 0),
               hd_rnn_at(job->work.states, at->lane, slot, 0),
               (size_t)(previous->width * previous->unit));
    }
}

static void prepare(hd_host_run *run, const hd_rnn_job *job, int64_t part)
{
    (void)run;
    const worker at = place_part(job, part);
    if (at.cuts.has_strips) {
        copy_strips(job, &at.cuts, &at.recurrent, share_of(&at.cuts, &at.recurrent, at.share));
        copy_strips(job, &at.cuts, &at.projection, share_of(&at.cuts, &at.projection, at.share));
    }
    if (!at.share && !is_backward(job))
        prepare_forward(&at);
}

const hd_rnn_stage hd_rnn_prepare = {begin_preparing, prepare, NULL};

/* The rows of a part's group at one tick. */
typedef struct moment {
    int64_t time, row, count;
} moment;

static moment moment_of(const worker *at, int64_t tick)
{
    const hd_rnn_job *job = at->job;
    const int64_t time = at->direction != is_backward(job) ? job->times - 1 - tick : tick;
    const int64_t count = HD_MIN(hd_rnn_active(job, time) - at->first_slot, at->cuts.group);
    return count > 0 ? (moment){time, job->first_rows[time] + at->first_slot, count} : (moment){0};
}

/* Multiplies the moment's rows of `from` by some units of one gate. `to` is the first one's place.
 */
static void multiply(const worker *at, const factor *matrix, int64_t gate, span units,
                     const hd_rnn_array *from, moment now, hd_gemm_target to)
{
    if (!now.count || !units.count)
        return;
    const cudaDataType real = at->job->network.real;
    const int64_t unit = from->unit, result = gate * matrix->units + units.first;
    const char *const rows = hd_rnn_at(from, at->direction, now.row, 0);
    if (!matrix->strips) {
        hd_gemm_call(real, (hd_gemm_shape){units.count, now.count, matrix->depth},
                     block_from(matrix, result, unit),
                     (hd_gemm_block){rows, .leading = from->width}, to);
        return;
    }
    for (int64_t done = 0; done < units.count; done += at->cuts.strip) {
        const int64_t width = HD_MIN(at->cuts.strip, units.count - done);
        const char *const strip = matrix->strips + (result + done) * matrix->depth * unit;
        for (int64_t k = 0; k < matrix->depth; k += STRIP_DEPTH)
            hd_gemm_call(real,
                         (hd_gemm_shape){width, now.count, HD_MIN(STRIP_DEPTH, matrix->depth - k)},
                         (hd_gemm_block){strip + k * width * unit, .leading = width},
                         (hd_gemm_block){rows + k * unit, .leading = from->width},
                         (hd_gemm_target){to.first + done * unit, to.leading, 1, k ? 1 : to.beta});
    }
}

static hd_gemm_target target_in(const hd_rnn_array *array, int64_t direction, int64_t row,
                                int64_t column, bool adds)
{
    return (hd_gemm_target){hd_rnn_at(array, direction, row, column), array->width, 1, adds};
}

static hd_rnn_cell cell_of(const worker *at, moment now, int64_t i, span units, void *h)
{
    const hd_rnn_job *job = at->job;
    const hd_rnn_record *record = &job->record;
#define IN_ROW(array)                                                                           \
    ((array).width > units.first ? hd_rnn_at(&(array), at->direction, now.row + i, units.first) \
                                 : NULL)
#define BIAS(which) hd_rnn_at(&job->work.biases, at->direction, which, units.first)
    return (hd_rnn_cell){units.count,
                         IN_ROW(record->gates),
                         IN_ROW(record->extra),
                         IN_ROW(record->previous),
                         job->work.states[1].width ? hd_rnn_at(job->work.states + 1, at->lane,
                                                               at->first_slot + i, units.first)
                                                   : NULL,
                         h,
                         {BIAS(HD_RNN_INPUT), BIAS(HD_RNN_RECURRENT)},
                         {IN_ROW(record->gradients[0]), IN_ROW(record->gradients[1])}};
}

static char *output_of(const worker *at, int64_t row, span units)
{
    return hd_rnn_at(&at->job->output, 0, row,
                     at->direction * at->job->network.outputs + units.first);
}

/* Gives the new states to the next rows, or keeps them as the last. */
static void pass_on(const worker *at, int64_t tick, span units)
{
    const hd_rnn_job *job = at->job;
    const moment now = moment_of(at, tick), next = moment_of(at, tick + 1);
    for (int64_t i = 0; i < now.count; i++)
        memcpy(i < next.count
                   ? hd_rnn_at(&job->record.previous, at->direction, next.row + i, units.first)
                   : hd_rnn_at(job->work.states, at->lane, at->first_slot + i, units.first),
               output_of(at, now.row + i, units), (size_t)(units.count * job->output.unit));
}

static void step_forward(const worker *at, int64_t tick)
{
    const hd_rnn_network *network = &at->job->network;
    const hd_rnn_record *record = &at->job->record;
    const span units = share_of(&at->cuts, &at->recurrent, at->share);
    const moment now = moment_of(at, tick);
    for (int64_t gate = 0; gate < network->gates; gate++)
        multiply(at, &at->recurrent, gate, units, &record->previous, now,
                 network->mode == CUDNN_GRU && gate == 2
                     ? target_in(&record->extra, at->direction, now.row, units.first, false)
                     : target_in(&record->gates, at->direction, now.row,
                                 gate * network->hidden + units.first, true));
    for (int64_t i = 0; i < now.count; i++) {
        const hd_rnn_cell cell =
            cell_of(at, now, i, units,
                    hd_rnn_projects(network)
                        ? hd_rnn_at(&record->unprojected, at->direction, now.row + i, units.first)
                        : output_of(at, now.row + i, units));
        at->loops->forward(network, &cell);
    }
    if (!hd_rnn_projects(network))
        pass_on(at, tick, units);
}

static void project_forward(const worker *at, int64_t tick)
{
    const span units = share_of(&at->cuts, &at->projection, at->share);
    const moment now = moment_of(at, tick);
    multiply(at, &at->projection, 0, units, &at->job->record.unprojected, now,
             (hd_gemm_target){output_of(at, now.row, units), at->job->output.width, 1, 0});
    pass_on(at, tick, units);
}

static void step_backward(const worker *at, int64_t tick)
{
    const hd_rnn_job *job = at->job;
    const hd_rnn_array *gradients = job->record.gradients, *dh = job->work.states;
    const span units = share_of(&at->cuts, &at->recurrent, at->share);
    const moment now = moment_of(at, tick);
    multiply(at, &at->recurrent, 0, units, gradients + HD_RNN_RECURRENT, moment_of(at, tick - 1),
             target_in(dh, at->lane, at->first_slot, units.first, true));
    for (int64_t i = 0; i < now.count; i++) {
        char *const total = hd_rnn_at(dh, at->lane, at->first_slot + i, units.first);
        at->loops->add(total, output_of(at, now.row + i, units), units.count);
        if (hd_rnn_projects(&job->network)) {
            memcpy(
                hd_rnn_at(gradients + HD_RNN_PROJECTION, at->direction, now.row + i, units.first),
                total, (size_t)(units.count * dh->unit));
            memset(total, 0, (size_t)(units.count * dh->unit));
        } else {
            const hd_rnn_cell cell = cell_of(at, now, i, units, total);
            at->loops->backward(&job->network, &cell);
        }
    }
}

static void project_backward(const worker *at, int64_t tick)
{
    const hd_rnn_job *job = at->job;
    const hd_rnn_array *dh = &job->work.unprojected_gradients;
    const span units = share_of(&at->cuts, &at->projection, at->share);
    const moment now = moment_of(at, tick);
    multiply(at, &at->projection, 0, units, job->record.gradients + HD_RNN_PROJECTION, now,
             target_in(dh, at->direction, at->first_slot, units.first, false));
    for (int64_t i = 0; i < now.count; i++) {
        const hd_rnn_cell cell = cell_of(
            at, now, i, units, hd_rnn_at(dh, at->direction, at->first_slot + i, units.first));
        at->loops->backward(&job->network, &cell);
    }
}

static void recur(hd_host_run *run, const hd_rnn_job *job, int64_t part)
{
    (void)run;
    const worker at = place_part(job, part);
    for (int64_t tick = job->tick; tick < HD_MIN(job->tick + at.cuts.ticks_per_step, at.cuts.ticks);
         tick++) {
        if (!job->phase)
            (is_backward(job) ? step_backward : step_forward)(&at, tick);
        if (hd_rnn_projects(&job->network) && (job->phase || at.cuts.shares == 1))
            (is_backward(job) ? project_backward : project_forward)(&at, tick);
    }
}

static uint64_t count_parts(const hd_rnn_job *job)
{
    const cuts how = cut(job);
    return job->tick < how.ticks ? (uint64_t)(how.groups * job->network.directions * how.shares)
                                 : 0;
}

static uint64_t begin_recurring(hd_host_run *run, hd_rnn_job *job)
{
    (void)run;
    job->tick = job->phase = 0;
    return count_parts(job);
}

static uint64_t go_on(hd_rnn_job *job)
{
    const cuts how = cut(job);
    job->phase = !job->phase && hd_rnn_projects(&job->network) && how.shares > 1;
    if (!job->phase)
        job->tick += how.ticks_per_step;
    return count_parts(job);
}

const hd_rnn_stage hd_rnn_recur = {begin_recurring, recur, go_on};
