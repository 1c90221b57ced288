/* Pooling. The tables' rows are the places, and their columns the channels of every image. */
#ifndef HD_LIBRARIES_DNN_POOLING_H
#define HD_LIBRARIES_DNN_POOLING_H

#include "libraries/dnn/table.h"

enum { HD_POOLING_AXES = 3 };

typedef struct hd_pooling_axis {
    int64_t window, padding, stride, inputs, outputs;
} hd_pooling_axis;

typedef struct hd_pooling {
    cudnnPoolingMode_t mode;
    cudnnNanPropagation_t nans;
    hd_pooling_axis axes[HD_POOLING_AXES]; /* spare ones come last */
    hd_dnn_table x, y, dx;                 /* going backward, y is dy */
    hd_dnn_blend blend;
    bool is_backward;
} hd_pooling;

cudnnStatus_t hd_pooling_launch(const hd_dnn_caller *caller, const hd_pooling *pooling);

#endif
