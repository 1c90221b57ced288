/* The results of calls that need a kernel. Each function is otherwise as hd_rt_fail. */
#ifndef HD_CUDART_OMISSION_H
#define HD_CUDART_OMISSION_H

#include "core/base/omission.h"
#include "cudart/state.h"

void hd_rt_note_omission(const void *kernel, cudaError_t error, hd_omission_kind kind);

static inline cudaError_t hd_rt_asked_about(const void *kernel, CUresult status)
{
    if (HD_UNLIKELY(status))
        hd_rt_note_omission(kernel, (cudaError_t)status, HD_OMISSION_PROBE);
    return hd_rt_result(status);
}

static inline cudaError_t hd_rt_launched(const void *kernel, cudaError_t error)
{
    if (HD_UNLIKELY(error))
        hd_rt_note_omission(kernel, error, HD_OMISSION_WORK);
    else if (HD_UNLIKELY(hd_any_omission))
        hd_omission_excuse_probes();
    return hd_rt_fail(error);
}

#endif
