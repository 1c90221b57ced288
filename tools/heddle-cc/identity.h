/* Whether to define __NVCC__. Programs that know only nvcc use it to mean "a CUDA compiler", and
 * need it. Libraries that also know clang, such as Thrust, take it as leave to use extensions that
 * clang lacks. */
#ifndef HD_CC_IDENTITY_H
#define HD_CC_IDENTITY_H

#include <stdbool.h>

/* True if one of the program's own files in a preprocessed source tests __NVCC__, and no file in it
 * tests __CUDA__, which is how clang's CUDA mode is known. */
bool hd_cc_expects_nvcc(const char *preprocessed);

#endif
