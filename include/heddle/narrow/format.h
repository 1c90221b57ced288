/* Defines a 16-bit floating-point format. cuda_fp16.h and cuda_bf16.h include this, having set:
 *   __HEDDLE_ONE, __HEDDLE_TWO         the types of one number and of a pair
 *   __HEDDLE_RAW, __HEDDLE_RAW_TWO     the plain structures with their bits
 *   __HEDDLE_NAME(before, after)       a function's name around the format's
 *   __HEDDLE_DUPLICATE                 the name of the function that makes a pair of one number
 *   __HEDDLE_WIDEN, __HEDDLE_NARROW    functions from the bits to a float, and back
 *   __HEDDLE_FRACTION_BITS, __HEDDLE_PTX_TYPE
 *   __HEDDLE_FIRST_WITH_FMA, __HEDDLE_FIRST_WITH_ATOMICS    values of __CUDA_ARCH__
 *   __HEDDLE_HAS_CONVERSIONS, __HEDDLE_HAS_OPERATORS, __HEDDLE_HAS_PAIR_OPERATORS */

#define __HEDDLE_ROUND __HEDDLE_NAME(__float2, )

#include "types.h"

#include "arithmetic.h"
#if (defined(__CUDA__) && defined(__clang__)) || defined(__HEDDLE_FREESTANDING__)
#include "device.h"
#endif

#undef __HEDDLE_ROUND
#undef __HEDDLE_ONE
#undef __HEDDLE_TWO
#undef __HEDDLE_RAW
#undef __HEDDLE_RAW_TWO
#undef __HEDDLE_NAME
#undef __HEDDLE_DUPLICATE
#undef __HEDDLE_WIDEN
#undef __HEDDLE_NARROW
#undef __HEDDLE_FRACTION_BITS
#undef __HEDDLE_PTX_TYPE
#undef __HEDDLE_FIRST_WITH_FMA
#undef __HEDDLE_FIRST_WITH_ATOMICS
#undef __HEDDLE_HAS_CONVERSIONS
#undef __HEDDLE_HAS_OPERATORS
#undef __HEDDLE_HAS_PAIR_OPERATORS
