#include "scale.h"

__device__ int factor = 3;

__device__ int scale(int value)
{
    return value * factor;
}
