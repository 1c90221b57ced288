/* The host kernel for a convolution, and for the gradient of its input. A *piece* is one tile of
 * one phase of the result, and one worker adds all its terms. Before them comes a step that copies
 * the weights, unless the filter will serve as it is. */
#include "libraries/dnn/tiles.h"

#include <string.h>

typedef struct job {
    hd_dnn_convolution convolution;
    hd_dnn_weights weights;
    hd_dnn_cuts cuts;
    hd_dnn_blend blend;
    hd_dnn_fusion fusion; /* if its bias has an address */
    int64_t phases;
    uint64_t pieces, pieces_per_part;
    char *rows; /* of weights */
    bool is_copying_weights;
} job;

static void declare(hd_host_run *run, void *arguments)
{
    job *work = arguments;
    const hd_dnn_convolution *convolution = &work->convolution;
    const bool is_backward = work->weights.is_backward;
    const bool is_allowed =
        hd_dnn_declare(run, &convolution->w, false) &&
        hd_dnn_declare(run, is_backward ? &convolution->y : &convolution->x, false) &&
        (!work->fusion.bias.address || hd_dnn_declare(run, &work->fusion.bias, false)) &&
        (work->fusion.z_factor == 0 || hd_dnn_declare(run, &work->fusion.z, false)) &&
        hd_dnn_declare(run, is_backward ? &convolution->x : &convolution->y, true);
    if (is_allowed && work->is_copying_weights)
        work->rows = hd_host_scratch(run, (size_t)hd_dnn_count(&convolution->w, 0, CUDNN_DIM_MAX),
                                     hd_element_bytes(convolution->type));
}

/* sums = alpha (the tile's terms) + beta sums. A depthwise one, or one with no terms, only
 * replaces a buffer. */
static void add_terms(const job *work, const hd_dnn_phase *phase, int64_t group, hd_dnn_tile result,
                      hd_gemm_block sums, hd_dnn_blend blend, const hd_dnn_buffers *buffers)
{
    const hd_dnn_weights *weights = &work->weights;
    const cudaDataType type = work->convolution.type;
    const int64_t bytes = (int64_t)hd_element_bytes(type),
                  length = hd_dnn_taps(&phase->input) * weights->inputs;
    char *row = work->rows +
                ((group * weights->rows + result.column) * weights->length + phase->first) * bytes;
    if (weights->is_depthwise || !length)
        memset(buffers->output, 0,
               (size_t)(sums.leading * (sums.transposed ? result.rows : result.columns) * bytes));
    for (int64_t column = 0; column < length; column += work->cuts.columns, blend.beta = 1) {
        const hd_dnn_tile tile = {result.row, result.rows, column,
                                  HD_MIN(work->cuts.columns, length - column)};
        if (weights->is_depthwise)
            hd_dnn_add_depthwise(&(hd_dnn_depthwise){&phase->input, tile, row, .output = sums},
                                 buffers->input);
        else
            hd_dnn_multiply(type, (hd_gemm_shape){result.rows, result.columns, tile.columns},
                            hd_dnn_get_tile(&phase->input, tile, buffers->input),
                            (hd_gemm_block){row + column * bytes, .leading = weights->length}, sums,
                            blend, buffers->product);
    }
}

static void fuse(const job *work, const hd_dnn_window *output, int64_t group, hd_dnn_tile result,
                 hd_gemm_block sums, char *buffer)
{
    const hd_dnn_fusion *fusion = &work->fusion;
    const int64_t across = fusion->bias.stride[1];
    double bias[HD_DNN_LONGEST_TILE];
    hd_dnn_load(&fusion->bias,
                (hd_dnn_line){(group * work->weights.outputs + result.column) * across, across,
                              result.columns},
                bias);
    hd_gemm_block z = {0};
    if (fusion->z_factor != 0) {
        hd_dnn_window window = hd_dnn_plain_window(&fusion->z, output->type, output->channels_last);
        hd_dnn_take_group(&window, group, work->weights.outputs);
        z = hd_dnn_get_tile(&window, result, buffer);
    }
    hd_dnn_fuse(output->type, fusion, result, sums, work->blend.alpha, z, bias);
}

/* The phases of a tile share lines of the cache, and so may its groups, so they are neighbours. */
static void compute_piece(const job *work, int64_t piece, const hd_dnn_buffers *buffers)
{
    const hd_dnn_cuts *cuts = &work->cuts;
    const int64_t group = piece / work->phases % work->weights.groups,
                  tile = piece / work->phases / work->weights.groups,
                  tiles = cuts->spans * cuts->tiles_per_span;
    const hd_dnn_phase phase =
        hd_dnn_phase_of(&work->convolution, &work->weights, piece % work->phases, group);
    hd_dnn_tile result = hd_dnn_rows_of_tile(cuts, &phase.output, tile % tiles);
    result.column = tile / tiles * cuts->outputs;
    result.columns = HD_MIN(cuts->outputs, work->weights.outputs - result.column);
    if (!result.rows)
        return;

    const bool is_fused = work->fusion.bias.address;
    hd_gemm_block sums = hd_dnn_tile_in_place(&phase.output, result);
    if (sums.first && !is_fused && !work->weights.is_depthwise && hd_dnn_taps(&phase.input)) {
        add_terms(work, &phase, group, result, sums, work->blend, buffers);
        return;
    }
    sums = hd_dnn_tile_buffer(&phase.output, result, buffers->output);
    add_terms(work, &phase, group, result, sums, HD_DNN_REPLACE, buffers);
    if (is_fused)
        fuse(work, &phase.output, group, result, sums, buffers->addend);
    hd_dnn_put_tile(&phase.output, result, sums, is_fused ? HD_DNN_REPLACE : work->blend);
}

static void run_part(hd_host_run *run, void *arguments, uint64_t part)
{
    const job *work = arguments;
    hd_dnn_buffers buffers;
    if (work->is_copying_weights)
        hd_dnn_load_weights(run, &work->convolution, &work->weights, part, work->rows);
    else if (hd_dnn_take_buffers(run, &work->cuts, work->convolution.type, &buffers))
        for (uint64_t piece = part * work->pieces_per_part;
             piece < HD_MIN((part + 1) * work->pieces_per_part, work->pieces); piece++)
            compute_piece(work, (int64_t)piece, &buffers);
}

static uint64_t next_step(hd_host_run *run, void *arguments)
{
    job *work = arguments;
    (void)run;
    if (!work->is_copying_weights)
        return 0;
    work->is_copying_weights = false;
    return hd_parts_for(work->pieces, work->pieces_per_part);
}

cudnnStatus_t hd_dnn_convolve(const hd_dnn_caller *caller, const hd_dnn_convolution *convolution,
                              hd_dnn_pass pass, hd_dnn_blend blend, const hd_dnn_fusion *fusion)
{
    /* With this many, some can be joined and still keep any machine's workers busy. */
    enum { PLENTY_OF_PARTS = 64 };
    static const hd_host_code code = {declare, run_part, .next_step = next_step};
    job work = {*convolution, hd_dnn_arrange_weights(convolution, pass), .blend = blend,
                .rows = convolution->w.address};
    if (fusion)
        work.fusion = *fusion;
    work.cuts = hd_dnn_cut(convolution, &work.weights, pass);
    work.phases = hd_dnn_phases(convolution, &work.weights);
    const int64_t tiles =
        work.weights.groups * work.cuts.output_tiles * work.cuts.spans * work.cuts.tiles_per_span;
    const double cost =
        hd_dnn_tile_cost(&work.cuts, &work.weights) * (double)work.cuts.column_tiles;
    work.pieces = (uint64_t)(tiles * work.phases);
    work.pieces_per_part = hd_round_up((uint64_t)HD_MAX(HD_DNN_PART_COST / cost, 1),
                                       tiles >= PLENTY_OF_PARTS ? (uint64_t)work.phases : 1);
    work.is_copying_weights = !hd_dnn_weights_are_in_place(convolution, &work.weights);
    const uint64_t parts = work.is_copying_weights
                               ? hd_dnn_weight_parts(&work.weights)
                               : hd_parts_for(work.pieces, work.pieces_per_part);
    return hd_dnn_launch(caller, &code, parts, &work, sizeof work,
                         hd_dnn_convolution_flops(convolution));
}
