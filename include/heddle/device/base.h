// What the device headers share.
#ifndef HEDDLE_DEVICE_BASE_H
#define HEDDLE_DEVICE_BASE_H

#include <heddle/sizes.h>
#include <host_defines.h>
#include <vector_types.h>

// The host's side of a source has every declaration, and generates none of them.
#ifdef __CUDA_ARCH__
#define __HEDDLE_ARCH __CUDA_ARCH__
#else
#define __HEDDLE_ARCH 9990
#endif

// heddle-cc turns these launch bounds, which no kernel could have, into a register limit.
#define __maxnreg__(registers) __attribute__((launch_bounds(2147483647, registers)))

#define __inline_hint__ inline
#define __nv_pure__ __attribute__((__pure__))

// With no line records of its own, an intrinsic's instructions belong to the line that calls it.
#define __HEDDLE_INTRINSIC __device__ inline __attribute__((__always_inline__, __nodebug__))

// For what programs often define themselves, because some toolkits or GPUs lack it. As a template,
// Heddle's version gives way to theirs.
#define __HEDDLE_REPLACEABLE template <class = void> __HEDDLE_INTRINSIC

// A freestanding source has no <type_traits>, and may define its own.
namespace __heddle
{
template <bool _Condition, class _Type = void> struct __enable_if {
};
template <class _Type> struct __enable_if<true, _Type> {
    typedef _Type type;
};
template <bool _Condition, class _Then, class _Else> struct __choose {
    typedef _Then type;
};
template <class _Then, class _Else> struct __choose<false, _Then, _Else> {
    typedef _Else type;
};
template <class _Type> struct __decayed {
    typedef __decay(_Type) type;
};
template <class _Type, _Type _Value> struct __constant {
    static constexpr _Type value = _Value;
};
template <class _Type> __host__ __device__ _Type &&__some();
} // namespace __heddle

#endif
