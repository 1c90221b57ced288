/* The library's handle, and launching on its stream. */
#include "libraries/dnn/call.h"

typedef struct settings {
    hd_object object;
    CUstream stream;
} settings;

static const hd_object_type settings_type = {.destroy = hd_handle_free};

cudnnStatus_t hd_dnn_enter(hd_dnn_caller *caller, const char *name, cudnnHandle_t handle)
{
    const settings *found;
    HD_DNN_FIND(found, handle, settings_type);
    *caller = (hd_dnn_caller){name, found->stream};
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t hd_dnn_status_of(CUresult status)
{
    switch (status) {
    case CUDA_SUCCESS: return CUDNN_STATUS_SUCCESS;
    case CUDA_ERROR_OUT_OF_MEMORY: return CUDNN_STATUS_ALLOC_FAILED;
    default: return CUDNN_STATUS_EXECUTION_FAILED;
    }
}

cudnnStatus_t hd_dnn_launch(const hd_dnn_caller *caller, const hd_host_code *code, uint64_t parts,
                            const void *arguments, size_t bytes, double flops)
{
    const hd_host_kernel kernel = {caller->name, code, parts, arguments, bytes, flops};
    return hd_dnn_status_of(hd_library_launch(caller->stream, &kernel));
}

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle)
{
    const char *name = __func__;
    HD_DNN_NEED(handle);
    const CUresult started = hd_library_start();
    if (started)
        return started == CUDA_ERROR_OUT_OF_MEMORY ? CUDNN_STATUS_ALLOC_FAILED
                                                   : CUDNN_STATUS_NOT_INITIALIZED;
    const settings *made = hd_handle_create(&settings_type, sizeof *made);
    if (!made)
        return CUDNN_STATUS_ALLOC_FAILED;
    *handle = HD_HANDLE(cudnnHandle_t, made);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle)
{
    if (handle && !hd_handle_destroy(handle, &settings_type))
        return hd_dnn_reject(__func__, "a handle that has been created");
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream)
{
    const char *name = __func__;
    settings *found;
    HD_DNN_FIND(found, handle, settings_type);
    found->stream = stream;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetStream(cudnnHandle_t handle, cudaStream_t *stream)
{
    HD_DNN_ENTER(handle);
    HD_DNN_NEED(stream);
    *stream = caller.stream;
    return CUDNN_STATUS_SUCCESS;
}
