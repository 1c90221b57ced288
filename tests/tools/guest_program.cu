// A correct program for guest.sh, with barriers, a shuffle, printf and a stream.
#include <clocale>
#include <cstdio>

__global__ void sum(float *out, int count)
{
    __shared__ float values[64];
    float half;
    asm("mov.f32 %0, 0.5;" : "=f"(half));
    values[threadIdx.x] = float(threadIdx.x) * half;
    __syncthreads();
    float total = 0;
    for (int i = 0; i < count; i++)
        total += values[(threadIdx.x + i) % 64];
    out[blockIdx.x * 64 + threadIdx.x] = total + __shfl_xor_sync(~0u, total, 1);
    if (blockIdx.x == 0 && threadIdx.x == 1)
        printf("%.1f ", total);
}

int main()
{
    float *device, host[256];
    cudaStream_t stream;
    if (!setlocale(LC_ALL, ""))
        return 2;
    cudaStreamCreate(&stream);
    cudaMalloc(&device, sizeof host);
    sum<<<4, 64, 0, stream>>>(device, 9);
    cudaMemcpyAsync(host, device, sizeof host, cudaMemcpyDeviceToHost, stream);
    if (cudaStreamSynchronize(stream))
        return 1;
    printf("%.1f\n", host[255]);
    return cudaFree(device) || cudaStreamDestroy(stream);
}
