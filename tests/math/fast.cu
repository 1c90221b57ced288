// --use_fast_math turns the library's functions into the intrinsics, and flushes subnormals.
// flags: --use_fast_math
#include "tests/harness/check.cuh"

__global__ void compare(float step, float subnormal)
{
    float x = step * float(threadIdx.x + 1), sine, cosine;
    sincosf(x, &sine, &cosine);
    DEVICE_CHECK(sine == __sinf(x) && cosine == __cosf(x) && tanf(x) == __tanf(x));
    DEVICE_CHECK(expf(x) == __expf(x) && exp10f(x) == __exp10f(x) &&
                 powf(x, step) == __powf(x, step));
    DEVICE_CHECK(logf(x) == __logf(x) && log2f(x) == __log2f(x) && log10f(x) == __log10f(x));
    DEVICE_CHECK(fabsf(sine - float(sin(double(x)))) < 1e-5f && fabsf(logf(expf(x)) - x) < 1e-5f);
    DEVICE_CHECK(__float_as_int(exp2f(-130 - x)) == 0 &&
                 __float_as_int(__fadd_rn(subnormal, subnormal)) == 0);
    DEVICE_CHECK(isinf(rsqrtf(subnormal)) && isinf(logf(subnormal)));
}

int main()
{
    compare<<<1, 256>>>(0.0371f, 1e-40f);
    CHECK_SYNC();
    return check_result();
}
