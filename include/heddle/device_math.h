/* CUDA's math library, for clang without the toolkit.
 *
 * Include this before any standard header: a constexpr function of <cmath> that has no earlier
 * __device__ overload becomes __host__ __device__, and can then never be given one.
 *
 * What is one PTX instruction is that instruction. The rest are calls to __nv_* functions, which
 * Heddle supplies when it loads the PTX. These macros, set by the compiler's flags, change that:
 *   __USE_FAST_MATH__  sinf, expf and the like become __sinf, __expf and the like
 *   __CUDA_FTZ         if nonzero, single-precision intrinsics flush subnormals */
#ifndef HEDDLE_DEVICE_MATH_H
#define HEDDLE_DEVICE_MATH_H

#ifndef __HEDDLE_FREESTANDING__
#include <__clang_cuda_math_forward_declares.h>

#include <climits>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <math.h>
#include <stdlib.h>
#endif

#define __HEDDLE_MATH static __inline__ __attribute__((device, always_inline))

#include "math/intrinsics.h"

#include "math/library.h"

#include "math/min_max.h"
#include "math/overloads.h"

#ifndef __HEDDLE_FREESTANDING__
#include "math/host.h"
#include "math/standard.h"
#endif

#endif
