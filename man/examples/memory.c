/* Run a small device out of memory, and free something twice. */
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

int main(void)
{
    void *first, *second;
    size_t before, after, total;
    check(cudaMemGetInfo(&before, &total));
    check(cudaMalloc(&first, 48 << 20));
    check(cudaMemGetInfo(&after, &total));
    printf("took %zu of %zu MiB\n", (before - after) >> 20,
           total >> 20);

    puts(cudaGetErrorName(cudaMalloc(&second, 48 << 20)));
    check(cudaFree(first));
    puts(cudaGetErrorName(cudaFree(first)));
    puts(cudaGetErrorName(cudaMalloc(&second, 48 << 20)));
    return 0;
}

// $ heddle-cc memory.c -o memory
// $ HEDDLE_DEVICES=sm_80:memory=64M ./memory
// took 48 of 64 MiB
// cudaErrorMemoryAllocation
// cudaErrorInvalidValue
// cudaSuccess
