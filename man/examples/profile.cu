/* See with heddle profile why one transpose is slower than another. */
#include <stdio.h>

const int N = 256;

__global__ void direct(float *out, const float *in)
{
    int x = blockIdx.x * 32 + threadIdx.x,
        y = blockIdx.y * 32 + threadIdx.y;
    out[x * N + y] = in[y * N + x];
}

template <int Width> __global__ void tiled(float *out, const float *in)
{
    __shared__ float tile[32][Width];
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * 32, top = blockIdx.y * 32;
    tile[y][x] = in[(top + y) * N + left + x];
    __syncthreads();
    out[(left + y) * N + top + x] = tile[x][y];
}

int main()
{
    static float matrix[N * N] = {0, 7};
    float *in, *out;
    dim3 grid(N / 32, N / 32), block(32, 32);
    cudaMalloc(&in, sizeof matrix);
    cudaMalloc(&out, sizeof matrix);
    cudaMemcpy(in, matrix, sizeof matrix, cudaMemcpyHostToDevice);
    direct<<<grid, block>>>(out, in);
    tiled<32><<<grid, block>>>(out, in);
    tiled<33><<<grid, block>>>(out, in);
    cudaMemcpy(matrix, out, sizeof matrix, cudaMemcpyDeviceToHost);
    printf("row 1 starts with %g\n", matrix[N]);
    return cudaFree(in) || cudaFree(out);
}

// $ heddle-cc profile.cu -o profile
// $ heddle profile --html profile.html -- ./profile 2>log
// row 1 starts with 7
// $ grep -B2 -E 'uncoalesced|ways' log | grep -v '^--' | cut -c 10-
// profile.cu:10 in direct(float*, float const*)
// | out[x * N + y] = in[y * N + x];
// uncoalesced: 18 sectors a request, where 4 would do
// profile.cu:20 in void tiled<32>(float*, float const*)
// | out[(left + y) * N + top + x] = tile[x][y];
// bank conflicts: up to 32 ways
// $ grep -E '^(direct|void)|^  (global|shared)' log
// direct(float*, float const*)
//   global     4,096 requests, 73,728 sectors, 67,584 lines
// void tiled<32>(float*, float const*)
//   global     4,096 requests, 16,384 sectors, 4,096 lines
//   shared     4,096 requests, 63,488 bank conflicts
// void tiled<33>(float*, float const*)
//   global     4,096 requests, 16,384 sectors, 4,096 lines
//   shared     4,096 requests, 0 bank conflicts
// $ heddle occupancy --block 1024 --registers 40 | sed -n '1p; $p'
// occupancy 50% on sm_80: 1 block, 32 of 64 warps per SM, limited by registers
// 32 registers a thread would fit 64 warps
