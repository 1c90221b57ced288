/* What the runtime adds to the driver: a device and a last error for each thread, and a context
 * that is made current on first use. Define an entry point under its public name: that replaces
 * its stub, and its per-thread form follows from entry_points.def. */
#ifndef HD_CUDART_STATE_H
#define HD_CUDART_STATE_H

#define HEDDLE_NO_OLDER_FORMS
#include <cuda.h>
#include <cuda_runtime_api.h>

#include "util/base.h"

#define HD_RT_MAX_DEVICES 64

typedef struct hd_rt_thread_state {
    cudaError_t last_error;
    int device;      /* whose primary context is made current when none is */
    bool per_thread; /* inside a _ptsz or _ptds entry point */
} hd_rt_thread_state;

extern _Thread_local hd_rt_thread_state hd_rt_thread;

/* These return their argument, and note it as the thread's last error if it is one. */
static inline cudaError_t hd_rt_fail(cudaError_t error)
{
    if (HD_UNLIKELY(error != cudaSuccess && error != cudaErrorNotReady))
        hd_rt_thread.last_error = error;
    return error;
}

static inline cudaError_t hd_rt_result(CUresult status)
{
    return hd_rt_fail((cudaError_t)status);
}

/* Each starts the driver. On failure it returns false, having set the last error. The second also
 * sees to it that a context is current. */
bool hd_rt_started(void);
bool hd_rt_ready(void);

/* For a call that has nothing to ask of the driver: it still makes the context, and gives its
 * sticky error. */
cudaError_t hd_rt_touch_context(void);

/* The device's primary context, which the runtime retains once and never releases. */
cudaError_t hd_rt_primary_context(int device, CUcontext *context);

/* Logs, once for each `*logged`, that `name` is not supported, and fails with that error. */
cudaError_t hd_rt_unsupported(const char *name, _Atomic bool *logged);

/* A driver call's result as the runtime's: with a current context, or with no need of one. */
#define HD_RT_FORWARD(call) (hd_rt_ready() ? hd_rt_result(call) : hd_rt_thread.last_error)
#define HD_RT_FORWARD_GLOBAL(call) (hd_rt_started() ? hd_rt_result(call) : hd_rt_thread.last_error)

/* Returns from the calling function if `call`, of either API, fails. */
#define HD_RT_TRY(call)                                \
    do {                                               \
        cudaError_t tried_error = (cudaError_t)(call); \
        if (HD_UNLIKELY(tried_error))                  \
            return hd_rt_fail(tried_error);            \
    } while (0)
#define HD_RT_ENTER() HD_RT_TRY(hd_rt_ready() ? cudaSuccess : hd_rt_thread.last_error)
#define HD_RT_REQUIRE_OR(condition, error) HD_RT_TRY((condition) ? cudaSuccess : (error))
#define HD_RT_REQUIRE(condition) HD_RT_REQUIRE_OR(condition, cudaErrorInvalidValue)

/* The stream to give the driver. */
static inline CUstream hd_rt_stream(cudaStream_t stream)
{
    return !stream && hd_rt_thread.per_thread ? CU_STREAM_PER_THREAD : stream;
}

/* A synchronous driver call that uses the right default stream: HD_RT_SYNC(cuMemcpy)(...). */
#define HD_RT_SYNC(name) HD_RT_SYNC_SYMBOL(name)
#define HD_RT_SYNC_SYMBOL(symbol) (hd_rt_thread.per_thread ? symbol##_ptds : symbol)
#define HD_RT_DECLARE_SYNC(name) HD_RT_DECLARE_SYNC_SYMBOL(name)
#define HD_RT_DECLARE_SYNC_SYMBOL(symbol) extern __typeof__(symbol) symbol##_ptds

HD_RT_DECLARE_SYNC(cuMemcpy);
HD_RT_DECLARE_SYNC(cuMemcpyHtoD);
HD_RT_DECLARE_SYNC(cuMemcpyDtoH);
HD_RT_DECLARE_SYNC(cuMemcpyDtoD);
HD_RT_DECLARE_SYNC(cuMemcpyPeer);
HD_RT_DECLARE_SYNC(cuMemcpy2DUnaligned);
HD_RT_DECLARE_SYNC(cuMemcpy3D);
HD_RT_DECLARE_SYNC(cuMemcpy3DPeer);
HD_RT_DECLARE_SYNC(cuMemsetD8);
HD_RT_DECLARE_SYNC(cuMemsetD2D8);

static inline CUdeviceptr hd_rt_address(const void *pointer)
{
    return (CUdeviceptr)(uintptr_t)pointer;
}

static inline void *hd_rt_pointer(CUdeviceptr address)
{
    return (void *)(uintptr_t)address;
}

/* Many structures pass between the two APIs by a cast. Each such cast has one of these. */
#define HD_RT_SAME_LAYOUT(ours, drivers) \
    _Static_assert(sizeof(ours) == sizeof(drivers), #ours " differs from " #drivers)

HD_RT_SAME_LAYOUT(void *, CUdeviceptr);

#endif
