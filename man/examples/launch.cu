/* Opt in to a large shared array, and reverse a vector through it. */
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

__global__ void reverse(int *values, int count)
{
    extern __shared__ int copy[];
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        copy[i] = values[i];
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        values[i] = copy[count - 1 - i];
}

int main()
{
    const int count = 16384, bytes = count * sizeof(int);
    int *values;
    check(cudaMallocManaged(&values, bytes));
    for (int i = 0; i < count; i++)
        values[i] = i;

    reverse<<<1, 256, bytes>>>(values, count);
    printf("without opting in: %s\n",
           cudaGetErrorName(cudaGetLastError()));

    check(cudaFuncSetAttribute(
        reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    reverse<<<1, 256, bytes>>>(values, count);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    printf("first %d, last %d\n", values[0], values[count - 1]);
    return 0;
}

// $ heddle-cc launch.cu -o launch
// $ ./launch
// without opting in: cudaErrorInvalidValue
// first 16383, last 0
