/* The descriptors of tensors and of filters. */
#include "libraries/dnn/tensor.h"

#include <limits.h>

typedef struct layout {
    hd_object object;
    cudnnDataType_t dataType;
    cudnnTensorFormat_t format; /* of a filter */
    hd_dnn_tensor tensor;       /* of rank 0 until it is set */
} layout;

static const hd_object_type tensor_type = {.destroy = hd_handle_free},
                            filter_type = {.destroy = hd_handle_free};

HD_DNN_DESCRIPTOR(Tensor, layout, tensor_type)
HD_DNN_DESCRIPTOR(Filter, layout, filter_type)

/* More elements than any host has memory for. */
static const double most_elements = 0x1p44;

cudnnStatus_t hd_dnn_type_of(const char *name, cudnnDataType_t dataType, cudaDataType *type)
{
    HD_DNN_NEED(dataType <= CUDNN_DATA_FP8_E5M3);
    switch (dataType) {
    case CUDNN_DATA_FLOAT: *type = CUDA_R_32F; break;
    case CUDNN_DATA_DOUBLE: *type = CUDA_R_64F; break;
    case CUDNN_DATA_HALF: *type = CUDA_R_16F; break;
    case CUDNN_DATA_BFLOAT16: *type = CUDA_R_16BF; break;
    default:
        hd_dnn_refuse(name, "data type %d, only float, double, half and bfloat16", dataType);
        return CUDNN_STATUS_NOT_SUPPORTED;
    }
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t take_sizes(const char *name, cudnnDataType_t dataType, int nbDims,
                                const int *dimA, hd_dnn_tensor *tensor)
{
    HD_DNN_NEED(nbDims > 0 && dimA);
    *tensor = (hd_dnn_tensor){.rank = nbDims};
    if (nbDims > CUDNN_DIM_MAX)
        return hd_dnn_refuse(name, "more than %d dimensions", CUDNN_DIM_MAX);
    double count = 1;
    for (int i = 0; i < CUDNN_DIM_MAX; i++) {
        HD_DNN_NEED(i >= nbDims || dimA[i] > 0);
        tensor->size[i] = i < nbDims ? dimA[i] : 1;
        tensor->stride[i] = 1;
        count *= (double)tensor->size[i];
    }
    if (count > most_elements)
        return hd_dnn_refuse(name, "a tensor of %g elements", count);
    return hd_dnn_type_of(name, dataType, &tensor->type);
}

static cudnnStatus_t set_strided(const char *name, cudnnTensorDescriptor_t tensorDesc,
                                 cudnnDataType_t dataType, int nbDims, const int *dimA,
                                 const int *strideA)
{
    layout *found;
    hd_dnn_tensor tensor;
    HD_DNN_FIND(found, tensorDesc, tensor_type);
    HD_DNN_NEED(strideA);
    HD_DNN_TRY(take_sizes(name, dataType, nbDims, dimA, &tensor));
    for (int i = 0; i < nbDims; i++) {
        HD_DNN_NEED(strideA[i] >= 0);
        if ((double)dimA[i] * strideA[i] > most_elements)
            return hd_dnn_refuse(name, "%d strides of %d elements", dimA[i], strideA[i]);
        tensor.stride[i] = strideA[i];
    }
    found->dataType = dataType;
    found->tensor = tensor;
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t set_packed(const char *name, const void *descriptor,
                                const hd_object_type *type, cudnnTensorFormat_t format,
                                cudnnDataType_t dataType, int nbDims, const int *dimA)
{
    layout *found;
    hd_dnn_tensor tensor;
    HD_DNN_FIND(found, descriptor, *type);
    HD_DNN_NEED(format <= CUDNN_TENSOR_NCHW_VECT_C);
    HD_DNN_TRY(take_sizes(name, dataType, nbDims, dimA, &tensor));
    if (format == CUDNN_TENSOR_NCHW_VECT_C)
        return hd_dnn_refuse(name, "CUDNN_TENSOR_NCHW_VECT_C");
    const bool channels_last = format == CUDNN_TENSOR_NHWC;
    int64_t stride = channels_last ? tensor.size[1] : 1;
    for (int axis = nbDims - 1; axis >= 0; axis--) {
        if (axis == 1 && channels_last)
            continue;
        if (stride > INT_MAX)
            return hd_dnn_refuse(name, "strides that do not fit in an int");
        tensor.stride[axis] = stride;
        stride *= tensor.size[axis];
    }
    found->dataType = dataType;
    found->format = format;
    found->tensor = tensor;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t tensorDesc,
                                         cudnnDataType_t dataType, int nbDims, const int *dimA,
                                         const int *strideA)
{
    return set_strided(__func__, tensorDesc, dataType, nbDims, dimA, strideA);
}

cudnnStatus_t cudnnSetTensor4dDescriptorEx(cudnnTensorDescriptor_t tensorDesc,
                                           cudnnDataType_t dataType, int n, int c, int h, int w,
                                           int nStride, int cStride, int hStride, int wStride)
{
    const char *name = __func__;
    HD_DNN_NEED(nStride > 0 && cStride > 0 && hStride > 0 && wStride > 0);
    return set_strided(name, tensorDesc, dataType, 4, (int[]){n, c, h, w},
                       (int[]){nStride, cStride, hStride, wStride});
}

cudnnStatus_t cudnnSetTensorNdDescriptorEx(cudnnTensorDescriptor_t tensorDesc,
                                           cudnnTensorFormat_t format, cudnnDataType_t dataType,
                                           int nbDims, const int *dimA)
{
    return set_packed(__func__, tensorDesc, &tensor_type, format, dataType, nbDims, dimA);
}

cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t tensorDesc,
                                         cudnnTensorFormat_t format, cudnnDataType_t dataType,
                                         int n, int c, int h, int w)
{
    return set_packed(__func__, tensorDesc, &tensor_type, format, dataType, 4, (int[]){n, c, h, w});
}

cudnnStatus_t cudnnSetFilterNdDescriptor(cudnnFilterDescriptor_t filterDesc,
                                         cudnnDataType_t dataType, cudnnTensorFormat_t format,
                                         int nbDims, const int *filterDimA)
{
    return set_packed(__func__, filterDesc, &filter_type, format, dataType, nbDims, filterDimA);
}

cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t filterDesc,
                                         cudnnDataType_t dataType, cudnnTensorFormat_t format,
                                         int k, int c, int h, int w)
{
    return set_packed(__func__, filterDesc, &filter_type, format, dataType, 4, (int[]){k, c, h, w});
}

cudnnStatus_t hd_dnn_clear_descriptor(const char *name, cudnnTensorDescriptor_t descriptor)
{
    layout *found;
    HD_DNN_FIND(found, descriptor, tensor_type);
    found->tensor.rank = 0;
    return CUDNN_STATUS_SUCCESS;
}

static void give_numbers(const int64_t *numbers, int count, int *array)
{
    for (int i = 0; array && i < count; i++)
        array[i] = (int)numbers[i];
}

static void give_four(const int64_t *numbers, int *const places[4])
{
    for (int i = 0; i < 4; i++)
        HD_DNN_GIVE(places[i], (int)numbers[i]);
}

cudnnStatus_t cudnnGetTensorNdDescriptor(cudnnTensorDescriptor_t tensorDesc, int nbDimsRequested,
                                         cudnnDataType_t *dataType, int *nbDims, int *dimA,
                                         int *strideA)
{
    const char *name = __func__;
    const layout *found;
    HD_DNN_FIND(found, tensorDesc, tensor_type);
    HD_DNN_NEED(nbDimsRequested >= 0);
    HD_DNN_GIVE(dataType, found->dataType);
    HD_DNN_GIVE(nbDims, found->tensor.rank);
    give_numbers(found->tensor.size, HD_MIN(nbDimsRequested, found->tensor.rank), dimA);
    give_numbers(found->tensor.stride, HD_MIN(nbDimsRequested, found->tensor.rank), strideA);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetTensor4dDescriptor(cudnnTensorDescriptor_t tensorDesc,
                                         cudnnDataType_t *dataType, int *n, int *c, int *h, int *w,
                                         int *nStride, int *cStride, int *hStride, int *wStride)
{
    const char *name = __func__;
    const layout *found;
    HD_DNN_FIND(found, tensorDesc, tensor_type);
    HD_DNN_GIVE(dataType, found->dataType);
    give_four(found->tensor.size, (int *[]){n, c, h, w});
    give_four(found->tensor.stride, (int *[]){nStride, cStride, hStride, wStride});
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetFilterNdDescriptor(cudnnFilterDescriptor_t filterDesc, int nbDimsRequested,
                                         cudnnDataType_t *dataType, cudnnTensorFormat_t *format,
                                         int *nbDims, int *filterDimA)
{
    const char *name = __func__;
    const layout *found;
    HD_DNN_FIND(found, filterDesc, filter_type);
    HD_DNN_NEED(nbDimsRequested >= 0);
    HD_DNN_GIVE(dataType, found->dataType);
    HD_DNN_GIVE(format, found->format);
    HD_DNN_GIVE(nbDims, found->tensor.rank);
    give_numbers(found->tensor.size, HD_MIN(nbDimsRequested, found->tensor.rank), filterDimA);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetFilter4dDescriptor(cudnnFilterDescriptor_t filterDesc,
                                         cudnnDataType_t *dataType, cudnnTensorFormat_t *format,
                                         int *k, int *c, int *h, int *w)
{
    const char *name = __func__;
    const layout *found;
    HD_DNN_FIND(found, filterDesc, filter_type);
    HD_DNN_GIVE(dataType, found->dataType);
    HD_DNN_GIVE(format, found->format);
    give_four(found->tensor.size, (int *[]){k, c, h, w});
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t describe(const char *name, const void *descriptor, const hd_object_type *type,
                              hd_dnn_tensor *tensor)
{
    const layout *found = HD_FIND(descriptor, *type);
    if (!found || !found->tensor.rank) {
        hd_dnn_reject(name, type == &filter_type ? "a filter descriptor that has been set"
                                                 : "tensor descriptors that have been set");
        return CUDNN_STATUS_BAD_PARAM;
    }
    *tensor = found->tensor;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t hd_dnn_describe(const char *name, cudnnTensorDescriptor_t descriptor,
                              hd_dnn_tensor *tensor)
{
    return describe(name, descriptor, &tensor_type, tensor);
}

cudnnStatus_t hd_dnn_describe_filter(const char *name, cudnnFilterDescriptor_t descriptor,
                                     hd_dnn_tensor *tensor)
{
    return describe(name, descriptor, &filter_type, tensor);
}

cudnnStatus_t hd_dnn_input(const char *name, cudnnTensorDescriptor_t descriptor,
                           const void *address, hd_dnn_tensor *tensor)
{
    HD_DNN_TRY(hd_dnn_describe(name, descriptor, tensor));
    tensor->address = (char *)address;
    return address ? CUDNN_STATUS_SUCCESS : hd_dnn_reject(name, "the address of each tensor");
}

cudnnStatus_t hd_dnn_output(const char *name, cudnnTensorDescriptor_t descriptor, void *address,
                            hd_dnn_tensor *tensor)
{
    HD_DNN_TRY(hd_dnn_input(name, descriptor, address, tensor));
    return hd_dnn_overlaps_itself(tensor)
               ? hd_dnn_refuse(name, "an output whose dimensions overlap")
               : CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t give_bytes(const char *name, const void *descriptor,
                                const hd_object_type *type, size_t *size)
{
    hd_dnn_tensor tensor;
    HD_DNN_TRY(describe(name, descriptor, type, &tensor));
    HD_DNN_NEED(size);
    const int64_t last =
        hd_dnn_offset(&tensor, 0, tensor.rank, hd_dnn_count(&tensor, 0, tensor.rank) - 1);
    *size = (size_t)(last + 1) * hd_element_bytes(tensor.type);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetTensorSizeInBytes(cudnnTensorDescriptor_t tensorDesc, size_t *size)
{
    return give_bytes(__func__, tensorDesc, &tensor_type, size);
}

cudnnStatus_t cudnnGetFilterSizeInBytes(cudnnFilterDescriptor_t filterDesc, size_t *size)
{
    return give_bytes(__func__, filterDesc, &filter_type, size);
}
