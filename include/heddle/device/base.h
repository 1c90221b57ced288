// What the device headers share.
#ifndef HEDDLE_DEVICE_BASE_H
#define HEDDLE_DEVICE_BASE_H

#include <host_defines.h>
#include <stddef.h>
#include <vector_types.h>

// With no line records of its own, an intrinsic's instructions belong to the line that calls it.
#define __HEDDLE_INTRINSIC __device__ inline __attribute__((__always_inline__, __nodebug__))

// For what programs often define themselves, because some toolkits or GPUs lack it. As a template,
// Heddle's version gives way to theirs.
#define __HEDDLE_REPLACEABLE template <class = void> __HEDDLE_INTRINSIC

#endif
