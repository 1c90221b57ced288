/* The calls that compute a convolution or its gradients. None uses the program's workspace. */
#include "libraries/dnn/activation.h"
#include "libraries/dnn/convolution.h"

static cudnnStatus_t place(const char *name, hd_dnn_convolution *convolution, hd_dnn_pass pass,
                           const void *x, const void *w, const void *y)
{
    HD_DNN_NEED(x && w && y);
    if (pass != HD_DNN_BACKWARD_FILTER &&
        hd_dnn_overlaps_itself(pass == HD_DNN_FORWARD ? &convolution->y : &convolution->x))
        return hd_dnn_refuse(name, "an output whose dimensions overlap");
    convolution->x.address = (char *)x;
    convolution->w.address = (char *)w;
    convolution->y.address = (char *)y;
    return CUDNN_STATUS_SUCCESS;
}

/* Declares `caller`, `convolution` and `blend`. */
#define CHECK(pass, x, w, y, alpha, beta)                                                      \
    HD_DNN_UNUSED(workSpace, workSpaceSizeInBytes);                                            \
    HD_DNN_ENTER(handle);                                                                      \
    hd_dnn_convolution convolution;                                                            \
    hd_dnn_blend blend;                                                                        \
    HD_DNN_TRY(                                                                                \
        hd_dnn_describe_convolution(name, x##Desc, w##Desc, convDesc, y##Desc, &convolution)); \
    HD_DNN_TRY(place(name, &convolution, pass, x, w, y));                                      \
    HD_DNN_TRY(hd_dnn_check_algorithm(name, pass, (int)algo));                                 \
    HD_DNN_TRY(hd_dnn_take_blend(name, alpha, beta, convolution.factor_type, &blend))

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void *alpha,
                                      cudnnTensorDescriptor_t xDesc, const void *x,
                                      cudnnFilterDescriptor_t wDesc, const void *w,
                                      cudnnConvolutionDescriptor_t convDesc,
                                      cudnnConvolutionFwdAlgo_t algo, void *workSpace,
                                      size_t workSpaceSizeInBytes, const void *beta,
                                      cudnnTensorDescriptor_t yDesc, void *y)
{
    CHECK(HD_DNN_FORWARD, x, w, y, alpha, beta);
    return hd_dnn_convolve(&caller, &convolution, HD_DNN_FORWARD, blend, NULL);
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void *alpha,
                                           cudnnFilterDescriptor_t wDesc, const void *w,
                                           cudnnTensorDescriptor_t dyDesc, const void *dy,
                                           cudnnConvolutionDescriptor_t convDesc,
                                           cudnnConvolutionBwdDataAlgo_t algo, void *workSpace,
                                           size_t workSpaceSizeInBytes, const void *beta,
                                           cudnnTensorDescriptor_t dxDesc, void *dx)
{
    CHECK(HD_DNN_BACKWARD_DATA, dx, w, dy, alpha, beta);
    return hd_dnn_convolve(&caller, &convolution, HD_DNN_BACKWARD_DATA, blend, NULL);
}

cudnnStatus_t cudnnConvolutionBackwardFilter(cudnnHandle_t handle, const void *alpha,
                                             cudnnTensorDescriptor_t xDesc, const void *x,
                                             cudnnTensorDescriptor_t dyDesc, const void *dy,
                                             cudnnConvolutionDescriptor_t convDesc,
                                             cudnnConvolutionBwdFilterAlgo_t algo, void *workSpace,
                                             size_t workSpaceSizeInBytes, const void *beta,
                                             cudnnFilterDescriptor_t dwDesc, void *dw)
{
    CHECK(HD_DNN_BACKWARD_FILTER, x, dw, dy, alpha, beta);
    return hd_dnn_filter_gradient(&caller, &convolution, blend);
}

cudnnStatus_t cudnnConvolutionBiasActivationForward(
    cudnnHandle_t handle, const void *alpha1, cudnnTensorDescriptor_t xDesc, const void *x,
    cudnnFilterDescriptor_t wDesc, const void *w, cudnnConvolutionDescriptor_t convDesc,
    cudnnConvolutionFwdAlgo_t algo, void *workSpace, size_t workSpaceSizeInBytes,
    const void *alpha2, cudnnTensorDescriptor_t zDesc, const void *z,
    cudnnTensorDescriptor_t biasDesc, const void *bias, cudnnActivationDescriptor_t activationDesc,
    cudnnTensorDescriptor_t yDesc, void *y)
{
    CHECK(HD_DNN_FORWARD, x, w, y, alpha1, alpha2);
    hd_dnn_fusion fusion = {.z_factor = blend.beta};
    hd_dnn_tensor described_y, described_z;
    HD_DNN_TRY(hd_dnn_describe(name, yDesc, &described_y));
    HD_DNN_TRY(hd_dnn_input(name, zDesc, z, &described_z));
    HD_DNN_TRY(hd_dnn_input(name, biasDesc, bias, &fusion.bias));
    if (described_z.type != described_y.type || !hd_dnn_same_sizes(&described_z, &described_y))
        return hd_dnn_reject(name, "a z with y's sizes and type");
    if (fusion.bias.size[1] != described_y.size[1] ||
        hd_dnn_count(&fusion.bias, 0, CUDNN_DIM_MAX) != fusion.bias.size[1])
        return hd_dnn_reject(name, "a bias with one element for each of y's channels");
    fusion.z = hd_dnn_with_axes(&convolution, &described_z);

    hd_dnn_activation activation;
    HD_DNN_TRY(hd_dnn_describe_activation(name, activationDesc, &activation));
    if (activation.mode != CUDNN_ACTIVATION_RELU && activation.mode != CUDNN_ACTIVATION_IDENTITY)
        return hd_dnn_refuse(name, "an activation other than RELU and IDENTITY");
    fusion.rectifies = activation.mode == CUDNN_ACTIVATION_RELU;
    fusion.keeps_nan = activation.nans == CUDNN_PROPAGATE_NAN;
    return hd_dnn_convolve(&caller, &convolution, HD_DNN_FORWARD, blend, &fusion);
}
