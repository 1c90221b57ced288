// Arguments for math functions, and errors in units in the last place.
#ifndef HD_TESTS_MATH_ACCURACY_CUH
#define HD_TESTS_MATH_ACCURACY_CUH

#include "tests/harness/check.cuh"

#include <limits>
#include <math.h>

typedef long double real;

inline uint64_t random_bits()
{
    static uint32_t counter;
    counter += 2;
    return uint64_t(check::mix(counter)) << 32 | check::mix(counter + 1);
}

inline real random_between(real low, real high)
{
    return low + (high - low) * ldexpl(real(random_bits()), -64);
}

enum { EDGE_COUNT = 32 };

template <class T> T edge(size_t index)
{
    typedef std::numeric_limits<T> limits;
    static const T edges[EDGE_COUNT / 2] = {0,
                                            1,
                                            2,
                                            3,
                                            0.5,
                                            1.5,
                                            10,
                                            1000,
                                            T(M_PI),
                                            T(M_PI / 2),
                                            1 - limits::epsilon() / 2,
                                            limits::denorm_min(),
                                            limits::min(),
                                            limits::max(),
                                            limits::infinity(),
                                            limits::quiet_NaN()};
    T value = edges[index % EDGE_COUNT / 2];
    return index % 2 ? -value : value;
}

// A mixture: from the range that matters, scaled down, near 1, and any bits at all.
template <class T> T random_argument(real low, real high)
{
    uint64_t bits = random_bits();
    T any;
    memcpy(&any, &bits, sizeof any);
    switch (random_bits() % 8) {
    case 0: return any;
    case 1:
    case 2:
    case 3: return T(ldexpl(random_between(low, high), -int(bits % 12)));
    case 4:
        return T(1 + ldexpl(random_between(-1, 1), -int(bits % std::numeric_limits<T>::digits)));
    default: return T(random_between(low, high));
    }
}

// How many values lie between `actual` and the correctly rounded result, as CUDA counts errors.
// A NaN, an infinity or a zero's sign that is wrong is infinitely wrong.
template <class T> double ulps(T actual, real exact)
{
    T expected = T(exact);
    if (isnan(actual) || isnan(expected))
        return isnan(actual) && isnan(expected) ? 0 : INFINITY;
    if (signbit(actual) != signbit(expected) || (isinf(exact) && actual != expected) ||
        (exact == 0 && actual != 0))
        return INFINITY;
    int64_t first = 0, second = 0;
    memcpy(&first, &actual, sizeof actual);
    memcpy(&second, &expected, sizeof expected);
    return double(llabs(first - second));
}

// The first command-line argument, if any, multiplies the number of samples, and asks for a table.
inline size_t sample_factor(int argc, char **argv)
{
    return argc > 1 ? strtoul(argv[1], nullptr, 10) : 1;
}

#endif
