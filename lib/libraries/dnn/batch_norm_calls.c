/* The plain calls are the Ex calls with no fused operation. None needs a workspace or a reserve. */
#include "libraries/dnn/batch_norm.h"

static cudnnStatus_t lead(hd_dnn_form *form, const char *name, cudnnBatchNormMode_t mode,
                          cudnnTensorDescriptor_t xDesc)
{
    HD_DNN_NEED(mode <= CUDNN_BATCHNORM_SPATIAL_PERSISTENT);
    return hd_dnn_lead(form, name, xDesc,
                       mode == CUDNN_BATCHNORM_PER_ACTIVATION ? HD_DNN_BATCH
                                                              : HD_DNN_ALL_AXES - HD_DNN_CHANNELS);
}

static int64_t parameter_size(const hd_dnn_form *form, int axis)
{
    return form->row_axes >> axis & 1 ? 1 : form->leader.size[axis];
}

cudnnStatus_t cudnnDeriveBNTensorDescriptor(cudnnTensorDescriptor_t derivedBnDesc,
                                            cudnnTensorDescriptor_t xDesc,
                                            cudnnBatchNormMode_t mode)
{
    hd_dnn_form form;
    HD_DNN_TRY(lead(&form, __func__, mode, xDesc));
    int sizes[CUDNN_DIM_MAX];
    for (int axis = 0; axis < CUDNN_DIM_MAX; axis++)
        sizes[axis] = (int)parameter_size(&form, axis);
    return cudnnSetTensorNdDescriptorEx(derivedBnDesc, CUDNN_TENSOR_NCHW,
                                        form.leader.type == CUDA_R_64F ? CUDNN_DATA_DOUBLE
                                                                       : CUDNN_DATA_FLOAT,
                                        form.leader.rank, sizes);
}

/* What all the calls have. */
typedef struct norm_call {
    cudnnBatchNormMode_t mode;
    cudnnBatchNormOps_t bnOps;
    cudnnActivationDescriptor_t activationDesc;
    const void *alpha, *beta;
    cudnnTensorDescriptor_t xDesc, outDesc, parameterDesc;
    const void *x;
    void *out;
} norm_call;

static cudnnStatus_t prepare(const char *name, const norm_call *call, hd_dnn_form *form,
                             hd_batch_norm *norm)
{
    const double epsilon = norm->epsilon;
    const cudnnBatchNormOps_t bnOps = call->bnOps;
    HD_DNN_NEED(epsilon >= CUDNN_BN_MIN_EPSILON && bnOps <= CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION);
    HD_DNN_TRY(lead(form, name, call->mode, call->xDesc));
    HD_DNN_TRY(hd_dnn_input_table(form, call->xDesc, call->x, &norm->x));
    HD_DNN_TRY(hd_dnn_output_table(form, call->outDesc, call->out, &norm->out));
    HD_DNN_TRY(hd_dnn_take_blend(name, call->alpha, call->beta, form->leader.type, &norm->blend));

    hd_dnn_tensor scale;
    HD_DNN_TRY(
        hd_dnn_output(name, call->parameterDesc, (void *)norm->parameters[HD_NORM_SCALE], &scale));
    bool fits = scale.type == (form->leader.type == CUDA_R_64F ? CUDA_R_64F : CUDA_R_32F);
    for (int axis = 0; axis < CUDNN_DIM_MAX; axis++)
        fits &= scale.size[axis] == parameter_size(form, axis);
    if (!fits)
        return hd_dnn_reject(
            name, "parameters of the sizes and type that cudnnDeriveBNTensorDescriptor gives");
    norm->parameter_layout = hd_dnn_tabulate(form, &scale);

    norm->activation.mode = CUDNN_ACTIVATION_IDENTITY;
    if (bnOps != CUDNN_BATCHNORM_OPS_BN)
        HD_DNN_TRY(hd_dnn_describe_activation(name, call->activationDesc, &norm->activation));
    if (norm->activation.mode == CUDNN_ACTIVATION_SWISH)
        return hd_dnn_refuse(name, "CUDNN_ACTIVATION_SWISH");
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBatchNormalizationForwardInference(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, const void *alpha, const void *beta,
    cudnnTensorDescriptor_t xDesc, const void *x, cudnnTensorDescriptor_t yDesc, void *y,
    cudnnTensorDescriptor_t bnScaleBiasMeanVarDesc, const void *bnScale, const void *bnBias,
    const void *estimatedMean, const void *estimatedVariance, double epsilon)
{
    HD_DNN_ENTER(handle);
    HD_DNN_NEED(bnScale && bnBias && estimatedMean && estimatedVariance);
    const norm_call call = {mode,  CUDNN_BATCHNORM_OPS_BN, NULL, alpha, beta, xDesc,
                            yDesc, bnScaleBiasMeanVarDesc, x,    y};
    hd_batch_norm norm = {HD_NORM_INFERENCE,
                          .parameters = {bnScale, bnBias, estimatedMean, estimatedVariance},
                          .epsilon = epsilon};
    hd_dnn_form form;
    HD_DNN_TRY(prepare(name, &call, &form, &norm));
    return hd_batch_norm_launch(&caller, &norm);
}

static cudnnStatus_t train(const hd_dnn_caller *caller, const norm_call *call,
                           cudnnTensorDescriptor_t zDesc, const void *z, const void *bnScale,
                           const void *bnBias, double factor, void *resultRunningMean,
                           void *resultRunningVariance, double epsilon, void *resultSaveMean,
                           void *resultSaveInvVariance)
{
    const char *name = caller->name;
    HD_DNN_NEED(bnScale && bnBias);
    HD_DNN_NEED(!resultRunningMean == !resultRunningVariance);
    HD_DNN_NEED(!resultSaveMean == !resultSaveInvVariance);
    hd_batch_norm norm = {HD_NORM_TRAINING,
                          .parameters = {bnScale, bnBias, resultRunningMean, resultRunningVariance,
                                         resultSaveMean, resultSaveInvVariance},
                          .parameter_blend = {factor, 1 - factor}, .epsilon = epsilon};
    hd_dnn_form form;
    HD_DNN_TRY(prepare(name, call, &form, &norm));
    if (call->bnOps == CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION)
        HD_DNN_TRY(hd_dnn_input_table(&form, zDesc, z, &norm.z));
    return hd_batch_norm_launch(caller, &norm);
}

cudnnStatus_t cudnnBatchNormalizationForwardTraining(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, const void *alpha, const void *beta,
    cudnnTensorDescriptor_t xDesc, const void *x, cudnnTensorDescriptor_t yDesc, void *y,
    cudnnTensorDescriptor_t bnScaleBiasMeanVarDesc, const void *bnScale, const void *bnBias,
    double exponentialAverageFactor, void *resultRunningMean, void *resultRunningVariance,
    double epsilon, void *resultSaveMean, void *resultSaveInvVariance)
{
    HD_DNN_ENTER(handle);
    const norm_call call = {mode,  CUDNN_BATCHNORM_OPS_BN, NULL, alpha, beta, xDesc,
                            yDesc, bnScaleBiasMeanVarDesc, x,    y};
    return train(&caller, &call, NULL, NULL, bnScale, bnBias, exponentialAverageFactor,
                 resultRunningMean, resultRunningVariance, epsilon, resultSaveMean,
                 resultSaveInvVariance);
}

cudnnStatus_t cudnnBatchNormalizationForwardTrainingEx(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t bnOps, const void *alpha,
    const void *beta, cudnnTensorDescriptor_t xDesc, const void *xData,
    cudnnTensorDescriptor_t zDesc, const void *zData, cudnnTensorDescriptor_t yDesc, void *yData,
    cudnnTensorDescriptor_t bnScaleBiasMeanVarDesc, const void *bnScale, const void *bnBias,
    double exponentialAverageFactor, void *resultRunningMean, void *resultRunningVariance,
    double epsilon, void *resultSaveMean, void *resultSaveInvVariance,
    cudnnActivationDescriptor_t activationDesc, void *workspace, size_t workSpaceSizeInBytes,
    void *reserveSpace, size_t reserveSpaceSizeInBytes)
{
    HD_DNN_ENTER(handle);
    HD_DNN_UNUSED(workspace, workSpaceSizeInBytes, reserveSpace, reserveSpaceSizeInBytes);
    const norm_call call = {mode,  bnOps, activationDesc,         alpha, beta,
                            xDesc, yDesc, bnScaleBiasMeanVarDesc, xData, yData};
    return train(&caller, &call, zDesc, zData, bnScale, bnBias, exponentialAverageFactor,
                 resultRunningMean, resultRunningVariance, epsilon, resultSaveMean,
                 resultSaveInvVariance);
}

static cudnnStatus_t prepare_backward(const char *name, const norm_call *call,
                                      const void *alphaParamDiff, const void *betaParamDiff,
                                      cudnnTensorDescriptor_t dyDesc, const void *dy,
                                      const void *bnScale, void *dBnScaleResult,
                                      void *dBnBiasResult, double epsilon, const void *savedMean,
                                      const void *savedInvVariance, hd_dnn_form *form,
                                      hd_batch_norm *norm)
{
    HD_DNN_NEED(bnScale && dBnScaleResult && dBnBiasResult);
    HD_DNN_NEED(!savedMean == !savedInvVariance);
    *norm = (hd_batch_norm){HD_NORM_BACKWARD,
                            .parameters = {bnScale, [HD_NORM_SAVED_MEAN] = savedMean,
                                           savedInvVariance, dBnScaleResult, dBnBiasResult},
                            .epsilon = epsilon};
    HD_DNN_TRY(prepare(name, call, form, norm));
    HD_DNN_TRY(hd_dnn_input_table(form, dyDesc, dy, &norm->dy));
    return hd_dnn_take_blend(name, alphaParamDiff, betaParamDiff, form->leader.type,
                             &norm->parameter_blend);
}

cudnnStatus_t cudnnBatchNormalizationBackward(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, const void *alphaDataDiff,
    const void *betaDataDiff, const void *alphaParamDiff, const void *betaParamDiff,
    cudnnTensorDescriptor_t xDesc, const void *x, cudnnTensorDescriptor_t dyDesc, const void *dy,
    cudnnTensorDescriptor_t dxDesc, void *dx, cudnnTensorDescriptor_t dBnScaleBiasDesc,
    const void *bnScale, void *dBnScaleResult, void *dBnBiasResult, double epsilon,
    const void *savedMean, const void *savedInvVariance)
{
    HD_DNN_ENTER(handle);
    const norm_call call = {mode,
                            CUDNN_BATCHNORM_OPS_BN,
                            NULL,
                            alphaDataDiff,
                            betaDataDiff,
                            xDesc,
                            dxDesc,
                            dBnScaleBiasDesc,
                            x,
                            dx};
    hd_batch_norm norm;
    hd_dnn_form form;
    HD_DNN_TRY(prepare_backward(name, &call, alphaParamDiff, betaParamDiff, dyDesc, dy, bnScale,
                                dBnScaleResult, dBnBiasResult, epsilon, savedMean, savedInvVariance,
                                &form, &norm));
    return hd_batch_norm_launch(&caller, &norm);
}

cudnnStatus_t cudnnBatchNormalizationBackwardEx(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t bnOps,
    const void *alphaDataDiff, const void *betaDataDiff, const void *alphaParamDiff,
    const void *betaParamDiff, cudnnTensorDescriptor_t xDesc, const void *xData,
    cudnnTensorDescriptor_t yDesc, const void *yData, cudnnTensorDescriptor_t dyDesc,
    const void *dyData, cudnnTensorDescriptor_t dzDesc, void *dzData,
    cudnnTensorDescriptor_t dxDesc, void *dxData, cudnnTensorDescriptor_t dBnScaleBiasDesc,
    const void *bnScaleData, const void *bnBiasData, void *dBnScaleData, void *dBnBiasData,
    double epsilon, const void *savedMean, const void *savedInvVariance,
    cudnnActivationDescriptor_t activationDesc, void *workSpace, size_t workSpaceSizeInBytes,
    void *reserveSpace, size_t reserveSpaceSizeInBytes)
{
    HD_DNN_ENTER(handle);
    HD_DNN_UNUSED(bnBiasData, workSpace, workSpaceSizeInBytes, reserveSpace,
                  reserveSpaceSizeInBytes);
    const norm_call call = {mode,  bnOps,  activationDesc,   alphaDataDiff, betaDataDiff,
                            xDesc, dxDesc, dBnScaleBiasDesc, xData,         dxData};
    hd_batch_norm norm;
    hd_dnn_form form;
    HD_DNN_TRY(prepare_backward(name, &call, alphaParamDiff, betaParamDiff, dyDesc, dyData,
                                bnScaleData, dBnScaleData, dBnBiasData, epsilon, savedMean,
                                savedInvVariance, &form, &norm));
    if (norm.activation.mode != CUDNN_ACTIVATION_IDENTITY)
        HD_DNN_TRY(hd_dnn_input_table(&form, yDesc, yData, &norm.y));
    if (bnOps == CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION)
        HD_DNN_TRY(hd_dnn_output_table(&form, dzDesc, dzData, &norm.z));
    return hd_batch_norm_launch(&caller, &norm);
}

static cudnnStatus_t need_no_memory(const char *name, cudnnHandle_t handle,
                                    cudnnBatchNormMode_t mode, cudnnBatchNormOps_t bnOps,
                                    cudnnTensorDescriptor_t xDesc, size_t *sizeInBytes)
{
    hd_dnn_caller caller;
    hd_dnn_form form;
    HD_DNN_TRY(hd_dnn_enter(&caller, name, handle));
    HD_DNN_TRY(lead(&form, name, mode, xDesc));
    HD_DNN_NEED(bnOps <= CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION && sizeInBytes);
    *sizeInBytes = 0;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t bnOps,
    cudnnTensorDescriptor_t xDesc, cudnnTensorDescriptor_t zDesc, cudnnTensorDescriptor_t yDesc,
    cudnnTensorDescriptor_t bnScaleBiasMeanVarDesc, cudnnActivationDescriptor_t activationDesc,
    size_t *sizeInBytes)
{
    HD_DNN_UNUSED(zDesc, yDesc, bnScaleBiasMeanVarDesc, activationDesc);
    return need_no_memory(__func__, handle, mode, bnOps, xDesc, sizeInBytes);
}

cudnnStatus_t cudnnGetBatchNormalizationBackwardExWorkspaceSize(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t bnOps,
    cudnnTensorDescriptor_t xDesc, cudnnTensorDescriptor_t yDesc, cudnnTensorDescriptor_t dyDesc,
    cudnnTensorDescriptor_t dzDesc, cudnnTensorDescriptor_t dxDesc,
    cudnnTensorDescriptor_t dBnScaleBiasDesc, cudnnActivationDescriptor_t activationDesc,
    size_t *sizeInBytes)
{
    HD_DNN_UNUSED(yDesc, dyDesc, dzDesc, dxDesc, dBnScaleBiasDesc, activationDesc);
    return need_no_memory(__func__, handle, mode, bnOps, xDesc, sizeInBytes);
}

cudnnStatus_t cudnnGetBatchNormalizationTrainingExReserveSpaceSize(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t bnOps,
    cudnnActivationDescriptor_t activationDesc, cudnnTensorDescriptor_t xDesc, size_t *sizeInBytes)
{
    HD_DNN_UNUSED(activationDesc);
    return need_no_memory(__func__, handle, mode, bnOps, xDesc, sizeInBytes);
}
