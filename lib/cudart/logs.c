/* The driver's log of errors. */
#include "cudart/state.h"

cudaError_t cudaLogsRegisterCallback(cudaLogsCallback_t callback, void *data,
                                     cudaLogsCallbackHandle *handle)
{
    return hd_rt_result(cuLogsRegisterCallback((CUlogsCallback)callback, data, handle));
}

cudaError_t cudaLogsUnregisterCallback(cudaLogsCallbackHandle handle)
{
    return hd_rt_result(cuLogsUnregisterCallback(handle));
}

cudaError_t cudaLogsCurrent(cudaLogIterator *iterator, unsigned int flags)
{
    return hd_rt_result(cuLogsCurrent(iterator, flags));
}

cudaError_t cudaLogsDumpToFile(cudaLogIterator *iterator, const char *path, unsigned int flags)
{
    return hd_rt_result(cuLogsDumpToFile(iterator, path, flags));
}

cudaError_t cudaLogsDumpToMemory(cudaLogIterator *iterator, char *buffer, size_t *size,
                                 unsigned int flags)
{
    return hd_rt_result(cuLogsDumpToMemory(iterator, buffer, size, flags));
}
