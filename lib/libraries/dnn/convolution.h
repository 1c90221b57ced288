/* A convolution whose arguments have been checked, and the host kernels that compute it. */
#ifndef HD_LIBRARIES_DNN_CONVOLUTION_H
#define HD_LIBRARIES_DNN_CONVOLUTION_H

#include "libraries/dnn/window.h"

/* Which of its three tensors is computed from the other two. */
typedef enum hd_dnn_pass {
    HD_DNN_FORWARD,
    HD_DNN_BACKWARD_DATA,
    HD_DNN_BACKWARD_FILTER
} hd_dnn_pass;

typedef struct hd_dnn_convolution {
    /* Each stands for its gradient too, and has HD_DNN_AXES of space. */
    hd_dnn_tensor x, w, y;
    /* Of the filter over x, with a position for each element of y. */
    hd_dnn_axis axis[HD_DNN_AXES];
    int described_as[HD_DNN_AXES]; /* which of the descriptors' axes; 0 for one that is added */
    int64_t groups;
    bool flips;        /* the filter, as CUDNN_CONVOLUTION does */
    cudaDataType type; /* of the sums: floats or doubles */
    cudaDataType factor_type;
    cudnnMathType_t math;
} hd_dnn_convolution;

/* Checks the descriptors against each other, and leaves the addresses null. */
cudnnStatus_t hd_dnn_describe_convolution(const char *name, cudnnTensorDescriptor_t xDesc,
                                          cudnnFilterDescriptor_t wDesc,
                                          cudnnConvolutionDescriptor_t convDesc,
                                          cudnnTensorDescriptor_t yDesc,
                                          hd_dnn_convolution *convolution);

/* A tensor as the program described it, with its axes where the convolution has them. */
hd_dnn_tensor hd_dnn_with_axes(const hd_dnn_convolution *convolution, const hd_dnn_tensor *tensor);

/* Rejects a number that is none of the pass's algorithms. All of those are the same here. */
cudnnStatus_t hd_dnn_check_algorithm(const char *name, hd_dnn_pass pass, int algo);

static inline double hd_dnn_convolution_flops(const hd_dnn_convolution *convolution)
{
    return 2 * (double)hd_dnn_count(&convolution->y, 0, CUDNN_DIM_MAX) *
           (double)hd_dnn_count(&convolution->w, 1, CUDNN_DIM_MAX);
}

/* What cudnnConvolutionBiasActivationForward adds to each result, and then does to it. */
typedef struct hd_dnn_fusion {
    hd_dnn_tensor z, bias;
    double z_factor; /* z is not read if this is 0 */
    bool rectifies, keeps_nan;
} hd_dnn_fusion;

/* Either pass but the filter's. `fusion` may be null. */
cudnnStatus_t hd_dnn_convolve(const hd_dnn_caller *caller, const hd_dnn_convolution *convolution,
                              hd_dnn_pass pass, hd_dnn_blend blend, const hd_dnn_fusion *fusion);

cudnnStatus_t hd_dnn_filter_gradient(const hd_dnn_caller *caller,
                                     const hd_dnn_convolution *convolution, hd_dnn_blend blend);

#endif
