// With scale.cu, a program that needs separate compilation. It says where it ran.
#include "scale.h"

#include <stdio.h>

__global__ void compute(int *results)
{
    results[0] = scale(14);
#ifdef __CUDA_ARCH__
    results[1] = __CUDA_ARCH__;
#endif
}

int main()
{
    cudaDeviceProp device;
    int *results;
    if (cudaGetDeviceProperties(&device, 0) || cudaMallocManaged(&results, 2 * sizeof(int)))
        return 1;
    compute<<<1, 1>>>(results);
    if (cudaGetLastError() || cudaDeviceSynchronize())
        return 1;
    printf("%d for %d on %s\n", results[0], results[1], device.name);
    return 0;
}
