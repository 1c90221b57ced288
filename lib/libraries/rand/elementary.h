/* The functions that the normal distributions need, without branches or calls, so that a loop over
 * them becomes vector code and every processor gives the same bits. Each serves only the arguments
 * that it names. With `single`, a series stops where the result is good enough for a float. */
#ifndef HD_LIBRARIES_RAND_ELEMENTARY_H
#define HD_LIBRARIES_RAND_ELEMENTARY_H

#include "libraries/common/elementary.h"

/* In parts, all but the last so short that their small multiples are exact. */
#define HD_HALF_PI_HIGH 0x1.921fb544p0
#define HD_HALF_PI_MIDDLE 0x1.0b4611a6p-34
#define HD_HALF_PI_LOW 0x1.3198a2e037073p-69

/* For any x. */
HD_INLINE double hd_exponential(double x, bool single)
{
    const double not_low = x < -800 ? -800 : x, bounded = not_low > 800 ? 800 : not_low;
    const double k = (bounded * M_LOG2E + HD_ROUNDER) - HD_ROUNDER;
    const double r = (bounded - k * HD_LN2_HIGH) - k * HD_LN2_LOW;
    const double power = hd_polynomial(r, hd_inverse_factorials, 1, single ? 9 : 14);
    /* 2^k takes two factors, since it may be out of range itself. */
    const double half = (k / 2 + HD_ROUNDER) - HD_ROUNDER, biased_rounder = HD_ROUNDER + 1023;
    return power * hd_real_of_bits(hd_bits_of_real(half + biased_rounder) << 52) *
           hd_real_of_bits(hd_bits_of_real(k - half + biased_rounder) << 52);
}

typedef struct hd_sine_cosine {
    double sine, cosine;
} hd_sine_cosine;

/* For an angle of a few turns at most. */
HD_INLINE hd_sine_cosine hd_sine_and_cosine(double angle, bool single)
{
    const double rounded = angle * M_2_PI + HD_ROUNDER, k = rounded - HD_ROUNDER;
    const double r = single
                         ? angle - k * M_PI_2
                         : angle - k * HD_HALF_PI_HIGH - k * HD_HALF_PI_MIDDLE - k * HD_HALF_PI_LOW;
    const int terms = single ? 5 : 9;
    const uint64_t sine =
        hd_bits_of_real(r * hd_polynomial(-r * r, hd_inverse_factorials + 1, 2, terms));
    const uint64_t cosine =
        hd_bits_of_real(hd_polynomial(-r * r, hd_inverse_factorials, 2, terms + single));
    /* Each quarter turn exchanges the two, and changes one sign. */
    const uint64_t quarters = hd_bits_of_real(rounded),
                   exchange = (sine ^ cosine) & -(quarters & 1);
    return (hd_sine_cosine){hd_real_of_bits(sine ^ exchange ^ quarters >> 1 << 63),
                            hd_real_of_bits(cosine ^ exchange ^ (quarters + 1) >> 1 << 63)};
}

/* The point beyond which the standard normal distribution has probability p, from 2^-54 to 1/2.
 * This is Wichura's algorithm AS 241 (Applied Statistics 37, 1988): a ratio of polynomials for each
 * of three ranges. With `single`, p is at least 2^-33, which does not reach the last. */
HD_INLINE double hd_upper_quantile(double p, bool single)
{
    static const double above[3][8] = {
        {3.3871328727963666080, 133.14166789178437745, 1971.5909503065514427, 13731.693765509461125,
         45921.953931549871457, 67265.770927008700853, 33430.575583588128105,
         2509.0809287301226727},
        {1.42343711074968357734, 4.63033784615654529590, 5.76949722146069140550,
         3.64784832476320460504, 1.27045825245236838258, 2.41780725177450611770e-1,
         2.27238449892691845833e-2, 7.74545014278341407640e-4},
        {6.65790464350110377720, 5.46378491116411436990, 1.78482653991729133580,
         2.96560571828504891230e-1, 2.65321895265761230930e-2, 1.24266094738807843860e-3,
         2.71155556874348757815e-5, 2.01033439929228813265e-7}};
    static const double below[3][8] = {
        {1, 42.313330701600911252, 687.18700749205790830, 5394.1960214247511077,
         21213.794301586595867, 39307.895800092710610, 28729.085735721942674,
         5226.4952788528545610},
        {1, 2.05319162663775882187, 1.67638483018380384940, 6.89767334985100004550e-1,
         1.48103976427480074590e-1, 1.51986665636164571966e-2, 5.47593808499534494600e-4,
         1.05075007164441684324e-9},
        {1, 5.99832206555887937690e-1, 1.36929880922735805310e-1, 1.48753612908506148525e-2,
         7.86869131145613259100e-4, 1.84631831751005468180e-5, 1.42151175831644588870e-7,
         2.04426310338993978564e-15}};
    const double q = 0.5 - p, central = 0.180625 - q * q, r = sqrt(-hd_logarithm(p, single));
    double numerator = hd_polynomial(r - 1.6, above[1], 1, 8);
    double denominator = hd_polynomial(r - 1.6, below[1], 1, 8);
    if (q <= 0.425) {
        numerator = q * hd_polynomial(central, above[0], 1, 8);
        denominator = hd_polynomial(central, below[0], 1, 8);
    }
    if (!single && r > 5) {
        numerator = hd_polynomial(r - 5, above[2], 1, 8);
        denominator = hd_polynomial(r - 5, below[2], 1, 8);
    }
    return numerator / denominator;
}

#endif
