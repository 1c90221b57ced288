/* Starting the driver, its version, and error texts. */
#include "cuda/entry.h"

#include "core/driver/start.h"
#include "util/log_listeners.h"

#include <cudaProfiler.h>

typedef struct error_text {
    CUresult error;
    const char *name, *description;
} error_text;

static const error_text errors[] = {
#define HEDDLE_CUDA_ERROR(name, value, description) {name, #name, description},
#include <heddle/cuda/errors.def>
};

static const error_text *find_error(CUresult error)
{
    for (size_t i = 0; i < HD_COUNT(errors); i++)
        if (errors[i].error == error)
            return &errors[i];
    return NULL;
}

CUresult cuGetErrorName(CUresult status, const char **text)
{
    HD_REQUIRE(text);
    const error_text *found = find_error(status);
    *text = found ? found->name : NULL;
    return found ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult status, const char **text)
{
    HD_REQUIRE(text);
    const error_text *found = find_error(status);
    *text = found ? found->description : NULL;
    return found ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned int flags)
{
    HD_REQUIRE(flags == 0);
    return hd_driver_start();
}

CUresult cuDriverGetVersion(int *driver_version)
{
    HD_REQUIRE(driver_version);
    *driver_version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuLogsRegisterCallback(CUlogsCallback callback_func, void *user_data,
                                CUlogsCallbackHandle *callback)
{
    HD_REQUIRE(callback_func);
    void *handle = hd_log_listen((hd_log_listener *)callback_func, user_data);
    if (callback)
        *callback = handle;
    return handle ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuLogsUnregisterCallback(CUlogsCallbackHandle callback)
{
    return hd_log_stop_listening(callback) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* As documented for a program with no profiler attached; `heddle profile` records all of a run. */
CUresult cuProfilerStart(void)
{
    HD_ENTER_CONTEXT(context);
    return CUDA_SUCCESS;
}

CUresult cuProfilerStop(void)
{
    HD_ENTER_CONTEXT(context);
    return CUDA_SUCCESS;
}
