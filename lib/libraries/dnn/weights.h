/* A convolution's filter as the matrix that multiplies a window's.
 *
 * Each group has a *row* of weights for each of its outputs, in the order of the window's columns.
 * A depthwise convolution is the exception. Many of its groups are taken as one, with a single row,
 * and each channel's columns go only to that channel's output.
 *
 * Backward, the elements of x fall into *phases* by their remainders modulo the steps. A phase
 * meets only some of the taps, and is a plain convolution of y with those. A row then has one
 * phase's weights after another. */
#ifndef HD_LIBRARIES_DNN_WEIGHTS_H
#define HD_LIBRARIES_DNN_WEIGHTS_H

#include "libraries/dnn/convolution.h"

typedef struct hd_dnn_weights {
    int64_t groups;
    int64_t inputs, outputs, rows; /* of each group */
    int64_t length;                /* of a row */
    bool is_depthwise, is_backward;
    bool channels_last; /* the window's */
} hd_dnn_weights;

hd_dnn_weights hd_dnn_arrange_weights(const hd_dnn_convolution *convolution, hd_dnn_pass pass);

/* Whether the filter holds just these rows, one after another. */
bool hd_dnn_weights_are_in_place(const hd_dnn_convolution *convolution,
                                 const hd_dnn_weights *weights);

/* Copying rows is a step of its own. These return its parts, and do one of them. The first copies
 * to `rows`. The second stores a forward pass's rows in the filter, once it has added `slices` sets
 * of them together, in order. */
uint64_t hd_dnn_weight_parts(const hd_dnn_weights *weights);
void hd_dnn_load_weights(hd_host_run *run, const hd_dnn_convolution *convolution,
                         const hd_dnn_weights *weights, uint64_t part, char *rows);
void hd_dnn_store_weights(hd_host_run *run, const hd_dnn_convolution *convolution,
                          const hd_dnn_weights *weights, uint64_t part, char *rows, int64_t slices,
                          hd_dnn_blend blend);

/* What a pass multiplies by the weights from `first` in each row, and where that goes. */
typedef struct hd_dnn_phase {
    hd_dnn_window input, output;
    int64_t first;
} hd_dnn_phase;

/* Forward there is one. None has more positions than the first. */
int64_t hd_dnn_phases(const hd_dnn_convolution *convolution, const hd_dnn_weights *weights);
hd_dnn_phase hd_dnn_phase_of(const hd_dnn_convolution *convolution, const hd_dnn_weights *weights,
                             int64_t phase, int64_t group);

#endif
