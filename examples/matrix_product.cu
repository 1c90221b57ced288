// A tiled matrix product, as one would write it for a GPU. It checks its result and prints its
// time.
#include <cstdio>
#include <cstdlib>

constexpr int tile = 16;
constexpr int size = 1024;
constexpr int repeats = 3;

__global__ void multiply(const float *a, const float *b, float *product, int n)
{
    __shared__ float a_tile[tile][tile], b_tile[tile][tile];
    int row = blockIdx.y * tile + threadIdx.y;
    int column = blockIdx.x * tile + threadIdx.x;
    float sum = 0;
    for (int start = 0; start < n; start += tile) {
        a_tile[threadIdx.y][threadIdx.x] = a[row * n + start + threadIdx.x];
        b_tile[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + column];
        __syncthreads();
        for (int k = 0; k < tile; k++)
            sum += a_tile[threadIdx.y][k] * b_tile[k][threadIdx.x];
        __syncthreads();
    }
    product[row * n + column] = sum;
}

static void require(cudaError_t error)
{
    if (error != cudaSuccess) {
        std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
        std::exit(EXIT_FAILURE);
    }
}

// Compares product × v with a × (b × v), which covers every element in quadratic time. All the
// numbers are small integers, so the comparison is exact.
static bool is_product(const float *a, const float *b, const float *product)
{
    static double b_v[size];
    for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++)
            b_v[i] += double(b[i * size + j]) * (j + 1);
    for (int i = 0; i < size; i++) {
        double difference = 0;
        for (int j = 0; j < size; j++)
            difference += double(product[i * size + j]) * (j + 1) - a[i * size + j] * b_v[j];
        if (difference != 0)
            return false;
    }
    return true;
}

int main()
{
    cudaDeviceProp device;
    require(cudaGetDeviceProperties(&device, 0));
    std::printf("Device: %s, %d multiprocessors\n", device.name, device.multiProcessorCount);

    float *a, *b, *product;
    require(cudaMallocManaged(&a, size * size * sizeof(float)));
    require(cudaMallocManaged(&b, size * size * sizeof(float)));
    require(cudaMallocManaged(&product, size * size * sizeof(float)));
    for (int i = 0; i < size * size; i++) {
        a[i] = float(i % 7 - 3);
        b[i] = float(i % 11 - 5);
    }

    cudaEvent_t start, stop;
    require(cudaEventCreate(&start));
    require(cudaEventCreate(&stop));
    for (int run = 1; run <= repeats; run++) {
        require(cudaEventRecord(start));
        multiply<<<dim3(size / tile, size / tile), dim3(tile, tile)>>>(a, b, product, size);
        require(cudaGetLastError());
        require(cudaEventRecord(stop));
        require(cudaEventSynchronize(stop));
        float milliseconds;
        require(cudaEventElapsedTime(&milliseconds, start, stop));
        std::printf("%d x %d matrix product, run %d: %.1f ms, %.1f GFLOP/s\n", size, size, run,
                    milliseconds, 2e-6 * size * size * size / milliseconds);
    }

    bool correct = is_product(a, b, product);
    std::puts(correct ? "The result is correct." : "The result is WRONG.");
    require(cudaEventDestroy(start));
    require(cudaEventDestroy(stop));
    require(cudaFree(a));
    require(cudaFree(b));
    require(cudaFree(product));
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
