// Uses each kind of thing that a program registers with the runtime. If `stray` is not 0, it also
// makes a bad access.
#include <cstdio>

__device__ int scaled(int value);

__constant__ int offset;
__device__ int launches;
__managed__ int total = 100;

__global__ void add_up(int *values, int stray)
{
    values[threadIdx.x + stray] = scaled((int)threadIdx.x) + offset;
    atomicAdd(&total, values[threadIdx.x]);
    if (threadIdx.x == 0)
        launches++;
}

// A name of the program's own, which only looks like the runtime's.
extern "C" __attribute__((noinline)) int cudaSucceeded(cudaError_t error)
{
    if (error != cudaSuccess)
        printf("%s\n", cudaGetErrorName(error));
    return error == cudaSuccess;
}

extern "C" int run(int stray)
{
    const int five = 5;
    int *values = nullptr, count = 0;
    cudaDeviceProp properties;
    total++;
    if (!cudaSucceeded(cudaGetDeviceProperties(&properties, 0)) ||
        !cudaSucceeded(cudaMalloc(&values, 4 * sizeof(int))) ||
        !cudaSucceeded(cudaMemcpyToSymbol(offset, &five, sizeof five)) ||
        !cudaSucceeded(cudaMemset(values, 0, 4 * sizeof(int))))
        return 1;
    add_up<<<1, 4>>>(values, stray);
    if (!cudaSucceeded(cudaGetLastError()) || !cudaSucceeded(cudaDeviceSynchronize()) ||
        !cudaSucceeded(cudaMemcpyFromSymbol(&count, launches, sizeof count)))
        return 1;
    printf("%d after %d launch on sm_%d%d\n", total, count, properties.major, properties.minor);
    return !cudaSucceeded(cudaFree(values));
}

#ifndef SEPARATE
#include "scaled.cu" // NOLINT(bugprone-suspicious-include)
#endif
