/* clang's OpenMP code calls LLVM's library, but builds often link with g++, which supplies only
 * gcc's. So an object loads LLVM's itself, and reaches it through pointers. */
#ifndef HD_CC_OPENMP_H
#define HD_CC_OPENMP_H

/* The path of LLVM's OpenMP library, or null if it is not installed. */
const char *hd_cc_openmp_library(void);

/* The path of its omp.h, or null. */
const char *hd_cc_openmp_header(void);

/* Edits host assembly so. */
const char *hd_cc_bind_openmp(const char *assembly);

#endif
