/* Included first by files whose loops over lanes must become vector code at any -O level but 0.
 * Nothing looks at floating-point exception flags, and honouring them would keep branches. */
#ifndef HD_INTERP_VECTORIZE_H
#define HD_INTERP_VECTORIZE_H

#if !defined(__clang__) && defined(__OPTIMIZE__)
#pragma GCC optimize("O3", "no-trapping-math", "fp-contract=off")
#endif

#endif
