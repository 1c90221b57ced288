/* Labels may have any length here, and need no workspace. */
#include "libraries/dnn/ctc.h"

typedef struct ctc_descriptor {
    hd_object object;
    cudnnDataType_t type;
    cudnnLossNormalizationMode_t normalization;
    bool skips_unaligned;
    int longest_label;
} ctc_descriptor;

static const hd_object_type ctc_type = {.destroy = hd_handle_free};

HD_DNN_DESCRIPTOR(CTCLoss, ctc_descriptor, ctc_type)

/* Both kinds of gradMode are 1 to skip, and 0 to write zeros. */
static cudnnStatus_t set(const char *name, cudnnCTCLossDescriptor_t ctcLossDesc,
                         cudnnDataType_t compType, cudnnLossNormalizationMode_t normMode,
                         unsigned gradMode, int maxLabelLength)
{
    ctc_descriptor *found;
    HD_DNN_FIND(found, ctcLossDesc, ctc_type);
    HD_DNN_NEED(compType == CUDNN_DATA_FLOAT || compType == CUDNN_DATA_DOUBLE);
    HD_DNN_NEED(normMode <= CUDNN_LOSS_NORMALIZATION_SOFTMAX && gradMode <= 1 &&
                maxLabelLength >= 0);
    found->type = compType;
    found->normalization = normMode;
    found->skips_unaligned = gradMode;
    found->longest_label = maxLabelLength;
    return CUDNN_STATUS_SUCCESS;
}

enum { USUAL_LONGEST_LABEL = 256 };

cudnnStatus_t cudnnSetCTCLossDescriptor(cudnnCTCLossDescriptor_t ctcLossDesc,
                                        cudnnDataType_t compType)
{
    return set(__func__, ctcLossDesc, compType, CUDNN_LOSS_NORMALIZATION_NONE,
               CUDNN_NOT_PROPAGATE_NAN, USUAL_LONGEST_LABEL);
}

cudnnStatus_t cudnnSetCTCLossDescriptorEx(cudnnCTCLossDescriptor_t ctcLossDesc,
                                          cudnnDataType_t compType,
                                          cudnnLossNormalizationMode_t normMode,
                                          cudnnNanPropagation_t gradMode)
{
    return set(__func__, ctcLossDesc, compType, normMode, gradMode, USUAL_LONGEST_LABEL);
}

cudnnStatus_t cudnnSetCTCLossDescriptor_v8(cudnnCTCLossDescriptor_t ctcLossDesc,
                                           cudnnDataType_t compType,
                                           cudnnLossNormalizationMode_t normMode,
                                           cudnnNanPropagation_t gradMode, int maxLabelLength)
{
    return set(__func__, ctcLossDesc, compType, normMode, gradMode, maxLabelLength);
}

cudnnStatus_t cudnnSetCTCLossDescriptor_v9(cudnnCTCLossDescriptor_t ctcLossDesc,
                                           cudnnDataType_t compType,
                                           cudnnLossNormalizationMode_t normMode,
                                           cudnnCTCGradMode_t ctcGradMode, int maxLabelLength)
{
    return set(__func__, ctcLossDesc, compType, normMode, ctcGradMode, maxLabelLength);
}

static cudnnStatus_t get(const char *name, cudnnCTCLossDescriptor_t ctcLossDesc,
                         cudnnDataType_t *compType, cudnnLossNormalizationMode_t *normMode,
                         cudnnNanPropagation_t *gradMode, cudnnCTCGradMode_t *ctcGradMode,
                         int *maxLabelLength)
{
    const ctc_descriptor *found;
    HD_DNN_FIND(found, ctcLossDesc, ctc_type);
    HD_DNN_GIVE(compType, found->type);
    HD_DNN_GIVE(normMode, found->normalization);
    HD_DNN_GIVE(gradMode, (cudnnNanPropagation_t)found->skips_unaligned);
    HD_DNN_GIVE(ctcGradMode, (cudnnCTCGradMode_t)found->skips_unaligned);
    HD_DNN_GIVE(maxLabelLength, found->longest_label);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetCTCLossDescriptor(cudnnCTCLossDescriptor_t ctcLossDesc,
                                        cudnnDataType_t *compType)
{
    return get(__func__, ctcLossDesc, compType, NULL, NULL, NULL, NULL);
}

cudnnStatus_t cudnnGetCTCLossDescriptorEx(cudnnCTCLossDescriptor_t ctcLossDesc,
                                          cudnnDataType_t *compType,
                                          cudnnLossNormalizationMode_t *normMode,
                                          cudnnNanPropagation_t *gradMode)
{
    return get(__func__, ctcLossDesc, compType, normMode, gradMode, NULL, NULL);
}

cudnnStatus_t cudnnGetCTCLossDescriptor_v8(cudnnCTCLossDescriptor_t ctcLossDesc,
                                           cudnnDataType_t *compType,
                                           cudnnLossNormalizationMode_t *normMode,
                                           cudnnNanPropagation_t *gradMode, int *maxLabelLength)
{
    return get(__func__, ctcLossDesc, compType, normMode, gradMode, NULL, maxLabelLength);
}

cudnnStatus_t cudnnGetCTCLossDescriptor_v9(cudnnCTCLossDescriptor_t ctcLossDesc,
                                           cudnnDataType_t *compType,
                                           cudnnLossNormalizationMode_t *normMode,
                                           cudnnCTCGradMode_t *ctcGradMode, int *maxLabelLength)
{
    return get(__func__, ctcLossDesc, compType, normMode, NULL, ctcGradMode, maxLabelLength);
}

static cudnnStatus_t describe(const char *name, cudnnCTCLossAlgo_t algo,
                              cudnnCTCLossDescriptor_t ctcLossDesc,
                              cudnnTensorDescriptor_t probsDesc, hd_ctc *ctc)
{
    const ctc_descriptor *found;
    HD_DNN_FIND(found, ctcLossDesc, ctc_type);
    HD_DNN_NEED(algo <= CUDNN_CTC_LOSS_ALGO_NON_DETERMINISTIC);
    HD_DNN_TRY(hd_dnn_describe(name, probsDesc, &ctc->inputs));
    if (ctc->inputs.rank < 3 || hd_dnn_count(&ctc->inputs, 3, CUDNN_DIM_MAX) != 1)
        return hd_dnn_reject(name, "a probsDesc of three dimensions");
    if (ctc->inputs.type != (found->type == CUDNN_DATA_DOUBLE ? CUDA_R_64F : CUDA_R_32F))
        return hd_dnn_refuse(name, "probs whose type is not the descriptor's compType");
    ctc->takes_softmax = found->normalization == CUDNN_LOSS_NORMALIZATION_SOFTMAX;
    ctc->skips_unaligned = found->skips_unaligned;
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t launch(const hd_dnn_caller *caller, cudnnCTCLossAlgo_t algo,
                            cudnnCTCLossDescriptor_t ctcLossDesc, cudnnTensorDescriptor_t probsDesc,
                            const void *probs, const int *labels, const int *labelLengths,
                            const int *inputLengths, bool are_on_host, void *costs,
                            cudnnTensorDescriptor_t gradientsDesc, void *gradients)
{
    const char *name = caller->name;
    HD_DNN_NEED(probs && labelLengths && inputLengths && costs);
    hd_ctc ctc = {.labels = labels,
                  .label_lengths = labelLengths,
                  .input_lengths = inputLengths,
                  .are_on_host = are_on_host};
    HD_DNN_TRY(describe(name, algo, ctcLossDesc, probsDesc, &ctc));
    ctc.inputs.address = (char *)probs;
    ctc.costs = (hd_dnn_tensor){costs, ctc.inputs.type, 1, {ctc.inputs.size[1]}, {1}};
    if (gradients) {
        HD_DNN_TRY(hd_dnn_output(name, gradientsDesc, gradients, &ctc.gradients));
        if (!hd_dnn_same_sizes(&ctc.gradients, &ctc.inputs) ||
            ctc.gradients.type != ctc.inputs.type)
            return hd_dnn_reject(name, "gradients with the sizes and type of probs");
    }
    return hd_ctc_launch(caller, &ctc);
}

cudnnStatus_t cudnnCTCLoss(cudnnHandle_t handle, cudnnTensorDescriptor_t probsDesc,
                           const void *probs, const int *hostLabels, const int *hostLabelLengths,
                           const int *hostInputLengths, void *costs,
                           cudnnTensorDescriptor_t gradientsDesc, void *gradients,
                           cudnnCTCLossAlgo_t algo, cudnnCTCLossDescriptor_t ctcLossDesc,
                           void *workspace, size_t workSpaceSizeInBytes)
{
    HD_DNN_ENTER(handle);
    HD_DNN_UNUSED(workspace, workSpaceSizeInBytes);
    return launch(&caller, algo, ctcLossDesc, probsDesc, probs, hostLabels, hostLabelLengths,
                  hostInputLengths, true, costs, gradientsDesc, gradients);
}

cudnnStatus_t cudnnCTCLoss_v8(cudnnHandle_t handle, cudnnCTCLossAlgo_t algo,
                              cudnnCTCLossDescriptor_t ctcLossDesc,
                              cudnnTensorDescriptor_t probsDesc, const void *probs,
                              const int *labels, const int *labelLengths, const int *inputLengths,
                              void *costs, cudnnTensorDescriptor_t gradientsDesc, void *gradients,
                              size_t workSpaceSizeInBytes, void *workspace)
{
    HD_DNN_ENTER(handle);
    HD_DNN_UNUSED(workspace, workSpaceSizeInBytes);
    return launch(&caller, algo, ctcLossDesc, probsDesc, probs, labels, labelLengths, inputLengths,
                  false, costs, gradientsDesc, gradients);
}

static cudnnStatus_t need_no_memory(const char *name, cudnnCTCLossAlgo_t algo,
                                    cudnnCTCLossDescriptor_t ctcLossDesc,
                                    cudnnTensorDescriptor_t probsDesc, size_t *sizeInBytes)
{
    hd_ctc ctc;
    HD_DNN_TRY(describe(name, algo, ctcLossDesc, probsDesc, &ctc));
    HD_DNN_NEED(sizeInBytes);
    *sizeInBytes = 0;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetCTCLossWorkspaceSize(cudnnHandle_t handle, cudnnTensorDescriptor_t probsDesc,
                                           cudnnTensorDescriptor_t gradientsDesc, const int *labels,
                                           const int *labelLengths, const int *inputLengths,
                                           cudnnCTCLossAlgo_t algo,
                                           cudnnCTCLossDescriptor_t ctcLossDesc,
                                           size_t *sizeInBytes)
{
    HD_DNN_ENTER(handle);
    HD_DNN_UNUSED(gradientsDesc, labels, labelLengths, inputLengths);
    return need_no_memory(name, algo, ctcLossDesc, probsDesc, sizeInBytes);
}

cudnnStatus_t cudnnGetCTCLossWorkspaceSize_v8(cudnnHandle_t handle, cudnnCTCLossAlgo_t algo,
                                              cudnnCTCLossDescriptor_t ctcLossDesc,
                                              cudnnTensorDescriptor_t probsDesc,
                                              cudnnTensorDescriptor_t gradientsDesc,
                                              size_t *sizeInBytes)
{
    HD_DNN_ENTER(handle);
    HD_DNN_UNUSED(gradientsDesc);
    return need_no_memory(name, algo, ctcLossDesc, probsDesc, sizeInBytes);
}
