/* Streams and events. */
#include "cudart/state.h"

HD_RT_SAME_LAYOUT(cudaLaunchAttributeValue, CUlaunchAttributeValue);

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return HD_RT_FORWARD(cuStreamCreate(stream, CU_STREAM_DEFAULT));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned int flags)
{
    return HD_RT_FORWARD(cuStreamCreate(stream, flags));
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned int flags, int priority)
{
    return HD_RT_FORWARD(cuStreamCreateWithPriority(stream, flags, priority));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return HD_RT_FORWARD(cuStreamDestroy(stream));
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority)
{
    return HD_RT_FORWARD(cuStreamGetPriority(hd_rt_stream(stream), priority));
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned int *flags)
{
    return HD_RT_FORWARD(cuStreamGetFlags(hd_rt_stream(stream), flags));
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id)
{
    return HD_RT_FORWARD(cuStreamGetId(hd_rt_stream(stream), id));
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device)
{
    return HD_RT_FORWARD(cuStreamGetDevice(hd_rt_stream(stream), device));
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                   cudaLaunchAttributeValue *value)
{
    return HD_RT_FORWARD(cuStreamGetAttribute(hd_rt_stream(stream), (CUstreamAttrID)attribute,
                                              (CUstreamAttrValue *)value));
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                   const cudaLaunchAttributeValue *value)
{
    return HD_RT_FORWARD(cuStreamSetAttribute(hd_rt_stream(stream), (CUstreamAttrID)attribute,
                                              (const CUstreamAttrValue *)value));
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from)
{
    return HD_RT_FORWARD(cuStreamCopyAttributes(hd_rt_stream(to), hd_rt_stream(from)));
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return HD_RT_FORWARD(cuStreamQuery(hd_rt_stream(stream)));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return HD_RT_FORWARD(cuStreamSynchronize(hd_rt_stream(stream)));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags)
{
    return HD_RT_FORWARD(cuStreamWaitEvent(hd_rt_stream(stream), event, flags));
}

/* The two kinds of callback differ only in which name they give the status. */
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned int flags)
{
    return HD_RT_FORWARD(
        cuStreamAddCallback(hd_rt_stream(stream), (CUstreamCallback)callback, data, flags));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    return HD_RT_FORWARD(cuLaunchHostFunc(hd_rt_stream(stream), function, data));
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return HD_RT_FORWARD(cuEventCreate(event, CU_EVENT_DEFAULT));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags)
{
    return HD_RT_FORWARD(cuEventCreate(event, flags));
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return HD_RT_FORWARD(cuEventDestroy(event));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return HD_RT_FORWARD(cuEventRecord(event, hd_rt_stream(stream)));
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned int flags)
{
    return HD_RT_FORWARD(cuEventRecordWithFlags(event, hd_rt_stream(stream), flags));
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return HD_RT_FORWARD_GLOBAL(cuEventQuery(event));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return HD_RT_FORWARD_GLOBAL(cuEventSynchronize(event));
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    return HD_RT_FORWARD(cuEventElapsedTime(milliseconds, start, end));
}
