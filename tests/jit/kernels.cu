// Kernels whose plans plans.sh looks at.
#include <cassert>

extern "C" __global__ void stream(float *out, const float *in, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = 2 * in[i];
}

extern "C" __global__ void rows(float *out, const float *in, const float *row_scale, int width)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * width + x] = in[y * width + x] * row_scale[y];
}

extern "C" __global__ void per_warp(int *out, const int *in)
{
    if (threadIdx.x < 64)
        out[threadIdx.x % 32] = in[threadIdx.x / 32];
}

extern "C" __global__ void signed_warp(int *out, const int *in)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i % 32] = in[i / 32];
}

extern "C" __global__ void search(int *out, const int *in)
{
    int steps = 0;
    while (in[steps] != threadIdx.x)
        steps++;
    out[steps] = 1;
}

extern "C" __global__ void guarded(int *out, const int *in, int n)
{
    for (int i = 0; i < n; i++) {
        assert(in[threadIdx.x + i] >= 0);
        out[i] += 1;
    }
}

extern "C" __global__ void spin(volatile int *flag)
{
    while (!*flag)
        ;
}

extern "C" __global__ void table(int *out, int n)
{
    int values[64];
    for (int i = 0; i < n; i++)
        values[i] = i * threadIdx.x;
    out[threadIdx.x] = values[n / 2];
}

extern "C" __global__ void tile(float *data, int shift)
{
    __shared__ float rows[16][17];
    rows[threadIdx.y][threadIdx.x] = data[threadIdx.y * 16 + threadIdx.x];
    __syncthreads();
    data[threadIdx.y * 16 + threadIdx.x] = rows[threadIdx.x][threadIdx.y] + rows[shift][0];
}
