/* Sums with tiles of 128 threads, then shares the total across the grid. */
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

__device__ int total;

__global__ void sum()
{
    __shared__ cg::block_tile_memory<256> scratch;
    cg::grid_group grid = cg::this_grid();
    auto tile =
        cg::tiled_partition<128>(cg::this_thread_block(scratch));

    int part =
        cg::reduce(tile, (int)grid.thread_rank(), cg::plus<int>());
    if (tile.thread_rank() == 0)
        atomicAdd(&total, part);
    grid.sync();
    if (grid.thread_rank() == 0)
        printf("the first tile has %d of %d\n", part, total);
}

int main()
{
    cudaError_t status =
        cudaLaunchCooperativeKernel((void *)sum, 4, 256, nullptr);
    return status ? status : cudaDeviceSynchronize();
}

// $ heddle-cc cooperative-groups.cu -run
// the first tile has 8128 of 523776
