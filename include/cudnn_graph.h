/* Part of cudnn.h: the handle, and the types that all the other parts use. Heddle lacks the graph
 * API itself, so cudnnBackend* and its types are not declared. */
#ifndef CUDNN_GRAPH_H_
#define CUDNN_GRAPH_H_

#include "cuda_runtime_api.h"
#include "cudnn_version.h"
#include "library_types.h"

#include <stdint.h>

#ifndef CUDNNWINAPI
#define CUDNNWINAPI
#endif

#define CUDNN_DIM_MAX 8

/* A status's thousands are its category. */
#define CUDNN_STATUS_CATEGORY(status) ((status) - (status) % 1000)
#define CUDNN_STATUS_SPECIFIC_ERROR(status) ((status) % 1000)
#define CUDNN_STATUS_FULL_ERROR_CODE(category, detail) ((cudnnStatus_t)((int)(category) + (detail)))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cudnnContext *cudnnHandle_t;

typedef enum {
    CUDNN_STATUS_SUCCESS,

    CUDNN_STATUS_NOT_INITIALIZED = 1001,
    CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH,
    CUDNN_STATUS_SERIALIZATION_VERSION_MISMATCH,
    CUDNN_STATUS_DEPRECATED,
    CUDNN_STATUS_LICENSE_ERROR,
    CUDNN_STATUS_RUNTIME_IN_PROGRESS,
    CUDNN_STATUS_RUNTIME_FP_OVERFLOW,
    CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED,

    CUDNN_STATUS_BAD_PARAM = 2000,
    CUDNN_STATUS_INVALID_VALUE,
    CUDNN_STATUS_BAD_PARAM_NULL_POINTER,
    CUDNN_STATUS_BAD_PARAM_MISALIGNED_POINTER,
    CUDNN_STATUS_BAD_PARAM_NOT_FINALIZED,
    CUDNN_STATUS_BAD_PARAM_OUT_OF_BOUND,
    CUDNN_STATUS_BAD_PARAM_SIZE_INSUFFICIENT,
    CUDNN_STATUS_BAD_PARAM_STREAM_MISMATCH,
    CUDNN_STATUS_BAD_PARAM_SHAPE_MISMATCH,
    CUDNN_STATUS_BAD_PARAM_DUPLICATED_ENTRIES,
    CUDNN_STATUS_BAD_PARAM_ATTRIBUTE_TYPE,
    CUDNN_STATUS_BAD_PARAM_CUDA_GRAPH_MISMATCH,
    CUDNN_STATUS_BAD_PARAM_DESCRIPTOR_TYPE,

    CUDNN_STATUS_NOT_SUPPORTED = 3000,
    CUDNN_STATUS_NOT_SUPPORTED_GRAPH_PATTERN,
    CUDNN_STATUS_NOT_SUPPORTED_SHAPE,
    CUDNN_STATUS_NOT_SUPPORTED_DATA_TYPE,
    CUDNN_STATUS_NOT_SUPPORTED_LAYOUT,
    CUDNN_STATUS_NOT_SUPPORTED_INCOMPATIBLE_CUDA_DRIVER,
    CUDNN_STATUS_NOT_SUPPORTED_INCOMPATIBLE_CUDART,
    CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH,
    CUDNN_STATUS_NOT_SUPPORTED_RUNTIME_PREREQUISITE_MISSING,
    CUDNN_STATUS_NOT_SUPPORTED_SUBLIBRARY_UNAVAILABLE,
    CUDNN_STATUS_NOT_SUPPORTED_SHARED_MEMORY_INSUFFICIENT,
    CUDNN_STATUS_NOT_SUPPORTED_PADDING,
    CUDNN_STATUS_NOT_SUPPORTED_BAD_LAUNCH_PARAM,
    CUDNN_STATUS_NOT_SUPPORTED_CUDA_GRAPH_NATIVE_API,

    CUDNN_STATUS_INTERNAL_ERROR = 4000,
    CUDNN_STATUS_INTERNAL_ERROR_COMPILATION_FAILED,
    CUDNN_STATUS_INTERNAL_ERROR_UNEXPECTED_VALUE,
    CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED,
    CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED,
    CUDNN_STATUS_INTERNAL_ERROR_BAD_LAUNCH_PARAM,
    CUDNN_STATUS_INTERNAL_ERROR_TEXTURE_CREATION_FAILED,

    CUDNN_STATUS_EXECUTION_FAILED = 5000,
    CUDNN_STATUS_EXECUTION_FAILED_CUDA_DRIVER,
    CUDNN_STATUS_EXECUTION_FAILED_CUBLAS,
    CUDNN_STATUS_EXECUTION_FAILED_CUDART,
    CUDNN_STATUS_EXECUTION_FAILED_CURAND,

    /* The names that cuDNN 8 had. */
    CUDNN_STATUS_VERSION_MISMATCH = 1002,
    CUDNN_STATUS_ARCH_MISMATCH = 3007,
    CUDNN_STATUS_RUNTIME_PREREQUISITE_MISSING = 3008,
    CUDNN_STATUS_ALLOC_FAILED = 4003,
    CUDNN_STATUS_MAPPING_ERROR = 4006
} cudnnStatus_t;

/* Heddle computes with float, double, half and bfloat16. */
typedef enum {
    CUDNN_DATA_FLOAT,
    CUDNN_DATA_DOUBLE,
    CUDNN_DATA_HALF,
    CUDNN_DATA_INT8,
    CUDNN_DATA_INT32,
    CUDNN_DATA_INT8x4,
    CUDNN_DATA_UINT8,
    CUDNN_DATA_UINT8x4,
    CUDNN_DATA_INT8x32,
    CUDNN_DATA_BFLOAT16,
    CUDNN_DATA_INT64,
    CUDNN_DATA_BOOLEAN,
    CUDNN_DATA_FP8_E4M3,
    CUDNN_DATA_FP8_E5M2,
    CUDNN_DATA_FAST_FLOAT_FOR_FP8,
    CUDNN_DATA_FP8_E8M0,
    CUDNN_DATA_FP4_E2M1
} cudnnDataType_t;

typedef enum { CUDNN_TENSOR_NCHW, CUDNN_TENSOR_NHWC, CUDNN_TENSOR_NCHW_VECT_C } cudnnTensorFormat_t;

/* It changes no result: sums are always of whole floats or doubles. */
typedef enum {
    CUDNN_DEFAULT_MATH,
    CUDNN_TENSOR_OP_MATH,
    CUDNN_TENSOR_OP_MATH_ALLOW_CONVERSION,
    CUDNN_FMA_MATH
} cudnnMathType_t;

typedef enum { CUDNN_NOT_PROPAGATE_NAN, CUDNN_PROPAGATE_NAN } cudnnNanPropagation_t;
typedef enum { CUDNN_NON_DETERMINISTIC, CUDNN_DETERMINISTIC } cudnnDeterminism_t;
typedef enum { CUDNN_CTC_ZERO_OOB_GRADIENTS, CUDNN_CTC_SKIP_OOB_GRADIENTS } cudnnCTCGradMode_t;

typedef enum {
    CUDNN_ACTIVATION_SIGMOID,
    CUDNN_ACTIVATION_RELU,
    CUDNN_ACTIVATION_TANH,
    CUDNN_ACTIVATION_CLIPPED_RELU,
    CUDNN_ACTIVATION_ELU,
    CUDNN_ACTIVATION_IDENTITY,
    CUDNN_ACTIVATION_SWISH
} cudnnActivationMode_t;

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle);
cudnnStatus_t cudnnDestroy(cudnnHandle_t handle);
cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream);
cudnnStatus_t cudnnGetStream(cudnnHandle_t handle, cudaStream_t *stream);

const char *cudnnGetErrorString(cudnnStatus_t status);
/* Why this thread's last failed call failed. Reading it clears it. */
void cudnnGetLastErrorString(char *message, size_t size);

size_t cudnnGetVersion(void);
size_t cudnnGetCudartVersion(void);
size_t cudnnGetMaxDeviceVersion(void);
cudnnStatus_t cudnnGetProperty(libraryPropertyType type, int *value);

/* These succeed, since all of cuDNN is one file here. */
cudnnStatus_t cudnnGraphVersionCheck(void);
cudnnStatus_t cudnnOpsVersionCheck(void);
cudnnStatus_t cudnnCnnVersionCheck(void);
cudnnStatus_t cudnnAdvVersionCheck(void);

#ifdef __cplusplus
}
#endif

#endif
