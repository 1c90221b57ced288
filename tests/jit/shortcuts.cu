// The JIT's special paths for accesses and divisions, on both sides of each condition.
#include "tests/harness/check.cuh"

#include <initializer_list>

using check::mix;

__device__ const double2 rows[5] = {{1, 2}, {0, 0}, {0, 0}, {0, 0}, {30, 40}};

__global__ void two_rows(double *out, unsigned choices, unsigned active)
{
    if (!(active >> threadIdx.x & 1))
        return;
    double2 row = rows[(choices >> threadIdx.x << 2) & 4];
    out[threadIdx.x] = row.x * 100 + row.y;
}

static void test_two_rows()
{
    const unsigned masks[] = {0, ~0u, 1, 0xFFFF0000, 0x5A5A5A5A};
    check::Array<double> out(32);
    for (unsigned choices : masks) {
        for (unsigned active : masks) {
            CHECK_CONTEXT("rows %x in lanes %x", choices, active);
            out.clear();
            two_rows<<<1, 32>>>(out, choices, active);
            CHECK_SYNC();
            CHECK_EACH(out, 32, !(active >> i & 1) ? 0.0 : choices >> i & 1 ? 3040.0 : 102.0);
        }
    }
}

__global__ void walk(const unsigned *in, unsigned *out, int pitch, size_t step)
{
    const unsigned *at = in + threadIdx.x * pitch;
    unsigned sum = 0;
#pragma unroll 1
    for (; *at % 5; at += step)
        sum = sum * 3 + *at;
    out[threadIdx.x] = sum + unsigned(at - in);
}

// Each row of the block reads the same column, and some lanes of each row are idle.
__global__ void read_column(const unsigned *in, unsigned *out, int pitch)
{
    int rank = int(threadIdx.y * blockDim.x + threadIdx.x);
    if (rank % 3 != 1)
        out[rank] = in[threadIdx.x * pitch + 1];
}

static void test_strides()
{
    check::Array<unsigned> in(4000), out(64);
    for (int i = 0; i < 4000; i++)
        in[i] = i < 3900 ? mix(i) : 0;
    for (int pitch : {0, 1, 2, 37}) {
        CHECK_CONTEXT("pitch %d", pitch);
        walk<<<1, 64>>>(in, out, pitch, 3);
        CHECK_SYNC();
        for (int thread = 0; thread < 64; thread++) {
            unsigned sum = 0, at = unsigned(thread * pitch);
            for (; in[at] % 5; at += 3)
                sum = sum * 3 + in[at];
            CHECK_EQ(out[thread], sum + at);
        }
        for (dim3 block : {dim3(8, 8), dim3(16, 4), dim3(7, 2)}) {
            out.clear();
            read_column<<<1, block>>>(in, out, pitch);
            CHECK_SYNC();
            CHECK_EACH(out, block.x * block.y, i % 3 == 1 ? 0 : in[i % block.x * pitch + 1]);
        }
    }
}

__global__ void divide(const int *in, int *out, int divisor)
{
    int x = in[threadIdx.x];
    out[threadIdx.x] = x / divisor;
    out[32 + threadIdx.x] = x % divisor;
    out[64 + threadIdx.x] = int(unsigned(x) / unsigned(divisor));
}

static void test_division()
{
    check::Array<int> in(32), out(96);
    const int edges[] = {0, 1, -1, 63, -63, 64, -64, -65, INT32_MAX, INT32_MIN};
    for (int i = 0; i < 32; i++)
        in[i] = i < 10 ? edges[i] : int(mix(i));
    for (int divisor : {1, 2, 64, -64, 65, 1 << 30, INT32_MIN}) {
        CHECK_CONTEXT("by %d", divisor);
        divide<<<1, 32>>>(in, out, divisor);
        CHECK_SYNC();
        CHECK_EACH(out, 32, in[i] / divisor);
        CHECK_EACH(out + 32, 32, in[i] % divisor);
        CHECK_EACH(out + 64, 32, int(unsigned(in[i]) / unsigned(divisor)));
    }
}

// The odd rows are idle, and their addresses are far outside shared memory.
template <class T> __global__ void store_with_gaps(T *out, int far)
{
    __shared__ T tile[128];
    int x = int(threadIdx.x), y = int(threadIdx.y), rank = 16 * y + x;
    tile[rank] = tile[64 + rank] = 1;
    __syncthreads();
    if (y % 2 == 0 && x % 3)
        tile[y % 2 * far + 32 * y + 2 * x] = T(x + 2);
    __syncthreads();
    out[rank] = tile[rank];
    out[64 + rank] = tile[64 + rank];
}

template <class T> static void test_gaps()
{
    CHECK_CONTEXT("gaps of %zu bytes", sizeof(T));
    check::Array<T> out(128);
    store_with_gaps<T><<<1, dim3(16, 4)>>>(out, 1 << 24);
    CHECK_SYNC();
    CHECK_EACH(out, 128, T(i % 64 < 32 && i % 2 == 0 && i % 32 / 2 % 3 ? i % 32 / 2 + 2 : 1));
}

// In a block of one warp the pointer is always local, which only a late pass sees.
__global__ void choose_space(int *out, int index)
{
    int local[8];
    for (int i = 0; i < 8; i++)
        local[i] = i * int(threadIdx.x);
    const volatile int *from = threadIdx.x / 32 % 2 ? out : local;
    out[threadIdx.x] = from[index];
}

int main()
{
    test_two_rows();
    test_strides();
    test_division();
    test_gaps<char>();
    test_gaps<float>();
    test_gaps<double>();

    check::Array<int> out(32);
    choose_space<<<1, 32>>>(out, 5);
    CHECK_SYNC();
    CHECK_EACH(out, 32, 5 * i);
    return check_result();
}
