/* Versions, and the driver's entry points. */
#include "cudart/state.h"

cudaError_t cudaDriverGetVersion(int *version)
{
    return hd_rt_result(cuDriverGetVersion(version));
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    HD_RT_REQUIRE(version);
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **entry, unsigned int version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *result)
{
    HD_RT_REQUIRE(symbol && entry && version <= CUDA_VERSION);
    if (flags == cudaEnableDefault && hd_rt_thread.per_thread)
        flags = cudaEnablePerThreadDefaultStream;
    *entry = NULL;
    CUresult status = cuGetProcAddress(symbol, entry, (int)version, flags,
                                       (CUdriverProcAddressQueryResult *)result);
    /* A missing symbol shows in the null pointer and the result. */
    return status == CUDA_ERROR_NOT_FOUND ? cudaSuccess : hd_rt_result(status);
}

cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **entry, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *result)
{
    return cudaGetDriverEntryPointByVersion(symbol, entry, CUDART_VERSION, flags, result);
}
