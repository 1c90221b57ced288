#ifndef SCALE_H
#define SCALE_H

#ifdef __CUDACC__
__device__ int scale(int value);
#endif

#endif
