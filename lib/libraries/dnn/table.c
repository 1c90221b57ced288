#include "libraries/dnn/table.h"

#include "arch/vectors.h"

#include <math.h>
#include <string.h>

enum {
    LANES = 32,  /* enough independent sums to hide an addition's latency */
    TURNED = 128 /* rows that are transposed at once */
};

static void append_axis(hd_dnn_tensor *axes, int64_t size, int64_t stride)
{
    int last = axes->rank - 1;
    if (size == 1)
        return;
    if (axes->size[last] > 1 && axes->stride[last] != size * stride)
        axes->size[last = axes->rank++] = 1;
    axes->size[last] *= size;
    axes->stride[last] = stride;
}

cudnnStatus_t hd_dnn_lead(hd_dnn_form *form, const char *name, cudnnTensorDescriptor_t leader,
                          unsigned row_axes)
{
    form->name = name;
    form->row_axes = row_axes;
    return hd_dnn_describe(name, leader, &form->leader);
}

cudnnStatus_t hd_dnn_lead_in_order(hd_dnn_form *form, const char *name,
                                   cudnnTensorDescriptor_t leader, unsigned row_axes)
{
    HD_DNN_TRY(hd_dnn_lead(form, name, leader, row_axes));
    memset(form->leader.stride, 0, sizeof form->leader.stride);
    return CUDNN_STATUS_SUCCESS;
}

hd_dnn_table hd_dnn_tabulate(const hd_dnn_form *form, const hd_dnn_tensor *tensor)
{
    const hd_dnn_tensor *leader = &form->leader;
    int order[CUDNN_DIM_MAX];
    for (int axis = 0; axis < CUDNN_DIM_MAX; axis++) {
        int place = axis;
        for (; place && leader->stride[order[place - 1]] < leader->stride[axis]; place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
    const hd_dnn_tensor empty = {tensor->address, tensor->type, 1, .size = {1}};
    hd_dnn_table table = {empty, empty};
    for (int place = 0; place < CUDNN_DIM_MAX; place++) {
        const int axis = order[place];
        append_axis(form->row_axes >> axis & 1 ? &table.rows : &table.columns, tensor->size[axis],
                    tensor->stride[axis]);
    }
    return table;
}

static cudnnStatus_t follow(const hd_dnn_form *form, const hd_dnn_tensor *tensor,
                            hd_dnn_table *table)
{
    if (!hd_dnn_same_sizes(tensor, &form->leader) || tensor->type != form->leader.type)
        return hd_dnn_reject(form->name, "tensors whose sizes and types agree");
    *table = hd_dnn_tabulate(form, tensor);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t hd_dnn_input_table(const hd_dnn_form *form, cudnnTensorDescriptor_t descriptor,
                                 const void *address, hd_dnn_table *table)
{
    hd_dnn_tensor tensor;
    HD_DNN_TRY(hd_dnn_input(form->name, descriptor, address, &tensor));
    return follow(form, &tensor, table);
}

cudnnStatus_t hd_dnn_output_table(const hd_dnn_form *form, cudnnTensorDescriptor_t descriptor,
                                  void *address, hd_dnn_table *table)
{
    hd_dnn_tensor tensor;
    HD_DNN_TRY(hd_dnn_output(form->name, descriptor, address, &tensor));
    return follow(form, &tensor, table);
}

bool hd_dnn_declare_table(hd_host_run *run, const hd_dnn_table *table, bool writes)
{
    hd_dnn_tensor whole = table->rows;
    for (int axis = 0; axis < table->columns.rank; axis++)
        append_axis(&whole, table->columns.size[axis], table->columns.stride[axis]);
    return hd_dnn_declare(run, &whole, writes);
}

static int64_t inner_size(const hd_dnn_tensor *axes)
{
    return axes->size[axes->rank - 1];
}

static int64_t inner_stride(const hd_dnn_tensor *axes)
{
    return axes->stride[axes->rank - 1];
}

/* As much as lies in one line, of `count` elements from `first`. */
HD_INLINE hd_dnn_line line_at(const hd_dnn_tensor *axes, int64_t first, int64_t count)
{
    if (axes->rank == 1)
        return (hd_dnn_line){first * axes->stride[0], axes->stride[0], count};
    return (hd_dnn_line){hd_dnn_offset(axes, 0, axes->rank, first), inner_stride(axes),
                         HD_MIN(count, inner_size(axes) - first % inner_size(axes))};
}

static bool runs_down_columns(const hd_dnn_table *table)
{
    return inner_size(&table->rows) >= 8 &&
           inner_stride(&table->rows) < inner_stride(&table->columns);
}

/* The next three load if `blend` is null, and otherwise store and leave `values` as they are. */

HD_INLINE void move_line(const hd_dnn_tensor *tensor, hd_dnn_line line, double *values,
                         const hd_dnn_blend *blend)
{
    if (blend)
        hd_dnn_store(tensor, line, values, *blend);
    else
        hd_dnn_load(tensor, line, values);
}

HD_INLINE void move_turned(const hd_dnn_table *table, hd_dnn_block block, hd_dnn_line down,
                           double *values, const hd_dnn_blend *blend)
{
    double turned[TURNED];
    for (int64_t c = 0; c < block.columns; c++) {
        hd_dnn_line line = down;
        line.offset += line_at(&table->columns, block.column + c, 1).offset;
        for (int64_t r = 0; blend && r < down.count; r++)
            turned[r] = values[r * block.columns + c];
        move_line(&table->rows, line, turned, blend);
        for (int64_t r = 0; !blend && r < down.count; r++)
            values[r * block.columns + c] = turned[r];
    }
}

HD_INLINE void move_block(const hd_dnn_table *table, hd_dnn_block block, double *values,
                          const hd_dnn_blend *blend)
{
    const hd_dnn_line across = line_at(&table->columns, block.column, block.columns);
    const bool rows_join =
        across.count == block.columns && inner_stride(&table->rows) == across.count * across.stride;
    const bool turns = block.columns > 1 && runs_down_columns(table);
    for (int64_t row = block.row, end = row + block.rows; row < end;) {
        const hd_dnn_line down =
            line_at(&table->rows, row, turns ? HD_MIN(end - row, TURNED) : end - row);
        const int64_t corner = down.offset + across.offset;
        if (block.columns == 1)
            move_line(&table->rows, (hd_dnn_line){corner, down.stride, down.count}, values, blend);
        else if (rows_join)
            move_line(&table->rows, (hd_dnn_line){corner, across.stride, down.count * across.count},
                      values, blend);
        else if (turns)
            move_turned(table, block, down, values, blend);
        else
            for (int64_t r = 0; r < down.count; r++)
                for (int64_t c = 0; c < block.columns;) {
                    hd_dnn_line line =
                        line_at(&table->columns, block.column + c, block.columns - c);
                    line.offset += down.offset + r * down.stride;
                    move_line(&table->rows, line, values + r * block.columns + c, blend);
                    c += line.count;
                }
        row += down.count;
        values += down.count * block.columns;
    }
}

void hd_dnn_load_block(const hd_dnn_table *table, hd_dnn_block block, double *to)
{
    move_block(table, block, to, NULL);
}

void hd_dnn_store_block(const hd_dnn_table *table, hd_dnn_block block, const double *from,
                        hd_dnn_blend blend)
{
    move_block(table, block, (double *)from, &blend);
}

HD_INLINE void add_row(const double *a, const double *b, int64_t count, double *sums,
                       double *products)
{
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        sums[i] += a[i];
        products[i] += a[i] * b[i];
    }
}

HD_FOR_EACH_LEVEL
void hd_dnn_add_columns(hd_dnn_block block, const double *a, const double *b, double *sums,
                        double *products)
{
    if (block.columns > 1) {
        for (int64_t i = 0; i < block.rows * block.columns; i += block.columns)
            add_row(a + i, b + i, block.columns, sums, products);
        return;
    }
    double lane_sums[LANES] = {0}, lane_products[LANES] = {0};
    int64_t i = 0;
    for (; i + LANES <= block.rows; i += LANES)
        add_row(a + i, b + i, LANES, lane_sums, lane_products);
    add_row(a + i, b + i, block.rows - i, lane_sums, lane_products);
#pragma GCC unroll 5
    for (int half = LANES / 2; half; half /= 2)
        for (int lane = 0; lane < half; lane++) {
            lane_sums[lane] += lane_sums[lane + half];
            lane_products[lane] += lane_products[lane + half];
        }
    *sums += lane_sums[0];
    *products += lane_products[0];
}

HD_FOR_EACH_LEVEL
void hd_dnn_find_maxima(hd_dnn_block block, const double *values, double *maxima)
{
    double lanes[LANES], *const most = block.columns > 1 ? maxima : lanes;
    const int64_t count = block.rows * block.columns,
                  width = block.columns > 1 ? block.columns : LANES;
    for (int64_t i = 0; i < width; i++)
        most[i] = -INFINITY;
    for (int64_t first = 0; first < count; first += width) {
        const int64_t length = HD_MIN(width, count - first);
#pragma omp simd
        for (int64_t i = 0; i < length; i++)
            most[i] = HD_MAX(values[first + i], most[i]);
    }
    if (block.columns == 1) {
        *maxima = -INFINITY;
        for (int lane = 0; lane < LANES; lane++)
            *maxima = HD_MAX(lanes[lane], *maxima);
    }
}

hd_dnn_bands hd_dnn_cut_bands(const hd_dnn_table *table, int64_t widest)
{
    hd_dnn_bands bands = {hd_dnn_rows(table), hd_dnn_columns(table), .width = 1};
    if (bands.columns >= 8 && !(runs_down_columns(table) && bands.rows >= 2 * LANES))
        bands.width = HD_MAX(HD_MIN(bands.columns, widest), 1);
    bands.count = (int64_t)hd_parts_for((uint64_t)bands.columns, (uint64_t)bands.width);
    bands.per_part = HD_MAX(HD_DNN_PART_ELEMENTS / (bands.rows * bands.width), 1);
    return bands;
}
