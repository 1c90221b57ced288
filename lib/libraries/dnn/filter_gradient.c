/* The host kernel for the gradient of a convolution's filter. Its terms, one for each position, are
 * cut into *slices*. A part sums one slice for one block of the weights, and a second step adds the
 * slices in order. */
#include "libraries/dnn/tiles.h"

#include <string.h>

enum { ENOUGH_PARTS = 64 };

typedef struct job {
    hd_dnn_convolution convolution;
    hd_dnn_weights weights;
    hd_dnn_cuts cuts;
    hd_dnn_blend blend;
    int64_t slices, tiles_per_slice;
    char *sums; /* rows of weights, for each slice */
    bool is_storing;
} job;

static void declare(hd_host_run *run, void *arguments)
{
    job *work = arguments;
    const hd_dnn_convolution *convolution = &work->convolution;
    if (hd_dnn_declare(run, &convolution->x, false) &&
        hd_dnn_declare(run, &convolution->y, false) && hd_dnn_declare(run, &convolution->w, true))
        work->sums = hd_host_scratch(
            run, (size_t)(work->slices * hd_dnn_count(&convolution->w, 0, CUDNN_DIM_MAX)),
            hd_element_bytes(convolution->type));
}

static void sum_slice(const job *work, int64_t part, const hd_dnn_buffers *buffers)
{
    const hd_dnn_weights *weights = &work->weights;
    const hd_dnn_cuts *cuts = &work->cuts;
    const int64_t column = part % cuts->column_tiles * cuts->columns,
                  columns = HD_MIN(cuts->columns, weights->length - column),
                  output = part / cuts->column_tiles % cuts->output_tiles * cuts->outputs,
                  outputs = HD_MIN(cuts->outputs, weights->outputs - output),
                  set = part / cuts->column_tiles / cuts->output_tiles,
                  slice = set / weights->groups, first = slice * work->tiles_per_slice,
                  end = HD_MIN(first + work->tiles_per_slice, cuts->spans * cuts->tiles_per_span);
    const cudaDataType type = work->convolution.type;
    const hd_dnn_phase phase =
        hd_dnn_phase_of(&work->convolution, weights, 0, set % weights->groups);
    const int64_t bytes = (int64_t)hd_element_bytes(type);
    char *sums = work->sums + ((set * weights->rows + output) * weights->length + column) * bytes;
    if (weights->is_depthwise)
        memset(sums, 0, (size_t)(columns * bytes));
    for (int64_t index = first; index < end; index++) {
        const hd_dnn_tile rows = hd_dnn_rows_of_tile(cuts, &phase.input, index),
                          tile = {rows.row, rows.rows, column, columns};
        const hd_gemm_block y = hd_dnn_get_tile(
            &phase.output, (hd_dnn_tile){rows.row, rows.rows, output, outputs}, buffers->output);
        if (weights->is_depthwise)
            hd_dnn_add_depthwise(
                &(hd_dnn_depthwise){&phase.input, tile, sums - column * bytes, y, true},
                buffers->input);
        else
            hd_dnn_multiply(type, (hd_gemm_shape){columns, outputs, rows.rows},
                            hd_dnn_transposed(hd_dnn_get_tile(&phase.input, tile, buffers->input)),
                            y, (hd_gemm_block){sums, .leading = weights->length},
                            (hd_dnn_blend){1, index > first}, buffers->product);
    }
}

static void run_part(hd_host_run *run, void *arguments, uint64_t part)
{
    const job *work = arguments;
    hd_dnn_buffers buffers;
    if (work->is_storing)
        hd_dnn_store_weights(run, &work->convolution, &work->weights, part, work->sums,
                             work->slices, work->blend);
    else if (hd_dnn_take_buffers(run, &work->cuts, work->convolution.type, &buffers))
        sum_slice(work, (int64_t)part, &buffers);
}

static uint64_t next_step(hd_host_run *run, void *arguments)
{
    job *work = arguments;
    (void)run;
    if (work->is_storing)
        return 0;
    work->is_storing = true;
    return hd_dnn_weight_parts(&work->weights);
}

cudnnStatus_t hd_dnn_filter_gradient(const hd_dnn_caller *caller,
                                     const hd_dnn_convolution *convolution, hd_dnn_blend blend)
{
    static const hd_host_code code = {declare, run_part, .next_step = next_step};
    job work = {*convolution, hd_dnn_arrange_weights(convolution, HD_DNN_BACKWARD_FILTER),
                .blend = blend};
    work.cuts = hd_dnn_cut(convolution, &work.weights, HD_DNN_BACKWARD_FILTER);
    const uint64_t blocks = (uint64_t)(work.weights.groups * work.cuts.output_tiles *
                                       work.cuts.column_tiles),
                   tiles = (uint64_t)(work.cuts.spans * work.cuts.tiles_per_span),
                   fewest =
                       (uint64_t)(HD_DNN_PART_COST / hd_dnn_tile_cost(&work.cuts, &work.weights)),
                   each = hd_parts_for(tiles, HD_MAX(ENOUGH_PARTS / blocks, 1));
    work.tiles_per_slice = (int64_t)HD_MAX(each, fewest);
    work.slices = (int64_t)hd_parts_for(tiles, (uint64_t)work.tiles_per_slice);
    return hd_dnn_launch(caller, &code, blocks * (uint64_t)work.slices, &work, sizeof work,
                         hd_dnn_convolution_flops(convolution));
}
