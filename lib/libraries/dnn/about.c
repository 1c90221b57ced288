/* The library's version, and what it says of its failures. */
#include "libraries/dnn/call.h"
#include "libraries/dnn/refused.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

size_t cudnnGetVersion(void)
{
    return CUDNN_VERSION;
}

size_t cudnnGetCudartVersion(void)
{
    return CUDART_VERSION;
}

size_t cudnnGetMaxDeviceVersion(void)
{
    return CUDNN_MAX_DEVICE_VERSION;
}

cudnnStatus_t cudnnGetProperty(libraryPropertyType type, int *value)
{
    static const int parts[] = {[MAJOR_VERSION] = CUDNN_MAJOR,
                                [MINOR_VERSION] = CUDNN_MINOR,
                                [PATCH_LEVEL] = CUDNN_PATCHLEVEL};
    const char *name = __func__;
    HD_DNN_NEED(value && type <= PATCH_LEVEL);
    *value = parts[type];
    return CUDNN_STATUS_SUCCESS;
}

#define VERSION_CHECK(Part)                       \
    cudnnStatus_t cudnn##Part##VersionCheck(void) \
    {                                             \
        return CUDNN_STATUS_SUCCESS;              \
    }
VERSION_CHECK(Graph)
VERSION_CHECK(Ops)
VERSION_CHECK(Cnn)
VERSION_CHECK(Adv)

const char *cudnnGetErrorString(cudnnStatus_t status)
{
#define NAME(code) \
    case CUDNN_STATUS_##code: return "CUDNN_STATUS_" #code;
    switch (status) {
        NAME(SUCCESS)
        NAME(NOT_INITIALIZED)
        NAME(SUBLIBRARY_VERSION_MISMATCH)
        NAME(SERIALIZATION_VERSION_MISMATCH)
        NAME(DEPRECATED)
        NAME(LICENSE_ERROR)
        NAME(RUNTIME_IN_PROGRESS)
        NAME(RUNTIME_FP_OVERFLOW)
        NAME(SUBLIBRARY_LOADING_FAILED)
        NAME(BAD_PARAM)
        NAME(INVALID_VALUE)
        NAME(BAD_PARAM_NULL_POINTER)
        NAME(BAD_PARAM_MISALIGNED_POINTER)
        NAME(BAD_PARAM_NOT_FINALIZED)
        NAME(BAD_PARAM_OUT_OF_BOUND)
        NAME(BAD_PARAM_SIZE_INSUFFICIENT)
        NAME(BAD_PARAM_STREAM_MISMATCH)
        NAME(BAD_PARAM_SHAPE_MISMATCH)
        NAME(BAD_PARAM_DUPLICATED_ENTRIES)
        NAME(BAD_PARAM_ATTRIBUTE_TYPE)
        NAME(BAD_PARAM_CUDA_GRAPH_MISMATCH)
        NAME(BAD_PARAM_DESCRIPTOR_TYPE)
        NAME(NOT_SUPPORTED)
        NAME(NOT_SUPPORTED_GRAPH_PATTERN)
        NAME(NOT_SUPPORTED_SHAPE)
        NAME(NOT_SUPPORTED_DATA_TYPE)
        NAME(NOT_SUPPORTED_LAYOUT)
        NAME(NOT_SUPPORTED_INCOMPATIBLE_CUDA_DRIVER)
        NAME(NOT_SUPPORTED_INCOMPATIBLE_CUDART)
        NAME(NOT_SUPPORTED_ARCH_MISMATCH)
        NAME(NOT_SUPPORTED_RUNTIME_PREREQUISITE_MISSING)
        NAME(NOT_SUPPORTED_SUBLIBRARY_UNAVAILABLE)
        NAME(NOT_SUPPORTED_SHARED_MEMORY_INSUFFICIENT)
        NAME(NOT_SUPPORTED_PADDING)
        NAME(NOT_SUPPORTED_BAD_LAUNCH_PARAM)
        NAME(NOT_SUPPORTED_CUDA_GRAPH_NATIVE_API)
        NAME(NOT_SUPPORTED_INVALID_DYNAMIC_SHAPE)
        NAME(INTERNAL_ERROR)
        NAME(INTERNAL_ERROR_COMPILATION_FAILED)
        NAME(INTERNAL_ERROR_UNEXPECTED_VALUE)
        NAME(INTERNAL_ERROR_HOST_ALLOCATION_FAILED)
        NAME(INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED)
        NAME(INTERNAL_ERROR_BAD_LAUNCH_PARAM)
        NAME(INTERNAL_ERROR_TEXTURE_CREATION_FAILED)
        NAME(EXECUTION_FAILED)
        NAME(EXECUTION_FAILED_CUDA_DRIVER)
        NAME(EXECUTION_FAILED_CUBLAS)
        NAME(EXECUTION_FAILED_CUDART)
        NAME(EXECUTION_FAILED_CURAND)
    }
    return "CUDNN_UNKNOWN_STATUS";
}

static _Thread_local char last_error[512];

void cudnnGetLastErrorString(char *message, size_t size)
{
    if (message)
        snprintf(message, size, "%s", last_error);
    last_error[0] = 0;
}

cudnnStatus_t hd_dnn_reject(const char *name, const char *need)
{
    hd_library_reject(name, need);
    snprintf(last_error, sizeof last_error, "%s needs %s", name, need);
    return CUDNN_STATUS_BAD_PARAM;
}

cudnnStatus_t hd_dnn_refuse(const char *name, const char *format, ...)
{
    char what[400];
    va_list values;
    va_start(values, format);
    vsnprintf(what, sizeof what, format, values);
    va_end(values);
    hd_library_refuse(name, "%s", what);
    snprintf(last_error, sizeof last_error, "%s does not support %s", name, what);
    return CUDNN_STATUS_NOT_SUPPORTED;
}

int hd_dnn_refuse_call(const char *name)
{
    static const char about_graphs[] =
        ": Heddle's cuDNN has the calls for each layer, but not the graph API. Use those, or turn "
        "cuDNN off in the framework. PyTorch needs TORCH_CUDNN_V8_API_DISABLED=1 and "
        "TORCH_CUDNN_SDPA_DEPRIORITIZED=1, which `heddle run` sets";
    snprintf(last_error, sizeof last_error, "%s is not supported%s", name,
             strstr(name, "Backend") ? about_graphs : "");
    hd_log_once(HD_LOG_WARNING, "%s", last_error);
    return CUDNN_STATUS_NOT_SUPPORTED;
}
