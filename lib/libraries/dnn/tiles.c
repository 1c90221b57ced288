#include "libraries/dnn/tiles.h"

#include "arch/vectors.h"
#include "libraries/algebra/gemm_piece.h"
#include "libraries/common/scratch.h"

enum {
    /* A tile of floats and its sums then stay in the core's cache. */
    ROWS = 256,
    COLUMNS = 128,
    OUTPUTS = 256,
    FEWEST_ROWS = 128,
    FEWEST_OUTPUTS = 64,
    /* A depthwise tile is used only once, so it should stay in the nearest cache. */
    DEPTHWISE_ROWS = 128,
    DEPTHWISE_COLUMNS = 32,
    VECTOR = 16, /* floats, on the widest processors */
    ENOUGH_PARTS = 32,
    ELEMENT_COST = 16, /* of moving one, in multiply-adds */
};

static int64_t count_of(int64_t length, int64_t each)
{
    return (int64_t)hd_parts_for((uint64_t)length, (uint64_t)each);
}

/* The size of nearly equal tiles of at most `most`. */
static int64_t even_share(int64_t length, int64_t most, int64_t multiple)
{
    return HD_MIN(count_of(count_of(length, count_of(length, most)), multiple) * multiple, length);
}

double hd_dnn_tile_cost(const hd_dnn_cuts *cuts, const hd_dnn_weights *weights)
{
    return (double)(cuts->rows * cuts->columns *
                    ((weights->is_depthwise ? ELEMENT_COST : cuts->outputs) + ELEMENT_COST));
}

static hd_dnn_cuts cut_to(const hd_dnn_window *window, const hd_dnn_weights *weights, int64_t rows,
                          int64_t columns, int64_t outputs)
{
    const int64_t images = window->tensor.size[0], positions = hd_dnn_positions(window),
                  length = HD_MAX(hd_dnn_taps(window), 1) * weights->inputs;
    hd_dnn_cuts cuts = {.spans = positions >= FEWEST_ROWS ? images : 1};
    const int64_t span = images / cuts.spans * positions;
    cuts.rows = even_share(span, rows, span > 4 * rows ? 4 * VECTOR : VECTOR);
    cuts.rows = HD_MIN(cuts.rows, rows);
    cuts.columns =
        weights->is_depthwise ? HD_MIN(length, columns) : even_share(length, columns, VECTOR);
    cuts.outputs = even_share(weights->outputs, outputs, VECTOR);
    cuts.tiles_per_span = count_of(span, cuts.rows);
    cuts.column_tiles = count_of(length, cuts.columns);
    cuts.output_tiles = count_of(weights->outputs, cuts.outputs);
    return cuts;
}

/* Smaller tiles are slower, so they are taken only to give more workers something to do. */
hd_dnn_cuts hd_dnn_cut(const hd_dnn_convolution *convolution, const hd_dnn_weights *weights,
                       hd_dnn_pass pass)
{
    const hd_dnn_window window = hd_dnn_phase_of(convolution, weights, 0, 0).input;
    if (weights->is_depthwise && weights->channels_last)
        return cut_to(&window, weights, DEPTHWISE_ROWS,
                      HD_DNN_LONGEST_TILE / weights->inputs * weights->inputs, weights->outputs);
    if (weights->is_depthwise)
        return cut_to(&window, weights, ROWS, DEPTHWISE_COLUMNS, weights->outputs);
    for (int64_t rows = ROWS, outputs = OUTPUTS;;) {
        const hd_dnn_cuts cuts = cut_to(&window, weights, rows, COLUMNS, outputs);
        const int64_t tiles =
                          weights->groups * cuts.output_tiles * cuts.spans * cuts.tiles_per_span,
                      pieces = tiles * (pass == HD_DNN_BACKWARD_FILTER
                                            ? cuts.column_tiles
                                            : hd_dnn_phases(convolution, weights));
        if (pieces >= ENOUGH_PARTS ||
            hd_dnn_tile_cost(&cuts, weights) * (double)cuts.column_tiles < 2 * HD_DNN_PART_COST)
            return cuts;
        if (rows > FEWEST_ROWS && rows >= outputs)
            rows /= 2;
        else if (outputs > FEWEST_OUTPUTS)
            outputs /= 2;
        else
            return cuts;
    }
}

hd_dnn_tile hd_dnn_rows_of_tile(const hd_dnn_cuts *cuts, const hd_dnn_window *window, int64_t index)
{
    const int64_t span = window->tensor.size[0] / cuts->spans * hd_dnn_positions(window),
                  first = index % cuts->tiles_per_span * cuts->rows;
    return (hd_dnn_tile){index / cuts->tiles_per_span * span + first,
                         .rows = HD_MAX(HD_MIN(cuts->rows, span - first), 0)};
}

bool hd_dnn_take_buffers(hd_host_run *run, const hd_dnn_cuts *cuts, cudaDataType type,
                         hd_dnn_buffers *buffers)
{
    const size_t input = hd_dnn_tile_bytes(cuts->rows, cuts->columns, type),
                 output = hd_dnn_tile_bytes(cuts->rows, cuts->outputs, type),
                 product = hd_gemm_most_scratch(HD_DNN_LONGEST_TILE, type);
    char *first = hd_part_scratch(run, input + 2 * output + product, 1);
    if (first)
        *buffers = (hd_dnn_buffers){first, first + input, first + input + output,
                                    first + input + 2 * output};
    return first;
}

static hd_gemm_matrix matrix_of(hd_gemm_block block, cudaDataType type)
{
    return (hd_gemm_matrix){block.first, block.leading, .type = type,
                            .transposed = block.transposed};
}

void hd_dnn_multiply(cudaDataType type, hd_gemm_shape size, hd_gemm_block a, hd_gemm_block b,
                     hd_gemm_block to, hd_dnn_blend blend, char *scratch)
{
    const bool swaps = to.transposed;
    const hd_gemm_piece whole = {
        .rows = swaps ? size.n : size.m, .columns = swaps ? size.m : size.n, .depth = size.k};
    const hd_gemm gemm = {
        whole.rows,
        whole.columns,
        whole.depth,
        1,
        .a = matrix_of(swaps ? hd_dnn_transposed(b) : a, type),
        .b = matrix_of(swaps ? hd_dnn_transposed(a) : b, type),
        .sum_type = type,
        .cuts = {.rows = whole.rows, .columns = whole.columns, .depth = whole.depth}};
    const hd_gemm_method method = hd_gemm_choose_method(&gemm);
    hd_gemm_multiply(&gemm, &method, &whole,
                     (hd_gemm_target){(char *)to.first, to.leading, blend.alpha, blend.beta},
                     scratch);
}

#define REAL float
#define NAMED(name) name##_floats
#include "libraries/dnn/tile_loops.h"
#define REAL double
#define NAMED(name) name##_doubles
#include "libraries/dnn/tile_loops.h"

void hd_dnn_add_depthwise(const hd_dnn_depthwise *terms, char *buffer)
{
    const bool is_float = terms->window->type == CUDA_R_32F;
    hd_dnn_visit_tile(terms->window, terms->tile, buffer,
                      terms->window->channels_last
                          ? (is_float ? add_rows_floats : add_rows_doubles)
                          : (is_float ? add_columns_floats : add_columns_doubles),
                      terms);
}

void hd_dnn_fuse(cudaDataType type, const hd_dnn_fusion *fusion, hd_dnn_tile tile,
                 hd_gemm_block sums, double alpha, hd_gemm_block z, const double *bias)
{
    (type == CUDA_R_32F ? fuse_floats : fuse_doubles)(fusion, tile, sums, alpha, z, bias);
}
