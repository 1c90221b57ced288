// compilers: heddle-cc
// flags: -arch=ascend
// env: HEDDLE_DEVICES=ascend
// Ascend's dialect, and a block of 2048 threads with tiles of every size.
#include "tests/harness/check.cuh"

#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <simt_api/asc_fp16.h>

namespace cg = cooperative_groups;

// Checks tiles of Size and of each smaller size; returns the sizes that failed, as bits.
template <unsigned Size, class Parent>
__simt_vf__ unsigned failed_sizes(const Parent &parent, __ubuf__ unsigned *values)
{
    const auto tile = cg::tiled_partition<Size>(parent);
    const unsigned own = threadIdx.x, first = own & -Size, last = first + Size - 1;
    bool right = tile.thread_rank() == own - first && tile.size() == Size;
    right &= tile.meta_group_size() == parent.size() / Size;
    right &= tile.meta_group_rank() == parent.thread_rank() / Size;

    values[own] = own * Size;
    tile.sync();
    right &= values[first + last - own] == (first + last - own) * Size;
    tile.sync();
    right &= tile.shfl(own, Size - 1) == last;
    right &= tile.any(own == 2047) == (last == 2047);
    right &= cg::reduce(tile, own, cg::plus<unsigned>()) == (first + last) * Size / 2;
    if constexpr (Size == 128) {
        right &= tile.all(own != 0) == (first != 0);
        right &= tile.shfl_down(own, 5) == (own + 5 <= last ? own + 5 : own);
        right &= cg::inclusive_scan(tile, 1u) == own - first + 1;
    }
    if constexpr (Size > 1)
        return (right ? 0 : Size) | failed_sizes<Size / 2>(tile, values);
    return !right;
}

__global__ __launch_bounds__(2048) void every_tile(__gm__ unsigned *failed, __gm__ int *upper_half)
{
    __ubuf__ cg::block_tile_memory<2048> scratch;
    __ubuf__ unsigned values[2048];
    asc_atomic_or(failed, failed_sizes<2048>(cg::this_thread_block(scratch), values));
    if (threadIdx.x >= 1024)
        asc_atomic_add(upper_half, threadIdx.x >> 10);
}

__device__ cg::block_tile_memory<128> scratch_of_block[2];

__global__ void scratch_in_global_memory()
{
    auto tile = cg::tiled_partition<64>(cg::this_thread_block(scratch_of_block[blockIdx.x]));
    DEVICE_CHECK(cg::reduce(tile, blockIdx.x + 0.5, cg::plus<double>()) == 64 * blockIdx.x + 32);
}

struct Totals {
    int64_t sum, least;
    uint64_t ring;
    float greatest, swapped;
    uint32_t bits;
    half2 pair;
};

__global__ __aicore__ void dialect(__gm__ Totals *totals)
{
    __ubuf__ int32_t values[64];
    __ubuf__ int32_t *own = values + threadIdx.x; // one pointer for each thread
    const int32_t lane = laneid();
    *own = threadIdx.x;
    asc_syncthreads();
    DEVICE_CHECK(*own == int(threadIdx.x) && ((__ubuf__ int32_t *)values)[63] == 63);

    DEVICE_CHECK(asc_shfl(int64_t(lane) << 40, 3, 8) == int64_t(lane / 8 * 8 + 3) << 40);
    DEVICE_CHECK(asc_shfl_up(lane, 2) == (lane < 2 ? lane : lane - 2));
    DEVICE_CHECK(asc_shfl_down(float(lane), 1) == min(lane + 1, 31) &&
                 asc_shfl_xor(lane, 5) == (lane ^ 5));
    DEVICE_CHECK(asc_ballot(lane < 3) == 7 && asc_any(lane == 9) && !asc_all(lane));
    DEVICE_CHECK(asc_reduce_add(lane) == 496 && asc_reduce_min(1.0f - lane) == -30);
    if (lane % 3 == 1) {
        DEVICE_CHECK(asc_activemask() == 0x92492492);
        DEVICE_CHECK(asc_reduce_add(uint32_t(lane)) == 176 && asc_reduce_max(-lane) == -1);
    }

    asc_atomic_add(&totals->sum, int64_t(1) << 33);
    asc_atomic_sub(&totals->sum, 1);
    asc_atomic_min(&totals->least, -lane);
    asc_atomic_inc(&totals->ring, 9);
    asc_atomic_max(&totals->greatest, lane * 0.5f);
    asc_atomic_cas(&totals->swapped, 0.0f, 2.5f);
    asc_atomic_or(&totals->bits, 1u << lane / 2);
    asc_atomic_max(&totals->pair, __floats2half2_rn(lane, 5 - lane));
}

int main()
{
    check::Array<int> upper_half(1);
    check::Array<unsigned> failed(1);
    every_tile<<<1, 2048>>>(failed, upper_half);
    scratch_in_global_memory<<<2, 128>>>();
    CHECK_SYNC();
    CHECK_EQ(failed[0], 0);
    CHECK_EQ(upper_half[0], 1024);

    check::Array<Totals> totals(1);
    dialect<<<1, 64>>>(totals);
    CHECK_SYNC();
    CHECK_EQ(totals[0].sum, (int64_t(64) << 33) - 64);
    CHECK_EQ(totals[0].least, -31);
    CHECK_EQ(totals[0].ring, 4);
    CHECK_EQ(totals[0].greatest, 15.5f);
    CHECK_EQ(totals[0].swapped, 2.5f);
    CHECK_EQ(totals[0].bits, 0xFFFF);
    CHECK(__low2float(totals[0].pair) == 31 && __high2float(totals[0].pair) == 5);
    return check_result();
}
