// bfloat16 in Ascend's dialect.
#ifndef HEDDLE_ASC_BF16_H
#define HEDDLE_ASC_BF16_H

#include <simt_api/asc_simt.h>

#include <cuda_bf16.h>

typedef __nv_bfloat16 bfloat16_t;
typedef __nv_bfloat162 bfloat16x2_t;

template <> struct __heddle::__extremes<bfloat16x2_t> {
    static __HEDDLE_INTRINSIC bfloat16x2_t __min(bfloat16x2_t __a, bfloat16x2_t __b)
    {
        return __hmin2(__a, __b);
    }
    static __HEDDLE_INTRINSIC bfloat16x2_t __max(bfloat16x2_t __a, bfloat16x2_t __b)
    {
        return __hmax2(__a, __b);
    }
};

#endif
