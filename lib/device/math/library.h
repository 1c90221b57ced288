/* The MATH helper's modifier. Its operands and its result are doubles; a float function is the
 * double one, rounded. */
#ifndef HD_DEVICE_MATH_LIBRARY_H
#define HD_DEVICE_MATH_LIBRARY_H

typedef enum hd_math_function {
#define HD_MATH_FUNCTION(name, arguments, scalar, vector, limit) HD_MATH_##name,
#include "device/math/library.def"
#undef HD_MATH_FUNCTION
} hd_math_function;

enum { HD_MATH_MAX_ARGUMENTS = 4 };

#endif
