/* Starting the driver, and choosing each thread's context. */
#include "cudart/state.h"

#include "util/log.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

_Thread_local hd_rt_thread_state hd_rt_thread;

static atomic_bool driver_started;
static pthread_mutex_t primary_lock = PTHREAD_MUTEX_INITIALIZER;
static CUcontext primaries[HD_RT_MAX_DEVICES]; /* under primary_lock */

bool hd_rt_started(void)
{
    if (HD_LIKELY(atomic_load_explicit(&driver_started, memory_order_acquire)))
        return true;
    if (hd_rt_result(cuInit(0)))
        return false;
    atomic_store_explicit(&driver_started, true, memory_order_release);
    return true;
}

cudaError_t hd_rt_primary_context(int device, CUcontext *context)
{
    CUdevice checked;
    HD_RT_TRY(HD_RT_FORWARD_GLOBAL(cuDeviceGet(&checked, device)));
    HD_RT_REQUIRE_OR(device < HD_RT_MAX_DEVICES, cudaErrorInvalidDevice);

    pthread_mutex_lock(&primary_lock);
    CUresult status = CUDA_SUCCESS;
    if (!primaries[device])
        status = cuDevicePrimaryCtxRetain(&primaries[device], device);
    *context = primaries[device];
    pthread_mutex_unlock(&primary_lock);
    return hd_rt_result(status);
}

bool hd_rt_ready(void)
{
    CUcontext context = NULL;
    if (!hd_rt_started() || hd_rt_result(cuCtxGetCurrent(&context)))
        return false;
    if (HD_LIKELY(context))
        return true;
    return !hd_rt_primary_context(hd_rt_thread.device, &context) &&
           !hd_rt_result(cuCtxSetCurrent(context));
}

cudaError_t hd_rt_touch_context(void)
{
    unsigned int flags;
    return HD_RT_FORWARD(cuCtxGetFlags(&flags));
}

cudaError_t hd_rt_unsupported(const char *name, _Atomic bool *logged)
{
    /* Users do not write that call, so its name alone would tell them nothing. */
    const char *advice = strcmp(name, "cudaGetExportTable") != 0
                             ? ""
                             : ". NVIDIA's static libraries, such as cuBLAS, call it, and Heddle "
                               "replaces only shared ones. If you build the program, do so under "
                               "`heddle run`, or link the shared library";
    if (!atomic_exchange(logged, true))
        hd_log(HD_LOG_WARNING, "%s is not supported%s", name, advice);
    return hd_rt_fail(cudaErrorNotSupported);
}
