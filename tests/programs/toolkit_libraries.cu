// The toolkit's header libraries, which lean on far more of PTX than ordinary kernels do.
// compilers: nvcc
// needs: thrust/sort.h curand_kernel.h
// engines: always never check
#include "tests/harness/check.cuh"

#include <algorithm>
#include <cub/block/block_radix_sort.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/semaphore>
#include <curand_kernel.h>
#include <numeric>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <vector>

using check::mix;

static void test_thrust()
{
    // Several tiles, so that blocks wait for the ones before them.
    constexpr int count = 30011;
    check::Array<unsigned> keys(count), sums(count);
    std::vector<unsigned> expected(count);
    for (int i = 0; i < count; i++)
        keys[i] = expected[i] = mix(i);
    thrust::sort(thrust::device, keys.data(), keys + count);
    std::sort(expected.begin(), expected.end());
    CHECK_EACH(keys, count, expected[i]);
    thrust::inclusive_scan(thrust::device, keys.data(), keys + count, sums.data());
    std::partial_sum(expected.begin(), expected.end(), expected.begin());
    CHECK_EACH(sums, count, expected[i]);
    CHECK_EQ(thrust::reduce(thrust::device, keys.data(), keys + count), expected.back());
}

__global__ void sort_in_block(int *out)
{
    using Sort = cub::BlockRadixSort<int, 64, 2>;
    __shared__ Sort::TempStorage storage;
    int at = 2 * int(threadIdx.x), items[] = {at * 37 % 128 - 64, (at + 1) * 37 % 128 - 64};
    Sort(storage).Sort(items);
    out[at] = items[0];
    out[at + 1] = items[1];
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore(1);

__global__ void synchronize(int *out, int *counts)
{
    __shared__ int values[96];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (threadIdx.x == 0)
        init(&barrier, blockDim.x);
    __syncthreads();
    values[threadIdx.x] = int(threadIdx.x);
    auto token = barrier.arrive();
    cuda::atomic_ref<int, cuda::thread_scope_device>(counts[0]).fetch_add(2);
    barrier.wait(std::move(token));
    out[blockIdx.x * blockDim.x + threadIdx.x] = values[95 - threadIdx.x];
    if (threadIdx.x % 8 == 0) {
        semaphore.acquire();
        counts[1]++;
        semaphore.release();
    }
}

__global__ void draw(unsigned *words, float *normals)
{
    curandStatePhilox4_32_10_t philox;
    curand_init(0, 0, threadIdx.x, &philox);
    words[threadIdx.x] = curand(&philox);

    // Skipping ahead must land where stepping does.
    curandState stepped, skipped;
    curand_init(7, threadIdx.x, 0, &stepped);
    curand_init(7, threadIdx.x, 50, &skipped);
    for (int i = 0; i < 50; i++)
        curand(&stepped);
    DEVICE_CHECK(curand(&stepped) == curand(&skipped));
    for (int i = 0; i < 100; i++)
        normals[i * blockDim.x + threadIdx.x] = curand_normal(&stepped);
}

static void test_random_numbers()
{
    check::Array<unsigned> words(64);
    check::Array<float> normals(6400);
    draw<<<1, 64>>>(words, normals);
    CHECK_SYNC();
    // Philox4x32-10 of a zero counter under a zero key.
    const unsigned known[] = {0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8};
    CHECK_EACH(words, 4, known[i]);
    double sum = 0, squares = 0;
    for (int i = 0; i < 6400; i++) {
        sum += normals[i];
        squares += normals[i] * normals[i];
    }
    CHECK_NEAR(sum / 6400, 0, 0.05);
    CHECK_NEAR(squares / 6400, 1, 0.08);
}

int main()
{
    test_thrust();
    check::Array<int> out(192), counts(2);
    sort_in_block<<<1, 64>>>(out);
    CHECK_SYNC();
    CHECK_EACH(out, 128, i - 64);
    synchronize<<<2, 96>>>(out, counts);
    CHECK_SYNC();
    CHECK_EACH(out, 192, 95 - i % 96);
    CHECK_EQ(counts[0], 384);
    CHECK_EQ(counts[1], 24);
    test_random_numbers();
    return check_result();
}
