/* The MATH helper's modifier. Its operands and its result are doubles; a float function is the
 * double one, rounded. */
#ifndef HD_IR_HELPERS_MATH_H
#define HD_IR_HELPERS_MATH_H

typedef enum hd_math_function {
#define HD_MATH_FUNCTION(name, arguments, scalar, vector, limit) HD_MATH_##name,
#include "ir/helpers/math_functions.def"
#undef HD_MATH_FUNCTION
    HD_MATH_FUNCTION_COUNT
} hd_math_function;

enum { HD_MATH_MAX_ARGUMENTS = 4 };

#endif
