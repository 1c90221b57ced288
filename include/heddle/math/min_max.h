/* min and max in the global namespace, for host and device. Part of heddle/device_math.h.
 *
 * They are templates with nothing to deduce. So they beat std::min under `using namespace std`, as
 * CUDA's do, yet give way to a program's own function of the same signature. */
#ifndef HEDDLE_MATH_MIN_MAX_H
#define HEDDLE_MATH_MIN_MAX_H

#define __HEDDLE_CHOOSE(name, R, X, Y, result)                                   \
    template <int = 0>                                                           \
    __inline__ __attribute__((host, device, always_inline)) R name(X __x, Y __y) \
    {                                                                            \
        return result;                                                           \
    }
#define __HEDDLE_INTEGERS(prefix, R, X, Y)                                   \
    __HEDDLE_CHOOSE(prefix##min, R, X, Y, (R)__x < (R)__y ? (R)__x : (R)__y) \
    __HEDDLE_CHOOSE(prefix##max, R, X, Y, (R)__x > (R)__y ? (R)__x : (R)__y)
#define __HEDDLE_SIGNS(T)                                   \
    __HEDDLE_INTEGERS(, T, T, T)                            \
    __HEDDLE_INTEGERS(, unsigned T, unsigned T, unsigned T) \
    __HEDDLE_INTEGERS(, unsigned T, T, unsigned T)          \
    __HEDDLE_INTEGERS(, unsigned T, unsigned T, T)
#define __HEDDLE_FLOATS(R, f, X, Y)                            \
    __HEDDLE_CHOOSE(min, R, X, Y, __builtin_fmin##f(__x, __y)) \
    __HEDDLE_CHOOSE(max, R, X, Y, __builtin_fmax##f(__x, __y))

__HEDDLE_SIGNS(int)
__HEDDLE_SIGNS(long)
__HEDDLE_SIGNS(long long)
__HEDDLE_INTEGERS(u, unsigned, unsigned, unsigned)
__HEDDLE_INTEGERS(ll, long long, long long, long long)
__HEDDLE_INTEGERS(ull, unsigned long long, unsigned long long, unsigned long long)
__HEDDLE_FLOATS(float, f, float, float)
__HEDDLE_FLOATS(double, , double, double)
__HEDDLE_FLOATS(double, , float, double)
__HEDDLE_FLOATS(double, , double, float)

#undef __HEDDLE_CHOOSE
#undef __HEDDLE_INTEGERS
#undef __HEDDLE_SIGNS
#undef __HEDDLE_FLOATS

#endif
