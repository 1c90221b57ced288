/* What the matrix helpers share. */
#ifndef HD_DEVICE_MATRIX_MATRIX_H
#define HD_DEVICE_MATRIX_MATRIX_H

#include "device/helper.h"
#include "ir/helpers/matrix.h"

#include <cuda.h>

/* Faults unless all 32 lanes are here. */
static inline void hd_require_whole_warp(hd_warp *warp, const hd_helper_call *call)
{
    if (HD_UNLIKELY(call->mask != HD_ALL_LANES))
        hd_warp_fault(warp, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "a matrix instruction needs a whole warp, but has only the lanes %#x",
                      call->mask);
}

#endif
