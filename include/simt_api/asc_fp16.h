// Half precision in Ascend's dialect.
#ifndef HEDDLE_ASC_FP16_H
#define HEDDLE_ASC_FP16_H

#include <simt_api/asc_simt.h>

#include <cuda_fp16.h>

template <> struct __heddle::__extremes<half2> {
    static __HEDDLE_INTRINSIC half2 __min(half2 __a, half2 __b) { return __hmin2(__a, __b); }
    static __HEDDLE_INTRINSIC half2 __max(half2 __a, half2 __b) { return __hmax2(__a, __b); }
};

#endif
