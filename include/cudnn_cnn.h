/* Part of cudnn.h: convolutions. Each computes result = alpha value + beta result. Every algorithm
 * serves for every shape, and none needs a workspace. */
#ifndef CUDNN_CNN_H_
#define CUDNN_CNN_H_

#include "cudnn_ops.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cudnnConvolutionStruct *cudnnConvolutionDescriptor_t;

/* The first flips the filter. Frameworks mean the second. */
typedef enum { CUDNN_CONVOLUTION, CUDNN_CROSS_CORRELATION } cudnnConvolutionMode_t;

typedef enum {
    CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM,
    CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM,
    CUDNN_CONVOLUTION_FWD_ALGO_GEMM,
    CUDNN_CONVOLUTION_FWD_ALGO_DIRECT,
    CUDNN_CONVOLUTION_FWD_ALGO_FFT,
    CUDNN_CONVOLUTION_FWD_ALGO_FFT_TILING,
    CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD,
    CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD_NONFUSED,
    CUDNN_CONVOLUTION_FWD_ALGO_COUNT
} cudnnConvolutionFwdAlgo_t;

typedef enum {
    CUDNN_CONVOLUTION_BWD_DATA_ALGO_0,
    CUDNN_CONVOLUTION_BWD_DATA_ALGO_1,
    CUDNN_CONVOLUTION_BWD_DATA_ALGO_FFT,
    CUDNN_CONVOLUTION_BWD_DATA_ALGO_FFT_TILING,
    CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD,
    CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD_NONFUSED,
    CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT
} cudnnConvolutionBwdDataAlgo_t;

typedef enum {
    CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0,
    CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1,
    CUDNN_CONVOLUTION_BWD_FILTER_ALGO_FFT,
    CUDNN_CONVOLUTION_BWD_FILTER_ALGO_3,
    CUDNN_CONVOLUTION_BWD_FILTER_ALGO_WINOGRAD,
    CUDNN_CONVOLUTION_BWD_FILTER_ALGO_WINOGRAD_NONFUSED,
    CUDNN_CONVOLUTION_BWD_FILTER_ALGO_FFT_TILING,
    CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT
} cudnnConvolutionBwdFilterAlgo_t;

cudnnStatus_t cudnnCreateConvolutionDescriptor(cudnnConvolutionDescriptor_t *descriptor);
cudnnStatus_t cudnnDestroyConvolutionDescriptor(cudnnConvolutionDescriptor_t descriptor);
cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t convDesc, int pad_h,
                                              int pad_w, int u, int v, int dilation_h,
                                              int dilation_w, cudnnConvolutionMode_t mode,
                                              cudnnDataType_t computeType);
cudnnStatus_t cudnnGetConvolution2dDescriptor(cudnnConvolutionDescriptor_t convDesc, int *pad_h,
                                              int *pad_w, int *u, int *v, int *dilation_h,
                                              int *dilation_w, cudnnConvolutionMode_t *mode,
                                              cudnnDataType_t *computeType);
cudnnStatus_t cudnnSetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t convDesc,
                                              int arrayLength, const int *padA,
                                              const int *filterStrideA, const int *dilationA,
                                              cudnnConvolutionMode_t mode,
                                              cudnnDataType_t computeType);
cudnnStatus_t cudnnGetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t convDesc,
                                              int arrayLengthRequested, int *arrayLength, int *padA,
                                              int *strideA, int *dilationA,
                                              cudnnConvolutionMode_t *mode,
                                              cudnnDataType_t *computeType);
cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t convDesc, int groupCount);
cudnnStatus_t cudnnGetConvolutionGroupCount(cudnnConvolutionDescriptor_t convDesc, int *groupCount);
cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t convDesc,
                                          cudnnMathType_t mathType);
cudnnStatus_t cudnnGetConvolutionMathType(cudnnConvolutionDescriptor_t convDesc,
                                          cudnnMathType_t *mathType);

cudnnStatus_t cudnnGetConvolution2dForwardOutputDim(cudnnConvolutionDescriptor_t convDesc,
                                                    cudnnTensorDescriptor_t xDesc,
                                                    cudnnFilterDescriptor_t wDesc, int *n, int *c,
                                                    int *h, int *w);
cudnnStatus_t cudnnGetConvolutionNdForwardOutputDim(cudnnConvolutionDescriptor_t convDesc,
                                                    cudnnTensorDescriptor_t xDesc,
                                                    cudnnFilterDescriptor_t wDesc, int nbDims,
                                                    int *outputDimA);

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void *alpha,
                                      cudnnTensorDescriptor_t xDesc, const void *x,
                                      cudnnFilterDescriptor_t wDesc, const void *w,
                                      cudnnConvolutionDescriptor_t convDesc,
                                      cudnnConvolutionFwdAlgo_t algo, void *workSpace,
                                      size_t workSpaceSizeInBytes, const void *beta,
                                      cudnnTensorDescriptor_t yDesc, void *y);
/* y = activation(alpha1 convolution + alpha2 z + bias), with RELU or IDENTITY. z may be y. */
cudnnStatus_t cudnnConvolutionBiasActivationForward(
    cudnnHandle_t handle, const void *alpha1, cudnnTensorDescriptor_t xDesc, const void *x,
    cudnnFilterDescriptor_t wDesc, const void *w, cudnnConvolutionDescriptor_t convDesc,
    cudnnConvolutionFwdAlgo_t algo, void *workSpace, size_t workSpaceSizeInBytes,
    const void *alpha2, cudnnTensorDescriptor_t zDesc, const void *z,
    cudnnTensorDescriptor_t biasDesc, const void *bias, cudnnActivationDescriptor_t activationDesc,
    cudnnTensorDescriptor_t yDesc, void *y);
/* It is also the transposed convolution. */
cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void *alpha,
                                           cudnnFilterDescriptor_t wDesc, const void *w,
                                           cudnnTensorDescriptor_t dyDesc, const void *dy,
                                           cudnnConvolutionDescriptor_t convDesc,
                                           cudnnConvolutionBwdDataAlgo_t algo, void *workSpace,
                                           size_t workSpaceSizeInBytes, const void *beta,
                                           cudnnTensorDescriptor_t dxDesc, void *dx);
cudnnStatus_t cudnnConvolutionBackwardFilter(cudnnHandle_t handle, const void *alpha,
                                             cudnnTensorDescriptor_t xDesc, const void *x,
                                             cudnnTensorDescriptor_t dyDesc, const void *dy,
                                             cudnnConvolutionDescriptor_t convDesc,
                                             cudnnConvolutionBwdFilterAlgo_t algo, void *workSpace,
                                             size_t workSpaceSizeInBytes, const void *beta,
                                             cudnnFilterDescriptor_t dwDesc, void *dw);
cudnnStatus_t cudnnConvolutionBackwardBias(cudnnHandle_t handle, const void *alpha,
                                           cudnnTensorDescriptor_t dyDesc, const void *dy,
                                           const void *beta, cudnnTensorDescriptor_t dbDesc,
                                           void *db);

/* Each pass has the same five queries. They take its DESCRIPTORS, or its OPERANDS with them. */
#define HEDDLE_CUDNN_RESULTS(Short) \
    int requestedAlgoCount, int *returnedAlgoCount, cudnnConvolution##Short##AlgoPerf_t *perfResults
#define HEDDLE_CUDNN_QUERIES(Long, Short, DESCRIPTORS, OPERANDS)                                  \
    typedef struct cudnnConvolution##Short##AlgoPerfStruct {                                      \
        cudnnConvolution##Short##Algo_t algo;                                                     \
        cudnnStatus_t status;                                                                     \
        float time;                                                                               \
        size_t memory;                                                                            \
        cudnnDeterminism_t determinism;                                                           \
        cudnnMathType_t mathType;                                                                 \
        int reserved[3];                                                                          \
    } cudnnConvolution##Short##AlgoPerf_t;                                                        \
    cudnnStatus_t cudnnGetConvolution##Long##AlgorithmMaxCount(cudnnHandle_t handle, int *count); \
    cudnnStatus_t cudnnGetConvolution##Long##Algorithm_v7(cudnnHandle_t handle, DESCRIPTORS,      \
                                                          HEDDLE_CUDNN_RESULTS(Short));           \
    cudnnStatus_t cudnnFindConvolution##Long##Algorithm(cudnnHandle_t handle, DESCRIPTORS,        \
                                                        HEDDLE_CUDNN_RESULTS(Short));             \
    cudnnStatus_t cudnnFindConvolution##Long##AlgorithmEx(                                        \
        cudnnHandle_t handle, OPERANDS, HEDDLE_CUDNN_RESULTS(Short), void *workSpace,             \
        size_t workSpaceSizeInBytes);                                                             \
    cudnnStatus_t cudnnGetConvolution##Long##WorkspaceSize(cudnnHandle_t handle, DESCRIPTORS,     \
                                                           cudnnConvolution##Short##Algo_t algo,  \
                                                           size_t *sizeInBytes);

#define HEDDLE_CUDNN_FORWARD                                      \
    cudnnTensorDescriptor_t xDesc, cudnnFilterDescriptor_t wDesc, \
        cudnnConvolutionDescriptor_t convDesc, cudnnTensorDescriptor_t yDesc
#define HEDDLE_CUDNN_FORWARD_EX                                                                 \
    cudnnTensorDescriptor_t xDesc, const void *x, cudnnFilterDescriptor_t wDesc, const void *w, \
        cudnnConvolutionDescriptor_t convDesc, cudnnTensorDescriptor_t yDesc, void *y
HEDDLE_CUDNN_QUERIES(Forward, Fwd, HEDDLE_CUDNN_FORWARD, HEDDLE_CUDNN_FORWARD_EX)

#define HEDDLE_CUDNN_BACKWARD_DATA                                \
    cudnnFilterDescriptor_t wDesc, cudnnTensorDescriptor_t yDesc, \
        cudnnConvolutionDescriptor_t convDesc, cudnnTensorDescriptor_t xDesc
#define HEDDLE_CUDNN_BACKWARD_DATA_EX                                                           \
    cudnnFilterDescriptor_t wDesc, const void *w, cudnnTensorDescriptor_t yDesc, const void *y, \
        cudnnConvolutionDescriptor_t convDesc, cudnnTensorDescriptor_t xDesc, void *x
HEDDLE_CUDNN_QUERIES(BackwardData, BwdData, HEDDLE_CUDNN_BACKWARD_DATA,
                     HEDDLE_CUDNN_BACKWARD_DATA_EX)

#define HEDDLE_CUDNN_BACKWARD_FILTER                              \
    cudnnTensorDescriptor_t xDesc, cudnnTensorDescriptor_t yDesc, \
        cudnnConvolutionDescriptor_t convDesc, cudnnFilterDescriptor_t wDesc
#define HEDDLE_CUDNN_BACKWARD_FILTER_EX                                                         \
    cudnnTensorDescriptor_t xDesc, const void *x, cudnnTensorDescriptor_t yDesc, const void *y, \
        cudnnConvolutionDescriptor_t convDesc, cudnnFilterDescriptor_t wDesc, void *w
HEDDLE_CUDNN_QUERIES(BackwardFilter, BwdFilter, HEDDLE_CUDNN_BACKWARD_FILTER,
                     HEDDLE_CUDNN_BACKWARD_FILTER_EX)

#ifdef __cplusplus
}
#endif

#endif
