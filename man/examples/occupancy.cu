/* See shared memory limit the resident blocks. */
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

__global__ void clear(int *values)
{
    values[threadIdx.x] = 0;
}

int main()
{
    for (size_t kib = 0; kib <= 48; kib += 24) {
        int blocks;
        check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            &blocks, clear, 128, kib << 10));
        printf("%zu KiB: %d blocks\n", kib, blocks);
    }
    return 0;
}

// $ heddle-cc occupancy.cu -o occupancy
// $ ./occupancy
// 0 KiB: 16 blocks
// 24 KiB: 6 blocks
// 48 KiB: 3 blocks
