// The approximate instructions against the ISA's bounds, and the intrinsics of each rounding mode.
// flags: -arch=sm_80
#include "tests/math/accuracy.cuh"

#include <fenv.h>
#include <initializer_list>

#define PTX(text, x)                                \
    [](float in) {                                  \
        float out;                                  \
        asm(text " %0, %1;" : "=f"(out) : "f"(in)); \
        return out;                                 \
    }(x)

// Through a half and back.
#define HALF_PTX(opcode, x)                                                                \
    [](float in) {                                                                         \
        float out;                                                                         \
        asm("{.reg .b16 h, other; .reg .b32 pair; cvt.rn.f16.f32 h, %1; mov.b16 other, 0;" \
            "mov.b32 pair, {other, h}; " opcode "x2 pair, pair; mov.b32 {other, h}, pair;" \
            "cvt.f32.f16 %0, h;}"                                                          \
            : "=f"(out)                                                                    \
            : "f"(in));                                                                    \
        return out;                                                                        \
    }(x)

static real flushed(real x)
{
    return fabsl(x) < 0x1p-126L ? copysignl(0, x) : x;
}

static real to_half(real x)
{
    if (!(fabsl(x) < 65520))
        return x * INFINITY;
    real unit = fabsl(x) < 0x1p-14L ? 0x1p-24L : ldexpl(1, ilogbl(x) - 10);
    return rintl(x / unit) * unit;
}

static real sine_bound(real x)
{
    return fabsl(x) <= 2 * M_PI ? exp2l(-20.5L) : fabsl(x) <= 100 * M_PI ? exp2l(-14.7L) : 2.001L;
}

static real log_bound(real x, real exact)
{
    return 0x1p-22L * (x > 0.5L && x < 2 ? 1 : fabsl(exact));
}

// F(device expression, reference, the absolute error allowed, range of x)
// clang-format off
#define APPROXIMATIONS(F) \
    F(PTX("ex2.approx.f32", x), exp2l(x), exact * 0x1p-22L + 0x1p-148L, 155) \
    F(PTX("ex2.approx.ftz.f32", x), flushed(exp2l(x)), exact * 0x1p-22L, 155) \
    F(PTX("lg2.approx.f32", x), log2l(x), log_bound(x, exact), 10) \
    F(PTX("lg2.approx.ftz.f32", x), log2l(flushed(x)), log_bound(x, exact), 10) \
    F(PTX("sin.approx.f32", x), sinl(x), sine_bound(x), 320) \
    F(PTX("sin.approx.ftz.f32", x), sinl(flushed(x)), sine_bound(x), 7) \
    F(PTX("cos.approx.f32", x), cosl(x), sine_bound(x), 320) \
    F(PTX("cos.approx.ftz.f32", x), cosl(x), sine_bound(x), 7) \
    F(PTX("tanh.approx.f32", x), tanhl(x), fabsl(exact) * 0x1p-11L, 12) \
    F(PTX("rsqrt.approx.f32", x), 1 / sqrtl(x), exact * exp2l(-22.9L), 100) \
    F(PTX("rsqrt.approx.ftz.f32", x), 1 / sqrtl(flushed(x)), exact * exp2l(-22.9L), 100) \
    F(HALF_PTX("ex2.approx.f16", x), to_half(exp2l(to_half(x))), exact * 0x1p-10L + 0x1p-24L, 26) \
    F(HALF_PTX("tanh.approx.f16", x), to_half(tanhl(to_half(x))), 0x1p-11L, 8) \
    F(__expf(x), expl(x), exact * 0x1p-23L * (2.5L + fabsl(1.173L * x)) + 0x1p-148L, 80) \
    F(__logf(x), logl(x), fmaxl(exp2l(-21.41L), fabsl(exact) * 0x3p-23L), 10) \
    F(__frsqrt_rn(x), float(1 / sqrtl(x)), 0, 4) \
    F(__saturatef(x), x > 1 ? 1 : x > 0 ? x : 0, 0, 2)
// clang-format on

__global__ void approximate(int function, const float *xs, float *results)
{
    size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    float x = xs[i];
    int row = 0;
#define EVALUATE(expression, ...) \
    if (function == row++)        \
        results[i] = expression;
    APPROXIMATIONS(EVALUATE)
}

static void check_approximations(size_t count)
{
#define DESCRIBE(expression, reference, bound, range)       \
    {#expression, [](real x) -> real { return reference; }, \
     [](real x, real exact) -> real { return (void)x, (void)exact, bound; }, range},
    static const struct Row {
        const char *text;
        real (*reference)(real x), (*bound)(real x, real exact);
        real range;
    } rows[] = {APPROXIMATIONS(DESCRIBE)};
    check::Array<float> xs(count), results(count);
    for (const Row &row : rows) {
        for (size_t i = 0; i < count; i++)
            xs[i] = i < EDGE_COUNT ? edge<float>(i) : random_argument<float>(-row.range, row.range);
        approximate<<<count / 128, 128>>>(int(&row - rows), xs, results);
        CHECK_SYNC();
        for (size_t i = 0; i < count; i++) {
            real exact = row.reference(xs[i]);
            // The ISA lists the results for zeros, infinities and NaNs.
            bool listed = xs[i] == 0 || !isfinite(xs[i]) || !isfinite(float(exact));
            if (listed ? ulps(results[i], exact) == 0
                       : fabsl(results[i] - exact) <= row.bound(xs[i], exact))
                continue;
            CHECK_CONTEXT("%s at %a", row.text, xs[i]);
            CHECK_EQ(results[i], float(exact));
            break;
        }
    }
}

// libdevice seeds its iterations with this form.
__global__ void coarse_rsqrt(double x, double expected)
{
    double y;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    DEVICE_CHECK(__double2loint(y) == 0);
    DEVICE_CHECK(y == expected || fabs(y - expected) <= expected * 0x1p-19 ||
                 (isnan(expected) && __double2hiint(y) == 0x7FFFFFFF));
}

// F(device expression without its mode, the same in C), of floats a, b, c and doubles x, y, z.
// clang-format off
#define ROUNDED(F) \
    F(__fadd_, (a, b), a + b) F(__fsub_, (a, b), a - b) F(__fmul_, (a, b), a * b) \
    F(__fdiv_, (a, b), a / b) F(__frcp_, (a), 1 / a) F(__fsqrt_, (c), sqrtf(c)) \
    F(__fmaf_, (a, b, c), fmaf(a, b, c)) F(__dadd_, (x, y), x + y) F(__dsub_, (x, y), x - y) \
    F(__dmul_, (x, y), x * y) F(__ddiv_, (x, y), x / y) F(__drcp_, (x), 1 / x) \
    F(__dsqrt_, (z), sqrt(z)) F(__fma_, (x, y, z), fma(x, y, z)) \
    F(__double2float_, (x), float(x)) F(__float2int_, (a), rintf(a)) F(__float2uint_, (c), rintf(c)) \
    F(__float2ll_, (a), rintf(a)) F(__float2ull_, (c), rintf(c)) F(__double2int_, (x), rint(x)) \
    F(__double2uint_, (z), rint(z)) F(__double2ll_, (x), rint(x)) F(__double2ull_, (z), rint(z)) \
    F(__int2float_, (int(n)), float(int(n))) F(__uint2float_, (unsigned(n)), float(unsigned(n))) \
    F(__ll2float_, (n), float(n)) F(__ull2float_, (n), float((unsigned long long)n)) \
    F(__ll2double_, (n), double(n)) F(__ull2double_, (n), double((unsigned long long)n))
// clang-format on

__global__ void round_each_way(float a, float b, float c, double x, double y, double z, long long n,
                               double *results)
{
#define ALL_MODES(name, arguments, in_c)                              \
    *results++ = name##rn arguments, *results++ = name##rz arguments; \
    *results++ = name##ru arguments, *results++ = name##rd arguments;
    ROUNDED(ALL_MODES)
}

static void check_rounding(double first, double second, long long bits)
{
    // Volatile, so that the host computes each anew in each mode.
    volatile double x = first, y = second, z = fabs(first), expected;
    volatile float a = float(x), b = float(y), c = float(z);
    volatile long long n = bits;
    check::Array<double> results(256);
    round_each_way<<<1, 1>>>(a, b, c, x, y, z, n, results);
    CHECK_SYNC();
    const double *result = results;
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
#define COMPARE(name, arguments, in_c)             \
    for (int mode : modes) {                       \
        fesetround(mode);                          \
        expected = in_c;                           \
        fesetround(FE_TONEAREST);                  \
        CHECK_CONTEXT(#name " in mode %#x", mode); \
        CHECK_EQ(*result++, double(expected));     \
    }
    ROUNDED(COMPARE)
}

template <class Expected, class Actual>
__host__ __device__ bool is(Actual actual, Expected expected)
{
    static_assert(sizeof(Actual) == sizeof(Expected) && (Actual(-1) < 0) == (Expected(-1) < 0), "");
    return actual == expected;
}

__host__ __device__ bool overloads_hold(int one)
{
#ifdef __HEDDLE_CC__ // nvcc needs --expt-relaxed-constexpr for integer arguments
    if (!is(std::sqrt(4 * one), 2.0) || !is(pow(2, 3 * one), 8.0))
        return false;
#endif
    return is(min(-one, 2), -1) && is(min(-one, 2u), 2u) &&
           is(max(size_t(one), size_t(2)), size_t(2)) && is(max(float(one), 2.5), 2.5) &&
           is(min(NAN, float(one)), 1.0f) && is(abs(-1.5f * one), 1.5f) &&
           is(llmax(-one, 2), 2LL) && is(umin(-one, 2), 2u) && is(std::exp2(3.0f * one), 8.0f) &&
           is(rsqrtf(4.0f * one), 0.5f) && is(cospi(1.0 * one), -1.0) &&
           is(normcdf(one - 1.0), 0.5) && std::signbit(-0.0f * one);
}

__global__ void check_overloads(int one)
{
    DEVICE_CHECK(overloads_hold(one));
}

int main(int argc, char **argv)
{
    check_approximations(4096 * sample_factor(argc, argv));
    for (double x : {3.0, 1e300, 0.0, 1e-310, -1.0, double(INFINITY)})
        coarse_rsqrt<<<1, 1>>>(x, 1 / sqrt(x == 1e-310 ? 0 : x));
    for (int i = 0; i < 8; i++)
        check_rounding(random_between(-100, 100), random_between(-1, 1), (long long)random_bits());
    CHECK(overloads_hold(1));
    check_overloads<<<1, 1>>>(1);
    CHECK_SYNC();
    return check_result();
}
