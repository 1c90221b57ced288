/* A tensor seen as the matrix that a convolution multiplies.
 *
 * A filter's *taps* are laid over the tensor at each *position* of a grid, in each image. The
 * matrix has a row for each position, and a column for each tap of each channel. What lies outside
 * the tensor is 0. With one tap, this is the tensor itself, or every so many of its elements. Only
 * a *tile* of the matrix is ever written out. */
#ifndef HD_LIBRARIES_DNN_WINDOW_H
#define HD_LIBRARIES_DNN_WINDOW_H

#include "libraries/algebra/gemm_call.h"
#include "libraries/dnn/tensor.h"

/* Space always has this many axes, and a tile at most this many rows and columns. */
enum { HD_DNN_AXES = 3, HD_DNN_LONGEST_TILE = 512 };

/* At position p, tap t lies over element origin + p step + t spacing. */
typedef struct hd_dnn_axis {
    int64_t positions, taps, origin, step, spacing;
} hd_dnn_axis;

typedef struct hd_dnn_window {
    hd_dnn_tensor tensor;
    hd_dnn_axis axis[HD_DNN_AXES];
    cudaDataType type; /* of a tile: floats or doubles */
    /* If so, a tile is row-major and its columns take the channels of one tap after another.
     * Otherwise it is column-major and they take the taps of one channel after another. */
    bool channels_last;
} hd_dnn_window;

typedef struct hd_dnn_tile {
    int64_t row, rows, column, columns;
} hd_dnn_tile;

/* Whether a tensor's tiles are quicker to make with `channels_last`. */
bool hd_dnn_prefers_channels_last(const hd_dnn_tensor *tensor);

/* With one tap, at each of the tensor's elements. */
hd_dnn_window hd_dnn_plain_window(const hd_dnn_tensor *tensor, cudaDataType type,
                                  bool channels_last);

/* Leaves it only the `index`th run of `channels`. */
void hd_dnn_take_group(hd_dnn_window *window, int64_t index, int64_t channels);

static inline int64_t hd_dnn_positions(const hd_dnn_window *window)
{
    return window->axis[0].positions * window->axis[1].positions * window->axis[2].positions;
}

static inline int64_t hd_dnn_taps(const hd_dnn_window *window)
{
    return window->axis[0].taps * window->axis[1].taps * window->axis[2].taps;
}

/* The bytes that a tile of up to that size needs, which keep what follows aligned. */
size_t hd_dnn_tile_bytes(int64_t rows, int64_t columns, cudaDataType type);

/* How a tile is laid out in such a buffer. */
hd_gemm_block hd_dnn_tile_buffer(const hd_dnn_window *window, hd_dnn_tile tile, const char *buffer);

/* Where the tensor holds the tile as it is. If it does not, `first` is null. */
hd_gemm_block hd_dnn_tile_in_place(const hd_dnn_window *window, hd_dnn_tile tile);

/* The tile, in place or else in the buffer. */
hd_gemm_block hd_dnn_get_tile(const hd_dnn_window *window, hd_dnn_tile tile, char *buffer);

/* Shows a visitor the tile, or, where that saves writing it out, pieces that hold all of it but its
 * padding. They come in a fixed order. */
typedef void hd_dnn_visitor(const void *context, hd_dnn_tile piece, hd_gemm_block elements);
void hd_dnn_visit_tile(const hd_dnn_window *window, hd_dnn_tile tile, char *buffer,
                       hd_dnn_visitor *visit, const void *context);

/* For a window with one tap, all inside its tensor. */
void hd_dnn_put_tile(const hd_dnn_window *window, hd_dnn_tile tile, hd_gemm_block from,
                     hd_dnn_blend blend);

#endif
