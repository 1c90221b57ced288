#include "libraries/dnn/window.h"

#include "arch/vectors.h"

#include <string.h>

enum {
    LAST = HD_DNN_AXES - 1,
    /* Lines of a buffer that were a power of two apart would share their sets in the cache. */
    PADDING = 16,
    /* Fewer neighbouring channels than this are no quicker to copy together. */
    FEW_CHANNELS = 4,
    /* So much padding is quicker to copy over and zero again than to skip. */
    SHORT_GAP = 8,
};

bool hd_dnn_prefers_channels_last(const hd_dnn_tensor *tensor)
{
    const int64_t channels = tensor->size[1], along = tensor->stride[2 + LAST];
    if (channels == 1 || tensor->stride[1] != 1)
        return false;
    return channels >= FEW_CHANNELS || along == channels;
}

hd_dnn_window hd_dnn_plain_window(const hd_dnn_tensor *tensor, cudaDataType type,
                                  bool channels_last)
{
    hd_dnn_window window = {*tensor, .type = type, .channels_last = channels_last};
    for (int i = 0; i < HD_DNN_AXES; i++)
        window.axis[i] = (hd_dnn_axis){tensor->size[2 + i], .taps = 1, .step = 1, .spacing = 1};
    return window;
}

void hd_dnn_take_group(hd_dnn_window *window, int64_t index, int64_t channels)
{
    hd_dnn_tensor *tensor = &window->tensor;
    tensor->address +=
        index * channels * tensor->stride[1] * (int64_t)hd_element_bytes(tensor->type);
    tensor->size[1] = channels;
}

size_t hd_dnn_tile_bytes(int64_t rows, int64_t columns, cudaDataType type)
{
    return hd_round_up(
        (uint64_t)((rows + 2 * (int64_t)PADDING) * (columns + 2 * (int64_t)PADDING)) *
            hd_element_bytes(type),
        64);
}

hd_gemm_block hd_dnn_tile_buffer(const hd_dnn_window *window, hd_dnn_tile tile, const char *buffer)
{
    const uint64_t line =
        hd_round_up((uint64_t)(window->channels_last ? tile.columns : tile.rows), PADDING);
    return (hd_gemm_block){buffer, (int64_t)(line > 64 ? line | PADDING : line),
                           .transposed = window->channels_last};
}

/* A position of the grid, or a tap of the filter. */
typedef struct place {
    int64_t image, at[HD_DNN_AXES];
} place;

static place place_of_row(const hd_dnn_window *window, int64_t row)
{
    place found;
    for (int i = LAST; i >= 0; row /= window->axis[i--].positions)
        found.at[i] = row % window->axis[i].positions;
    found.image = row;
    return found;
}

/* By no more than is left of the last axis. */
HD_INLINE void advance(const hd_dnn_window *window, place *position, int64_t count)
{
    position->at[LAST] += count;
    for (int i = LAST; i >= 0 && position->at[i] == window->axis[i].positions; i--) {
        position->at[i] = 0;
        ++*(i ? &position->at[i - 1] : &position->image);
    }
}

/* How far a tap is from the first, along each axis. */
static place place_of_tap(const hd_dnn_window *window, int64_t tap)
{
    place found = {0};
    for (int i = LAST; i >= 0 && tap; tap /= window->axis[i--].taps)
        found.at[i] = tap % window->axis[i].taps * window->axis[i].spacing;
    return found;
}

/* The element under the first tap, which may be outside the tensor. */
HD_INLINE place corner_of(const hd_dnn_window *window, const place *position)
{
    place corner = {.image = position->image};
#pragma GCC unroll 3
    for (int i = 0; i < HD_DNN_AXES; i++)
        corner.at[i] = window->axis[i].origin + position->at[i] * window->axis[i].step;
    return corner;
}

/* It wraps for a place that is far outside the tensor, and so is not used. */
HD_INLINE uint64_t offset_of(const hd_dnn_window *window, const place *element)
{
    uint64_t offset = (uint64_t)(element->image * window->tensor.stride[0]);
#pragma GCC unroll 3
    for (int i = 0; i < HD_DNN_AXES; i++)
        offset += (uint64_t)element->at[i] * (uint64_t)window->tensor.stride[2 + i];
    return offset;
}

/* How many positions it takes to go at least that far. */
HD_INLINE int64_t steps_for(int64_t distance, int64_t step)
{
    return distance <= 0 ? 0 : step == 1 ? distance : (distance + step - 1) / step;
}

typedef struct range {
    int64_t first, end;
} range;

/* Of `count` positions along the last axis from a corner, those that put a tap inside the tensor.
 */
HD_INLINE range inside(const hd_dnn_window *window, const place *corner, const place *tap,
                       int64_t count)
{
    for (int i = 0; i < LAST; i++)
        if ((uint64_t)(corner->at[i] + tap->at[i]) >= (uint64_t)window->tensor.size[2 + i])
            return (range){0, 0};
    const int64_t start = corner->at[LAST] + tap->at[LAST], step = window->axis[LAST].step,
                  first = steps_for(-start, step),
                  end = steps_for(window->tensor.size[2 + LAST] - start, step);
    return (range){HD_MIN(first, count), HD_MIN(end, count)};
}

/* The distance between the tile's rows in the tensor, or 0 if they are not evenly spaced there. */
static int64_t pitch_of(const hd_dnn_window *window, hd_dnn_tile tile)
{
    int64_t pitch = 0, rows = 1;
    for (int i = LAST; i >= -1 && tile.row / rows != (tile.row + tile.rows - 1) / rows; i--) {
        const int64_t count = i < 0 ? window->tensor.size[0] : window->axis[i].positions,
                      stride = i < 0 ? window->tensor.stride[0]
                                     : window->axis[i].step * window->tensor.stride[2 + i];
        if (rows == 1)
            pitch = stride;
        else if (count > 1 && stride != pitch * rows)
            return 0;
        rows *= count;
    }
    return pitch;
}

hd_gemm_block hd_dnn_tile_in_place(const hd_dnn_window *window, hd_dnn_tile tile)
{
    const hd_dnn_tensor *tensor = &window->tensor;
    const hd_gemm_block nowhere = {0};
    if (tensor->type != window->type || hd_dnn_taps(window) != 1)
        return nowhere;
    for (int i = 0; i < HD_DNN_AXES; i++) {
        const hd_dnn_axis *axis = &window->axis[i];
        if (axis->origin < 0 ||
            axis->origin + (axis->positions - 1) * axis->step >= tensor->size[2 + i])
            return nowhere;
    }
    const bool by_rows = window->channels_last;
    const int64_t pitch = pitch_of(window, tile), across = tensor->stride[1],
                  leading = by_rows ? pitch : across;
    if ((by_rows ? across : pitch) != 1 || leading < (by_rows ? tile.columns : tile.rows) ||
        leading > HD_GEMM_LONGEST)
        return nowhere;
    const place position = place_of_row(window, tile.row), corner = corner_of(window, &position);
    const int64_t offset = (int64_t)offset_of(window, &corner) + tile.column * across;
    return (hd_gemm_block){tensor->address + offset * (int64_t)hd_element_bytes(tensor->type),
                           leading, .transposed = by_rows};
}

/* Most copies are too short for a call of memcpy, or for a loop that ends an element at a time. */
HD_INLINE void copy_bytes(char *restrict to, const char *restrict from, int64_t bytes)
{
#define TWICE(size) \
    (memcpy(to, from, size), memcpy(to + bytes - (size), from + bytes - (size), size))
    if (bytes > 64) {
        for (int64_t i = 0; i < bytes - 64; i += 64)
            memcpy(to + i, from + i, 64);
        memcpy(to + bytes - 64, from + bytes - 64, 64);
    } else if (bytes >= 32) {
        TWICE(32);
    } else if (bytes >= 16) {
        TWICE(16);
    } else if (bytes >= 8) {
        TWICE(8);
    } else {
        memcpy(to, from, 4);
    }
}

/* Gives a tile's elements, which have `bytes`, the values of a line. */
HD_INLINE void fetch(const hd_dnn_window *window, hd_dnn_line line, char *to, int64_t bytes)
{
    if (window->tensor.type != window->type) {
        hd_dnn_load_floats(&window->tensor, line, (float *)to);
        return;
    }
    const char *from = window->tensor.address + line.offset * bytes;
    if (line.stride == 1) {
        copy_bytes(to, from, line.count * bytes);
        return;
    }
    int64_t i = 0;
    for (; bytes == sizeof(float) && line.stride == 2 && i + 4 <= line.count; i += 4) {
        const hd_four_floats low = *(const hd_unaligned_floats *)(from + 2 * i * bytes),
                             high = *(const hd_unaligned_floats *)(from + (2 * i + 3) * bytes);
        *(hd_unaligned_floats *)(to + i * bytes) =
            (hd_four_floats){low[0], low[2], high[1], high[3]};
    }
    for (; i < line.count; i++)
        memcpy(to + i * bytes, from + i * line.stride * bytes, (size_t)bytes);
}

/* Elements of a tile that lie along a line of the tensor. */
typedef struct stretch {
    int64_t offset;
    int32_t start, count;
} stretch;

/* Where one tap's column comes from, which is the same for every channel. */
typedef struct column_plan {
    int64_t stride;
    int stretches, zeros;
    stretch stretch[HD_DNN_LONGEST_TILE];
    uint16_t zero[HD_DNN_LONGEST_TILE]; /* padding, which a stretch may run over */
} column_plan;

static void add_stretch(column_plan *plan, stretch next, bool may_skip)
{
    stretch *last = &plan->stretch[HD_MAX(plan->stretches - 1, 0)];
    const int64_t after = plan->stretches ? next.start - last->start : 0;
    if (after && after - last->count <= (may_skip ? SHORT_GAP : 0) &&
        next.offset == last->offset + after * plan->stride)
        last->count = (int32_t)after + next.count;
    else
        plan->stretch[plan->stretches++] = next;
}

static void plan_column(const hd_dnn_window *window, hd_dnn_tile tile, int64_t tap,
                        column_plan *plan)
{
    const int64_t along = window->tensor.stride[2 + LAST];
    const place shift = place_of_tap(window, tap);
    /* What a stretch runs over must be the tensor's own, so it stays in one plane. */
    const bool lines_adjoin =
        window->tensor.stride[1 + LAST] == window->tensor.size[2 + LAST] * along;
    bool is_in_plane = false;
    place position = place_of_row(window, tile.row);
    plan->stride = window->axis[LAST].step * along;
    plan->stretches = plan->zeros = 0;
    for (int64_t done = 0, count; done < tile.rows; done += count) {
        count = HD_MIN(window->axis[LAST].positions - position.at[LAST], tile.rows - done);
        const place corner = corner_of(window, &position);
        const range met = inside(window, &corner, &shift, count);
        for (int64_t i = 0; i < met.first; i++)
            plan->zero[plan->zeros++] = (uint16_t)(done + i);
        for (int64_t i = met.end; i < count; i++)
            plan->zero[plan->zeros++] = (uint16_t)(done + i);
        if (met.first < met.end) {
            const uint64_t offset = offset_of(window, &corner) + offset_of(window, &shift) +
                                    (uint64_t)(met.first * plan->stride);
            add_stretch(plan,
                        (stretch){(int64_t)offset, (int32_t)(done + met.first),
                                  (int32_t)(met.end - met.first)},
                        lines_adjoin && is_in_plane);
        }
        advance(window, &position, count);
        is_in_plane = met.first < met.end && position.at[LAST - 1];
    }
}

HD_INLINE void get_columns(const hd_dnn_window *window, hd_dnn_tile tile, char *buffer,
                           int64_t leading, int64_t bytes)
{
    const int64_t taps = hd_dnn_taps(window), across = window->tensor.stride[1];
    column_plan plan;
    for (int64_t first = 0; first < HD_MIN(taps, tile.columns); first++) {
        plan_column(window, tile, (tile.column + first) % taps, &plan);
        int64_t channel = (tile.column + first) / taps * across;
        for (int64_t column = first; column < tile.columns; column += taps, channel += across) {
            char *to = buffer + column * leading * bytes;
            for (const stretch *part = plan.stretch; part < plan.stretch + plan.stretches; part++)
                fetch(window, (hd_dnn_line){channel + part->offset, plan.stride, part->count},
                      to + part->start * bytes, bytes);
            for (int i = 0; i < plan.zeros; i++)
                memset(to + plan.zero[i] * bytes, 0, (size_t)bytes);
        }
    }
}

/* Where a row comes from, counted from its corner. */
typedef struct row_plan {
    int taps, runs;
    place shift[HD_DNN_LONGEST_TILE];
    stretch tap[HD_DNN_LONGEST_TILE];
    stretch run[HD_DNN_LONGEST_TILE]; /* the same, joined, for a row that has no padding */
} row_plan;

static void plan_row(const hd_dnn_window *window, hd_dnn_tile tile, row_plan *plan)
{
    const int64_t channels = window->tensor.size[1], across = window->tensor.stride[1];
    plan->taps = plan->runs = 0;
    for (int64_t done = 0, count; done < tile.columns; done += count) {
        const int64_t channel = (tile.column + done) % channels;
        const place shift = place_of_tap(window, (tile.column + done) / channels);
        count = HD_MIN(channels - channel, tile.columns - done);
        const stretch next = {(int64_t)(offset_of(window, &shift) + (uint64_t)(channel * across)),
                              (int32_t)done, (int32_t)count};
        stretch *last = &plan->run[HD_MAX(plan->runs - 1, 0)];
        if (plan->runs &&
            (uint64_t)next.offset - (uint64_t)last->offset == (uint64_t)(last->count * across))
            last->count += next.count;
        else
            plan->run[plan->runs++] = next;
        plan->shift[plan->taps] = shift;
        plan->tap[plan->taps++] = next;
    }
}

/* Part of the rows from `first` to before `end`, in a line whose first corner is at `offset`. */
HD_INLINE void fetch_rows(const hd_dnn_window *window, uint64_t offset, stretch part, int64_t first,
                          int64_t end, char *line, int64_t leading, int64_t bytes)
{
    const int64_t pitch = window->axis[LAST].step * window->tensor.stride[2 + LAST];
    hd_dnn_line from = {(int64_t)(offset + (uint64_t)part.offset + (uint64_t)(first * pitch)),
                        window->tensor.stride[1], part.count};
    for (int64_t row = first; row < end; row++, from.offset += pitch)
        fetch(window, from, line + (row * leading + part.start) * bytes, bytes);
}

HD_INLINE void get_rows(const hd_dnn_window *window, hd_dnn_tile tile, char *buffer,
                        int64_t leading, int64_t bytes)
{
    const place nearest = {0}, furthest = place_of_tap(window, hd_dnn_taps(window) - 1);
    row_plan plan;
    plan_row(window, tile, &plan);
    place position = place_of_row(window, tile.row);
    for (int64_t done = 0, count; done < tile.rows; done += count) {
        count = HD_MIN(window->axis[LAST].positions - position.at[LAST], tile.rows - done);
        const place corner = corner_of(window, &position);
        const uint64_t offset = offset_of(window, &corner);
        char *line = buffer + done * leading * bytes;
        const range near = inside(window, &corner, &nearest, count),
                    far = inside(window, &corner, &furthest, count);
        range whole = {HD_MAX(near.first, far.first), HD_MIN(near.end, far.end)};
        if (whole.first >= whole.end)
            whole = (range){0, 0};
        for (int64_t row = 0; row < count; row++)
            if (row < whole.first || row >= whole.end)
                memset(line + row * leading * bytes, 0, (size_t)(tile.columns * bytes));
        for (int i = 0; i < plan.runs; i++)
            fetch_rows(window, offset, plan.run[i], whole.first, whole.end, line, leading, bytes);
        for (int i = 0; whole.end - whole.first < count && i < plan.taps; i++) {
            const range met = inside(window, &corner, &plan.shift[i], count);
            fetch_rows(window, offset, plan.tap[i], met.first, HD_MIN(met.end, whole.first), line,
                       leading, bytes);
            fetch_rows(window, offset, plan.tap[i], HD_MAX(met.first, whole.end), met.end, line,
                       leading, bytes);
        }
        advance(window, &position, count);
    }
}

HD_FOR_EACH_LEVEL
static void write_out(const hd_dnn_window *shared, hd_dnn_tile tile, char *buffer, int64_t leading)
{
    /* The compiler knows that the buffer is not this copy. */
    const hd_dnn_window window = *shared;
    if (window.channels_last && window.type == CUDA_R_32F)
        get_rows(&window, tile, buffer, leading, sizeof(float));
    else if (window.channels_last)
        get_rows(&window, tile, buffer, leading, sizeof(double));
    else if (window.type == CUDA_R_32F)
        get_columns(&window, tile, buffer, leading, sizeof(float));
    else
        get_columns(&window, tile, buffer, leading, sizeof(double));
}

hd_gemm_block hd_dnn_get_tile(const hd_dnn_window *window, hd_dnn_tile tile, char *buffer)
{
    hd_gemm_block block = hd_dnn_tile_in_place(window, tile);
    if (!block.first) {
        block = hd_dnn_tile_buffer(window, tile, buffer);
        write_out(window, tile, buffer, block.leading);
    }
    return block;
}

void hd_dnn_visit_tile(const hd_dnn_window *window, hd_dnn_tile tile, char *buffer,
                       hd_dnn_visitor *visit, const void *context)
{
    const hd_dnn_tensor *tensor = &window->tensor;
    if (!window->channels_last || tensor->type != window->type || tensor->stride[1] != 1) {
        visit(context, tile, hd_dnn_get_tile(window, tile, buffer));
        return;
    }
    const int64_t pitch = window->axis[LAST].step * tensor->stride[2 + LAST],
                  bytes = (int64_t)hd_element_bytes(tensor->type);
    row_plan plan;
    plan_row(window, tile, &plan);
    place position = place_of_row(window, tile.row);
    for (int64_t done = 0, count; done < tile.rows; done += count) {
        count = HD_MIN(window->axis[LAST].positions - position.at[LAST], tile.rows - done);
        const place corner = corner_of(window, &position);
        const uint64_t offset = offset_of(window, &corner);
        for (int i = 0; i < plan.taps; i++) {
            const range met = inside(window, &corner, &plan.shift[i], count);
            const stretch part = plan.tap[i];
            if (met.first < met.end)
                visit(
                    context,
                    (hd_dnn_tile){tile.row + done + met.first, met.end - met.first,
                                  tile.column + part.start, part.count},
                    (hd_gemm_block){
                        tensor->address +
                            (int64_t)(offset + (uint64_t)(part.offset + met.first * pitch)) * bytes,
                        pitch, .transposed = true});
        }
        advance(window, &position, count);
    }
}

static void put(const hd_dnn_window *window, hd_dnn_line line, hd_gemm_block from, int64_t index,
                hd_dnn_blend blend)
{
    if (window->type == CUDA_R_32F)
        hd_dnn_store_floats(&window->tensor, line, (const float *)from.first + index, blend);
    else
        hd_dnn_store(&window->tensor, line, (const double *)from.first + index, blend);
}

void hd_dnn_put_tile(const hd_dnn_window *window, hd_dnn_tile tile, hd_gemm_block from,
                     hd_dnn_blend blend)
{
    const int64_t across = window->tensor.stride[1];
    if (window->channels_last) {
        place position = place_of_row(window, tile.row);
        for (int64_t row = 0; row < tile.rows; row++, advance(window, &position, 1)) {
            const place element = corner_of(window, &position);
            put(window,
                (hd_dnn_line){(int64_t)offset_of(window, &element) + tile.column * across, across,
                              tile.columns},
                from, row * from.leading, blend);
        }
        return;
    }
    column_plan plan;
    plan_column(window, tile, 0, &plan);
    for (int64_t column = 0; column < tile.columns; column++)
        for (const stretch *part = plan.stretch; part < plan.stretch + plan.stretches; part++)
            put(window,
                (hd_dnn_line){part->offset + (tile.column + column) * across, plan.stride,
                              part->count},
                from, column * from.leading + part->start, blend);
}
