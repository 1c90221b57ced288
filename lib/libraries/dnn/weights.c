#include "libraries/dnn/weights.h"

#include "arch/vectors.h"
#include "libraries/common/scratch.h"

#include <string.h>

enum {
    /* How many depthwise groups are taken as one: enough to fill vectors, if they lie side by side,
     * and otherwise enough to share the cost of planning a tile. */
    CHANNELS_SIDE_BY_SIDE = 64,
    CHANNELS_APART = 16,
    WEIGHTS_PER_PART = 1 << 16,
    /* Reordering is a transposition, so it takes a block of so many rows and channels at a time. */
    BLOCK_ROWS = 16,
    BLOCK_CHANNELS = 8,
};

hd_dnn_weights hd_dnn_arrange_weights(const hd_dnn_convolution *convolution, hd_dnn_pass pass)
{
    const bool is_backward = pass == HD_DNN_BACKWARD_DATA;
    hd_dnn_tensor input = is_backward ? convolution->y : convolution->x;
    const int64_t outputs = (is_backward ? convolution->x : convolution->y).size[1];
    const bool is_depthwise = convolution->groups > 1 && input.size[1] == convolution->groups &&
                              outputs == convolution->groups;
    int64_t together = !is_depthwise          ? 1
                       : input.stride[1] == 1 ? CHANNELS_SIDE_BY_SIDE
                                              : CHANNELS_APART;
    /* A multiple of 16 wastes no part of a vector. */
    while (convolution->groups % together)
        together -= together > 16 && convolution->groups % 16 == 0 ? 16 : 1;
    const int64_t groups = convolution->groups / together;
    input.size[1] /= groups;
    return (hd_dnn_weights){groups,
                            input.size[1],
                            outputs / groups,
                            .rows = is_depthwise ? 1 : outputs / groups,
                            .length =
                                input.size[1] * hd_dnn_count(&convolution->w, 2, CUDNN_DIM_MAX),
                            .is_depthwise = is_depthwise,
                            .is_backward = is_backward,
                            .channels_last = hd_dnn_prefers_channels_last(&input)};
}

static bool is_in_order(const hd_dnn_convolution *convolution, const hd_dnn_weights *weights)
{
    const bool has_channels_last = convolution->w.size[1] > 1 && convolution->w.stride[1] == 1;
    return !weights->is_backward &&
           (weights->length == weights->inputs ||
            (!convolution->flips && weights->channels_last == has_channels_last));
}

bool hd_dnn_weights_are_in_place(const hd_dnn_convolution *convolution,
                                 const hd_dnn_weights *weights)
{
    return convolution->w.type == convolution->type && is_in_order(convolution, weights);
}

/* Taps that are this far apart meet the same phase. */
static int64_t period_of(const hd_dnn_axis *axis, bool is_backward)
{
    int64_t divisor = axis->step;
    for (int64_t rest = axis->spacing, next; rest; divisor = rest, rest = next)
        next = divisor % rest;
    return is_backward ? axis->step / divisor : 1;
}

/* Of the taps along an axis, those that meet one phase, and those whose phases are before it in a
 * row. The phases are in the order of their first taps. */
typedef struct share {
    int64_t taps, before;
} share;

static share share_of(const hd_dnn_axis *axis, int64_t period, int64_t first)
{
    const int64_t each = axis->taps / period, longer = axis->taps % period;
    return (share){each + (first < longer), each * first + HD_MIN(first, longer)};
}

/* The same for all axes together. */
static share join(share outer, const hd_dnn_axis *axis, share inner)
{
    return (share){outer.taps * inner.taps, outer.before * axis->taps + outer.taps * inner.before};
}

int64_t hd_dnn_phases(const hd_dnn_convolution *convolution, const hd_dnn_weights *weights)
{
    int64_t phases = 1;
    for (int i = 0; weights->is_backward && i < HD_DNN_AXES; i++)
        phases *= HD_MIN(convolution->axis[i].step, convolution->x.size[2 + i]);
    return phases;
}

/* The taps are taken from the last, so that they go forward over y. */
static share go_backward(const hd_dnn_axis *axis, int64_t size, int64_t remainder,
                         hd_dnn_axis *over_y, hd_dnn_axis *over_x)
{
    const int64_t period = period_of(axis, true),
                  positions = (size - remainder + axis->step - 1) / axis->step;
    *over_x = (hd_dnn_axis){positions, 1, remainder, axis->step, 1};
    *over_y = (hd_dnn_axis){positions, .step = 1, .spacing = axis->spacing * period / axis->step};
    for (int64_t first = 0; first < HD_MIN(period, axis->taps); first++) {
        const int64_t distance = remainder - axis->origin - first * axis->spacing;
        if (distance % axis->step)
            continue;
        const share met = share_of(axis, period, first);
        over_y->taps = met.taps;
        over_y->origin = distance / axis->step - (met.taps - 1) * over_y->spacing;
        return met;
    }
    return (share){0};
}

hd_dnn_phase hd_dnn_phase_of(const hd_dnn_convolution *convolution, const hd_dnn_weights *weights,
                             int64_t phase, int64_t group)
{
    const hd_dnn_tensor *input = weights->is_backward ? &convolution->y : &convolution->x,
                        *output = weights->is_backward ? &convolution->x : &convolution->y;
    hd_dnn_phase found = {hd_dnn_plain_window(input, convolution->type, weights->channels_last),
                          hd_dnn_plain_window(output, convolution->type, weights->channels_last),
                          0};
    hd_dnn_take_group(&found.input, group, weights->inputs);
    hd_dnn_take_group(&found.output, group, weights->outputs);
    if (!weights->is_depthwise)
        found.output.channels_last = hd_dnn_prefers_channels_last(&found.output.tensor);
    if (!weights->is_backward) {
        memcpy(found.input.axis, convolution->axis, sizeof found.input.axis);
        return found;
    }
    share met = {1, 0};
    int64_t inner_phases = hd_dnn_phases(convolution, weights);
    for (int i = 0; i < HD_DNN_AXES; i++) {
        const hd_dnn_axis *axis = &convolution->axis[i];
        const int64_t size = output->size[2 + i], phases = HD_MIN(axis->step, size);
        inner_phases /= phases;
        met = join(met, axis,
                   go_backward(axis, size, phase / inner_phases % phases, &found.input.axis[i],
                               &found.output.axis[i]));
    }
    found.first = met.before * weights->inputs;
    return found;
}

/* Where a tap's first channel is in the filter and in a row, and the stride of its channels in the
 * row. */
typedef struct tap_place {
    int64_t in_filter, in_row, stride;
} tap_place;

static tap_place place_tap(const hd_dnn_convolution *convolution, const hd_dnn_weights *weights,
                           int64_t tap)
{
    share met = {1, 0};
    int64_t in_filter = 0, index = 0;
    for (int i = 0; i < HD_DNN_AXES; i++) {
        const hd_dnn_axis *axis = &convolution->axis[i];
        const int64_t at = tap / hd_dnn_count(&convolution->w, 3 + i, CUDNN_DIM_MAX) % axis->taps,
                      period = period_of(axis, weights->is_backward);
        const share along = share_of(axis, period, at % period);
        met = join(met, axis, along);
        index = index * along.taps + (weights->is_backward ? along.taps - 1 - at / period : at);
        in_filter += (convolution->flips ? axis->taps - 1 - at : at) * convolution->w.stride[2 + i];
    }
    const int64_t first = met.before * weights->inputs;
    return weights->channels_last ? (tap_place){in_filter, first + index * weights->inputs, 1}
                                  : (tap_place){in_filter, first + index, met.taps};
}

/* One part's rows, counted through all groups, and what it needs to reorder them. */
typedef struct reordering {
    int64_t first, end, taps, channels, channel_stride;
    const tap_place *places;
    char *spare;
} reordering;

static int64_t rows_per_part(const hd_dnn_weights *weights)
{
    return HD_MAX(WEIGHTS_PER_PART / weights->length, weights->is_backward ? BLOCK_ROWS : 1);
}

uint64_t hd_dnn_weight_parts(const hd_dnn_weights *weights)
{
    return hd_parts_for((uint64_t)(weights->groups * weights->rows),
                        (uint64_t)rows_per_part(weights));
}

static bool begin_reordering(hd_host_run *run, const hd_dnn_convolution *convolution,
                             const hd_dnn_weights *weights, uint64_t part, size_t spare_bytes,
                             reordering *order)
{
    const int64_t taps = weights->length / weights->inputs,
                  first = (int64_t)part * rows_per_part(weights);
    tap_place *places = hd_part_scratch(run, (size_t)taps * sizeof *places + spare_bytes, 1);
    if (!places)
        return false;
    for (int64_t tap = 0; tap < taps; tap++)
        places[tap] = place_tap(convolution, weights, tap);
    *order = (reordering){
        first,
        HD_MIN(first + rows_per_part(weights), weights->groups * weights->rows),
        taps,
        weights->inputs,
        .channel_stride = convolution->w.stride[!weights->is_backward && !weights->is_depthwise],
        .places = places,
        .spare = (char *)(places + taps)};
    return true;
}

/* Between `count` consecutive rows and their `offsets` in a filter. */
HD_INLINE void reorder(const reordering *order, char *to, const char *from, const int64_t *offsets,
                       int64_t count, bool to_filter, int64_t bytes)
{
    const int64_t channel_stride = order->channel_stride, length = order->channels * order->taps;
    for (int64_t first = 0; first < order->channels; first += BLOCK_CHANNELS) {
        const int64_t channels = HD_MIN(order->channels - first, BLOCK_CHANNELS);
        for (int64_t tap = 0; tap < order->taps; tap++) {
            const tap_place place = order->places[tap];
            for (int64_t row = 0; row < count; row++) {
                int64_t in_filter = offsets[row] + place.in_filter + first * channel_stride,
                        in_row = row * length + place.in_row + first * place.stride;
                for (int64_t i = 0; i < channels;
                     i++, in_filter += channel_stride, in_row += place.stride)
                    memcpy(to + (to_filter ? in_filter : in_row) * bytes,
                           from + (to_filter ? in_row : in_filter) * bytes, (size_t)bytes);
            }
        }
    }
}

static int64_t offset_of_row(const hd_dnn_convolution *convolution, const hd_dnn_weights *weights,
                             int64_t row)
{
    const int64_t *stride = convolution->w.stride;
    return row / weights->rows * (convolution->w.size[0] / weights->groups) * stride[0] +
           row % weights->rows * stride[weights->is_backward];
}

void hd_dnn_load_weights(hd_host_run *run, const hd_dnn_convolution *convolution,
                         const hd_dnn_weights *weights, uint64_t part, char *rows)
{
    const hd_dnn_tensor *w = &convolution->w;
    const int64_t most = HD_MIN(weights->groups * weights->rows, BLOCK_ROWS);
    reordering order;
    if (!begin_reordering(
            run, convolution, weights, part,
            w->type == convolution->type ? 0 : (size_t)(most * weights->length) * sizeof(uint16_t),
            &order))
        return;
    for (int64_t row = order.first; row < order.end; row += BLOCK_ROWS) {
        const int64_t count = HD_MIN(order.end - row, BLOCK_ROWS);
        int64_t offsets[BLOCK_ROWS];
        for (int64_t i = 0; i < count; i++)
            offsets[i] = offset_of_row(convolution, weights, row + i);
        char *to = rows + row * weights->length * (int64_t)hd_element_bytes(convolution->type);
        if (w->type == CUDA_R_64F) {
            reorder(&order, to, w->address, offsets, count, false, sizeof(double));
        } else if (w->type == CUDA_R_32F) {
            reorder(&order, to, w->address, offsets, count, false, sizeof(float));
        } else {
            reorder(&order, order.spare, w->address, offsets, count, false, sizeof(uint16_t));
            hd_to_floats((float *)to, order.spare, w->type, (size_t)(count * weights->length));
        }
    }
}

/* Stores `count` floats or doubles. */
static void store(const hd_dnn_tensor *to, int64_t offset, const char *from, int64_t count,
                  hd_dnn_blend blend)
{
    if (to->type == CUDA_R_64F)
        hd_dnn_store(to, (hd_dnn_line){offset, 1, count}, (const double *)from, blend);
    else
        hd_dnn_store_floats(to, (hd_dnn_line){offset, 1, count}, (const float *)from, blend);
}

void hd_dnn_store_weights(hd_host_run *run, const hd_dnn_convolution *convolution,
                          const hd_dnn_weights *weights, uint64_t part, char *rows, int64_t slices,
                          hd_dnn_blend blend)
{
    const int64_t length = weights->length,
                  row_bytes = length * (int64_t)hd_element_bytes(convolution->type);
    reordering order;
    if (!begin_reordering(run, convolution, weights, part, (size_t)row_bytes, &order))
        return;
    for (int64_t row = order.first; row < order.end; row++) {
        const hd_dnn_tensor sums = {rows + row * row_bytes, .type = convolution->type};
        for (int64_t slice = 1; slice < slices; slice++)
            store(&sums, 0, sums.address + slice * weights->groups * weights->rows * row_bytes,
                  length, (hd_dnn_blend){1, 1});
        const char *ordered = order.spare;
        if (is_in_order(convolution, weights))
            ordered = sums.address;
        else if (sums.type == CUDA_R_64F)
            reorder(&order, order.spare, sums.address, &(int64_t){0}, 1, true, sizeof(double));
        else
            reorder(&order, order.spare, sums.address, &(int64_t){0}, 1, true, sizeof(float));
        store(&convolution->w, row * length, ordered, length, blend);
    }
}
