/* A tensor as a host kernel sees it: a copy of its descriptor, with its address. Sizes, strides and
 * offsets count elements. Its descriptor's checks keep all their products far from overflow. */
#ifndef HD_LIBRARIES_DNN_TENSOR_H
#define HD_LIBRARIES_DNN_TENSOR_H

#include "libraries/common/elements.h"
#include "libraries/dnn/call.h"

typedef struct hd_dnn_tensor {
    char *address;
    cudaDataType type; /* CUDA_R_32F, 64F, 16F or 16BF */
    int rank;
    /* Batch, channels, then space. Past the rank, each size is 1. */
    int64_t size[CUDNN_DIM_MAX], stride[CUDNN_DIM_MAX];
} hd_dnn_tensor;

/* In descriptors.c. Each rejects a descriptor that has not been set, and refuses other types. */

cudnnStatus_t hd_dnn_type_of(const char *name, cudnnDataType_t dataType, cudaDataType *type);
/* These leave the address null. */
cudnnStatus_t hd_dnn_describe(const char *name, cudnnTensorDescriptor_t descriptor,
                              hd_dnn_tensor *tensor);
cudnnStatus_t hd_dnn_describe_filter(const char *name, cudnnFilterDescriptor_t descriptor,
                                     hd_dnn_tensor *tensor);
/* These reject a null address. An output's elements must not overlap each other. */
cudnnStatus_t hd_dnn_input(const char *name, cudnnTensorDescriptor_t descriptor,
                           const void *address, hd_dnn_tensor *tensor);
cudnnStatus_t hd_dnn_output(const char *name, cudnnTensorDescriptor_t descriptor, void *address,
                            hd_dnn_tensor *tensor);

/* Leaves a tensor's descriptor as it was before it was set. */
cudnnStatus_t hd_dnn_clear_descriptor(const char *name, cudnnTensorDescriptor_t descriptor);

/* How many elements the axes from `first` to before `end` have together. */
static inline int64_t hd_dnn_count(const hd_dnn_tensor *tensor, int first, int end)
{
    int64_t count = 1;
    for (int axis = first; axis < end; axis++)
        count *= tensor->size[axis];
    return count;
}

/* The offset of the element at `index` among those axes, of which the last changes fastest. */
static inline int64_t hd_dnn_offset(const hd_dnn_tensor *tensor, int first, int end, int64_t index)
{
    int64_t offset = 0;
    for (int axis = end - 1; axis >= first && index; index /= tensor->size[axis--])
        offset += index % tensor->size[axis] * tensor->stride[axis];
    return offset;
}

bool hd_dnn_same_sizes(const hd_dnn_tensor *a, const hd_dnn_tensor *b);
bool hd_dnn_overlaps_itself(const hd_dnn_tensor *tensor);

/* Gives tensors of the same sizes as few axes as they can all have, but at least one, in the order
 * of the first one's strides. The last axis then has its closest elements. */
void hd_dnn_join_axes(hd_dnn_tensor *const *tensors, int count);

/* Names its elements, but not the gaps between them, as hd_host_reads or hd_host_writes would. */
bool hd_dnn_declare(hd_host_run *run, const hd_dnn_tensor *tensor, bool writes);

/* A factor on the host, such as alpha: a double for tensors of doubles, and otherwise a float. */
double hd_dnn_factor(const void *factor, cudaDataType type);

/* result = alpha value + beta result. The old result is not read if beta is 0. */
typedef struct hd_dnn_blend {
    double alpha, beta;
} hd_dnn_blend;
#define HD_DNN_REPLACE ((hd_dnn_blend){1, 0})

/* Rejects null factors. */
cudnnStatus_t hd_dnn_take_blend(const char *name, const void *alpha, const void *beta,
                                cudaDataType type, hd_dnn_blend *blend);

/* `count` elements from `offset`, each `stride` after the one before. */
typedef struct hd_dnn_line {
    int64_t offset, stride, count;
} hd_dnn_line;

/* Between a line of any length and consecutive values. A stride of 0 may be loaded. */
void hd_dnn_load(const hd_dnn_tensor *tensor, hd_dnn_line line, double *to);
void hd_dnn_load_floats(const hd_dnn_tensor *tensor, hd_dnn_line line, float *to);
void hd_dnn_store(const hd_dnn_tensor *tensor, hd_dnn_line line, const double *from,
                  hd_dnn_blend blend);
void hd_dnn_store_floats(const hd_dnn_tensor *tensor, hd_dnn_line line, const float *from,
                         hd_dnn_blend blend);

#endif
