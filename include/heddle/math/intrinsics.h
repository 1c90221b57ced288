/* The floating-point intrinsics: bit casts, directed rounding, conversions and fast approximations.
 * Part of heddle/device_math.h. */
#ifndef HEDDLE_MATH_INTRINSICS_H
#define HEDDLE_MATH_INTRINSICS_H

#if defined(__CUDA_FTZ) && __CUDA_FTZ
#define __HEDDLE_FTZ ".ftz"
#else
#define __HEDDLE_FTZ ""
#endif

/* These are inline PTX because LLVM would fuse its own forms of them, or make an out-of-range
 * conversion undefined. `out` and `in` are the register constraints for the types R and T. */
#define __HEDDLE_PTX_1(name, text, R, out, T, in)          \
    __HEDDLE_MATH R name(T __x)                            \
    {                                                      \
        R __r;                                             \
        __asm__(text " %0, %1;" : "=" out(__r) : in(__x)); \
        return __r;                                        \
    }
#define __HEDDLE_PTX_2(name, text, T, in)                              \
    __HEDDLE_MATH T name(T __x, T __y)                                 \
    {                                                                  \
        T __r;                                                         \
        __asm__(text " %0, %1, %2;" : "=" in(__r) : in(__x), in(__y)); \
        return __r;                                                    \
    }
#define __HEDDLE_PTX_3(name, text, T, in)                                           \
    __HEDDLE_MATH T name(T __x, T __y, T __z)                                       \
    {                                                                               \
        T __r;                                                                      \
        __asm__(text " %0, %1, %2, %3;" : "=" in(__r) : in(__x), in(__y), in(__z)); \
        return __r;                                                                 \
    }

/* Everything that comes in each of the four rounding modes. */
#define __HEDDLE_ROUNDED(suffix, mode)                                                             \
    __HEDDLE_PTX_2(__fadd_##suffix, "add." mode __HEDDLE_FTZ ".f32", float, "f")                   \
    __HEDDLE_PTX_2(__fsub_##suffix, "sub." mode __HEDDLE_FTZ ".f32", float, "f")                   \
    __HEDDLE_PTX_2(__fmul_##suffix, "mul." mode __HEDDLE_FTZ ".f32", float, "f")                   \
    __HEDDLE_PTX_2(__fdiv_##suffix, "div." mode __HEDDLE_FTZ ".f32", float, "f")                   \
    __HEDDLE_PTX_3(__fmaf_##suffix, "fma." mode __HEDDLE_FTZ ".f32", float, "f")                   \
    __HEDDLE_PTX_3(__fmaf_ieee_##suffix, "fma." mode ".f32", float, "f")                           \
    __HEDDLE_PTX_1(__frcp_##suffix, "rcp." mode __HEDDLE_FTZ ".f32", float, "f", float, "f")       \
    __HEDDLE_PTX_1(__fsqrt_##suffix, "sqrt." mode __HEDDLE_FTZ ".f32", float, "f", float, "f")     \
    __HEDDLE_PTX_2(__dadd_##suffix, "add." mode ".f64", double, "d")                               \
    __HEDDLE_PTX_2(__dsub_##suffix, "sub." mode ".f64", double, "d")                               \
    __HEDDLE_PTX_2(__dmul_##suffix, "mul." mode ".f64", double, "d")                               \
    __HEDDLE_PTX_2(__ddiv_##suffix, "div." mode ".f64", double, "d")                               \
    __HEDDLE_PTX_3(__fma_##suffix, "fma." mode ".f64", double, "d")                                \
    __HEDDLE_PTX_1(__drcp_##suffix, "rcp." mode ".f64", double, "d", double, "d")                  \
    __HEDDLE_PTX_1(__dsqrt_##suffix, "sqrt." mode ".f64", double, "d", double, "d")                \
    __HEDDLE_PTX_1(__double2float_##suffix, "cvt." mode __HEDDLE_FTZ ".f32.f64", float, "f",       \
                   double, "d")                                                                    \
    __HEDDLE_TO_INTEGERS(float, "f", suffix, "cvt." mode "i" __HEDDLE_FTZ, ".f32")                 \
    __HEDDLE_TO_INTEGERS(double, "d", suffix, "cvt." mode "i", ".f64")                             \
    __HEDDLE_PTX_1(__int2float_##suffix, "cvt." mode ".f32.s32", float, "f", int, "r")             \
    __HEDDLE_PTX_1(__uint2float_##suffix, "cvt." mode ".f32.u32", float, "f", unsigned, "r")       \
    __HEDDLE_PTX_1(__ll2float_##suffix, "cvt." mode ".f32.s64", float, "f", long long, "l")        \
    __HEDDLE_PTX_1(__ull2float_##suffix, "cvt." mode ".f32.u64", float, "f", unsigned long long,   \
                   "l")                                                                            \
    __HEDDLE_PTX_1(__ll2double_##suffix, "cvt." mode ".f64.s64", double, "d", long long, "l")      \
    __HEDDLE_PTX_1(__ull2double_##suffix, "cvt." mode ".f64.u64", double, "d", unsigned long long, \
                   "l")
#define __HEDDLE_TO_INTEGERS(T, in, suffix, cvt, source)                           \
    __HEDDLE_PTX_1(__##T##2int_##suffix, cvt ".s32" source, int, "r", T, in)       \
    __HEDDLE_PTX_1(__##T##2uint_##suffix, cvt ".u32" source, unsigned, "r", T, in) \
    __HEDDLE_PTX_1(__##T##2ll_##suffix, cvt ".s64" source, long long, "l", T, in)  \
    __HEDDLE_PTX_1(__##T##2ull_##suffix, cvt ".u64" source, unsigned long long, "l", T, in)

__HEDDLE_ROUNDED(rn, "rn")
__HEDDLE_ROUNDED(rz, "rz")
__HEDDLE_ROUNDED(ru, "rp")
__HEDDLE_ROUNDED(rd, "rm")

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 1000
#define __HEDDLE_PAIRS(suffix)                                                                     \
    template <class = void> __HEDDLE_MATH float2 __fadd2_##suffix(float2 __a, float2 __b)          \
    {                                                                                              \
        return float2{__fadd_##suffix(__a.x, __b.x), __fadd_##suffix(__a.y, __b.y)};               \
    }                                                                                              \
    template <class = void> __HEDDLE_MATH float2 __fmul2_##suffix(float2 __a, float2 __b)          \
    {                                                                                              \
        return float2{__fmul_##suffix(__a.x, __b.x), __fmul_##suffix(__a.y, __b.y)};               \
    }                                                                                              \
    template <class = void>                                                                        \
    __HEDDLE_MATH float2 __ffma2_##suffix(float2 __a, float2 __b, float2 __c)                      \
    {                                                                                              \
        return float2{__fmaf_##suffix(__a.x, __b.x, __c.x), __fmaf_##suffix(__a.y, __b.y, __c.y)}; \
    }
__HEDDLE_PAIRS(rn)
__HEDDLE_PAIRS(rz)
__HEDDLE_PAIRS(ru)
__HEDDLE_PAIRS(rd)
#undef __HEDDLE_PAIRS
#endif

__HEDDLE_PTX_1(__saturatef, "cvt" __HEDDLE_FTZ ".sat.f32.f32", float, "f", float, "f")
__HEDDLE_PTX_2(__fdividef, "div.approx" __HEDDLE_FTZ ".f32", float, "f")
__HEDDLE_PTX_1(__sinf, "sin.approx" __HEDDLE_FTZ ".f32", float, "f", float, "f")
__HEDDLE_PTX_1(__cosf, "cos.approx" __HEDDLE_FTZ ".f32", float, "f", float, "f")
__HEDDLE_PTX_1(__log2f, "lg2.approx" __HEDDLE_FTZ ".f32", float, "f", float, "f")
__HEDDLE_PTX_1(exp2f, "ex2.approx" __HEDDLE_FTZ ".f32", float, "f", float, "f")
__HEDDLE_PTX_1(rsqrtf, "rsqrt.approx" __HEDDLE_FTZ ".f32", float, "f", float, "f")
__HEDDLE_PTX_1(rsqrt, "rsqrt.approx.f64", double, "d", double, "d")
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 750
__HEDDLE_PTX_1(__tanhf, "tanh.approx.f32", float, "f", float, "f")
#else
extern "C" __attribute__((device, const, nothrow)) float __nv_tanhf(float);
__HEDDLE_MATH float __tanhf(float __x)
{
    return __nv_tanhf(__x);
}
#endif

#undef __HEDDLE_PTX_1
#undef __HEDDLE_PTX_2
#undef __HEDDLE_PTX_3
#undef __HEDDLE_ROUNDED
#undef __HEDDLE_TO_INTEGERS

/* The factors are log2(e), log2(10), ln(2) and log10(2). */
/* clang-format off */
__HEDDLE_MATH float __expf(float __x) { return exp2f(__x * 0x1.715476p+0f); }
__HEDDLE_MATH float __exp10f(float __x) { return exp2f(__x * 0x1.a934fp+1f); }
__HEDDLE_MATH float __logf(float __x) { return __log2f(__x) * 0x1.62e43p-1f; }
__HEDDLE_MATH float __log10f(float __x) { return __log2f(__x) * 0x1.344136p-2f; }
__HEDDLE_MATH float __powf(float __x, float __y) { return exp2f(__y * __log2f(__x)); }
__HEDDLE_MATH float __tanf(float __x) { return __fdividef(__sinf(__x), __cosf(__x)); }
__HEDDLE_MATH void __sincosf(float __x, float *__s, float *__c) { *__s = __sinf(__x), *__c = __cosf(__x); }
/* Rounding twice changes no float's result. */
__HEDDLE_MATH float __frsqrt_rn(float __x) { return (float)(1.0 / __builtin_sqrt((double)__x)); }

__HEDDLE_MATH double __int2double_rn(int __x) { return __x; }
__HEDDLE_MATH double __uint2double_rn(unsigned __x) { return __x; }

__HEDDLE_MATH int __float_as_int(float __x) { return __builtin_bit_cast(int, __x); }
__HEDDLE_MATH unsigned __float_as_uint(float __x) { return __builtin_bit_cast(unsigned, __x); }
__HEDDLE_MATH float __int_as_float(int __x) { return __builtin_bit_cast(float, __x); }
__HEDDLE_MATH float __uint_as_float(unsigned __x) { return __builtin_bit_cast(float, __x); }
__HEDDLE_MATH long long __double_as_longlong(double __x) { return __builtin_bit_cast(long long, __x); }
__HEDDLE_MATH double __longlong_as_double(long long __x) { return __builtin_bit_cast(double, __x); }
__HEDDLE_MATH int __double2hiint(double __x) { return (int)(__double_as_longlong(__x) >> 32); }
__HEDDLE_MATH int __double2loint(double __x) { return (int)__double_as_longlong(__x); }
/* clang-format on */

/* Spellings from before CUDA 12. As templates, they give way to a program's own definitions. */
/* clang-format off */
template <int = 0> __HEDDLE_MATH float saturate(float __x) { return __saturatef(__x); }
template <int = 0> __HEDDLE_MATH int float_as_int(float __x) { return __float_as_int(__x); }
template <int = 0> __HEDDLE_MATH float int_as_float(int __x) { return __int_as_float(__x); }
/* clang-format on */

__HEDDLE_MATH double __hiloint2double(int __high, int __low)
{
    return __builtin_bit_cast(double, (unsigned long long)(unsigned)__high << 32 | (unsigned)__low);
}

#endif
