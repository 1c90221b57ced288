/* The last error, and the words for each error. */
#include "cudart/state.h"

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = hd_rt_thread.last_error;
    hd_rt_thread.last_error = cudaSuccess;
    return error;
}

cudaError_t cudaPeekAtLastError(void)
{
    return hd_rt_thread.last_error;
}

static const char unknown_code[] = "unrecognized error code";

const char *cudaGetErrorName(cudaError_t error)
{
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
