// nvcuda::wmma in every shape, type and layout, with elements so small that every sum is exact.
// flags: -arch=sm_80
#include "tests/harness/check.cuh"

#include <cuda_bf16.h>
#include <mma.h>

using namespace nvcuda::wmma;
namespace packed = experimental::precision;

enum { STRIDE = 48, SIZE = 32 * STRIDE };

__device__ int element(int matrix, int row, int column, bool is_signed)
{
    return int(check::mix(matrix * 65536 + row * 256 + column) % 8) - (is_signed ? 4 : 0);
}

template <class Layout> constexpr bool by_column = false;
template <> constexpr bool by_column<col_major> = true;

// Out of line, like `verify`, to keep the kernel quick to compile.
template <class T>
__device__ __noinline__ void fill(T *memory, int matrix, bool columns, bool is_signed)
{
    for (int i = threadIdx.x; i < SIZE; i += 32) {
        int major = i / STRIDE, minor = i % STRIDE;
        memory[i] =
            T(float(element(matrix, columns ? minor : major, columns ? major : minor, is_signed)));
    }
    __syncwarp();
}

template <class T>
__device__ __noinline__ void verify(const T *d, int m, int n, int k, bool columns, bool is_signed)
{
    __syncwarp();
    for (int i = threadIdx.x; i < m * n; i += 32) {
        int row = i / n, column = i % n, sum = element(2, row, column, is_signed);
#pragma unroll 1
        for (int j = 0; j < k; j++)
            sum += element(0, row, j, is_signed) * element(1, j, column, is_signed);
        DEVICE_CHECK(float(d[columns ? column * STRIDE + row : row * STRIDE + column]) ==
                     float(sum));
    }
}

// A is in shared memory, and the rest in global memory. C lies as A does, and D as B.
template <int M, int N, int K, class T, class C, class D, class ALayout, class BLayout,
          class Stored = T>
__device__ void multiply(double *shared, double *global, bool is_signed = true)
{
    Stored *a = (Stored *)shared, *b = (Stored *)global;
    C *c = (C *)(global + SIZE);
    D *d = (D *)(global + 2 * SIZE);
    fill(a, 0, by_column<ALayout>, is_signed);
    fill(b, 1, by_column<BLayout>, is_signed);
    fill(c, 2, by_column<ALayout>, is_signed);
    fragment<matrix_a, M, N, K, T, ALayout> a_part;
    fragment<matrix_b, M, N, K, T, BLayout> b_part;
    fragment<accumulator, M, N, K, C> c_part;
    fragment<accumulator, M, N, K, D> d_part;
    load_matrix_sync(a_part, a, STRIDE);
    load_matrix_sync(b_part, b, STRIDE);
    load_matrix_sync(c_part, c, STRIDE, by_column<ALayout> ? mem_col_major : mem_row_major);
    mma_sync(d_part, a_part, b_part, c_part);
    store_matrix_sync(d, d_part, STRIDE, by_column<BLayout> ? mem_col_major : mem_row_major);
    verify(d, M, N, K, by_column<BLayout>, is_signed);
}

template <int M, int N> __device__ void multiply_each_type(double *shared, double *global)
{
    multiply<M, N, 16, half, float, float, row_major, col_major>(shared, global);
    multiply<M, N, 16, half, half, half, col_major, row_major>(shared, global);
    multiply<M, N, 16, __nv_bfloat16, float, float, col_major, col_major>(shared, global);
    multiply<M, N, 16, signed char, int, int, row_major, row_major>(shared, global);
    multiply<M, N, 16, unsigned char, int, int, col_major, col_major>(shared, global, false);
}

__global__ void products(double *global)
{
    __shared__ __align__(32) double shared[SIZE];
    multiply_each_type<16, 16>(shared, global);
    multiply_each_type<32, 8>(shared, global);
    multiply_each_type<8, 32>(shared, global);
    multiply<16, 16, 16, half, half, float, row_major, row_major>(shared, global);
    multiply<16, 16, 16, half, float, half, col_major, col_major>(shared, global);
    multiply<16, 16, 8, precision::tf32, float, float, row_major, col_major, float>(shared, global);
    multiply<16, 16, 8, precision::tf32, float, float, col_major, row_major, float>(shared, global);
    multiply<8, 8, 4, double, double, double, row_major, col_major>(shared, global);
    multiply<8, 8, 4, double, double, double, col_major, row_major>(shared, global);
}

// Programs rely on where Ampere keeps each element of an accumulator.
__global__ void accumulator_layout(float *memory)
{
    for (int i = threadIdx.x; i < 256; i += 32)
        memory[i] = float(i);
    __syncwarp();
    fragment<accumulator, 16, 16, 16, float> sums;
    load_matrix_sync(sums, memory, 16, mem_row_major);
    for (int i = 0; i < sums.num_elements; i++) {
        unsigned row = threadIdx.x / 4 + (i & 2) * 4,
                 column = threadIdx.x % 4 * 2 + (i & 1) + (i & 4) * 2;
        DEVICE_CHECK(sums.x[i] == row * 16 + column);
    }
    DEVICE_CHECK(__float_to_tf32(1 + 0x1p-11f) == 1 + 0x1p-10f);
}

// Each row of A and column of B is 4 words, and they are 8 words apart.
__global__ void small_elements(const unsigned *a, const unsigned *b, int *d)
{
    fragment<matrix_a, 8, 8, 32, packed::s4, row_major> a_nibbles;
    fragment<matrix_b, 8, 8, 32, packed::s4, col_major> b_nibbles;
    fragment<accumulator, 8, 8, 32, int> sums;
    load_matrix_sync(a_nibbles, a, 64);
    load_matrix_sync(b_nibbles, b, 64);
    fill_fragment(sums, INT_MAX - 5);
    mma_sync(sums, a_nibbles, b_nibbles, sums, true);
    store_matrix_sync(d, sums, 8, mem_row_major);

    fragment<matrix_a, 8, 8, 128, packed::b1, row_major> a_bits;
    fragment<matrix_b, 8, 8, 128, packed::b1, col_major> b_bits;
    fragment<accumulator, 8, 8, 128, int> counts;
    load_matrix_sync(a_bits, a, 256);
    load_matrix_sync(b_bits, b, 256);
    fill_fragment(counts, 0);
    bmma_sync(counts, a_bits, b_bits, counts);
    bmma_sync(counts, a_bits, b_bits, counts, experimental::bmmaBitOpAND);
    store_matrix_sync(d + 64, counts, 8, mem_row_major);
}

static void check_small_elements()
{
    check::Array<unsigned> a(64), b(64);
    check::Array<int> d(128);
    for (unsigned i = 0; i < 64; i++)
        a[i] = check::mix(i), b[i] = check::mix(i + 64);
    small_elements<<<1, 32>>>(a, b, d);
    CHECK_SYNC();
    for (int i = 0; i < 64; i++) {
        int product = 0, either = 0;
        for (int word = 0; word < 4; word++) {
            unsigned x = a[i / 8 * 8 + word], y = b[i % 8 * 8 + word];
            either += __builtin_popcount(x | y);
            for (int shift = 0; shift < 32; shift += 4)
                product += (int(x << shift) >> 28) * (int(y << shift) >> 28);
        }
        CHECK_EQ(d[i], product > 5 ? INT_MAX : INT_MAX - 5 + product);
        CHECK_EQ(d[64 + i], either);
    }
}

int main()
{
    check::Array<double> global(3 * SIZE);
    products<<<1, 32>>>(global);
    accumulator_layout<<<1, 32>>>((float *)global.data());
    CHECK_SYNC();
    check_small_elements();
    return check_result();
}
