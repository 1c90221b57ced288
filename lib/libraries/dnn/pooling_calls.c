#include "libraries/dnn/pooling.h"

#include <limits.h>

typedef struct pooling_descriptor {
    hd_object object;
    cudnnPoolingMode_t mode;
    cudnnNanPropagation_t nans;
    int rank; /* 0 until it is set */
    int window[HD_POOLING_AXES], padding[HD_POOLING_AXES], stride[HD_POOLING_AXES];
} pooling_descriptor;

static const hd_object_type pooling_type = {.destroy = hd_handle_free};

HD_DNN_DESCRIPTOR(Pooling, pooling_descriptor, pooling_type)

static cudnnStatus_t set(const char *name, cudnnPoolingDescriptor_t poolingDesc,
                         cudnnPoolingMode_t mode, cudnnNanPropagation_t maxpoolingNanOpt,
                         int nbDims, const int *window, const int *padding, const int *stride)
{
    pooling_descriptor *found;
    HD_DNN_FIND(found, poolingDesc, pooling_type);
    HD_DNN_NEED(mode <= CUDNN_POOLING_MAX_DETERMINISTIC && maxpoolingNanOpt <= CUDNN_PROPAGATE_NAN);
    HD_DNN_NEED(nbDims > 0 && window && padding && stride);
    if (nbDims > HD_POOLING_AXES)
        return hd_dnn_refuse(name, "windows of more than three dimensions");
    for (int i = 0; i < nbDims; i++)
        HD_DNN_NEED(window[i] > 0 && padding[i] >= 0 && stride[i] > 0);
    found->mode = mode;
    found->nans = maxpoolingNanOpt;
    found->rank = nbDims;
    for (int i = 0; i < nbDims; i++) {
        found->window[i] = window[i];
        found->padding[i] = padding[i];
        found->stride[i] = stride[i];
    }
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetPooling2dDescriptor(cudnnPoolingDescriptor_t poolingDesc,
                                          cudnnPoolingMode_t mode,
                                          cudnnNanPropagation_t maxpoolingNanOpt, int windowHeight,
                                          int windowWidth, int verticalPadding,
                                          int horizontalPadding, int verticalStride,
                                          int horizontalStride)
{
    return set(__func__, poolingDesc, mode, maxpoolingNanOpt, 2, (int[]){windowHeight, windowWidth},
               (int[]){verticalPadding, horizontalPadding},
               (int[]){verticalStride, horizontalStride});
}

cudnnStatus_t cudnnSetPoolingNdDescriptor(cudnnPoolingDescriptor_t poolingDesc,
                                          cudnnPoolingMode_t mode,
                                          cudnnNanPropagation_t maxpoolingNanOpt, int nbDims,
                                          const int *windowDimA, const int *paddingA,
                                          const int *strideA)
{
    return set(__func__, poolingDesc, mode, maxpoolingNanOpt, nbDims, windowDimA, paddingA,
               strideA);
}

cudnnStatus_t cudnnGetPooling2dDescriptor(cudnnPoolingDescriptor_t poolingDesc,
                                          cudnnPoolingMode_t *mode,
                                          cudnnNanPropagation_t *maxpoolingNanOpt,
                                          int *windowHeight, int *windowWidth, int *verticalPadding,
                                          int *horizontalPadding, int *verticalStride,
                                          int *horizontalStride)
{
    const char *name = __func__;
    const pooling_descriptor *found;
    HD_DNN_FIND(found, poolingDesc, pooling_type);
    if (found->rank != 2)
        return hd_dnn_reject(name, "a poolingDesc of two dimensions");
    HD_DNN_GIVE(mode, found->mode);
    HD_DNN_GIVE(maxpoolingNanOpt, found->nans);
    HD_DNN_GIVE(windowHeight, found->window[0]);
    HD_DNN_GIVE(windowWidth, found->window[1]);
    HD_DNN_GIVE(verticalPadding, found->padding[0]);
    HD_DNN_GIVE(horizontalPadding, found->padding[1]);
    HD_DNN_GIVE(verticalStride, found->stride[0]);
    HD_DNN_GIVE(horizontalStride, found->stride[1]);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetPoolingNdDescriptor(cudnnPoolingDescriptor_t poolingDesc, int nbDimsRequested,
                                          cudnnPoolingMode_t *mode,
                                          cudnnNanPropagation_t *maxpoolingNanOpt, int *nbDims,
                                          int *windowDimA, int *paddingA, int *strideA)
{
    const char *name = __func__;
    const pooling_descriptor *found;
    HD_DNN_FIND(found, poolingDesc, pooling_type);
    HD_DNN_NEED(nbDimsRequested <= 0 || (windowDimA && paddingA && strideA));
    HD_DNN_GIVE(mode, found->mode);
    HD_DNN_GIVE(maxpoolingNanOpt, found->nans);
    HD_DNN_GIVE(nbDims, found->rank);
    for (int i = 0; i < HD_MIN(nbDimsRequested, found->rank); i++) {
        windowDimA[i] = found->window[i];
        paddingA[i] = found->padding[i];
        strideA[i] = found->stride[i];
    }
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t find(const char *name, cudnnPoolingDescriptor_t poolingDesc,
                          const hd_dnn_tensor *x, const pooling_descriptor **found)
{
    HD_DNN_FIND(*found, poolingDesc, pooling_type);
    if (!(*found)->rank || (*found)->rank + 2 != x->rank)
        return hd_dnn_reject(name, "a poolingDesc with two dimensions fewer than the tensors");
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t find_sizes(const char *name, cudnnPoolingDescriptor_t poolingDesc,
                                cudnnTensorDescriptor_t inputTensorDesc, int nbDims, int *sizes)
{
    hd_dnn_tensor x;
    const pooling_descriptor *found;
    HD_DNN_TRY(hd_dnn_describe(name, inputTensorDesc, &x));
    HD_DNN_TRY(find(name, poolingDesc, &x, &found));
    if (nbDims != x.rank || !sizes)
        return hd_dnn_reject(name, "room for as many sizes as the input has");
    for (int i = 0; i < found->rank; i++) {
        const int64_t padded = x.size[i + 2] + 2 * (int64_t)found->padding[i];
        if (padded < found->window[i] || padded > INT_MAX)
            return hd_dnn_reject(name, "a window that fits in the padded input");
        x.size[i + 2] = (padded - found->window[i]) / found->stride[i] + 1;
    }
    for (int i = 0; i < nbDims; i++)
        sizes[i] = (int)x.size[i];
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetPoolingNdForwardOutputDim(cudnnPoolingDescriptor_t poolingDesc,
                                                cudnnTensorDescriptor_t inputTensorDesc, int nbDims,
                                                int *outputTensorDimA)
{
    return find_sizes(__func__, poolingDesc, inputTensorDesc, nbDims, outputTensorDimA);
}

cudnnStatus_t cudnnGetPooling2dForwardOutputDim(cudnnPoolingDescriptor_t poolingDesc,
                                                cudnnTensorDescriptor_t inputTensorDesc, int *n,
                                                int *c, int *h, int *w)
{
    int sizes[4] = {0};
    HD_DNN_TRY(find_sizes(__func__, poolingDesc, inputTensorDesc, 4, sizes));
    HD_DNN_GIVE(n, sizes[0]);
    HD_DNN_GIVE(c, sizes[1]);
    HD_DNN_GIVE(h, sizes[2]);
    HD_DNN_GIVE(w, sizes[3]);
    return CUDNN_STATUS_SUCCESS;
}

/* The output's sizes are the program's to choose. Caffe's, for one, are rounded up. */
static cudnnStatus_t prepare(const char *name, cudnnPoolingDescriptor_t poolingDesc,
                             cudnnTensorDescriptor_t xDesc, cudnnTensorDescriptor_t yDesc,
                             hd_dnn_form *of_x, hd_dnn_form *of_y, hd_pooling *pooling)
{
    const unsigned space = HD_DNN_ALL_AXES - HD_DNN_BATCH - HD_DNN_CHANNELS;
    const hd_dnn_tensor *x = &of_x->leader, *y = &of_y->leader;
    const pooling_descriptor *found;
    HD_DNN_TRY(hd_dnn_lead_in_order(of_x, name, xDesc, space));
    HD_DNN_TRY(hd_dnn_lead_in_order(of_y, name, yDesc, space));
    HD_DNN_TRY(find(name, poolingDesc, x, &found));
    if (x->rank != y->rank || x->size[0] != y->size[0] || x->size[1] != y->size[1] ||
        x->type != y->type)
        return hd_dnn_reject(name, "tensors whose ranks, batches, channels and types agree");
    pooling->mode = found->mode;
    pooling->nans = found->nans;
    int count = 0;
    for (int i = 0; i < found->rank; i++)
        if (x->size[i + 2] > 1 || y->size[i + 2] > 1 || found->window[i] > 1 || found->padding[i])
            pooling->axes[count++] =
                (hd_pooling_axis){found->window[i], found->padding[i], found->stride[i],
                                  x->size[i + 2], y->size[i + 2]};
    while (count < HD_POOLING_AXES)
        pooling->axes[count++] = (hd_pooling_axis){1, 0, 1, 1, 1};
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnPoolingForward(cudnnHandle_t handle, cudnnPoolingDescriptor_t poolingDesc,
                                  const void *alpha, cudnnTensorDescriptor_t xDesc, const void *x,
                                  const void *beta, cudnnTensorDescriptor_t yDesc, void *y)
{
    HD_DNN_ENTER(handle);
    hd_pooling pooling = {.is_backward = false};
    hd_dnn_form of_x, of_y;
    HD_DNN_TRY(prepare(name, poolingDesc, xDesc, yDesc, &of_x, &of_y, &pooling));
    HD_DNN_TRY(hd_dnn_input_table(&of_x, xDesc, x, &pooling.x));
    HD_DNN_TRY(hd_dnn_output_table(&of_y, yDesc, y, &pooling.y));
    HD_DNN_TRY(hd_dnn_take_blend(name, alpha, beta, of_x.leader.type, &pooling.blend));
    return hd_pooling_launch(&caller, &pooling);
}

cudnnStatus_t cudnnPoolingBackward(cudnnHandle_t handle, cudnnPoolingDescriptor_t poolingDesc,
                                   const void *alpha, cudnnTensorDescriptor_t yDesc, const void *y,
                                   cudnnTensorDescriptor_t dyDesc, const void *dy,
                                   cudnnTensorDescriptor_t xDesc, const void *x, const void *beta,
                                   cudnnTensorDescriptor_t dxDesc, void *dx)
{
    HD_DNN_ENTER(handle);
    hd_pooling pooling = {.is_backward = true};
    hd_dnn_form of_x, of_y;
    HD_DNN_TRY(prepare(name, poolingDesc, dxDesc, dyDesc, &of_x, &of_y, &pooling));
    HD_DNN_TRY(hd_dnn_output_table(&of_x, dxDesc, dx, &pooling.dx));
    pooling.x = pooling.dx;
    /* Averages need neither x nor y. Maxima are found in x again, so y is only checked. */
    if (pooling.mode == CUDNN_POOLING_MAX || pooling.mode == CUDNN_POOLING_MAX_DETERMINISTIC) {
        HD_DNN_TRY(hd_dnn_input_table(&of_x, xDesc, x, &pooling.x));
        HD_DNN_TRY(hd_dnn_input_table(&of_y, yDesc, y, &pooling.y));
    }
    HD_DNN_TRY(hd_dnn_input_table(&of_y, dyDesc, dy, &pooling.y));
    HD_DNN_TRY(hd_dnn_take_blend(name, alpha, beta, of_x.leader.type, &pooling.blend));
    return hd_pooling_launch(&caller, &pooling);
}
