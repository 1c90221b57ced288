/* The descriptor of a convolution, and checking it against its tensors. */
#include "libraries/dnn/convolution.h"

#include <limits.h>

enum { MOST_AXES = CUDNN_DIM_MAX - 2 };

typedef struct settings {
    hd_object object;
    int axes; /* 0 until it is set */
    int pad[MOST_AXES], stride[MOST_AXES], dilation[MOST_AXES];
    int more_groups; /* than one */
    cudnnConvolutionMode_t mode;
    cudnnDataType_t computeType;
    cudnnMathType_t math;
} settings;

static const hd_object_type settings_type = {.destroy = hd_handle_free};

HD_DNN_DESCRIPTOR(Convolution, settings, settings_type)

#define FIND(found)  \
    settings *found; \
    HD_DNN_FIND(found, convDesc, settings_type)

static cudnnStatus_t set(const char *name, cudnnConvolutionDescriptor_t convDesc, int arrayLength,
                         const int *padA, const int *filterStrideA, const int *dilationA,
                         cudnnConvolutionMode_t mode, cudnnDataType_t computeType)
{
    FIND(found);
    HD_DNN_NEED(arrayLength > 0 && padA && filterStrideA && dilationA);
    HD_DNN_NEED(mode == CUDNN_CONVOLUTION || mode == CUDNN_CROSS_CORRELATION);
    if (arrayLength > MOST_AXES)
        return hd_dnn_refuse(name, "more than %d dimensions", MOST_AXES);
    for (int i = 0; i < arrayLength; i++)
        HD_DNN_NEED(padA[i] >= 0 && filterStrideA[i] > 0 && dilationA[i] > 0);
    cudaDataType type;
    HD_DNN_TRY(hd_dnn_type_of(name, computeType, &type));
    for (int i = 0; i < arrayLength; i++) {
        found->pad[i] = padA[i];
        found->stride[i] = filterStrideA[i];
        found->dilation[i] = dilationA[i];
    }
    found->axes = arrayLength;
    found->mode = mode;
    found->computeType = computeType;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t convDesc,
                                              int arrayLength, const int *padA,
                                              const int *filterStrideA, const int *dilationA,
                                              cudnnConvolutionMode_t mode,
                                              cudnnDataType_t computeType)
{
    return set(__func__, convDesc, arrayLength, padA, filterStrideA, dilationA, mode, computeType);
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t convDesc, int pad_h,
                                              int pad_w, int u, int v, int dilation_h,
                                              int dilation_w, cudnnConvolutionMode_t mode,
                                              cudnnDataType_t computeType)
{
    return set(__func__, convDesc, 2, (int[]){pad_h, pad_w}, (int[]){u, v},
               (int[]){dilation_h, dilation_w}, mode, computeType);
}

cudnnStatus_t cudnnGetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t convDesc,
                                              int arrayLengthRequested, int *arrayLength, int *padA,
                                              int *strideA, int *dilationA,
                                              cudnnConvolutionMode_t *mode,
                                              cudnnDataType_t *computeType)
{
    const char *name = __func__;
    FIND(found);
    HD_DNN_NEED(arrayLengthRequested >= 0);
    for (int i = 0; i < HD_MIN(arrayLengthRequested, found->axes); i++) {
        HD_DNN_GIVE(padA ? padA + i : NULL, found->pad[i]);
        HD_DNN_GIVE(strideA ? strideA + i : NULL, found->stride[i]);
        HD_DNN_GIVE(dilationA ? dilationA + i : NULL, found->dilation[i]);
    }
    HD_DNN_GIVE(arrayLength, found->axes);
    HD_DNN_GIVE(mode, found->mode);
    HD_DNN_GIVE(computeType, found->computeType);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolution2dDescriptor(cudnnConvolutionDescriptor_t convDesc, int *pad_h,
                                              int *pad_w, int *u, int *v, int *dilation_h,
                                              int *dilation_w, cudnnConvolutionMode_t *mode,
                                              cudnnDataType_t *computeType)
{
    const char *name = __func__;
    FIND(found);
    HD_DNN_GIVE(pad_h, found->pad[0]);
    HD_DNN_GIVE(pad_w, found->pad[1]);
    HD_DNN_GIVE(u, found->stride[0]);
    HD_DNN_GIVE(v, found->stride[1]);
    HD_DNN_GIVE(dilation_h, found->dilation[0]);
    HD_DNN_GIVE(dilation_w, found->dilation[1]);
    HD_DNN_GIVE(mode, found->mode);
    HD_DNN_GIVE(computeType, found->computeType);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t convDesc, int groupCount)
{
    const char *name = __func__;
    FIND(found);
    HD_DNN_NEED(groupCount > 0);
    found->more_groups = groupCount - 1;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionGroupCount(cudnnConvolutionDescriptor_t convDesc, int *groupCount)
{
    const char *name = __func__;
    FIND(found);
    HD_DNN_NEED(groupCount);
    *groupCount = found->more_groups + 1;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t convDesc,
                                          cudnnMathType_t mathType)
{
    const char *name = __func__;
    FIND(found);
    HD_DNN_NEED(mathType <= CUDNN_FMA_MATH);
    found->math = mathType;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionMathType(cudnnConvolutionDescriptor_t convDesc,
                                          cudnnMathType_t *mathType)
{
    const char *name = __func__;
    FIND(found);
    HD_DNN_NEED(mathType);
    *mathType = found->math;
    return CUDNN_STATUS_SUCCESS;
}

/* Fills in x and w as they were described, and y's rank and sizes. */
static cudnnStatus_t find_sizes(const char *name, const settings *found,
                                cudnnTensorDescriptor_t xDesc, cudnnFilterDescriptor_t wDesc,
                                hd_dnn_convolution *convolution)
{
    hd_dnn_tensor *x = &convolution->x, *w = &convolution->w, *y = &convolution->y;
    HD_DNN_TRY(hd_dnn_describe(name, xDesc, x));
    HD_DNN_TRY(hd_dnn_describe_filter(name, wDesc, w));
    convolution->groups = found->more_groups + 1;
    if (!found->axes || x->rank != found->axes + 2 || w->rank != x->rank)
        return hd_dnn_reject(name,
                             "an input and a filter with two dimensions more than the convolution");
    if (x->size[1] != w->size[1] * convolution->groups || w->size[0] % convolution->groups)
        return hd_dnn_reject(name, "the filter's input channels in each group of the input, and a "
                                   "multiple of the groups as its outputs");
    *y = *x;
    y->size[1] = w->size[0];
    for (int i = 0; i < found->axes; i++) {
        const int64_t room = x->size[2 + i] + 2 * (int64_t)found->pad[i] -
                             (w->size[2 + i] - 1) * found->dilation[i] - 1;
        if (room < 0 || room / found->stride[i] >= INT_MAX)
            return hd_dnn_reject(
                name, "a dilated filter that fits in the padded input, at fewer than 2^31 places");
        y->size[2 + i] = room / found->stride[i] + 1;
    }
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t give_sizes(const char *name, cudnnConvolutionDescriptor_t convDesc,
                                cudnnTensorDescriptor_t xDesc, cudnnFilterDescriptor_t wDesc,
                                int nbDims, int *outputDimA)
{
    FIND(found);
    hd_dnn_convolution convolution;
    HD_DNN_TRY(find_sizes(name, found, xDesc, wDesc, &convolution));
    HD_DNN_NEED(outputDimA && nbDims == convolution.x.rank);
    for (int i = 0; i < nbDims; i++)
        outputDimA[i] = (int)convolution.y.size[i];
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionNdForwardOutputDim(cudnnConvolutionDescriptor_t convDesc,
                                                    cudnnTensorDescriptor_t xDesc,
                                                    cudnnFilterDescriptor_t wDesc, int nbDims,
                                                    int *outputDimA)
{
    return give_sizes(__func__, convDesc, xDesc, wDesc, nbDims, outputDimA);
}

cudnnStatus_t cudnnGetConvolution2dForwardOutputDim(cudnnConvolutionDescriptor_t convDesc,
                                                    cudnnTensorDescriptor_t xDesc,
                                                    cudnnFilterDescriptor_t wDesc, int *n, int *c,
                                                    int *h, int *w)
{
    const char *name = __func__;
    int sizes[4] = {0};
    HD_DNN_NEED(n && c && h && w);
    HD_DNN_TRY(give_sizes(name, convDesc, xDesc, wDesc, 4, sizes));
    *n = sizes[0];
    *c = sizes[1];
    *h = sizes[2];
    *w = sizes[3];
    return CUDNN_STATUS_SUCCESS;
}

hd_dnn_tensor hd_dnn_with_axes(const hd_dnn_convolution *convolution, const hd_dnn_tensor *tensor)
{
    hd_dnn_tensor result = *tensor;
    result.rank = 2 + HD_DNN_AXES;
    for (int i = 0; i < HD_DNN_AXES; i++) {
        const int described = convolution->described_as[i];
        result.size[2 + i] = described ? tensor->size[described] : 1;
        result.stride[2 + i] = described ? tensor->stride[described] : 1;
    }
    return result;
}

cudnnStatus_t hd_dnn_describe_convolution(const char *name, cudnnTensorDescriptor_t xDesc,
                                          cudnnFilterDescriptor_t wDesc,
                                          cudnnConvolutionDescriptor_t convDesc,
                                          cudnnTensorDescriptor_t yDesc,
                                          hd_dnn_convolution *convolution)
{
    FIND(found);
    hd_dnn_tensor *x = &convolution->x, *w = &convolution->w, y;
    *convolution =
        (hd_dnn_convolution){.flips = found->mode == CUDNN_CONVOLUTION, .math = found->math};
    HD_DNN_TRY(find_sizes(name, found, xDesc, wDesc, convolution));
    HD_DNN_TRY(hd_dnn_describe(name, yDesc, &y));
    if (y.rank != x->rank || !hd_dnn_same_sizes(&y, &convolution->y))
        return hd_dnn_reject(
            name, "an output of the sizes that cudnnGetConvolutionNdForwardOutputDim gives");
    if (w->type != x->type || y.type != x->type)
        return hd_dnn_reject(name, "an input, a filter and an output of one type");
    if ((x->type == CUDA_R_64F) != (found->computeType == CUDNN_DATA_DOUBLE))
        return hd_dnn_refuse(name,
                             "a computeType of double for other tensors, or another for doubles");
    if (found->axes > HD_DNN_AXES)
        return hd_dnn_refuse(name, "convolutions of more than %d dimensions", HD_DNN_AXES);
    if (hd_dnn_count(w, 1, w->rank) > HD_GEMM_LONGEST ||
        w->size[0] / convolution->groups * hd_dnn_count(w, 2, w->rank) > HD_GEMM_LONGEST)
        return hd_dnn_refuse(name, "a filter with more than %d weights for one channel",
                             HD_GEMM_LONGEST);
    convolution->type = x->type == CUDA_R_64F ? CUDA_R_64F : CUDA_R_32F;
    /* cuDNN has no convolution that sums in bfloat16. PyTorch asks for one, with doubles. */
    convolution->factor_type =
        found->computeType == CUDNN_DATA_BFLOAT16 ? CUDA_R_64F : convolution->type;

    /* Tiles are copied along the last axis, so one with nothing along it is left out. */
    int filled = HD_DNN_AXES;
    for (int i = found->axes - 1; i >= 0; i--) {
        if (x->size[2 + i] == 1 && w->size[2 + i] == 1 && !found->pad[i])
            continue;
        convolution->described_as[--filled] = 2 + i;
        convolution->axis[filled] = (hd_dnn_axis){y.size[2 + i], w->size[2 + i], -found->pad[i],
                                                  found->stride[i], found->dilation[i]};
    }
    while (filled)
        convolution->axis[--filled] = (hd_dnn_axis){1, 1, 0, 1, 1};
    *x = hd_dnn_with_axes(convolution, x);
    *w = hd_dnn_with_axes(convolution, w);
    convolution->y = hd_dnn_with_axes(convolution, &y);
    return CUDNN_STATUS_SUCCESS;
}
