/* Marks the part of a program that an attached profiler should record. */
#ifndef HEDDLE_CUDA_PROFILER_H
#define HEDDLE_CUDA_PROFILER_H

#include "cuda.h"

#ifdef __cplusplus
extern "C" {
#endif

CUresult cuProfilerStart(void);
CUresult cuProfilerStop(void);

#ifdef __cplusplus
}
#endif

#endif
