// Reductions that reuse their buffer with no barrier between: a race that GPUs win, and so must we.
// engines: always never
#include "tests/harness/check.cuh"

using check::mix;

__device__ unsigned warp_sum(unsigned value)
{
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    return value;
}

// Every warp reads all the warps' sums.
struct each_warp_adds {
    __device__ static unsigned sum(unsigned value, unsigned *partial)
    {
        unsigned lane = threadIdx.x % 32;
        value = warp_sum(value);
        if (lane == 0)
            partial[threadIdx.x / 32] = value;
        __syncthreads();
        return warp_sum(lane < blockDim.x / 32 ? partial[lane] : 0);
    }
};

// Every thread reads the total.
struct first_warp_adds {
    __device__ static unsigned sum(unsigned value, unsigned *partial)
    {
        partial[threadIdx.x] = value;
        __syncthreads();
        for (unsigned half = blockDim.x / 2; half; half /= 2) {
            if (threadIdx.x < half)
                partial[threadIdx.x] += partial[threadIdx.x + half];
            __syncthreads();
        }
        return partial[0];
    }
};

// The same, but the buffer is filled by a loop.
struct loop_fills {
    __device__ static unsigned sum(unsigned value, unsigned *partial)
    {
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < 2 * blockDim.x; i += blockDim.x)
            partial[i ^ 1] = value;
        __syncthreads();
        for (unsigned half = blockDim.x / 2; half; half /= 2) {
            if (threadIdx.x < half)
                partial[threadIdx.x] += partial[threadIdx.x + half];
            __syncthreads();
        }
        return partial[0];
    }
};

template <typename Way> __global__ void sum_repeatedly(unsigned *out, int rounds)
{
    extern __shared__ unsigned partial[];
    unsigned total = Way::sum(threadIdx.x, partial);
    for (int round = 0; round < rounds; round++)
        total = Way::sum(mix(total + threadIdx.x), partial);
    out[blockIdx.x * blockDim.x + threadIdx.x] = total;
}

template <typename Way> static void test(const char *name, unsigned threads)
{
    const int rounds = 5;
    CHECK_CONTEXT("%s, %u threads", name, threads);
    check::Array<unsigned> out(3 * threads);
    sum_repeatedly<Way><<<3, threads, 2 * threads * sizeof(unsigned)>>>(out, rounds);
    CHECK_SYNC();
    unsigned expected = threads * (threads - 1) / 2;
    for (int round = 0; round < rounds; round++) {
        unsigned total = 0;
        for (unsigned thread = 0; thread < threads; thread++)
            total += mix(expected + thread);
        expected = total;
    }
    CHECK_EACH(out, out.size(), expected);
}

int main()
{
    const unsigned sizes[] = {64, 512};
    for (unsigned threads : sizes) {
        test<each_warp_adds>("each warp adds", threads);
        test<first_warp_adds>("the first warp adds", threads);
        test<loop_fills>("a loop fills the buffer", threads);
    }
    return check_result();
}
