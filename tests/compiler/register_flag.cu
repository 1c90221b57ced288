// The compilers' own -maxrregcount lets a kernel with many live values run in the largest block.
// flags: -maxrregcount=32
// engines: never
#include "tests/harness/check.cuh"

constexpr int HELD = 100, THREADS = 1024;

__global__ void reverse(volatile int *rows)
{
    int held[HELD];
#pragma unroll
    for (int i = 0; i < HELD; i++)
        held[i] = rows[i * THREADS + threadIdx.x];
#pragma unroll
    for (int i = 0; i < HELD; i++)
        rows[i * THREADS + threadIdx.x] = held[HELD - 1 - i];
}

int main()
{
    cudaFuncAttributes attributes;
    CHECK_CUDA(cudaFuncGetAttributes(&attributes, reverse));
    CHECK_EQ(attributes.numRegs, 32);
    check::Array<int> rows(HELD * THREADS);
    rows[THREADS - 1] = 7;
    reverse<<<1, THREADS>>>(rows);
    CHECK_SYNC();
    CHECK_EQ(rows[HELD * THREADS - 1], 7);
    return check_result();
}
