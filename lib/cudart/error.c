/* The last error, and the words for each error. */
#include "cudart/state.h"

#include "core/base/omission.h"
#include "core/driver/runtime.h"

/* The context whose fault this thread has last taken as its last error. */
static _Thread_local uint64_t noted_context;

/* A kernel's fault becomes the last error once, even if no call has returned it yet. */
static void note_fault(void)
{
    uint64_t context;
    CUresult fault = hd_runtime_current_fault(&context);
    if (fault && context != noted_context) {
        noted_context = context;
        hd_rt_result(fault);
    }
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = cudaPeekAtLastError();
    hd_rt_thread.last_error = cudaSuccess;
    return error;
}

cudaError_t cudaPeekAtLastError(void)
{
    note_fault();
    return hd_rt_thread.last_error;
}

static const char unknown_code[] = "unrecognized error code";

/* A program that asks for an error's name or description is telling its user of it. */
const char *cudaGetErrorName(cudaError_t error)
{
    hd_omission_excuse_error((CUresult)error);
    switch (error) {
#define HD_SHARED_ERROR(name) \
    case name: return #name;
#define HD_RUNTIME_ERROR(name, text) HD_SHARED_ERROR(name)
#include "cudart/errors.def"
    }
    return unknown_code;
}

const char *cudaGetErrorString(cudaError_t error)
{
    hd_omission_excuse_error((CUresult)error);
    switch (error) {
#define HD_SHARED_ERROR(name) \
    case name: break;
#define HD_RUNTIME_ERROR(name, text) \
    case name: return text;
#include "cudart/errors.def"
    default: return unknown_code;
    }
    const char *text;
    return cuGetErrorString((CUresult)error, &text) ? unknown_code : text;
}

cudaError_t cudaLogsRegisterCallback(cudaLogsCallback_t callback, void *data,
                                     cudaLogsCallbackHandle *handle)
{
    return hd_rt_result(cuLogsRegisterCallback((CUlogsCallback)callback, data, handle));
}

cudaError_t cudaLogsUnregisterCallback(cudaLogsCallbackHandle handle)
{
    return hd_rt_result(cuLogsUnregisterCallback(handle));
}
