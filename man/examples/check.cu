/* Find a missing barrier with heddle check, and see that the fix holds. */
#include <stdio.h>

__global__ void reverse(int *values)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = values[threadIdx.x];
#ifdef FIXED
    __syncthreads();
#endif
    values[threadIdx.x] = tile[63 - threadIdx.x];
}

int main()
{
    int *values;
    cudaMallocManaged(&values, 64 * sizeof(int));
    for (int i = 0; i < 64; i++)
        values[i] = i;
    reverse<<<1, 64>>>(values);
    cudaDeviceSynchronize();
    printf("first %d, last %d\n", values[0], values[63]);
    return cudaFree(values);
}

// $ heddle-cc check.cu -o check
// $ heddle check -- ./check >/dev/null 2>log || echo "status $?"
// status 1
// $ grep -A3 ': race:' log | sed 's/\([0-9]\) \([ci]\)/\1\n        \2/'
// check.cu:7: race: write of shared memory at offset 128
//         conflicts with a read by another warp, with no barrier between
//     in reverse(int*), block (0,0,0), thread (32,0,0)
//     allocation: shared variable reverse(int*)::tile
//     other access: read at check.cu:11
//         in reverse(int*), block (0,0,0), thread (31,0,0)
// $ heddle-cc -DFIXED check.cu -o check
// $ heddle check -- ./check
// first 63, last 0
