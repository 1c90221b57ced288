/* List the devices, and choose one by its compute capability. */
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
    int count;
    check(cudaGetDeviceCount(&count));
    for (int device = 0; device < count; device++) {
        struct cudaDeviceProp has;
        check(cudaGetDeviceProperties(&has, device));
        printf("%d: capability %d.%d, %zu MiB\n", device, has.major,
               has.minor, has.totalGlobalMem >> 20);
    }

    struct cudaDeviceProp wanted = {.major = 8, .minor = 6};
    int chosen;
    check(cudaChooseDevice(&chosen, &wanted));
    check(cudaSetDevice(chosen));
    printf("chose %d\n", chosen);
    return 0;
}

// $ heddle-cc device.c -o device
// $ HEDDLE_DEVICES=sm_75:memory=2G,sm_86:memory=16G ./device
// 0: capability 7.5, 2048 MiB
// 1: capability 8.6, 16384 MiB
// chose 1
