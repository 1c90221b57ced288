/* Choosing and configuring devices, and access between them. */
#include "cudart/registry.h"

#include "core/driver/runtime.h"

#include <cuda_profiler_api.h>

cudaError_t cudaGetDeviceCount(int *count)
{
    HD_RT_REQUIRE(count);
    *count = 0;
    return HD_RT_FORWARD_GLOBAL(cuDeviceGetCount(count));
}

cudaError_t cudaSetDevice(int device)
{
    CUcontext context;
    HD_RT_TRY(hd_rt_primary_context(device, &context));
    HD_RT_TRY(cuCtxSetCurrent(context));
    /* Asking for the device also starts a context afresh that has been reset. */
    return hd_rt_result(cuCtxGetDevice(&hd_rt_thread.device));
}

/* Unlike most calls, this makes no context. */
cudaError_t cudaGetDevice(int *device)
{
    CUcontext context;
    HD_RT_TRY(HD_RT_FORWARD_GLOBAL(cuCtxGetCurrent(&context)));
    HD_RT_REQUIRE(device);
    if (context)
        return hd_rt_result(cuCtxGetDevice(device));
    *device = hd_rt_thread.device;
    return cudaSuccess;
}

/* Every device accepts any number of contexts, so the first on the list is always the choice. */
cudaError_t cudaSetValidDevices(int *devices, int count)
{
    int device_count;
    HD_RT_TRY(cudaGetDeviceCount(&device_count));
    HD_RT_REQUIRE(count >= 0 && count <= device_count && (devices || count == 0));
    for (int i = 0; i < count; i++) {
        HD_RT_REQUIRE_OR(devices[i] >= 0 && devices[i] < device_count, cudaErrorInvalidDevice);
        for (int j = 0; j < i; j++)
            HD_RT_REQUIRE(devices[j] != devices[i]);
    }
    hd_rt_thread.device = count ? devices[0] : 0;
    return cudaSuccess;
}

static cudaError_t set_flags(int device, unsigned int flags)
{
    unsigned int schedule = flags & cudaDeviceScheduleMask;
    HD_RT_REQUIRE(!(flags & ~cudaDeviceMask) && !(schedule & (schedule - 1)));
    /* Host memory can always be mapped. */
    return HD_RT_FORWARD_GLOBAL(cuDevicePrimaryCtxSetFlags(device, flags & ~cudaDeviceMapHost));
}

cudaError_t cudaInitDevice(int device, unsigned int device_flags, unsigned int flags)
{
    CUcontext context;
    HD_RT_REQUIRE(!(flags & ~cudaInitDeviceFlagsAreValid));
    if (flags & cudaInitDeviceFlagsAreValid)
        HD_RT_TRY(set_flags(device, device_flags));
    return hd_rt_primary_context(device, &context);
}

cudaError_t cudaSetDeviceFlags(unsigned int flags)
{
    int device;
    HD_RT_TRY(cudaGetDevice(&device));
    return set_flags(device, flags);
}

cudaError_t cudaGetDeviceFlags(unsigned int *flags)
{
    CUcontext context;
    int active;
    HD_RT_TRY(HD_RT_FORWARD_GLOBAL(cuCtxGetCurrent(&context)));
    HD_RT_REQUIRE(flags);
    HD_RT_TRY(context ? cuCtxGetFlags(flags)
                      : cuDevicePrimaryCtxGetState(hd_rt_thread.device, flags, &active));
    *flags |= cudaDeviceMapHost;
    return cudaSuccess;
}

/* The primary context keeps its handle, and starts afresh when any thread next uses it. */
cudaError_t cudaDeviceReset(void)
{
    int device;
    HD_RT_TRY(cudaGetDevice(&device));
    /* A context that the program created is the program's to destroy, and keeps any fault. */
    if (hd_runtime_current_is_created()) {
        CUresult status = cuCtxSynchronize();
        hd_rt_unload_modules();
        return hd_rt_result(status);
    }
    hd_rt_thread.last_error = (cudaError_t)cuDevicePrimaryCtxReset(device);
    return hd_rt_thread.last_error;
}

cudaError_t cudaDeviceSynchronize(void)
{
    return HD_RT_FORWARD(cuCtxSynchronize());
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    return HD_RT_FORWARD(cuCtxSetLimit((CUlimit)limit, value));
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    return HD_RT_FORWARD(cuCtxGetLimit(value, (CUlimit)limit));
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *config)
{
    return HD_RT_FORWARD(cuCtxGetCacheConfig((CUfunc_cache *)config));
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache config)
{
    return HD_RT_FORWARD(cuCtxSetCacheConfig((CUfunc_cache)config));
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *config)
{
    return HD_RT_FORWARD(cuCtxGetSharedMemConfig((CUsharedconfig *)config));
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config)
{
    return HD_RT_FORWARD(cuCtxSetSharedMemConfig((CUsharedconfig)config));
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    return HD_RT_FORWARD(cuCtxGetStreamPriorityRange(least, greatest));
}

cudaError_t cudaCtxResetPersistingL2Cache(void)
{
    return HD_RT_FORWARD(cuCtxResetPersistingL2Cache());
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    return HD_RT_FORWARD_GLOBAL(cuDeviceGetAttribute(value, (CUdevice_attribute)attribute, device));
}

cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *bus_id)
{
    return HD_RT_FORWARD_GLOBAL(cuDeviceGetByPCIBusId(device, bus_id));
}

cudaError_t cudaDeviceGetPCIBusId(char *bus_id, int length, int device)
{
    return HD_RT_FORWARD_GLOBAL(cuDeviceGetPCIBusId(bus_id, length, device));
}

cudaError_t cudaDeviceGetHostAtomicCapabilities(unsigned int *capabilities,
                                                const enum cudaAtomicOperation *operations,
                                                unsigned int count, int device)
{
    return HD_RT_FORWARD_GLOBAL(cuDeviceGetHostAtomicCapabilities(
        capabilities, (const CUatomicOperation *)operations, count, device));
}

cudaError_t cudaDeviceCanAccessPeer(int *can_access, int device, int peer)
{
    return HD_RT_FORWARD_GLOBAL(cuDeviceCanAccessPeer(can_access, device, peer));
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int from,
                                      int to)
{
    return HD_RT_FORWARD_GLOBAL(
        cuDeviceGetP2PAttribute(value, (CUdevice_P2PAttribute)attribute, from, to));
}

cudaError_t cudaDeviceGetP2PAtomicCapabilities(unsigned int *capabilities,
                                               const enum cudaAtomicOperation *operations,
                                               unsigned int count, int from, int to)
{
    return HD_RT_FORWARD_GLOBAL(cuDeviceGetP2PAtomicCapabilities(
        capabilities, (const CUatomicOperation *)operations, count, from, to));
}

static cudaError_t find_peer(int peer, CUcontext *context)
{
    int device;
    HD_RT_TRY(cudaGetDevice(&device));
    HD_RT_REQUIRE_OR(peer != device, cudaErrorInvalidDevice);
    return hd_rt_primary_context(peer, context);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned int flags)
{
    CUcontext context;
    HD_RT_TRY(find_peer(peer, &context));
    return HD_RT_FORWARD(cuCtxEnablePeerAccess(context, flags));
}

cudaError_t cudaDeviceDisablePeerAccess(int peer)
{
    CUcontext context;
    HD_RT_TRY(find_peer(peer, &context));
    return HD_RT_FORWARD(cuCtxDisablePeerAccess(context));
}

/* With no profiler attached these do nothing, as on a GPU. */
cudaError_t cudaProfilerStart(void)
{
    return hd_rt_touch_context();
}

cudaError_t cudaProfilerStop(void)
{
    return hd_rt_touch_context();
}
