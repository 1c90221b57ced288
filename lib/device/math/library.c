/* The math functions that lowering does not expand. */
#include "ir/helpers/math.h"

#include "arch/vectors.h"
#include "device/helper.h"

#include <heddle/math/special.h>
#include <math.h>
#include <string.h>

static long double length(long double x, long double y, long double z, long double w)
{
    if (isinf(x) || isinf(y) || isinf(z) || isinf(w))
        return INFINITY;
    return sqrtl(x * x + y * y + z * z + w * w);
}

/* The power series, whose terms all have one sign. */
static long double modified_bessel(int order, long double x)
{
    if (!(fabsl(x) < 720))
        return (order ? x : fabsl(x)) * INFINITY;
    long double term = 1, sum = 1;
    for (int k = 1; term > sum * 1e-20L; k++) {
        term = term * x * x / (4 * k * (k + order));
        sum += term;
    }
    return order ? sum * x / 2 : sum;
}

static int quotient_bits(double x, double y)
{
    int quotient = 0;
    (void)remquo(x, y, &quotient);
    return quotient;
}

#define HD_MATH_FUNCTION(name, arguments, scalar, vector, limit)                        \
    static double scalar_##name(const double *argument)                                 \
    {                                                                                   \
        long double x = argument[0], y = argument[1], z = argument[2], w = argument[3]; \
        (void)y, (void)z, (void)w;                                                      \
        return (double)(scalar);                                                        \
    }
#include "ir/helpers/math_functions.def"
#undef HD_MATH_FUNCTION

/* <sleef.h> would declare its vector functions only if this whole file were compiled for them. */
enum { VECTOR_LANES = HD_SLEEF_LANES };
typedef double vector __attribute__((vector_size(VECTOR_LANES * sizeof(double))));
typedef vector vector_function(vector x);

#define HD_MATH_FUNCTION(name, arguments, scalar, vector, limit) vector
#define SLEEF(name, accuracy) vector_function HD_SLEEF(name, accuracy);
#define NONE
#include "ir/helpers/math_functions.def"
#undef HD_MATH_FUNCTION
#undef SLEEF
#undef NONE

typedef struct implementation {
    double (*scalar)(const double *argument);
    vector_function *vector;
    double limit;
} implementation;

static const implementation implementations[] = {
#define HD_MATH_FUNCTION(name, arguments, scalar, vector, limit) {scalar_##name, vector, limit},
#define SLEEF(name, accuracy) HD_SLEEF(name, accuracy)
#define NONE NULL
#include "ir/helpers/math_functions.def"
};

/* Returns the lanes that it leaves undone. */
HD_CALLS_SLEEF static uint32_t run_vector(const implementation *function,
                                          const hd_helper_call *call)
{
    uint32_t undone = 0;
    for (uint32_t first = 0; first < HD_WARP_SIZE; first += VECTOR_LANES) {
        uint32_t lanes = call->mask >> first & (uint32_t)hd_low_bits(VECTOR_LANES);
        if (!lanes)
            continue;
        /* An idle lane's garbage could send the whole vector down a slow path. */
        vector x = {0};
        HD_FOR_LANES (lane, lanes) {
            double argument;
            memcpy(&argument, &call->operands[0][first + lane], sizeof argument);
            x[lane] = argument;
            /* SLEEF loses the last bits of a subnormal. */
            bool served = fabs(argument) < function->limit && fpclassify(argument) != FP_SUBNORMAL;
            undone |= (uint32_t)!served << (first + lane);
        }
        x = function->vector(x);
        memcpy(&call->results[0][first], &x, sizeof x);
    }
    return undone;
}

void hd_helper_math(hd_warp *warp, const hd_helper_call *call)
{
    (void)warp;
    const implementation *function = &implementations[call->modifier];
    uint32_t undone = call->mask;
    if (function->vector && hd_runs_sleef_vectors())
        undone = run_vector(function, call);
    HD_FOR_LANES (lane, undone) {
        double arguments[HD_MATH_MAX_ARGUMENTS] = {0};
        for (uint32_t i = 0; i < call->operand_count; i++)
            memcpy(&arguments[i], &call->operands[i][lane], sizeof(double));
        double result = function->scalar(arguments);
        memcpy(&call->results[0][lane], &result, sizeof result);
    }
}
