/* What lowering and the matrix helpers agree on: how a warp holds a matrix, and their modifiers.
 *
 * A matrix is cut into tiles of 8 lines, a line being a row of A or C, or a column of B. Lane
 * 4g + t holds quarter t of line g of every tile. For A and B that quarter is one register; for C
 * it is two elements. A's and C's registers run down the lines first, and B's along them first.
 * These are the ISA's layouts for mma, and what Ampere does for wmma. */
#ifndef HD_DEVICE_MATRIX_FRAGMENT_H
#define HD_DEVICE_MATRIX_FRAGMENT_H

#include "device/helper.h"

#include <cuda.h>

typedef enum hd_factor_type {
    HD_FACTOR_F16,
    HD_FACTOR_BF16,
    HD_FACTOR_TF32,
    HD_FACTOR_E4M3,
    HD_FACTOR_E5M2,
    HD_FACTOR_U8,
    HD_FACTOR_S8,
    HD_FACTOR_U4,
    HD_FACTOR_S4,
    HD_FACTOR_B1,
    HD_FACTOR_F64
} hd_factor_type;

/* MATRIX_MULTIPLY. The operands are A's registers, B's, C's elements (f32, i32 or f64) and, if A is
 * sparse, its metadata. The results are D's elements. */
typedef union hd_product {
    uint32_t modifier;
    struct {
        uint32_t a_type : 4, b_type : 4;          /* hd_factor_type */
        uint32_t row_tiles : 3, column_tiles : 3; /* of C */
        uint32_t depth_tiles : 3;                 /* along a line of B */
        uint32_t sparse : 1, selector : 2;
        uint32_t saturates : 1, exclusive_or : 1;
        uint32_t rounding : 2; /* hd_ir_rounding */
    };
} hd_product;

/* FRAGMENT_LOAD and FRAGMENT_STORE. The operands are a generic address, the bytes from one row of
 * memory to the next, and the registers to store. */
typedef union hd_fragment {
    uint32_t modifier;
    struct {
        uint32_t tiles_down : 3, tiles_along : 3;
        uint32_t element_bytes : 4; /* 1 for smaller ones too */
        uint32_t is_accumulator : 1, along_first : 1;
        uint32_t transposed : 1; /* a row of memory crosses the lines */
    };
} hd_fragment;

/* Faults unless all 32 lanes are here. */
static inline void hd_require_whole_warp(hd_warp *warp, const hd_helper_call *call)
{
    if (HD_UNLIKELY(call->mask != HD_ALL_LANES))
        hd_warp_fault(warp, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "a matrix instruction needs a whole warp, but has only the lanes %#x",
                      call->mask);
}

#endif
