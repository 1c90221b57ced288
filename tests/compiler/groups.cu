// Cooperative groups on an sm_80 device: tiles with and without scratch, partitions at run time,
// coalesced groups, collectives and the grid.
#include "tests/harness/check.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

struct Triple {
    short a, b, c;
};

// Takes any group as a thread_group. `values` has a place for each of its threads.
__device__ __noinline__ int sum_through_memory(cg::thread_group group, int *values, int own)
{
    int sum = 0;
    values[group.thread_rank()] = own;
    group.sync();
    for (unsigned i = 0; i < group.size(); i++)
        sum += values[i];
    group.sync();
    return sum;
}

template <unsigned Size> __device__ void check_narrow(cg::thread_block_tile<Size> tile)
{
    const unsigned rank = tile.thread_rank(), own = cg::this_thread_block().thread_rank();
    const unsigned members = 0xFFFFFFFFu >> (32 - Size);
    int same = 0;
    DEVICE_CHECK(rank == own % Size);
    DEVICE_CHECK(tile.shfl(Triple{1, short(own), 3}, Size - 1).b == short(own | (Size - 1)));
    DEVICE_CHECK(tile.shfl_up(own, 1) == own - (rank > 0));
    DEVICE_CHECK(tile.shfl_down(own * 0.5, 2) == (rank + 2 < Size ? own + 2 : own) * 0.5);
    DEVICE_CHECK(tile.shfl_xor(own, Size / 2) == (own ^ Size / 2));
    DEVICE_CHECK(tile.ballot(rank % 2) == (0xAAAAAAAA & members));
    DEVICE_CHECK(tile.any(own == 0) == (own < Size) && tile.all(own != 0) == (own >= Size));
    DEVICE_CHECK(tile.match_any(rank / 2) == 3u << (rank & ~1u));
    DEVICE_CHECK(tile.match_all(own / Size, same) == members && same);
    DEVICE_CHECK(cg::reduce(tile, own, cg::greater<unsigned>()) == (own | (Size - 1)));
    DEVICE_CHECK(cg::inclusive_scan(tile, 2) == 2 * int(rank + 1));
    DEVICE_CHECK(cg::exclusive_scan(tile, rank) == rank * (rank - 1) / 2);
    DEVICE_CHECK(cg::invoke_one_broadcast(tile, [=] { return own / Size; }) == own / Size);
}

__global__ void tiles()
{
    __shared__ int values[192];
    cg::thread_block block = cg::this_thread_block();
    const unsigned own = block.thread_rank();
    DEVICE_CHECK(own == threadIdx.x + 16 * (threadIdx.y + 4 * threadIdx.z) && block.size() == 192);
    DEVICE_CHECK(sum_through_memory(block, values, 1) == 192);

    auto wide = cg::tiled_partition<64>(block);
    auto warp = cg::tiled_partition<32>(wide);
    auto quad = cg::tiled_partition<4>(warp);
    DEVICE_CHECK(wide.meta_group_rank() == own / 64 && wide.meta_group_size() == 3);
    DEVICE_CHECK(warp.meta_group_rank() == own / 32 % 2 && warp.meta_group_size() == 2);
    DEVICE_CHECK(quad.meta_group_rank() == own / 4 % 8 && quad.meta_group_size() == 8);
    DEVICE_CHECK(cg::reduce(wide, own, cg::less<unsigned>()) == (own & ~63u));
    DEVICE_CHECK(cg::exclusive_scan(wide, 3ull) == 3 * (own % 64));
    check_narrow<32>(warp);
    check_narrow<4>(quad);

    cg::thread_group sixteen = cg::tiled_partition(block, 16);
    cg::thread_group pair = cg::tiled_partition(sixteen, 2);
    DEVICE_CHECK(sixteen.thread_rank() == own % 16 && pair.size() == 2);
    DEVICE_CHECK(sum_through_memory(sixteen, values + (own & ~15u), own / 16) == int(own & ~15u));
    DEVICE_CHECK(sum_through_memory(pair, values + (own & ~1u), own) == int(own | 1) * 2 - 1);
    DEVICE_CHECK(cg::this_thread().size() == 1);
}

__global__ void partitions()
{
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    const unsigned lane = warp.thread_rank();

    cg::coalesced_group half = cg::binary_partition(warp, lane % 2);
    DEVICE_CHECK(half.size() == 16 && half.thread_rank() == lane / 2);
    DEVICE_CHECK(half.shfl(lane, 3) == 6 + lane % 2);
    DEVICE_CHECK(half.shfl_down(lane, 1) == (lane < 30 ? lane + 2 : lane));
    DEVICE_CHECK(half.ballot(lane >= 24) == 0xF000 &&
                 half.match_any(lane / 16) == 0xFFu << lane / 16 * 8);

    cg::coalesced_group four = cg::tiled_partition(half, 4);
    DEVICE_CHECK(four.size() == 4 && four.thread_rank() == lane / 2 % 4);
    DEVICE_CHECK(four.meta_group_rank() == lane / 8 && four.meta_group_size() == 4);
    DEVICE_CHECK(cg::reduce(four, 1u << lane, cg::bit_or<unsigned>()) == 0x55u << (lane & ~6u));

    cg::coalesced_group third = cg::labeled_partition(warp, lane % 3);
    DEVICE_CHECK(third.size() == (lane % 3 == 2 ? 10 : 11) && third.thread_rank() == lane / 3);
    DEVICE_CHECK(cg::exclusive_scan(third, 1) == int(lane / 3));
    DEVICE_CHECK(cg::reduce(third, 1.5f, cg::plus<float>()) == 1.5f * third.size());

    if (lane % 5 == 0) {
        cg::coalesced_group active = cg::coalesced_threads();
        DEVICE_CHECK(cg::reduce(active, 1, cg::plus<int>()) == int(active.size()) &&
                     active.size() <= 7);
    }
}

__global__ void copy(const int *from, int *to, int *total)
{
    __shared__ int words[100];
    __shared__ char bytes[7];
    cg::thread_block block = cg::this_thread_block();
    cg::memcpy_async(block, words, 100, from, 1000);
    cg::memcpy_async(block, bytes, (const char *)from + 4, sizeof bytes);
    cg::wait(block);
    for (unsigned i = block.thread_rank(); i < 100; i += block.size())
        to[i] = words[99 - i] + bytes[4];
    cg::reduce_store_async(cg::tiled_partition<32>(block), total, 2, cg::plus<int>());
}

// Each round, every thread takes the value of its twin in the next block.
__global__ void rotate(unsigned *values, int rounds)
{
    cg::grid_group grid = cg::this_grid();
    DEVICE_CHECK(grid.is_valid() && grid.num_blocks() == 3 && grid.block_rank() == blockIdx.x);
    values[grid.thread_rank()] = grid.thread_rank();
    for (int round = 0; round < rounds; round++) {
        grid.sync();
        unsigned next = values[(grid.thread_rank() + blockDim.x) % grid.size()];
        grid.barrier_wait(grid.barrier_arrive());
        values[grid.thread_rank()] = next;
    }
}

int main()
{
    tiles<<<2, dim3(16, 4, 3)>>>();
    partitions<<<1, 64>>>();
    CHECK_SYNC();

    check::Array<int> from(100), to(100), total(1);
    for (int i = 0; i < 100; i++)
        from[i] = i;
    copy<<<1, 32>>>(from, to, total);
    CHECK_SYNC();
    CHECK_EACH(to, 100, 99 - i + 2);
    CHECK_EQ(total[0], 64);

    check::Array<unsigned> values(120);
    unsigned *pointer = values;
    int rounds = 7;
    void *arguments[] = {&pointer, &rounds};
    CHECK_CUDA(cudaLaunchCooperativeKernel((void *)rotate, 3, 40, arguments));
    CHECK_SYNC();
    CHECK_EACH(values, 120, (i + 7 * 40) % 120);
    return check_result();
}
