/* Borrow scratch memory in a stream, and watch the pool's use. */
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

static void show_use(cudaMemPool_t pool)
{
    unsigned long long used;
    check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent,
                                  &used));
    printf("%llu KiB in use\n", used >> 10);
}

int main(void)
{
    cudaMemPool_t pool;
    cudaStream_t stream;
    void *scratch;
    check(cudaDeviceGetDefaultMemPool(&pool, 0));
    check(cudaStreamCreate(&stream));

    check(cudaMallocAsync(&scratch, 64 << 10, stream));
    check(cudaMemsetAsync(scratch, 0, 64 << 10, stream));
    show_use(pool);
    check(cudaFreeAsync(scratch, stream));
    check(cudaStreamSynchronize(stream));
    show_use(pool);
    return 0;
}

// $ heddle-cc pool.c -o pool
// $ ./pool
// 64 KiB in use
// 0 KiB in use
