/* The arithmetic of a convolution's tiles, in floats or doubles, and the choice of their sizes. */
#ifndef HD_LIBRARIES_DNN_TILES_H
#define HD_LIBRARIES_DNN_TILES_H

#include "libraries/dnn/weights.h"

/* The sizes of whole tiles, which the problem alone decides. */
typedef struct hd_dnn_cuts {
    int64_t rows, columns, outputs;
    /* The rows are cut a span at a time. Large images are a span each, since a tile that is in one
     * image can often be used in place. */
    int64_t spans, tiles_per_span;
    int64_t column_tiles, output_tiles;
} hd_dnn_cuts;

hd_dnn_cuts hd_dnn_cut(const hd_dnn_convolution *convolution, const hd_dnn_weights *weights,
                       hd_dnn_pass pass);

/* Roughly, in multiply-adds: of one tile, and of the least that is worth another worker's while. */
double hd_dnn_tile_cost(const hd_dnn_cuts *cuts, const hd_dnn_weights *weights);
enum { HD_DNN_PART_COST = 1 << 20 };

/* With no columns. In a phase that has fewer positions than the first, it may have no rows. */
hd_dnn_tile hd_dnn_rows_of_tile(const hd_dnn_cuts *cuts, const hd_dnn_window *window,
                                int64_t index);

/* A worker's memory for a tile of the input, two of the output, and multiplying. */
typedef struct hd_dnn_buffers {
    char *input, *output, *addend, *product;
} hd_dnn_buffers;

bool hd_dnn_take_buffers(hd_host_run *run, const hd_dnn_cuts *cuts, cudaDataType type,
                         hd_dnn_buffers *buffers);

static inline hd_gemm_block hd_dnn_transposed(hd_gemm_block block)
{
    block.transposed = !block.transposed;
    return block;
}

/* to = alpha a b + beta to. It may be transposed too. */
void hd_dnn_multiply(cudaDataType type, hd_gemm_shape size, hd_gemm_block a, hd_gemm_block b,
                     hd_gemm_block to, hd_dnn_blend blend, char *scratch);

/* A tile's terms in a depthwise convolution. `weights` is the whole row. `output` has the tile's
 * rows and every channel, and lies as the window's tiles do. */
typedef struct hd_dnn_depthwise {
    const hd_dnn_window *window;
    hd_dnn_tile tile;
    char *weights;
    hd_gemm_block output;
    bool adds_to_weights; /* and not to the output */
} hd_dnn_depthwise;

void hd_dnn_add_depthwise(const hd_dnn_depthwise *terms, char *buffer);

/* Applies a fusion to `sums`. `z` may be absent. `bias` has the tile's channels. */
void hd_dnn_fuse(cudaDataType type, const hd_dnn_fusion *fusion, hd_dnn_tile tile,
                 hd_gemm_block sums, double alpha, hd_gemm_block z, const double *bias);

#endif
