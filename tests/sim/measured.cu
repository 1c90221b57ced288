// Kernels whose counts are known, and programs whose order of execution shows.
#include "tests/sim/cases.cuh"

#include <mma.h>
#include <nvtx3/nvToolsExt.h>

__global__ void straight(int *out)
{
    out[threadIdx.x] = threadIdx.x;
}

__global__ void aligned_load(float *out, const float *in, int shift, int stride)
{
    float value = in[threadIdx.x * stride + shift]; // @load
    out[threadIdx.x] = value;
}

template <int Width> __global__ void tile_reader(float *out, int row_step, int column_step)
{
    __shared__ float tile[32][Width];
    tile[0][threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x * row_step][threadIdx.x * column_step];
}

__global__ void wide_reader(double *out)
{
    __shared__ double tile[32];
    tile[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = tile[31 - threadIdx.x];
}

__constant__ int table[8];

__global__ void oddments(int *out, int index)
{
    volatile int kept[4];
    kept[index] = table[threadIdx.x % 8];
    if (threadIdx.x % 2)
        for (int i = 0; i <= index; i++)
            atomicAdd(out + threadIdx.x / 8, kept[i]); // @atomic
}

CASE(counts)
{
    Device<float> out(64), in(2048);
    straight<<<1, 33>>>((int *)out.data);
    straight<<<1, 12>>>((int *)out.data);
    aligned_load<<<1, 32>>>(out, in, 0, 1);
    aligned_load<<<1, 32>>>(out, in, 1, 1);
    aligned_load<<<1, 32>>>(out, in, 0, 32);
    tile_reader<32><<<1, 32>>>(out, 1, 0);
    tile_reader<33><<<1, 32>>>(out, 1, 0);
    tile_reader<32><<<1, 32>>>(out, 0, 0);
    wide_reader<<<1, 32>>>((double *)out.data);
    oddments<<<1, 32>>>((int *)out.data, 0);
}

__global__ void copy_matrix(float *out, const float *in)
{
    nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> tile;
    load_matrix_sync(tile, in, 16, nvcuda::wmma::mem_row_major);
    store_matrix_sync(out, tile, 16, nvcuda::wmma::mem_row_major);
}

__global__ void load_rows(unsigned *out, int pitch)
{
    __shared__ __align__(16) char rows[8 * 128];
    const unsigned row = __cvta_generic_to_shared(rows + threadIdx.x % 8 * pitch);
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(*out) : "r"(row));
}

CASE(matrices)
{
    Device<float> out(256);
    float *in;
    cudaMallocManaged(&in, 256 * sizeof *in);
    in[0] = 0;
    copy_matrix<<<1, 32>>>(out, in);
    load_rows<<<1, 32>>>((unsigned *)out.data, 16);
    load_rows<<<1, 32>>>((unsigned *)out.data, 128);
    cudaFree(in);
}

__global__ void dependent_chain(float *out, float x)
{
#pragma unroll
    for (int i = 0; i < 256; i++)
        x = x * x + 1;
    out[threadIdx.x] = x;
}

__global__ void chase(int *out, const int *next)
{
    int at = 0;
#pragma unroll
    for (int i = 0; i < 32; i++)
        at = next[at];
    out[threadIdx.x] = at;
}

CASE(latency)
{
    Device<float> out(1024);
    for (int warps = 1; warps <= 32; warps *= 2)
        dependent_chain<<<1, 32 * warps>>>(out, 0);
    for (int warps = 1; warps <= 32; warps *= 2)
        chase<<<1, 32 * warps>>>((int *)out.data, Device<int>(1));
}

__global__ void __launch_bounds__(1024) crowded(volatile float *data)
{
    float values[100];
#pragma unroll
    for (int i = 0; i < 100; i++)
        values[i] = data[i];
#pragma unroll
    for (int i = 0; i < 100; i++)
        data[i] = values[99 - i];
}

CASE(spills)
{
    crowded<<<1, 1>>>(Device<float>(100));
}

__global__ void touch_pages(char *data, int step)
{
    data[threadIdx.x * step] += 1;
}

CASE(managed)
{
    const int page = 65536;
    char *data;
    cudaMallocManaged(&data, 8 * page);
    memset(data, 0, 8 * page);
    touch_pages<<<1, 4>>>(data, 2 * page);
    touch_pages<<<1, 4>>>(data, 2 * page);
    cudaDeviceSynchronize();
    // A system call must still be able to read a page that a device has.
    FILE *sink = tmpfile();
    REQUIRE(sink && !setvbuf(sink, nullptr, _IONBF, 0) && fwrite(data + 2 * page, 1, 1, sink) == 1);
    REQUIRE(data[0] == 2);
    fclose(sink);
    cudaSetDevice(1);
    touch_pages<<<1, 2>>>(data, 4 * page);
    cudaDeviceSynchronize();
    cudaFree(data);
}

template <class T> struct script {
};

template <class T> __global__ void hostile(int *out)
{
    out[threadIdx.x] = sizeof("</td><script>alert(1)</script><img src=x onerror=alert(2)>");
}

CASE(streams)
{
    static int host[4096];
    Device<int> first(4096), second(4096);
    Stream one, two;
    cudaEvent_t copied;
    cudaEventCreate(&copied);
    cudaMemcpyAsync(first, host, sizeof host, cudaMemcpyHostToDevice, one);
    cudaEventRecord(copied, one);
    nvtxRangePushA("<b>kernels</b>");
    straight<<<1, 32, 0, two>>>(second);
    cudaStreamWaitEvent(two, copied);
    hostile<script<int>><<<1, 32, 0, two>>>(first);
    nvtxRangePop();
}

__global__ void sign_in(int *count, int *order, int id)
{
    if (threadIdx.x % 32 == 0)
        order[atomicAdd(count, 1)] = id + blockIdx.x * 10 + threadIdx.x / 32;
}

// Prints three lines: the order of streams, of one grid's blocks, and of one block's warps.
CASE(order)
{
    Device<int> count(1), order(18);
    {
        Stream streams[6];
        for (int i = 0; i < 6; i++)
            sign_in<<<1, 1, 0, streams[i]>>>(count, order, i);
        cudaDeviceSynchronize();
    }
    sign_in<<<6, 1>>>(count, order, 0);
    sign_in<<<1, 192>>>(count, order, 0);
    for (int i = 0; i < 18; i++)
        printf("%d%c", order.at(i), i % 6 == 5 ? '\n' : ' ');
}

int main(int argc, char **argv)
{
    return run_case(argc, argv);
}
