/* The spatial transformer. A *grid* has a point (x, y) for each place of each output image. From -1
 * to 1, a coordinate goes from the middle of the input's first pixel to the middle of its last. */
#ifndef HD_LIBRARIES_DNN_TRANSFORMER_H
#define HD_LIBRARIES_DNN_TRANSFORMER_H

#include "libraries/dnn/tensor.h"

/* The sizes of the output. */
typedef struct hd_transformer {
    cudaDataType type;
    int64_t images, channels, height, width;
} hd_transformer;

cudnnStatus_t hd_describe_transformer(const char *name, cudnnSpatialTransformerDescriptor_t stDesc,
                                      hd_transformer *transformer);

/* `each` consecutive elements for each image, as one axis. */
hd_dnn_tensor hd_transformer_array(const hd_transformer *transformer, const void *address,
                                   int64_t each);

#endif
