/* The entry points that are the same in CUDA 12 and 13. */
#include "cudart/cuda12/forward.h"

#define IF_SAME(...) __VA_ARGS__
#define IF_DIFFERS(...)
#define IF_ABSENT(...)

#define HD_CALL(name, status, in_12) IF_##in_12(HD_FORWARD(name, name))
#define HD_STREAM_CALL(name, status, in_12, suffix, parameters, arguments) \
    IF_##in_12(HD_FORWARD(name, name) HD_FORWARD(name##_##suffix, name##_##suffix))
#include "cudart/entry_points.def"
