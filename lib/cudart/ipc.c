/* Sharing memory and events with other processes. */
#include "cudart/state.h"

#include <string.h>

HD_RT_SAME_LAYOUT(cudaIpcMemHandle_t, CUipcMemHandle);
HD_RT_SAME_LAYOUT(cudaIpcEventHandle_t, CUipcEventHandle);

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *pointer)
{
    return HD_RT_FORWARD(cuIpcGetMemHandle((CUipcMemHandle *)handle, hd_rt_address(pointer)));
}

cudaError_t cudaIpcOpenMemHandle(void **pointer, cudaIpcMemHandle_t handle, unsigned int flags)
{
    CUipcMemHandle converted;
    memcpy(&converted, &handle, sizeof converted);
    return HD_RT_FORWARD(cuIpcOpenMemHandle((CUdeviceptr *)pointer, converted, flags));
}

cudaError_t cudaIpcCloseMemHandle(void *pointer)
{
    return HD_RT_FORWARD(cuIpcCloseMemHandle(hd_rt_address(pointer)));
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t *handle, cudaEvent_t event)
{
    return HD_RT_FORWARD(cuIpcGetEventHandle((CUipcEventHandle *)handle, event));
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t *event, cudaIpcEventHandle_t handle)
{
    CUipcEventHandle converted;
    memcpy(&converted, &handle, sizeof converted);
    return HD_RT_FORWARD(cuIpcOpenEventHandle(event, converted));
}
