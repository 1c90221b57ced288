/* make_float4 and its relatives: a constructor for each type of vector_types.h. */
#ifndef __VECTOR_FUNCTIONS_H__
#define __VECTOR_FUNCTIONS_H__

#include "vector_types.h"

#define HEDDLE_MAKER(type, parameters, ...)   \
    HEDDLE_INLINE type make_##type parameters \
    {                                         \
        type made = {__VA_ARGS__};            \
        return made;                          \
    }
#define HEDDLE_MAKERS(family, scalar)                                \
    HEDDLE_MAKER(family##1, (scalar x), x)                           \
    HEDDLE_MAKER(family##2, (scalar x, scalar y), x, y)              \
    HEDDLE_MAKER(family##3, (scalar x, scalar y, scalar z), x, y, z) \
    HEDDLE_MAKER(family##4, (scalar x, scalar y, scalar z, scalar w), x, y, z, w)
#define HEDDLE_ALIGNED_MAKERS(family, scalar)                                         \
    HEDDLE_MAKER(family##4_16a, (scalar x, scalar y, scalar z, scalar w), x, y, z, w) \
    HEDDLE_MAKER(family##4_32a, (scalar x, scalar y, scalar z, scalar w), x, y, z, w)

HEDDLE_NARROW_VECTORS(HEDDLE_MAKERS)
HEDDLE_WIDE_VECTORS(HEDDLE_MAKERS)
HEDDLE_WIDE_VECTORS(HEDDLE_ALIGNED_MAKERS)
#undef HEDDLE_MAKER
#undef HEDDLE_MAKERS
#undef HEDDLE_ALIGNED_MAKERS

#endif
