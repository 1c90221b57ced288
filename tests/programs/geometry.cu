// Grids and blocks of awkward shapes: every thread runs once, and knows who and where it is.
// engines: always never check
#include "tests/harness/check.cuh"

using check::mix;

struct Identity {
    unsigned runs, thread, block, lane, warp_mask, lanes_below, shape;
};

__device__ unsigned thread_rank()
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ unsigned block_rank()
{
    return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

__host__ __device__ unsigned pack(unsigned x, unsigned y, unsigned z)
{
    return x | y << 11 | z << 22;
}

__global__ void identify(Identity *all)
{
    Identity &self = all[block_rank() * blockDim.x * blockDim.y * blockDim.z + thread_rank()];
    self.warp_mask = __ballot_sync(~0u, true);
    atomicAdd(&self.runs, 1);
    self.thread = pack(threadIdx.x, threadIdx.y, threadIdx.z);
    self.block = pack(blockIdx.x, blockIdx.y, blockIdx.z);
    self.shape =
        pack(blockDim.x, blockDim.y, blockDim.z) ^ mix(pack(gridDim.x, gridDim.y, gridDim.z));
    asm("mov.u32 %0, %%laneid;" : "=r"(self.lane));
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(self.lanes_below));
}

static unsigned coordinates(unsigned rank, dim3 size)
{
    return pack(rank % size.x, rank / size.x % size.y, rank / size.x / size.y);
}

static void test_identities(dim3 grid, dim3 block)
{
    CHECK_CONTEXT("grid %ux%ux%u, block %ux%ux%u", grid.x, grid.y, grid.z, block.x, block.y,
                  block.z);
    unsigned threads = block.x * block.y * block.z, total = threads * grid.x * grid.y * grid.z;
    // The extra entries catch the lanes that a partial warp does not have.
    check::Array<Identity> all(total + 32);
    identify<<<grid, block>>>(all);
    CHECK_SYNC();
    for (unsigned i = 0; i < total; i++) {
        unsigned rank = i % threads, lanes = threads - rank / 32 * 32;
        Identity seen = all[i];
        if (!(CHECK_EQ(seen.runs, 1u) && CHECK_EQ(seen.thread, coordinates(rank, block)) &&
              CHECK_EQ(seen.block, coordinates(i / threads, grid)) &&
              CHECK_EQ(seen.lane, rank % 32) && CHECK_EQ(seen.lanes_below, (1u << rank % 32) - 1) &&
              CHECK_EQ(seen.warp_mask, lanes >= 32 ? ~0u : (1u << lanes) - 1) &&
              CHECK_EQ(seen.shape,
                       pack(block.x, block.y, block.z) ^ mix(pack(grid.x, grid.y, grid.z)))))
            break;
    }
    for (unsigned i = total; i < total + 32; i++)
        CHECK_EQ(all[i].runs, 0u);
}

// A volume whose edges cut through blocks, read with a halo and written with its axes exchanged.
__global__ void turn(const unsigned *in, unsigned *out, int width, int height, int depth)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= width || y >= height || z >= depth)
        return;
    const unsigned *cell = in + (z * height + y) * width + x;
    out[(x * height + y) * depth + z] =
        *cell + (x ? 3 * cell[-1] : 0) + (y + 1 < height ? 5 * cell[width] : 0);
}

static void test_volume(dim3 block)
{
    CHECK_CONTEXT("volume, block %ux%ux%u", block.x, block.y, block.z);
    constexpr int width = 37, height = 18, depth = 5, count = width * height * depth;
    check::Array<unsigned> in(count), out(count);
    for (int i = 0; i < count; i++)
        in[i] = mix(i);
    dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y,
              (depth + block.z - 1) / block.z);
    turn<<<grid, block>>>(in, out, width, height, depth);
    CHECK_SYNC();
    auto expected = [&](int index) {
        int z = index % depth, y = index / depth % height, x = index / depth / height;
        int at = (z * height + y) * width + x;
        return in[at] + (x ? 3 * in[at - 1] : 0) + (y + 1 < height ? 5 * in[at + width] : 0);
    };
    CHECK_EACH(out, count, expected(i));
}

__global__ void count_blocks(unsigned long long *totals)
{
    atomicAdd(&totals[0], 1);
    atomicAdd(&totals[1], (unsigned long long)blockIdx.x + blockIdx.y + blockIdx.z);
}

static void test_long_grid(dim3 grid)
{
    unsigned long long blocks = grid.x * grid.y * grid.z;
    CHECK_CONTEXT("grid %ux%ux%u", grid.x, grid.y, grid.z);
    check::Array<unsigned long long> totals(2);
    count_blocks<<<grid, 1>>>(totals);
    CHECK_SYNC();
    CHECK_EQ(totals[0], blocks);
    CHECK_EQ(totals[1], blocks * (blocks - 1) / 2);
}

int main()
{
    const dim3 blocks[] = {1,        12,      33,         1024,    {5, 7, 3},
                           {16, 16}, {1, 33}, {1, 1, 64}, {48, 3}, {8, 2, 3}};
    for (dim3 block : blocks)
        test_identities({3, 2, 4}, block);
    const dim3 tiles[] = {{5, 7, 3}, {16, 16}, {32, 4, 2}, {4, 4, 4}, {33, 2}};
    for (dim3 tile : tiles)
        test_volume(tile);
    test_long_grid(70001);
    test_long_grid({1, 65535});
    test_long_grid({1, 1, 65535});
    return check_result();
}
