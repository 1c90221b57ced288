/* Choosing a convolution's algorithm. Every one of cuDNN's names is taken, and means the same
 * deterministic computation, with no workspace. So a search has nothing to compare. It runs
 * nothing, and the times that it gives are estimates. */
#include "libraries/dnn/convolution.h"

/* In the order in which they are offered. A program that saves the first and later meets a GPU
 * finds that it serves for any shape there too. */
static const struct {
    int count, algorithms[8];
} offers[] = {
    [HD_DNN_FORWARD] = {CUDNN_CONVOLUTION_FWD_ALGO_COUNT, {1, 0, 2, 3, 4, 5, 6, 7}},
    [HD_DNN_BACKWARD_DATA] = {CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT, {1, 0, 2, 3, 4, 5}},
    [HD_DNN_BACKWARD_FILTER] = {CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT, {1, 0, 2, 3, 5, 6, 4}},
};

static const double flops_per_millisecond = 1e8;

cudnnStatus_t hd_dnn_check_algorithm(const char *name, hd_dnn_pass pass, int algo)
{
    if (algo >= 0 && algo < offers[pass].count)
        return CUDNN_STATUS_SUCCESS;
    return hd_dnn_refuse(name, "algorithm %d, which cuDNN does not have", algo);
}

/* Declares `convolution`. */
#define DESCRIBE()                                   \
    hd_dnn_caller caller;                            \
    hd_dnn_convolution convolution;                  \
    HD_DNN_TRY(hd_dnn_enter(&caller, name, handle)); \
    HD_DNN_TRY(hd_dnn_describe_convolution(name, xDesc, wDesc, convDesc, yDesc, &convolution))

#define OFFER(Short, is_timed)                                                                   \
    offer_##Short(__func__, handle, xDesc, wDesc, convDesc, yDesc, is_timed, requestedAlgoCount, \
                  returnedAlgoCount, perfResults)

#define QUERIES(Long, Short, PASS)                                                                 \
    static cudnnStatus_t offer_##Short(const char *name, cudnnHandle_t handle,                     \
                                       HEDDLE_CUDNN_FORWARD, bool is_timed,                        \
                                       HEDDLE_CUDNN_RESULTS(Short))                                \
    {                                                                                              \
        DESCRIBE();                                                                                \
        HD_DNN_NEED(requestedAlgoCount > 0 && returnedAlgoCount && perfResults);                   \
        const double time =                                                                        \
            is_timed ? hd_dnn_convolution_flops(&convolution) / flops_per_millisecond : -1;        \
        *returnedAlgoCount = HD_MIN(requestedAlgoCount, offers[HD_DNN_##PASS].count);              \
        for (int i = 0; i < *returnedAlgoCount; i++)                                               \
            perfResults[i] = (cudnnConvolution##Short##AlgoPerf_t){                                \
                (cudnnConvolution##Short##Algo_t)offers[HD_DNN_##PASS].algorithms[i],              \
                .time = (float)time, .determinism = CUDNN_DETERMINISTIC,                           \
                .mathType = convolution.math};                                                     \
        return CUDNN_STATUS_SUCCESS;                                                               \
    }                                                                                              \
                                                                                                   \
    cudnnStatus_t cudnnGetConvolution##Long##Algorithm_v7(                                         \
        cudnnHandle_t handle, HEDDLE_CUDNN_##PASS, HEDDLE_CUDNN_RESULTS(Short))                    \
    {                                                                                              \
        return OFFER(Short, false);                                                                \
    }                                                                                              \
                                                                                                   \
    cudnnStatus_t cudnnFindConvolution##Long##Algorithm(cudnnHandle_t handle, HEDDLE_CUDNN_##PASS, \
                                                        HEDDLE_CUDNN_RESULTS(Short))               \
    {                                                                                              \
        return OFFER(Short, true);                                                                 \
    }                                                                                              \
                                                                                                   \
    cudnnStatus_t cudnnFindConvolution##Long##AlgorithmEx(                                         \
        cudnnHandle_t handle, HEDDLE_CUDNN_##PASS##_EX, HEDDLE_CUDNN_RESULTS(Short),               \
        void *workSpace, size_t workSpaceSizeInBytes)                                              \
    {                                                                                              \
        const char *name = __func__;                                                               \
        HD_DNN_UNUSED(workSpace, workSpaceSizeInBytes);                                            \
        HD_DNN_NEED(x &&w &&y);                                                                    \
        return OFFER(Short, true);                                                                 \
    }                                                                                              \
                                                                                                   \
    cudnnStatus_t cudnnGetConvolution##Long##AlgorithmMaxCount(cudnnHandle_t handle, int *count)   \
    {                                                                                              \
        HD_DNN_ENTER(handle);                                                                      \
        HD_DNN_NEED(count);                                                                        \
        *count = offers[HD_DNN_##PASS].count;                                                      \
        return CUDNN_STATUS_SUCCESS;                                                               \
    }                                                                                              \
                                                                                                   \
    cudnnStatus_t cudnnGetConvolution##Long##WorkspaceSize(                                        \
        cudnnHandle_t handle, HEDDLE_CUDNN_##PASS, cudnnConvolution##Short##Algo_t algo,           \
        size_t *sizeInBytes)                                                                       \
    {                                                                                              \
        const char *name = __func__;                                                               \
        DESCRIBE();                                                                                \
        HD_DNN_TRY(hd_dnn_check_algorithm(name, HD_DNN_##PASS, (int)algo));                        \
        HD_DNN_NEED(sizeInBytes);                                                                  \
        *sizeInBytes = 0;                                                                          \
        return CUDNN_STATUS_SUCCESS;                                                               \
    }

QUERIES(Forward, Fwd, FORWARD)
QUERIES(BackwardData, BwdData, BACKWARD_DATA)
QUERIES(BackwardFilter, BwdFilter, BACKWARD_FILTER)
