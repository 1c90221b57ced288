// The parts of the C and C++ libraries that work in device code, and the standard headers that
// nvcc includes in every source.
#ifndef HEDDLE_DEVICE_C_LIBRARY_H
#define HEDDLE_DEVICE_C_LIBRARY_H

#include <heddle/device/base.h>

#ifndef __HEDDLE_FREESTANDING__
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#else
typedef long clock_t;
#endif

// The driver defines these. clang turns printf into vprintf.
extern "C" {
__device__ int printf(const char *, ...);
__device__ int vprintf(const char *, const char *);
__device__ void *__cuda_syscall_aligned_malloc(size_t __size, size_t __alignment);
__device__ void __assertfail(const char *__message, const char *__file, unsigned __line,
                             const char *__function, size_t __character_size)
    __attribute__((__noreturn__));
}

// What glibc's assert calls.
__HEDDLE_INTRINSIC __attribute__((__noreturn__)) void
__assert_fail(const char *__message, const char *__file, unsigned __line, const char *__function)
{
    __assertfail(__message, __file, __line, __function, sizeof(char));
}

namespace __heddle
{
// heddle-cc puts this where a __host__ __device__ function would call the host's from the device.
template <class _Result>
__HEDDLE_INTRINSIC _Result __host_call(const char *__message, const char *__file, unsigned __line)
{
    __assert_fail(__message, __file, __line, "device code");
}
} // namespace __heddle

__HEDDLE_INTRINSIC void *memcpy(void *__to, const void *__from, size_t __size)
{
    return __builtin_memcpy(__to, __from, __size);
}

__HEDDLE_INTRINSIC void *memset(void *__to, int __byte, size_t __size)
{
    return __builtin_memset(__to, __byte, __size);
}

__HEDDLE_INTRINSIC clock_t clock()
{
    return __nvvm_read_ptx_sreg_clock64();
}

__HEDDLE_INTRINSIC long long clock64()
{
    return __nvvm_read_ptx_sreg_clock64();
}

__HEDDLE_INTRINSIC void *__nv_aligned_device_malloc(size_t __size, size_t __alignment)
{
    return __cuda_syscall_aligned_malloc(__size, __alignment);
}

#ifdef __HEDDLE_FREESTANDING__
#include <heddle/device/language.h>
#else
#include <heddle/device/allocation.h>
#include <type_traits>
#include <utility>
#endif

#endif
